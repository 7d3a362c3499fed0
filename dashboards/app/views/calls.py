"""Whom each account manager should call, how far to trust the lists, and what came of earlier ones."""

from collections.abc import Iterable, Sequence

import pandas as pd
import streamlit as st

from dashboards.app import parts, tables
from dashboards.app.downloads import buttons
from dashboards.app.language import language, say, tr
from dashboards.app.state import View, cached
from dashboards.app.views import contacts
from dashboards.app.views.story import show_if_asked
from dashboards.calls import call_results, call_rules, forecast
from dashboards.calls.sections import Section
from dashboards.wording import CUSTOMER_COLUMNS, UNKNOWN, written
from etl.report import Report
from etl.report.call_words import worded
from etl.report.calls import manager_totals, on_list
from etl.report.filters import TITLES
from segmentation.service.outcomes import OUTCOMES
from segmentation.text import Text

ALL = Text("全部", "All")
ALERTS = {"alert": Text("警报：资产已转出", "Alerts: money has left")}
SECTIONS = {
    "calls": Text("本月名单", "This month's lists"),
    "managers": Text("按客户经理", "By account manager"),
    "contacts": Text("记录回访", "Record calls"),
    "outcomes": Text("上月名单的结果", "What came of last month's"),
    "results": Text("回访效果", "Results of calling"),
    "backtest": Text("预测准不准", "How good is the forecast"),
}
CALL_COLUMNS = (*tables.WHO, "segment", "zczz2", "leave_risk", "call_stake", "reason", "action", "contact")
OUTCOME_COLUMNS = (*tables.WHO, "reason", "contact", "zczz2", "assets_now", "segment_now", "outcome")
MANAGER_ROWS = 50


def show(view: View) -> None:
    report = view.report
    parts.heading(Text("回访名单", "Call lists"), view.scope)
    totals = cached(Report.call_totals, report)
    for place, (key, title) in zip(
        st.columns(len(totals)), (report.lists | {"all": Text("合计", "All calls")}).items(), strict=True
    ):
        stake = report.valued(Text("涉及年佣金 {amount}", "{amount} a year at stake"))
        place.metric(
            say(title),
            f"{totals.loc[key, 'customers']:,}",
            say(stake.format(amount=written(totals.loc[key, "call_stake"], "money")))
            if totals.loc[key, "call_stake"]
            else None,
            height="stretch",
            delta_color="off",
            delta_arrow="off",
            border=True,
        )
    parts.note(*forecast.basis(report.run))
    section, tab = parts.sections("calls_section", SECTIONS)
    with tab, st.container(border=True, key="card-calls"):
        match section:
            case "calls":
                _this_month(view)
            case "managers":
                _by_manager(view)
            case "contacts":
                contacts.show(view)
            case "outcomes":
                _outcomes(view)
            case _:
                _sections(cached(call_results.results if section == "results" else forecast.record, report))
    show_if_asked(view)


def _this_month(view: View) -> None:
    _listing(view, cached(Report.calls, view.report, view.names), CALL_COLUMNS, "calls")
    order = Text(
        "金额单位为元，涉及佣金最多的排在前面。要看一位客户经理的名单，请在左侧选择。"
        "已销户、要求免打扰和近期已联系过的客户不会列出。",
        "Amounts are in yuan, and the most commission at stake comes first. For one manager's list, choose "
        "them on the left. Closed accounts, those who asked not to be called and those lately reached are "
        "left out.",
    )
    parts.note(view.report.valued(order), call_rules.stake(view.report.run))


def _sections(sections: Iterable[Section]) -> None:
    for section in sections:
        parts.subheading(section.title)
        parts.paragraph(*section.sentences)
        if section.rows:
            rows = ([c if isinstance(c, Text) else tables.figure(*c) for c in row] for row in section.rows)
            tables.table(section.headers, rows)


def _listing(view: View, calls: pd.DataFrame, columns: Sequence[str], key: str) -> None:
    kind = parts.choose(
        Text("名单", "List"), {"all": ALL} | view.report.lists | ALERTS, "list", linked="list"
    )
    call_list = "" if kind == "all" else kind
    calls = on_list(calls, call_list)
    if calls.empty:
        parts.notice(Text("这份名单上没有客户。", "Nobody is on this list."))
        return
    page = calls.iloc[tables.current_rows(key, (view.report, kind))]
    page = worded(page, view.report, language(), view.report.previous if key == "outcomes" else None).dropna(
        axis=1, how="all"
    )
    tables.customer_table(page, view.report, columns, f"{key}_list")
    tables.pager(key, len(calls), buttons.order(key, view, call_list=call_list))


def _by_manager(view: View) -> None:
    managers = manager_totals(cached(Report.calls, view.report, False))
    if managers.empty:
        parts.notice(Text("本月没有需要回访的客户。", "There is nobody to call this month."))
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        parts.paragraph(
            Text(
                f"{len(managers):,} 位客户经理有回访任务。压缩包里每人一个 Excel 文件，只含其本人的客户；"
                "填写后可在“记录回访”中导入。",
                f"{len(managers):,} account managers have calls to make. "
                "The archive has a file for each, with their own customers only. Filled in, "
                "it can be imported under 'Record calls'.",
            )
        )
        label = tr("下载每人一份", "Download a file for each")
        buttons.download(label, buttons.order("managers", view, ending="zip"), "calls_zip", primary=True)
    rows: Iterable[tables.Row] = (
        [
            manager or UNKNOWN,
            branch or UNKNOWN,
            *(tables.figure(row[key], "count") for key in [*view.report.lists, "recorded"]),
            tables.figure(row["call_stake"], "money", exact=True),
        ]
        for (branch, manager), row in managers.head(MANAGER_ROWS).iterrows()
    )
    stake = view.report.valued(CUSTOMER_COLUMNS["call_stake"].title)
    tables.table(
        [TITLES["manager"], TITLES["branch"], *view.report.lists.values(), Text("已记录", "Recorded"), stake],
        rows,
    )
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
    tables.table([CUSTOMER_COLUMNS["outcome"].title, *view.report.lists.values(), ALL], rows, look="totalled")
    parts.note(
        Text(
            "这些是发生了什么，不是回访的效果：许多预警不打电话也会消失。",
            "This is what happened, not what calling did: many warnings pass with no call made.",
        )
    )
    _listing(view, listed, OUTCOME_COLUMNS, "outcomes")
