"""What a method is given and what it hands back."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from segmentation.cluster.measures import Measure


@dataclass(frozen=True)
class Task:
    points: np.ndarray  # (rows, columns): every row, or a sample drawn by weight
    weights: np.ndarray | None  # None for a sample, which already reflects them
    segments: int | None  # None: the method is to find the number
    search: tuple[int, int]
    measure: Measure
    seed: int
    thesis: bool

    def dissimilarities(self) -> np.ndarray:
        """The full square matrix, so only for a sample."""
        matrix = self.measure.between(self.points, self.points)
        np.fill_diagonal(matrix, 0)
        return matrix


@dataclass(frozen=True)
class Found:
    prototypes: np.ndarray  # centres, or points that outline the clusters
    labels: np.ndarray  # one for each prototype; below 0 is noise
    representatives: np.ndarray | None = None
    evidence: list[dict[str, Any]] = field(default_factory=list)
    objects: int | None = None  # how many the method condensed the rows to, if it did

    @classmethod
    def centres(cls, centres: np.ndarray, **rest: Any) -> Found:
        return cls(np.asarray(centres, dtype=float), np.arange(len(centres)), **rest)

    @property
    def n_clusters(self) -> int:
        return len(np.unique(self.labels[self.labels >= 0]))
