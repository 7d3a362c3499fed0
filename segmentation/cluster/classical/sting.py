"""STING (Wang, Yang and Muntz): regions of dense cells in a hierarchy of grids."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.decomposition import PCA
from sklearn.utils.validation import validate_data

MAX_AXES = 3  # in more dimensions nearly every cell is empty
MAX_LAYERS = 20  # a cell's three coordinates then fit one 64-bit number
STEP = 0.95  # from one cell size that is tried to the next
COVERED = 0.6  # cells are too small when fewer of the rows than this are in regions


@dataclass(eq=False, repr=False, kw_only=True)
class STING(ClusterMixin, BaseEstimator):
    """Clusters are regions of touching dense cells in the bottom layer. Other rows are labelled -1.

    Each layer halves the cells of the one above. The query goes down from the root and opens only cells
    that hold enough rows; the counts are exact, so no confidence interval is needed. More than three
    columns are reduced to three principal axes (our addition).

    Parameters
    ----------
    cell_size : float or None, default=None
        The side of a bottom cell. With None a range of sizes is tried, and the number of regions that most
        of them give is taken (our addition).
    min_count : int, default=3
        A cell with this many rows is dense.
    min_cluster_share : float, default=0.01
        A region with less than this share of the rows is no cluster.
    """

    cell_size: float | None = None
    min_count: int = 3
    min_cluster_share: float = 0.01

    def fit(self, X: ArrayLike, y: None = None) -> STING:
        points = validate_data(self, X, dtype=np.float64, ensure_min_samples=2)
        if self.min_count < 1 or not 0 <= self.min_cluster_share < 1:
            raise ValueError("min_count must be at least 1, and min_cluster_share from 0 to below 1")
        if points.shape[1] > MAX_AXES:
            points = PCA(min(MAX_AXES, len(points)), svd_solver="covariance_eigh").fit_transform(points)
        points = points - points.min(axis=0)
        extent = float(points.max()) or 1.0
        finest = extent / 2 ** (MAX_LAYERS - 1)
        if self.cell_size is not None and not self.cell_size >= finest:
            raise ValueError(f"cell_size must be at least {finest:g} for these rows, got {self.cell_size}")

        self.cell_size_ = self.cell_size or self._choose_size(points, extent, finest)
        self.labels_ = self._regions(points, self.cell_size_)
        return self

    def _regions(self, points: np.ndarray, size: float) -> np.ndarray:
        cells = (points / size).astype(np.int64)
        dense = in_dense_cells(cells, self.min_count)
        labels = np.full(len(points), -1)
        if not len(dense):
            return labels
        regions = connect(cells[dense])
        large = np.bincount(regions) >= self.min_cluster_share * len(points)
        labels[dense] = np.where(large, np.cumsum(large) - 1, -1)[regions]
        return labels

    def _choose_size(self, points: np.ndarray, extent: float, finest: float) -> float:
        size, sizes_giving = extent, defaultdict(list)
        while (size := STEP * size) > finest:
            labels = self._regions(points, size)
            if np.mean(labels >= 0) < COVERED:
                break
            sizes_giving[labels.max() + 1].append(size)
        sizes = max(
            (sizes for count, sizes in sizes_giving.items() if count > 1), key=len, default=[2 * extent]
        )
        return sizes[len(sizes) // 2]


def in_dense_cells(cells: np.ndarray, min_count: int) -> np.ndarray:
    """Positions of the rows whose bottom cell is dense, given each row's cell as whole coordinates."""
    relevant = np.arange(len(cells))
    for layer in range(int(cells.max()).bit_length(), -1, -1):
        relevant = relevant[_cell_counts(cells[relevant] >> layer) >= min_count]
    return relevant


def connect(cells: np.ndarray) -> np.ndarray:
    """Each row's region: cells that share a side or a corner belong to one."""
    occupied, cell_of = np.unique(cells, axis=0, return_inverse=True)
    first, second = KDTree(occupied).query_pairs(1, p=np.inf, output_type="ndarray").T
    touching = coo_array((np.ones(len(first)), (first, second)), shape=(len(occupied),) * 2)
    return connected_components(touching, directed=False)[1][cell_of]


def _cell_counts(cells: np.ndarray) -> np.ndarray:
    """For each row, how many rows its cell holds."""
    keys = (cells << MAX_LAYERS * np.arange(cells.shape[1])).sum(axis=1)
    _, cell_of, counts = np.unique(keys, return_inverse=True, return_counts=True)
    return counts[cell_of]
