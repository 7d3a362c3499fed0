"""The lecture's two flexible linkages, which SciPy lacks."""

from dataclasses import KW_ONLY, dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils.validation import validate_data

from segmentation.cluster.classical.agglomeration import Agglomeration
from segmentation.cluster.measures import Measure
from segmentation.cluster.parameters import check_n_clusters


@dataclass(eq=False, repr=False)
class FlexibleLinkage(ClusterMixin, BaseEstimator):
    """Hierarchical clustering by the Lance-Williams update, on squared dissimilarities.

        D²(k, p+q) = (1 - beta) · mean of D²(k, p) and D²(k, q) + beta · D²(p, q)

    Parameters
    ----------
    n_clusters : int, default=5
        How many clusters to make.
    beta : float, default=-0.25
        A negative beta pushes grown clusters apart, which prevents chaining.
    mean : "equal" or "by-size", default="equal"
        Whether p and q count alike (the flexible method) or by their sizes (the flexible average).
    measure : Measure or None, default=None
        How unlike two rows are. None is the Euclidean distance.

    Attributes
    ----------
    heights_ : the dissimilarity of each merge that was made
    """

    n_clusters: int = 5
    _: KW_ONLY
    beta: float = -0.25
    mean: Literal["equal", "by-size"] = "equal"
    measure: Measure | None = None

    def fit(self, X: ArrayLike, y: None = None) -> FlexibleLinkage:
        measure = self.measure or Measure()
        gaps = "allow-nan" if measure.name == "mixed" else True
        X = np.asarray(validate_data(self, X, dtype=np.float64, ensure_all_finite=gaps))
        check_n_clusters(self.n_clusters, len(X))
        if not -1 <= self.beta < 1:
            raise ValueError(f"beta must be at least -1 and below 1, got {self.beta}")
        if self.mean not in ("equal", "by-size"):
            raise ValueError(f"mean must be 'equal' or 'by-size', got {self.mean!r}")

        clusters, heights = Agglomeration(measure.between(X, X) ** 2), []
        while clusters.count > self.n_clusters:
            p, q, squared = clusters.closest()
            share = 0.5 if self.mean == "equal" else clusters.sizes[p] / clusters.sizes[[p, q]].sum()
            mean = share * clusters.costs[p] + (1 - share) * clusters.costs[q]
            clusters.merge(p, q, (1 - self.beta) * mean + self.beta * squared)
            heights.append(squared)
        self.labels_, self.heights_ = clusters.labels(), np.sqrt(heights)
        return self
