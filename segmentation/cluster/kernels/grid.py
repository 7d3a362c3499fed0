"""The torus on which ants sort objects. A grid is a (side, side) int32 array of object numbers."""

import numpy as np

from segmentation.cluster.kernels.centres import squared_distance
from segmentation.cluster.kernels.compiled import helper, kernel
from segmentation.cluster.kernels.randomness import below
from segmentation.cluster.kernels.rows import Objects

EMPTY = -1
# The eight headings, clockwise, so that a difference of one is a turn of 45 degrees.
DOWN = np.array([-1, -1, 0, 1, 1, 1, 0, -1])
ACROSS = np.array([0, 1, 1, 1, 0, -1, -1, -1])


@helper
def wrap(position: int, side: int) -> int:
    """Bring a coordinate that is less than one side astray back onto the torus."""
    return position + side * ((position < 0) - (position >= side))


@helper
def free_cell(grid: np.ndarray, state: np.ndarray) -> tuple[int, int]:
    while True:
        row, column = below(state, len(grid)), below(state, len(grid))
        if grid[row, column] == EMPTY:
            return row, column


def scatter(count: int, side: int, state: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A grid with `count` things on random cells of their own, and their (row, column) places."""
    if count >= side * side:
        raise ValueError(f"A grid of side {side} is too small for {count} objects or ants.")
    grid, places = np.full((side, side), EMPTY, np.int32), np.empty((count, 2), np.int32)
    _scatter(grid, places, state)
    return grid, places


@kernel
def _scatter(grid: np.ndarray, places: np.ndarray, state: np.ndarray) -> None:
    for thing in range(len(places)):
        row, column = free_cell(grid, state)
        grid[row, column] = thing
        places[thing, 0], places[thing, 1] = row, column


@helper
def likeness(
    grid: np.ndarray, points: np.ndarray, item: int, row: int, column: int, reach: int, alpha: float
) -> tuple[float, float]:
    """The sum and the least of 1 - distance / alpha, from `item` to the objects within `reach` of a cell."""
    side, total, least = len(grid), 0.0, 1.0
    for down in range(-reach, reach + 1):
        line = wrap(row + down, side)
        for across in range(-reach, reach + 1):
            other = grid[line, wrap(column + across, side)]
            if other != EMPTY and other != item:
                term = 1 - np.sqrt(squared_distance(points, item, points, other)) / alpha
                total += term
                least = min(least, term)
    return total, least


@helper
def put_down(
    grid: np.ndarray, places: np.ndarray, item: int, row: int, column: int, state: np.ndarray
) -> None:
    """Leave `item` on this cell or, if it is taken, on the first free one of a random walk from it."""
    while grid[row, column] != EMPTY:
        heading = below(state, 8)
        row, column = wrap(row + DOWN[heading], len(grid)), wrap(column + ACROSS[heading], len(grid))
    grid[row, column] = item
    places[item, 0], places[item, 1] = row, column


@kernel
def find_heaps(grid: np.ndarray, places: np.ndarray, points: np.ndarray, link: float) -> np.ndarray:
    """Number the heaps: objects on touching cells belong together if they are within `link`."""
    heaps, stack = np.empty(len(points), np.int64), np.empty(len(points), np.int64)
    for item in range(len(points)):
        heaps[item] = EMPTY
    count = 0
    for first in range(len(points)):
        if heaps[first] != EMPTY:
            continue
        heaps[first], stack[0], depth = count, first, 1
        while depth:
            depth -= 1
            item = stack[depth]
            for heading in range(8):
                row = wrap(places[item, 0] + DOWN[heading], len(grid))
                other = grid[row, wrap(places[item, 1] + ACROSS[heading], len(grid))]
                unclaimed = other != EMPTY and heaps[other] == EMPTY
                if unclaimed and squared_distance(points, item, points, other) <= link * link:
                    heaps[other], stack[depth] = count, other
                    depth += 1
        count += 1
    return heaps


def typical_distance(objects: Objects, quantile: float, seed: int) -> float:
    """A quantile of the distances between random pairs of different objects; 1 if all are alike."""
    first, second = objects.points[np.random.default_rng(seed).integers(len(objects.points), size=(2, 1000))]
    squares = np.sort(((first - second) ** 2).sum(axis=1))
    squares = squares[squares > 0]
    return float(squares[int(quantile * (len(squares) - 1))] ** 0.5) if len(squares) else 1.0
