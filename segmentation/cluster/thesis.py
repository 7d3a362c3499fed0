"""Chapter 4 of the thesis as printed: every row on the grid, and PCBP with a radius and a threshold."""

import numpy as np

from segmentation.cluster import gcbp
from segmentation.cluster.kernels.centres import nearest, weighted_means
from segmentation.cluster.kernels.rows import Objects, Rows, canonical_order
from segmentation.cluster.kernels.settle import Solution

# The thesis gives no alpha. With a much lower quantile, these rules leave most objects lying alone.
RULES = gcbp.Rules(ants=400, cycles=100, side=200, quantile=0.6, threshold=0.3, eager=False)
COLONIES = 10
RUNS = 10  # of PCBP
RADIUS = 0.35  # R, which the thesis sets for points in the unit square
THRESHOLD = 0.4  # P0
MAX_OBJECTS = 20_000  # half the cells of the grid; with more, the ants have no room to sort
MAX_STEPS = 100


def grid_objects(rows: Rows, seed: int) -> Objects:
    """Every row, copies too, or a random MAX_OBJECTS of them."""
    order = canonical_order(rows.points, rows.weights)
    order = order[rows.weights[order] > 0]
    if len(order) > MAX_OBJECTS:
        order = np.random.default_rng(seed).choice(order, MAX_OBJECTS, replace=False)
    return Objects(rows.points[order], rows.weights[order])


def pooled_heaps(rows: Rows, seed: int) -> Objects:
    return gcbp.pooled_heaps(grid_objects(rows, seed), RULES, COLONIES, seed)


def scaled_radius(objects: Objects) -> float:
    """R in the data's own units. In the unit square, the mean squared distance from the middle is 1/6."""
    squares = (objects.points - np.average(objects.points, axis=0, weights=objects.weights)) ** 2
    return RADIUS * float(6 * np.average(squares.sum(axis=1), weights=objects.weights)) ** 0.5


def settle_within(objects: Objects, centres: np.ndarray, radius: float, threshold: float) -> Solution:
    """PCBP as printed: k-means in which an object too far from, or torn between, centres moves none."""
    points, weights = objects
    centres = centres.copy()
    for _ in range(MAX_STEPS):
        distances = np.sqrt(np.column_stack([nearest(points, [centre])[1] for centre in centres]))
        pull = (distances <= radius) / np.maximum(distances, 1e-150)  # pheromone times visibility
        labels, strongest = pull.argmax(axis=1), pull.max(axis=1)
        joins = (strongest > 0) & (strongest >= threshold * pull.sum(axis=1))
        means, masses = weighted_means(points, weights * joins, labels)
        moved = np.flatnonzero(masses)
        if np.array_equal(centres[moved], means[moved]):
            break
        centres[moved] = means[moved]
    return Solution(centres, float((weights * nearest(points, centres)[1]).sum()))


def best_of_runs(objects: Objects, k: int, radius: float, threshold: float, seed: int) -> Solution:
    """PCBP from RUNS random starts. The printed criterion rewards singletons, so squares decide."""
    random = np.random.default_rng(seed)
    starts = [random.choice(objects.points, k, replace=False) for _ in range(RUNS)]
    return min((settle_within(objects, start, radius, threshold) for start in starts), key=lambda s: s.cost)
