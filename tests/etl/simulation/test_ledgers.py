"""The simulated ledgers add up. These sums use the written files alone, not the product's ETL."""

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from etl.simulation import ABSENT, simulate_branch

MONEY = {"zjye", "fz", "zxj", "fsje", "cjje", "yj", "jyj", "yhs", "ghf", "sz"}
COUNTS = {"zqsl", "wtsl", "cjsl"}


def read(folder, name):
    """All pieces of a table, with money in whole fen."""
    pieces = [pd.read_csv(file, dtype=str, na_filter=False) for file in sorted(folder.glob(f"{name}*.csv"))]
    table = pd.concat(pieces, ignore_index=True)
    for column in (MONEY | COUNTS) & set(table):
        table[column] = table[column].str.replace(".", "").astype("int64")
    return table


def assert_totals_agree(keys, *parts):
    """The signed `amount`s of all parts cancel for each key."""
    totals = pd.concat(part[[*keys, "amount"]] for part in parts).groupby(keys).amount.sum()
    assert totals[totals != 0].to_dict() == {}


def assert_adds_up(folder, made):
    customers = read(folder, "khjbzl").set_index("khh")
    for month, (opening, closing) in enumerate(zip(made.snapshots, made.snapshots[1:], strict=False), 1):
        cash1, cash2, held1, held2 = (
            read(folder, f"{name}{day:%Y%m%d}") for name in ("khzj", "tgk") for day in (opening, closing)
        )
        moves, orders, fees, moved = (
            read(folder, f"{name}{closing:%Y%m}") for name in ("zjbd", "wtsbk", "khqsfy", "zqbd")
        )
        moves["amount"] = moves.fsje
        account = ["khh", "zjzh", "bz"]
        assert_totals_agree(account, cash1.assign(amount=cash1.zjye), moves, cash2.assign(amount=-cash2.zjye))
        loans = moves[moves.zydm.isin(["401", "402"])]
        assert_totals_agree(account, cash1.assign(amount=cash1.fz), loans, cash2.assign(amount=-cash2.fz))

        filled = orders[(orders.wtlb != "撤单") & (orders.cjsl > 0)]
        trades = filled.merge(fees, on=["rq", "khh", "wth"], validate="one_to_one")
        assert len(trades) == len(filled) == len(fees)
        sign = 2 * (trades.wtlb == "买入") - 1
        paid = trades.assign(amount=sign * trades.cjje + trades.yj + trades.yhs + trades.ghf)
        assert_totals_agree(["rq", "khh", "bz"], paid, moves[moves.zydm.isin(["201", "202"])])

        # zqbd gives values, not quantities, so the holdings that it touches are left out.
        parts = (
            held1.assign(amount=held1.zqsl),
            trades.assign(amount=sign * trades.cjsl),
            held2.assign(amount=-held2.zqsl),
        )
        holding = ["khh", "zqdm"]
        touched = moved.set_index(holding).index
        assert_totals_agree(holding, *(part[~part.set_index(holding).index.isin(touched)] for part in parts))

        assert (cash2.zjye >= 0).all() and (cash2.fz >= 0).all()
        assert (held2.zqsl > 0).all() and (held2.zxj > 0).all()
        assert not held2.duplicated(["khh", "zqdm"]).any()
        assert set(held2.khh) <= set(cash2.khh) == set(made.khh[made.types[month] != ABSENT])
        for journal in moves, orders, moved:
            owner = customers.loc[journal.khh].set_axis(journal.index)
            assert journal.rq.between(str(opening), str(closing), inclusive="right").all()
            assert ((owner.khrq <= journal.rq) & ((owner.xhrq == "") | (journal.rq <= owner.xhrq))).all()


@pytest.fixture(scope="module")
def branch(tmp_path_factory):
    folder = tmp_path_factory.mktemp("branch")
    return folder, simulate_branch(folder, customers=3000, months=12, seed=1)


def test_orders_fees_cash_and_holdings_agree_in_every_month(branch):
    assert_adds_up(*branch)


@settings(max_examples=10)
@given(
    customers=st.integers(1, 400),
    months=st.integers(1, 3),
    seed=st.integers(0, 2**32 - 1),
    activity=st.sampled_from([0.01, 1, 10]),
)
def test_any_branch_adds_up(tmp_path_factory, customers, months, seed, activity):
    folder = tmp_path_factory.mktemp("any")
    assert_adds_up(folder, simulate_branch(folder, customers, months, seed, activity=activity))


def test_cash_is_never_overdrawn_at_the_close_of_any_day(branch):
    folder, _ = branch
    opening = read(folder, "khzj20241231").rename(columns={"zjye": "fsje"}).assign(rq="2024-12-31")
    daily = pd.concat([opening, read(folder, "zjbd")]).groupby(["khh", "bz", "rq"]).fsje.sum()
    assert daily.groupby(["khh", "bz"]).cumsum().min() >= 0


def test_a_reversal_undoes_an_earlier_row_of_the_same_customer(branch):
    moves = read(branch[0], "zjbd").set_index("lsh")
    reversals = moves[moves.czlsh != ""]
    originals = moves.loc[reversals.czlsh]
    assert moves.index.is_unique and len(reversals) > 0
    assert list(originals.khh) == list(reversals.khh)
    assert list(originals.fsje) == list(-reversals.fsje)


def test_the_ledgers_hold_what_real_ones_do(branch):
    folder, made = branch
    moves, orders, moved, customers = (read(folder, name) for name in ("zjbd", "wtsbk", "zqbd", "khjbzl"))
    assert set(moves.zydm) == set(read(folder, "zydm").zydm)
    assert set(moves.bz) == {"RMB", *read(folder, "hl").bz}
    assert (orders.cjsl == 0).any() and (orders.wtlb == "撤单").any()
    assert orders.cjsl.between(1, orders.wtsl - 1).any()
    assert moved.sz.min() < 0 < moved.sz.max()
    assert set(customers.khzl) == {"个人", "机构"} and set(customers.mdr) == {"0", "1"}
    assert customers.yyb.nunique() >= 3 and (customers.groupby("khjl").yyb.nunique() == 1).all()
    assert customers.khxm[122] == "客户000123"
    assert made.rows == {name: len(read(folder, name)) for name in made.rows}
