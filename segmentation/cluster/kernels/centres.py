"""Rows against centres: the nearest centre, weighted means, and Lloyd's iteration on any number of rows."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from segmentation.cluster.kernels.compiled import helper, kernel, over_rows
from segmentation.cluster.kernels.rows import Objects, Rows, exact_total, integer_scale, read_only

BLOCK = 256  # rows turned into columns at a time, so that distances vectorise within the first-level cache
MAX_STEPS = 300
SETTLED = 1e-8  # Lloyd's iteration stops when a step gains less than this share of the sum of squares


class Partition(NamedTuple):
    centres: np.ndarray  # (k, d)
    labels: np.ndarray  # (n,) each row's nearest centre
    inertia: float  # the weighted sum of squared distances to it


@helper
def squared_distance(a: np.ndarray, i: int, b: np.ndarray, j: int) -> float:
    """Between row i of `a` and row j of `b`."""
    total = 0.0
    for c in range(a.shape[1]):
        total += (a[i, c] - b[j, c]) ** 2
    return total


@helper
def squared_distances(columns: np.ndarray, count: int, centre: np.ndarray, out: np.ndarray) -> None:
    """From one centre to the first `count` points of `columns`, which is (d, n)."""
    for i in range(count):
        out[i] = 0.0
    for c in range(len(centre)):
        value = centre[c]
        for i in range(count):
            gap = columns[c, i] - value
            out[i] += gap * gap


def nearest(X: ArrayLike, centres: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """Each row's nearest centre (the first on a tie), and the squared distance to it."""
    points, targets = read_only(X), read_only(centres)
    if points.shape[1:] != targets.shape[1:]:
        raise ValueError(f"Rows of shape {points.shape} do not match centres of shape {targets.shape}.")
    labels, squares = np.empty(len(points), np.int32), np.empty(len(points))
    over_rows(lambda share: _nearest(points[share], targets, labels[share], squares[share]), len(points))
    return labels, squares


def partition(points: np.ndarray, weights: np.ndarray, centres: np.ndarray) -> Partition:
    labels, squares = nearest(points, centres)
    squares *= weights
    return Partition(centres, labels, exact_total(squares))


def weighted_means(points: np.ndarray, weights: np.ndarray, labels: np.ndarray) -> Objects:
    """The mean and weight of each label from 0 to the largest. A label without weight is at the origin."""
    masses = np.bincount(labels, weights)
    sums = np.column_stack([np.bincount(labels, weights * column) for column in points.T])
    return Objects(sums / np.where(masses > 0, masses, 1)[:, None], masses)


def polish(rows: Rows, centres: np.ndarray) -> np.ndarray:
    """Lloyd's iteration from `centres` until they settle, alike for any row order and thread count.

    A row cannot change sides until the centres have drifted by its margin between the nearest two, so
    after the first step only rows near a border are looked at. Sums are integers, so they can be
    updated for just those rows without error.
    """
    count, width = rows.points.shape
    total = exact_total(rows.weights)
    scales = np.array([integer_scale(total * span) for span in (*(rows.high - rows.low), 1.0)])
    labels, due = np.full(count, -1, np.int32), np.zeros(count, np.float32)
    sums = np.zeros((len(centres), width + 1), np.int64)  # the last column is the weight
    centres, drift, unit = centres.copy(), 0.0, float((rows.high - rows.low).max()) or 1.0

    def reassign(share: slice) -> tuple[np.ndarray, float]:
        changes = np.zeros_like(sums)
        rows_now = rows.points[share], rows.weights[share], labels[share], due[share]
        return changes, _reassign(*rows_now, read_only(centres), drift, unit, rows.low, scales, changes)

    for step in range(MAX_STEPS):
        changes, costs = zip(*over_rows(reassign, count), strict=True)
        sums += sum(changes)
        if step == 0:
            # Rounded, since this sum alone depends on the order of the rows.
            enough = SETTLED / integer_scale(sum(costs), 0)
        masses = sums[:, -1] / scales[-1]
        held = masses > 0
        means = rows.low + sums[held, :-1] / scales[:-1] / masses[held, None]
        moves = ((means - centres[held]) ** 2).sum(axis=1)
        centres[held] = means
        if (moves * masses[held]).sum() <= enough:
            break
        drift += np.sqrt(np.sort(moves)[-2:]).sum() / unit
    return centres


@helper
def _rank(columns: np.ndarray, count: int, centres: np.ndarray, labels: np.ndarray, best: np.ndarray) -> None:
    """Leave the least squared distances in best[0] and the next in best[1]; best[2] is scratch."""
    first, second, squares = best[0], best[1], best[2]
    for i in range(count):
        first[i] = second[i] = np.inf
        labels[i] = 0
    for j in range(len(centres)):
        squared_distances(columns, count, centres[j], squares)
        for i in range(count):
            square, least, runner_up, label = squares[i], first[i], second[i], labels[i]
            closer = square < least
            beaten = least if closer else square
            labels[i] = j if closer else label
            first[i] = square if closer else least
            second[i] = beaten if beaten < runner_up else runner_up


@kernel
def _nearest(points: np.ndarray, centres: np.ndarray, labels: np.ndarray, squares: np.ndarray) -> None:
    columns, best = np.empty((points.shape[1], BLOCK)), np.empty((3, BLOCK))
    for start in range(0, len(points), BLOCK):
        block, out = points[start : start + BLOCK], squares[start : start + BLOCK]
        for c in range(block.shape[1]):
            for i in range(len(block)):
                columns[c, i] = block[i, c]
        _rank(columns, len(block), centres, labels[start : start + BLOCK], best)
        for i in range(len(block)):
            out[i] = best[0, i]


@kernel
def _reassign(
    points: np.ndarray,
    weights: np.ndarray,
    labels: np.ndarray,
    due: np.ndarray,
    centres: np.ndarray,
    drift: float,
    unit: float,
    origin: np.ndarray,
    scales: np.ndarray,
    changes: np.ndarray,
) -> float:
    """Relabel the rows that are due at this drift, and return their sum of squares."""
    width = points.shape[1]
    columns, best = np.empty((width, BLOCK)), np.empty((3, BLOCK))
    chosen, winners = np.empty(BLOCK, np.uint64), np.empty(BLOCK, np.int32)
    row, end, cost = np.uint64(0), np.uint64(len(points)), 0.0
    while row < end:
        count = 0
        while row < end and count < BLOCK:
            if due[row] <= drift:
                chosen[count] = row
                count += 1
            row += np.uint64(1)
        for c in range(width):
            for i in range(count):
                columns[c, i] = points[chosen[i], c]
        _rank(columns, count, centres, winners, best)
        for i in range(count):
            best[2, i] = drift + (np.sqrt(best[1, i]) - np.sqrt(best[0, i])) / unit
        for i in range(count):
            due[chosen[i]] = best[2, i]
            old, new, weight = labels[chosen[i]], winners[i], weights[chosen[i]]
            cost += weight * best[0, i]
            if old != new:
                labels[chosen[i]] = new
                for c in range(width + 1):
                    value = columns[c, i] - origin[c] if c < width else 1.0
                    amount = int(weight * value * scales[c] + 0.5)
                    changes[new, c] += amount
                    if old >= 0:
                        changes[old, c] -= amount
    return cost
