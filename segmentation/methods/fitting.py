"""One way to run every method: check, sample, fit, and place every row by what was kept."""

import inspect
import warnings
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from segmentation.cluster.measures import Kind, Measure
from segmentation.methods import messages
from segmentation.methods.categories import Category, encode
from segmentation.methods.checks import check_columns, check_settings, parse_metric
from segmentation.methods.classifier import Assignment, Classifier, require_finite
from segmentation.methods.registry import METHODS, Method
from segmentation.methods.sampling import first_distinct, sample_positions
from segmentation.methods.task import Found, Task
from segmentation.settings import MAX_SEGMENTS, SegmentSettings
from segmentation.text import Text, UserError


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
    categories: pd.DataFrame | None = None,
    search: tuple[int, int] = (3, 10),
) -> Clustering:
    """Cluster standardised rows by `settings.method`. The result does not depend on the rows' order.

    `categories` are text columns, for the mixed metric and the categorical methods. `search` is the range
    of "auto" for a method that has to be told the number of segments.
    """
    parameters = check_settings(settings)
    method, X = METHODS[settings.method].under(settings.metric), np.asarray(X, dtype=float)
    columns = [] if categories is None else [Category.of(column) for _, column in categories.items()]
    check_columns(settings, X.shape[1], [column.name for column in columns])
    notes = []
    if method.categorical and X.shape[1]:
        notes.append(messages.NUMBERS_IGNORED.format(name=settings.method))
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
            messages.TOO_MANY.format(name=settings.method, found=classifier.n_clusters, limit=MAX_SEGMENTS)
        )
    if classifier.n_clusters < (task.segments or 2):
        note = messages.FEWER if task.segments else messages.ONE_CLUSTER
        notes.append(note.format(name=settings.method, found=classifier.n_clusters, asked=task.segments))
    return Clustering(assignment, classifier, notes, found.evidence, found.representatives)


def asked_segments(settings: SegmentSettings) -> int | None:
    """None if the number is to be found. The default of 5 binds only methods that must be told."""
    own_number = METHODS[settings.method].finds_number and "segments" not in settings.model_fields_set
    return None if own_number or settings.segments == "auto" else settings.segments


def _task(
    method: Method,
    settings: SegmentSettings,
    rows: np.ndarray,
    kinds: list[Kind],
    weights: np.ndarray | None,
    search: tuple[int, int],
    notes: list[Text],
) -> Task:
    from segmentation.cluster.kernels.rows import canonical_order

    metric, p = parse_metric("mixed" if method.categorical else settings.metric)
    require_finite(rows, metric)
    segments = asked_segments(settings)
    if weights is not None:
        weights = np.asarray(weights, dtype=float)
        weights = None if np.all(weights == weights[:1]) else weights

    distinct = len(first_distinct(rows, segments or search[1]))
    needed = segments or (2 if method.finds_number else search[0])
    if distinct < needed:
        raise UserError(messages.TOO_FEW_ROWS.format(distinct=distinct, needed=needed))

    if method.max_rows:
        rows, weights = _sample(method, settings, rows, weights, distinct, notes), None
    elif not method.orders_rows:
        order = canonical_order(rows, weights)
        rows, weights = rows[order], None if weights is None else weights[order]
    measure = Measure.fit(metric, rows, kinds if metric == "mixed" else (), p)
    if settings.attribute_weights and (measure.span or measure.whitening):
        notes.append(messages.RESCALED.format(metric=metric))
    search = (search[0], max(search[0], min(search[1], distinct)))
    return Task(rows, weights, segments, search, measure, settings.seed, settings.preset == "thesis")


def _sample(
    method: Method,
    settings: SegmentSettings,
    rows: np.ndarray,
    weights: np.ndarray | None,
    distinct: int,
    notes: list[Text],
) -> np.ndarray:
    assert method.max_rows
    count = len(rows)
    # A row that is mostly empty looks like nearly every other, and would pull the clusters together.
    filled = np.isnan(rows).mean(axis=1) <= 0.5
    if not filled.all() and len(first_distinct(rows[filled], distinct)) == distinct:
        rows, weights = rows[filled], None if weights is None else weights[filled]
    picked = sample_positions(rows, weights, method.max_rows, settings.seed, distinct)
    first = np.sort(np.unique(picked, return_index=True)[1])
    if len(first) < len(rows):
        sampled = messages.SAMPLED if weights is None else messages.SAMPLED_BY_VALUE
        notes.append(sampled.format(name=settings.method, sample=len(first), rows=count))
    elif weights is not None and not method.repeats:
        notes.append(messages.UNWEIGHTED.format(name=settings.method))
    return rows[picked if method.repeats else picked[first]]


def _find(method: Method, name: str, parameters: dict[str, Any], task: Task, notes: list[Text]) -> Found:
    from segmentation.methods.counts import regroup, search_count

    fit = partial(_fit, method, name, parameters)
    found = fit(task) if task.segments or method.finds_number or method.searches else search_count(task, fit)
    if found.objects and found.objects < len(first_distinct(task.points, found.objects + 1)):
        notes.append(messages.CONDENSED.format(name=name, objects=found.objects, rows=len(task.points)))
    if not found.n_clusters:
        raise UserError(messages.ALL_NOISE.format(name=name, valid=", ".join(method.parameters())))
    if noise := np.mean(found.labels < 0):
        notes.append(messages.NOISE.format(name=name, share=noise))
    if method.finds_number and task.segments not in (None, found.n_clusters):
        assert task.segments
        changed = messages.MERGED if found.n_clusters > task.segments else messages.SPLIT
        notes.append(changed.format(name=name, found=found.n_clusters, asked=task.segments))
        return regroup(found, task, task.segments)
    return found


def _fit(method: Method, name: str, parameters: dict[str, Any], task: Task) -> Found:
    target, arguments = method.load(), {**method.fixed, **parameters}
    try:
        # Libraries warn about convergence and duplicate rows in words that a user cannot act on.
        with warnings.catch_warnings(action="ignore"):
            if inspect.isclass(target):
                return _fit_estimator(method, arguments, task)
            return target(task, **arguments)
    except ValueError as error:
        raise UserError(messages.REFUSED.format(name=name, reason=error)) from error


def _fit_estimator(method: Method, arguments: dict[str, Any], task: Task) -> Found:
    estimator = method.load()
    managed = {
        "n_clusters": task.segments,
        "k_range": task.search,
        "preset": "thesis" if task.thesis else None,
        "random_state": task.seed,
        "metric": task.measure.name,
        "measure": task.measure,
    }
    accepted = inspect.signature(estimator).parameters
    arguments = {key: v for key, v in managed.items() if key in accepted and v is not None} | arguments
    data = task.dissimilarities() if arguments.get("metric") == "precomputed" else task.points
    model = estimator(**arguments).fit(
        data, **({} if task.weights is None else {"sample_weight": task.weights})
    )

    points, *labels = [getattr(model, name) for name in method.prototypes] or [task.points, model.labels_]
    found = Found(points, labels[0]) if labels else Found.centres(points)
    return replace(found, objects=getattr(model, "n_objects_", None))
