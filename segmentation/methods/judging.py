"""Separation and stability for any method, also one that uses categories or passes over empty cells."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from segmentation.methods.catalogue import METHODS
from segmentation.methods.categories import Category
from segmentation.methods.fitting import Clustering, cluster_rows
from segmentation.methods.sampling import fingerprints, first_distinct
from segmentation.quality import Quality, assess
from segmentation.settings import SegmentSettings
from segmentation.text import UserError

MAX_LEVELS = 30  # rarer levels of a category share no column of the yardstick


def yardstick(X: np.ndarray, categories: pd.DataFrame | None) -> np.ndarray:
    """The rows as plain numbers, so that all methods are measured in one space whatever their metric.

    An empty cell lies at its column's median, and two different levels of a category lie 1 apart.
    """
    parts = [np.where(np.isnan(X), np.nanmedian(X, axis=0), X) if np.isnan(X).any() else X]
    for _, column in [] if categories is None else categories.items():
        category = Category.of(column)
        codes = category.codes(column)
        if category.scale == "nominal":
            levels, counts = np.unique(codes[~np.isnan(codes)], return_counts=True)
            parts.append(
                (codes[:, None] == levels[np.argsort(-counts, kind="stable")[:MAX_LEVELS]]) * 0.5**0.5
            )
        else:
            parts.append(np.nan_to_num(codes / max(1, len(category.levels) - 1), nan=0.5)[:, None])
    return np.hstack(parts) if len(parts) > 1 else parts[0]


def judge(
    clustering: Clustering,
    X: np.ndarray,
    settings: SegmentSettings,
    weights: np.ndarray | None = None,
    categories: pd.DataFrame | None = None,
) -> Quality:
    """Assess what `cluster_rows` gave for these arguments. A number that was searched for is held fixed."""
    space = yardstick(X, categories)
    known = None if space is X else pd.Series(np.arange(len(X)), fingerprints(space)).groupby(level=0).first()
    count = clustering.classifier.n_clusters
    told = not METHODS[settings.method].finds_number or (
        "segments" in settings.model_fields_set and settings.segments != "auto"
    )

    def original(rows: np.ndarray) -> tuple[np.ndarray, pd.DataFrame | None]:
        if known is None:
            return rows, None
        positions = known.loc[fingerprints(rows)].to_numpy()
        return X[positions], None if categories is None else categories.iloc[positions]

    def refit(rows: np.ndarray, row_weights: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
        # A resample of a small table may have lost some of its distinct rows.
        segments = len(first_distinct(rows, max(count, 2)))
        again = settings.model_copy(update={"segments": segments}) if told else settings
        numbers, words = original(rows)
        try:
            classifier = cluster_rows(numbers, again, row_weights, words).classifier
        except UserError:  # it found nothing this time, which is as unstable as a method can be
            return lambda others: np.zeros(len(others), dtype=int)
        return lambda others: classifier.assign(*original(others)).labels

    return assess(space, weights, clustering.labels, refit, settings.seed)
