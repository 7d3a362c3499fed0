"""GCBP: ants sort objects into heaps on a grid, and find the heaps by their pheromone."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from segmentation.cluster.kernels.centres import weighted_means
from segmentation.cluster.kernels.compiled import helper, in_parallel, kernel
from segmentation.cluster.kernels.condense import condense, sample
from segmentation.cluster.kernels.grid import (
    ACROSS,
    DOWN,
    EMPTY,
    find_heaps,
    likeness,
    put_down,
    scatter,
    typical_distance,
    wrap,
)
from segmentation.cluster.kernels.randomness import below, generator, roulette, uniform
from segmentation.cluster.kernels.rows import Objects, distinct, read_rows

CYCLE = 100  # rounds; in each round every ant takes one step
SLOWEST, FASTEST = 2, 10  # cells a step
MAX_SIDE = 2_000
CELLS_PER_OBJECT = 6
LINK = 0.7  # neighbours on the grid are of one heap if they are within this share of alpha
TURNS = np.array([1, 1 / 2, 1 / 4, 1 / 12, 1 / 20, 1 / 12, 1 / 4, 1 / 2])  # liking for 0, 45 ... 315 degrees
NOISE = 0.001  # epsilon: no pick or drop is ever certain, or impossible
DEPOSIT = 0.2  # eta
EVAPORATION = 0.01
SATURATION = 0.4  # delta
SMELLS = np.arange(1024) / 32  # the levels of pheromone at which the ants' response is tabulated


class Rules(NamedTuple):
    """How a colony is set up and behaves."""

    ants: int = 20
    cycles: int = 200
    side: int | None = None  # None: CELLS_PER_OBJECT cells for each object
    alpha: float | None = None  # the distance at which objects stop being alike; None: from `quantile`
    quantile: float = 0.35  # of the distances between objects
    threshold: float = 0.15  # z: the likeness at which picking up gives way to dropping
    sensitivity: float = 3.5  # beta: how strongly ants follow pheromone; 0 is not at all
    # After Handl, Knowles and Dorigo: an empty ant goes straight to an object, one unlike neighbour
    # spoils a place, and picking and dropping switch more sharply.
    eager: bool = True


class ColonyState(NamedTuple):
    grid: np.ndarray  # (side, side) the object on each cell
    places: np.ndarray  # (n, 2) each object's row and column; a carried object moves with its ant
    pheromone: np.ndarray  # (side, side)
    occupied: np.ndarray  # (side, side) the ant on each cell
    ants: np.ndarray  # (ants, 2)
    headings: np.ndarray  # (ants,)
    loads: np.ndarray  # (ants,) the object that each ant carries
    state: np.ndarray


class History(NamedTuple):
    """A colony at work, frame by frame. The first frame is the random start; in the last all objects lie."""

    objects: Objects
    rounds: np.ndarray  # (frames,)
    places: np.ndarray  # (frames, n, 2) row and column of each object
    ants: np.ndarray  # (frames, ants, 2)
    loads: np.ndarray  # (frames, ants) the object carried, or -1
    pheromone: np.ndarray  # (frames, side, side)
    global_fit: np.ndarray  # (frames,)


class Sorting(NamedTuple):
    heaps: np.ndarray  # (n,) each object's heap
    alpha: float
    colony: ColonyState
    history: History | None


def sort_objects(objects: Objects, rules: Rules, state: np.ndarray, frames: int = 0) -> Sorting:
    """Let one colony work. Taking `frames` pictures (at most one a cycle, and the start) changes nothing."""
    points = objects.points
    alpha = float(rules.alpha or typical_distance(objects, rules.quantile, int(state[0])))
    colony = _found_colony(len(points), rules, state)
    response = (1 + SMELLS / (1 + SATURATION * SMELLS)) ** rules.sensitivity
    pauses = np.unique(np.linspace(0, rules.cycles, max(frames, 2)).round().astype(int))
    pictures = []
    for cycles, done in zip(np.diff(pauses, prepend=0), pauses, strict=True):
        last = bool(done == rules.cycles)
        _work(*colony, points, alpha, float(rules.threshold), rules.eager, response, int(cycles), last)
        if frames:
            fit = _global_fit(colony.grid, points, alpha)
            seen = colony.places, colony.ants, colony.loads, colony.pheromone
            pictures.append((done * CYCLE, *(part.copy() for part in seen), fit))
    history = History(objects, *map(np.array, zip(*pictures, strict=True))) if frames else None
    return Sorting(find_heaps(colony.grid, colony.places, points, LINK * alpha), alpha, colony, history)


def pooled_heaps(objects: Objects, rules: Rules, colonies: int, seed: int) -> Objects:
    """The means and weights of the heaps of several colonies. A heap that they share counts once."""

    def heaps(colony: int) -> Objects:
        return weighted_means(*objects, sort_objects(objects, rules, generator(seed, 0, colony)).heaps)

    points, weights = map(np.concatenate, zip(*in_parallel(heaps, range(colonies)), strict=True))
    return distinct(*read_rows(points, weights / colonies)[:3])


def watch(
    X: ArrayLike,
    sample_weight: ArrayLike | None = None,
    *,
    objects: int = 400,
    frames: int = 41,
    seed: int = 0,
) -> History:
    """Pictures of a colony that sorts the rows, condensed into at most `objects` weighted objects."""
    condensed = condense(sample(read_rows(X, sample_weight), 50 * objects, seed), objects)
    history = sort_objects(condensed, Rules(), generator(seed), max(frames, 2)).history
    assert history is not None
    return history


def _found_colony(count: int, rules: Rules, state: np.ndarray) -> ColonyState:
    side = rules.side or max(FASTEST + 1, math.isqrt(CELLS_PER_OBJECT * max(count, rules.ants)) + 1)
    if not FASTEST < side <= MAX_SIDE:
        raise ValueError(f"The grid's side must be from {FASTEST + 1} to {MAX_SIDE}, not {side}.")
    grid, places = scatter(count, side, state)
    # With ants enough to carry every object at once, none would be left to drop beside.
    ant_count = max(1, min(rules.ants, count // 4))
    occupied, ants = scatter(ant_count, side, state)
    headings, loads = np.arange(ant_count, dtype=np.int32) % 8, np.full(ant_count, EMPTY, np.int32)
    return ColonyState(grid, places, np.zeros((side, side)), occupied, ants, headings, loads, state)


@helper
def _fit(
    grid: np.ndarray, points: np.ndarray, item: int, row: int, column: int, alpha: float, strict: bool
) -> float:
    total, least = likeness(grid, points, item, row, column, 1, alpha)
    return 0.0 if strict and least < 0 else max(0.0, total / 9)


@helper
def _chance(picking: bool, fit: float, threshold: float, eager: bool) -> float:
    """Of picking an object up, or else of dropping it."""
    if eager:
        chance = (threshold / fit) ** 4 if picking else (fit / threshold) ** 3
    else:
        chance = ((threshold if picking else fit) / (threshold + fit)) ** 2
    return min(max(chance, NOISE), 1 - NOISE)


@helper
def _ahead(row: int, column: int, way: int, cells: int, side: int) -> tuple[int, int]:
    return wrap(row + cells * DOWN[way], side), wrap(column + cells * ACROSS[way], side)


@helper
def _crowd(grid: np.ndarray, row: int, column: int) -> int:
    count = 0
    for way in range(8):
        count += grid[_ahead(row, column, way, 1, len(grid))] != EMPTY
    return count


@kernel
def _work(
    grid: np.ndarray,
    places: np.ndarray,
    pheromone: np.ndarray,
    occupied: np.ndarray,
    ants: np.ndarray,
    headings: np.ndarray,
    loads: np.ndarray,
    state: np.ndarray,
    points: np.ndarray,
    alpha: float,
    threshold: float,
    eager: bool,
    response: np.ndarray,
    cycles: int,
    finish: bool,
) -> None:
    side, odds = len(grid), np.empty(8)
    for _ in range(cycles):
        # Evaporation is one factor for the whole grid, multiplied in only when a cycle ends.
        left = 1.0
        for _ in range(CYCLE):
            for ant in range(len(ants)):
                row, column, item = ants[ant, 0], ants[ant, 1], loads[ant]
                occupied[row, column] = EMPTY
                if eager and item == EMPTY:
                    target = below(state, len(points))
                    if occupied[places[target, 0], places[target, 1]] == EMPTY:
                        row, column = places[target, 0], places[target, 1]
                else:
                    speed = SLOWEST + below(state, FASTEST - SLOWEST + 1)
                    for way in range(8):
                        down, across = _ahead(row, column, way, speed, side)
                        level = int(min(pheromone[down, across] * left / SMELLS[1], len(SMELLS) - 1))
                        free = occupied[down, across] == EMPTY
                        odds[way] = free * response[level] * TURNS[(way - headings[ant]) & 7]
                    way = roulette(state, odds)
                    if way >= 0:
                        headings[ant] = way
                        row, column = _ahead(row, column, way, speed, side)
                occupied[row, column], ants[ant, 0], ants[ant, 1] = ant, row, column
                pheromone[row, column] += DEPOSIT * (1 + _crowd(grid, row, column)) / left

                lying = grid[row, column]
                if item != EMPTY:
                    places[item, 0], places[item, 1] = row, column
                if (item == EMPTY) == (lying == EMPTY):
                    continue
                fit = _fit(grid, points, max(item, lying), row, column, alpha, eager)
                if uniform(state) < _chance(item == EMPTY, fit, threshold, eager):
                    grid[row, column], loads[ant] = item, lying
            left *= 1 - EVAPORATION
        for row in range(side):
            for column in range(side):
                pheromone[row, column] *= left
    if finish:
        for ant in range(len(ants)):
            if loads[ant] != EMPTY:
                put_down(grid, places, loads[ant], ants[ant, 0], ants[ant, 1], state)
                loads[ant] = EMPTY


@kernel
def _global_fit(grid: np.ndarray, points: np.ndarray, alpha: float) -> float:
    total = 0.0
    for row in range(len(grid)):
        for column in range(len(grid)):
            if grid[row, column] != EMPTY:
                total += _fit(grid, points, grid[row, column], row, column, alpha, False)
    return total
