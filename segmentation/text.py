"""Wording in both languages, and the error that carries it to the user."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

Language = Literal["zh", "en"]


@dataclass(frozen=True)
class Text:
    """One message in Chinese and English. Call it with a language to get the string."""

    zh: str
    en: str

    def __call__(self, lang: Language) -> str:
        return self.zh if lang == "zh" else self.en

    def __add__(self, other: Text) -> Text:
        return Text(self.zh + other.zh, self.en + other.en)

    def format(self, **values: object) -> Text:
        """Fill the {placeholders}; a value that is itself a Text is filled in the same language."""

        def fill(lang: Language) -> str:
            return self(lang).format(**{k: v(lang) if isinstance(v, Text) else v for k, v in values.items()})

        return Text(fill("zh"), fill("en"))


def same(words: str) -> Text:
    """Text that needs no translation, such as a figure or a user's own words."""
    return Text(words, words)


def joined(parts: Iterable[Text], separator: Text = Text("、", ", ")) -> Text:
    texts = list(parts)
    return Text(separator.zh.join(t.zh for t in texts), separator.en.join(t.en for t in texts))


def yuan(amount: float) -> Text:
    """An amount to read at a glance: 1.25亿元 or ¥125m."""

    def short(units: tuple[tuple[float, str], ...]) -> str:
        size, unit = next(((size, unit) for size, unit in units if abs(amount) >= size), (1, ""))
        scaled = abs(amount) / size
        return f"{scaled:,.{0 if scaled >= 1000 else 2}f}".removesuffix(".00") + unit

    sign = "-" if round(amount, 2) < 0 else ""
    return Text(f"{sign}{short(((1e8, '亿'), (1e4, '万')))}元", f"{sign}¥{short(((1e9, 'bn'), (1e6, 'm')))}")


def signed_yuan(amount: float) -> Text:
    return same("+" if round(amount, 2) > 0 else "") + yuan(amount)


class UserError(Exception):
    """Problems that the user can mend, shown without a traceback. Each says what to do."""

    def __init__(self, *problems: Text) -> None:
        super().__init__(*problems)
        self.problems = problems

    def message(self, lang: Language) -> str:
        return "\n".join(problem(lang) for problem in self.problems)

    def __str__(self) -> str:
        return self.message("en")
