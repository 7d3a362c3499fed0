"""The firm's own view, from the report to the files and tables that leave it."""

import sqlite3

import numpy as np
import openpyxl
import pandas as pd
import pytest

import antseg
from etl.monthly.redrawing import keep_split, redraw
from etl.report import Filters, Report, Rights, own_figures, own_lists
from etl.report.call_words import worded
from etl.settings import load_settings, update_settings
from segmentation.text import UserError

pytestmark = pytest.mark.large
IDLE = "<b>idle</b>"


@pytest.fixture(scope="module")
def report(firms_months):
    return Report(firms_months)


@pytest.fixture(scope="module")
def rows(report):
    return report.store.customers(report.run)


def test_revenue_by_kind_adds_up_and_is_the_measure_of_value(report, rows):
    kinds = own_figures.revenue_by_kind(report)
    assert kinds.iloc[:, :-1].sum(axis=1).tolist() == pytest.approx(kinds["revenue"].tolist(), abs=0.001)
    assert kinds.loc[0, "revenue"] == round(rows["revenue"].sum(), 2) > kinds.loc[0, "commission"]
    assert report.review.by_month["revenue"].tail(12).sum() == pytest.approx(kinds.loc[0, "revenue"], abs=1)
    calls = worded(report.calls(), report, "en")
    assert not calls["reason"].str.contains("commission").any()
    leaving = calls[calls["call_reason_2"] == "pays"]
    assert len(leaving)
    assert leaving["call_figure_2"].tolist() == pytest.approx(
        rows.loc[leaving.index, "revenue"].tolist(), rel=0.1
    )


@pytest.mark.parametrize("chosen", [{"risk": "C3"}, {"tier": "gold"}, {"risk": ["C1", ""], "tier": "basic"}])
def test_a_filter_gives_its_customers_figures(report, rows, firm, chosen):
    own = antseg.report(report.store.home, **chosen)
    inside = rows[np.all([rows[name].isin(np.atleast_1d(values)) for name, values in chosen.items()], axis=0)]
    assert (
        own.table.loc[0, ["assets", "revenue"]].tolist()
        == inside[["zczz2", "revenue"]].sum().round(2).tolist()
    )
    assert (
        own.trend.iloc[-1]["assets"] == own.cut("yyb")["assets"].sum().round(2) == own.table.loc[0, "assets"]
    )
    earned = pd.read_csv(firm / "qtsr202512.csv", dtype={"khh": str})
    assert own.review.of("month")["other_revenue"] == round(
        earned[earned["khh"].isin(inside["khh"])]["je"].sum(), 2
    )
    assert own.review.asset_bridge.iloc[:-1].sum() == pytest.approx(own.table.loc[0, "assets"], abs=0.001)


def test_a_number_is_cut_in_bands(report, rows):
    cut, edges = report.cut("age"), report.own.extras["age"].bands
    customers = rows[rows["segment"] != 999]
    assert cut["customers"].tolist() == np.histogram(customers["age"], [0, *edges, 200])[0].tolist()
    assert own_figures.medians(report, "age")[0] == customers["age"].median()
    assert own_figures.shares(report, "risk").sum().tolist() == pytest.approx([1] * len(report.segments))


@pytest.mark.parametrize("chosen", [{"phone": "1"}, {"height": "1"}, {"risk": "C9"}])
def test_a_filter_that_cannot_be_had_is_refused(report, chosen):
    with pytest.raises(UserError, match=next(iter(chosen))):
        antseg.report(report.store.home, **chosen)


def test_tiers_and_whom_they_underrate(report, rows):
    customers = rows[rows["segment"] != 999]
    expected = pd.cut(
        customers["zczz2"], [-np.inf, 5e4, 5e5, np.inf], right=False, labels=["basic", "silver", "gold"]
    )
    assert customers["tier"].astype(str).tolist() == expected.tolist()
    assert report.cut("tier")["revenue_share"].sum() == pytest.approx(1)
    medians = customers.groupby(expected, observed=True)["revenue"].median().round(2)
    next_up = expected.map({"basic": medians["silver"], "silver": medians["gold"], "gold": np.inf}).astype(
        float
    )
    found, count = own_lists.underrated(report)
    assert set(found["khh"]) == set(customers["khh"][customers["revenue"] >= next_up]) and count > 0


def test_a_list_is_its_conditions_and_feeds_the_calls(report, rows):
    wanted = rows.query("age >= 50 and zczz2 >= 50000 and recency > 10 and segment != 999")
    assert set(antseg.own_list(report, IDLE)["khh"]) == set(wanted["khh"]) != set()
    calls = worded(report.calls(), report, "en").query("list == 'own'")
    assert len(calls) and set(calls["khh"]) <= set(wanted["khh"][~wanted["mdr"]])
    assert set(calls["reason"]) == {f"On the list '{IDLE}'"}
    for action, level in zip(calls["action"], calls["risk"], strict=True):
        assert (
            action.startswith("=Offer a fund")
            and (f"Risk level: {level}" if level else "not known") in action
        )


def test_a_branchs_reader_gets_only_that_branch_and_no_phone(report, rows):
    branch = rows["yyb"][0]
    own = Report(report.store, filters=Filters.of(tier=["gold"]), rights=Rights(branch=branch, names=False))
    for found, _ in (
        own_lists.listing(own, IDLE, names=True),
        own_lists.preview(own, "", [("age", ">", 0)], slice(None), True),
    ):
        assert set(found["yyb"]) <= {branch} and set(found["phone"]) <= {"1**"}
    assert len(found)


@pytest.mark.parametrize("lang", ["zh", "en"])
def test_the_workbook_masks_personal_columns_and_keeps_text(report, rows, tmp_path, lang):
    def cells(**options):
        antseg.write_workbook(report, tmp_path / "r.xlsx", lang, customers=True, **options)
        book = openpyxl.load_workbook(tmp_path / "r.xlsx")
        found = [cell for sheet in book for row in sheet.iter_rows() for cell in row if cell.value]
        assert not any(cell.data_type == "f" for cell in found)
        return {cell.value for cell in found}

    assert {IDLE, "gold", "C3", "age"} <= (masked := cells()) and not masked & set(rows["phone"])
    assert set(rows["phone"]) <= cells(names=True)


def test_out_and_publish(firm, firms_store, rows, tmp_path):
    out, database = tmp_path / "out.csv", tmp_path / "crm.db"
    antseg.run(firm, firms_store.home, out=out, publish=database, publish_lists="lists")
    with sqlite3.connect(database) as connection:
        tables = [pd.read_sql(f"SELECT * FROM {name}", connection) for name in ("antseg_segments", "lists")]
    for table in (pd.read_csv(out, dtype={"khh": str}), tables[0].sort_values("khh")):
        assert table["revenue"].tolist() == rows["revenue"].tolist()
        assert table["age"].tolist() == rows["age"].tolist() and set(table["phone"]) == {"1**"}
    assert set(tables[1]["khh"]) == set(rows["khh"][rows[f"list:{IDLE}"]])
    update_settings(firms_store.home, {"extra": {"risk": None}})
    antseg.run(firm, firms_store.home, publish=database)  # the table is still ours


@pytest.mark.parametrize(
    ("where", "message"),
    [
        (["height", ">", 1], "uses 'height', which this month does not have"),
        (["phone", "=", "1"], "uses 'phone'"),
        (["age", ">", "__import__('os')"], "where a number is needed"),
        (["risk", ">", "C3"], "which is text"),
        (["tier", "=", "golden"], "no such value"),
        (["age", "; DROP", 1], "lists.x.where.0.1 is not valid"),
        (["age", ">", [1, 2]], "only in and not in"),
        (["age"], "lists.x.where.0"),
    ],
)
def test_a_bad_condition_changes_nothing(firms_store, where, message):
    runs = firms_store.runs()
    with pytest.raises(UserError, match=message):
        redraw(firms_store, {"lists": {"x": {"where": [where]}}})
    assert firms_store.runs() == runs and list(load_settings(firms_store.home).lists) == [IDLE]


def test_redrawing_changes_only_what_was_asked(firms_store, rows):
    run = redraw(firms_store, {"lists": {"unknown": {"where": [["risk", "=", ""], ["segment", "!=", 1]]}}})
    again = firms_store.customers(run)
    assert (
        again.pop("list:unknown").tolist() == (rows["risk"].eq("") & ~rows["segment"].isin([1, 999])).tolist()
    )
    pd.testing.assert_frame_equal(again, rows, check_like=True)


def test_kept_sub_segments_are_scored_each_month(firm, firms_store, rows):
    number = rows["segment"].mode()[0]
    split = antseg.split(number, firms_store.home, keep=True)
    assert split == antseg.split(number, firms_store.home)
    for report in (antseg.report(firms_store.home), antseg.run(firm, firms_store.home, period="2025-11")):
        placed = report.customers(["segment", "subsegment"])
        assert ((placed["segment"] == number) == placed["subsegment"].isin(split.parts)).all()
        sizes = own_figures.parts(report, number, split)["customers"]
        assert sizes.iloc[:-1].sum() == sizes[""] == report.table.loc[number, "customers"]
    assert not keep_split(firms_store, number, None).month.own.splits


def test_segments_follow_the_chosen_attributes(firm, firms_store, tmp_path):
    weights = {"age": 8, "share_commission": 1, "commission_rate": 0.5, "transfers": 0}
    report = antseg.run(firm, firms_store.home, refit=True, attribute_weights=weights, out=tmp_path / "o.csv")
    month = report.run.month
    assert {"age", "share_commission", "commission_rate"} <= month.drift.keys()
    assert {"higher age", "lower age"} <= {
        w for i in month.identities.values() for w in ("higher age", "lower age") if w in i.name.en
    }
    assert {c.attribute for rule in month.rules.values() for c in rule.conditions} & {"age", "transfers"} == {
        "age"
    }
    antseg.write_workbook(report, tmp_path / "r.xlsx", "en")
    assert antseg.score(firm, firms_store.home)["segment"].value_counts().size >= 5
    with pytest.raises(UserError, match="lack"):
        antseg.score(tmp_path / "o.csv", firms_store.home)

    update_settings(firms_store.home, {"extra": {"age": None}, "lists": None})
    with pytest.raises(UserError, match="drawn on age, which these customers lack"):
        antseg.run(firm, firms_store.home)
    assert "age" not in antseg.run(firm, firms_store.home, refit=True).model.attributes
    with pytest.raises(UserError, match="phone is personal"):
        antseg.run(firm, firms_store.home, refit=True, attribute_weights={"phone": 1})
