"""Wording in both languages, and the error that carries it to the user."""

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

    def __add__(self, other: "Text") -> "Text":
        return Text(self.zh + other.zh, self.en + other.en)

    def format(self, **values: object) -> "Text":
        """Fill the {placeholders}; a value that is itself a Text is filled in the same language."""

        def fill(lang: Language) -> str:
            return self(lang).format(**{k: v(lang) if isinstance(v, Text) else v for k, v in values.items()})

        return Text(fill("zh"), fill("en"))


class UserError(Exception):
    """Problems that the user can mend, shown without a traceback. Each says what to do."""

    def __init__(self, *problems: Text) -> None:
        super().__init__(*problems)
        self.problems = problems

    def message(self, lang: Language) -> str:
        return "\n".join(problem(lang) for problem in self.problems)

    def __str__(self) -> str:
        return self.message("en")
