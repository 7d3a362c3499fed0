"""What the first values of an unread column say about which of our columns it is."""

import re
from dataclasses import dataclass
from functools import cached_property

import pyarrow as pa

from etl.files import cells
from etl.files.remarks import UNIT_IN_HEADER
from etl.ledger import glossary
from etl.ledger.vocabulary import usual_currency, usual_order_kind

FEW = 8  # distinct values of a code or a flag


@dataclass
class Sample:
    header: str  # as `header_key` gives it
    values: pa.Array
    is_whole: bool  # there are no further rows

    @cached_property
    def filled(self) -> pa.Array:
        return self.values.filter(pa.array(~cells.is_nothing(self.values)))

    @cached_property
    def distinct(self) -> list[str]:
        return list(self.filled.unique().to_pylist())

    @property
    def may_matter(self) -> bool:
        return bool(self.distinct) or not self.is_whole

    @property
    def varies(self) -> bool:
        return 1 < len(self.distinct) + (len(self.filled) < len(self.values)) <= FEW

    @property
    def is_flag(self) -> bool:
        return not cells.parse_flags(self.filled)[1].any()

    @property
    def is_side(self) -> bool:
        return self._all_among(glossary.SIDES)

    @property
    def large_unit(self) -> str | None:
        return next(filter(UNIT_IN_HEADER.fullmatch, self.distinct[:FEW]), None)

    def _all_among(self, words: str) -> bool:
        return bool(self.distinct) and set(map(str.casefold, self.distinct)) <= set(words.split())

    def is_surely(self, column: str) -> bool:
        """Whether its values are words that only this column has."""
        if column == "bz":
            return bool(self.distinct) and all(map(usual_currency, self.distinct))
        if column == "khzt":
            return self._all_among(f"{glossary.CLOSED} {glossary.OPEN}") and self.speaks_of(column)
        if column == "jydw":
            return self._all_among("手 股 张 份") and self.speaks_of(column)
        is_full = len(self.filled) == len(self.values)  # a remark on some orders is not their kind
        return (
            column == "wtsx"
            and is_full
            and self.speaks_of(column)
            and all(map(usual_order_kind, self.distinct))
        )

    def speaks_of(self, column: str) -> bool:
        """Whether some value is a word of this column's that would change a figure."""
        if column == "mdr":
            return any(re.search(glossary.REFUSING, word) for word in self.distinct)
        if column == "wtsx":
            return "other" in map(usual_order_kind, self.distinct)
        words = {"khzt": glossary.CLOSED, "jydw": "手"}.get(column, "")
        return not set(words.split()).isdisjoint(self.distinct)

    def may_be(self, column: str) -> bool:
        """Whether its values could be that column's, and could change a figure."""
        filled, rows = self.filled, len(self.values)
        if len(self.values.unique()) < 2 and not self.is_whole:  # which says nothing of the later rows
            return True
        if column == "fz":
            numbers, bad = cells.parse_amounts(filled)
            return bool(not bad.any() and numbers.any() and ((numbers >= 0).all() or (numbers <= 0).all()))
        if column == "wth":
            return len(self.distinct) > 1 and bool(cells.matches(filled, r"^[\w-]*\d[\w-]*$").all())
        if column == "czlsh":  # or a mark of reversal: a few rows differ from the rest
            usual = max([rows - len(filled), *filled.value_counts().field("counts").to_pylist()])
            return bool(rows > usual > 0.8 * rows)
        if column == "xhrq":
            days, no_date = cells.parse_dates(filled)
            return not no_date.any() and 0 < len(days) - days.null_count < rows
        return self.varies and bool(cells.matches(filled, "^.{1,8}$").all())
