"""The building blocks, each against a plain version."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster.hierarchy import cut_tree, linkage

from segmentation.cluster.kernels.centres import nearest, polish, weighted_means
from segmentation.cluster.kernels.condense import condense, sample
from segmentation.cluster.kernels.rows import Objects, distinct, exact_total, read_rows
from segmentation.cluster.kernels.settle import settle
from segmentation.cluster.kernels.ward import merge
from tests.segmentation.cluster.samples import squares

seeds = st.integers(0, 2**32 - 1)


def cloud(seed, count, width=3):
    random = np.random.default_rng(seed)
    return Objects(random.normal(size=(count, width)), random.uniform(0.1, 4, count))


@given(st.lists(st.floats(0, 1e12), min_size=1), st.randoms())
def test_exact_total_is_right_and_the_same_in_any_order(values, random):
    total = exact_total(np.array(values))
    random.shuffle(values)
    assert exact_total(np.array(values)) == total == pytest.approx(math.fsum(values), rel=1e-14)


def test_distinct_adds_up_copies_and_drops_the_weightless():
    rows = read_rows([[1, 2], [2, 1], [1, 2], [0.0, 0], [-0.0, 0], [5, 5]], [1, 2, 3, 0.5, 0.25, 0])
    points, weights = distinct(*rows[:3])
    assert dict(zip(map(tuple, points), weights, strict=True)) == {(1, 2): 4, (2, 1): 2, (0, 0): 0.75}


@given(seeds, st.integers(1, 700))
def test_ranges_and_nearest_centres_match_numpy(seed, count):
    X, centres = cloud(seed, count).points, cloud(seed + 1, 4).points
    rows = read_rows(X)
    assert (rows.low == X.min(axis=0)).all() and (rows.high == X.max(axis=0)).all()
    labels, least = nearest(X, centres)
    table = ((X[:, None] - centres) ** 2).sum(axis=2)
    assert (labels == table.argmin(axis=1)).all()
    assert least == pytest.approx(table.min(axis=1))


@pytest.mark.large
@given(seeds)
def test_polish_ends_where_plain_lloyd_ends(seed):
    X, weights = cloud(seed, 400)
    centres = X[:4]
    for _ in range(100):
        labels = ((X[:, None] - centres) ** 2).sum(axis=2).argmin(axis=1)
        centres = np.array(
            [np.average(X[labels == j], axis=0, weights=weights[labels == j]) for j in range(4)]
        )
    assert polish(read_rows(X, weights), X[:4]) == pytest.approx(centres, abs=1e-9)


@given(seeds)
def test_after_settling_no_single_move_lowers_the_sum_of_squares(seed):
    X = cloud(seed, 14).points
    centres, cost = settle(Objects(X, np.ones(14)), X[[0, 0, 1]])  # a repeated centre starts out empty
    labels = nearest(X, centres)[0]
    assert len(set(labels)) == 3
    assert cost == pytest.approx(squares(X, labels))
    moves = (np.where(np.arange(14) == i, j, labels) for i in range(14) for j in range(3))
    assert min(squares(X, moved) for moved in moves) >= cost - 1e-9


@given(seeds, st.integers(1, 12))
def test_merge_is_wards_method(seed, k):
    X = cloud(seed, 30).points
    expected = weighted_means(X, np.ones(30), cut_tree(linkage(X, "ward"), k).ravel())
    assert np.sort(merge(Objects(X, np.ones(30)), k).points, axis=0) == pytest.approx(
        np.sort(expected.points, axis=0)
    )


@given(seeds, st.integers(1, 60))
def test_condense_keeps_weight_and_mean(seed, size):
    objects = cloud(seed, 200)
    points, weights = condense(objects, size)
    assert len(points) == size
    assert weights.sum() == pytest.approx(objects.weights.sum())
    assert weights @ points == pytest.approx(objects.weights @ objects.points)


def test_condense_stops_when_only_copies_are_left():
    points, weights = condense(Objects(np.repeat([[0.1], [0.7]], 50, axis=0), np.ones(100)), 10)
    assert (points.tolist(), weights.tolist()) == ([[0.1], [0.7]], [50, 50])


@pytest.mark.parametrize("seed", range(5))
def test_a_sample_keeps_the_weight_of_a_much_copied_row(seed):
    X, weights = cloud(0, 100_000)
    X[:30_000] = 0
    drawn = sample(read_rows(X, weights), 4_000, seed)
    assert len(drawn.points) < 4_400
    assert drawn.weights[(drawn.points == 0).all(axis=1)] == pytest.approx([weights[:30_000].sum()])
    assert drawn.weights.sum() == pytest.approx(weights.sum(), rel=0.05)
