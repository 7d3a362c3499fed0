"""The criteria by which the papers judge a clustering. Labels may be of any one sortable type."""

import numpy as np
from numpy.typing import ArrayLike


def contingency(truth: ArrayLike, labels: ArrayLike) -> np.ndarray:
    """How many rows of each class (down) fell in each cluster (across)."""
    classes, clusters = _codes(truth), _codes(labels)
    if len(classes) != len(clusters):
        raise ValueError(f"{len(classes)} classes were given for {len(clusters)} labels")
    height, width = classes.max() + 1, clusters.max() + 1
    return np.bincount(classes * width + clusters, minlength=height * width).reshape(height, width)


def f_measure(truth: ArrayLike, labels: ArrayLike) -> float:
    """The papers' F: each class's best F over the clusters, weighted by the size of the class."""
    counts = contingency(truth, labels)
    return float(np.average(_f_scores(counts).max(axis=1), weights=counts.sum(axis=1)))


def matched_f(truth: ArrayLike, labels: ArrayLike) -> float:
    """Mean F of the classes, each matched to a cluster of its own. A small class counts as a large one."""
    from scipy.optimize import linear_sum_assignment

    scores = _f_scores(contingency(truth, labels))
    return float(scores[linear_sum_assignment(scores, maximize=True)].sum() / len(scores))


def purity(truth: ArrayLike, labels: ArrayLike) -> float:
    """The share of rows that belong to their cluster's commonest class. It rises with the cluster count."""
    counts = contingency(truth, labels)
    return float(counts.max(axis=0).sum() / counts.sum())


def adjusted_rand(truth: ArrayLike, labels: ArrayLike) -> float:
    """ARI: 1 for the same partition, about 0 for chance."""
    from sklearn.metrics import adjusted_rand_score

    return float(adjusted_rand_score(truth, labels))


def sum_of_squares(X: ArrayLike, labels: ArrayLike, weights: ArrayLike | None = None) -> float:
    """Jc: the weighted squared distances of the rows from their clusters' weighted means."""
    X, codes = np.asarray(X, dtype=float), _codes(labels)
    weights = np.ones(len(X)) if weights is None else np.asarray(weights, dtype=float)
    return float(weights @ _squared_offsets(X, codes, weights))


def xi(X: ArrayLike, labels: ArrayLike) -> float:
    """The thesis's ξ: the clusters' mean distances to their centres, summed. It rewards singletons."""
    X, codes = np.asarray(X, dtype=float), _codes(labels)
    distances = np.sqrt(_squared_offsets(X, codes, np.ones(len(X))))
    return float(np.sum(np.bincount(codes, distances) / np.bincount(codes)))


def mean_pair_distance(X: ArrayLike, labels: ArrayLike) -> float:
    """Jj: the mean squared distance between two members of a cluster, weighted by the clusters' shares."""
    X, codes = np.asarray(X, dtype=float), _codes(labels)
    sizes = np.bincount(codes)
    squares = np.bincount(codes, _squared_offsets(X, codes, np.ones(len(X))))
    # The squared distances of all pairs add up to n times those from the mean.
    return float(np.average(2 * squares / np.maximum(sizes - 1, 1), weights=sizes))


def separation(X: ArrayLike, labels: ArrayLike, by_share: bool = True) -> float:
    """Jb2, or Jb1 without `by_share`: the centres' squared distances from the mean. Larger is better."""
    X, codes = np.asarray(X, dtype=float), _codes(labels)
    squares = np.sum((cluster_means(X, codes, np.ones(len(X))) - X.mean(axis=0)) ** 2, axis=1)
    return float(np.average(squares, weights=np.bincount(codes)) if by_share else squares.sum())


def _codes(labels: ArrayLike) -> np.ndarray:
    labels = np.asarray(labels)
    return np.searchsorted(np.unique(labels), labels)


def _f_scores(counts: np.ndarray) -> np.ndarray:
    return 2 * counts / (counts.sum(axis=1, keepdims=True) + counts.sum(axis=0))


def cluster_means(X: np.ndarray, codes: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The weighted mean of each cluster, for labels that count from 0."""
    sums = np.column_stack([np.bincount(codes, weights * column) for column in X.T])
    totals = np.bincount(codes, weights)[:, None]
    return np.divide(sums, totals, out=np.zeros_like(sums), where=totals > 0)


def _squared_offsets(X: np.ndarray, codes: np.ndarray, weights: np.ndarray) -> np.ndarray:
    offsets = X - cluster_means(X, codes, weights)[codes]
    return np.einsum("ij,ij->i", offsets, offsets)
