"""What summaries, order kinds, currencies and units mean. Whole wordings are matched: nothing is guessed."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache

from etl.files.sheet import header_key
from etl.ledger import glossary
from etl.ledger.glossary import YUAN
from etl.ledger.schema import ORDER_KINDS
from etl.settings import OrderClass, Settings, SummaryClass

TRANSFERS = ("deposit", "withdrawal", "transfer")
_NOTHING = ("null", "\\n", "-", "--")


@lru_cache(maxsize=4096)
def code_key(code: str) -> str:
    """A code as Excel may have left it: 0101, 101 and 101.0 are one."""
    key = header_key(code).strip("\0")
    number = re.fullmatch(r"0*([0-9]+)(\.0+)?", key)
    return number[1] if number else "" if key in _NOTHING else key


class Lookup[T](dict[str, T]):
    """Codes and their meanings. A code as written is preferred to one that only looks the same."""

    def __init__(self, meanings: Mapping[str, T]) -> None:
        super().__init__(meanings)
        alike: dict[str, set[T]] = {}
        for code, meaning in meanings.items():
            alike.setdefault(code_key(code), set()).add(meaning)
        self._alike = {key: found.pop() for key, found in alike.items() if len(found) == 1}

    def find(self, code: str) -> T | None:
        return self[code] if code in self else self._alike.get(code_key(code))


def _by_wording[T](classes: Mapping[T, str]) -> Lookup[T]:
    return Lookup({wording: name for name, wordings in classes.items() for wording in wordings.split()})


_SUMMARIES = _by_wording(glossary.SUMMARIES)
_PAYMENTS = _by_wording({True: glossary.PAYMENTS})
_ORDER_KINDS = _by_wording(glossary.ORDER_KINDS)
_CANCELLED = _by_wording({True: glossary.CANCELLED, False: glossary.NOT_CANCELLED})
_CURRENCIES = _by_wording(glossary.CURRENCIES)


def usual_currency(word: str) -> str:
    """RMB, USD or HKD, or "" for a word that names none of them."""
    return _CURRENCIES.find(word) or ""


def usual_order_kind(word: str) -> OrderClass | None:
    summary = _SUMMARIES.find(word)
    return _ORDER_KINDS.find(word) or (summary and ("trade" if summary == "trade" else "other"))


class Vocabulary:
    """The firm's settings first, then its table of summary codes, its vendor's codes and the usual words.

    `headers` holds pairs of our column and the source's header for it, which tell the vendor.
    """

    def __init__(
        self, settings: Settings, summary_names: Mapping[str, str], headers: Iterable[tuple[str, str]] = ()
    ) -> None:
        self.summary_names = Lookup(summary_names)
        self._summaries = Lookup(settings.summaries)
        self._order_kinds = Lookup(settings.order_kinds)
        self._currencies = Lookup(settings.currencies)
        self._units = Lookup(settings.units)
        self._channels = Lookup(settings.channels)
        self._customer_types = Lookup(settings.customer_types)
        self._vendors = {
            column: Lookup(glossary.VENDOR_CODES[key])
            for column, header in headers
            if (key := header_key(header)) in glossary.VENDOR_CODES
        }

    def _word(self, column: str, code: str) -> str:
        return (column in self._vendors and self._vendors[column].find(code)) or code

    def wording(self, code: str) -> str:
        return self.summary_names.find(code) or self._word("zydm", code)

    def summary(self, code: str) -> SummaryClass | None:
        forms = (code, self.wording(code), re.sub(glossary.BANK_SUFFIX, "", code_key(self.wording(code))))
        found = (known.find(form) for known in (self._summaries, _SUMMARIES) for form in forms)
        return next(filter(None, found), "reversal" if self._undone(code) else None)

    def _undone(self, code: str) -> SummaryClass | None:
        """For 银行转存冲正, the class of 银行转存."""
        marked = re.fullmatch(glossary.REVERSAL_OF, code_key(self.wording(code)))
        return _SUMMARIES.find(marked[1] or marked[2]) if marked else None

    def undoes_transfer(self, code: str) -> bool:
        return self._undone(code) in TRANSFERS

    def is_memo(self, code: str) -> bool:
        """Whether a row's amount may have moved no cash."""
        usual = _SUMMARIES.find(self.wording(code))
        return self.summary(code) == "memo" or (self.summary(code) == "other" and usual == "memo")

    def is_payment(self, code: str) -> bool:
        return bool(_PAYMENTS.find(self.wording(code)))

    def order_kind(self, code: str) -> OrderClass | None:
        """One word that rules a trade out is enough, whatever the others mean."""
        kinds = list(self.order_meanings(code).values())
        return "other" if "other" in kinds else None if None in kinds else "trade"

    def order_meanings(self, code: str) -> dict[str, OrderClass | None]:
        """Each word of an order's kind, as the settings would name it. Empty ones say nothing."""
        first, *further = re.split(rf"\|(?=(?:{'|'.join(ORDER_KINDS)}):)", code)
        words = {first: ["wtlb", first]} | {word: word.split(":", 1) for word in further}
        said = {word: parts for word, parts in words.items() if code_key(parts[1])} or {first: words[first]}
        return {word: self._order_kinds.find(word) or self._order_word(*said[word]) for word in said}

    def _order_word(self, column: str, value: str) -> OrderClass | None:
        if column == "cxbz":
            cancelled = _CANCELLED.find(value)
            return None if cancelled is None else "other" if cancelled else "trade"
        value = self._word(column, value)
        # A number in a further column is in that column's own list of codes.
        own = None if value.isascii() else self._order_kinds.find(value)
        if known := own or _ORDER_KINDS.find(value):
            return known
        summary = self.summary(value) if column == "ywmc" or not value.isascii() else None
        return summary and ("trade" if summary == "trade" else "other")

    def currency(self, code: str) -> str:
        name = self._currencies.find(code) or self._word("bz", code)
        return usual_currency(name) or code_key(name).upper() or YUAN

    def unit(self, code: str) -> int | None:
        """How many shares or bonds one of the quantity is, or `glossary.LOT`."""
        return self._units.find(code) or glossary.UNITS.get(code_key(self._word("jydw", code)))

    def channel(self, code: str) -> str:
        return self._channels.find(code) or code

    def customer_type(self, code: str) -> str:
        return self._customer_types.find(code) or code
