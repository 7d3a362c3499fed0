"""What the dashboard's pictures are drawn from: counts and samples of a Report, never every customer."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from etl.report.report import Report
from etl.store import Run, Store
from segmentation.attributes import attribute
from segmentation.describe.profiles import WHOLE_BOOK, ratio
from segmentation.methods import AttributeGroups, Comparison, compare_methods, group_attributes
from segmentation.model import categories, weigh
from segmentation.status import CLOSED, NEW, counted
from segmentation.text import Text

if TYPE_CHECKING:
    from segmentation.cluster.gcbp import History

MAP_CUSTOMERS = 1_500
SAMPLE = 20_000
SEGMENTS_WEIGHED = (2, 12)


def standing(report: Report, number: int) -> dict[str, float]:
    """How far a segment's means lie from the book's, in standard deviations of the figures themselves.

    The model's own scale would not do: a segment can be above the mean in yuan and below it in logarithms.
    """
    attributes = report.run.month.attributes
    customers = report.customers([*(own.column for own in attributes.values()), "segment"])
    is_customer, lead = counted(customers["segment"]), report.table.loc[number] - report.table.loc[WHOLE_BOOK]
    return {
        name: np.nan_to_num(lead[f"{name}_mean"] / (customers[own.column][is_customer].std(ddof=0) or 1))
        for name, own in attributes.items()
    }


def distribution(report: Report, name: str) -> pd.DataFrame:
    """The share of each segment, and of WHOLE_BOOK (columns), in each of the attribute's bands (rows).

    A band includes its lower edge. The first row is below the first edge.
    """
    column, edges = (own := report.run.month.attributes[name]).column, own.bands
    customers = report.customers([column, "segment"])
    values, width = customers[column].to_numpy(), CLOSED + 1
    band = sum((values >= edge).view(np.int8) for edge in edges)
    cells = np.asarray(band, np.intp) * width + customers["segment"].to_numpy()
    counts = np.bincount(cells[~np.isnan(values)], minlength=(len(edges) + 1) * width).reshape(-1, width)
    counts[:, CLOSED] = 0
    counts[:, WHOLE_BOOK] = counts.sum(axis=1)
    return pd.DataFrame(ratio(counts, counts.sum(axis=0)))[[*report.segments, WHOLE_BOOK]]


@dataclass(frozen=True)
class CustomerMap:
    points: pd.DataFrame  # across, up, khh, segment, zczz2, jjgx
    axes: list[list[str]]  # for across and for up, the attributes that count most


def customer_map(report: Report) -> CustomerMap:
    """A sample on the first two principal components. Small segments get more than their share of it."""
    segments = report.customers(["segment"])["segment"]
    members = [
        segments.index[segments.to_numpy() == number] for number in report.segments if number != CLOSED
    ]
    shares = np.sqrt([len(rows) for rows in members])
    quotas = np.ceil(MAP_CUSTOMERS * shares / shares.sum()).astype(int)
    rows = np.concatenate([own[_spread(len(own), n)] for own, n in zip(members, quotas, strict=True)])
    sample = report.store.customers(report.run, ["khh", *report.run.month.profile_columns]).take(rows)
    X = report.model.scaling.transform(sample, report.run.years)
    X -= X.mean(axis=0)
    directions = np.linalg.eigh(X.T @ X).eigenvectors.T[::-1][:2]
    directions *= np.sign([direction[np.abs(direction).argmax()] for direction in directions])[:, None]
    across, up = directions @ X.T
    names = report.model.attributes
    return CustomerMap(
        sample[["khh", "segment", "zczz2", "jjgx"]].assign(across=across, up=up),
        [[names[i] for i in np.argsort(-d)[:3] if d[i] > 0.6 * d.max()] for d in directions],
    )


@dataclass(frozen=True)
class Sample:
    """At most SAMPLE established customers of the whole book, standardised as the model does it."""

    customers: pd.DataFrame
    X: np.ndarray
    weights: np.ndarray

    def segments_near(self, points: np.ndarray) -> np.ndarray:
        """The segment of the customer nearest each point, which holds whatever method drew the segments."""
        lengths = (self.X**2).sum(axis=1)
        return self.customers["segment"].to_numpy()[[(lengths - 2 * self.X @ p).argmin() for p in points]]


def _sample(store: Store, run: Run) -> Sample:
    model, everyone = (
        store.model(run.model_id),
        store.customers(run, [*run.month.profile_columns, "khzl", "jyfs"]),
    )
    assert model is not None
    established = np.flatnonzero(~everyone["segment"].isin([NEW, CLOSED]))
    rows = established if len(established) else np.arange(len(everyone))
    customers = everyone.take(rows[_spread(len(rows), SAMPLE)])
    return Sample(customers, model.scaling.transform(customers, run.years), weigh(customers, model.settings))


def ants_at_work(report: Report) -> tuple[History, np.ndarray]:
    """One colony sorting this run's customers, condensed into objects, and the segment of each object."""
    from segmentation.cluster.gcbp import watch

    sample = _sample(report.store, report.run)
    history = watch(sample.X, sample.weights, seed=report.model.settings.seed)
    return history, sample.segments_near(history.objects.points)


def representatives(report: Report) -> pd.DataFrame:
    """The standardised attributes and the segment of each representative, in the order of an ant tour.

    A method that has no representatives shows its segments' centres.
    """
    from segmentation.cluster.tours import like_beside_like

    model = report.model
    points = np.array(model.representatives or list(model.centres.values()))
    segments = (
        _sample(report.store, report.run).segments_near(points)
        if model.representatives
        else list(model.centres)
    )
    table = pd.DataFrame(points, columns=model.attributes).assign(segment=segments)
    return table.take(like_beside_like(points)).reset_index(drop=True)


def evidence(report: Report) -> list[dict[str, Any]]:
    """What spoke for the number of segments or, where the user set it, what a search would say."""
    from segmentation.cluster.combined import cluster

    model = report.model
    if model.evidence:
        return model.evidence
    sample, (low, high) = _sample(report.store, report.run), SEGMENTS_WEIGHED
    reach = (low, max(high, len(model.numbers) + 2))
    return cluster(sample.X, sample.weights, "auto", k_range=reach, seed=model.settings.seed).evidence


def attribute_groups(report: Report) -> AttributeGroups:
    titles = [attribute(name).title for name in report.model.attributes]
    return group_attributes(_sample(report.store, report.run).X, titles)


def compare(store: Store, run: Run, methods: Sequence[str], progress: Callable[[Text], None]) -> Comparison:
    """Each method on the same sample of a run. Each is asked for as many segments as it has."""
    sample, model = _sample(store, run), store.model(run.model_id)
    assert model is not None
    settings = model.settings.model_copy(update={"segments": len(model.numbers), "parameters": {}})
    words = categories(sample.customers, settings)
    return compare_methods(sample.X, methods, settings, sample.weights, words, progress=progress)


def _spread(count: int, most: int) -> np.ndarray:
    """Up to `most` of `count` positions, the same every time."""
    return np.sort(np.random.default_rng(0).choice(count, min(count, most), replace=False))
