"""GCBP, PCBP and their combination as scikit-learn estimators."""

import warnings
from numbers import Integral
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_array

from segmentation.cluster import gcbp, thesis
from segmentation.cluster.base import Clusterer
from segmentation.cluster.choose_k import candidates, chosen_k, weigh_evidence
from segmentation.cluster.combined import (
    MAX_CLUSTERS,
    Ants,
    ClusterCount,
    Preset,
    check_choices,
    cluster,
    refine,
)
from segmentation.cluster.kernels.centres import Partition, nearest, partition, weighted_means
from segmentation.cluster.kernels.condense import SAMPLE, condense, sample
from segmentation.cluster.kernels.randomness import RandomState, generator, seed_of
from segmentation.cluster.kernels.rows import LARGEST, Objects, Rows, read_rows
from segmentation.cluster.kernels.settle import settle
from segmentation.cluster.kernels.ward import merge
from segmentation.cluster.parameters import check_count, check_flag, check_number


class CombinedClustering(Clusterer):
    """GCBP finds representatives, and PCBP the centres with the least weighted sum of squares.

    The result depends on `random_state`, but not on the order of the rows or the number of threads.

    Parameters
    ----------
    n_clusters : int or "auto"
    k_range : (int, int)
        The lowest and highest number of clusters that "auto" considers.
    preset : "default" or "thesis"
        "thesis" runs chapter 4 as printed. Give it z-scores and no weights to match.
    min_share : float
        Rows of a cluster with less than this share of all rows lose weight until there is none such.
    n_colonies : int
        GCBP's colonies under the default preset. With 0, condensed rows stand in for the heaps.
    pheromone : bool
        Whether the default preset's ants heed pheromone.
    effort : float
        Multiplies the number of ants in the default preset's PCBP.
    random_state : int, RandomState or None

    Attributes
    ----------
    labels_ : (n,), always equal to predict(X)
    cluster_centers_ : (n_clusters_, d)
    n_clusters_ : int
    inertia_ : float, the weighted sum of squared distances to the nearest centre
    representatives_ : (m, d), GCBP's heaps merged into 50, or into twice as many as there are clusters
    evidence_ : with "auto", a dict for each candidate: k, inertia, gain, border, score, chosen
    """

    def __init__(
        self,
        n_clusters: ClusterCount = 5,
        *,
        k_range: tuple[int, int] = (2, 60),
        preset: Preset = "default",
        min_share: float = 0.0,
        n_colonies: int = 2,
        pheromone: bool = True,
        effort: float = 1.0,
        random_state: RandomState = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.k_range = k_range
        self.preset = preset
        self.min_share = min_share
        self.n_colonies = n_colonies
        self.pheromone = pheromone
        self.effort = effort
        self.random_state = random_state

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
        self.n_clusters_ = _count(self.cluster_centers_, self.n_clusters, "distinct rows")
        return self


class PCBP(Clusterer):
    """Partitioning guided by pheromone, without GCBP before it.

    Parameters
    ----------
    n_clusters : int
    radius : float or None
        With None, ants search for the least weighted sum of squares. A number is the thesis's R, in the
        units of X, and selects its printed rule: a row further than R from every centre moves none.
    threshold : float
        P0 of the printed rule: a row moves a centre only if it would join it with this probability.
    init : (n_clusters, d) or None
        Settle these centres, and try no others.
    random_state : int, RandomState or None

    Attributes
    ----------
    labels_, cluster_centers_, n_clusters_, inertia_ : as in CombinedClustering
    """

    def __init__(
        self,
        n_clusters: int = 5,
        *,
        radius: float | None = None,
        threshold: float = thesis.THRESHOLD,
        init: ArrayLike | None = None,
        random_state: RandomState = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.radius = radius
        self.threshold = threshold
        self.init = init
        self.random_state = random_state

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
        self.n_clusters_ = _count(self.cluster_centers_, self.n_clusters, "distinct rows")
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


class GCBP(Clusterer):
    """One colony of ants sorts objects into heaps on a grid. A row goes with its nearest object.

    A colony builds several heaps of one kind, so heaps are merged by Ward's rule.

    Parameters
    ----------
    n_clusters : int, "auto" or None
        How many clusters to merge the heaps into. None leaves each heap a cluster.
    k_range : (int, int)
        The lowest and highest number of clusters that "auto" considers.
    preset : "default" or "thesis"
        "thesis" puts every row on a 200 x 200 grid with 400 ants, under the printed rules.
    max_objects : int
        Under the default preset, more rows than this are condensed into this many objects.
    n_ants, n_cycles, grid_side : int or None
        None is the preset's. A cycle is 100 rounds.
    alpha : float or None
        The distance at which objects stop being alike. None derives it from the data.
    sensitivity : float
        How strongly ants follow pheromone (beta).
    n_frames : int
        How many pictures `history_` holds, at most one a cycle besides the start.
    random_state : int, RandomState or None

    Attributes
    ----------
    labels_ : (n,), always equal to predict(X)
    cluster_centers_ : (n_clusters_, d), the clusters' weighted means
    n_clusters_, n_objects_, alpha_ : as used
    objects_ : (m, d), what the ants carried
    object_labels_, heaps_ : (m,), each object's cluster and heap
    grid_ : (side, side), the object on each cell, or -1
    pheromone_ : (side, side)
    global_fit_ : (frames,), the sum of every object's likeness to its neighbours
    history_ : gcbp.History, the places of objects and ants and the pheromone in each frame
    """

    def __init__(
        self,
        n_clusters: ClusterCount | None = "auto",
        *,
        k_range: tuple[int, int] = (2, 60),
        preset: Preset = "default",
        max_objects: int = 500,
        n_ants: int | None = None,
        n_cycles: int | None = None,
        grid_side: int | None = None,
        alpha: float | None = None,
        sensitivity: float = 3.5,
        n_frames: int = 21,
        random_state: RandomState = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.k_range = k_range
        self.preset = preset
        self.max_objects = max_objects
        self.n_ants = n_ants
        self.n_cycles = n_cycles
        self.grid_side = grid_side
        self.alpha = alpha
        self.sensitivity = sensitivity
        self.n_frames = n_frames
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: None = None, sample_weight: ArrayLike | None = None) -> Self:
        rules = self._rules()
        rows, seed = self._read(X, sample_weight), seed_of(self.random_state)
        objects = (
            thesis.grid_objects(rows, seed)
            if self.preset == "thesis"
            else condense(sample(rows, SAMPLE, seed), self.max_objects)
        )
        self.heaps_, self.alpha_, colony, history = gcbp.sort_objects(
            objects, rules, generator(seed), self.n_frames
        )
        assert history is not None
        self.objects_, self.grid_, self.pheromone_ = objects.points, colony.grid, colony.pheromone
        self.history_, self.global_fit_, self.n_objects_ = history, history.global_fit, len(objects.points)

        groups = self._merge(weighted_means(*objects, self.heaps_), rows, seed)[self.heaps_]
        # Copies of a row may lie in different heaps, but can have only one label.
        groups = groups[nearest(objects.points, objects.points)[0]]
        self.object_labels_ = np.unique(groups, return_inverse=True)[1].astype(np.int32)
        self.cluster_centers_ = weighted_means(*objects, self.object_labels_).points
        self.labels_ = self.object_labels_[nearest(rows.points, self.objects_)[0]]
        self.n_clusters_ = _count(self.cluster_centers_, self.n_clusters, "heaps")
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        closest = nearest(self._read_new(X), self.objects_)[0]
        return self.object_labels_[closest]

    def _rules(self) -> gcbp.Rules:
        check_choices("auto" if self.n_clusters is None else self.n_clusters, self.k_range, self.preset)
        check_count(self.max_objects, "max_objects", 1, thesis.MAX_OBJECTS)
        check_count(self.n_frames, "n_frames", 2, 1_000)
        rules = thesis.RULES if self.preset == "thesis" else gcbp.Rules()
        if self.preset != "thesis" and self.n_clusters is not None:
            rules = rules._replace(quantile=0.15)  # more heaps but purer: merging mends only the first fault
        return rules._replace(
            ants=rules.ants if self.n_ants is None else check_count(self.n_ants, "n_ants"),
            cycles=rules.cycles if self.n_cycles is None else check_count(self.n_cycles, "n_cycles"),
            side=rules.side if self.grid_side is None else check_count(self.grid_side, "grid_side"),
            alpha=None if self.alpha is None else check_number(self.alpha, "alpha", 1 / LARGEST, LARGEST),
            sensitivity=check_number(self.sensitivity, "sensitivity", 0, 100),
        )

    def _merge(self, heaps: Objects, rows: Rows, seed: int) -> np.ndarray:
        """Each heap's cluster."""
        k = self.n_clusters
        if k is None:
            return np.arange(len(heaps.points))
        if k == "auto":
            ks = candidates(self.k_range, heaps)
            fewer, drawn = merge(heaps, ks.stop), sample(rows, 60 * ks.stop, seed)
            k = chosen_k(
                weigh_evidence(drawn, ks, lambda count: settle(drawn, merge(fewer, count).points).centres)
            )
        return nearest(heaps.points, merge(heaps, k).points)[0]


def _count(centres: np.ndarray, wanted: ClusterCount | None, limit: str) -> int:
    if isinstance(wanted, Integral) and len(centres) < wanted:
        message = f"Found {len(centres)} clusters, not n_clusters={wanted}: there are too few {limit}."
        warnings.warn(message, ConvergenceWarning, stacklevel=3)
    return len(centres)
