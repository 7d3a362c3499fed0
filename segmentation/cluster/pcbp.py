"""PCBP: ants carry centres from cluster to cluster, and pheromone tells them which moves to try.

An ant takes a centre that would be little missed, puts it in a cluster with a large sum of squares, and
lets the neighbourhood settle. Pheromone lies on each pair (cluster, centre). It evaporates from a move
that fails, and is laid afresh around one that succeeds.
"""

from typing import NamedTuple

import numpy as np

from segmentation.cluster.kernels.centres import squared_distance
from segmentation.cluster.kernels.compiled import helper, kernel
from segmentation.cluster.kernels.randomness import roulette, uniform
from segmentation.cluster.kernels.rows import Objects
from segmentation.cluster.kernels.settle import Solution, descend

EVAPORATION = 0.9
NEIGHBOURS = 4  # clusters around each end of a move that settle with it; all k would take too long
NEARBY = 0.3  # the share of ants that take a centre from a neighbouring cluster, whatever its worth


class Members(NamedTuple):
    """For each object."""

    labels: np.ndarray
    seconds: np.ndarray  # the cluster that it would join otherwise
    costs: np.ndarray  # weight times squared distance to its centre
    losses: np.ndarray  # how much more it would cost in its second choice
    order: np.ndarray  # object numbers, cluster by cluster


class Clusters(NamedTuple):
    """For each cluster."""

    starts: np.ndarray  # (k + 1,) where its objects begin in Members.order
    costs: np.ndarray
    worth: np.ndarray  # what removing its centre would cost
    borders: np.ndarray  # (k, k) the weight of the objects that lie between two clusters


def search(
    objects: Objects, start: np.ndarray, ants: int, state: np.ndarray, pheromone: bool = True
) -> Solution:
    """Settle `start`, then send `ants` ants, one after another, to better it."""
    centres, count, k = start.copy(), len(objects.points), len(start)
    labels, seconds = np.zeros((2, count), np.int64)
    members = Members(labels, seconds, np.zeros(count), np.zeros(count), np.arange(count))
    clusters = Clusters(np.zeros(k + 1, np.int64), np.zeros(k), np.zeros(k), np.zeros((k, k)))
    clusters.starts[1:] = count
    ants, evaporation = ants if 1 < k < count else 0, EVAPORATION if pheromone else 0.0
    return Solution(
        centres, _search(*objects, centres, members, clusters, np.ones((k, k)), ants, evaporation, state)
    )


def choose_sites(objects: Objects, k: int, state: np.ndarray) -> np.ndarray:
    """k objects as a start, each drawn in proportion to its weight and squared distance from those before."""
    sites = np.empty(k, np.int64)
    _choose_sites(*objects, sites, state)
    return objects.points[sites]


@kernel
def _choose_sites(points: np.ndarray, weights: np.ndarray, sites: np.ndarray, state: np.ndarray) -> None:
    odds = np.empty(len(points))
    for j in range(len(sites)):
        sites[j] = max(0, roulette(state, odds if j else weights))
        for i in range(len(points)):
            cost = weights[i] * squared_distance(points, i, points, sites[j])
            odds[i] = min(odds[i], cost) if j else cost


@kernel
def _search(
    points: np.ndarray,
    weights: np.ndarray,
    centres: np.ndarray,
    members: Members,
    clusters: Clusters,
    trail: np.ndarray,
    ants: int,
    evaporation: float,
    state: np.ndarray,
) -> float:
    k, width = centres.shape
    inside, region, chosen = np.empty(k, np.int64), np.empty(k, np.int64), np.empty(len(points), np.int64)
    odds = np.empty(max(k, len(points)))
    local_wins = k  # since all clusters last settled together
    while True:
        everywhere = ants == 0 or 10 * local_wins >= k + 10
        target = taken = site = -1
        if not everywhere:
            ants -= 1
            target, taken, site = _choose_move(members, clusters, trail, odds, state)
            if target < 0:
                ants = 0
                continue
        size = _mark_region(clusters.borders, target, taken, inside, region)

        trial, count, before = np.empty((size, width)), 0, 0.0
        for slot in range(size):
            j = region[slot]
            before += clusters.costs[j]
            for c in range(width):
                trial[slot, c] = points[site, c] if j == taken else centres[j, c]
            for position in range(clusters.starts[j], clusters.starts[j + 1]):
                chosen[count] = members.order[position]
                count += 1
        part, part_weights = np.empty((count, width)), np.empty(count)
        for position in range(count):
            part_weights[position] = weights[chosen[position]]
            for c in range(width):
                part[position, c] = points[chosen[position], c]
        cost, labels, seconds = descend(part, part_weights, trial, np.inf if everywhere else before)

        if not everywhere and cost >= before * (1 - 1e-7):
            trail[target, taken] *= 1 - evaporation
            continue
        for slot in range(size):
            for c in range(width):
                centres[region[slot], c] = trial[slot, c]
            for j in range(0 if everywhere else k):
                trail[region[slot], j] = trail[j, region[slot]] = 1.0
        if everywhere and ants == 0:
            return cost
        for position in range(count):
            label, second = region[labels[position]], region[seconds[position]]
            _enrol(points, weights, centres, members, chosen[position], label, second, inside)
        _tally(weights, members, clusters)
        local_wins = local_wins + 1 if size < k else 0


@helper
def _choose_move(
    members: Members, clusters: Clusters, trail: np.ndarray, odds: np.ndarray, state: np.ndarray
) -> tuple[int, int, int]:
    """The cluster to go to, the centre to take, and the object to put it on; -1 if no cost is left."""
    target = roulette(state, clusters.costs)
    if target < 0:
        return -1, -1, -1
    nearby, k = uniform(state) < NEARBY, len(trail)
    for j in range(k):
        appeal = (
            clusters.borders[target, j]
            if nearby
            else (clusters.worth[j] / clusters.costs[target] + 1e-9) ** -3
        )
        odds[j] = trail[target, j] * appeal
    taken = max(0, roulette(state, odds[:k]))
    start, count = clusters.starts[target], clusters.starts[target + 1] - clusters.starts[target]
    for position in range(count):
        odds[position] = members.costs[members.order[start + position]]
    return target, taken, members.order[start + roulette(state, odds[:count])]


@helper
def _mark_region(borders: np.ndarray, target: int, taken: int, inside: np.ndarray, region: np.ndarray) -> int:
    """Mark and list both ends of a move and their closest neighbours, or without a move every cluster."""
    k = len(inside)
    for j in range(k):
        inside[j] = target < 0 or j in (target, taken)
    for turn in range(0 if target < 0 else 2 * NEIGHBOURS):
        end = target if turn < NEIGHBOURS else taken
        neighbour, longest = end, 0.0
        for j in range(k):
            if not inside[j] and borders[end, j] > longest:
                neighbour, longest = j, borders[end, j]
        inside[neighbour] = 1
    size = 0
    for j in range(k):
        if inside[j]:
            region[size] = j
            size += 1
    return size


@helper
def _enrol(
    points: np.ndarray,
    weights: np.ndarray,
    centres: np.ndarray,
    members: Members,
    i: int,
    label: int,
    second: int,
    inside: np.ndarray,
) -> None:
    own, other = squared_distance(points, i, centres, label), squared_distance(points, i, centres, second)
    if not inside[members.seconds[i]]:  # the region knew nothing of that cluster, which may still be closer
        outside = squared_distance(points, i, centres, members.seconds[i])
        if outside < other:
            second, other = members.seconds[i], outside
    members.labels[i], members.seconds[i] = label, second
    members.costs[i], members.losses[i] = weights[i] * own, weights[i] * max(0.0, other - own)


@helper
def _tally(weights: np.ndarray, members: Members, clusters: Clusters) -> None:
    starts, costs, worth, borders = clusters
    for j in range(len(costs)):
        starts[j] = costs[j] = worth[j] = 0
        for other in range(len(costs)):
            borders[j, other] = 0.0
    for i in range(len(weights)):
        label, second = members.labels[i], members.seconds[i]
        starts[label] += 1
        costs[label] += members.costs[i]
        worth[label] += members.losses[i]
        borders[label, second] += weights[i]
        borders[second, label] += weights[i]
    for j in range(1, len(costs)):
        starts[j] += starts[j - 1]
    for i in range(len(weights)):
        starts[members.labels[i]] -= 1
        members.order[starts[members.labels[i]]] = i
