"""How far a segmentation can be trusted: are the segments apart, and do they come back in a resample?"""

from collections.abc import Callable

import numpy as np
from pydantic import BaseModel

Refit = Callable[[np.ndarray, np.ndarray], np.ndarray]

RESAMPLES = 5
RESAMPLED_SHARE = 0.8
MAX_ROWS = 20_000  # for resampling, so that the cost is the same for any larger table
SILHOUETTE_ROWS = 1_000  # shared among the segments


class Quality(BaseModel, frozen=True):
    """The lists are indexed by label. A label that no row has scores 0."""

    separation: float  # the weighted mean silhouette: 1 is far apart, 0 is touching
    segment_separation: list[float]
    stability: list[float]  # the mean Jaccard overlap with the closest segment of each refit: 1 is unchanged
    resamples: int


def assess(X: np.ndarray, weights: np.ndarray | None, labels: np.ndarray, refit: Refit, seed: int) -> Quality:
    """Judge `labels`, which count from 0.

    `refit(drawn, pool)` takes two arrays of row numbers: it fits afresh on the first, and labels the second.
    """
    from segmentation.cluster.kernels.rows import canonical_order

    weights = np.ones(len(X)) if weights is None else np.asarray(weights, dtype=float)
    random = np.random.default_rng(seed)
    order = canonical_order(X, weights)[random.permutation(len(labels))]
    order = order[weights[order] > 0]
    count = int(labels.max()) + 1
    masses = np.bincount(labels[order], weights[order], count)
    separations = _silhouettes(X, weights, labels, order, count)

    pool = order[:MAX_ROWS]
    size = max(count, round(RESAMPLED_SHARE * len(pool)))
    overlaps = [
        _best_overlaps(labels[pool], refit(random.permutation(pool)[:size], pool), count)
        for _ in range(RESAMPLES)
    ]
    return Quality(
        separation=np.average(separations, weights=masses),
        segment_separation=separations.tolist(),
        stability=np.mean(overlaps, axis=0).tolist(),
        resamples=RESAMPLES,
    )


def _silhouettes(
    points: np.ndarray, weights: np.ndarray, labels: np.ndarray, order: np.ndarray, count: int
) -> np.ndarray:
    """Each segment's weighted mean silhouette, from equally many rows of each so that small ones are seen."""
    from segmentation.cluster.pairwise import silhouettes

    shuffled = labels[order]
    chosen = np.concatenate(
        [order[shuffled == label][: max(20, SILHOUETTE_ROWS // count)] for label in range(count)]
    )
    points, weights, labels = points[chosen], weights[chosen], labels[chosen]
    masses = np.bincount(labels, weights, count)
    scores = silhouettes(
        np.array([np.linalg.norm(points - point, axis=1) for point in points]), weights, labels
    )
    return np.bincount(labels, weights * scores, count) / np.where(masses > 0, masses, 1)


def _best_overlaps(labels: np.ndarray, relabelled: np.ndarray, count: int) -> np.ndarray:
    names, others = np.unique(relabelled, return_inverse=True)
    shared = np.bincount(labels * len(names) + others, minlength=count * len(names)).reshape(count, -1)
    return (shared / (shared.sum(axis=1, keepdims=True) + shared.sum(axis=0) - shared)).max(axis=1)
