"""CURE (Guha, Rastogi and Shim): clusters outlined by a few scattered points, drawn in towards the mean."""

from dataclasses import KW_ONLY, dataclass

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from segmentation.cluster.classical.agglomeration import Agglomeration
from segmentation.cluster.measures import Measure
from segmentation.cluster.parameters import check_count, check_n_clusters, check_number


@dataclass(eq=False, repr=False)
class CURE(ClusterMixin, BaseEstimator):
    """Merge the two clusters whose representatives come closest. Every row joins the nearest representative.

    Memory grows with the square of the rows.

    Parameters
    ----------
    n_clusters : int, default=5
        How many clusters to make.
    n_representatives : int, default=10
        The most scattered members that outline a cluster.
    shrink : float, default=0.3
        They are moved this share of the way to their cluster's mean.
    outlier_share : float, default=0.2
        Near the end, clusters under this share of the mean size are dropped as outliers. So are lone rows,
        once a third as many clusters as rows are left. 0 drops none.
    measure : Measure or None, default=None
        How unlike two rows are. None is the Euclidean distance.

    Attributes
    ----------
    prototypes_ : (m, d), the representatives
    prototype_labels_ : (m,), their clusters
    """

    n_clusters: int = 5
    _: KW_ONLY
    n_representatives: int = 10
    shrink: float = 0.3
    outlier_share: float = 0.2
    measure: Measure | None = None

    def fit(self, X: ArrayLike, y: None = None) -> CURE:
        X, measure = np.asarray(validate_data(self, X, dtype=np.float64)), self.measure or Measure()
        check_n_clusters(self.n_clusters, len(X))
        check_count(self.n_representatives, "n_representatives")
        check_number(self.shrink, "shrink", 0, 1)
        check_number(self.outlier_share, "outlier_share", 0, 1)

        clusters = Agglomeration(measure.between(X, X))
        # A representative is kept in the place of the member that it came from.
        outline, represents = X.copy(), np.ones(len(X), dtype=bool)
        late = 3 * self.n_clusters
        while clusters.count > self.n_clusters:
            first, second, _ = clusters.closest()
            members = np.flatnonzero((clusters.owner == first) | (clusters.owner == second))
            mean = X[members].mean(axis=0)
            chosen = members[scattered(X[members], mean, self.n_representatives, measure)]
            represents[members], represents[chosen] = False, True
            outline[chosen] = X[chosen] + self.shrink * (mean - X[chosen])

            others = np.flatnonzero(represents & (clusters.owner >= 0))
            gaps = np.full(len(X), np.inf)
            np.minimum.at(
                gaps, clusters.owner[others], measure.between(outline[chosen], outline[others]).min(axis=0)
            )
            clusters.merge(first, second, gaps)
            if self.outlier_share and clusters.count == len(X) // 3:
                clusters.discard_small(2, keep=late)
            if clusters.count == late:
                clusters.discard_small(self.outlier_share * len(X) / late, keep=self.n_clusters)

        kept = represents & (clusters.owner >= 0)
        self.prototypes_, self.prototype_labels_ = outline[kept], clusters.labels()[kept]
        self.labels_ = self._nearest(X)
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        return self._nearest(validate_data(self, X, dtype=np.float64, reset=False))

    def _nearest(self, X: np.ndarray) -> np.ndarray:
        distances = (self.measure or Measure()).between(self.prototypes_, X)
        return self.prototype_labels_[distances.argmin(axis=0)]


def scattered(points: np.ndarray, mean: np.ndarray, count: int, measure: Measure) -> np.ndarray:
    """Positions of the point furthest from the mean, then of each furthest from those already chosen."""
    if len(points) <= count:
        return np.arange(len(points))
    chosen = [measure.between(mean[None], points).argmax()]
    reach = np.full(len(points), np.inf)
    while len(chosen) < count:
        reach = np.minimum(reach, measure.between(points[chosen[-1:]], points)[0])
        chosen.append(reach.argmax())
    return np.array(chosen)
