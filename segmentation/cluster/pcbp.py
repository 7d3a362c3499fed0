"""PCBP: ants move centres from site to site, and pheromone remembers which moves are worth trying."""

import numpy as np

from segmentation.cluster.centres import squared_distances
from segmentation.cluster.compiled import helper, kernel
from segmentation.cluster.randomness import roulette, uniform
from segmentation.cluster.rows import Objects
from segmentation.cluster.settle import Solution, Workspace, assign, descend, workspace


def choose_sites(objects: Objects, k: int, state: np.ndarray) -> np.ndarray:
    """k objects, each drawn in proportion to its weight and squared distance from those before."""
    centres = np.empty((k, objects.points.shape[1]))
    _choose_sites(workspace(objects, 1), centres, state)
    return centres


@helper
def _best_site(space: Workspace, gaps: np.ndarray, trail: np.ndarray, draws: int, state: np.ndarray) -> int:
    """Of a few sites drawn by pheromone, weight and squared gap to the centres, the one that saves most."""
    odds, squares = np.empty(len(gaps)), np.empty(len(gaps))
    for i in range(len(gaps)):
        odds[i] = trail[i] * space.weights[i] * gaps[i]
    best, most = 0, -1.0
    for _ in range(draws):
        site = max(0, roulette(state, odds))
        squared_distances(space.columns, len(gaps), space.points[site], squares)
        saving = 0.0
        for i in range(len(gaps)):
            saving += space.weights[i] * max(0.0, gaps[i] - squares[i])
        if saving > most:
            best, most = site, saving
    return best


@kernel
def _choose_sites(space: Workspace, centres: np.ndarray, state: np.ndarray) -> None:
    gaps, squares, trail = space.own, space.other, np.ones(len(space.own))
    site = roulette(state, space.weights)
    for j in range(len(centres)):
        for c in range(centres.shape[1]):
            centres[j, c] = space.points[site, c]
        squared_distances(space.columns, len(gaps), centres[j], squares)
        for i in range(len(gaps)):
            gaps[i] = min(gaps[i], squares[i]) if j else squares[i]
        site = _best_site(space, gaps, trail, 3, state)


def search(objects: Objects, start: np.ndarray, ants: int, state: np.ndarray, fade: float = 0.5) -> Solution:
    """Settle `start`, then send `ants` ants, one after another, to better it."""
    centres = start.copy()
    return Solution(centres, _search(workspace(objects, len(centres)), centres, ants, fade, state))


@kernel
def _search(space: Workspace, best: np.ndarray, ants: int, fade: float, state: np.ndarray) -> float:
    k, count = len(best), len(space.points)
    least = descend(space, best, np.inf)
    trial, gaps, worth = best.copy(), np.empty(count), np.empty(k)
    trail, odds, leave = np.ones(count), np.empty(k), np.ones(k)
    improved = True
    for _ in range(ants if 1 < k < count else 0):
        if improved:
            for j in range(k):
                worth[j] = 1e-9 * least
            for i in range(count):
                gaps[i] = space.own[i]
                worth[space.labels[i]] += space.weights[i] * max(0.0, space.other[i] - space.own[i])
        site = _best_site(space, gaps, trail, 2, state)
        for j in range(k):
            odds[j] = leave[j] * (least / worth[j]) ** 2
        moved = max(0, roulette(state, odds))
        for j in range(k):
            for c in range(best.shape[1]):
                trial[j, c] = space.points[site, c] if j == moved else best[j, c]
        cost = descend(space, trial, least)
        improved = cost < least * (1 - 1e-9)
        if improved:
            least = cost
            for j in range(k):
                for c in range(best.shape[1]):
                    best[j, c] = trial[j, c]
        else:
            leave[moved] *= fade
    return least
