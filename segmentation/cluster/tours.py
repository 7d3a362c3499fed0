"""The Ant System for round trips, and the meeting ants that improve a tour segment by segment.

A route is a path whose two ends are fixed. A tour is a route that ends where it began, so the same
kernels serve whole tours and their segments.
"""

from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from segmentation.cluster.kernels.compiled import helper, kernel
from segmentation.cluster.kernels.randomness import generator, uniform
from segmentation.cluster.parameters import check_count, check_number

Update = Literal["cycle", "density", "quantity"]

MAX_CITIES = 5_000
LONGEST_MOVED_RUN = 3


class Tour(NamedTuple):
    order: np.ndarray
    length: float


class Colony(NamedTuple):
    """How ants search. An edge attracts by pheromone**alpha * (1 / distance)**beta.

    `persistence` is the share of the pheromone that outlasts a round. `update` says what an ant lays:
    1 / (its tour's length) when the round ends (cycle), or at every step a constant (density) or
    1 / (the edge's length) (quantity). With `elitist`, the best route so far is laid again each
    round. With `local_search`, `shorten` improves each ant's route before it is measured.
    """

    n_ants: int = 20
    n_rounds: int = 200
    alpha: float = 1.0
    beta: float = 3.0
    persistence: float = 0.8
    update: Update = "cycle"
    elitist: bool = True
    local_search: bool = True


USUAL = Colony()


def ant_system(distances: ArrayLike, colony: Colony = USUAL, *, random_state: int = 0) -> Tour:
    """A short round trip through the cities of a symmetric (n, n) matrix of distances."""
    matrix = _checked(distances, colony)
    return _tour(matrix, _search(matrix, colony, np.random.default_rng(random_state), meet=False))


def meeting_ants(
    distances: ArrayLike,
    colony: Colony = USUAL,
    *,
    segment_size: int = 30,
    n_passes: int = 4,
    random_state: int = 0,
) -> Tour:
    """Pairs of ants build a tour from both ends; then each of its segments is searched on its own.

    Every pass cuts the tour at other cities, and a segment is replaced only by a shorter one.
    """
    matrix = _checked(distances, colony)
    check_count(segment_size, "segment_size", 4)
    rng = np.random.default_rng(random_state)
    order = _search(matrix, colony, rng, meet=True)[:-1]
    for _ in range(n_passes):
        order = np.roll(order, rng.integers(len(order)))
        for first in range(0, len(order) - 3, segment_size - 1):
            cities = order[first : first + segment_size]
            segment = cities[_search(matrix[np.ix_(cities, cities)], colony, rng, meet=True, closed=False)]
            if _length(matrix, segment) < _length(matrix, cities):
                cities[:] = segment
    return _tour(matrix, np.append(order, order[0]))


def like_beside_like(vectors: ArrayLike) -> np.ndarray:
    """The order of the rows of an (n, d) array that keeps the steps between neighbours short."""
    points = np.asarray(vectors, dtype=float)
    n = len(points)
    if n < 2:
        return np.arange(n)
    if n >= MAX_CITIES:
        raise ValueError(f"Fewer than {MAX_CITIES} vectors can be ordered, got {n}.")
    rank = np.lexsort(points.T[::-1])  # so that the order in which the rows came plays no part
    points = points[rank]
    between = np.array([np.linalg.norm(points - point, axis=1) for point in points])
    # One more city, equally far from all, turns the shortest tour into the shortest open path.
    distances = np.pad(between, (1, 0), constant_values=between.mean())
    colony = Colony(n_ants=8, n_rounds=int(np.clip(60_000 // n**2, 1, 20)))
    return rank[ant_system(distances, colony).order[1:] - 1]


def _checked(distances: ArrayLike, colony: Colony) -> np.ndarray:
    matrix = np.ascontiguousarray(distances, dtype=float)
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1] or not 1 <= len(matrix) <= MAX_CITIES:
        raise ValueError(f"distances must be square with 1 to {MAX_CITIES} rows, got shape {matrix.shape}.")
    if not np.isfinite(matrix).all() or matrix.min() < 0 or not np.allclose(matrix, matrix.T, atol=0):
        raise ValueError("distances must be finite, non-negative and symmetric.")
    if colony.update not in ("cycle", "density", "quantity"):
        raise ValueError(f"update must be 'cycle', 'density' or 'quantity', got {colony.update!r}.")
    check_count(colony.n_ants, "n_ants", 1, 10_000)
    check_count(colony.n_rounds, "n_rounds")
    check_number(colony.alpha, "alpha", 0, 10)
    check_number(colony.beta, "beta", 0, 20)
    check_number(colony.persistence, "persistence", 0.01, 1)
    # Exact symmetry, or reversing a stretch could look like a gain both ways and never end.
    return (matrix + matrix.T) / 2


def _length(distances: np.ndarray, routes: np.ndarray) -> np.ndarray:
    return distances[routes[..., :-1], routes[..., 1:]].sum(axis=-1)


def _tour(distances: np.ndarray, route: np.ndarray) -> Tour:
    order = route[:-1]
    return Tour(np.roll(order, -order.argmin()), float(_length(distances, route)))


def _search(
    distances: np.ndarray, colony: Colony, rng: np.random.Generator, *, meet: bool, closed: bool = True
) -> np.ndarray:
    """The shortest route found: a tour, or unless `closed` a path from the first city to the last."""
    n = len(distances)
    # In units of the mean distance, and never zero: two cities may lie on one spot.
    distances = distances / (distances.mean() or 1.0) + 1e-9
    sight = distances**-colony.beta
    step_deposit = {"cycle": 0 * distances, "density": distances**0, "quantity": 1 / distances}[colony.update]
    # Start with about what a round lays on an edge, so that the first round does not decide everything.
    nearest = np.sort(distances, axis=1)[:, min(2, n - 1)].mean()
    laid = {"cycle": 1 / (n * nearest), "density": 1.0, "quantity": 1 / nearest}[colony.update]
    pheromone = np.full((n, n), colony.n_ants * laid)
    state = generator(int(rng.integers(2**32)))
    routes = np.empty((colony.n_ants, n + closed), dtype=np.int64)
    best, best_length = routes[0], np.inf
    for _ in range(colony.n_rounds):
        routes[:, 0] = rng.integers(n, size=colony.n_ants) if closed else 0
        routes[:, -1] = routes[:, 0] if closed else n - 1
        walk(
            routes,
            pheromone,
            sight,
            step_deposit,
            float(colony.alpha),
            float(colony.persistence),
            meet,
            state,
        )
        if colony.local_search:
            for route in routes:
                shorten(route, distances)
        lengths = _length(distances, routes)
        if lengths.min() < best_length:
            best, best_length = routes[lengths.argmin()].copy(), lengths.min()
        if colony.update == "cycle":
            _lay(pheromone, routes, 1 / lengths[:, None])
        if colony.elitist:
            _lay(pheromone, best, laid * colony.n_ants / 4)
    return best


def _lay(pheromone: np.ndarray, routes: np.ndarray, amount: np.ndarray | float) -> None:
    np.add.at(pheromone, (routes[..., :-1], routes[..., 1:]), amount)
    np.add.at(pheromone, (routes[..., 1:], routes[..., :-1]), amount)


@kernel
def walk(
    routes: np.ndarray,
    pheromone: np.ndarray,
    sight: np.ndarray,
    step_deposit: np.ndarray,
    alpha: float,
    persistence: float,
    meet: bool,
    state: np.ndarray,
) -> None:
    """One round: fill each row of `routes` between its two ends, all ants stepping together.

    With `meet`, two ants that share one list of open cities take turns, one from each end.
    """
    n_ants, length = routes.shape
    n = len(sight)
    appeal = np.empty((n, n))
    for i in range(n):
        for j in range(n):
            appeal[i, j] = (pheromone[i, j] if alpha == 1 else pheromone[i, j] ** alpha) * sight[i, j]
    unvisited = np.empty((n_ants, n), np.int64)
    for ant in range(n_ants):
        count = 0
        for city in range(n):
            if city != routes[ant, 0] and city != routes[ant, length - 1]:
                unvisited[ant, count] = city
                count += 1
    moves = np.empty((n_ants, 2), np.int64)
    # Later deposits count for more, which equals evaporating every edge at every step.
    freshness = 1.0
    for step in range(length - 1):
        left = length - 2 - step
        backward = meet and step % 2 == 1
        done = step // 2 if meet else step
        origin, target = (length - 1 - done, length - 2 - done) if backward else (done, done + 1)
        for ant in range(n_ants):
            here = routes[ant, origin]
            if left > 0:
                total = 0.0
                for k in range(left):
                    total += appeal[here, unvisited[ant, k]]
                mark = uniform(state) * total
                k = 0
                while k < left - 1:
                    mark -= appeal[here, unvisited[ant, k]]
                    if mark < 0:
                        break
                    k += 1
                routes[ant, target] = unvisited[ant, k]
                unvisited[ant, k] = unvisited[ant, left - 1]
            moves[ant, 0], moves[ant, 1] = here, routes[ant, target]
        freshness /= persistence ** (1 / (length - 1))
        for ant in range(n_ants):
            i, j = moves[ant, 0], moves[ant, 1]
            if step_deposit[i, j] > 0:
                pheromone[i, j] = pheromone[j, i] = pheromone[i, j] + freshness * step_deposit[i, j]
                appeal[i, j] = appeal[j, i] = pheromone[i, j] ** alpha * sight[i, j]
    for i in range(n):
        for j in range(n):
            pheromone[i, j] *= persistence


@kernel
def shorten(route: np.ndarray, distances: np.ndarray) -> None:
    """Reverse stretches (2-opt) and move runs of up to three cities (Or-opt) while that is a gain."""
    last = len(route) - 1
    improved = True
    while improved:
        improved = False
        for i in range(1, last):
            for j in range(i + 1, last):
                a, b, c, d = route[i - 1], route[i], route[j], route[j + 1]
                if distances[a, c] + distances[b, d] < distances[a, b] + distances[c, d] - 1e-10:
                    _reverse(route, i, j)
                    improved = True
        if improved:
            continue
        for i in range(1, last):
            for j in range(i, min(i + LONGEST_MOVED_RUN, last)):
                a, b, c, d = route[i - 1], route[i], route[j], route[j + 1]
                saved = distances[a, b] + distances[c, d] - distances[a, d] - 1e-10
                for k in range(last):
                    p, q = route[k], route[k + 1]
                    ahead, turned = distances[b, p] + distances[c, q], distances[c, p] + distances[b, q]
                    if min(ahead, turned) - distances[p, q] < saved and not i - 1 <= k <= j:
                        # Two reversals carry the run, turned round, to between p and q.
                        if k > j:
                            _reverse(route, i, k)
                            _reverse(route, i, i + k - j - 1)
                            start = i + k - j
                        else:
                            _reverse(route, k + 1, j)
                            _reverse(route, k + 2 + j - i, j)
                            start = k + 1
                        if ahead < turned:
                            _reverse(route, start, start + j - i)
                        improved = True
                        break


@helper
def _reverse(route: np.ndarray, i: int, j: int) -> None:
    while i < j:
        route[i], route[j] = route[j], route[i]
        i += 1
        j -= 1
