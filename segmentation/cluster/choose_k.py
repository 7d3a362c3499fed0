"""How many clusters: the k after which one more gains little, and has to cut through a crowd to do so."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from segmentation.cluster.kernels.centres import nearest, squared_distance
from segmentation.cluster.kernels.compiled import in_parallel, kernel
from segmentation.cluster.kernels.rows import Objects

CLEAR = 5.0  # centres this many standard deviations apart hardly overlap, and further is no better
BORDER_POWER = 4
ROWS_PER_CLUSTER = 4  # on average, at least: any handful of rows falls into perfect singletons


def candidates(k_range: tuple[int, int], objects: Objects) -> range:
    """The part of `k_range` that so many objects can support. A weight of two counts as two rows."""
    count = len(objects.points)
    rows = max(count, round(objects.weights.sum()))
    high = min(k_range[1], count, max(k_range[0], rows // ROWS_PER_CLUSTER))
    return range(min(k_range[0], high), high + 1)


def weigh_evidence(objects: Objects, ks: range, solve: Callable[[int], np.ndarray]) -> list[dict[str, Any]]:
    """One dict for each k; `solve(k)` gives k centres.

    inertia  the weighted sum of squares
    gain     the share of it that the k-th cluster removed
    border   how far apart the two least distinct clusters are, in their standard deviations along the
             line between them. The two halves of one normal cloud are 2.7 apart.
    score    how sharply gain and border fall on going to k + 1
    chosen   whether the score is the highest
    """

    def measure(k: int) -> tuple[float, float]:
        centres = solve(min(k, len(objects.points)))
        labels, squares = nearest(objects.points, centres)
        return float((objects.weights * squares).sum()), _weakest_border(*objects, labels, centres)

    wider = range(ks.stop, max(ks.start - 2, 0), -1)  # the slowest first, so that threads finish together
    costs, borders = (
        dict(zip(wider, part, strict=True)) for part in zip(*in_parallel(measure, wider), strict=True)
    )
    floor = 1e-12 * max(costs.values()) or 1.0
    left = {k: max(costs[k], floor) / max(costs.get(k - 1, 0), floor) for k in wider}

    def fall(k: int) -> float:
        # Cutting one of k like clouds in two gains this much, so a smaller gain is a search's bad luck.
        return max(-math.log(left[k]), 2 / (math.pi * k * objects.points.shape[1]))

    def score(k: int) -> float:
        return fall(k) / fall(k + 1) * (min(borders[k], CLEAR) / min(borders[k + 1], CLEAR)) ** BORDER_POWER

    scores = {k: score(k) for k in ks}
    chosen = max(scores, key=scores.__getitem__)
    return [
        {
            "k": k,
            "inertia": costs[k],
            "gain": max(0.0, 1 - left[k]),
            "border": borders[k],
            "score": scores[k],
            "chosen": k == chosen,
        }
        for k in ks
    ]


def chosen_k(evidence: list[dict[str, Any]]) -> int:
    return next(int(candidate["k"]) for candidate in evidence if candidate["chosen"])


@kernel
def _weakest_border(
    points: np.ndarray, weights: np.ndarray, labels: np.ndarray, centres: np.ndarray
) -> float:
    """At most 100, so that it is a finite number to store and draw."""
    k, width = centres.shape
    spreads, masses = np.zeros((k, k)), np.zeros(k)  # along the line to each other centre, times its length
    for i in range(len(points)):
        own = np.uint64(labels[i])
        masses[own] += weights[i]
        for other in range(k):
            along = 0.0
            for c in range(width):
                along += (points[i, c] - centres[own, c]) * (centres[other, c] - centres[own, c])
            spreads[own, other] += weights[i] * along * along
    weakest = 100.0
    for a in range(k):
        for b in range(a):
            spread = (np.sqrt(spreads[a, b] / masses[a]) + np.sqrt(spreads[b, a] / masses[b])) / 2
            square = squared_distance(centres, a, centres, b)
            if square < weakest * spread:
                weakest = square / spread
    return weakest
