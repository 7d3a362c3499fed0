"""One way to run every method: check, sample, fit, and place every row by what was kept."""

import inspect
import warnings
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from segmentation.cluster.measures import Kind, Measure
from segmentation.methods import notes as wording
from segmentation.methods.catalogue import METHODS, Method
from segmentation.methods.categories import Category, encode
from segmentation.methods.checks import check_columns, check_settings, parse_metric
from segmentation.methods.classifier import Assignment, Classifier, require_finite
from segmentation.methods.counts import regroup, search_count
from segmentation.methods.sampling import canonical_order, draw, first_distinct
from segmentation.methods.task import Found, Task
from segmentation.settings import MAX_SEGMENTS, SegmentSettings
from segmentation.text import Text, UserError

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Clustering:
    assignment: Assignment  # what `classifier.assign` gives for the fitted rows
    classifier: Classifier
    notes: list[Text]
    evidence: list[dict[str, Any]]  # one entry for each number of segments tried, if it was searched
    representatives: np.ndarray | None

    @property
    def labels(self) -> np.ndarray:
        """0 to k - 1, with no cluster empty."""
        return self.assignment.labels


def cluster_rows(
    X: np.ndarray,
    settings: SegmentSettings,
    weights: np.ndarray | None = None,
    categories: "pd.DataFrame | None" = None,
    search: tuple[int, int] = (3, 10),
) -> Clustering:
    """Cluster standardised rows by `settings.method`. The result does not depend on the rows' order.

    `categories` are text columns, for the mixed metric and the categorical methods. `search` is the range
    of "auto" for a method that has to be told the number of segments.
    """
    parameters = check_settings(settings)
    method, X = METHODS[settings.method], np.asarray(X, dtype=float)
    columns = [] if categories is None else [Category.of(column) for _, column in categories.items()]
    check_columns(settings, X.shape[1], [column.name for column in columns])
    notes = []
    if method.categorical and X.shape[1]:
        notes.append(wording.NUMBERS_IGNORED)
        X = X[:, :0]
    rows = encode(X, categories, columns)
    kinds: list[Kind] = ["number"] * X.shape[1]
    kinds += ["nominal" if method.categorical else column.kind for column in columns]
    task = _task(method, settings, rows, kinds, weights, search, notes)
    found = _find(method, settings.method, parameters, task, notes)

    classifier = Classifier.of(
        found.prototypes,
        found.labels,
        measure=task.measure,
        categories=columns,
        uses_numbers=not method.categorical,
    )
    assignment = classifier.nearest(rows)
    sizes = np.bincount(assignment.labels, minlength=classifier.n_clusters)
    if not sizes.all():
        kept = [group for group, size in zip(classifier.prototypes, sizes, strict=True) if size]
        classifier = classifier.model_copy(update={"prototypes": kept})
        assignment = classifier.nearest(rows)
    if classifier.n_clusters > MAX_SEGMENTS:
        raise UserError(
            wording.TOO_MANY.format(name=settings.method, found=classifier.n_clusters, limit=MAX_SEGMENTS)
        )
    if classifier.n_clusters < (task.segments or 2):
        short = wording.FEWER.format(found=classifier.n_clusters, asked=task.segments)
        notes.append(short if task.segments else wording.ONE_CLUSTER)
    return Clustering(assignment, classifier, notes, found.evidence, found.representatives)


def _task(
    method: Method,
    settings: SegmentSettings,
    rows: np.ndarray,
    kinds: list[Kind],
    weights: np.ndarray | None,
    search: tuple[int, int],
    notes: list[Text],
) -> Task:
    metric, p = parse_metric("mixed" if method.categorical else settings.metric)
    require_finite(rows, metric)
    own_number = method.finds_number and "segments" not in settings.model_fields_set
    segments = None if own_number or settings.segments == "auto" else int(settings.segments)
    if weights is not None:
        weights = np.asarray(weights, dtype=float)
        weights = None if np.all(weights == weights[:1]) else weights

    order = canonical_order(rows, weights)
    points, weights = rows[order], None if weights is None else weights[order]
    distinct = first_distinct(points, segments or search[1])
    needed = segments or (2 if method.finds_number else search[0])
    if len(distinct) < needed:
        raise UserError(wording.TOO_FEW_ROWS.format(distinct=len(distinct), needed=needed))

    if method.max_rows:
        picked = draw(len(points), weights, method.max_rows, settings.seed)
        if len(first_distinct(points[picked], len(distinct))) < len(distinct):  # nearly all rows are equal
            picked = np.concatenate([picked, distinct])
        different = np.unique(picked)
        if len(different) < len(points):
            sampled = wording.SAMPLED if weights is None else wording.SAMPLED_BY_VALUE
            notes.append(sampled.format(name=settings.method, sample=len(different), rows=len(points)))
        elif weights is not None and not method.repeats:
            notes.append(wording.UNWEIGHTED.format(name=settings.method))
        points, weights = points[picked if method.repeats else different], None

    measure = Measure.fit(metric, points, kinds if metric == "mixed" else (), p)
    if settings.attribute_weights and (measure.span or measure.whitening):
        notes.append(wording.RESCALED.format(metric=metric))
    search = (search[0], min(search[1], len(distinct)))
    return Task(points, weights, segments, search, measure, settings.seed, settings.preset == "thesis")


def _find(method: Method, name: str, parameters: dict[str, Any], task: Task, notes: list[Text]) -> Found:
    fit = partial(_fit, method, name, parameters)
    searches = task.segments is None and not method.finds_number
    found = search_count(task, fit) if searches else fit(task)
    if not found.n_clusters:
        raise UserError(wording.ALL_NOISE.format(name=name, valid=", ".join(method.parameters())))
    if noise := np.mean(found.labels < 0):
        notes.append(wording.NOISE.format(name=name, share=noise))
    if method.finds_number and task.segments not in (None, found.n_clusters):
        assert task.segments
        changed = wording.MERGED if found.n_clusters > task.segments else wording.SPLIT
        notes.append(changed.format(name=name, found=found.n_clusters, asked=task.segments))
        return regroup(found, task, task.segments)
    return found


def _fit(method: Method, name: str, parameters: dict[str, Any], task: Task) -> Found:
    target, arguments = method.load(), {**method.fixed, **parameters}
    try:
        # Libraries warn about convergence and duplicate rows in words that a user cannot act on.
        with warnings.catch_warnings(action="ignore"):
            if inspect.isclass(target):
                return _fit_estimator(target, arguments, task)
            return target(task, **arguments)
    except ValueError as error:
        raise UserError(wording.REFUSED.format(name=name, reason=error)) from error


def _fit_estimator(estimator: type, arguments: dict[str, Any], task: Task) -> Found:
    accepted = inspect.signature(estimator).parameters
    managed = {"n_clusters": task.segments, "random_state": task.seed, "metric": task.measure.name}
    model = estimator(**{k: v for k, v in managed.items() if k in accepted and v is not None}, **arguments)
    model.fit(task.points)
    return Found(task.points, model.labels_)
