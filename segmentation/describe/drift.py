"""How far this month's customers are from those that the model was fitted on.

The measure is the population stability index: the sum over bins of (p - q) ln(p / q).
"""

from collections.abc import Iterable

import numpy as np
from pydantic import BaseModel

LARGE_DRIFT = 0.25  # the customary line in credit scoring
SAMPLE = 100_000  # decile shares are known to a tenth of a percent by then


class Baseline(BaseModel, frozen=True):
    """Decile edges of each standardised attribute, and how many customers fell between them."""

    edges: list[list[float]]
    counts: list[list[int]]
    segment_sizes: list[int]


def baseline(X: np.ndarray, segment: np.ndarray) -> Baseline:
    columns = _sample(X)
    edges = [np.unique(np.quantile(column, np.arange(1, 10) / 10)) for column in columns]
    return Baseline(
        edges=[edge.tolist() for edge in edges],
        counts=[_histogram(column, edge).tolist() for column, edge in zip(columns, edges, strict=True)],
        segment_sizes=np.bincount(segment).tolist(),
    )


def drift(then: Baseline, X: np.ndarray, attributes: Iterable[str], segment: np.ndarray) -> dict[str, float]:
    """The index of each of X's `attributes`, and under "segments" that of the segments' sizes."""
    indexes = {
        attribute: _stability_index(np.array(counts), _histogram(column, np.array(edges)))
        for attribute, column, edges, counts in zip(
            attributes, _sample(X), then.edges, then.counts, strict=True
        )
    }
    sizes = np.bincount(segment, minlength=len(then.segment_sizes))
    return indexes | {"segments": _stability_index(np.array(then.segment_sizes), sizes)}


def _sample(X: np.ndarray) -> np.ndarray:
    """Each attribute's values, sorted."""
    return np.sort(np.ascontiguousarray(X[:: -(-len(X) // SAMPLE)].T))


def _histogram(ordered: np.ndarray, edges: np.ndarray) -> np.ndarray:
    return np.diff(np.searchsorted(ordered, edges, side="right"), prepend=0, append=len(ordered))


def _stability_index(then: np.ndarray, now: np.ndarray) -> float:
    # Half a customer in every bin keeps an empty one from making the index infinite.
    p, q = ((counts + 0.5) / (counts + 0.5).sum() for counts in (then, now))
    return float(((p - q) * np.log(p / q)).sum())
