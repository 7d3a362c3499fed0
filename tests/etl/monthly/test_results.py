"""New and closed accounts, and the market, through a whole run of a simulated branch."""

import shutil

import numpy as np
import pandas as pd
import pytest

from dashboards import notes
from etl.monthly.export import score_file
from etl.monthly.run import run_months
from etl.report import Filters, Report, chart_data
from etl.report.customers import customer_story, flow_customers
from etl.store import Store
from segmentation.describe.explanation import why
from segmentation.describe.movement import OUTSIDE
from segmentation.status import CLOSED, NEW
from segmentation.text import same
from tests.places import DATA


def read(path):
    return pd.read_csv(path, dtype={"khh": str})


def test_new_and_closed_accounts_follow_their_dates(quarter, branch):
    report, listed = Report(quarter), read(branch / "khjbzl.csv").set_index("khh")
    customers = report.customers(["khh", "segment", "jjgx"]).join(listed, on="khh")
    closed = customers["xhrq"].notna()
    assert ((customers["segment"] == CLOSED) == closed).all()
    assert ((customers["segment"] == NEW) == ((customers["khrq"] >= "2025-10-01") & ~closed)).all()
    assert report.table.loc[[CLOSED, 0], "customers"].tolist() == [0, listed["xhrq"].isna().sum()]
    assert report.table.loc[CLOSED, "commission"] == pytest.approx(customers["jjgx"][closed].sum())
    assert report.table.loc[0, "commission_mean"] == pytest.approx(customers["jjgx"][~closed].mean())
    for number, words in ((NEW, "under three months"), (CLOSED, "is closed")):
        assert (
            words in customer_story(report, customers["khh"][customers["segment"] == number].iloc[0]).why.en
        )

    sources = report.movement().query(f"target == {OUTSIDE} and customers > 0")["source"]
    left = pd.concat(flow_customers(report, "2025-11", source, OUTSIDE)[0] for source in sources)
    assert sorted(left["khh"]) == listed.index[listed["xhrq"] >= "2025-12-01"].tolist() != []


@pytest.mark.large
def test_the_file_of_a_run_has_each_status_and_classifies_as_the_run_did(store, branch, tmp_path):
    run_months(str(branch), store, out=tmp_path / "out.csv")
    out = read(tmp_path / "out.csv")
    assert (out["status"] == out["segment"].map({NEW: "new", CLOSED: "closed"}).fillna("open")).all()
    assert out["status"].nunique() == 3
    assert score_file(tmp_path / "out.csv", store, "en")["segment"].tolist() == out["segment"].tolist()


@pytest.mark.large
def test_a_fall_of_a_quarter_changes_nobody(quarter, branch, tmp_path):
    fallen = shutil.copytree(branch, tmp_path / "fallen")
    held = pd.read_csv(fallen / "tgk20251231.csv", dtype=str)
    held.assign(zxj=(held["zxj"].astype(float) * 0.75).round(4)).to_csv(
        fallen / "tgk20251231.csv", index=False
    )
    store = Store(shutil.copytree(quarter.home, tmp_path / "home"))
    run_months(str(fallen), store)
    before, after = Report(quarter), Report(store)
    assert after.table.loc[0, "return_rate"] < before.table.loc[0, "return_rate"] - 0.1
    then, now = (report.customers(["segment"])["segment"] for report in (before, after))
    assert (then == now).groupby(then).mean().min() >= 0.85
    assert not notes.refit_advised(after.run)
    calm, shaken = (report.call_totals().loc["leaving", "customers"] for report in (before, after))
    assert shaken <= 1.1 * calm


def test_only_a_model_that_follows_the_market_asks_for_a_refit(quarter, tmp_path):
    old = Store(shutil.copytree(DATA / "store-1", tmp_path / "home"))
    assert "--refit" in notes.origin(Report(old)).en
    assert "--refit" not in notes.origin(Report(quarter)).en


def test_a_reason_quotes_no_figure_that_points_to_the_other_segment(quarter):
    report = Report(quarter)
    medians = report.table["net_deposits_median"]
    customer = pd.Series({"segment": 1, "runner_up": 2, "cqce": 0.0}, dtype=object)
    for own_share, quoted in ((0.9, True), (0.5, False), (0.1, False)):
        customer["cqce"] = own_share * medians[1] + (1 - own_share) * medians[2]
        assert (
            "Net deposits" in why(customer, ["net_deposits"], report.table, same("a"), same("b")).en
        ) == quoted


@pytest.mark.parametrize("filters", [Filters(), Filters(channel=("手机",))])
def test_the_comparison_chart_agrees_with_the_table(quarter, filters):
    report = Report(quarter, filters=filters)
    for number, row in report.table.query("customers > 0").drop(0).iterrows():
        for name, distance in chart_data.standing(report, number).items():
            assert np.sign(distance) == np.sign(row[f"{name}_mean"] - report.table.loc[0, f"{name}_mean"])
