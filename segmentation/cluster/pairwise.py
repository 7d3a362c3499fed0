"""What the distances between weighted objects say about their clusters. Labels count from 0."""

import numpy as np
from scipy import sparse


def membership(labels: np.ndarray, weights: np.ndarray) -> sparse.csr_array:
    """A (labels, objects) matrix that holds each object's weight in the row of its label."""
    return sparse.csr_array((weights, (labels, np.arange(len(labels)))))


def scatter(squares: np.ndarray, weights: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """From squared distances: each cluster's sum of squares, and the squared distances between centres."""
    masses = np.bincount(labels, weights)
    shares = membership(labels, weights / masses[labels])
    means = shares @ (shares @ squares).T
    # Two members of a cluster are on average twice as far, squared, from each other as from its centre.
    within = means.diagonal() / 2
    return within * masses, (means + means.T) / 2 - np.add.outer(within, within)


def silhouettes(
    distances: np.ndarray, weights: np.ndarray, labels: np.ndarray, condensed: bool = False
) -> np.ndarray:
    """Each object's silhouette, or 0 if it has no fellows or there is no other cluster.

    A `condensed` object stands for many rows, so it counts among its own fellows.
    """
    own = labels, np.arange(len(labels))
    masses = np.repeat(np.bincount(labels, weights)[:, None], len(labels), axis=1)
    masses[own] -= 0 if condensed else weights
    totals = membership(labels, weights) @ distances
    means = np.divide(totals, masses, out=np.full(totals.shape, np.inf), where=masses > 0)
    home, means[own] = means[own], np.inf
    away = means.min(axis=0)
    larger = np.maximum(home, away)
    with np.errstate(invalid="ignore"):
        return np.where((larger > 0) & (larger < np.inf), (away - home) / larger, 0)
