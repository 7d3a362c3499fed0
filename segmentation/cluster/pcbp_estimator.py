"""PCBP as a scikit-learn estimator."""

from dataclasses import KW_ONLY, dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_array

from segmentation.cluster import thesis
from segmentation.cluster.base import Clusterer
from segmentation.cluster.combined import MAX_CLUSTERS, Ants, cluster, refine
from segmentation.cluster.kernels.centres import Partition, partition
from segmentation.cluster.kernels.condense import SAMPLE, sample
from segmentation.cluster.kernels.randomness import RandomState, seed_of
from segmentation.cluster.kernels.rows import LARGEST, read_rows
from segmentation.cluster.parameters import check_count, check_number


@dataclass(eq=False, repr=False)
class PCBP(Clusterer):
    """Partitioning guided by pheromone, without GCBP before it.

    Parameters
    ----------
    n_clusters : int, default=5
        How many clusters to make.
    radius : float or None, default=None
        With None, ants search for the least weighted sum of squares. A number is the thesis's R, in the
        units of X, and selects its printed rule: a row further than R from every centre moves none.
    threshold : float, default=0.4
        P0 of the printed rule: a row moves a centre only if it would join it with this probability.
    init : array of shape (n_clusters, d) or None, default=None
        Settle these centres, and try no others.
    random_state : int, RandomState or None, default=None
        An integer gives the same result on every run.

    Attributes
    ----------
    labels_, cluster_centers_, n_clusters_, inertia_ : as in CombinedClustering
    """

    n_clusters: int = 5
    _: KW_ONLY
    radius: float | None = None
    threshold: float = thesis.THRESHOLD
    init: ArrayLike | None = None
    random_state: RandomState = None

    def fit(self, X: ArrayLike, y: None = None, sample_weight: ArrayLike | None = None) -> Self:
        check_count(self.n_clusters, "n_clusters", 1, MAX_CLUSTERS)
        check_number(self.threshold, "threshold", 0, 1)
        X, seed = self._validate(X), seed_of(self.random_state)
        start = None if self.init is None else check_array(self.init, dtype=np.float64, input_name="init")
        if start is not None and start.shape != (self.n_clusters, X.shape[1]):
            raise ValueError(f"init has shape {start.shape}, expected {(self.n_clusters, X.shape[1])}.")
        if self.radius is not None:
            found = self._as_printed(X, sample_weight, start, self.radius, seed)
        elif start is not None:
            found = refine(X, sample_weight, start)
        else:
            found = Partition(
                *cluster(X, sample_weight, self.n_clusters, ants=Ants(colonies=0), seed=seed)[:3]
            )
        self.cluster_centers_, self.labels_, self.inertia_ = found
        self.n_clusters_ = self._count_clusters(self.n_clusters, "distinct rows")
        return self

    def _as_printed(
        self, X: np.ndarray, weights: ArrayLike | None, start: np.ndarray | None, radius: float, seed: int
    ) -> Partition:
        check_number(radius, "radius", 1 / LARGEST, LARGEST)
        rows = read_rows(X, weights)
        drawn = sample(rows, SAMPLE, seed)
        if start is None:
            best = thesis.best_of_runs(
                drawn, min(self.n_clusters, len(drawn.points)), radius, self.threshold, seed
            )
        else:
            best = thesis.settle_within(drawn, start, radius, self.threshold)
        return partition(rows.points, rows.weights, best.centres)
