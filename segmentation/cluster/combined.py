"""GCBP, then PCBP, as plain functions over arrays.

rows -> sample -> objects -> GCBP's heaps -> representatives -> PCBP's searches on the objects
     -> the best few settled on the sample -> the best polished on every row
"""

import math
from collections.abc import Iterable
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from segmentation.cluster import gcbp, pcbp, thesis
from segmentation.cluster.choose_k import candidates, chosen_k, weigh_evidence
from segmentation.cluster.kernels.centres import Partition, nearest, partition, polish
from segmentation.cluster.kernels.compiled import in_parallel, is_cached
from segmentation.cluster.kernels.condense import SAMPLE, condense, sample
from segmentation.cluster.kernels.randomness import generator
from segmentation.cluster.kernels.rows import Objects, Rows, read_only, read_rows
from segmentation.cluster.kernels.settle import Solution, settle
from segmentation.cluster.kernels.ward import merge
from segmentation.cluster.parameters import check_count, check_number

ClusterCount = int | Literal["auto"]
Preset = Literal["default", "thesis"]

MAX_CLUSTERS = 1_000
# Each size is the larger of a floor and an allowance for each cluster.
OBJECTS = 1_024, 40  # that PCBP searches on
GRID_OBJECTS = 128, 3  # that GCBP sorts
REPRESENTATIVES = 50, 2
ANTS = 100, 5  # in each of PCBP's searches
# Objects and samples only estimate a solution's cost, so those this close to the best get a closer look.
CLOSE_ON_OBJECTS, CLOSE_ON_SAMPLE = 0.03, 0.01
FINALISTS = 4
EASINGS = 10  # fits, at most, to be rid of clusters under `min_share`
NEVER_SMALL = 0.03  # of the mean cluster's size, whatever `min_share` is: among many clusters some are small


class Ants(NamedTuple):
    """The parts of the method that can be left out."""

    colonies: int = 2  # of GCBP; with none, the objects stand in for its heaps
    pheromone: bool = True
    effort: float = 1.0  # multiplies the number of PCBP's ants; with none, each start is only settled


class CombinedFit(NamedTuple):
    centres: np.ndarray  # (k, d); fewer than asked for only if there are fewer distinct rows
    labels: np.ndarray  # (n,) each row's nearest centre
    inertia: float  # the weighted sum of squares
    representatives: np.ndarray  # GCBP's heaps, merged
    evidence: list[dict[str, Any]]  # see choose_k.weigh_evidence; empty unless k was chosen


def cluster(
    X: ArrayLike,
    sample_weight: ArrayLike | None = None,
    n_clusters: ClusterCount = 5,
    *,
    k_range: tuple[int, int] = (2, 60),
    preset: Preset = "default",
    min_share: float = 0.0,
    ants: Ants = Ants(),  # noqa: B008 (immutable)
    seed: int = 0,
) -> CombinedFit:
    """Cluster the rows of X. With "auto", the result is the same as if the chosen k had been given.

    `min_share` keeps a few extreme rows from taking a cluster: while one holds less than this share of the
    rows, its rows' weights are halved and the fit is repeated. The thesis preset has no such guard.
    """
    check_choices(n_clusters, k_range, preset)
    check_number(min_share, "min_share", 0, 1)
    rows = eased = read_rows(X, sample_weight)
    for _ in range(EASINGS):
        found = _cluster(eased, n_clusters, k_range, preset, ants, seed)
        if min_share == 0 or preset == "thesis":
            break
        sizes = np.bincount(found.labels)
        small = sizes < min(min_share * len(found.labels), sizes.mean() * NEVER_SMALL)
        if not small.any():
            break
        eased = eased._replace(
            weights=read_only(np.where(small[found.labels], eased.weights / 2, eased.weights))
        )
    if eased is rows:
        return found
    return found._replace(inertia=partition(rows.points, rows.weights, found.centres).inertia)


def refine(X: ArrayLike, sample_weight: ArrayLike | None, centres: ArrayLike) -> Partition:
    """A warm start: Lloyd's iteration from `centres`, in their order. One that gets no row stays put."""
    rows = read_rows(X, sample_weight)
    start = read_rows(centres).points
    if start.shape[1] != rows.points.shape[1]:
        raise ValueError(f"X has {rows.points.shape[1]} columns, but the centres have {start.shape[1]}.")
    return partition(rows.points, rows.weights, polish(rows, start))


def needs_compiling() -> bool:
    """Whether the next fit must first compile its kernels, which happens once for each installation."""
    return not is_cached(pcbp._search)


def check_choices(n_clusters: object, k_range: Any, preset: object) -> None:
    if n_clusters != "auto":
        check_count(n_clusters, "n_clusters, unless 'auto',", 1, MAX_CLUSTERS)
    if np.shape(k_range) != (2,):
        raise ValueError(f"k_range must be (lowest, highest), got {k_range!r}.")
    lowest = check_count(k_range[0], "The start of k_range", 2, MAX_CLUSTERS)
    check_count(k_range[1], "The end of k_range", lowest, MAX_CLUSTERS)
    if preset not in ("default", "thesis"):
        raise ValueError(f"preset must be 'default' or 'thesis', got {preset!r}.")


def _size(allowance: tuple[int, int], k: int) -> int:
    return max(allowance[0], allowance[1] * k)


def _cluster(
    rows: Rows, n_clusters: ClusterCount, k_range: tuple[int, int], preset: Preset, ants: Ants, seed: int
) -> CombinedFit:
    drawn = sample(rows, SAMPLE, seed)
    evidence = []
    if n_clusters == "auto":
        evidence = _evidence(drawn, candidates(k_range, drawn), ants, seed)
        n_clusters = chosen_k(evidence)
    k = min(int(n_clusters), len(drawn.points))
    if preset == "thesis":
        representatives = _represent(thesis.pooled_heaps(rows, seed), drawn, k)
        best = thesis.best_of_runs(representatives, k, thesis.scaled_radius(drawn), thesis.THRESHOLD, seed)
        return CombinedFit(
            *partition(rows.points, rows.weights, best.centres), representatives.points, evidence
        )
    objects = condense(drawn, _size(OBJECTS, k))
    representatives = _sort(objects, k, ants, seed)
    solutions = _search(objects, representatives, k, ants, seed)
    finalists = _close_and_different(solutions, objects, CLOSE_ON_OBJECTS)
    if objects is not drawn:
        finalists = in_parallel(lambda solution: settle(drawn, solution.centres), finalists)
    return CombinedFit(*_finish(rows, drawn, finalists), representatives.points, evidence)


def _sort(objects: Objects, k: int, ants: Ants, seed: int) -> Objects:
    """GCBP's representatives of the objects."""
    few = condense(objects, _size(GRID_OBJECTS, k))
    if not ants.colonies:
        return _represent(few, few, k)
    # About one pair in k is of the same cluster, so the more clusters, the stricter the ants must be.
    rules = gcbp.Rules(cycles=1 + len(few.points) // 64, quantile=min(0.35, 2 / k))
    rules = rules if ants.pheromone else rules._replace(sensitivity=0)
    return _represent(gcbp.pooled_heaps(few, rules, ants.colonies, seed), few, k)


def _represent(heaps: Objects, objects: Objects, k: int) -> Objects:
    size = _size(REPRESENTATIVES, k)
    return merge(condense(heaps if len(heaps.points) >= k else objects, 20 * size), size)


def _search(objects: Objects, representatives: Objects, k: int, ants: Ants, seed: int) -> list[Solution]:
    """PCBP from several starts: the representatives merged, and representatives drawn at random."""
    count = 4 if k <= 16 else 2  # many clusters gain more from long searches than from many
    # There are only k * k moves, and only so many objects to move to.
    budget = ants.effort * min(_size(ANTS, k), 4 * k * k, len(objects.points) / count)
    states = [generator(seed, 1, number) for number in range(count)]
    starts = [
        merge(representatives, k).points,
        *(pcbp.choose_sites(representatives, k, s) for s in states[1:]),
    ]

    def search(share: float) -> list[Solution]:
        each = round(share * budget)
        return in_parallel(
            lambda i: pcbp.search(objects, starts[i], each, states[i], ants.pheromone), range(count)
        )

    if len(objects.points) < OBJECTS[0]:  # few objects are quick to search, and have the most false optima
        return search(1)
    found = search(0.15)
    if all(math.isclose(solution.cost, found[0].cost, rel_tol=1e-6) for solution in found):
        return found
    starts = [solution.centres for solution in found]
    return search(0.85)


def _evidence(drawn: Objects, ks: range, ants: Ants, seed: int) -> list[dict[str, Any]]:
    objects = condense(drawn, _size(OBJECTS, ks.stop))
    representatives = _sort(objects, min(ks.stop, len(drawn.points)), ants, seed)

    def solve(k: int) -> np.ndarray:
        found = pcbp.search(
            objects, merge(representatives, k).points, 4 * k, generator(seed, 2, k), ants.pheromone
        )
        return found.centres if objects is drawn else settle(drawn, found.centres).centres

    return weigh_evidence(drawn, ks, solve)


def _close_and_different(solutions: Iterable[Solution], objects: Objects, margin: float) -> list[Solution]:
    """The best solution and its close rivals, without those that are nearly the same as a better one."""
    best, *rivals = sorted(solutions, key=lambda solution: solution.cost)
    kept, apart = [best], 0.005 * best.cost / objects.weights.sum()
    for rival in rivals:
        close = rival.cost < best.cost * (1 + margin) and len(kept) < FINALISTS
        if close and all(nearest(rival.centres, other.centres)[1].mean() > apart for other in kept):
            kept.append(rival)
    return kept


def _finish(rows: Rows, drawn: Objects, finalists: list[Solution]) -> Partition:
    if len(rows.points) <= SAMPLE:  # the sample is the whole table
        return partition(
            rows.points, rows.weights, min(finalists, key=lambda solution: solution.cost).centres
        )
    rivals = _close_and_different(finalists, drawn, CLOSE_ON_SAMPLE)
    polished = (partition(rows.points, rows.weights, polish(rows, rival.centres)) for rival in rivals)
    return min(polished, key=lambda found: found.inertia)
