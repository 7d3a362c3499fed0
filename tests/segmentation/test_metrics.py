import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import pdist

from segmentation import metrics

TRUTH, LABELS = list("aaaabb"), [0, 0, 0, 7, 7, 7]
X = np.array([[0.0], [2], [10], [12], [14]])
GROUPS = np.array([0, 0, 1, 1, 1])


def test_agreement_by_hand():
    assert metrics.contingency(TRUTH, LABELS).tolist() == [[3, 1], [0, 2]]
    assert metrics.purity(TRUTH, LABELS) == pytest.approx(5 / 6)
    assert metrics.f_measure(TRUTH, LABELS) == pytest.approx(4 / 6 * 6 / 7 + 2 / 6 * 4 / 5)
    assert metrics.matched_f(TRUTH, LABELS) == pytest.approx((6 / 7 + 4 / 5) / 2)


def test_one_cluster_cannot_match_two_classes():
    assert metrics.matched_f(TRUTH, [0] * 6) == pytest.approx(0.8 / 2)


def test_one_cluster_flatters_table_4_1_by_f_but_not_by_ari():
    truth = np.repeat(range(5), [382, 211, 66, 8157, 888])
    assert metrics.f_measure(truth, truth * 0) == pytest.approx(0.79, abs=0.005)
    assert metrics.adjusted_rand(truth, truth * 0) == 0


def test_criteria_by_hand():
    assert metrics.sum_of_squares(X, GROUPS) == 2 + 8
    assert metrics.sum_of_squares(X, GROUPS, [3, 1, 1, 1, 1]) == pytest.approx(3 * 0.25 + 2.25 + 8)
    assert metrics.xi(X, GROUPS) == pytest.approx(1 + 4 / 3)
    pairs = [pdist(X[group == GROUPS], "sqeuclidean").mean() for group in (0, 1)]
    assert metrics.mean_pair_distance(X, GROUPS) == pytest.approx(0.4 * pairs[0] + 0.6 * pairs[1])
    assert metrics.separation(X, GROUPS, by_share=False) == pytest.approx(6.6**2 + 4.4**2)


@given(st.lists(st.integers(0, 3), min_size=5, max_size=5))
def test_squares_within_and_between_add_up_to_the_total(labels):
    total = metrics.sum_of_squares(X, labels) + len(X) * metrics.separation(X, labels)
    assert total == pytest.approx(len(X) * X.var())
