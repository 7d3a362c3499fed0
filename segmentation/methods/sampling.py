"""Choosing rows in a way that does not depend on the order in which they came."""

import numpy as np


def first_distinct(rows: np.ndarray, count: int) -> np.ndarray:
    """Positions of `count` different rows, or of as many as there are."""
    from segmentation.cluster.kernels.rows import row_hashes

    for head in (rows[: 20 * count], rows):
        first = np.unique(row_hashes(head), return_index=True)[1]
        if len(first) >= count:
            break
    return first[:count]


def sample_positions(
    rows: np.ndarray, weights: np.ndarray | None, limit: int, seed: int, distinct: int = 1
) -> np.ndarray:
    """Positions of up to `limit` rows drawn by weight; more if fewer than `distinct` of them differ."""
    from segmentation.cluster.kernels.rows import canonical_order

    order = canonical_order(rows, weights)
    picked = order[_draw(len(rows), None if weights is None else weights[order], limit, seed)]
    if len(first_distinct(rows[picked], distinct)) < distinct:  # nearly all the rows are equal
        picked = np.concatenate([picked, order[first_distinct(rows[order], distinct)]])
    return picked


def _draw(count: int, weights: np.ndarray | None, limit: int, seed: int) -> np.ndarray:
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
