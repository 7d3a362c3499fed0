"""What the methods that sort objects into heaps or nests share, before and after the ants' own work."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree
from scipy.spatial.distance import pdist, squareform
from sklearn import config_context
from sklearn.metrics import pairwise_distances, pairwise_distances_argmin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from segmentation.cluster.base import Clusterer
from segmentation.cluster.kernels.centres import nearest
from segmentation.cluster.kernels.condense import condense, sample
from segmentation.cluster.kernels.randomness import RandomState, generator, seed_of
from segmentation.cluster.kernels.rows import Objects, check_weights, distinct, read_rows
from segmentation.cluster.pairwise import membership
from segmentation.cluster.papers.joining import join_heaps
from segmentation.cluster.parameters import check_count, check_flag, check_number

MAX_OBJECTS = 5_000  # their distances take 200 MB
SAMPLE_SIZE = 20_000
METRICS = ("euclidean", "manhattan", "cosine", "precomputed")
STRAY = -1
KIN = 1 / 3  # kinship ends this far along the way from the near neighbour to alpha


class Likeness(NamedTuple):
    """How the objects see each other."""

    distances: np.ndarray  # (n, n)
    alphas: np.ndarray  # (n,) an object is drawn to those nearer than this, and repelled by the others
    kinship: np.ndarray  # (n,) those nearer than this are of its own kind


@dataclass(eq=False, repr=False, kw_only=True)
class HeapClusterer(Clusterer, ABC):
    """Rows become objects, ants gather them, like heaps are joined, and rows follow their nearest object.

    Fitted, besides `labels_`, `cluster_centers_` and `n_clusters_`:

    objects_ : (n_objects_, d), the rows or means of rows that the ants handled
    object_labels_ : (n_objects_,), the cluster of each
    heaps_ : (n_objects_,), the heap or nest in which the ants left each, -1 for a stray
    n_heaps_ : their number before joining
    """

    alpha: float | None = None
    join: bool = True
    max_objects: int = 1_000
    random_state: RandomState = None

    metric = "euclidean"
    _reach = 2.5  # the default alpha, in distances to a near neighbour
    _kin = KIN

    @abstractmethod
    def _gather(self, objects: Objects, likeness: Likeness, state: np.ndarray) -> np.ndarray:
        """Let the ants work, and return each object's heap."""

    def fit(self, X: ArrayLike, y: None = None, sample_weight: ArrayLike | None = None) -> Self:
        table, seed = self._table(X, reset=True), seed_of(self.random_state)
        weights, join = check_weights(sample_weight, table.shape[0]), check_flag(self.join, "join")
        objects, distances = self._objects(table, weights, seed)
        self.objects_, self.n_objects_ = objects.points, len(distances)

        heaps = self._gather(
            objects, measure_likeness(distances, self.alpha, self._reach, self._kin), generator(seed)
        )
        self.heaps_ = self._mark_strays(heaps, objects.weights)
        self.n_heaps_ = int(self.heaps_.max()) + 1
        labels = np.where(self.heaps_ == STRAY, self._homes(objects, distances, self.heaps_), self.heaps_)
        if join:
            labels = join_heaps(distances, objects.weights, labels)
        self._finish(table, weights, objects, distances, labels)
        self.n_clusters_ = len(self.cluster_centers_)
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        return self.object_labels_[self._closest(self._table(X, reset=False), self.objects_)]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = tags.input_tags.positive_only = self.metric == "precomputed"
        return tags

    def _table(self, X: ArrayLike, reset: bool) -> Any:
        if self.metric not in METRICS:
            raise ValueError(f"metric must be one of {METRICS}, got {self.metric!r}.")
        takes_sparse = self.__sklearn_tags__().input_tags.sparse
        return validate_data(self, X, dtype=np.float64, reset=reset, accept_sparse=takes_sparse and "csr")

    def _is_plain(self, table: Any) -> bool:
        return self.metric == "euclidean" and not sparse.issparse(table)

    def _objects(self, table: Any, weights: np.ndarray, seed: int) -> tuple[Objects, np.ndarray]:
        """The objects, in an order that the order of the rows does not touch, and their distances."""
        size = check_count(self.max_objects, "max_objects", 2, MAX_OBJECTS)
        if self._is_plain(table):
            objects = condense(sample(read_rows(table, weights), SAMPLE_SIZE, seed), size)
            return objects, squareform(pdist(objects.points))

        # Means would fill a sparse table in, and have no place under other metrics: choose rows instead.
        numbers, masses = distinct(np.arange(len(weights)), weights, self._hashes(table))
        luck = np.random.default_rng(seed).random(len(numbers))
        # Priority sampling: heavy rows are sure of a place, and light ones stand in for those left out.
        priorities = masses / (1 - luck)
        order = np.argsort(-priorities)
        floor = priorities[order[size]] if len(order) > size else 0.0
        self._chosen = numbers[order[:size]].astype(int)
        objects = Objects(table[self._chosen], np.maximum(masses[order[:size]], floor))
        if self.metric == "precomputed":
            return objects, objects.points[:, self._chosen]
        return objects, pairwise_distances(objects.points, metric=self.metric)

    def _hashes(self, table: Any) -> np.ndarray:
        if sparse.issparse(table):
            directions = np.random.default_rng(0).normal(size=(table.shape[1], 2))
            return read_rows(table.sorted_indices() @ directions).hashes
        if self.metric != "precomputed":
            return read_rows(table).hashes
        if table.min() < 0:
            raise ValueError("Negative values in data cannot be precomputed distances.")
        if table.shape[0] != table.shape[1]:
            raise ValueError(f"Precomputed distances must be square, got shape {table.shape}.")
        # Ranks, not hashes: two different rows can have the same distances to the others.
        return read_rows(np.sort(table, axis=1)).hashes.argsort().argsort()

    def _large_enough(self, counts: np.ndarray, shares: np.ndarray) -> np.ndarray:
        """Which heaps count. One object is enough if it stands for many rows."""
        return (counts >= 3) | (shares >= 0.02)

    def _mark_strays(self, heaps: np.ndarray, weights: np.ndarray) -> np.ndarray:
        heaps = renumbered(heaps)
        shares = np.bincount(heaps, weights) / weights.sum()
        kept = self._large_enough(np.bincount(heaps), shares)
        kept[shares.argmax()] = True
        return np.where(kept, kept.cumsum() - 1, STRAY)[heaps]

    def _homes(self, objects: Objects, distances: np.ndarray, heaps: np.ndarray) -> np.ndarray:
        """The heap that each object would join as a stray: that of the nearest object which has one."""
        held = heaps != STRAY
        return heaps[held][distances[:, held].argmin(axis=1)]

    def _finish(
        self, table: Any, weights: np.ndarray, objects: Objects, distances: np.ndarray, labels: np.ndarray
    ) -> None:
        """From the objects' labels, set `object_labels_`, `cluster_centers_` and `labels_`."""
        closest = self._closest(table, objects.points)
        # A cluster whose objects are nearest to no row is no cluster of the table.
        used = np.isin(labels, labels[closest[weights > 0]])
        labels = renumbered(np.where(used, labels, labels[used][distances[:, used].argmin(axis=1)]))
        self.object_labels_, self.labels_ = labels, labels[closest]
        self.cluster_centers_ = means(objects, labels)

    def _closest(self, table: Any, points: Any) -> np.ndarray:
        """The nearest of `points` to each row."""
        if self.metric == "precomputed":
            return table[:, self._chosen].argmin(axis=1)
        if self._is_plain(table) and self._is_plain(points):
            return nearest(table, points)[0]
        with config_context(working_memory=64):
            return pairwise_distances_argmin(table, points, metric=self.metric)


def measure_likeness(distances: np.ndarray, alpha: float | None, reach: float, kin: float = KIN) -> Likeness:
    """Without `alpha`, each object's is `reach` times its distance to a near neighbour, at most its mean.

    One alpha for all either mixes the dense clusters or leaves the diffuse ones unsorted.
    """
    count = len(distances)
    if alpha is not None:
        alphas = np.full(count, check_number(alpha, "alpha", 1e-100, 1e100))
        return Likeness(distances, alphas, alphas)
    # The tenth nearest; further among many objects, and nearer among few.
    rank = min(max(10, count // 50), (count + 6) // 8)
    near = np.partition(distances, rank, axis=1)[:, rank]
    alphas = np.minimum(reach * near, distances.mean(axis=1))
    alphas[alphas == 0] = distances.max() * 1e-9 or 1.0
    return Likeness(distances, alphas, (1 - kin) * np.minimum(near, alphas) + kin * alphas)


def read_heaps(places: np.ndarray, reach: float, likeness: Likeness, torus: int | None = None) -> np.ndarray:
    """Number the heaps: two objects are in one if they lie within `reach` and are each other's kin."""
    i, j = KDTree(places, boxsize=torus).query_pairs(reach, output_type="ndarray").T
    kin = likeness.distances[i, j] < np.minimum(likeness.kinship[i], likeness.kinship[j])
    links = sparse.coo_array((np.ones(kin.sum()), (i[kin], j[kin])), shape=likeness.distances.shape)
    return connected_components(links, directed=False)[1]


def means(objects: Objects, labels: np.ndarray) -> np.ndarray:
    """The weighted mean of each label, for dense or sparse points."""
    members = membership(labels, objects.weights)
    sums = members @ objects.points
    return (sums.toarray() if sparse.issparse(sums) else sums) / members.sum(axis=1)[:, None]


def renumbered(labels: np.ndarray) -> np.ndarray:
    return np.unique(labels, return_inverse=True)[1]
