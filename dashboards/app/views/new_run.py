"""Running a month: choose a source, confirm how it is read, choose the window, and run."""

from dataclasses import dataclass
from datetime import date
from functools import partial
from pathlib import Path
from typing import Any

import streamlit as st

from dashboards.app import parts, uploads
from dashboards.app.jobs import Job, follow
from dashboards.app.language import say, tr
from dashboards.app.state import show_month
from dashboards.app.views import checks, mapping
from etl.ledger.schema import JOURNALS
from etl.ledger.setup.inspection import Findings, inspect_source
from etl.monthly.run import READING, run_months
from etl.periods import parse_period, period_label
from etl.report import Report
from etl.settings import load_settings
from etl.store import Store
from segmentation.describe.profiles import WHOLE_BOOK
from segmentation.text import Text, UserError

KINDS = {
    "upload": Text("上传文件", "Upload files"),
    "configured": Text("已配置的数据源", "A configured source"),
}

# A run belongs to the server, so that it outlives the page that started it, and other analysts see it.
_runs: dict[Path, Job] = {}


@dataclass
class Source:
    """The browser never gives a location: this is the name of a configured source, or our own folder."""

    location: str
    upload: uploads.Upload | None
    inspection: Job


def show(store: Store) -> None:
    if (job := _runs.get(store.home)) and job.running:
        st.session_state["run"] = job
    job = st.session_state.get("run")
    if job and not job.running and not job.problems:
        _finished(store, job)
        return
    with parts.card(Text("1　选择数据", "1  Choose the data")):
        _choose_source(store.home)
        source = st.session_state.get("source")
        inspected = source is not None and follow(source.inspection, "inspection")
    if source and inspected:
        findings = source.inspection.result
        if not findings.ready:
            with parts.card(Text("2　确认表、列和代码", "2  Confirm the tables, columns and codes")):
                if mapping.confirm(findings, store.home):
                    _inspect(
                        store.home, source.location, source.upload, findings.window and findings.window.period
                    )
        if not findings.unsettled:
            step = (
                Text("2　运行", "2  Run")
                if findings.ready
                else Text("3　选择区间并运行", "3  Choose the window and run")
            )
            with parts.card(step):
                _start(store, source, findings, busy=job is not None and job.running)
    if job:
        follow(job, "run")


def _choose_source(home: Path) -> None:
    def forget() -> None:
        st.session_state.pop("source", None)
        st.session_state.pop("run", None)

    if parts.choose(Text("数据来源", "Where from"), KINDS, "source_kind", on_change=forget) == "upload":
        files = st.file_uploader(
            tr("柜台导出的表", "The counter system's tables"),
            accept_multiple_files=True,
            on_change=forget,
            key=f"tables_{st.session_state.get('uploads_used', 0)}",
            label_visibility="collapsed",
        )
        needed = Text(
            "需要期初、期末两天的 khzj 和 tgk，以及其间的 zjbd、khqsfy、wtsbk；"
            "也可以是一个含这些表的工作簿，或一个现成的客户细分资料文件。",
            "khzj and tgk for the opening and the closing day, with zjbd, khqsfy and wtsbk between them; "
            "or one workbook that has these; or one ready khxfzl file.",
        )
        parts.note(needed, uploads.LIMITS)
        if st.button(tr("读取", "Read them"), type="primary", disabled=not files, key="read_files"):
            try:
                upload = uploads.Upload(home, files)
            except UserError as error:
                parts.notice(*error.problems, tone="error")
            else:
                _inspect(home, upload.source, upload)
    elif names := {name: name for name in load_settings(home).sources}:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            name = parts.pick(tr("数据源", "Source"), names, "source_name", width=360, on_change=forget)
            if st.button(tr("读取", "Read it"), type="primary", key="read_source"):
                _inspect(home, name, None)
    else:
        parts.notice(
            Text(
                "还没有配置数据源。请管理员在 settings.toml 的 [sources] 下登记文件夹或数据库。",
                "No source is configured yet. An administrator names a folder or a database "
                "under [sources] in settings.toml.",
            )
        )


def _inspect(home: Path, location: str, upload: uploads.Upload | None, period: str | None = None) -> None:
    if earlier := st.session_state.get("source"):
        earlier.inspection.stop()
    job = Job(partial(inspect_source, location, load_settings(home), period), upload, READING)
    st.session_state["source"] = Source(location, upload, job)
    st.session_state.pop("run", None)
    st.rerun()


def _start(store: Store, source: Source, findings: Findings, busy: bool) -> None:
    choice = _month_of_file() if findings.ready else _window(findings)
    months = store.months()
    refit = bool(months) and st.checkbox(
        tr(
            "重新聚类（--refit）。不勾选则沿用现行模型，各月可比。",
            "Cluster again (--refit). Otherwise the current model keeps months comparable.",
        ),
        key="refit",
    )
    period = choice["period"]
    if stored := [month for month in months if period and period[:7] <= month <= period[-7:]]:
        again = Text(
            "已有 {months} 的运行。新的运行会取代它，旧的仍留在运行记录中。",
            "There is already a run for {months}. The new one supersedes it; the old one stays on record.",
        )
        parts.note(again.format(months="..".join(dict.fromkeys([stored[0], stored[-1]]))))
    with st.container(horizontal=True):
        ready = not busy and period is not None
        if st.button(
            tr("运行", "Run"), type="primary", icon=":material/play_arrow:", disabled=not ready, key="start"
        ):
            call = partial(run_months, source.location, Store(store.home), refit=refit, **choice)
            st.session_state["run"] = _runs[store.home] = Job(call, needs=source.upload)
            st.rerun()
        # Codes are listed for one window, and another month may use others.
        other_month = findings.window and period and period[-7:] != findings.window.period
        if other_month and st.button(
            tr("先检查这个月的代码", "Check this month's codes first"), key="recheck"
        ):
            _inspect(store.home, source.location, source.upload, period[-7:])


def _month_of_file() -> dict[str, Any]:
    typed = st.text_input(
        tr(
            "这是一个现成的客户细分资料文件。它是哪个月的？",
            "This is a ready khxfzl file. Which month is it for?",
        ),
        placeholder=f"{date.today():%Y-%m}",
        max_chars=12,
        live=True,
        width=420,
        key="period",
    )
    try:
        return {"period": parse_period(typed) if typed.strip() else None}
    except UserError as error:
        parts.note(*error.problems)
        return {"period": None}


def _window(findings: Findings) -> dict[str, Any]:
    """The thesis's screen: the opening and closing snapshots, and the journal tables."""
    days = sorted(findings.snapshots, reverse=True)
    if len(days) < 2:
        return {"period": None}  # the findings have said why
    first, second, third = st.columns(3)
    with second:
        closing = parts.pick(
            tr("期末快照", "Closing snapshot"),
            {day: str(day) for day in days[:-1]},
            "closing",
            remember=False,
        )
    with first:
        earlier: dict[date | None, str] = {None: tr("一年前（自动）", "A year before (automatic)")}
        earlier |= {day: str(day) for day in days if day < closing}
        opening = parts.pick(tr("期初快照", "Opening snapshot"), earlier, "opening", remember=False)
    month = f"{closing:%Y-%m}"
    with third:
        months: dict[str | None, str] = {None: tr("不补", "None")}
        if opening is None and closing == max(day for day in days if f"{day:%Y-%m}" == month):
            months |= {m: m for day in days[:-1] if (m := f"{day:%Y-%m}") < month}
        since = parts.pick(
            tr("同时补跑此前各月，起自", "Also run earlier months, from"), months, "backfill", remember=False
        )

    tables = [table for table in findings.tables if table.table in JOURNALS and table.names]
    chosen = [
        place.multiselect(
            f"{table.table} · {say(table.meaning)}",
            table.names,
            placeholder=tr(f"全部 {len(table.names)} 张", f"All ({len(table.names)})"),
            select_all=False,
            wrap=True,
            key=f"journals_{table.table}",
        )
        for place, table in zip(st.columns(len(tables)), tables, strict=True)
    ]
    journals = [name for table, own in zip(tables, chosen, strict=True) for name in own or table.names]
    window = (
        {"period": f"{since}..{month}"}
        if since
        else {"period": month, "opening": opening, "closing": closing}
    )
    return window | {"journals": journals if any(chosen) else None}


def _finished(store: Store, job: Job) -> None:
    run = job.result[-1]
    if st.session_state.get("shown_run") != run.file:
        st.session_state["shown_run"] = run.file
        st.session_state.pop("source", None)  # and with it go the uploaded files
        st.session_state["uploads_used"] = st.session_state.get("uploads_used", 0) + 1
        show_month(run.period)
        st.rerun()
    done = Text(
        "{month}已运行完毕：{customers:,} 位客户，{segments} 个客群，佣金合计 {commission:,.2f} 元。",
        "{month} is stored: {customers:,} customers, {segments} segments, commission ¥{commission:,.2f}.",
    )
    book, month = run.month.figures[WHOLE_BOOK], period_label(run.period)
    parts.notice(done.format(month=month, segments=len(run.month.identities), **book), tone="good")
    with st.container(horizontal=True):
        leaving = st.button(tr("查看总览", "See the overview"), type="primary", key="see_overview")
        if st.button(tr("再运行一个月", "Run another month"), key="run_another") or leaving:
            del st.session_state["run"]
            if leaving:
                st.switch_page(st.session_state["pages"]["overview"])
            st.rerun()
    checks.show(Report(store, run=run.id))
