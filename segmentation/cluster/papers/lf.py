"""Lumer and Faieta's ants: the basic model with graded likeness, speeds, memory and impatience."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from segmentation.cluster.kernels.centres import squared_distance
from segmentation.cluster.kernels.compiled import helper, kernel
from segmentation.cluster.kernels.grid import ACROSS, DOWN, EMPTY, likeness, put_down, wrap
from segmentation.cluster.kernels.randomness import below, uniform
from segmentation.cluster.papers.basic import BasicAnts, Floor
from segmentation.cluster.parameters import check_count


class Habits(NamedTuple):
    k1: float
    k2: float
    max_speed: int
    memory: int
    patience: int


@dataclass(eq=False, repr=False, kw_only=True)
class LumerFaieta(BasicAnts):
    """LF: f is the sum of 1 - distance / alpha over the 3 x 3 cells, divided by nine.

    Parameters
    ----------
    alpha : float or None, default=None
        The distance at which objects stop being alike. None gives each object its own, from the data.
    k1 : float, default=0.05
        An ant lifts an object with probability (k1 / (k1 + f))**2.
    k2 : float, default=0.15
        An ant leaves its load with probability 2 f where f is below k2, and otherwise surely.
    max_speed : int, default=6
        The ants' speeds run from one cell a step to this many.
    memory : int, default=16
        A laden ant heads for the most similar of this many objects that it left last.
    patience : int, default=500
        After so many idle steps an ant lifts whatever it meets, even from a heap, or gives up its load.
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
    """

    _kin = 1 / 4  # these ants build broad heaps, which a looser kinship would chain together

    k1: float = 0.05
    k2: float = 0.15
    max_speed: int = 6
    memory: int = 16
    patience: int = 500

    def _sort(self, floor: Floor, n_rounds: int, k1: float, k2: float, state: np.ndarray) -> None:
        max_speed = min(check_count(self.max_speed, "max_speed"), len(floor.grid) - 1)
        memory, patience = (
            check_count(self.memory, "memory", 0, 1_000),
            check_count(self.patience, "patience"),
        )
        sort_lf(floor, n_rounds, Habits(k1, k2, max_speed, memory, patience), state)


@helper
def _stride(start: int, goal: int, speed: int, side: int) -> int:
    """Up to `speed` cells toward `goal`, the shorter way round."""
    gap = wrap(goal - start + side // 2, side) - side // 2
    return wrap(start + max(-speed, min(speed, gap)), side)


@kernel
def sort_lf(floor: Floor, n_rounds: int, rules: Habits, state: np.ndarray) -> None:
    """Each round, each ant may lift or leave an object, and then moves: toward its goal if it has one."""
    grid, places, ants, points, alphas = floor
    side, n_ants = len(grid), len(ants)
    recalled = np.empty((n_ants, rules.memory), np.int64)  # the objects that each ant left last, as a ring
    drops, idle, goals = np.empty(n_ants, np.int64), np.empty(n_ants, np.int64), np.empty(n_ants, np.int64)
    speeds = np.empty(n_ants, np.int64)
    for ant in range(n_ants):
        drops[ant], idle[ant], goals[ant], speeds[ant] = 0, 0, EMPTY, 1 + ant % rules.max_speed
    for _ in range(n_rounds):
        for ant in range(n_ants):
            row, column, load, speed = ants[ant, 0], ants[ant, 1], ants[ant, 2], speeds[ant]
            here = grid[row, column]
            idle[ant] += 1
            if (load == EMPTY) != (here == EMPTY):
                item = max(load, here)
                # Fast ants are less choosy: they sort coarsely, and slow ants finely.
                alpha = alphas[item] * (1 + (speed - 1) / rules.max_speed)
                f = max(0.0, likeness(grid, points, item, row, column, 1, alpha)[0] / 9)
                pick, drop = (rules.k1 / (rules.k1 + f)) ** 2, 2 * f if f < rules.k2 else 1.0
                if uniform(state) < (pick if load == EMPTY else drop) or idle[ant] > rules.patience:
                    ants[ant, 2], grid[row, column] = here, load
                    idle[ant], goals[ant] = 0, EMPTY
                    if load == EMPTY:
                        least = alpha * alpha
                        for slot in range(min(drops[ant], rules.memory)):
                            square = squared_distance(points, item, points, recalled[ant, slot])
                            if square < least and recalled[ant, slot] != item:
                                least, goals[ant] = square, recalled[ant, slot]
                    else:
                        places[item, 0], places[item, 1] = row, column
                        if rules.memory:
                            recalled[ant, drops[ant] % rules.memory] = item
                            drops[ant] += 1
            goal = goals[ant]
            if goal == EMPTY:
                heading, cells = below(state, 8), 1 + below(state, speed)
                ants[ant, 0] = wrap(row + cells * DOWN[heading], side)
                ants[ant, 1] = wrap(column + cells * ACROSS[heading], side)
            else:
                ants[ant, 0] = _stride(row, places[goal, 0], speed, side)
                ants[ant, 1] = _stride(column, places[goal, 1], speed, side)
                if ants[ant, 0] == places[goal, 0] and ants[ant, 1] == places[goal, 1]:
                    goals[ant] = EMPTY
    for ant in range(n_ants):
        if ants[ant, 2] != EMPTY:
            put_down(grid, places, ants[ant, 2], ants[ant, 0], ants[ant, 1], state)
