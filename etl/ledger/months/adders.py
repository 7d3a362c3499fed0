"""Adding up, by customer, a column that is not money. roll.py says what each type of column gives."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc


class Adder(Protocol):
    def add(self, places: np.ndarray, values: pa.Array) -> None: ...

    def result(self) -> pa.Array: ...


def adder_for(kind: pa.DataType, size: int) -> Adder:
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
        is_null = self.found == 0 if pa.types.is_date(self.kind) else None
        return pa.array(self.found, mask=is_null).cast(self.kind)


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
            ranks = pc.index_in(values.dictionary, ranked).take(values.indices)
            np.minimum.at(first, places, ranks.to_numpy())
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
