import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import cdist

from segmentation.cluster.kernels.ward import merging_steps
from segmentation.cluster.pairwise import scatter, silhouettes
from segmentation.cluster.papers.antclust import acceptance
from segmentation.cluster.papers.heaps import measure_likeness, read_heaps
from segmentation.cluster.papers.joining import join_heaps
from segmentation.metrics import adjusted_rand, cluster_means, sum_of_squares


def on_a_line(*values):
    return np.abs(np.subtract.outer(values, values)).astype(float)


def test_the_stages_are_those_of_scipys_ward_linkage():
    X = np.random.default_rng(0).normal(size=(30, 3))
    stages, costs = zip(*merging_steps(cdist(X, X, "sqeuclidean"), np.ones(30), 2), strict=True)
    assert len(stages) == 29
    for labels, within in zip(stages[1:], np.cumsum(costs[1:]), strict=True):
        assert adjusted_rand(fcluster(linkage(X, "ward"), labels.max() + 1, "maxclust"), labels) == 1
        assert within == pytest.approx(sum_of_squares(X, labels))


def test_the_scatter_that_distances_give_is_that_of_the_points():
    random = np.random.default_rng(0)
    X, weights, labels = random.normal(size=(30, 3)), random.uniform(1, 9, 30), np.arange(30) % 4
    within, between = scatter(cdist(X, X, "sqeuclidean"), weights, labels)
    centres = cluster_means(X, labels, weights)
    assert within.sum() == pytest.approx(sum_of_squares(X, labels, weights))
    assert between == pytest.approx(cdist(centres, centres, "sqeuclidean"))


def test_the_silhouette_of_four_points_solved_by_hand():
    # Each point is 1 on average from its own pair, itself included, and 9 or 11 from the other.
    score = silhouettes(on_a_line(0, 2, 10, 12), np.ones(4), np.array([0, 0, 1, 1]), condensed=True).mean()
    assert score == pytest.approx((8 / 9 + 10 / 11) / 2)


def test_heaps_of_one_kind_are_joined_and_near_kinds_stay_apart_beside_a_far_one():
    kinds = np.arange(300) % 3
    X = np.random.default_rng(0).normal(size=(300, 2)) + np.array([0, 8, 60])[kinds, None]
    assert adjusted_rand(kinds, join_heaps(cdist(X, X), np.ones(300), np.arange(300) % 12)) == 1


def test_a_heap_runs_round_the_torus_and_leaves_out_an_unlike_neighbour():
    likeness = measure_likeness(on_a_line(0, 1, 50, 0), alpha=2, reach=2.5)
    places = np.array([[0, 0], [9, 9], [0, 1], [5, 5]])
    assert read_heaps(places, 1.5, likeness, torus=10).tolist() == [0, 0, 1, 2]


def test_ants_accept_each_other_only_above_both_templates():
    # Similarities 0.9, 0.6, 0 | 0.7, 0.1 | 0.4 give the templates 0.7, 0.73, 0.63 and 0.28.
    accepts = acceptance(on_a_line(0, 1, 4, 10), np.full(4, 10.0))
    assert np.argwhere(accepts).tolist() == [[0, 1], [1, 0]]
