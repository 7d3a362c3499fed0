"""Fuzzy c-means (Bezdek): every row belongs to every cluster by some degree."""

from dataclasses import KW_ONLY, dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist
from sklearn.cluster import kmeans_plusplus
from sklearn.utils import check_random_state

from segmentation.cluster.base import Clusterer
from segmentation.cluster.parameters import check_n_clusters

SETTLED = 1e-7  # stop when a step gains less than this share of the objective


@dataclass(eq=False, repr=False)
class FuzzyCMeans(Clusterer):
    """Minimise Σ weight · membership^m · distance².

    Parameters
    ----------
    n_clusters : int, default=5
        How many clusters to make.
    m : float or None, default=None
        The fuzziness: near 1 it is k-means. The usual 2 lets the centres run together when there are many
        columns, so None is 1 + 2 / columns, and at most 2.
    n_init : int, default=3
        How many k-means++ starts are tried.
    max_iter : int, default=300
        The most steps from each start.
    random_state : int or None, default=None
        An integer gives the same result on every run.

    Attributes
    ----------
    memberships_ : (n, n_clusters), each row adding up to 1
    objective_ : the sum reached
    """

    n_clusters: int = 5
    _: KW_ONLY
    m: float | None = None
    n_init: int = 3
    max_iter: int = 300
    random_state: int | None = None

    def fit(self, X: ArrayLike, y: None = None, sample_weight: ArrayLike | None = None) -> FuzzyCMeans:
        rows, rng = self._read(X, sample_weight), check_random_state(self.random_state)
        points, weights = rows.points, rows.weights
        check_n_clusters(self.n_clusters, len(points))
        m = min(2, 1 + 2 / points.shape[1]) if self.m is None else self.m
        if not (1 < m <= 10 and self.n_init >= 1 and self.max_iter >= 1):
            raise ValueError("m must be above 1 and at most 10, and n_init and max_iter at least 1")

        def descend() -> tuple[float, np.ndarray, int]:
            centres = kmeans_plusplus(points, self.n_clusters, sample_weight=weights, random_state=rng)[0]
            objective = np.inf
            for step in range(1, self.max_iter + 1):  # noqa: B007 (returned below)
                squares = cdist(centres, points, "sqeuclidean")
                pull = weights * memberships(squares, m) ** m
                before, objective = objective, float((pull * squares).sum())
                if before - objective <= SETTLED * objective:
                    break
                centres = pull @ points / pull.sum(axis=1, keepdims=True)
            return objective, centres, step

        runs = [descend() for _ in range(self.n_init)]
        self.objective_, self.cluster_centers_, self.n_iter_ = min(runs, key=lambda run: run[0])
        squares = cdist(self.cluster_centers_, points, "sqeuclidean")
        self.memberships_, self.labels_ = memberships(squares, m).T, squares.argmin(axis=0)
        return self


def memberships(squares: np.ndarray, m: float) -> np.ndarray:
    """From squared distances, (clusters, rows). Ratios to the nearest centre cannot overflow."""
    squares = np.maximum(squares, np.finfo(float).tiny)
    closeness = (squares.min(axis=0) / squares) ** (1 / (m - 1))
    return closeness / closeness.sum(axis=0)
