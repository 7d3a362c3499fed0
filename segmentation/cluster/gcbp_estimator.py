"""GCBP as a scikit-learn estimator."""

from dataclasses import KW_ONLY, dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from segmentation.cluster import gcbp, thesis
from segmentation.cluster.base import Clusterer
from segmentation.cluster.choose_k import candidates, chosen_k, weigh_evidence
from segmentation.cluster.combined import ClusterCount, Preset, check_choices
from segmentation.cluster.kernels.centres import nearest, weighted_means
from segmentation.cluster.kernels.condense import SAMPLE, condense, sample
from segmentation.cluster.kernels.randomness import RandomState, generator, seed_of
from segmentation.cluster.kernels.rows import LARGEST, Objects, Rows
from segmentation.cluster.kernels.settle import settle
from segmentation.cluster.kernels.ward import merge
from segmentation.cluster.parameters import check_count, check_number


@dataclass(eq=False, repr=False)
class GCBP(Clusterer):
    """One colony of ants sorts objects into heaps on a grid. A row goes with its nearest object.

    A colony builds several heaps of one kind, so heaps are merged by Ward's rule.

    Parameters
    ----------
    n_clusters : int, "auto" or None, default="auto"
        How many clusters to merge the heaps into. None leaves each heap a cluster.
    k_range : (int, int), default=(2, 60)
        The lowest and highest number of clusters that "auto" considers.
    preset : "default" or "thesis", default="default"
        "thesis" puts every row on the grid, under the printed rules.
    max_objects : int, default=500
        Under the default preset, more rows than this are condensed into this many objects.
    n_ants : int or None, default=None
        None is 20, or the thesis's 400.
    n_cycles : int or None, default=None
        A cycle is 100 rounds. None is 200, or the thesis's 100.
    grid_side : int or None, default=None
        In cells. None gives six cells for each object, or the thesis's side of 200.
    alpha : float or None, default=None
        The distance at which objects stop being alike. None derives it from the data.
    sensitivity : float, default=3.5
        How strongly ants follow pheromone (beta).
    n_frames : int, default=21
        How many pictures `history_` holds, at most one a cycle besides the start.
    random_state : int, RandomState or None, default=None
        An integer gives the same result on every run.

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

    n_clusters: ClusterCount | None = "auto"
    _: KW_ONLY
    k_range: tuple[int, int] = (2, 60)
    preset: Preset = "default"
    max_objects: int = 500
    n_ants: int | None = None
    n_cycles: int | None = None
    grid_side: int | None = None
    alpha: float | None = None
    sensitivity: float = 3.5
    n_frames: int = 21
    random_state: RandomState = None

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
        self.n_clusters_ = self._count_clusters(self.n_clusters, "heaps")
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
