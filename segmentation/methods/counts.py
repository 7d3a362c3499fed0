"""Arriving at the number of segments when the method and the user do not agree on who chooses it."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from segmentation.cluster.classical.agglomeration import merge_by_ward
from segmentation.methods.classifier import Classifier
from segmentation.methods.sampling import sample
from segmentation.methods.task import Found, Task

SILHOUETTE_ROWS = 2000
REGROUPED_ROWS = 3000


def search_count(task: Task, fit: Callable[[Task], Found]) -> Found:
    """For a method that must be told the number: try each, and keep the best silhouette."""
    rows = task.points[_sample(task, SILHOUETTE_ROWS)]
    matrix = replace(task, points=rows).dissimilarities()
    tried = {k: fit(replace(task, segments=k)) for k in range(task.search[0], task.search[1] + 1)}
    scores = {k: silhouette(matrix, _placed(found, rows, task)) for k, found in tried.items()}
    best = max(scores, key=scores.__getitem__)
    evidence = [{"k": k, "score": score, "chosen": k == best} for k, score in scores.items()]
    return replace(tried[best], evidence=evidence)


def silhouette(matrix: np.ndarray, labels: np.ndarray) -> float:
    from sklearn.metrics import silhouette_score

    if not 1 < len(np.unique(labels)) < len(labels):
        return 0.0
    return float(silhouette_score(matrix, labels, metric="precomputed"))


def regroup(found: Found, task: Task, segments: int) -> Found:
    """For a method that finds its own number: merge its clusters, or split the widest, by Ward's rule."""
    task = replace(task, points=task.points[_sample(task, REGROUPED_ROWS)])
    labels = np.unique(_placed(found, task.points, task), return_inverse=True)[1]
    squared = task.dissimilarities() ** 2
    while True:
        sizes = np.bincount(labels)
        shares = np.eye(len(sizes))[labels] / sizes
        means = shares.T @ squared @ shares  # the mean squared dissimilarity between and within clusters
        within = means.diagonal() / 2
        if len(sizes) >= segments or not within.any():
            between_centres = np.maximum(means - np.add.outer(within, within), 0)
            merged = merge_by_ward(between_centres, sizes, segments)[labels]
            return replace(found, prototypes=task.points, labels=merged)
        widest = np.flatnonzero(labels == np.argmax(within * sizes))
        halves = merge_by_ward(squared[np.ix_(widest, widest)], np.ones(len(widest)), 2)
        labels[widest[halves == 1]] = len(sizes)


def _sample(task: Task, size: int) -> np.ndarray:
    return sample(task.points, task.weights, size, task.seed, task.segments or task.search[1])


def _placed(found: Found, rows: np.ndarray, task: Task) -> np.ndarray:
    return Classifier.of(found.prototypes, found.labels, measure=task.measure).nearest(rows).labels
