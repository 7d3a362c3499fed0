"""Running a month: choose a source, confirm how it is read, choose the window, and run."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from datetime import date
from functools import partial
from pathlib import Path
from typing import Any

import streamlit as st

from dashboards.app import parts, runs, signin, uploads
from dashboards.app.access import activity
from dashboards.app.access.visitors import Visitor
from dashboards.app.jobs import Job, follow
from dashboards.app.language import say, tr
from dashboards.app.state import show_month
from dashboards.app.views import checks, mapping
from dashboards.app.views.mapping.advice import for_the_form
from dashboards.runs import newest_run, other_months
from etl.ledger.schema import JOURNALS
from etl.ledger.setup.inspection import Findings, inspect_source
from etl.monthly.preview import book_in
from etl.monthly.run import READING, run_months
from etl.periods import parse_period, period_label, refuse_the_future
from etl.report import Report
from etl.settings import load_settings
from etl.store import Run, Store
from segmentation.describe.profiles import WHOLE_BOOK
from segmentation.status import CLOSED, NEW
from segmentation.text import Text, UserError

KINDS = {
    "upload": Text("上传文件", "Upload files"),
    "configured": Text("已配置的数据源", "A configured source"),
}

FAILED = Text("您在 {started} 开始的运行没有完成：", "The run that you started at {started} failed:")
FIRST_FILES = Text(
    "需要期初、期末两天的 khzj 和 tgk，以及其间的 zjbd、khqsfy、wtsbk；以后每月只需当月的文件。",
    "khzj and tgk for the opening and the closing day, with zjbd, khqsfy and wtsbk between them. "
    "After that, each month's own files are enough.",
)
LATER_FILES = Text(
    "已保存到 {day}。只需此后的 zjbd、khqsfy、wtsbk，以及月末的 khzj、tgk；"
    "有 khjbzl、zqbd、qtsr、cpcc、hl 也请一并上传。"
    "更正某个月，只需上传更正后的文件。",
    "Everything up to {day} is stored, so this month's files alone are enough: zjbd, khqsfy and wtsbk, with "
    "khzj and tgk for its end, and khjbzl, zqbd, qtsr, cpcc and hl if you have them. "
    "To correct a month, upload the corrected files.",
)
OTHER_FORMS = Text(
    "也可以是一个 zip（可含子文件夹）、一个含这些表的工作簿，或一个现成的客户细分资料文件。",
    "A zip, with any subfolders, will do too, or one workbook of these tables, or one ready khxfzl file.",
)
AS_TABLES = Text("这是柜台的表，不是现成的客户细分资料", "It holds the counter's tables, not a ready khxfzl")
FUTURE = Text(
    "{period} 还没有到。请检查月份、快照的日期和服务器的时钟。",
    "{period} is in the future. Check the month, the snapshots' dates and the server's clock.",
)
WINDOW_CHOICES = ("closing", "opening", "backfill")


@dataclass(frozen=True)
class Source:
    """The browser never gives a location: only the name of a configured source, or files."""

    name: str = ""
    files: Sequence[uploads.File] = ()
    as_tables: bool = False  # a single file that would otherwise be taken for a ready khxfzl
    window: dict[str, Any] = field(default_factory=dict)  # what is inspected; by default the latest

    def opened(self, home: Path, stack: ExitStack) -> str:
        return (
            stack.enter_context(uploads.saved(home, self.files, self.as_tables)) if self.files else self.name
        )


def show(store: Store, visitor: Visitor) -> None:
    started_here, home = st.session_state.get("run"), store.home
    if started_here and not started_here.running and not started_here.problems:
        _finished(store, visitor, started_here)
        return
    with parts.card(Text("1　选择数据", "1  Choose the data")):
        _choose_source(store)
        source, inspection = st.session_state.get("source", (None, None))
        if inspection and inspection.running:
            follow(inspection, "inspection")
            inspection = None
        elif inspection and inspection.problems:
            parts.notice(*map(for_the_form, inspection.problems), tone="error")
            if len(source.files) == 1 and not source.as_tables and st.button(say(AS_TABLES), key="as_tables"):
                _inspect(home, replace(source, as_tables=True))
        if inspection and (inspection.problems or inspection.result.ready) and mapping.confirm_reading(home):
            _remapped(home, visitor, source)
    if inspection and not inspection.problems:
        findings, tried = inspection.result, st.session_state.get("tried")
        if started_here and not started_here.running and tried not in (None, source.window):
            _inspect(home, replace(source, window=tried))  # so that the form has what that window lacks
        if not findings.ready:
            with parts.card(Text("2　确认表、列和代码", "2  Confirm the tables, columns and codes")):
                if mapping.confirm(findings, home):
                    _remapped(home, visitor, source)
        if not findings.open_questions:
            step = (
                Text("2　运行", "2  Run")
                if findings.ready
                else Text("3　选择区间并运行", "3  Choose the window and run")
            )
            with parts.card(step):
                _start(store, visitor, source, findings)
    _news(home, visitor)


def _remapped(home: Path, visitor: Visitor, source: Source) -> None:
    activity.record(home, visitor.email, "mapping", source.name)
    _inspect(home, source)


def _news(home: Path, visitor: Visitor) -> None:
    """Of this analyst's own run, wherever they started it. Of another's, only that there is one."""
    own, going_on = runs.latest(home, visitor.email), runs.going_on(home)
    if going_on and going_on is own:
        follow(going_on, "run")
    elif going_on:
        _wait_for(going_on)
    if own is not None and own is going_on:
        return
    if failure := runs.failure(home, visitor.email):
        parts.notice(
            FAILED.format(started=failure.started), *map(for_the_form, failure.problems), tone="error"
        )
    elif own and own.problems:
        parts.notice(*own.problems)
    elif own:
        parts.notice(_stored(own.result[-1]), tone="good")
    if (failure or own) and st.button(tr("知道了", "Dismiss"), key="dismiss"):
        runs.dismiss(home, visitor.email)
        st.rerun()


@st.fragment(run_every=1)
def _wait_for(job: Job) -> None:
    signin.recheck()
    if not job.running:
        st.rerun()
    parts.notice(runs.BUSY)


def _choose_source(store: Store) -> None:
    home = store.home

    def forget() -> None:
        st.session_state.pop("source", None)
        st.session_state.pop("run", None)
        parts.forget(*WINDOW_CHOICES)

    if parts.choose(Text("数据来源", "Where from"), KINDS, "source_kind", on_change=forget) == "upload":
        files = st.file_uploader(
            tr("柜台导出的表", "The counter system's tables"),
            accept_multiple_files=True,
            on_change=forget,
            key=f"tables_{st.session_state.get('uploads_used', 0)}",
            label_visibility="collapsed",
        )
        stored = max((run.window.closing for run in store.runs() if run.history and run.window), default=None)
        parts.note(LATER_FILES.format(day=stored) if stored else FIRST_FILES, OTHER_FORMS, uploads.LIMITS)
        if st.button(tr("读取", "Read them"), type="primary", disabled=not files, key="read_files"):
            _inspect(home, Source(files=files))
    elif names := {name: name for name in load_settings(home).sources}:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            name = parts.pick(tr("数据源", "Source"), names, "source_name", width=360, on_change=forget)
            if st.button(tr("读取", "Read it"), type="primary", key="read_source"):
                _inspect(home, Source(name))
    else:
        parts.notice(
            Text(
                "还没有配置数据源。请上传文件，或请管理员配置一个。",
                "No source is configured yet. Upload the files, or ask the administrator to set one up.",
            )
        )


def _inspect(home: Path, source: Source) -> None:
    if earlier := st.session_state.get("source"):
        earlier[1].stop()
    with ExitStack() as files:
        call = partial(
            inspect_source,
            source.opened(home, files),
            load_settings(home),
            book=book_in(home),
            **source.window,
        )
        st.session_state["source"] = source, Job(call, READING, files.pop_all())
    st.session_state.pop("run", None)
    st.rerun()


def _start(store: Store, visitor: Visitor, source: Source, findings: Findings) -> None:
    choice = _month_of_file() if findings.ready else _window(findings)
    months = store.months()
    refit = bool(months) and st.checkbox(
        tr(
            "重新聚类。不勾选则沿用现行模型，各月可比。",
            "Cluster again. Otherwise the current model keeps months comparable.",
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
    try:
        refuse_the_future(period and period[-7:])
    except UserError:
        parts.notice(FUTURE.format(period=period[-7:]), tone="error")
        period = None
    # What was checked is one window. Another may be free of its problems.
    is_other = period is not None and not findings.ready and _differs(choice, source, findings)
    doomed = bool(findings.problems) and not is_other
    if doomed:
        parts.note(
            Text("上面的问题解决之前不能运行。", "The run cannot start until the problem above is mended.")
        )
    with st.container(horizontal=True):
        blocked = doomed or period is None or runs.going_on(store.home) is not None
        if st.button(
            tr("运行", "Run"), type="primary", icon=":material/play_arrow:", disabled=blocked, key="start"
        ):
            with ExitStack() as files:
                location = source.opened(store.home, files)
                call = partial(run_months, location, Store(store.home), refit=refit, **choice)
                about = " ".join(filter(None, [period, source.name, "refit" if refit else ""]))
                st.session_state["tried"] = choice if is_other else None
                st.session_state["run_before"] = newest_run(store)
                st.session_state["run"] = runs.start(store.home, visitor.email, about, call, files)
            st.rerun()
        if is_other and st.button(tr("先检查这个区间", "Check this window first"), key="recheck"):
            _inspect(store.home, replace(source, window=choice))


def _differs(choice: dict[str, Any], source: Source, findings: Findings) -> bool:
    closing = _default_closing(findings)
    latest = {"period": f"{closing:%Y-%m}", "opening": None, "closing": closing, "journals": None}
    return choice != (source.window or latest)


def _default_closing(findings: Findings) -> date:
    """The source's latest. The book may have later ones, as when an earlier month is corrected."""
    return max(
        day for day in findings.snapshots if day <= max(findings.closing or date.max, findings.snapshots[1])
    )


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
            _default_closing(findings),
        )
    with first:
        earlier: dict[date | None, str] = {None: tr("一年前（自动）", "A year before (automatic)")}
        earlier |= {day: str(day) for day in days if day < closing}
        opening = parts.pick(tr("期初快照", "Opening snapshot"), earlier, "opening")
    month = f"{closing:%Y-%m}"
    with third:
        months: dict[str | None, str] = {None: tr("不补", "None")}
        if opening is None and closing == max(day for day in days if f"{day:%Y-%m}" == month):
            months |= {m: m for day in days[:-1] if (m := f"{day:%Y-%m}") < month}
        since = parts.pick(tr("同时补跑此前各月，起自", "Also run earlier months, from"), months, "backfill")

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
        for place, table in zip(st.columns(len(tables)) if tables else [], tables, strict=True)
    ]
    journals = [name for table, own in zip(tables, chosen, strict=True) for name in own or table.names]
    window = (
        {"period": f"{since}..{month}"}
        if since
        else {"period": month, "opening": opening, "closing": closing}
    )
    return window | {"journals": journals if any(chosen) else None}


def _stored(run: Run) -> Text:
    done = Text(
        "{month}已运行完毕：{customers:,} 位客户，{segments} 个客群，佣金合计 {commission:,.2f} 元。",
        "{month} is stored: {customers:,} customers, {segments} segments, commission ¥{commission:,.2f}.",
    )
    book, fitted = run.month.figures[WHOLE_BOOK], run.month.identities.keys() - {NEW, CLOSED}
    return done.format(month=period_label(run.period), segments=len(fitted), **book)


def _finished(store: Store, visitor: Visitor, job: Job) -> None:
    run = job.result[-1]
    if st.session_state.get("shown_run") != run.file:
        st.session_state["shown_run"] = run.file
        st.session_state.pop("source", None)  # and with it go the uploaded files
        parts.forget(*WINDOW_CHOICES)
        if runs.latest(store.home, visitor.email) is job:
            runs.dismiss(store.home, visitor.email)
        st.session_state["uploads_used"] = st.session_state.get("uploads_used", 0) + 1
        show_month(run.period)
        st.rerun()
    parts.notice(_stored(run), tone="good")
    asked = [own.period for own in job.result]
    if others := other_months(store, asked, st.session_state["run_before"]):
        parts.notice(*others, tone="attention")
    with st.container(horizontal=True):
        leaving = st.button(tr("查看总览", "See the overview"), type="primary", key="see_overview")
        if st.button(tr("再运行一个月", "Run another month"), key="run_another") or leaving:
            del st.session_state["run"]
            if leaving:
                st.switch_page(st.session_state["pages"]["overview"])
            st.rerun()
    checks.show(Report(store, run=run.id))
