"""Merging weighted objects two at a time, always the pair that adds least to the sum of squares."""

import numpy as np

from segmentation.cluster.kernels.centres import squared_distance
from segmentation.cluster.kernels.compiled import kernel
from segmentation.cluster.kernels.rows import Objects


def merge(objects: Objects, size: int) -> Objects:
    """Ward's method, down to at most `size` objects."""
    points, weights = objects.points.copy(), objects.weights.copy()
    _merge(points, weights, size)
    return Objects(points[weights > 0], weights[weights > 0])


@kernel
def _merge(points: np.ndarray, weights: np.ndarray, size: int) -> None:
    count = len(points)
    # A merge never brings a third object closer, so a stale cost is a lower bound and can wait its turn.
    costs, partners, found_at = np.zeros(count), np.zeros(count, np.int64), np.zeros(count, np.int64)
    changed_at = np.zeros(count, np.int64)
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
                    cost = pull * squared_distance(points, first, points, i)
                    if cost < costs[first]:
                        costs[first], partners[first] = cost, i
            continue
        weights[first] += weights[second]
        for c in range(points.shape[1]):
            points[first, c] += (points[second, c] - points[first, c]) * (weights[second] / weights[first])
        weights[second], costs[second] = 0.0, np.inf
        changed_at[first] = changed_at[second] = step
        step += 1
