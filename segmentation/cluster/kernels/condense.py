"""Fewer objects that stand for many rows: a weighted sample, and the means of small boxes."""

import numpy as np

from segmentation.cluster.kernels.centres import nearest
from segmentation.cluster.kernels.compiled import helper, kernel, over_rows
from segmentation.cluster.kernels.randomness import fraction, generator, mix
from segmentation.cluster.kernels.rows import Objects, Rows, distinct, exact_total

SAMPLE = 1 << 15  # rows: enough to place centres within a few hundredths of a standard deviation
BUCKETS = 1 << 16


def sample(rows: Rows, size: int, seed: int) -> Objects:
    """All distinct rows if there are at most `size` rows, otherwise about that many, reweighted.

    A row's hash is its lottery ticket, so order plays no part. Half the places go by weight and half by
    weighted squared distance from the middle, so that a small, remote group is not missed (the
    lightweight coreset of Bachem, Lucic and Krause).
    """
    points, weights, hashes = rows[:3]
    count = len(points)
    if count <= size:
        return distinct(points, weights, hashes)
    pilot = np.flatnonzero(hashes <= max(hashes.min(), np.uint64(2**64 // count * min(size, 500) - 1)))
    middle = distinct(points[pilot], np.ones(len(pilot)), hashes[pilot]).points.mean(axis=0, keepdims=True)
    _, remoteness = nearest(points, middle)
    remoteness *= weights
    by_weight, by_distance = size / 2 / exact_total(weights), size / 2 / (exact_total(remoteness) or 1.0)
    # Copies of a row hold the same ticket. They show as a crowded bucket, and get the chance of them all.
    crowds = np.zeros(BUCKETS, np.int32)
    _count_buckets(hashes, crowds)
    usual = count / BUCKETS
    copies = np.maximum(crowds - (usual + 4 * usual**0.5), 1).astype(np.float32)
    salt = generator(seed)[0]

    def draw(share: slice) -> np.ndarray:
        chances = remoteness[share]
        _draw(weights[share], hashes[share], chances, by_weight, by_distance, copies, salt)
        return np.flatnonzero(chances > 0) + share.start

    drawn = np.concatenate(over_rows(draw, count))
    if len(drawn) == 0:
        return distinct(points, weights, hashes)
    return distinct(points.take(drawn, axis=0), weights[drawn] / remoteness[drawn], hashes[drawn])


@kernel
def _count_buckets(hashes: np.ndarray, crowds: np.ndarray) -> None:
    for i in range(len(hashes)):
        crowds[hashes[i] % np.uint64(BUCKETS)] += 1


@kernel
def _draw(
    weights: np.ndarray,
    hashes: np.ndarray,
    remoteness: np.ndarray,
    by_weight: float,
    by_distance: float,
    copies: np.ndarray,
    salt: np.uint64,
) -> None:
    """Overwrite `remoteness` with the chance that each drawn row had, and with 0 for the others."""
    for i in range(len(weights)):
        chance = (weights[i] * by_weight + remoteness[i] * by_distance) * copies[
            hashes[i] % np.uint64(BUCKETS)
        ]
        remoteness[i] = min(chance, 1.0) if fraction(mix(hashes[i] ^ salt)) < chance else 0.0


def condense(objects: Objects, size: int) -> Objects:
    """At most `size` weighted means, made by repeatedly halving the box with the largest sum of squares."""
    if len(objects.points) <= size:
        return objects
    means, masses = np.empty((size, objects.points.shape[1])), np.empty(size)
    count = _split_boxes(np.column_stack(objects), means, masses)
    return Objects(means[:count], masses[:count])


@helper
def _measure(box: np.ndarray, mean: np.ndarray) -> tuple[float, float, int]:
    """Fill in the mean; return the weight, the sum of squares and the widest axis."""
    width, mass = len(mean), 0.0
    for i in range(len(box)):
        mass += box[i, width]
    scatter, widest, axis = 0.0, 0.0, 0
    for c in range(width):
        origin, linear, square = box[0, c], 0.0, 0.0
        for i in range(len(box)):
            gap = box[i, c] - origin
            linear += box[i, width] * gap
            square += box[i, width] * gap * gap
        mean[c] = origin + linear / mass
        spread = square - linear * (linear / mass)
        scatter += spread
        if spread > widest:
            widest, axis = spread, c
    return mass, scatter, axis


@kernel
def _split_boxes(table: np.ndarray, means: np.ndarray, masses: np.ndarray) -> int:
    """`table` has the weights as its last column. Its rows are reordered so that each box is a run."""
    size = len(means)
    spans, scatters = np.empty((size, 3), np.int64), np.empty(size)  # a span is start, stop, widest axis
    spans[0, 0], spans[0, 1] = 0, len(table)
    count, box = 1, 0
    while True:
        for changed in (box, count - 1):
            run = table[spans[changed, 0] : spans[changed, 1]]
            masses[changed], scatters[changed], spans[changed, 2] = _measure(run, means[changed])
        start = stop = border = 0
        while border in (start, stop):
            largest = 0.0
            for other in range(count):
                if scatters[other] > largest:
                    box, largest = other, scatters[other]
            if count == size or largest == 0:
                return count
            start, stop, axis = spans[box, 0], spans[box, 1], spans[box, 2]
            border, cut = start, means[box, axis]
            for i in range(start, stop):
                # Swapping every row costs less than a branch that cannot be predicted.
                lower = table[i, axis] < cut
                for c in range(table.shape[1]):
                    table[i, c], table[border, c] = table[border, c], table[i, c]
                border += lower
            scatters[box] = 0.0  # stays so if rounding left one side empty
        spans[box, 1], spans[count, 0], spans[count, 1] = border, border, stop
        count += 1
