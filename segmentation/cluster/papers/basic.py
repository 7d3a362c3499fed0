"""Deneubourg's basic model: ants on a grid lift isolated objects and leave them among their like."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from segmentation.cluster.kernels.centres import squared_distance
from segmentation.cluster.kernels.compiled import kernel
from segmentation.cluster.kernels.grid import ACROSS, DOWN, EMPTY, put_down, scatter, wrap
from segmentation.cluster.kernels.randomness import below, uniform
from segmentation.cluster.kernels.rows import Objects
from segmentation.cluster.papers.heaps import HeapClusterer, Likeness, read_heaps
from segmentation.cluster.parameters import check_count, check_number

STEPS_PER_OBJECT = 8_000
LEAST_DROP = 0.001  # or an ant would carry for ever an object that has no like


class Floor(NamedTuple):
    """The torus and all that is on it."""

    grid: np.ndarray  # (side, side) object numbers
    places: np.ndarray  # (n, 2) where each object lies, or last lay
    ants: np.ndarray  # (n_ants, 3) row, column, load
    points: np.ndarray  # (n, d)
    alphas: np.ndarray  # (n,)


@dataclass(eq=False, repr=False, kw_only=True)
class BasicAnts(HeapClusterer):
    """Objects are alike or not, by `alpha`; f is the share of the eight cells around that hold a like one.

    Parameters
    ----------
    alpha : float or None, default=None
        The distance at which objects stop being alike. None gives each object its own, from the data.
    k1 : float, default=0.1
        An ant lifts an object with probability (k1 / (k1 + f))**2.
    k2 : float, default=0.3
        An ant leaves its load with probability (f / (k2 + f))**2.
    n_ants : int, default=10
        How many ants share the grid.
    n_rounds : int or None, default=None
        In a round each ant takes one step. None gives 8,000 steps for each object.
    grid_side : int or None, default=None
        In cells. None gives about eight cells for each object.
    join : bool, default=True
        Whether heaps of one kind are joined. If False, each heap that the ants leave is a cluster.
    max_objects : int, default=1000
        A table with more distinct rows is condensed or sampled to this many.
    random_state : int, RandomState or None, default=None
        An integer gives the same result on every run.

    Attributes
    ----------
    places_ : (n_objects_, 2), each object's final row and column. The others are those of `HeapClusterer`.
    """

    k1: float = 0.1
    k2: float = 0.3
    n_ants: int = 10
    n_rounds: int | None = None
    grid_side: int | None = None

    def _gather(self, objects: Objects, likeness: Likeness, state: np.ndarray) -> np.ndarray:
        count, n_ants = self.n_objects_, check_count(self.n_ants, "n_ants", 1, 10_000)
        n_rounds = STEPS_PER_OBJECT * count // n_ants + 1 if self.n_rounds is None else self.n_rounds
        side = int((8 * count) ** 0.5) + 3 if self.grid_side is None else self.grid_side
        grid, self.places_ = scatter(count, check_count(side, "grid_side", 3, 2_000), state)
        ants = np.full((n_ants, 3), EMPTY)
        ants[:, :2] = np.random.default_rng(state).integers(side, size=(n_ants, 2))
        floor = Floor(grid, self.places_, ants, objects.points, likeness.alphas)
        k1, k2 = check_number(self.k1, "k1", 1e-9, 1), check_number(self.k2, "k2", 1e-9, 1)
        self._sort(floor, check_count(n_rounds, "n_rounds"), k1, k2, state)
        return read_heaps(self.places_, 1.5, likeness, torus=side)

    def _sort(self, floor: Floor, n_rounds: int, k1: float, k2: float, state: np.ndarray) -> None:
        sort_basic(floor, n_rounds, k1, k2, state)


@kernel
def sort_basic(floor: Floor, n_rounds: int, k1: float, k2: float, state: np.ndarray) -> None:
    """Each round, each ant may lift or leave an object, and then steps to a random neighbouring cell."""
    grid, places, ants, points, alphas = floor
    side, around = len(grid), np.empty(9, np.uint32)
    chances = np.empty((2, 9))  # of lifting and of leaving, by the number of like neighbours
    for alike in range(9):
        f = alike / 8
        chances[0, alike], chances[1, alike] = (k1 / (k1 + f)) ** 2, max((f / (k2 + f)) ** 2, LEAST_DROP)
    for _ in range(n_rounds):
        for ant in range(len(ants)):
            row, column, load = ants[ant, 0], ants[ant, 1], ants[ant, 2]
            here = grid[row, column]
            if (load == EMPTY) != (here == EMPTY):
                # Listing the neighbours first avoids eight branches that cannot be predicted.
                item, count, alike = max(load, here), 0, 0
                for heading in range(8):
                    other = grid[wrap(row + DOWN[heading], side), wrap(column + ACROSS[heading], side)]
                    around[count] = other
                    count += other != EMPTY
                for k in range(count):
                    alike += squared_distance(points, item, points, around[k]) < alphas[item] ** 2
                if uniform(state) < chances[int(load != EMPTY), alike]:
                    ants[ant, 2], grid[row, column] = here, load
                    places[item, 0], places[item, 1] = row, column
            heading = below(state, 8)
            ants[ant, 0] = wrap(row + DOWN[heading], side)
            ants[ant, 1] = wrap(column + ACROSS[heading], side)
    for ant in range(len(ants)):
        if ants[ant, 2] != EMPTY:
            put_down(grid, places, ants[ant, 2], ants[ant, 0], ants[ant, 1], state)
