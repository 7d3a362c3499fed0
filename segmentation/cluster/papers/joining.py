"""Ants leave several heaps of each kind of object. This joins them, from the objects' distances alone."""

import numpy as np

from segmentation.cluster.kernels.ward import merging_steps
from segmentation.cluster.pairwise import scatter, silhouettes

CLEARLY_APART = 2 / 3  # a mean silhouette that no division of one cloud reaches


def join_heaps(distances: np.ndarray, weights: np.ndarray, heaps: np.ndarray) -> np.ndarray:
    """Join heaps two at a time, and return the best stage.

    A stage scores its variance ratio (Calinski and Harabasz) times its silhouette: the first alone would
    halve a wide cluster beside narrow ones, the second would join two near clusters beside a far one.
    """
    if heaps.max() < 2:
        return heaps
    weights, distances = weights / weights.sum(), distances / (distances.max() or 1.0)
    within, between = scatter(distances**2, weights, heaps)
    groups, costs = zip(*merging_steps(between, np.bincount(heaps, weights), 2), strict=True)
    stages, squares = [group[heaps] for group in groups], within.sum() + np.cumsum(costs)

    k, total = np.arange(len(stages) + 1, 1, -1), weights @ distances**2 @ weights / 2
    ratios = (total - squares) / (k - 1) / (squares + 1e-12) * np.maximum(len(heaps) - k, 1)
    apart = np.array([weights @ silhouettes(distances, weights, labels, condensed=True) for labels in stages])
    scores = ratios * apart
    if apart.max() >= CLEARLY_APART:
        return stages[np.where(apart >= CLEARLY_APART, scores, 0).argmax()]
    # In a continuum the ratio is nearly flat, and its peak too coarse to be of use: lean toward finer stages.
    return stages[np.where(k <= 2 * k[scores.argmax()], ratios * k**0.5, 0).argmax()]
