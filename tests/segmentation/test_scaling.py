from typing import get_args

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from segmentation.cluster.combined import cluster
from segmentation.metrics import matched_f
from segmentation.scaling import TAIL, Scaling, fit_scaling, standardise_table, table_weights, value_weights
from segmentation.settings import ScalingKind
from support.customers import prepared, simulated_customers

COLUMNS = ["zczz1", "zczz2", "jycs", "jjgx", "cqcs", "cqce", "ndyk"]
FOUR = pd.DataFrame(
    [
        [1_000, 3_000, 0, 0, 0, 0, 2_000],
        [0, 6_000, 4, 10, 1, 7_000, -1_000],
        [9_000, 7_000, 10, 30, 2, -1_000, -1_000],
        [-500, -100, 2, 0, 1, 1_000, -600],
    ],
    columns=COLUMNS,
)
each_kind = pytest.mark.parametrize("kind", get_args(ScalingKind))


def z(values):
    return (values - np.mean(values)) / np.std(values)


def scaled(customers, kind="business", weights=None, years=1):
    return fit_scaling(customers, kind, weights or {}, years).transform(customers, years)


def test_business_scaling_of_four_customers():
    expected = [
        np.log1p([2_000, 6_000, 8_000, 0]),  # a new account counts its closing assets, a debt as nothing
        np.log1p([0, 4, 10, 2]),
        np.log1p([0, 10, 30, 0]),
        np.log1p([0, 1, 2, 1]),
        np.arcsinh(np.array([0, 0.875, -0.1, 0.5]) / 0.5),
        np.arcsinh(np.array([1, -0.125, -0.1, -0.3]) / 0.3),
    ]
    assert scaled(FOUR) == pytest.approx(np.column_stack([z(column) for column in expected]))


@pytest.mark.parametrize(
    ("kind", "trades"),
    [
        ("zscore", z(np.array([0, 4, 10, 2]))),
        ("minmax", [0, 0.4, 1, 0.2]),
        ("decimal", [0, 0.04, 0.1, 0.02]),
        ("mad", [-4 / 3, 0, 2, -2 / 3]),
    ],
)
def test_the_other_scalings(kind, trades):
    assert scaled(FOUR, kind)[:, 1] == pytest.approx(trades)


def test_value_weights_of_four_customers():
    commission, assets = np.array([0, 1, 3, 0]), np.array([0.5, 1.5, 2, 0])
    assert value_weights(FOUR) == pytest.approx((1 + commission + assets) / 3)
    assert value_weights(FOUR.assign(jjgx=0)) == pytest.approx((1 + assets) / 2)


def test_an_attribute_weight_multiplies_its_share_of_a_squared_distance():
    assert scaled(FOUR, weights={"trades": 4, "profit": 0}) == pytest.approx(
        scaled(FOUR) * [1, 2, 1, 1, 1, 0]
    )


def test_half_a_year_counts_double():
    scaling, half = fit_scaling(FOUR, "business", {}, 1), FOUR.copy()
    half[["jycs", "jjgx", "cqcs", "ndyk"]] /= 2
    unchanged = [0, 1, 2, 3, 5]  # deposits are part of the rates' base, so they were left as they are
    assert scaling.transform(half, 0.5)[:, unchanged] == pytest.approx(scaled(FOUR)[:, unchanged])


@each_kind
def test_a_stored_scaling_treats_any_rows_in_any_order_alike(kind):
    customers = simulated_customers(3_001)
    shuffled = customers.sample(frac=1, random_state=0)
    scaling = fit_scaling(customers, kind, {}, 1)
    assert Scaling.model_validate_json(fit_scaling(shuffled, kind, {}, 1).model_dump_json()) == scaling
    assert np.array_equal(
        scaling.transform(shuffled[:7], 1), scaling.transform(customers, 1)[shuffled.index[:7]]
    )
    assert np.array_equal(value_weights(shuffled), value_weights(customers)[shuffled.index])


@each_kind
@pytest.mark.filterwarnings("error::RuntimeWarning")
@given(st.lists(st.lists(st.integers(-(10**12), 10**12), min_size=7, max_size=7), min_size=1, max_size=30))
def test_any_amounts_give_finite_numbers_and_positive_weights(kind, rows):
    customers = pd.DataFrame(rows, columns=COLUMNS) / 100
    assert np.isfinite(scaled(customers, kind)).all()
    assert np.isfinite(standardise_table(customers, kind)).all()
    assert (value_weights(customers) > 0).all()


@pytest.mark.parametrize(("spread", "seed"), [(0.7, 1), (0.7, 2), (0.9, 3)])
def test_the_planted_segments_and_their_number_are_found(spread, seed):
    customers = simulated_customers(9_704, spread, seed)
    found = cluster(*prepared(customers), "auto", k_range=(3, 10), min_share=TAIL)
    assert len(found.centres) == 5
    assert matched_f(customers["label"], found.labels) >= 0.9


@pytest.mark.parametrize("count", [1, 5, 25])
@pytest.mark.parametrize(
    "extreme",
    [
        [5e9, 9e9, 5e5, 3e7, 5_000, -2e9, 6e9],
        [5e9, 5e9, 0, 0, 0, 0, 0],
        [1e5, 2e7, 9, 9e4, 0, 0, 2e7],
        [1e6, -5e8, 9, 9, 0, 0, -5e8],
    ],
    ids=["giant", "idle giant", "windfall", "ruin"],
)
def test_extreme_customers_are_flagged_and_take_no_segment(extreme, count):
    usual = simulated_customers(9_704)
    extremes = pd.DataFrame(np.outer(np.linspace(1, 1.3, count), extreme), columns=COLUMNS)
    customers = pd.concat([extremes, usual], ignore_index=True)
    scaling = fit_scaling(customers, "business", {}, 1)
    X = scaling.transform(customers, 1)
    assert scaling.unusual(X)[:count].all()
    assert scaling.unusual(X)[count:].mean() < TAIL
    labels = cluster(X, value_weights(customers), 5, min_share=TAIL).labels
    assert matched_f(usual["label"], labels[count:]) >= 0.9


@each_kind
def test_a_later_month_is_flagged_by_the_stored_fences(kind):
    customers = simulated_customers(2_000)
    scaling = fit_scaling(customers, kind, {}, 1)
    flags = scaling.unusual_attributes(scaling.transform(customers[:1].assign(jycs=10**7), 1))
    assert flags.tolist() == [[False, True, False, False, False, False]]


def test_each_column_of_any_table_gets_the_curve_that_suits_it():
    random = np.random.default_rng(0)
    amounts, place = random.lognormal(8, 2, 2_000), random.uniform(0, 100, 2_000)
    frame = pd.DataFrame(
        {"amount": amounts, "signed": amounts * random.choice([-1, 1], 2_000), "place": place}
    )
    X = standardise_table(frame.assign(constant=3))
    assert np.corrcoef(X[:, 0], np.log(amounts))[0, 1] > 0.98
    assert np.abs(X[:, 1]).max() < 6 < np.abs(z(frame["signed"])).max()
    assert X[:, 2] == pytest.approx(z(place))
    assert (X[:, 3] == 0).all()
    assert standardise_table(frame / 10_000) == pytest.approx(X[:, :3])


def test_a_giant_weighs_as_an_average_row_and_leaves_the_others_as_they_were():
    values = pd.DataFrame({"spent": np.random.default_rng(0).lognormal(5, 1, 3_000)})
    weights = table_weights(pd.concat([values, pd.DataFrame({"spent": [1e12] * 5})]))
    assert weights[-5:].tolist() == [1] * 5
    assert weights[:-5] == pytest.approx(table_weights(values), rel=0.02)
