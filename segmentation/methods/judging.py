"""Separation and stability for any method, also one that uses categories or passes over empty cells."""

import numpy as np
import pandas as pd

from segmentation.methods.categories import Category
from segmentation.methods.fitting import Clustering, asked_segments, cluster_rows
from segmentation.methods.quality import Quality, assess
from segmentation.methods.registry import METHODS
from segmentation.methods.sampling import first_distinct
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
    told = not METHODS[settings.method].finds_number or asked_segments(settings)

    def part(rows: np.ndarray) -> pd.DataFrame | None:
        return None if categories is None else categories.iloc[rows]

    def refit(drawn: np.ndarray, pool: np.ndarray) -> np.ndarray:
        # A resample of a small table may have lost some of its distinct rows.
        segments = len(first_distinct(space[drawn], clustering.classifier.n_clusters))
        again = settings.model_copy(update={"segments": segments}) if told else settings
        try:
            found = cluster_rows(X[drawn], again, None if weights is None else weights[drawn], part(drawn))
        except UserError:  # it found nothing this time, which is as unstable as a method can be
            return np.zeros(len(pool), dtype=int)
        return found.classifier.assign(X[pool], part(pool)).labels

    return assess(space, weights, clustering.labels, refit, settings.seed)
