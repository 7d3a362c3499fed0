"""Exact sums of amounts times rates, by customer, at the speed of machine numbers.

Such a sum needs more than 64 bits, so it is kept twice: as a float, which has its leading digits, and as an
integer that wraps around, which has its last ones. Together they give every digit, in any order of adding.
"""

from decimal import Decimal
from typing import NamedTuple

import numpy as np
import pyarrow as pa


class Digits(NamedTuple):
    """Decimals without their point."""

    rough: np.ndarray
    wrapped: np.ndarray

    @classmethod
    def of(cls, decimals: pa.Array) -> Digits:
        halves = np.frombuffer(decimals.buffers()[1], np.int64, 2 * len(decimals), 16 * decimals.offset)
        low, high = halves[::2].copy(), halves[1::2]
        rough = low + (high + (low < 0)) * 2.0**64 if decimals.type.precision > 18 else low.astype(float)
        if decimals.null_count:
            is_given = decimals.is_valid().to_numpy(zero_copy_only=False)
            return cls(rough * is_given, low * is_given)
        return cls(rough, low)


class Yuan:
    def __init__(self, customers: int, decimals: int) -> None:
        """`decimals` are an amount's and a rate's together. At 20, the float may be up to 0.08 yuan out."""
        self._decimals, self._in_a_fen = decimals, 10 ** (decimals - 2)
        self._sums = Digits(np.zeros(customers), np.zeros(customers, np.int64))

    def add(self, places: np.ndarray, amounts: Digits, rates: Digits) -> None:
        for sums, amount, rate in zip(self._sums, amounts, rates, strict=True):
            np.add.at(sums, places, amount * rate)

    def rounded(self) -> tuple[pa.Array, Decimal]:
        """Each sum to the fen, a half away from zero, and the total of them all before rounding."""
        near = np.rint(self._sums.rough / self._in_a_fen).astype(np.int64)
        off = self._sums.wrapped - near * self._in_a_fen
        inexact = np.flatnonzero(off)
        total = int(near.sum()) * self._in_a_fen + sum(off[inexact].tolist())
        further, rest = np.divmod(off[inexact], self._in_a_fen)
        below = near[inexact] + further
        near[inexact] = below + (2 * rest + (below >= 0) > self._in_a_fen)
        return pa.array(near).view(pa.decimal64(18, 2)), Decimal(f"{total}e-{self._decimals}")
