"""GCBP followed by PCBP as a scikit-learn estimator."""

from dataclasses import KW_ONLY, dataclass
from typing import Self

from numpy.typing import ArrayLike

from segmentation.cluster.base import Clusterer
from segmentation.cluster.combined import Ants, ClusterCount, Preset, cluster
from segmentation.cluster.kernels.randomness import RandomState, seed_of
from segmentation.cluster.parameters import check_count, check_flag, check_number


@dataclass(eq=False, repr=False)
class CombinedClustering(Clusterer):
    """GCBP finds representatives, and PCBP the centres with the least weighted sum of squares.

    The result depends on `random_state`, but not on the order of the rows or the number of threads.

    Parameters
    ----------
    n_clusters : int or "auto", default=5
        How many clusters to make. "auto" chooses within `k_range`.
    k_range : (int, int), default=(2, 60)
        The lowest and highest number of clusters that "auto" considers.
    preset : "default" or "thesis", default="default"
        "thesis" runs chapter 4 as printed. Give it z-scores and no weights to match.
    min_share : float, default=0.0
        While a cluster has less than this share of the rows, their weights are halved and the fit repeated.
    n_colonies : int, default=2
        GCBP's colonies under the default preset. With 0, condensed rows stand in for the heaps.
    pheromone : bool, default=True
        Whether the default preset's ants heed pheromone.
    effort : float, default=1.0
        Multiplies the number of ants in the default preset's PCBP.
    random_state : int, RandomState or None, default=None
        An integer gives the same result on every run.

    Attributes
    ----------
    labels_ : (n,), always equal to predict(X)
    cluster_centers_ : (n_clusters_, d)
    n_clusters_ : int
    inertia_ : float, the weighted sum of squared distances to the nearest centre
    representatives_ : (m, d), GCBP's heaps merged into 50, or into twice as many as there are clusters
    evidence_ : with "auto", a dict for each candidate: k, inertia, gain, border, score, chosen
    """

    n_clusters: ClusterCount = 5
    _: KW_ONLY
    k_range: tuple[int, int] = (2, 60)
    preset: Preset = "default"
    min_share: float = 0.0
    n_colonies: int = 2
    pheromone: bool = True
    effort: float = 1.0
    random_state: RandomState = None

    def fit(self, X: ArrayLike, y: None = None, sample_weight: ArrayLike | None = None) -> Self:
        ants = Ants(
            check_count(self.n_colonies, "n_colonies", 0, 100),
            check_flag(self.pheromone, "pheromone"),
            check_number(self.effort, "effort", 0, 1_000),
        )
        found = cluster(
            self._validate(X),
            sample_weight,
            self.n_clusters,
            k_range=self.k_range,
            preset=self.preset,
            min_share=self.min_share,
            ants=ants,
            seed=seed_of(self.random_state),
        )
        self.cluster_centers_, self.labels_, self.inertia_, self.representatives_, self.evidence_ = found
        self.n_clusters_ = self._count_clusters(self.n_clusters, "distinct rows")
        return self
