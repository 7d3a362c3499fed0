"""The form's questions about which table each file is, and which column each header."""

import streamlit as st

from dashboards.app.language import say, tr
from dashboards.app.views.mapping.advice import for_the_form
from dashboards.app.views.mapping.fields import AT_ONCE, NO_COLUMN, WIDTH, Form, line, section, some
from etl.ledger.schema import COLUMNS, REQUIRED, TABLES
from etl.ledger.setup.inspection import Findings, TableFinding
from etl.ledger.setup.series import Series, table_changes
from etl.ledger.sources.questions import YES_REFUSES, ColumnQuestion
from etl.settings import IGNORE
from segmentation.text import Text, same

HEADERS_SHOWN = 10
ABOUT_SERIES = Text(
    "每行是去掉日期后同名的一组文件或表。几行可以是同一张表；兼有资金、费用和成交的对账单可以同时选三张表。",
    "Each line stands for the files or tables that share a name, but for its date. Several may be one table, "
    "and a statement of cash, fees and fills may be three.",
)
NOT_READ = Text("不读取", "Do not read it")


def ask(form: Form, findings: Findings) -> None:
    _tables(form, findings)
    for table in findings.tables:
        _columns(form, table)
        _headers(form, table.table, [q for q in findings.column_questions if q.table == table.table])


def _tables(form: Form, findings: Findings) -> None:
    any_missing = any(table.missing for table in findings.tables)
    # Columns may be lacking because the file is another table.
    misfits = {t.table for t in findings.tables if t.unmet_needs and t.table in form.settings.tables}

    def is_open(series: Series) -> bool:
        unplaced = any_missing and not series.tables
        return series.is_asked or unplaced or bool(misfits & set(series.tables))

    shown = sorted(
        (s for s in findings.series if form.everything or is_open(s)), key=lambda s: not is_open(s)
    )
    section("tables", len(shown), ABOUT_SERIES)
    if len(shown) > AT_ONCE:  # a database of many tables: all must be within reach
        wanted = st.text_input(tr("按名称查找，保存后生效", "Find by name, once you save"), key="find_series")
        shown = [series for series in shown if wanted.casefold() in series.name.casefold()]
    answers = {series.name: _series(series) for series in shown[:AT_ONCE]}
    changes = table_changes(findings.series, answers, form.settings)
    for table in findings.tables:
        is_asked = table.table in findings.maybe_absent or table.missing
        if table.table not in REQUIRED and not table.names and (form.everything or is_asked):
            was_none = form.own(("tables", table.table)) in ("", [])
            about = f"{table.table}（{say(table.meaning)}）", f"{table.table} ({say(table.meaning)})"
            label = tr(f"我们没有 {about[0]}这张表", f"There is no table {about[1]}")
            if (is_none := st.checkbox(label, was_none, key=f"no_{table.table}~{was_none}")) != was_none:
                changes.setdefault(table.table, "" if is_none else None)
    for name, value in changes.items():
        form.set(("tables", name), value)


def _series(series: Series) -> list[str]:
    titles = {table: f"{table} · {say(spec.meaning)}" for table, spec in TABLES.items()} | {
        IGNORE: say(NOT_READ)
    }
    about = same(some(series.files, 1) + tr("。", ". "))
    if series.remark:
        about = for_the_form(series.remark) + same(" ")
    if series.suggestion:
        about += _looks_like(titles[series.suggestion])
    if series.headers:
        about += Text("列：", "Columns: ") + same(some(series.headers, HEADERS_SHOWN))
    with line(series.name, about):
        chosen = st.multiselect(
            tr("它是哪张表", "Which table it is"),
            list(titles),
            series.tables,
            format_func=titles.__getitem__,
            placeholder=tr("请选择", "Choose"),
            select_all=False,
            wrap=True,
            label_visibility="collapsed",
            width=WIDTH,
            key=f"series.{series.name}~{series.tables}",
        )
    chosen = [table for table in chosen if table in titles]
    if IGNORE in chosen and len(chosen) > 1:  # what was added is the answer
        return [table for table in chosen if table != IGNORE] if IGNORE in series.tables else [IGNORE]
    return chosen


def _looks_like(name: str) -> Text:
    return Text(f"像是 {name}。", f"It looks like {name}. ")


def _columns(form: Form, table: TableFinding) -> None:
    shown = [column for column in table.columns if form.everything or column.needed]
    ways = dict.fromkeys(column.ways for column in shown if column.ways)
    notes = (Text(f"{way}：给出其中一种即可。", f"Give one of {way}.") for way in ways)
    section("columns", len(shown), *notes, table=f"{table.table} · {say(table.meaning)}")
    if not shown:
        return
    titles: dict[str, Text | str] = {header: header for header in table.headers}
    with st.grid(4, min_column_width=170):
        for column in shown:
            found = column.header or (None if column.needed else tr("未找到", "not found"))
            label = f"{column.column} · {say(column.meaning)}"
            form.select(("columns", table.table, column.column), titles | {"": NO_COLUMN}, found, label)


def _headers(form: Form, table: str, questions: list[ColumnQuestion]) -> None:
    answered = list(form.settings.headers.get(table, {})) if form.everything else []
    section("headers", len(questions) + len(answered), table=f"{table} · {say(TABLES[table].meaning)}")

    def titles(first: list[str]) -> dict[str, str]:
        named = {c: f"{c} · {say(COLUMNS[c].meaning)}" for c in TABLES[table].columns}
        return (
            {c: named[c] for c in first}
            | {IGNORE: tr("与数字无关，忽略", "It changes no figure: ignore it")}
            | named
        )

    for question in questions[:AT_ONCE]:
        samples = ", ".join(question.samples) or "-"
        about = Text(f"如 {samples}。", f"Such as {samples}. ")
        if guess := question.suggestion:
            about += _looks_like(say(titles([])[guess]))
        options = titles(question.candidates)
        if question.beside:
            about, options = for_the_form(question.text), {IGNORE: options[IGNORE]}
        elif "mdr" in question.candidates:
            about += YES_REFUSES
        with line(question.header, about):
            form.select(("headers", table, question.header), options)
    for header in answered:
        with line(header):
            form.select(("headers", table, header), titles([]))
