"""Local search for the least weighted sum of squares, on few enough objects to keep every distance."""

from typing import NamedTuple

import numpy as np

from segmentation.cluster.kernels.centres import squared_distance, squared_distances
from segmentation.cluster.kernels.compiled import helper, kernel
from segmentation.cluster.kernels.rows import Objects

TILE = 256  # objects that are measured against every centre while they are in the cache
MAX_SWEEPS = 200
SETTLED = 1e-9  # a sweep that gains less than this share of the cost is the last
PATIENCE = 10  # a trial is given up if this many sweeps like the last would not catch its rival


class Solution(NamedTuple):
    centres: np.ndarray  # (k, d)
    cost: float  # the weighted sum of squares


def settle(objects: Objects, centres: np.ndarray) -> Solution:
    """The local optimum that `centres` lead to."""
    centres = centres.copy()
    return Solution(centres, descend(objects.points, objects.weights, centres, np.inf)[0])


@kernel
def descend(
    points: np.ndarray, weights: np.ndarray, centres: np.ndarray, rival: float
) -> tuple[float, np.ndarray, np.ndarray]:
    """Move `centres` to a local optimum. Returns the cost, and each object's cluster and second choice.

    This is Hartigan's rule: an object moves if that lowers the cost once both centres have followed,
    which leaves fewer false optima than Lloyd's rule. Distances are kept between sweeps and measured
    again only for centres that moved; they name the likely movers, which are then checked one by one.
    """
    (count, width), k = points.shape, len(centres)
    columns = np.empty((count // TILE + 1, width, TILE))
    squares, least = np.empty((k, count)), np.empty(count)
    labels, seconds = np.empty(count, np.int64), np.empty(count, np.int64)
    masses, shrink, sizes, moved = np.empty(k), np.empty(k), np.empty(k, np.int64), np.empty(k, np.int64)
    for i in range(count):
        labels[i] = seconds[i] = -1
        for c in range(width):
            columns[i // TILE, c, i % TILE] = points[i, c]
    for j in range(k):
        shrink[j] = moved[j] = 1
    _measure(columns, centres, moved, squares)
    _cheapest(squares, shrink, seconds, labels, least)
    usual_weight = _recentre(points, weights, labels, centres, masses, sizes) / count

    cost = 0.0
    for sweep in range(MAX_SWEEPS):
        _measure(columns, centres, moved, squares)
        for j in range(k):
            shrink[j], moved[j] = masses[j] / (masses[j] + usual_weight), 0
        _cheapest(squares, shrink, labels, seconds, least)
        cost, gained = 0.0, 0.0
        for i in range(count):
            old, new, weight = np.uint64(labels[i]), np.uint64(seconds[i]), weights[i]
            cost += weight * squares[old, i]
            rest, joint = masses[old] - weight, masses[new] + weight
            if squares[new, i] * masses[new] * rest >= squares[old, i] * masses[old] * joint:
                continue
            if old == new or sizes[old] == 1 or rest <= 1e-9 * weight:
                continue
            saved = squared_distance(points, i, centres, old) * masses[old] / rest
            added = squared_distance(points, i, centres, new) * masses[new] / joint
            if added < saved * (1 - 1e-12):
                gained += weight * (saved - added)
                leaving, joining = weight / rest, weight / joint
                for c in range(width):
                    centres[old, c] -= leaving * (points[i, c] - centres[old, c])
                    centres[new, c] += joining * (points[i, c] - centres[new, c])
                masses[old], masses[new], moved[old], moved[new] = rest, joint, 1, 1
                sizes[old], sizes[new], labels[i], seconds[i] = sizes[old] - 1, sizes[new] + 1, new, old
        cost -= gained
        if gained <= SETTLED * cost or (sweep > 0 and cost - PATIENCE * gained > rival):
            break
    return max(cost, 0.0), labels, seconds


@helper
def _measure(columns: np.ndarray, centres: np.ndarray, moved: np.ndarray, squares: np.ndarray) -> None:
    for tile in range(len(columns)):
        start, part = tile * TILE, columns[tile]
        for j in range(len(centres)):
            if moved[j]:
                squared_distances(part, min(TILE, squares.shape[1] - start), centres[j], squares[j][start:])


@helper
def _cheapest(
    squares: np.ndarray, factors: np.ndarray, barred: np.ndarray, choices: np.ndarray, least: np.ndarray
) -> None:
    """For each object, the centre other than `barred` with the least squared distance times its factor."""
    for i in range(len(least)):
        least[i], choices[i] = np.inf, 0
    for j in range(len(factors)):
        factor = factors[j]
        for i in range(len(least)):
            price, lowest, choice = squares[j, i] * factor, least[i], choices[i]
            better = (price < lowest) & (barred[i] != j)
            choices[i] = j if better else choice
            least[i] = price if better else lowest


@helper
def _recentre(
    points: np.ndarray,
    weights: np.ndarray,
    labels: np.ndarray,
    centres: np.ndarray,
    masses: np.ndarray,
    sizes: np.ndarray,
) -> float:
    """Put each centre that has members at their mean, and return the total weight."""
    for j in range(len(centres)):
        masses[j] = sizes[j] = 0
    total = 0.0
    for i in range(len(points)):
        own = np.uint64(labels[i])
        masses[own] += weights[i]
        sizes[own] += 1
        total += weights[i]
    for j in range(len(centres)):
        for c in range(points.shape[1] if sizes[j] else 0):
            centres[j, c] = 0.0
    for i in range(len(points)):
        own = np.uint64(labels[i])
        share = weights[i] / masses[own]
        for c in range(points.shape[1]):
            centres[own, c] += share * points[i, c]
    return total
