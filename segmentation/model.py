"""The fitted model: plain data that puts any month's customers into the same numbered segments."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from pydantic import BaseModel, model_validator

from segmentation.attributes import ATTRIBUTES, quoted_as
from segmentation.describe.drift import Baseline, baseline
from segmentation.describe.explanation import deciding_attributes
from segmentation.describe.movement import Descent, lineage, match
from segmentation.describe.naming import Identity, name_segments
from segmentation.describe.profiles import profile
from segmentation.market import Market, assumed_market
from segmentation.methods import Classifier, Clustering, cluster_rows, judge, takes_categories
from segmentation.methods.quality import Quality
from segmentation.metrics import cluster_means, sum_of_squares
from segmentation.results import with_assumed_results
from segmentation.revenue import revenue
from segmentation.scaling import TAIL, Scaling, fit_scaling, value_weights
from segmentation.settings import SegmentSettings
from segmentation.status import fixed_numbers, set_apart
from segmentation.text import Text

CLEARLY_BETTER = 1.03  # as a ratio of sums of squares
ENOUGH_TO_FIT = 100  # established accounts


class Model(BaseModel, frozen=True):
    """Every list of standardised values in it follows the order of `attributes`."""

    settings: SegmentSettings  # a record of how it was fitted; placing a customer needs none of them
    chosen: list[str]  # the settings that the user gave; a refit inherits these
    period: str
    commission_basis: str | None
    scaling: Scaling
    classifier: Classifier
    numbers: list[int]  # the segment number of each of the classifier's clusters
    highest_number: int  # over this model and its ancestors, so that no number comes to mean another thing
    identities: dict[int, Identity]
    centres: dict[int, list[float]]  # weighted means, standardised
    baseline: Baseline
    quality: Quality
    evidence: list[dict[str, Any]]
    representatives: list[list[float]]
    notes: list[Text]
    lineage: list[Descent]  # empty unless it replaced a model

    @model_validator(mode="before")
    @classmethod
    def _with_todays_settings(cls, fields: dict[str, Any]) -> dict[str, Any]:
        stored = dict(fields["settings"])
        chosen = SegmentSettings.from_stored({key: stored[key] for key in fields["chosen"]}).model_fields_set
        return fields | {
            "settings": SegmentSettings.from_stored(fields["settings"]),
            "chosen": sorted(chosen),
        }

    @property
    def attributes(self) -> list[str]:
        """The names of those that it was fitted on."""
        return list(self.scaling.columns)

    @property
    def further(self) -> list[str]:
        """Those of them that are not among the six."""
        return [name for name in self.attributes if name not in ATTRIBUTES]

    @property
    def predates_market(self) -> bool:
        """Whether it reads profit as it stands, where a refit would allow for the market."""
        return self.scaling.kind == "business" and self.scaling.market is None

    def place(self, customers: pd.DataFrame, X: np.ndarray) -> pd.DataFrame:
        """segment, runner_up, clarity and unusual for `customers`, whose standardised rows are X."""
        assignment = self.classifier.assign(X, customers)
        numbers = np.array(self.numbers, np.int16)
        return pd.DataFrame(
            {
                "segment": numbers[assignment.labels],
                "runner_up": numbers[assignment.runner_up],
                "clarity": assignment.clarity.astype(np.float32),
                "unusual": self.scaling.unusual(X),
            },
            index=customers.index,
        )

    def score(self, customers: pd.DataFrame, years: float) -> pd.DataFrame:
        """`place`, for a khxfzl frame. One without its results must be a whole book, to show the market."""
        customers = with_assumed_results(customers, years)
        placed = self.place(customers, self.scaling.transform(customers, years))
        return set_apart(placed, fixed_numbers(customers)) if self.scaling.market else placed

    def deciding_attributes(self, customer: pd.DataFrame, years: float) -> list[str]:
        """What puts the one placed row of `customer` in its segment and not in its runner-up."""
        own, other = (np.array(self.centres[customer[column].item()]) for column in ("segment", "runner_up"))
        names = deciding_attributes(self.scaling.transform(customer, years)[0], own, other, self.attributes)
        return [quoted_as(name, bool(self.scaling.market)) for name in names]


def categories(customers: pd.DataFrame, settings: SegmentSettings) -> pd.DataFrame | None:
    return customers[settings.categories] if settings.categories else None


def filled_categories(customers: pd.DataFrame) -> list[str]:
    """The text columns that take part when the user names none."""
    return [column for column in ("khzl", "jyfs") if customers[column].ne("").any()]


def prepare(
    customers: pd.DataFrame, settings: SegmentSettings, years: float, market: Market | None = None
) -> tuple[Scaling, np.ndarray, np.ndarray]:
    """The scaling that `settings` ask for, the standardised rows and their weights."""
    kind = settings.scaling or ("zscore" if settings.preset == "thesis" else "business")
    scaling = fit_scaling(
        customers, kind, settings.attribute_weights, years, market if kind == "business" else None
    )
    return scaling, scaling.transform(customers, years), weigh(customers, settings)


def weigh(customers: pd.DataFrame, settings: SegmentSettings) -> np.ndarray:
    by_value = settings.preset != "thesis" if settings.value_weights is None else settings.value_weights
    return value_weights(customers) if by_value else np.ones(len(customers))


def fit_model(
    customers: pd.DataFrame,
    settings: SegmentSettings,
    *,
    years: float,
    period: str,
    commission_basis: str | None,
    replacing: Model | None = None,
) -> Model:
    """Cluster the established accounts. Segments like those of `replacing` take their numbers and names."""
    # Without holdings, a book's typical result cannot be split into the market and the customers' own doing.
    # Only its change since the fit is then taken for the market's.
    market = Market() if "excess" in customers else assumed_market(customers)
    customers = _established(with_assumed_results(customers, years))
    chosen = sorted(settings.model_fields_set)
    if takes_categories(settings) and "categories" not in chosen:
        settings = settings.model_copy(update={"categories": filled_categories(customers)})
    scaling, X, weights = prepare(customers, settings, years, market)
    clustering = cluster_rows(X, settings, weights, categories(customers, settings))
    old = None
    if replacing:  # what it was fitted on may have gone, which is one reason to refit
        gone = dict.fromkeys(set(replacing.further) - set(customers.select_dtypes("number")), np.nan)
        old = replacing.score(customers.assign(**gone), years)["segment"].to_numpy()
    if replacing and old is not None and _continues(replacing, settings, clustering):
        clustering = _nearest_as_good(clustering, X, weights, old)
    clusters = clustering.labels

    inherited = {} if old is None else match(old, clusters, weights)
    highest = replacing.highest_number if replacing else 0
    numbers = _number(clusters, revenue(customers), inherited, highest)
    segment = np.array(numbers)[clusters]
    further = [name for name in scaling.columns if name not in ATTRIBUTES]
    table = profile(customers.assign(segment=segment, unusual=False), sorted(numbers), further)
    return Model(
        settings=settings,
        chosen=chosen,
        period=period,
        commission_basis=commission_basis,
        scaling=scaling,
        classifier=clustering.classifier,
        numbers=numbers,
        highest_number=max(highest, *numbers),
        identities=name_segments(table, replacing.identities if replacing else {}, further),
        centres=dict(zip(numbers, cluster_means(X, clusters, weights).tolist(), strict=True)),
        baseline=baseline(X, segment),
        quality=judge(clustering, X, settings, weights, categories(customers, settings)),
        evidence=clustering.evidence,
        representatives=[] if clustering.representatives is None else clustering.representatives.tolist(),
        notes=clustering.notes,
        lineage=[] if old is None else lineage(old, segment),
    )


def _established(customers: pd.DataFrame) -> pd.DataFrame:
    """Neither new nor closed; or everybody, as if they were so, in a book that has hardly any others."""
    established = fixed_numbers(customers) == 0
    if established.sum() < min(ENOUGH_TO_FIT, len(customers) / 2):
        return customers.assign(new=False, closed=False)
    return customers if established.all() else customers[established]


def _continues(old: Model, settings: SegmentSettings, clustering: Clustering) -> bool:
    """Whether the old segments are a candidate answer to the new search for the least sum of squares."""
    same_count = len(old.numbers) == clustering.classifier.n_clusters
    return same_count and (settings.method, settings.preset) == (SegmentSettings().method, "business")


def _nearest_as_good(fresh: Clustering, X: np.ndarray, weights: np.ndarray, old: np.ndarray) -> Clustering:
    """The old segments settled on the new customers, unless the fresh ones are clearly better.

    Quite different segmentations can have nearly the same sum of squares, and a jump from one to another
    would move customers who have not changed.
    """
    from segmentation.cluster.combined import refine

    settled = refine(X, weights, cluster_means(X, np.unique(old, return_inverse=True)[1], weights))
    count = fresh.classifier.n_clusters
    too_small = np.bincount(settled.labels, minlength=count).min() < TAIL * len(X)
    if too_small or settled.inertia > CLEARLY_BETTER * sum_of_squares(X, fresh.labels, weights):
        return fresh
    classifier = Classifier.of(settled.centres, np.arange(count))
    return replace(fresh, classifier=classifier, assignment=classifier.assign(X))


def _number(clusters: np.ndarray, paid: np.ndarray, inherited: dict[int, int], highest: int) -> list[int]:
    """Clusters that inherit no number get the next free ones, the most valuable first."""
    by_value = np.argsort(-np.bincount(clusters, paid) / np.bincount(clusters), kind="stable").tolist()
    new = [cluster for cluster in by_value if cluster not in inherited]
    numbers = inherited | {cluster: number for number, cluster in enumerate(new, highest + 1)}
    return [numbers[cluster] for cluster in range(len(numbers))]
