"""Arriving at the number of segments when the method and the user do not agree on who chooses it."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from segmentation.cluster.kernels.ward import merged_labels
from segmentation.cluster.pairwise import scatter, silhouettes
from segmentation.methods.classifier import Classifier
from segmentation.methods.sampling import sample_positions
from segmentation.methods.task import Found, Task

SILHOUETTE_ROWS = 2000
REGROUPED_ROWS = 3000


def search_count(task: Task, fit: Callable[[Task], Found]) -> Found:
    """For a method that must be told the number: try each, and keep the best silhouette."""
    rows = task.points[_sample(task, SILHOUETTE_ROWS)]
    matrix, alike = replace(task, points=rows).dissimilarities(), np.ones(len(rows))
    tried = {k: fit(replace(task, segments=k)) for k in range(task.search[0], task.search[1] + 1)}
    scores = {
        k: float(silhouettes(matrix, alike, _placed(found, rows, task)).mean()) for k, found in tried.items()
    }
    best = max(scores, key=scores.__getitem__)
    evidence = [{"k": k, "score": score, "chosen": k == best} for k, score in scores.items()]
    return replace(tried[best], evidence=evidence)


def regroup(found: Found, task: Task, segments: int) -> Found:
    """For a method that finds its own number: merge its clusters, or split the widest, by Ward's rule."""
    task = replace(task, points=task.points[_sample(task, REGROUPED_ROWS)])
    labels = np.unique(_placed(found, task.points, task), return_inverse=True)[1]
    squared = task.dissimilarities() ** 2
    while True:
        sizes = np.bincount(labels)
        within, between = scatter(squared, np.ones(len(labels)), labels)
        if len(sizes) >= segments or not within.any():
            merged = merged_labels(np.maximum(between, 0), sizes, segments)[labels]
            return replace(found, prototypes=task.points, labels=merged)
        widest = np.flatnonzero(labels == within.argmax())
        halves = merged_labels(squared[np.ix_(widest, widest)], np.ones(len(widest)), 2)
        labels[widest[halves == 1]] = len(sizes)


def _sample(task: Task, size: int) -> np.ndarray:
    return sample_positions(task.points, task.weights, size, task.seed, task.segments or task.search[1])


def _placed(found: Found, rows: np.ndarray, task: Task) -> np.ndarray:
    return Classifier.of(found.prototypes, found.labels, measure=task.measure).nearest(rows).labels
