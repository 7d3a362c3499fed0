"""The month's figures, against sums made here from the simulated branch's CSV files."""

import shutil
from decimal import ROUND_HALF_UP, Decimal
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import antseg
from etl.monthly.run import run_months
from etl.report import Filters, Report, Rights
from etl.store import Store
from segmentation.status import CLOSED
from segmentation.text import yuan

pytestmark = pytest.mark.large

BRANCH = "大连营业部"
YEAR = [f"2025{month:02}" for month in range(1, 13)]
SPANS = {"month": ["202512"], "previous": ["202511"], "last_year": ["202412"], "year_to_date": YEAR}
YUAN = {"RMB": Decimal(1), "USD": Decimal("7.10"), "HKD": Decimal("0.91")}
TRANSFERS = ["101", "102", "103"]


def read(folder, table):
    return pd.read_csv(folder / f"{table}.csv", dtype={"khh": str, "zydm": str}, encoding="utf-8-sig")


def by_customer(rows, amounts):
    """In fen, each customer's sum rounded once."""
    sums = (amounts * 100).round().astype(int).groupby([rows["khh"], rows["bz"]]).sum()
    exact = (
        pd.Series([fen * YUAN[bz] for (_, bz), fen in sums.items()], sums.index, object).groupby("khh").sum()
    )
    return exact.map(lambda fen: int(fen.quantize(1, ROUND_HALF_UP))).astype(int)


@cache
def month_of(folder, month):
    cash, fees, moves, orders = (read(folder, table + month) for table in ("zjbd", "khqsfy", "zqbd", "wtsbk"))
    cash = cash[cash["zydm"].isin(TRANSFERS)]
    paid_in, paid_out = cash[cash["zydm"] != "102"], cash[cash["zydm"] == "102"]
    filled = orders[orders["cjje"] > 0]
    sums = {
        "commission": by_customer(fees, fees["yj"]),
        "deposits": by_customer(paid_in, paid_in["fsje"]),
        "withdrawals": by_customer(paid_out, -paid_out["fsje"]),
        "moved": by_customer(moves, moves["sz"]),
        "turnover": by_customer(filled.assign(bz="RMB"), filled["cjje"]),
        "trades": 100 * filled.groupby("khh").size(),
    }
    sums = pd.DataFrame(sums).fillna(0)
    return sums.assign(net_new_money=sums["deposits"] - sums["withdrawals"] + sums["moved"]), orders[
        "rq"
    ].nunique()


def assets_of(folder, month):
    cash, held = (read(folder, next(folder.glob(f"{table}{month}*")).stem) for table in ("khzj", "tgk"))
    rows = pd.concat(
        [cash.assign(value=cash["zjye"] - cash["fz"]), held.assign(value=held["zqsl"] * held["zxj"])]
    )
    rows = rows.reset_index()
    return by_customer(rows, rows["value"])


def fen(amounts):
    return np.rint(np.asarray(amounts, float) * 100).astype(np.int64)


def in_month(days, months):
    return days.fillna("").str.replace("-", "").str[:6].isin(months)


@pytest.fixture(scope="module", params=[None, BRANCH])
def seen(request, quarter, branch):
    """A review, and the list of those whom its reader may see."""
    people = read(branch, "khjbzl").set_index("khh")
    people = people[people["yyb"] == request.param] if request.param else people
    return Report(quarter, rights=Rights(request.param)).review, people


@pytest.mark.parametrize("span", SPANS)
def test_each_figure_is_the_sum_of_the_files(seen, branch, span):
    review, people = seen
    months = [month_of(branch, month) for month in SPANS[span]]
    sums = sum(rows.reindex(people.index, fill_value=0).sum() for rows, _ in months)
    figures, days = review.figures[span], sum(days for _, days in months)
    assert fen(figures[sums.index]).tolist() == sums.tolist()
    assert figures["opened"] == in_month(people["khrq"], SPANS[span]).sum()
    assert figures["closed"] == in_month(people["xhrq"], SPANS[span]).sum()
    assert figures["commission_per_day"] == pytest.approx(sums["commission"] / 100 / days)
    assert figures["rate"] == pytest.approx(sums["commission"] / sums["turnover"])
    assert not review.gaps


def test_the_asset_bridge_is_that_of_the_files(seen, branch):
    review, people = seen
    month = month_of(branch, "202512")[0].reindex(people.index, fill_value=0)
    before, after = (
        assets_of(branch, m).reindex(people.index, fill_value=0).sum() for m in ("202511", "202512")
    )
    opened, closed = (in_month(people[day], ["202512"]) for day in ("khrq", "xhrq"))
    others = month[~opened & ~closed].sum()
    assert dict(zip(review.asset_bridge.index, fen(review.asset_bridge), strict=True)) == {
        "before": before,
        "market": after - before - month["net_new_money"].sum(),
        "deposits": others["deposits"],
        "withdrawals": -others["withdrawals"],
        "moved": others["moved"],
        "opened": month["net_new_money"][opened].sum(),
        "closed": month["net_new_money"][closed].sum(),
        "after": after,
    }


def test_the_movers_are_those_of_the_files(seen, branch):
    review, people = seen
    before, after = (assets_of(branch, m).reindex(people.index, fill_value=0) for m in ("202511", "202512"))
    change = (after - before).sort_values()
    movers = review.movers("assets", count=3)
    assert movers["khh"].tolist() == [*change.index[:3], *change.index[-3:]]
    assert fen(movers["change"]).tolist() == [*change[:3], *change[-3:]]
    paid = [
        month_of(branch, m)[0]["commission"].reindex(people.index, fill_value=0) for m in ("202511", "202512")
    ]
    managers = review.movers("commission", "khjl", count=99)
    expected = (paid[1] - paid[0]).groupby(people["khjl"]).sum()
    assert dict(zip(managers["khjl"], fen(managers["change"]), strict=True)) == expected.to_dict()


def test_managers_against_their_mix(seen, branch):
    review, people = seen
    table = review.against_mix("khjl").set_index("khjl").sort_index()
    book = review.report.customers(["khjl", "segment", "jjgx"])
    expected = book.groupby("segment")["jjgx"].transform("mean").groupby(book["khjl"].astype(str)).sum()
    assert table["expected"].tolist() == pytest.approx(expected.tolist(), abs=0.01)
    assert table["lost"].tolist() == in_month(people["xhrq"], YEAR).groupby(people["khjl"]).sum().tolist()
    brought = sum(month_of(branch, m)[0]["net_new_money"].reindex(people.index, fill_value=0) for m in YEAR)
    # The window rounds a foreign currency once, and the months twelve times.
    assert fen(table["net_new_money"]) == pytest.approx(
        brought.groupby(people["khjl"]).sum().to_numpy(), abs=12
    )


def test_cohorts_are_those_of_the_files(seen, branch):
    review, people = seen
    assets, trading = assets_of(branch, "202512"), month_of(branch, "202512")[0]["trades"]
    for month, (_, row) in zip(YEAR, review.cohorts.iterrows(), strict=True):
        new = people[in_month(people["khrq"], [month])]
        assert row[["opened", "still_here", "funded", "trading"]].tolist() == [
            len(new),
            new["xhrq"].isna().sum(),
            (assets.reindex(new.index) > 0).sum(),
            (trading.reindex(new.index) > 0).sum(),
        ]


def test_the_findings_quote_the_month_and_nobody_else(seen, branch):
    review, people = seen
    before, after = (
        month_of(branch, m)[0]["commission"].reindex(people.index).sum() for m in ("202511", "202512")
    )
    found = {finding.topic: finding.text.en for finding in review.findings()}
    assert 3 <= len(found) <= 5
    direction = "up" if after > before else "down"
    assert (
        f"{yuan(after / 100).en}, {direction} {abs(after / before - 1):.1%} on 2025-11" in found["commission"]
    )
    khh = found["customer"].split()[1]
    assert khh in people.index and f"客户{khh}" not in found["customer"]
    assert any(f"客户{khh}" in finding.text.en for finding in review.findings(names=True))


def test_a_reader_without_the_right_to_names_gets_none(quarter):
    review = Report(quarter, rights=Rights(names=False)).review
    assert set(review.movers("assets", names=True)["khxm"]) == {"客**"}
    assert set(review.unusual_rates(names=True)["khxm"]) == {"客**"}
    assert review.findings(names=True) == review.findings()


@pytest.mark.parametrize("filters", [Filters(), Filters(channel=("网上",)), Filters(customer_type=("机构",))])
def test_all_adds_up_to_what_both_months_reported(quarter, filters):
    report, earlier = Report(quarter, filters=filters), Report(quarter, "2025-11", filters=filters)
    review = report.review
    for bridge in (review.asset_bridge, review.commission_bridge(), review.commission_bridge("last_year")):
        assert fen(bridge[:-1]).sum() == fen(bridge["after"])
    assert review.asset_bridge[["before", "after"]].tolist() == [
        r.table.loc[0, "assets"] for r in (earlier, report)
    ]
    for split in review.segment_changes.values():
        assert (fen(split.drop(columns="after")).sum(axis=1) == fen(split["after"])).all()
    assets, paid = review.segment_changes.values()
    assert assets["before"][earlier.table.index].tolist() == earlier.table["assets"].tolist()
    assert assets["after"][report.table.index].tolist() == report.table["assets"].tolist()
    assert paid.loc[0, ["after", "before"]].tolist() == review.figures.loc["commission"].tolist()[:2]
    assert fen(review.rates["commission"]).sum() == fen(paid["after"][0] - paid["after"].get(CLOSED, 0))


def test_a_filter_never_gives_last_year_without_those_who_have_closed_since(store):
    with store.changing() as change:
        change.withdrawn += [run.id for run in store.runs() if run.period < "2025-12"]
    whole, part = (Report(store, rights=Rights(only)).review for only in (None, BRANCH))
    assert whole.figures.loc["commission", "last_year"] > 0 and list(whole.gaps) == ["last_years_accounts"]
    assert "last_year" not in part.figures and list(part.gaps) == ["last_year"]
    assert whole.asset_bridge is not None and "commission" not in whole.segment_changes


def test_a_customer_who_changes_branch_is_neither_market_nor_new_money(branch, store, tmp_path):
    source, people = shutil.copytree(branch, tmp_path / "source"), read(branch, "khjbzl").set_index("khh")
    before = Report(store, rights=Rights(BRANCH)).review.asset_bridge["before"]
    assets = assets_of(branch, "202511")
    khh = assets.reindex(people.index[people["yyb"] != BRANCH]).idxmax()
    people.loc[khh, "yyb"] = BRANCH
    people.to_csv(source / "khjbzl.csv")
    run_months(str(source), store, period="2025-12")
    bridge = Report(store, rights=Rights(BRANCH)).review.asset_bridge
    assert (bridge["before"], fen(bridge["reassigned"])) == (before, assets[khh])
    assert fen(bridge[:-1]).sum() == fen(bridge["after"])


def test_a_ready_file_and_format_1_say_what_would_supply_the_month(ready, tmp_path):
    run_months(str(ready()), Store(tmp_path / "ready"))
    old = shutil.copytree(Path(__file__).parents[2] / "data" / "store-1", tmp_path / "old")
    for home, gap in ((tmp_path / "ready", "ready_file"), (old, "format_1")):
        review = Report(Store(home)).review
        assert list(review.gaps) == [gap]
        assert review.figures is review.asset_bridge is review.cohorts is review.movers("assets") is None
        assert len(review.findings()) >= 3


def test_two_snapshots_and_no_turnover_or_dates_leave_only_those_figures_out(branch, quarter, tmp_path):
    (source := tmp_path / "source").mkdir()
    for file in branch.iterdir():
        if not file.name.startswith(("khzj", "tgk")) or file.stem.endswith("1231"):
            table = pd.read_csv(file, dtype=str).drop(columns=["cjje", "khrq", "xhrq"], errors="ignore")
            table.to_csv(source / file.name, index=False)
    run_months(str(source), store := Store(tmp_path / "home"))
    review = Report(store).review
    assert list(review.gaps) == ["last_year", "snapshot", "turnover", "opened", "closed"]
    assert review.figures.loc[["turnover", "rate", "opened", "closed"]].isna().all(axis=None)
    assert review.asset_bridge is review.rates is review.cohorts is None
    assert review.commission_bridge().index[1:-1].tolist() == ["trading_days", "trades", "per_trade"]
    assert review.growth("commission") == Report(quarter).review.growth("commission")


@pytest.mark.parametrize("is_sound", [True, False])
def test_a_first_run_has_the_same_month_last_year_if_its_files_are_sound(branch, quarter, tmp_path, is_sound):
    source = shutil.copytree(branch, tmp_path / "branch")
    if not is_sound:
        (source / "khqsfy202412.csv").unlink()
    review = antseg.run(source, tmp_path / "home").review
    assert ("last_year" in review.gaps) != is_sound
    if is_sound:
        assert review.of("last_year")["commission"] == Report(quarter).review.of("last_year")["commission"]
