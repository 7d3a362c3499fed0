"""Choosing rows in a way that does not depend on the order in which they came."""

from collections.abc import Iterable

import numpy as np

ODD_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def fingerprints(columns: Iterable[np.ndarray]) -> np.ndarray:
    """A 64-bit hash of each row. Sorting by it is many times quicker than sorting by every column."""
    mixed = np.zeros(1, np.uint64)
    for column in columns:
        mixed = mixed ^ (column + 0.0).view(np.uint64)  # adding 0.0 turns -0.0 into 0.0
        mixed ^= mixed >> np.uint64(32)
        mixed *= ODD_MULTIPLIER
        mixed ^= mixed >> np.uint64(29)
        mixed *= ODD_MULTIPLIER
    return mixed


def canonical_order(rows: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    """Positions that put the same rows in the same, scattered, order however they were shuffled."""
    return np.argsort(fingerprints(rows.T if weights is None else [*rows.T, weights]))


def first_distinct(rows: np.ndarray, count: int) -> np.ndarray:
    """Positions of `count` different rows, or of as many as there are."""
    for head in (rows[: 20 * count], rows):
        first = np.unique(fingerprints(head.T), return_index=True)[1]
        if len(first) >= count:
            break
    return first[:count]


def draw(count: int, weights: np.ndarray | None, limit: int, seed: int) -> np.ndarray:
    """Ascending positions of at most `limit` of `count` rows, each as often as its weight deserves."""
    rng = np.random.default_rng(seed)
    if weights is None:
        return np.arange(count) if count <= limit else np.sort(rng.choice(count, limit, replace=False))
    # Evenly spaced draws along the shuffled weights vary far less than independent ones. Value weights are
    # a third of the mean or more, so three draws a row leave nobody out of a small table.
    size = min(limit, 3 * count)
    shuffled = rng.permutation(count)
    ends = np.cumsum(weights[shuffled])
    return np.sort(shuffled[np.searchsorted(ends, (np.arange(size) + 0.5) * ends[-1] / size)])
