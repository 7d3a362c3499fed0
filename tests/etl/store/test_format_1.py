"""A home of simulated customers, stored in format 1. Every later version must open it whole."""

import shutil

import pytest

import antseg
from etl.monthly.export import score_customers
from etl.monthly.redrawing import redraw
from etl.report import Report, own_figures
from etl.report.customers import customer_story
from etl.store import Store
from tests.places import DATA

pytestmark = pytest.mark.large


@pytest.fixture
def old(tmp_path):
    return Store(shutil.copytree(DATA / "store-1", tmp_path / "home"))


def test_its_runs_edits_and_checks_are_all_there(old):
    report = Report(old)
    assert [(run.period, run.model_id) for run in old.runs()] == [
        ("2025-11", 1),
        ("2025-12", 1),
        ("2025-12", 2),
    ]
    assert report.table["commission"].to_dict() == {
        1: 13227.29,
        2: 9616.28,
        3: 4332.72,
        5: 17069.68,
        0: 44245.97,
    }
    assert (report.segments[1].name.zh, report.segments[1].strategy.zh) == ("金卡客户", "每季度拜访")
    assert (len(report.calls()), len(report.call_outcomes()), len(report.checks)) == (5, 4, 6)
    assert Report(old, run=2).table["customers"].tolist() == [1, 3, 7, 40, 86, 13, 150]
    assert len(customer_story(report, report.calls()["khh"].iloc[0]).history) == 2


def test_its_model_scores_as_it_did(old):
    customers = old.customers(old.runs()[-1])
    assert score_customers(customers, old, "zh")["segment"].tolist() == customers["segment"].tolist()


def test_work_goes_on_in_it(antseg, old, branch, tmp_path):
    assert (
        antseg("report", "--home", old.home, "--run", 2, "--customers", "--out", tmp_path / "r.xlsx").code
        == 0
    )
    assert antseg("run", branch, "--home", old.home, "--refit").code == 0
    assert len(old.runs()) == 4


@pytest.mark.large
def test_a_format_1_month_takes_tiers_a_list_and_a_split(tmp_path):
    store = Store(shutil.copytree(DATA / "store-1", tmp_path / "own"))
    before = Report(store).table.loc[0, ["assets", "commission"]]
    number = Report(store).table.drop(0)["customers"].idxmax()
    split = antseg.split(number, store.home)
    assert own_figures.parts(Report(store), number, split).loc["", "customers"] > 100
    redraw(store, {"tiers": {"all": 0}, "lists": {"rich": {"where": [["assets", ">", 1e5]]}}})
    report = Report(store)
    assert report.table.loc[0, ["assets", "commission"]].equals(before)
    assert (antseg.own_list(report, "rich")["zczz2"] > 1e5).all() and report.groups == {"tier": ["all"]}
