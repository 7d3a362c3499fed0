"""Single customers of a report: searching, paging, and one customer's story."""

import unicodedata
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from etl.khxfzl import COLUMNS
from etl.report.report import Report
from etl.store import Run
from segmentation.describe import explanation, movement
from segmentation.text import Text

LISTING = ("khh", "khxm", "status", "yyb", "khjl", *COLUMNS[1:], "zqce", "segment", "clarity", "unusual")
Sort = Literal["jjgx", "zczz2", "jycs", "cqcs", "cqce", "ndyk", "clarity", "khh"]
_HISTORY = ("segment", "zczz2", "jjgx")


def find_customers(
    report: Report,
    *,
    search: str = "",
    segments: tuple[int, ...] = (),
    sort: str = "khh",
    descending: bool = False,
    rows: slice = slice(None),
    names: bool = False,
) -> tuple[pd.DataFrame, int]:
    """The LISTING of `rows` among the customers found, and how many were found.

    `search` is part of a customer number or, only where names are shown, of a name.
    """
    searched = ["khh", "khxm"] if report.shows_names(names) else ["khh"]
    found = report.customers(dict.fromkeys([sort, "segment", *(searched if search else [])]), names=names)
    if segments:
        found = found[found["segment"].isin(segments)]
    if search:
        # A Chinese keyboard gives full-width digits.
        spellings = {search.strip(), unicodedata.normalize("NFKC", search).strip()}
        hits = [found[column].str.contains(words, regex=False) for column in searched for words in spellings]
        found = found[np.any(hits, axis=0)]
    return page(report, report.run, found[sort], descending, rows, names)


def flow_customers(
    report: Report, since: str, source: int, target: int, *, rows: slice = slice(None), names: bool = False
) -> tuple[pd.DataFrame, int]:
    """The same for one flow of `report.movement(since)`, by falling commission.

    Those who left appear as they last were.
    """
    start = report.month(since)
    before, after = report.matched(start, ["segment", "jjgx"])
    went_to, came_from = movement.counterparts(before, after)
    if target == movement.OUTSIDE:
        run, keys = start, before["jjgx"][(movement.places(before) == source) & (went_to == target)]
    else:
        run, keys = report.run, after["jjgx"][(movement.places(after) == target) & (came_from == source)]
    return page(report, run, keys, True, rows, names)


def page(
    report: Report, run: Run, keys: pd.Series, descending: bool, rows: slice, names: bool
) -> tuple[pd.DataFrame, int]:
    if keys.name == "khh":  # the order in which runs are stored
        ordered = keys.iloc[::-1] if descending else keys
    elif rows.stop is None or keys.dtype.kind not in "if":
        ordered = keys.sort_values(ascending=not descending, kind="stable")
    else:
        ordered = keys.nlargest(rows.stop) if descending else keys.nsmallest(rows.stop)
    wanted = np.zeros(run.month.accounts, bool)
    wanted[ordered.index[rows]] = True
    return report.customers([*LISTING, *run.month.own.columns], run, wanted, names=names).loc[
        ordered.index[rows]
    ], len(keys)


@dataclass(frozen=True)
class Story:
    period: str
    customer: pd.Series  # LISTING, and runner_up
    history: pd.DataFrame  # a row for each month in which the customer is within the filters
    bridge: list[tuple[Text, float]]
    why: Text


def customer_story(report: Report, khh: str, names: bool = False) -> Story | None:
    """The customer as they were last seen within the filters, up to the report's month; None if never."""

    def row(columns: tuple[str, ...], run: Run) -> pd.DataFrame:
        own = (report.store.customers(run, ["khh"])["khh"] == khh).to_numpy()
        return report.customers(columns, run, own, names=names)

    history = pd.concat({run.period: row(_HISTORY, run) for run in report.history}, names=["period"])
    if history.empty:
        return None
    run = report.months[history.index[-1][0]]
    found, model = (
        row(tuple({*LISTING, *run.month.own.columns, *run.month.profile_columns, "runner_up"}), run),
        report.store.model(run.model_id),
    )
    assert model is not None
    customer = found.iloc[0]
    own, other = customer[["segment", "runner_up"]]
    if own in explanation.WHY_APART:
        why = explanation.WHY_APART[own].format(own=report.names[own])
    else:
        attributes = model.deciding_attributes(found, run.years)
        why = explanation.why(customer, attributes, run.month.table, report.names[own], report.names[other])
    return Story(
        period=run.period,
        customer=customer,
        history=history.droplevel(1).reset_index(),
        bridge=explanation.bridge(customer),
        why=why,
    )
