"""A report's calls: who is listed, who was called, and what came of it. Customers come through the report."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from etl.periods import UNDATED
from etl.store import Run
from etl.store.contacts import SPOKEN_TO, resting, standing
from segmentation.describe.profiles import exact_sum
from segmentation.matching import positions
from segmentation.service import outcomes
from segmentation.service.calls import REASON_COLUMNS
from segmentation.service.reasons import ALERTS, LISTS, call_list
from segmentation.service.workload import MANAGER
from segmentation.text import Text

if TYPE_CHECKING:
    from etl.report.report import Report

GROUPS = {
    "reached": Text("已联系上", "Reached"),
    "unreached": Text("未联系上或未记录", "Not reached, or not recorded"),
    "held_out": Text("对照组", "Held out"),
}
_COLUMNS = ["khh", "khxm", "status", "yyb", "khjl", "segment", "zczz2", "jjgx", "runner_up", "call_stake"]
# What format 1 did not store.
_ADDED = {"call_reason_2": "", "call_figure_2": 0.0, "call_reason_3": "", "call_figure_3": 0.0}
_ADDED |= {"leave_risk": np.nan, "next_revenue": np.nan, "held_out": False}


def current(report: Report, names: bool) -> pd.DataFrame:
    run = report.run
    listed = _given(report, run, names)
    # A call for an earlier list may have been recorded after this month was run.
    rests = resting(report.store.contacts(), run.period, run.month.call_settings.rest_months)
    return listed[(listed["status"] == "") & ~listed["khh"].isin(rests)].drop(columns="status")


def _given(report: Report, run: Run, names: bool) -> pd.DataFrame:
    listed = _listed(report, run, names)
    return listed[~listed["held_out"] & (listed["status"] != "do_not_contact")].drop(columns="held_out")


def _listed(report: Report, run: Run, names: bool = False, columns: list[str] = _COLUMNS) -> pd.DataFrame:
    """As the run made the lists, with those held out. `contact` is a key of RESULTS, or ""."""
    flagged = report.store.customers(run, ["call_reason"])["call_reason"].ne("").to_numpy()
    own = run.month.own.columns if columns is _COLUMNS else ["revenue"] * run.month.own.has_revenue
    stored = [*columns, *own, "call_reason", "call_figure", *(_ADDED if run.month.calls else ())]
    listed = report.customers(stored, run, flagged, names=names).assign(**{} if run.month.calls else _ADDED)
    made = standing(report.store.contacts())
    results = made[made["period"] == run.period].set_index("khh")["result"]
    listed = listed.assign(
        list=call_list(listed["call_reason"]),
        alert=listed["call_reason"].isin(ALERTS),
        contact=results.reindex(listed["khh"], fill_value="").to_numpy(),
    )
    return listed.sort_values("call_stake", ascending=False, kind="stable")


def reasons_of(calls: pd.DataFrame) -> Iterable[list[tuple[str, float]]]:
    """For each call, its keys of REASONS with their figures."""
    places = (zip(calls[reason], calls[figure], strict=True) for reason, figure in REASON_COLUMNS.items())
    return ([(key, figure) for key, figure in row if key] for row in zip(*places, strict=True))


def totals(calls: pd.DataFrame, keys: Iterable[str]) -> pd.DataFrame:
    lists = {key: on_list(calls, key) for key in keys} | {"all": calls}
    rows = [(len(own), exact_sum(own["zczz2"]), exact_sum(own["call_stake"])) for own in lists.values()]
    return pd.DataFrame(rows, index=list(lists), columns=["customers", "assets", "call_stake"])


def on_list(calls: pd.DataFrame, key: str) -> pd.DataFrame:
    """`key` is one of LISTS, "alert", or "" for them all."""
    return calls[calls["alert"] if key == "alert" else calls["list"] == key] if key else calls


def of_each_manager(calls: pd.DataFrame) -> Iterable[tuple[tuple[str, str], pd.DataFrame]]:
    """A branch and a manager, and their calls."""
    return calls.astype(dict.fromkeys(MANAGER, str)).groupby(MANAGER)


def manager_totals(calls: pd.DataFrame) -> pd.DataFrame:
    """By branch and manager: the calls on each of LISTS, those `recorded`, and call_stake, highest first."""
    counted = calls.assign(**{key: calls["list"] == key for key in LISTS}, recorded=calls["contact"] != "")
    sums = counted.groupby(MANAGER, observed=True)[[*LISTS, "recorded", "call_stake"]].sum().round(2)
    return sums.sort_values("call_stake", ascending=False, kind="stable")


def contacts(report: Report, names: bool) -> pd.DataFrame:
    made = report.store.contacts()
    made = made[made["period"] == report.run.period].iloc[::-1]
    called = report.store.customers(report.run, ["khh"])["khh"].isin(made["khh"]).to_numpy()
    people = report.customers(["khh", "khxm", "yyb", "khjl"], where=called, names=names)
    # Somebody whom a rerun has dropped belongs to no branch, so only the whole book's report has them.
    made = made.merge(people.astype(str), on="khh", how="inner" if report.filters.active else "left")
    made = made.fillna("").rename(columns={"result": "contact"}).drop(columns="period")
    return (
        made if report.rights.names or report.rights.contacts else made.assign(note="")
    )  # notes name people


def last_months(report: Report, names: bool) -> pd.DataFrame | None:
    if (before := report.previous) is None:
        return None
    listed = _given(report, before, names)
    then = listed["segment"]
    if before.model_id != report.run.model_id and len(listed):
        rows = report.store.customers(before)  # all of them: a format-1 month shows its market no other way
        rows = rows.assign(
            **dict.fromkeys(set(report.model.further) - set(rows.select_dtypes("number")), np.nan)
        )
        then = report.model.score(rows, before.years)["segment"].loc[listed.index]
    now = report.customers(["khh", "segment", "zczz2", "closed", "call_reason"])
    return outcomes.outcomes(listed, now, report.run.month.table, then)


def outcome_totals(listed: pd.DataFrame, keys: Iterable[str]) -> pd.DataFrame:
    cells = pd.MultiIndex.from_product([outcomes.OUTCOMES, list(keys)])
    counts = listed.value_counts(["outcome", "list"]).reindex(cells, fill_value=0).unstack(sort=False)
    counts.loc["all"] = counts.sum()
    return counts.assign(all=counts.sum(axis=1))


def follow_up(report: Report) -> pd.DataFrame:
    rows = []
    for span in outcomes.HORIZONS:
        if run := _month_from(report, report.run, -span):
            listed = _followed(report, _brief(report, run), run, report.run, span)
            reached = np.where(listed["contact"].isin(SPOKEN_TO), "reached", "unreached")
            groups = listed.assign(group=np.where(listed["held_out"], "held_out", reached))
            rows += [
                (span, run.period, key, group, len(own), own["left"].sum(), own["change"].sum(min_count=1))
                for key in LISTS
                for group in GROUPS
                if len(own := groups[(groups["list"] == key) & (groups["group"] == group)])
            ]
    columns = ["months", "period", "list", "group", "customers", "left", "change"]
    return pd.DataFrame(rows, columns=columns).round(2)


def effects(report: Report) -> pd.DataFrame | None:
    """Each customer counts once, from their first list: after it, being called changes who is listed."""
    trials = [run for run in report.history if run.month.call_settings.holdout_share]
    if not trials:
        return None
    seen, found = pd.Series([], dtype=str), []
    for run in trials:
        listed = _brief(report, run)
        first = listed[positions(listed["khh"], seen) < 0]
        seen = pd.concat([seen, first["khh"]])
        if _design(run) == _design(trials[-1]):  # or one side would have more of some months than the other
            found += [
                _followed(report, first, run, later, span).assign(months=span)
                for span in outcomes.HORIZONS
                if (later := _month_from(report, run, span))
            ]
    rows = [
        {"months": span, "list": key, **figures}
        for key in (LISTS if found else ())
        for span, own in on_list(pd.concat(found, ignore_index=True), key).groupby("months")
        if (figures := outcomes.effect(own))
    ]
    return pd.DataFrame(rows, columns=["months", "list", *outcomes.EFFECT_COLUMNS])


def _design(run: Run) -> tuple[float, int]:
    return run.month.call_settings.holdout_share, run.month.call_settings.holdout_seed


def _brief(report: Report, run: Run) -> pd.DataFrame:
    return _listed(report, run, columns=["khh", "zczz2", "jjgx", "call_stake"])


def _month_from(report: Report, run: Run, months: int) -> Run | None:
    period = None if run.period == UNDATED else str(pd.Period(run.period) + months)
    return next((other for other in report.history if other.period == period), None)


def _followed(report: Report, listed: pd.DataFrame, run: Run, later: Run, span: int) -> pd.DataFrame:
    """Only sums come of this, so a customer who has since changed branch is followed there."""
    known = later.month.calls and later.month.calls.history > span
    columns = ["khh", "closed", "zczz2", *([f"left_{span}", f"change_{span}"] if known else [])]
    return outcomes.followed(listed, report.store.customers(later, columns), span, run.years)
