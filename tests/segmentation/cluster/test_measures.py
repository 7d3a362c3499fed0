import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.spatial.distance import cdist

from segmentation.cluster.measures import NAMES, Measure

# The last two rows fix every column's range at 0 to 1.
TABLE = np.array([[0.2, 0.8, 0.5], [0.6, 0.2, 0.5], [0, 0, 0], [1, 1, 1]])
VARIANCES = TABLE.var(axis=0, ddof=1)

BY_HAND = {
    "euclidean": math.sqrt(0.52),
    "manhattan": 1.0,
    "chebyshev": 0.6,
    "minkowski": (0.4**3 + 0.6**3) ** (1 / 3),
    "cosine": 1 - 0.53 / math.sqrt(0.93 * 0.65),
    "correlation": 1 + 0.12 / math.sqrt(0.18 * 0.26 / 3),
    "dot-product": 1 - 0.53 / 1.5,
    "max-min": 1 - 0.9 / 1.9,
    "mean-min": 1 - 2 * 0.9 / 2.8,
    "geometric-min": 1 - 0.9 / (math.sqrt(0.12) + 0.4 + 0.5),
    "abs-exponent": 1 - math.exp(-1),
    "abs-reciprocal": 0.0,  # they are the closest pair
    "abs-subtraction": 1 / 3,
    "exponential": 1 - (math.exp(-0.16 / VARIANCES[0]) + math.exp(-0.36 / VARIANCES[1]) + 1) / 3,
    "mixed": 1 / 3,
}


@pytest.mark.parametrize("name", BY_HAND)
def test_by_hand(name):
    assert Measure.fit(name, TABLE).between(TABLE, TABLE)[0, 1] == pytest.approx(BY_HAND[name])


def test_the_reciprocal_of_a_further_pair():
    assert Measure.fit("abs-reciprocal", TABLE).between(TABLE, TABLE)[2, 3] == pytest.approx(1 - 1 / 3)


def test_mahalanobis_is_scipys_and_ignores_a_repeated_column():
    X = np.random.default_rng(0).normal(size=(40, 3)) @ [[2, 1, 0], [0, 1, 5], [0, 0, 1]]
    expected = cdist(X, X, "mahalanobis", VI=np.linalg.inv(np.cov(X.T)))
    for table in (X, np.column_stack([X, 3 * X[:, 0]])):
        assert Measure.fit("mahalanobis", table).between(table, table) == pytest.approx(expected)


def test_mixed_by_hand():
    # An amount, a rank of three, a nominal code and a flag.
    X = np.array([[10, 0, 0, 0], [30, 1, 2, 0], [np.nan, 2, 0, 1], [50, np.nan, np.nan, np.nan]])
    unlike = Measure.fit("mixed", X, ["number", "number", "nominal", "flag"]).between(X, X)
    assert unlike[0, 1] == pytest.approx((0.5 + 0.5 + 1) / 3)  # the flag that both lack does not count
    assert unlike[0, 2] == pytest.approx((1 + 0 + 1) / 3)
    assert unlike[1, 3] == pytest.approx(0.5)
    assert unlike[2, 3] == 1  # nothing to compare


@given(arrays(float, (2, 6), elements=st.sampled_from([0.0, 1.0, np.nan])))
def test_mixed_follows_the_formula(pair):
    kinds = ["number", "nominal", "flag"] * 2
    present = [(a, b, kind) for a, b, kind in zip(*pair, kinds, strict=True) if not math.isnan(a + b)]
    counted = [a != b for a, b, kind in present if kind != "flag" or a or b]
    expected = sum(counted) / len(counted) if counted else 0 if present else 1
    assert Measure.fit("mixed", pair, kinds).between(pair, pair)[0, 1] == pytest.approx(expected)


@pytest.mark.large
@pytest.mark.parametrize("name", NAMES)
@given(X=arrays(float, (6, 3), elements=st.integers(-3, 3)))
def test_a_dissimilarity_is_finite_symmetric_and_zero_for_equal_rows(name, X):
    unlike = Measure.fit(name, X).between(X, X)
    assert np.isfinite(unlike).all()
    assert unlike.min() >= 0
    assert not unlike.diagonal().any()
    assert unlike == pytest.approx(unlike.T)
