"""GCBP then PCBP, as a plain function over arrays."""

from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from segmentation.cluster import gcbp, pcbp, thesis
from segmentation.cluster.centres import Partition, partition, polish, weighted_means
from segmentation.cluster.choose_k import weigh_evidence
from segmentation.cluster.compiled import in_parallel, is_cached
from segmentation.cluster.condense import condense, sample
from segmentation.cluster.randomness import generator
from segmentation.cluster.rows import Objects, Rows, read_rows
from segmentation.cluster.settle import descend, settle
from segmentation.cluster.ward import merge


class Clustering(NamedTuple):
    centres: np.ndarray
    labels: np.ndarray
    inertia: float
    representatives: np.ndarray
    evidence: list[dict]


def needs_compiling() -> bool:
    return not is_cached(pcbp._search)


def refine(X: ArrayLike, sample_weight: ArrayLike | None, centres: ArrayLike) -> Partition:
    rows = read_rows(X, sample_weight)
    return partition(rows.points, rows.weights, polish(rows, np.array(centres, dtype=np.float64)))


def cluster(X, sample_weight=None, n_clusters=5, *, k_range=(2, 60), preset="default", seed=0) -> Clustering:
    rows = read_rows(X, sample_weight)
    drawn = sample(rows, 32768, seed)
    top = min(k_range[1] + 1 if n_clusters == "auto" else n_clusters, len(drawn.points))
    objects = condense(drawn, max(512, 30 * top))
    if preset == "thesis":
        heaps = thesis.pooled_heaps(rows, seed)
    else:
        few = condense(objects, max(256, 4 * top))
        sort = lambda i: weighted_means(
            *few, gcbp.sort_objects(few, gcbp.Rules(cycles=20), generator(seed, i)).heaps
        )
        heaps = Objects(*map(np.concatenate, zip(*in_parallel(sort, range(2)))))
    reps = merge(condense(heaps, 1000), max(50, 2 * top))

    def solve(k):
        if preset == "thesis":
            return thesis.best_of_runs(reps, k, thesis.scaled_radius(drawn), thesis.THRESHOLD, seed)
        found = [
            pcbp.search(
                objects, pcbp.choose_sites(objects, k, generator(seed, i)), 5 * k, generator(seed, k, i)
            )
            for i in range(4)
        ]
        return min((settle(drawn, s.centres) for s in found), key=lambda s: s.cost)

    evidence = []
    k = top
    if n_clusters == "auto":
        evidence = weigh_evidence(
            {k: solve(k).cost for k in range(1, top + 1)}, min(k_range[0], top), min(top, k_range[1])
        )
        k = next(e["k"] for e in evidence if e["chosen"])
    centres = solve(k).centres
    if preset != "thesis":
        centres = polish(rows, centres)
    return Clustering(*partition(rows.points, rows.weights, centres), reps.points, evidence)
