"""GCBP, PCBP and their combination as scikit-learn estimators."""

from segmentation.cluster.base import Clusterer
from segmentation.cluster.combined import cluster
from segmentation.cluster.randomness import seed_of


class CombinedClustering(Clusterer):
    def __init__(self, n_clusters=5, *, k_range=(2, 60), preset="default", random_state=None):
        self.n_clusters = n_clusters
        self.k_range = k_range
        self.preset = preset
        self.random_state = random_state

    def fit(self, X, y=None, sample_weight=None):
        rows = self._read(X, sample_weight)
        found = cluster(
            rows.points,
            rows.weights,
            self.n_clusters,
            k_range=self.k_range,
            preset=self.preset,
            seed=seed_of(self.random_state),
        )
        self.cluster_centers_, self.labels_, self.inertia_, self.representatives_, self.evidence_ = found
        self.n_clusters_ = len(found.centres)
        return self
