"""Whom each account manager should call, and what came of last month's lists."""

import re
import zipfile
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path

import pandas as pd
import streamlit as st

from dashboards.app import parts, tables
from dashboards.app.language import language, say, tr
from dashboards.app.state import View, cached
from dashboards.app.views.story import show_if_asked
from dashboards.wording import CUSTOMER_COLUMNS, UNKNOWN, written
from etl.report import Report, chart_data
from segmentation.service.calls import LISTS, OUTCOMES
from segmentation.text import Language, Text

ALL = Text("全部", "All")
SECTIONS = {
    "calls": Text("本月名单", "This month's lists"),
    "managers": Text("按客户经理", "By account manager"),
    "outcomes": Text("上月名单的结果", "What came of last month's"),
}
CALL_COLUMNS = ("khh", "khxm", "khjl", "segment", "zczz2", "call_stake", "reason", "action")
OUTCOME_COLUMNS = ("khh", "khxm", "khjl", "reason", "zczz2", "assets_now", "segment_now", "outcome")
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
            "金额单位为元，涉及佣金最多的排在前面。已销户或要求免打扰的客户不在名单中。",
            "Amounts are in yuan, and the most commission at stake comes first. "
            "Closed accounts, and those who asked not to be called, are left out.",
        )
    )
    show_if_asked(view)


def _this_month(view: View) -> None:
    _listing(view, cached(Report.calls, view.report, view.names), CALL_COLUMNS, "calls")


def _listing(view: View, calls: pd.DataFrame, columns: Sequence[str], key: str) -> None:
    report, lang = view.report, language()
    with st.container(horizontal=True, vertical_alignment="center", horizontal_alignment="distribute"):
        kind = parts.choose(Text("名单", "List"), {"all": ALL} | LISTS, "list")
        managers: dict[str | None, str] = {None: tr("全部客户经理", "All account managers")}
        managers |= {name: name or say(UNKNOWN) for name in cached(Report.choices, report, "khjl")}
        title = say(CUSTOMER_COLUMNS["khjl"].title)
        manager = parts.pick(title, managers, "caller", width=220, label_visibility="collapsed")
    if kind != "all":
        calls = calls[calls["list"] == kind]
    if manager is not None:
        calls = calls[calls["khjl"] == manager]
    if calls.empty:
        parts.notice(Text("这份名单上没有客户。", "Nobody is on this list."))
        return
    page = calls.iloc[tables.current_rows(key, (report, kind, manager))]
    tables.customer_table(page, report.names, columns, f"{key}_list")
    stem = f"{key}-{report.run.period}" + ("" if manager is None else f"-{_file_name(manager, lang)}")
    tables.pager(key, len(calls), stem, partial(tables.titled, calls, report.names, lang))


def _by_manager(view: View) -> None:
    report, managers = view.report, cached(chart_data.calls_by_manager, view.report)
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
        parts.download(
            tr("下载每人一份", "Download a file for each"),
            f"calls-{report.run.period}.zip",
            partial(write_by_manager, report, view.names, language()),
            "calls_zip",
            primary=True,
        )
    rows: Iterable[tables.Row] = (
        [
            name or UNKNOWN,
            *(tables.figure(row[key], "count") for key in LISTS),
            tables.figure(row["call_stake"], "money", exact=True),
        ]
        for name, row in managers.head(MANAGER_ROWS).iterrows()
    )
    tables.table(
        [CUSTOMER_COLUMNS["khjl"].title, *LISTS.values(), CUSTOMER_COLUMNS["call_stake"].title], rows
    )
    if len(managers) > MANAGER_ROWS:
        parts.note(
            Text(f"这里只列出前 {MANAGER_ROWS} 位。", f"Only the first {MANAGER_ROWS} are listed here.")
        )


def write_by_manager(report: Report, names: bool, lang: Language, path: Path) -> None:
    from etl.files import write_table

    calls, one = report.calls(names), path.with_suffix(".xlsx")
    titled = tables.titled(calls, report.names, lang)
    with zipfile.ZipFile(path, "w") as archive:
        # Numbered, so that two names that are cleaned into one still get a file each.
        for number, (manager, own) in enumerate(titled.groupby(calls["khjl"].astype(str)), 1):
            write_table(own, one)
            archive.write(one, f"{number:03} {_file_name(manager, lang)}.xlsx")


def _file_name(manager: str, lang: Language) -> str:
    return re.sub(r"\W+", "_", manager or UNKNOWN(lang))[:40]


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
