"""The month's data: running it, reconciling it, trying other settings, and the runs so far."""

from pathlib import Path

import streamlit as st

from dashboards.app import parts, tables, uploads
from dashboards.app.access import activity
from dashboards.app.access.visitors import Visitor
from dashboards.app.downloads import buttons
from dashboards.app.language import language
from dashboards.app.state import View
from dashboards.app.views import checks, withdrawal
from dashboards.runs import RUN_COLUMNS, run_rows
from etl.store import Store
from segmentation.text import Text

TITLE = Text("数据", "Data")
SECTIONS = {
    "run": Text("运行一个月", "Run a month"),
    "checks": Text("对账", "Reconciliation"),
    "trial": Text("试算", "Try settings"),
    "own": Text("附加列与等级", "Columns and tiers"),
    "runs": Text("运行记录", "Runs"),
    "activity": Text("操作记录", "Activity"),
}
FOR_VIEWERS = ("checks", "runs")
ENTRIES_SHOWN = 200


def show(view: View) -> None:
    report = view.unfiltered
    parts.heading(TITLE, view.whole_scope)
    withdrawal.tell()
    offered = {
        name: title for name, title in SECTIONS.items() if view.visitor.is_analyst or name in FOR_VIEWERS
    }
    section, tab = parts.sections("data_section", offered)
    with tab:
        # These load the whole ETL, which no other page should wait for.
        if section == "run":
            from dashboards.app.views import new_run

            new_run.show(report.store, view.visitor)
        elif section == "trial":
            from dashboards.app.views import trial

            trial.show(report.store, view.visitor)
        elif section == "own":
            from dashboards.app.views import own_settings

            own_settings.show(view)
        elif section == "checks":
            checks.show(report)
        elif section == "runs":
            _runs(report.store)
            if view.visitor.is_analyst:
                withdrawal.offer(report.store, view.visitor)
        else:
            _activity(report.store.home)


def first_run(store: Store, visitor: Visitor) -> None:
    from dashboards.app.views import new_run

    parts.heading(TITLE, Text("第一次运行", "The first run"))
    withdrawal.tell()
    new_run.show(store, visitor)
    if store.runs(withdrawn=True):
        _runs(store)
        _activity(store.home)


def _runs(store: Store) -> None:
    looks = {key: "whole" if column.kind == "text" else "figure" for key, column in RUN_COLUMNS.items()}
    looks["source"] = "anywhere"
    rows = [row | {"source": _source(row["source"], store.home)} for row in reversed(run_rows(store))]
    with st.container(border=True, key="card-runs"):
        tables.table(
            [column.title for column in RUN_COLUMNS.values()],
            ([tables.Cell(row[key], look) for key, look in looks.items()] for row in rows),
        )


def _activity(home: Path) -> None:
    about = Text(
        f"谁登录、显示姓名、下载、运行或修改了什么。这里是最近 {ENTRIES_SHOWN} 条，下载的文件包含全部。",
        f"Who signed in, unmasked, downloaded, ran or edited what. The latest {ENTRIES_SHOWN} are here, "
        "and a download has them all.",
    )
    with parts.card(SECTIONS["activity"], about):
        entries = activity.entries(home, language(), ENTRIES_SHOWN)
        rows = (
            [*(tables.Cell(words, "whole") for words in entry), tables.Cell(what, "anywhere")]
            for *entry, what in entries.itertuples(index=False)
        )
        tables.table(activity.HEADERS, rows, look="tall dense")
        with st.container(horizontal=True):
            buttons.export(buttons.order("activity"), len(entries), "activity")


def _source(source: Text, home: Path) -> Text:
    return (
        Text("上传的文件", "Uploaded files") if source.en.startswith(str(home / uploads.FOLDER)) else source
    )
