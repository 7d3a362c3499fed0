"""Ants leave several heaps of each kind of object. This joins them, from the objects' distances alone."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

CLEARLY_APART = 2 / 3  # a mean silhouette that no division of one cloud reaches


def membership(labels: np.ndarray, weights: np.ndarray) -> sparse.csr_array:
    """A (labels, objects) matrix that holds each object's weight in the row of its label."""
    return sparse.csr_array((weights, (labels, np.arange(len(labels)))))


def join_heaps(distances: np.ndarray, weights: np.ndarray, heaps: np.ndarray) -> np.ndarray:
    """Join heaps two at a time, and return the best stage.

    A stage scores its variance ratio (Calinski and Harabasz) times its silhouette: the first alone would
    halve a wide cluster beside narrow ones, the second would join two near clusters beside a far one.
    """
    if heaps.max() < 2:
        return heaps
    weights, distances = weights / weights.sum(), distances / (distances.max() or 1.0)
    total = weights @ distances**2 @ weights / 2

    stages, within = zip(*ward_stages(distances, weights, heaps), strict=True)
    k, scatter = np.arange(len(stages) + 1, 1, -1), np.array(within)
    ratios = (total - scatter) / (k - 1) / (scatter + 1e-12) * np.maximum(len(heaps) - k, 1)
    apart = np.array([silhouette(distances, weights, labels) for labels in stages])
    scores = ratios * apart
    if apart.max() >= CLEARLY_APART:
        return stages[np.where(apart >= CLEARLY_APART, scores, 0).argmax()]
    # In a continuum the ratio is nearly flat, and its peak too coarse to be of use: lean toward finer stages.
    return stages[np.where(k <= 2 * k[scores.argmax()], ratios * k**0.5, 0).argmax()]


def ward_stages(
    distances: np.ndarray, weights: np.ndarray, labels: np.ndarray
) -> Iterator[tuple[np.ndarray, float]]:
    """The labels and their sum of squares, as the cheapest pair is joined, until two are left."""
    members = membership(labels, weights)
    masses = members.sum(axis=1)
    # A cluster's sum of squares is that of the distances between its members, over twice its weight.
    squares = members @ (members @ distances**2).T
    while len(masses) >= 2:
        inner = squares.diagonal()
        scatter = inner / (2 * masses)
        yield labels, float(scatter.sum())
        joined = (inner[:, None] + inner + 2 * squares) / (2 * (masses[:, None] + masses))
        costs = joined - scatter[:, None] - scatter
        costs[np.tril_indices(len(masses))] = np.inf
        kept, gone = np.unravel_index(costs.argmin(), costs.shape)
        squares[kept] += squares[gone]
        squares[:, kept] += squares[:, gone]
        masses[kept] += masses[gone]
        squares, masses = np.delete(np.delete(squares, gone, 0), gone, 1), np.delete(masses, gone)
        labels = np.where(labels == gone, kept, labels - (labels > gone))


def silhouette(distances: np.ndarray, weights: np.ndarray, labels: np.ndarray) -> float:
    """The weighted mean silhouette. An object stands for many rows, so it counts as its own neighbour."""
    members = membership(labels, weights)
    to_cluster = members @ distances / members.sum(axis=1)[:, None]
    own = labels, np.arange(len(labels))
    home = to_cluster[own]
    to_cluster[own] = np.inf
    away = to_cluster.min(axis=0)
    return float(np.average((away - home) / np.maximum(np.maximum(away, home), 1e-300), weights=weights))
