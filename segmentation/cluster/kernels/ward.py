"""Merging weighted objects two at a time, always the pair that adds least to the sum of squares."""

from collections import deque
from collections.abc import Iterator

import numpy as np

from segmentation.cluster.kernels.centres import squared_distance
from segmentation.cluster.kernels.compiled import kernel
from segmentation.cluster.kernels.rows import Objects


def merge(objects: Objects, size: int) -> Objects:
    """Ward's method, down to at most `size` objects."""
    points, weights = objects.points.copy(), objects.weights.copy()
    _merge(points, False, weights, size, np.empty((len(points), 3)))
    return Objects(points[weights > 0], weights[weights > 0])


def merging_steps(squares: np.ndarray, weights: np.ndarray, size: int) -> Iterator[tuple[np.ndarray, float]]:
    """Ward's method on the objects' squared distances. SciPy's cannot start from objects of unequal weight.

    Yields each object's cluster and what the last merge cost, from before the first until `size` are left.
    """
    steps, labels = np.empty((max(len(weights) - size, 0), 3)), np.arange(len(weights))
    _merge(np.array(squares, float, order="C"), True, np.array(weights, float), size, steps)
    yield labels, 0.0
    for first, second, cost in steps:
        kept, gone = sorted(labels[[int(first), int(second)]])
        labels = np.where(labels == gone, kept, labels - (labels > gone))
        yield labels, cost


def merged_labels(squares: np.ndarray, weights: np.ndarray, size: int) -> np.ndarray:
    """Each object's cluster after the last of `merging_steps`."""
    return deque(merging_steps(squares, weights, size), maxlen=1)[0][0]


@kernel
def _merge(table: np.ndarray, pairwise: bool, weights: np.ndarray, size: int, steps: np.ndarray) -> None:
    """`table` holds points or, if `pairwise`, squared distances. `steps` gets each pair and its cost."""
    count = len(table)
    # A merge never brings a third object closer, so a stale cost is a lower bound and can wait its turn.
    costs, partners, found_at = np.empty(count), np.zeros(count, np.int64), np.zeros(count, np.int64)
    changed_at = np.zeros(count, np.int64)
    for i in range(count):
        costs[i] = -np.inf
    step = 1
    while step <= count - size:
        first, least = 0, np.inf
        for i in range(count):
            if costs[i] < least:
                first, least = i, costs[i]
        second = partners[first]
        if found_at[first] <= max(changed_at[first], changed_at[second]):
            costs[first], found_at[first] = np.inf, step
            for i in range(count):
                if i != first and weights[i] > 0:
                    pull = weights[i] * (weights[first] / (weights[i] + weights[first]))
                    cost = pull * (table[first, i] if pairwise else squared_distance(table, first, table, i))
                    if cost < costs[first]:
                        costs[first], partners[first] = cost, i
            continue
        steps[step - 1, 0], steps[step - 1, 1], steps[step - 1, 2] = first, second, least
        weights[first] += weights[second]
        share = weights[second] / weights[first]
        nearer = share * (1 - share) * table[first, second] if pairwise else 0.0
        for c in range(table.shape[1]):
            table[first, c] += (table[second, c] - table[first, c]) * share - nearer
            if pairwise:
                table[c, first] = table[first, c]
        weights[second], costs[second] = 0.0, np.inf
        changed_at[first] = changed_at[second] = step
        step += 1
