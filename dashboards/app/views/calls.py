"""Whom each account manager should call, and what came of last month's lists."""

from collections.abc import Iterable, Sequence

import pandas as pd
import streamlit as st

from dashboards.app import parts, tables
from dashboards.app.downloads import buttons
from dashboards.app.language import say, tr
from dashboards.app.state import View, cached
from dashboards.app.views.story import show_if_asked
from dashboards.wording import CUSTOMER_COLUMNS, UNKNOWN, written
from etl.report import Report
from etl.report.calls import manager_totals, on_list
from etl.report.filters import TITLES
from segmentation.service.calls import LISTS, OUTCOMES
from segmentation.text import Text

ALL = Text("全部", "All")
SECTIONS = {
    "calls": Text("本月名单", "This month's lists"),
    "managers": Text("按客户经理", "By account manager"),
    "outcomes": Text("上月名单的结果", "What came of last month's"),
}
CALL_COLUMNS = (*tables.WHO, "segment", "zczz2", "call_stake", "reason", "action")
OUTCOME_COLUMNS = (*tables.WHO, "reason", "zczz2", "assets_now", "segment_now", "outcome")
MANAGER_ROWS = 50


def show(view: View) -> None:
    report = view.report
    parts.heading(Text("回访名单", "Call lists"), view.scope)
    totals = cached(Report.call_totals, report)
    for place, (key, title) in zip(
        st.columns(4), (LISTS | {"all": Text("合计", "All calls")}).items(), strict=True
    ):
        stake = Text("涉及年佣金 {amount}", "{amount} a year at stake")
        place.metric(
            say(title),
            f"{totals.loc[key, 'customers']:,}",
            say(stake.format(amount=written(totals.loc[key, "call_stake"], "money"))),
            delta_color="off",
            delta_arrow="off",
            border=True,
        )
    section, tab = parts.sections("calls_section", SECTIONS)
    with tab, st.container(border=True, key="card-calls"):
        {"calls": _this_month, "managers": _by_manager, "outcomes": _outcomes}[section](view)
    parts.note(
        Text(
            "金额单位为元，涉及佣金最多的排在前面。要看一位客户经理的名单，请在左侧选择。"
            "要求免打扰的客户不会列出；已销户的客户只出现在上月名单的结果中。",
            "Amounts are in yuan, and the most commission at stake comes first. "
            "For one manager's list, choose them on the left. Those who asked not to be called are left out, "
            "and closed accounts appear only in what came of last month's lists.",
        )
    )
    show_if_asked(view)


def _this_month(view: View) -> None:
    _listing(view, cached(Report.calls, view.report, view.names), CALL_COLUMNS, "calls")


def _listing(view: View, calls: pd.DataFrame, columns: Sequence[str], key: str) -> None:
    kind = parts.choose(Text("名单", "List"), {"all": ALL} | LISTS, "list", linked="list")
    call_list = "" if kind == "all" else kind
    calls = on_list(calls, call_list)
    if calls.empty:
        parts.notice(Text("这份名单上没有客户。", "Nobody is on this list."))
        return
    page = calls.iloc[tables.current_rows(key, (view.report, kind))]
    tables.customer_table(page, view.report.names, columns, f"{key}_list")
    tables.pager(key, len(calls), buttons.order(key, view, call_list=call_list))


def _by_manager(view: View) -> None:
    managers = manager_totals(cached(Report.calls, view.report, False))
    if managers.empty:
        parts.notice(Text("本月没有需要回访的客户。", "There is nobody to call this month."))
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        parts.paragraph(
            Text(
                f"{len(managers):,} 位客户经理有回访任务。压缩包里每人一个 Excel 文件，只含其本人的客户。",
                f"{len(managers):,} account managers have calls to make. "
                "The archive has a file for each, with their own customers only.",
            )
        )
        label = tr("下载每人一份", "Download a file for each")
        buttons.download(label, buttons.order("managers", view, ending="zip"), "calls_zip", primary=True)
    rows: Iterable[tables.Row] = (
        [
            manager or UNKNOWN,
            branch or UNKNOWN,
            *(tables.figure(row[key], "count") for key in LISTS),
            tables.figure(row["call_stake"], "money", exact=True),
        ]
        for (branch, manager), row in managers.head(MANAGER_ROWS).iterrows()
    )
    stake = CUSTOMER_COLUMNS["call_stake"].title
    tables.table([TITLES["manager"], TITLES["branch"], *LISTS.values(), stake], rows)
    if len(managers) > MANAGER_ROWS:
        parts.note(
            Text(f"这里只列出前 {MANAGER_ROWS} 位。", f"Only the first {MANAGER_ROWS} are listed here.")
        )


def _outcomes(view: View) -> None:
    totals = cached(Report.outcome_totals, view.report)
    listed = cached(Report.call_outcomes, view.report, view.names)
    if totals is None or listed is None:
        parts.notice(
            Text("没有更早的月份，所以还没有结果可看。", "There is no earlier month, and so no outcome yet.")
        )
        return
    rows: Iterable[tables.Row] = (
        [title, *(tables.figure(count, "count") for count in totals.loc[key])]
        for key, title in (OUTCOMES | {"all": ALL}).items()
    )
    tables.table([CUSTOMER_COLUMNS["outcome"].title, *LISTS.values(), ALL], rows, look="totalled")
    _listing(view, listed, OUTCOME_COLUMNS, "outcomes")
