"""Other revenue (qtsr), and money in products with and without cpcc."""

import shutil

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import antseg
from etl.simulation import simulate_branch
from etl.store import Store
from segmentation.text import UserError
from tests.etl.ledger.branches import build, check, save

OPENING, CLOSING = "20240131", "20250131"


def table(header, *rows):
    return pd.DataFrame([row.split(",") for row in rows], columns=header.split(","))


def saver(*moves, closing=CLOSING, **more):
    """One customer with a million in cash, whose `moves` are a day, a summary and an amount."""
    cash = 1_000_000 + sum(float(move.split(",")[2]) for move in moves)
    return {
        f"khzj{OPENING}": table("khh,zjye", "01,1000000", "02,5"),
        f"khzj{closing}": table("khh,zjye", f"01,{cash:.2f}", "02,5"),
        f"tgk{OPENING}": table("khh,zxsz"),
        f"tgk{closing}": table("khh,zxsz"),
        "zjbd": table("khh,rq,zymc,fsje", *(f"01,{move}" for move in moves)),
        "khqsfy": table("khh,rq,yj"),
        "wtsbk": table("khh,rq,wtlb,cjsl"),
    } | more


def figures(khxfzl, *columns):
    return khxfzl.customers.iloc[0][list(columns or ("zczz1", "zczz2", "cqce", "ndyk"))].tolist()


@pytest.mark.parametrize(
    ("moves", "expected"),
    [
        (["20240301,基金申购,-522964"], [1_000_000, 1_000_000, 0, 0]),
        (["20240301,基金申购,-500000", "20240901,基金赎回,200000"], [1_000_000, 1_000_000, 0, 0]),
        (["20240301,基金申购,-500000", "20240901,基金赎回,520000"], [1_000_000, 1_020_000, 0, 20_000]),
        (["20240901,基金赎回,300000"], [1_300_000, 1_300_000, 0, 0]),
    ],
    ids=["held", "partly redeemed", "redeemed with a gain", "bought before the journal"],
)
def test_without_cpcc_money_in_products_is_carried_at_cost(tmp_path, moves, expected):
    khxfzl = build(save(saver(*moves), tmp_path))
    assert figures(khxfzl) == expected
    if expected[-1] == 0:
        assert "at cost" in check(khxfzl, "products").summary.en


@settings(max_examples=8)
@given(st.lists(st.integers(-9_000_000, 9_000_000).filter(bool), min_size=1, max_size=8))
def test_buying_and_redeeming_at_cost_is_neither_profit_nor_transfer(tmp_path_factory, steps):
    held, moves = 0, []
    for month, step in enumerate(steps, 2):
        held += (step := max(step, -held))
        moves += [f"2024{month:02}15,{'基金申购' if step > 0 else '基金赎回'},{-step / 100}"] * bool(step)
    assert figures(build(save(saver(*moves), tmp_path_factory.mktemp("t")))) == [1_000_000, 1_000_000, 0, 0]


def test_cpcc_gives_their_value_and_is_reconciled(tmp_path):
    held = {
        f"cpcc{OPENING}": table("khh,zxsz", "01,100000"),
        f"产品持仓{CLOSING}": table("客户号,类别,市值", "01,基金,400000.50", "01,理财,250000", "03,基金,7"),
    }
    khxfzl = build(save(saver("20240301,基金申购,-500000", **held), tmp_path))
    assert figures(khxfzl) == [1_100_000, 1_150_000.5, 0, 50_000.5]
    assert khxfzl.customers["products"].tolist() == [650_000.5, 0, 7]
    assert check(khxfzl, "totals").rows[-1][1:] == [650_007.5, 650_007.5, 0]
    assert check(khxfzl, "products").status == "ok"


def test_a_missing_opening_cpcc_is_worked_back_and_a_missing_closing_one_stops(tmp_path):
    bought = "20240301,基金申购,-500000"
    khxfzl = build(save(saver(bought, **{f"cpcc{CLOSING}": table("khh,zxsz", "01,600000")}), tmp_path / "a"))
    assert figures(khxfzl) == [1_100_000, 1_100_000, 0, 0]
    assert "no cpcc for 2024-01-31" in check(khxfzl, "products").summary.en
    for day in (OPENING, "20250130"):
        with pytest.raises(UserError, match="none came for 2025-01-31"):
            build(save(saver(bought, **{f"cpcc{day}": table("khh,zxsz", "01,1")}), tmp_path / day))


def test_revenue_is_commission_and_each_kind_in_yuan(tmp_path):
    earned = table(
        "khh,rq,je,lb,bz",
        *("01,20240131,999,利息,RMB", "01,20240201,10.01,利息,RMB", "01,20241231,2,利息,USD"),
        *("01,20241231,-1,,RMB", "09,20250131,3,代销,RMB"),
    )
    khxfzl = build(save(saver(qtsr=earned), tmp_path), rates={"USD": 7})
    assert figures(khxfzl, "revenue", "revenue_利息", "revenue_other", "revenue_代销") == [
        23.01,
        24.01,
        -1,
        0,
    ]
    assert khxfzl.customers["revenue"].tolist() == [23.01, 0, 3]
    assert check(khxfzl, "totals").rows[-1][1:] == [26.01, 26.01, 0]


def test_a_bad_amount_is_named(tmp_path):
    with pytest.raises(UserError, match=r'qtsr.csv, row 2 \(customer 01\), column je: "abc"'):
        build(save(saver(qtsr=table("khh,rq,je", "01,20240201,abc")), tmp_path))


def test_a_kind_for_every_row_is_refused(tmp_path):
    earned = table("khh,rq,je,lb", *(f"01,20240201,1,k{n}" for n in range(2000)))
    with pytest.raises(UserError, match="2,000 different values"):
        build(save(saver(qtsr=earned), tmp_path))


def read(folder, pattern):
    return pd.concat(pd.read_csv(file, dtype={"khh": str}) for file in folder.glob(pattern))


@pytest.mark.large
def test_the_simulated_firm_adds_up_in_files_and_in_a_database(firm, tmp_path):
    khxfzl = build(firm)
    customers = khxfzl.customers.set_index("khh")
    earned = read(firm, "qtsr2025*").groupby("khh")["je"].sum().reindex(customers.index, fill_value=0)
    assert (customers["revenue"] - customers["jjgx"]).tolist() == pytest.approx(earned.tolist(), abs=0.001)
    assert customers["products"].sum() == pytest.approx(read(firm, "cpcc20251231*")["zxsz"].sum(), abs=0.001)
    assert {own.status for own in khxfzl.checks} == {"ok"}
    simulate_branch(tmp_path / "firm.db", customers=1500, months=14, seed=2, activity=0.5, products=True)
    pd.testing.assert_frame_equal(build(tmp_path / "firm.db").customers, khxfzl.customers)


@pytest.mark.large
@pytest.mark.parametrize("has_cpcc", [True, False])
def test_a_months_own_files_give_what_the_whole_folder_gives(firm, tmp_path, has_cpcc):
    whole = shutil.copytree(
        firm, tmp_path / "whole", ignore=None if has_cpcc else shutil.ignore_patterns("cpcc*")
    )
    december = tmp_path / "december"
    december.mkdir()
    for file in (file for file in whole.iterdir() if "202512" in file.name or file.stem.isalpha()):
        shutil.copy(file, december)
    once = antseg.run(whole, tmp_path / "once", period="2025-11..2025-12")
    antseg.run(whole, tmp_path / "monthly", period="2025-11")
    for forgotten in ["qtsr202512.csv", *["cpcc20251231.csv"] * has_cpcc]:
        (december / forgotten).rename(tmp_path / forgotten)
        with pytest.raises(UserError, match=rf"\({forgotten[:4]}\).* none came for 2025-12"):
            antseg.run(december, tmp_path / "monthly")
        (tmp_path / forgotten).rename(december / forgotten)
    monthly = antseg.run(december, tmp_path / "monthly")
    columns = ["khh", "zczz1", "zczz2", "ndyk", "revenue", "products"]
    pd.testing.assert_frame_equal(monthly.customers(columns), once.customers(columns))
    # What was bought before the window is still the customer's.
    last = Store(tmp_path / "monthly").history(monthly.run).read("2025-12")
    assert last["assets"].sum() == pytest.approx(monthly.table.loc[0, "assets"], abs=0.001)
    if not has_cpcc:
        moves = read(whole, "zjbd*").query("zydm in (501, 502) and rq > '2024-11'")
        only_bought = moves.groupby("khh").filter(lambda rows: (rows["fsje"] < 0).all())
        cost = -only_bought.groupby("khh")["fsje"].sum()
        held = monthly.customers(["khh", "products"]).set_index("khh")["products"][cost.index]
        assert len(cost) and (held >= cost).all()
        assert (only_bought["rq"] < "2025").any()


@pytest.mark.large
def test_etl_and_a_first_run_carry_the_same_purchases(firm, tmp_path):
    folder = shutil.copytree(firm, tmp_path / "folder", ignore=shutil.ignore_patterns("cpcc*"))
    columns = ["khh", "zczz1", "zczz2", "ndyk", "products"]
    alone = build(folder)
    assert "before 2024-11" in check(alone, "products").summary.en
    stored = antseg.run(folder, tmp_path / "home").customers(columns)
    pd.testing.assert_frame_equal(stored[columns], alone.customers[columns], check_dtype=False)


def test_a_purchase_before_the_window_counts_however_its_currency_was_spelt(tmp_path):
    tables = saver("20240115,基金申购,-300000", "20240301,基金申购,-200000")
    tables["zjbd"]["bz"] = ["人民币", "RMB"]
    tables[f"khzj{CLOSING}"].loc[0, "zjye"] = "800000"
    assert figures(build(save(tables, tmp_path))) == [1_300_000, 1_300_000, 0, 0]
