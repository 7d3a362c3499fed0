"""The month's data: running it, reconciling it, trying other settings, and the runs so far."""

from collections.abc import Iterable
from pathlib import Path

import streamlit as st

from dashboards.app import parts, tables, uploads
from dashboards.app.language import tr
from dashboards.app.state import View
from dashboards.app.views import checks
from etl.periods import period_label
from etl.store import Store
from segmentation.describe.profiles import WHOLE_BOOK
from segmentation.text import Text

TITLE = Text("数据", "Data")
SECTIONS = {
    "run": Text("运行一个月", "Run a month"),
    "checks": Text("对账", "Reconciliation"),
    "trial": Text("试算", "Try settings"),
    "runs": Text("运行记录", "Runs"),
}
FOR_VIEWERS = ("checks", "runs")


def show(view: View) -> None:
    report = view.unfiltered
    parts.heading(TITLE, view.whole_scope)
    offered = {
        name: title for name, title in SECTIONS.items() if view.visitor.is_analyst or name in FOR_VIEWERS
    }
    section, tab = parts.sections("data_section", offered)
    with tab:
        # These two load the whole ETL, which no other page should wait for.
        if section == "run":
            from dashboards.app.views import new_run

            new_run.show(report.store)
        elif section == "trial":
            from dashboards.app.views import trial

            trial.show(report.store)
        elif section == "checks":
            checks.show(report)
        else:
            _runs(report.store)


def first_run(store: Store) -> None:
    from dashboards.app.views import new_run

    parts.heading(TITLE, Text("第一次运行", "The first run"))
    new_run.show(store)


def _runs(store: Store) -> None:
    current = {run.id for run in store.months().values()}
    headers = [
        Text("运行", "Run"),
        Text("月份", "Month"),
        Text("状态", "Status"),
        Text("保存时间", "Stored"),
        Text("数据源", "Source"),
        Text("模型", "Model"),
        Text("客户数", "Customers"),
        Text("佣金（元）", "Commission (¥)"),
    ]
    rows: Iterable[tables.Row] = (
        [
            str(run.id),
            tables.Cell(period_label(run.period), "whole"),
            tables.Cell(
                Text("现行", "Current") if run.id in current else Text("已被取代", "Superseded"), "whole"
            ),
            tables.Cell(f"{run.created:%Y-%m-%d %H:%M}", "whole"),
            tables.Cell(_source(run.source, store.home), "anywhere"),
            str(run.model_id),
            tables.figure(run.month.figures[WHOLE_BOOK]["customers"], "count"),
            tables.figure(run.month.figures[WHOLE_BOOK]["commission"], "money", exact=True),
        ]
        for run in reversed(store.runs())
    )
    with st.container(border=True, key="card-runs"):
        tables.table(headers, rows)


def _source(source: str, home: Path) -> str:
    return tr("上传的文件", "Uploaded files") if source.startswith(str(home / uploads.FOLDER)) else source
