"""Adding up the queries of sql/sums by customer.

Each customer has a place in arrays, which is several times as fast as GROUP BY over a year of the book, and
needs a fraction of its memory. A column's type says how it adds up:

    a decimal            times the row's `rate`, summed exactly, and rounded to the fen
    an integer           summed
    a boolean, unsigned  any of them, bit by bit
    a date               the latest
    a text               the first in code-point order
    a struct             the `choice` with the most `uses`, then the latest `last_used`, then the lowest

A customer without rows gets zero, or a null date, text or choice.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Protocol

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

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
    """The customers in order: those of the list at first, and others as they are met."""

    def __init__(self, local: Local) -> None:
        self._local = local
        self._numbers = pa.chunked_array([], pa.string())

    def call(self, queries: Sequence[str]) -> None:
        everyone = union_all([f"SELECT khh FROM ({sql})" for sql in queries])
        self._numbers = self._local.query(f"SELECT DISTINCT khh FROM ({everyone}) ORDER BY khh")["khh"]
        places = pa.table({"khh": self._numbers, "place": np.arange(len(self._numbers))})
        self._local.keep("roll", self._local.fetched(places))

    def add_up(self, queries: Sequence[str]) -> Sums:
        try:
            found = self._local.side_by_side(self._added, queries)
        except _Stranger:
            self.call(["FROM roll", *queries])
            return self.add_up(queries)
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
            others = {field.name: _adder(field.type, size) for field in fields if field.name not in amounts}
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


class _Adder(Protocol):
    def add(self, places: np.ndarray, values: pa.Array) -> None: ...

    def result(self) -> pa.Array: ...


def _adder(kind: pa.DataType, size: int) -> _Adder:
    if pa.types.is_struct(kind):
        return _MostUsed(size)
    if pa.types.is_string(kind):
        return _First(size)
    if pa.types.is_date(kind):
        return _Reduced(np.maximum, np.zeros(size, np.int32), kind)
    if pa.types.is_boolean(kind):
        return _Reduced(np.maximum, np.zeros(size, np.uint8), kind)
    if pa.types.is_unsigned_integer(kind):
        return _Reduced(np.bitwise_or, np.zeros(size, np.uint32), kind)
    return _Reduced(np.add, np.zeros(size, np.int32), kind)


def _numbers(values: pa.Array, dtype: np.dtype) -> np.ndarray:
    """A day is counted from 1970, and a null is zero."""
    return np.asarray(values.cast(pa.from_numpy_dtype(dtype)).fill_null(0))


@dataclass
class _Reduced:
    function: np.ufunc
    found: np.ndarray
    kind: pa.DataType

    def add(self, places: np.ndarray, values: pa.Array) -> None:
        self.function.at(self.found, places, _numbers(values, self.found.dtype))

    def result(self) -> pa.Array:
        return pa.array(self.found, mask=self.found == 0 if pa.types.is_date(self.kind) else None).cast(
            self.kind
        )


class _First:
    def __init__(self, size: int) -> None:
        self._size, self._batches = size, list[tuple[np.ndarray, pa.DictionaryArray]]()

    def add(self, places: np.ndarray, values: pa.Array) -> None:
        given = values.is_valid().to_numpy(zero_copy_only=False)
        self._batches.append((places[given], pc.dictionary_encode(values.drop_null())))

    def result(self) -> pa.Array:
        words = sorted({word for _, values in self._batches for word in values.dictionary.to_pylist()})
        ranked, first = pa.array([*words, None], pa.string()), np.full(self._size, len(words), np.int32)
        for places, values in self._batches:
            np.minimum.at(
                first, places, pc.index_in(values.dictionary, ranked).take(values.indices).to_numpy()
            )
        return ranked.take(first)


class _MostUsed:
    def __init__(self, size: int) -> None:
        self._size, self._rows = size, dict[int, list[np.ndarray]]()

    def add(self, places: np.ndarray, values: pa.Array) -> None:
        choices = np.asarray(values.field("choice").fill_null(-1))
        uses, days = (_numbers(values.field(name), np.dtype(np.int32)) for name in ("uses", "last_used"))
        rows = np.stack([places, uses, days], dtype=np.int32)
        for choice in pc.unique(values.field("choice")).drop_null().to_pylist():
            self._rows.setdefault(choice, []).append(rows.compress(choices == choice, axis=1))

    def result(self) -> pa.Array:
        best, chosen = np.zeros(self._size, np.int64), np.zeros(self._size, np.int32)
        for choice in sorted(self._rows):
            count, latest = np.zeros((2, self._size), np.int32)
            for places, uses, days in self._rows.pop(choice):
                np.add.at(count, places, uses)
                np.maximum.at(latest, places, days)
            score = count.astype(np.int64) << 32 | latest
            chosen[score > best] = choice
            best = np.maximum(best, score)
        return pa.array(chosen, mask=best == 0)
