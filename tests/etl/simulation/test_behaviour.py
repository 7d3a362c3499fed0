"""The simulated customers resemble the thesis's, and change as real ones do."""

import numpy as np
import pandas as pd
import pytest

from etl.simulation import ABSENT, TYPES, simulate_branch
from etl.simulation.market import Market


def read(folder, name):
    return pd.concat(pd.read_parquet(file, dtype_backend="pyarrow") for file in folder.glob(f"{name}*"))


def total(table, amounts, made):
    yuan = amounts.astype(float) * table.bz.map({"RMB": 1, "USD": 7.1, "HKD": 0.91}).astype(float)
    return yuan.groupby(table.khh).sum().reindex(made.khh, fill_value=0).to_numpy()


def assets(folder, made, snapshot):
    cash, held = (read(folder, f"{name}{made.snapshots[snapshot]:%Y%m%d}") for name in ("khzj", "tgk"))
    return total(cash, cash.zjye - cash.fz, made) + total(held, held.zxj.astype(float) * held.zqsl, made)


@pytest.fixture(scope="module")
def branch(tmp_path_factory):
    folder = tmp_path_factory.mktemp("branch")
    return folder, simulate_branch(folder, parquet=True)


@pytest.fixture(scope="module")
def year(branch):
    """The customers who stayed of one type all year."""
    folder, made = branch
    fees, moves, moved = read(folder, "khqsfy"), read(folder, "zjbd"), read(folder, "zqbd")
    transfers = moves[moves.zydm < "200"]
    brought = total(transfers, transfers.fsje, made) + total(moved, moved.sz, made)
    opening, closing = assets(folder, made, 0), assets(folder, made, -1)
    table = pd.DataFrame(
        {
            "type": np.array(TYPES)[made.types[0]],
            "assets": opening,
            "commission": total(fees, fees.yj, made),
            "gain": (closing - opening - brought) / opening.clip(min=1),
        }
    )
    return table[(made.types == made.types[0]).all(axis=0) & (made.types[0] != ABSENT)]


def test_the_book_is_as_skewed_as_table_4_1(year):
    large = year.type.isin(["losing", "winning"])
    assert large.mean() == pytest.approx(0.029, abs=0.004)
    assert year.commission[large].sum() / year.commission.sum() == pytest.approx(0.69, abs=0.07)
    printed = dict(zip(TYPES, (248_089, 1_852_414, 2_734_165, 13_213, 1_141), strict=True))
    assert year.groupby("type").assets.mean().to_dict() == pytest.approx(printed, rel=0.3)


def test_types_differ_in_returns_and_wealth_but_overlap(year):
    gain, wealth = year.groupby("type").gain, year.groupby("type").assets
    assert gain.median()["losing"] + 0.05 < gain.median()["retail"] < gain.median()["winning"] - 0.05
    assert 0.07 < gain.std()["retail"] < 0.3
    assert gain.max()["losing"] > gain.min()["winning"]
    for poorer, richer in ("inactive", "retail"), ("retail", "steady"), ("steady", "losing"):
        assert wealth.max()[poorer] > wealth.min()[richer]


def test_returns_follow_the_market(branch, year):
    rise = branch[1].index[-1] - 1
    assert abs(rise) > 0.1
    assert 0.5 < year.gain[year.type == "retail"].median() / rise < 1  # a part of their money is cash


def test_the_market_rises_and_falls_and_trading_follows_it():
    markets = [Market(12, np.random.default_rng(seed)) for seed in range(20)]
    yearly = [market.index[-1] - 1 for market in markets]
    assert min(yearly) < -0.2 and max(yearly) > 0.2
    rises = [m.index[m.days_of(12)[-1]] / m.index[m.days_of(9)[0]] for m in markets]
    assert np.corrcoef(rises, [market.mood[12] for market in markets])[0, 1] > 0.4
    assert [np.mean(list(market.mood.values())) for market in markets] == pytest.approx([1] * 20)


def test_customers_join_drift_and_leave_in_every_month(branch):
    before, after = branch[1].types[:-1], branch[1].types[1:]
    joined, left = (before == ABSENT) & (after != ABSENT), (before != ABSENT) & (after == ABSENT)
    drifted = (before != after) & ~joined & ~left
    assert joined.any(axis=1).all() and left.any(axis=1).all() and drifted.any(axis=1).all()
    assert not (left.cumsum(axis=0) > 0)[after != ABSENT].any()


def test_most_leavers_take_money_out_first_and_some_who_do_stay(branch):
    folder, made = branch
    leavers = (made.types[8] != ABSENT) & (made.types[12] == ABSENT) & (made.types[11] != ABSENT)
    warned = assets(folder, made, 11)[leavers] < 0.7 * assets(folder, made, 8)[leavers]
    assert 0.5 < warned.mean() < 1
    assert (made.winding_down[:6].any(axis=0) & (made.types[-1] != ABSENT)).any()


def test_activity_scales_the_journals(tmp_path):
    usual, half = (simulate_branch(tmp_path / str(a), 2000, 3, activity=a) for a in (1, 0.5))
    assert half.journal_rows / usual.journal_rows == pytest.approx(0.53, abs=0.06)
