"""Each kernel beside its plain version, on one input. The tests compare them, and a benchmark times them."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from segmentation.cluster import gcbp, tours
from segmentation.cluster.kernels.grid import EMPTY, scatter
from segmentation.cluster.kernels.randomness import generator
from segmentation.cluster.papers import antclust, basic, csi, igka, km_antclust, lf
from segmentation.cluster.papers.heaps import measure_likeness
from support import plain_kernels as plain


class Pair(NamedTuple):
    compiled: Callable  # takes the generator's state
    plain: Callable  # takes a function that draws


def objects(count):
    rng = np.random.default_rng(count)
    points = rng.normal(size=(count, 6)) + 4 * rng.normal(size=(5, 6))[np.arange(count) % 5]
    return points, measure_likeness(cdist(points, points), None, 2.5)


def tuples(array):
    return list(map(tuple, array.tolist()))


def first_members(nests, none):
    """Nests named by their first ant, since the names that they get are arbitrary."""
    return [-1 if nest == none else nests.index(nest) for nest in nests]


def on_grid(count, rules=None):
    points, likeness = objects(count)
    side, n_rounds = int((8 * count) ** 0.5), 20 * count
    grid, places = scatter(count, side, generator(0))
    cells = scatter(10, side, generator(1))[1]

    def compiled(state):
        ants = np.column_stack([cells, np.full(10, EMPTY)])
        floor = basic.Floor(grid.copy(), places.copy(), ants, points, likeness.alphas)
        if rules:
            lf.sort_lf(floor, n_rounds, rules, state)
        else:
            basic.sort_basic(floor, n_rounds, 0.1, 0.3, state)
        return floor.places

    def in_python(draw):
        start = tuples(places), side, tuples(cells), tuples(points), likeness.alphas.tolist(), n_rounds
        return plain.lf(*start, *rules, draw) if rules else plain.basic(*start, 0.1, 0.3, draw)

    return Pair(compiled, in_python)


def with_pheromone(count, eager=True):
    points, likeness = objects(count)
    alpha, cycles = float(np.quantile(likeness.distances, 0.35)), count // 20
    start = gcbp._found_colony(count, gcbp.Rules(), generator(0))
    response = (1 + gcbp.SMELLS / (1 + 0.4 * gcbp.SMELLS)) ** 3.5

    def compiled(state):
        colony = gcbp.ColonyState(*(part.copy() for part in start[:-1]), state)
        gcbp._work(*colony, points, alpha, 0.15, eager, response, cycles, True)
        return colony.places

    def in_python(draw):
        floor = tuples(start.places), len(start.grid), tuples(start.ants), tuples(points)
        return plain.gcbp(*floor, alpha, 0.15, eager, response.tolist(), 100 * cycles, draw)

    return Pair(compiled, in_python)


def on_plane(count):
    _, likeness = objects(count)
    terms = csi.whole_terms(likeness.distances, likeness.alphas)
    places = np.random.default_rng(0).integers(2_350, size=(2, count), dtype=np.int32)
    listed = (terms / csi.UNIT).tolist()

    def compiled(state):
        moved = places.copy()
        csi.sort_on_plane(moved, terms, 2_350, 6, 2_500, 0.1, state)
        return moved.T

    return Pair(
        compiled, lambda draw: plain.csi(tuples(places.T), listed, 2_350, 100, 6, 2_500, 0.1, 1_000, draw)
    )


def meetings(count, merge_nests=None):
    points, likeness = objects(count)
    # Whole coordinates add up exactly, so both versions see the same tie in a nest of two.
    points = np.column_stack([np.rint(1_000 * points), np.ones(count)])
    accepts = antclust.acceptance(likeness.distances, likeness.alphas)
    listed, rows, n_meetings = accepts.tolist(), tuples(points[:, :-1]), 1_000 * count

    def compiled(state):
        nests = np.full(count, antclust.NO_NEST)
        if merge_nests is None:
            antclust.meet(nests, np.zeros(count), np.zeros(count), accepts, n_meetings, state)
        else:
            sums = np.zeros_like(points)
            km_antclust.meet_with_centres(nests, sums, points, accepts, n_meetings, merge_nests, state)
        return first_members(nests.tolist(), antclust.NO_NEST)

    def in_python(draw):
        if merge_nests is None:
            return first_members(plain.antclust(listed, n_meetings, draw), None)
        return first_members(plain.km_antclust(rows, listed, n_meetings, merge_nests, draw), None)

    return Pair(compiled, in_python)


def kmeans(count):
    points, _ = objects(count)
    rng = np.random.default_rng(0)
    weights, start = rng.uniform(0.5, 2, count), rng.permutation(points)[:100].reshape(20, 5, 6)
    columns, rows, listed = np.ascontiguousarray(points.T), tuples(points), weights.tolist()

    def compiled(state):
        population = start.copy()
        costs = igka.kmeans_step(population, columns, weights)
        return np.column_stack([population.reshape(20, -1), costs])

    def in_python(draw):
        steps = [plain.kmeans_step(tuples(centres), rows, listed) for centres in start]
        return [[*np.ravel(centres), cost] for centres, cost in steps]

    return Pair(compiled, in_python)


def cities(count):
    places = np.random.default_rng(0).random((count // 7, 2))
    return cdist(places, places) + 1e-9


def walking(count, stepwise=False, meet=False, closed=True, alpha=1.0):
    distances = cities(count)
    n, sight, deposit = len(distances), distances**-3.0, stepwise / distances
    ends = [(ant % n, ant % n) if closed else (0, n - 1) for ant in range(20)]
    listed = sight.tolist(), deposit.tolist()

    def compiled(state):
        routes, pheromone = np.empty((20, n + closed), np.int64), np.ones((n, n))
        routes[:, [0, -1]] = ends
        tours.walk(routes, pheromone, sight, deposit, alpha, 0.8, meet, state)
        return np.append(routes, pheromone)

    def in_python(draw):
        return np.append(*plain.walk(ends, [[1.0] * n for _ in range(n)], *listed, alpha, 0.8, meet, draw))

    return Pair(compiled, in_python)


def shortening(count):
    distances = cities(count)
    start, listed = np.append(np.arange(len(distances)), 0), distances.tolist()

    def compiled(state):
        route = start.copy()
        tours.shorten(route, distances)
        return route

    return Pair(compiled, lambda draw: plain.shorten(start.tolist(), listed))


PAIRS = {
    "GCBP": with_pheromone,
    "basic model": on_grid,
    "LF": partial(on_grid, rules=lf.Habits(0.05, 0.15, 6, 16, 500)),
    "CSI": on_plane,
    "AntClust": meetings,
    "KM-AntClust": partial(meetings, merge_nests=False),
    "IGKA, k-means step": kmeans,
    "tours, a round": walking,
    "tours, local search": shortening,
}
