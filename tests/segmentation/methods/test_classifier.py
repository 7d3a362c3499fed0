import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.spatial.distance import cdist

from segmentation.cluster import measures
from segmentation.cluster.measures import Measure
from segmentation.methods import Classifier
from segmentation.methods.categories import Category
from segmentation.text import UserError


def test_by_hand():
    classifier = Classifier.of(np.array([[0.0], [10], [30]]), np.arange(3))
    labels, runner_up, clarity = classifier.assign(np.array([[0.0], [2], [5], [25]]))
    assert labels.tolist() == [0, 0, 0, 2]
    assert runner_up.tolist() == [1, 1, 1, 1]
    assert clarity == pytest.approx([1, 0.75, 0, 2 / 3])


def test_a_single_cluster_is_its_own_runner_up_and_noise_is_no_prototype():
    classifier = Classifier.of(np.array([[0.0], [9]]), np.array([4, -1]))
    assert [part.tolist() for part in classifier.assign(np.array([[9.0]]))] == [[0], [0], [1]]


@pytest.mark.parametrize("count", [7, 400])
@given(rows=arrays(float, (20, 3), elements=st.integers(-9, 9)), seed=st.integers(0, 9))
def test_it_agrees_with_brute_force_ties_included(count, rows, seed):
    points, labels = np.random.default_rng(seed).integers(-9, 9, (count, 3)) * 1.0, np.arange(count) % 4
    distances = np.column_stack([cdist(rows, points[labels == c]).min(axis=1) for c in range(4)])
    ranking = distances.argsort(axis=1, kind="stable")
    assignment = Classifier.of(points, labels).assign(rows)
    assert np.array_equal(assignment.labels, ranking[:, 0])
    assert np.array_equal(assignment.runner_up, ranking[:, 1])
    assert ((assignment.clarity >= 0) & (assignment.clarity <= 1)).all()


@pytest.mark.parametrize("name", measures.NAMES)
def test_a_row_scores_the_same_alone_as_among_others(name):
    rng = np.random.default_rng(0)
    points, rows = rng.normal(size=(200, 5)), rng.normal(size=(3000, 5))
    classifier = Classifier.of(points, np.arange(200) % 3, measure=Measure.fit(name, points))
    together = classifier.assign(rows)
    for row in (0, 1501, 2999):
        assert [part[0] for part in classifier.assign(rows[[row]])] == [part[row] for part in together]


def test_memory_does_not_grow_with_rows_times_prototypes():
    rng = np.random.default_rng(0)
    classifier = Classifier.of(rng.normal(size=(2000, 2)), np.arange(2000) % 5, measure=Measure("manhattan"))
    rows = rng.normal(size=(50_000, 2))  # all their distances would take 800 MB
    tracemalloc.start()
    classifier.assign(rows)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100e6


def test_a_prototype_with_gaps_attracts_no_strangers():
    points = np.array([[0, np.nan], [0, 0], [0, 0], [0.1, 1]])
    classifier = Classifier.of(points, np.array([0, 0, 0, 1]), measure=Measure.fit("mixed", points))
    assert classifier.assign(np.array([[0.04, 1]])).labels.tolist() == [1]


def test_new_and_empty_levels():
    channel = Category.of(pd.Series(["web", "phone", "", None], name="channel"))
    assert channel.levels == ["phone", "web"]
    codes = channel.codes(pd.Series(["web", "app", "", None]))
    assert np.array_equal(codes, [1, -1, np.nan, np.nan], equal_nan=True)


def test_scoring_refuses_a_missing_column_or_value():
    plain = Classifier.of(np.array([[0.0], [1]]), np.arange(2))
    with pytest.raises(UserError, match="empty"):
        plain.assign(np.array([[np.nan]]))
    channel = Category(name="jyfs", scale="nominal", levels=["web"])
    with pytest.raises(UserError, match="jyfs"):
        plain.model_copy(update={"categories": [channel]}).assign(np.zeros((1, 0)))
