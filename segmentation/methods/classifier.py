"""What is kept of a clustering in order to place new rows: labelled prototypes and a measure."""

import os
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd
from pydantic import BaseModel

from segmentation.cluster.measures import FEW_ROWS, Measure
from segmentation.methods.categories import Category, encode
from segmentation.text import Text, UserError

PAIRS_PER_BLOCK = 2**19
MAX_BLOCK_ROWS = 2**15


class Assignment(NamedTuple):
    """For each row: its cluster, the next nearest, and how clearly it is in the first.

    Clarity is 1 - distance to its cluster / distance to the runner-up, so 0 on the border between them.
    With a single cluster, that cluster is its own runner-up and clarity is 1.
    """

    labels: np.ndarray
    runner_up: np.ndarray
    clarity: np.ndarray


class Classifier(BaseModel, frozen=True, extra="forbid"):
    """A row joins the cluster of the nearest prototype; on a tie, the lowest-numbered."""

    # For each cluster, its centre or its sample points: numbers, then category codes; None where missing.
    prototypes: list[list[list[float | None]]]
    measure: Measure = Measure()
    categories: list[Category] = []
    uses_numbers: bool = True

    @classmethod
    def of(cls, points: np.ndarray, labels: np.ndarray, **fields: object) -> Classifier:
        """From labelled points. Noise, labelled below 0, is left out, and the clusters are renumbered."""
        groups = (_completed(points[labels == label]) for label in np.unique(labels[labels >= 0]))
        prototypes = [np.where(np.isnan(group), None, group).tolist() for group in groups]  # type: ignore[call-overload]
        return cls.model_validate({"prototypes": prototypes, **fields})

    @property
    def n_clusters(self) -> int:
        return len(self.prototypes)

    def assign(self, X: np.ndarray, categories: pd.DataFrame | None = None) -> Assignment:
        """Place rows that are standardised as the fitted ones were."""
        X = np.asarray(X, dtype=float)
        return self.nearest(encode(X if self.uses_numbers else X[:, :0], categories, self.categories))

    def nearest(self, rows: np.ndarray) -> Assignment:
        """`assign` for rows whose categories are already codes."""
        points = np.array([point for group in self.prototypes for point in group], dtype=float)
        if rows.shape[1] != points.shape[1]:
            raise ValueError(f"the model has {points.shape[1]} columns, not {rows.shape[1]}")
        require_finite(rows, self.measure.name)
        groups = [slice(*ends) for ends in pairwise(np.cumsum([0, *map(len, self.prototypes)]))]
        result = Assignment(np.zeros(len(rows), int), np.zeros(len(rows), int), np.ones(len(rows)))
        # Chosen by the model and not by the rows, so that a row is rounded alike in every month.
        compiled = self.measure.name == "euclidean" and len(points) > FEW_ROWS
        step = MAX_BLOCK_ROWS if compiled else int(np.clip(PAIRS_PER_BLOCK // len(points), 1, MAX_BLOCK_ROWS))

        def distances_to_clusters(block: np.ndarray) -> np.ndarray:
            if compiled:
                from segmentation.cluster.kernels.centres import nearest

                return np.sqrt([nearest(block, points[group])[1] for group in groups])
            distances = self.measure.between(points, block)
            return np.array([distances[group].min(axis=0) for group in groups])

        def place(start: int) -> None:
            block = slice(start, start + step)
            distances = distances_to_clusters(rows[block])
            result.labels[block], first = _take_least(distances)
            result.runner_up[block], second = _take_least(distances)
            result.clarity[block] = 1 - np.divide(first, second, out=np.ones_like(first), where=second > 0)

        with ThreadPoolExecutor(min(8, os.process_cpu_count() or 1)) as pool:
            list(pool.map(place, range(0, len(rows), step)))
        return result


def require_finite(rows: np.ndarray, metric: str) -> None:
    """Only the mixed metric can pass over a missing value."""
    if np.isinf(rows).any() if metric == "mixed" else not np.isfinite(rows).all():
        raise UserError(
            Text(
                "数据中有空值或无穷大，无法计算距离。只有 mixed 度量可以跳过空值。",
                "The data has empty or infinite values. Only the mixed metric can pass over empty ones.",
            )
        )


def _completed(group: np.ndarray) -> np.ndarray:
    """A cluster's distinct points, with its commonest value in each gap.

    A prototype with gaps would be compared on fewer columns, and so attract rows that are not like it.
    """
    for column in group.T:
        gaps = np.isnan(column)
        if gaps.any() and not gaps.all():
            values, counts = np.unique(column[~gaps], return_counts=True)
            commonest = values[counts == counts.max()]
            column[gaps] = commonest[len(commonest) // 2]  # the median, where no value repeats
    return np.unique(group, axis=0)


def _take_least(distances: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each column's least entry and its place, which is then struck out."""
    places, least = distances.argmin(axis=0), distances.min(axis=0)
    distances[places, np.arange(len(least))] = np.inf
    return places, least
