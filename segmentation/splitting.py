"""Sub-segments: GCBP→PCBP inside one segment, and whether what it finds is more than slices of one crowd."""

import numpy as np
import pandas as pd
from pydantic import BaseModel

from segmentation.attributes import attribute, quoted_as
from segmentation.describe.explanation import standing
from segmentation.describe.rules import Rule, find_rules
from segmentation.groups import labelled
from segmentation.methods import Classifier, cluster_rows, judge
from segmentation.model import Model, weigh
from segmentation.revenue import revenue
from segmentation.scaling import Scaling, fit_scaling
from segmentation.settings import SegmentSettings
from segmentation.text import Text, UserError, joined, same

PARTS = (2, 6)
LEAST_CUSTOMERS = 100
STEADY = 0.75  # the customary line for a mean Jaccard overlap
VALLEY = 0.7  # between two real groups, customers thin out to less than this share of the lesser peak
NOTABLE = 0.4  # standard deviations from the segment's mean

TOO_FEW = Text(
    "{number} 号客群只有 {count:,} 位客户，至少要有 {least} 位才能细分。",
    "Segment {number} has {count:,} customers, and a split needs {least}.",
)
NO_SEGMENT = Text(
    "不能细分 {number} 号客群。可以细分的有：{numbers}。",
    "Segment {number} cannot be split. These can: {numbers}.",
)


class Part(BaseModel, frozen=True):
    """Measured in the month of the split."""

    name: Text
    leads: dict[str, float]  # what marks it out, in standard deviations from its segment's mean
    rule: Rule  # within the segment
    stability: float
    is_apart: bool  # customers thin out between it and every other part

    @property
    def is_real(self) -> bool:
        return self.is_apart and self.stability >= STEADY


class Split(BaseModel, frozen=True):
    period: str
    scaling: Scaling
    classifier: Classifier
    parts: dict[str, Part]  # such as "4.1", the most valuable first
    of_cluster: list[str]

    @property
    def is_real(self) -> bool:
        return any(part.is_real for part in self.parts.values())

    def place(self, customers: pd.DataFrame, years: float) -> np.ndarray:
        clusters = self.classifier.assign(self.scaling.transform(customers, years)).labels
        return np.array(self.of_cluster)[clusters]


def split_segment(customers: pd.DataFrame, model: Model, number: int, years: float, period: str) -> Split:
    """`customers` are a month's, as the model placed them. The segment is standardised afresh."""
    if number not in model.numbers:
        raise UserError(NO_SEGMENT.format(number=number, numbers=", ".join(map(str, sorted(model.numbers)))))
    own = customers[customers["segment"] == number]
    if len(own) < LEAST_CUSTOMERS:
        raise UserError(TOO_FEW.format(number=number, count=len(own), least=LEAST_CUSTOMERS))
    settings = SegmentSettings(segments="auto", seed=model.settings.seed)
    scaling = fit_scaling(own, "business", model.settings.attribute_weights, years, model.scaling.market)
    X, weights = scaling.transform(own, years), weigh(own, model.settings)
    clustering = cluster_rows(X, settings, weights, search=PARTS)
    clusters, stability = clustering.labels, judge(clustering, X, settings, weights).stability

    by_value = np.argsort(-np.bincount(clusters, revenue(own)) / np.bincount(clusters), kind="stable")
    keys = {int(cluster): f"{number}.{place}" for place, cluster in enumerate(by_value, 1)}
    quoted = [quoted_as(name, bool(scaling.market)) for name in scaling.columns]
    figures = {name: own[attribute(name).column].to_numpy(float) for name in quoted}
    rules = find_rules(
        {name: figures[name] for name, c in zip(quoted, scaling.columns.values(), strict=True) if c.weight},
        clusters,
    )
    deviations = standing(X, quoted, clusters)
    parts: dict[str, Part] = {}
    for cluster, key in keys.items():
        leads = _leads(deviations[cluster], figures, clusters == cluster)
        parts[key] = Part(
            name=_name(leads, [part.name for part in parts.values()], key),
            leads=leads,
            rule=rules[cluster],
            stability=stability[cluster],
            is_apart=all(_is_valley(X[clusters == cluster], X[clusters == n]) for n in keys if n != cluster),
        )
    of_cluster = [keys[cluster] for cluster in sorted(keys)]
    return Split(
        period=period, scaling=scaling, classifier=clustering.classifier, parts=parts, of_cluster=of_cluster
    )


def subsegments(customers: pd.DataFrame, splits: dict[int, Split], years: float) -> pd.Categorical:
    keys = pd.Index([key for split in splits.values() for key in split.parts])
    codes = np.full(len(customers), -1)
    for number, split in splits.items():
        if (inside := customers["segment"].to_numpy() == number).any():
            codes[inside] = keys.get_indexer(split.place(customers[inside], years))
    return labelled(codes, list(keys))


def _leads(
    deviations: dict[str, float], figures: dict[str, np.ndarray], inside: np.ndarray
) -> dict[str, float]:
    """Strongest first, and only those that the medians, which a reader sees, bear out."""
    leads = {}
    for name in sorted(deviations, key=lambda name: -abs(deviations[name])):
        values = pd.Series(figures[name])
        if (
            abs(deviations[name]) >= NOTABLE
            and deviations[name] * (values[inside].median() - values.median()) > 0
        ):
            leads[name] = round(deviations[name], 2)
    return leads


def _name(leads: dict[str, float], taken: list[Text], key: str) -> Text:
    words = [attribute(name).compared(lead > 0) for name, lead in leads.items()]
    for count in range(2, max(len(words), 2) + 1):
        name = joined(words[:count]) if words else Text("接近本客群的中位数", "typical of the segment")
        if name not in taken:
            break
    else:
        name += same(f" ({key})")
    return Text(name.zh, name.en[0].upper() + name.en[1:])


def _is_valley(one: np.ndarray, other: np.ndarray) -> bool:
    """Whether customers thin out along the line between two parts' centres, by more than chance.

    Any clustering cuts one crowd into parts, and may do so stably. Only a valley shows two crowds.
    """
    start, line = one.mean(axis=0), other.mean(axis=0) - one.mean(axis=0)
    along = np.sort((np.vstack([one, other]) - start) @ line / (line @ line))
    middles = np.linspace(0, 1, 11)
    counts = np.searchsorted(along, middles + 1 / 6) - np.searchsorted(along, middles - 1 / 6)
    low = int(counts.argmin())
    peak = min(counts[: low + 1].max(), counts[low:].max())
    return bool(counts[low] < VALLEY * peak and peak - counts[low] > 3 * np.sqrt(peak + counts[low]))
