"""Checked input, and what makes results independent of row order: content hashes and exact sums."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from segmentation.cluster.kernels.compiled import helper, kernel, over_rows
from segmentation.cluster.kernels.randomness import mix

LARGEST = 1e100  # weighted sums of squares stay finite below this
MAGNITUDE = 2**63 - 1  # every bit of a float but its sign


class Objects(NamedTuple):
    """Weighted points that stand for rows."""

    points: np.ndarray  # (n, d)
    weights: np.ndarray  # (n,)


class Rows(NamedTuple):
    """Input that `read_rows` has checked. `points` and `weights` are read-only."""

    points: np.ndarray  # (n, d)
    weights: np.ndarray  # (n,)
    hashes: np.ndarray  # (n,) equal for equal rows
    low: np.ndarray  # (d,) each column's least value
    high: np.ndarray  # (d,)


def read_only(values: ArrayLike) -> np.ndarray:
    """A read-only C-ordered float64 view, copied only if need be: one array type means one compilation."""
    view = np.ascontiguousarray(values, dtype=np.float64).view()
    view.flags.writeable = False
    return view


def check_weights(sample_weight: ArrayLike | None, count: int) -> np.ndarray:
    if sample_weight is None:
        return np.ones(count)
    weights = np.asarray(sample_weight, dtype=np.float64)
    if weights.ndim == 0:
        weights = np.full(count, weights)
    if weights.shape != (count,):
        raise ValueError(f"sample_weight has shape {weights.shape}, expected {(count,)}.")
    heaviest = weights.max()
    if not (weights.min() >= 0 and heaviest < LARGEST):
        row = np.flatnonzero(~((weights >= 0) & (weights < LARGEST)))[0]
        raise ValueError(f"sample_weight must be finite and not negative, but row {row} is {weights[row]}.")
    if heaviest == 0:
        raise ValueError("sample_weight is zero for every row: at least one weight must be above zero.")
    return weights


def read_rows(X: ArrayLike, sample_weight: ArrayLike | None = None) -> Rows:
    """Check a table and its weights, in one pass that also hashes each row and finds each column's range."""
    points = read_only(X)
    if points.ndim != 2 or points.size == 0:
        raise ValueError(f"X must be a table of at least one row and column, but has shape {points.shape}.")
    weights = read_only(check_weights(sample_weight, len(points)))
    hashes, extremes = _hashes_and_extremes(points)
    if not (np.abs(extremes) < LARGEST).all():
        row, column = np.argwhere(~(np.abs(points) < LARGEST))[0]
        raise ValueError(
            f"X contains NaN, infinity or a value too large to square: {points[row, column]} "
            f"in row {row}, column {column}."
        )
    return Rows(points, weights, hashes, extremes.min(axis=0), extremes.max(axis=0))


def row_hashes(X: ArrayLike) -> np.ndarray:
    """Equal for equal rows, which may have empty cells."""
    return _hashes_and_extremes(read_only(X))[0]


def _hashes_and_extremes(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    hashes = np.empty(len(points), np.uint64)

    def survey(share: slice) -> np.ndarray:
        extremes = np.empty((2, points.shape[1]), np.int64)
        _survey(points[share].view(np.int64), hashes[share], extremes)
        return extremes.view(np.float64)

    return hashes, np.concatenate(over_rows(survey, len(points)))


@helper
def _rank_bits(bits: int) -> int:
    """A float's bits as an integer that sorts as the float does, NaN at the ends. Its own inverse."""
    return bits ^ ((bits >> 63) & MAGNITUDE)


@kernel
def _survey(bits: np.ndarray, hashes: np.ndarray, extremes: np.ndarray) -> None:
    """Works on the floats' bits, because the least of integers vectorises and that of floats does not."""
    for start in range(0, len(bits), 256):
        block, codes = bits[start : start + 256], hashes[start : start + 256]
        for i in range(len(block)):
            codes[i] = 0
        for c in range(block.shape[1]):
            low = _rank_bits(extremes[0, c] if start else block[0, c])
            high = _rank_bits(extremes[1, c] if start else block[0, c])
            salt = mix(np.uint64(c + 1))
            for i in range(len(block)):
                value = block[i, c] if block[i, c] & MAGNITUDE else 0  # -0.0 is 0.0
                low, high = min(low, _rank_bits(value)), max(high, _rank_bits(value))
                codes[i] += mix(np.uint64(value) ^ salt)
            extremes[0, c], extremes[1, c] = _rank_bits(low), _rank_bits(high)


def integer_scale(bound: float, bits: int = 62) -> float:
    """The power of two that brings `bound` just under 2**bits. Integers add up alike in any order."""
    return math.ldexp(1.0, min(bits - math.frexp(bound)[1], 1000))


def exact_total(values: np.ndarray) -> float:
    """The sum of values that are not negative, to the same last digit in any order."""
    scale = integer_scale(float(values.max()) * len(values))
    return _integer_total(read_only(values), scale) / scale


@kernel
def _integer_total(values: np.ndarray, scale: float) -> int:
    total = 0
    for i in range(len(values)):
        total += int(values[i] * scale + 0.5)
    return total


def canonical_order(X: np.ndarray, weights: np.ndarray | None) -> np.ndarray:
    """Row numbers in an order that depends only on the rows' contents and weights."""
    return np.argsort(row_hashes(X) ^ read_only(1.0 if weights is None else weights).view(np.uint64))


def distinct(points: np.ndarray, weights: np.ndarray, hashes: np.ndarray) -> Objects:
    """Each different row once, with the weight of all its copies, in an order set by content alone."""
    order = np.argsort(hashes)
    order = order[weights[order] > 0]
    ordered = hashes[order]
    firsts = np.flatnonzero(np.r_[True, ordered[1:] != ordered[:-1]])
    scale = integer_scale(float(weights.max()) * len(order))
    units = np.ceil(weights[order] * scale).astype(np.int64)
    return Objects(points.take(order[firsts], axis=0) + 0.0, np.add.reduceat(units, firsts) / scale)
