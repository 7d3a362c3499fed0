"""Results against the market, returns, and the time for which an account was open."""

from datetime import date

import numpy as np
import pandas as pd
import pytest

from segmentation.describe.drift import LARGE_DRIFT, drift
from segmentation.describe.profiles import profile
from segmentation.market import Market, estimate
from segmentation.model import fit_model
from segmentation.results import Month, with_assumed_results, with_results, with_tenure
from segmentation.settings import SegmentSettings
from segmentation.status import CLOSED, NEW, is_new
from tests.books import after_a_fall, book, customers

OPENING, CLOSING = date(2024, 12, 31), date(2025, 12, 31)
ENDS = pd.date_range(OPENING, CLOSING, freq="ME").date


def fit(frame):
    return fit_model(frame, SegmentSettings(), years=1, period="2025-12", commission_basis=None)


def measured(assets, flows, holdings=None, opened=None):
    """From arrays by month and customer, the opening snapshot first."""
    holdings = assets * 0 if holdings is None else holdings
    frame = customers(
        zczz1=list(assets[0]),
        zczz2=assets[-1],
        ndyk=assets[-1] - assets[0] - flows.sum(axis=0),
        khrq=pd.Timestamp(opened),
        xhrq=pd.NaT,
    )
    return with_results(frame, map(Month, ENDS, flows, assets, holdings, strict=False), CLOSING)


def test_the_market_is_found_despite_wild_results():
    random = np.random.default_rng(0)
    held, bought = random.lognormal(10, 2, 3000), random.normal(0, 2e4, 3000)
    profit = -0.2 * held - 0.1 * bought + (held + bought.clip(0)) * random.standard_t(2, 3000) / 50
    market = estimate(profit, held, bought)
    assert (market.on_held, market.on_bought) == pytest.approx((-0.2, -0.1), abs=0.005)
    assert estimate(profit[:10], held[:10], bought[:10]) == Market()


def test_each_is_measured_against_the_months_in_which_they_held_securities():
    prices = np.array([1, 1, 1, 1.2, 1.2, 1.2, 1.2, 1.2, 0.9, 0.9, 0.9, 0.9, 0.9])
    holdings = np.outer(prices, np.full(50, 1e5))
    holdings[:, 0] = 0  # cash throughout
    holdings[6:, 1] = 0  # sold at the top
    holdings[12, 2] += 5_000  # picked well
    assets = holdings.copy()
    assets[:, 0], assets[6:, 1] = 1e5, 1.2e5
    frame = measured(assets, assets * 0, holdings)
    assert frame["ndyk"].head(4).tolist() == [0, 20_000, -5_000, -10_000]
    assert frame["excess"].head(4).tolist() == pytest.approx([0, 0, 5_000, 0], abs=1)


def test_capital_follows_modified_dietz():
    flows = np.zeros((13, 1))
    flows[4], flows[10] = 60_000, -30_000  # in the middle of April and of October
    frame = measured(100_000 + flows.cumsum(axis=0), flows)
    assert frame["capital"].item() == pytest.approx(100_000 + (60_000 * 260 - 30_000 * 76.5) / 365, abs=0.01)


def test_a_young_account_earns_its_return_on_what_it_had_while_open():
    flows = np.zeros((13, 1))
    flows[7], flows[12] = 50_000, -51_000
    assets = flows.cumsum(axis=0) + 1_000 * (np.arange(13) > 9)[:, None]
    table = profile(measured(assets, flows, opened="2025-07-01").assign(years_open=0.5), [1])
    assert table.loc[1, "return_rate"] == pytest.approx(1_000 / (50_000 - 51_000 * 15.5 / 184))


def test_no_return_is_given_on_a_capital_that_khxfzl_cannot_show():
    frame = customers(
        zczz1=[0.0, 1e5], cqce=[-1_200.0, 2e4], ndyk=[2_200.0, 11e3], zczz2=[1e3, 131e3], segment=[1, 2]
    )
    returns = profile(with_assumed_results(frame, 1), [1, 2])["return_rate"]
    assert np.isnan(returns[1]) and returns[2] == pytest.approx(0.1)


@pytest.mark.parametrize(
    ("closing", "last_old", "first_new"),
    [
        (date(2025, 12, 31), "2025-09-30", "2025-10-01"),
        (date(2025, 11, 30), "2025-08-31", "2025-09-01"),
        (date(2025, 5, 15), "2025-02-15", "2025-02-16"),
    ],
)
def test_an_account_is_new_for_three_calendar_months(closing, last_old, first_new):
    assert is_new(pd.Series(pd.to_datetime([last_old, first_new, None])), closing).tolist() == [
        False,
        True,
        False,
    ]


@pytest.mark.large
def test_an_account_is_placed_by_its_pace_unless_it_is_new_or_closed():
    frame = with_tenure(book().assign(zqce=0.0, khrq=pd.NaT, xhrq=pd.NaT, closed=False), OPENING, CLOSING, 1)
    frame = with_assumed_results(frame, 1)
    model, key = fit(frame), frame.iloc[[0] * 4].reset_index(drop=True)
    key["khrq"] = pd.to_datetime([None, "2025-07-02", "2025-11-01", None])
    key = with_tenure(key.assign(closed=key.index == 3), OPENING, CLOSING, 1)
    for column in ("jycs", "jjgx", "cqcs", "excess"):
        key[column] = key[column] * key["years_open"]
    whole_year, half_year = model.scaling.transform(key, 1)[:2]
    assert half_year[1:4] == pytest.approx(whole_year[1:4])
    assert model.score(key, 1)["segment"].tolist() == [1, 1, NEW, CLOSED]


@pytest.mark.large
def test_a_fall_in_a_ready_file_moves_hardly_anybody():
    frame = book().assign(zqce=0.0)
    model, fallen = fit(frame), with_assumed_results(after_a_fall(frame), 1)
    before, after = (model.score(month, 1)["segment"] for month in (frame, fallen))
    assert (before == after).groupby(before).mean().min() >= 0.85
    X = model.scaling.transform(fallen, 1)
    assert max(drift(model.baseline, X, model.attributes, after.to_numpy()).values()) < LARGE_DRIFT
