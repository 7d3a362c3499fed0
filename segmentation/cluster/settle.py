"""Local search for the least weighted sum of squares, on few enough objects to keep every distance."""

from typing import NamedTuple

import numpy as np

from segmentation.cluster.centres import squared_distance, squared_distances
from segmentation.cluster.compiled import helper, kernel
from segmentation.cluster.rows import Objects

MAX_SWEEPS = 200


class Solution(NamedTuple):
    centres: np.ndarray
    cost: float


class Workspace(NamedTuple):
    """Objects, and their distances to the centres last seen: only a centre that moves is measured again."""

    points: np.ndarray  # (n, d)
    weights: np.ndarray  # (n,)
    columns: np.ndarray  # (d, n)
    seen: np.ndarray  # (k, d)
    squares: np.ndarray  # (k, n)
    labels: np.ndarray  # (n,)
    own: np.ndarray  # (n,) squared distance to the object's own centre
    other: np.ndarray  # (n,) what the object would add to the cost, for each unit of weight, elsewhere


def workspace(objects: Objects, k: int) -> Workspace:
    count, width = objects.points.shape
    tables = np.ascontiguousarray(objects.points.T), np.full((k, width), np.nan), np.empty((k, count))
    return Workspace(*objects, *tables, np.empty(count, np.int64), np.empty(count), np.empty(count))


def settle(objects: Objects, centres: np.ndarray) -> Solution:
    """The local optimum that `centres` lead to."""
    centres = centres.copy()
    return Solution(centres, descend(workspace(objects, len(centres)), centres, np.inf))


@helper
def _measure(space: Workspace, centres: np.ndarray) -> None:
    for j in range(len(centres)):
        moved = False
        for c in range(centres.shape[1]):
            moved |= space.seen[j, c] != centres[j, c]
            space.seen[j, c] = centres[j, c]
        if moved:
            squared_distances(space.columns, len(space.points), centres[j], space.squares[j])


@kernel
def assign(space: Workspace, centres: np.ndarray) -> None:
    """Give each object to its nearest centre."""
    _measure(space, centres)
    labels, own = space.labels, space.own
    for i in range(len(own)):
        own[i], labels[i] = np.inf, 0
    for j in range(len(centres)):
        squares = space.squares[j]
        for i in range(len(own)):
            square, least, label = squares[i], own[i], labels[i]
            labels[i] = j if square < least else label
            own[i] = square if square < least else least


@helper
def _recentre(space: Workspace, centres: np.ndarray, masses: np.ndarray, sizes: np.ndarray) -> None:
    points, weights, labels = space.points, space.weights, space.labels
    shifts = np.zeros(centres.shape)
    for i in range(len(points)):
        j = np.uint64(labels[i])
        masses[j] += weights[i]
        sizes[j] += 1
        for c in range(points.shape[1]):
            shifts[j, c] += weights[i] * points[i, c]
    for j in range(len(centres)):
        if sizes[j]:
            for c in range(points.shape[1]):
                centres[j, c] = shifts[j, c] / masses[j]


@kernel
def descend(space: Workspace, centres: np.ndarray, rival: float) -> float:
    """Move `centres` to a local optimum, and return its cost. Give up once `rival` is out of reach.

    This is Hartigan's rule: an object moves if that lowers the cost once both centres have followed,
    which leaves fewer false optima than Lloyd's rule. A vectorised sweep names the likely movers.
    """
    points, weights, labels, own, other = space.points, space.weights, space.labels, space.own, space.other
    masses, sizes = np.zeros(len(centres)), np.zeros(len(centres), np.int64)
    targets = np.empty(len(points), np.int64)
    assign(space, centres)
    _recentre(space, centres, masses, sizes)
    cost = 0.0
    for sweep in range(MAX_SWEEPS):
        _measure(space, centres)
        for i in range(len(points)):
            other[i] = np.inf
        for j in range(len(centres)):
            squares, mass = space.squares[j], masses[j]
            for i in range(len(points)):
                added, least, target = squares[i] * mass / (mass + weights[i]), other[i], targets[i]
                better = (added < least) & (labels[i] != j)
                targets[i] = j if better else target
                other[i] = added if better else least
        cost, gained = 0.0, 0.0
        for i in range(len(points)):
            old, new, weight = np.uint64(labels[i]), np.uint64(targets[i]), weights[i]
            own[i] = space.squares[old, i]
            cost += weight * own[i]
            rest = masses[old] - weight
            if other[i] * rest >= own[i] * masses[old] or sizes[old] == 1 or rest <= 1e-9 * weight:
                continue
            saved = squared_distance(points, i, centres, old) * masses[old] / rest
            added = squared_distance(points, i, centres, new) * masses[new] / (masses[new] + weight)
            if added < saved * (1 - 1e-12):
                gained += weight * (saved - added)
                leaving, joining = weight / rest, weight / (masses[new] + weight)
                for c in range(points.shape[1]):
                    centres[old, c] -= leaving * (points[i, c] - centres[old, c])
                    centres[new, c] += joining * (points[i, c] - centres[new, c])
                masses[old], masses[new] = rest, masses[new] + weight
                sizes[old] -= 1
                sizes[new] += 1
                labels[i] = new
        cost -= gained
        if gained <= 1e-6 * cost or (sweep > 0 and cost - 10 * gained > rival):
            break
    return cost
