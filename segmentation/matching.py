"""Finding customers by their numbers, in lists of a million."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc


def positions(numbers: pd.Series, among: pd.Series) -> np.ndarray:
    """Where each customer number stands in `among`, or -1. None occurs twice in `numbers`."""
    if 2 * len(numbers) < len(among):  # most of the time goes into hashing the second list
        back = positions(among, numbers)
        found, rows = np.full(len(numbers), -1), np.flatnonzero(back >= 0)
        found[back[rows]] = rows
        return found
    return Finder(among).positions(numbers)


class Finder:
    """A list that is searched again and again, from any thread."""

    def __init__(self, among: pd.Series) -> None:
        self._texts = pa.array(among, pa.large_string())
        self._width, self._integers = _width(self._texts), None
        if self._width:  # as is usual, and then they are matched several times as fast
            integers = np.asarray(self._texts.cast(pa.int64()))
            if (integers[1:] > integers[:-1]).all():
                self._integers = pd.Index(integers)
                self._integers.get_indexer(integers[:1])  # an index fills its table at the first search

    def positions(self, numbers: pd.Series) -> np.ndarray:
        texts = pa.array(numbers, pa.large_string())
        if self._integers is not None and _width(texts) == self._width:
            return np.asarray(self._integers.get_indexer(np.asarray(texts.cast(pa.int64()))))
        return np.asarray(pc.index_in(texts, self._texts).fill_null(-1))


def _width(texts: pa.Array) -> int | None:
    """Their length if all are digits of one length, so that no two are the same integer."""
    shortest, longest = pc.min_max(pc.binary_length(texts)).as_py().values()
    is_even = shortest == longest and longest in range(1, 19)
    return longest if is_even and pc.all(pc.ascii_is_decimal(texts), skip_nulls=False).as_py() else None
