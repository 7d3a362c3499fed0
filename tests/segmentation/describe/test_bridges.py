import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from segmentation.describe.bridges import asset_bridge, commission_bridge, split_change


def fen(amounts):
    return np.rint(np.asarray(amounts) * 100).astype(np.int64)


def month(commission, turnover, trades, trading_days):
    return pd.Series(
        {"commission": commission, "turnover": turnover, "trades": trades, "trading_days": trading_days}
    )


def test_commission_moves_with_days_then_turnover_then_rate():
    bridge = commission_bridge(month(200, 1e6, 50, 20), month(330, 2.2e6, 60, 22))
    assert bridge.to_dict() == {
        "before": 200,
        "trading_days": 20,
        "turnover": 220,
        "rate": -110,
        "after": 330,
    }


def test_without_turnover_it_moves_with_trades():
    bridge = commission_bridge(month(200, np.nan, 40, 20), month(330, np.nan, 55, 22))
    assert bridge.to_dict() == {
        "before": 200,
        "trading_days": 20,
        "trades": 55,
        "per_trade": 55,
        "after": 330,
    }


def test_a_month_without_trading_has_no_rate_to_blame():
    idle, busy = month(0, 0, 0, 0), month(330, 2.2e6, 60, 22)
    assert commission_bridge(idle, busy).tolist() == [0, 0, 330, 0, 330]
    assert commission_bridge(busy, idle).tolist() == [330, 0, -330, 0, 0]


MONTHS = st.builds(
    month,
    st.integers(0, 10**11).map(lambda n: n / 100),
    st.floats(0.01, 1e13),
    st.just(1),
    st.integers(1, 23),
)


@given(MONTHS, st.floats(0.01, 100), MONTHS)
def test_the_commission_bridge_adds_up_to_the_fen(before, growth, after):
    after["turnover"] = before["turnover"] * growth
    *steps, last = fen(commission_bridge(before, after))
    assert sum(steps) == last == fen(after["commission"])


@given(st.integers(0, 1000))
def test_the_asset_bridge_adds_up_to_the_fen_and_counts_each_flow_once(seed):
    rng = np.random.default_rng(seed)
    columns = ["assets_before", "assets", "deposits", "withdrawals", "moved"]
    accounts = pd.DataFrame(rng.lognormal(12, 3, (50, 5)).round(2), columns=columns)
    accounts["net_new_money"] = (accounts["deposits"] - accounts["withdrawals"] + accounts["moved"]).round(2)
    accounts["opened"], accounts["closed"] = rng.random((2, 50)) < 0.3
    bridge = asset_bridge(accounts, 1234.56)
    assert fen(bridge[:-1]).sum() == fen(bridge["after"]) == fen(accounts["assets"]).sum()
    assert fen(bridge["deposits":"closed"]).sum() == fen(accounts["net_new_money"]).sum()


def test_a_segment_changes_by_those_who_stayed_came_and_went():
    source, target = np.array([1, 1, 2, 0]), np.array([1, 2, 2, 1])
    split = split_change(source, target, np.array([10, 20, 40, 0]), np.array([11, 25, 38, 7]), [1, 2])
    assert split.to_numpy().tolist() == [[30, 1, 7, -20, 18], [40, -2, 25, 0, 63], [70, -1, 32, -20, 81]]
