"""Adding up the queries of sql/sums by customer.

Each customer has a place in arrays, which is faster than GROUP BY over a year of the book and needs less
memory. A column's type says how it adds up:

    a decimal            times the row's `rate`, summed exactly, and rounded to the fen
    an integer           summed
    a boolean, unsigned  any of them, bit by bit
    a date               the latest
    a text               the first in code-point order
    a struct             the `choice` with the most `uses`, then the latest `last_used`, then the lowest

A customer without rows gets zero, or a null date, text or choice.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal

import numpy as np
import pyarrow as pa

from etl.ledger.months.adders import adder_for
from etl.ledger.months.yuan import Digits, Yuan
from etl.ledger.queries import union_all
from etl.ledger.sources.local import Local

KEYS = ("khh", "rate")  # every query's first columns


@dataclass
class Sums:
    columns: dict[str, pa.Array]
    totals: dict[str, Decimal]  # of each amount, before rounding


class _Stranger(Exception):
    """A row's customer has no place yet."""


class Roll:
    """The customers in order, each with a place."""

    def __init__(self, local: Local) -> None:
        self._local = local
        self._numbers = pa.chunked_array([], pa.string())

    def call(self, queries: Sequence[str]) -> None:
        """Give a place to the customers of these queries, and to no others."""
        everyone = union_all([f"SELECT khh FROM ({sql})" for sql in queries])
        self._numbers = self._local.query(f"SELECT DISTINCT khh FROM ({everyone}) ORDER BY khh")["khh"]
        places = pa.table({"khh": self._numbers, "place": np.arange(len(self._numbers))})
        self._local.keep("roll", self._local.fetched(places))

    def add_up(self, queries: Sequence[str]) -> Sums:
        """On meeting a customer without a place, it calls the roll with theirs too and begins again."""
        while True:
            with suppress(_Stranger):
                found = self._local.side_by_side(self._added, queries, len(self._numbers))
                break
            self.call(["FROM roll", *queries])
        return Sums(
            {"khh": self._numbers} | {name: column for own in found for name, column in own.columns.items()},
            {name: total for own in found for name, total in own.totals.items()},
        )

    def _added(self, sql: str) -> Sums:
        placed = f"SELECT place, summed.* EXCLUDE (khh) FROM ({sql}) AS summed LEFT JOIN roll USING (khh)"
        with self._local.streamed(placed) as batches:
            size, (_, rate, *fields) = len(self._numbers), batches.schema
            amounts = {
                field.name: Yuan(size, field.type.scale + rate.type.scale)
                for field in fields
                if pa.types.is_decimal(field.type)
            }
            others = {
                field.name: adder_for(field.type, size) for field in fields if field.name not in amounts
            }
            for batch in batches:
                if batch["place"].null_count:
                    raise _Stranger
                places, rates = batch["place"].to_numpy(), Digits.of(batch["rate"])
                for name, amount in amounts.items():
                    amount.add(places, Digits.of(batch[name]), rates)
                for name, other in others.items():
                    other.add(places, batch[name])
        sums = Sums({name: other.result() for name, other in others.items()}, {})
        for name in list(amounts):
            sums.columns[name], sums.totals[name] = amounts.pop(name).rounded()
        return sums
