"""Telling antseg what the firm's tables, columns and codes mean, and saving that in the settings."""

from pathlib import Path

import streamlit as st

from dashboards.app import parts, tables
from dashboards.app.language import say, tr
from dashboards.app.views.mapping import codes, layout, reading
from dashboards.app.views.mapping.advice import EVERYTHING, for_the_form
from dashboards.app.views.mapping.fields import Changes, Form, some
from etl.ledger.glossary import YUAN
from etl.ledger.setup.inspection import Findings, TableFinding
from etl.settings import FILE_NAME, load_settings, update_settings
from segmentation.text import Text, UserError

RECOGNISED = Text("所有的表、列和代码都已识别。", "Every table, column and code is recognised.")
NOT_ALL_READ = Text(
    "没有待定的问题，但有 {count} 个文件或表不会读取，见上表。",
    "No question is open, but not everything is read. Files or tables left out: {count}, listed above.",
)
STILL_OPEN = Text(
    "有 {count} 项需要您指定，antseg 不会去猜。", "Still to settle: {count}. antseg will not guess."
)


def confirm(findings: Findings, home: Path) -> bool:
    """Show how the source is read, and let the user change it. True once changes have been saved."""
    _found(findings)
    count, problems = findings.open_questions, [*map(for_the_form, findings.problems)]
    if count:
        parts.notice(STILL_OPEN.format(count=count), tone="attention")
    elif problems:
        parts.notice(*problems, tone="error")
    elif unread := sum(len(names) for _, names in findings.unread):
        parts.notice(NOT_ALL_READ.format(count=unread))
    else:
        parts.notice(RECOGNISED, tone="good")
    everything = st.toggle(say(EVERYTHING), key="whole_mapping")
    if not (count or everything):
        return False

    form = Form(load_settings(home), everything)
    with st.form("mapping", border=False):
        layout.ask(form, findings)
        codes.ask(form, findings)
        if everything:
            reading.ask(form)
        elif any(table.table == "khqsfy" and table.unmet_needs for table in findings.tables):
            reading.ask_basis(form)
        if count and problems:
            with st.expander(tr("详细说明", "The details")):
                parts.notice(*problems)
        return _saved(home, form.changes)


def confirm_reading(home: Path) -> bool:
    """For a source without tables to map, or one that cannot be opened. True once changes are saved."""
    if not st.toggle(say(EVERYTHING), key="whole_mapping"):
        return False
    form = Form(load_settings(home), everything=True)
    with st.form("mapping", border=False):
        reading.ask(form)
        return _saved(home, form.changes)


def _saved(home: Path, changes: Changes) -> bool:
    label = tr("保存并重新检查", "Save and check again")
    if not st.form_submit_button(label, type="primary", key="save_mapping"):
        return False
    try:
        update_settings(home, changes)
    except UserError as error:
        in_file = f"{home / FILE_NAME}"
        parts.notice(*(_without(in_file, problem) for problem in error.problems), tone="error")
        return False
    return True


def _without(path: str, problem: Text) -> Text:
    """A value was refused and never reached the file, so its path would mislead."""
    return Text(problem.zh.removeprefix(f"{path}："), problem.en.removeprefix(f"{path}: "))


def _found(findings: Findings) -> None:
    def where(table: TableFinding) -> Text | str:
        if table.names:
            return some(table.names)
        if table.stored:
            return Text("本次没有，沿用已保存的月份", "None here; the stored months have it")
        return Text("缺少", "Missing") if table.missing else Text("没有（可选）", "None (optional)")

    rows: list[list[Text | str]] = [[table.table, table.meaning, where(table)] for table in findings.tables]
    rows += [["-", why, some(names)] for why, names in findings.unread]
    tables.table([Text("表", "Table"), Text("内容", "Holds"), Text("找到的", "Found")], rows, look="dense")
    if rates := [f"{c.code} {c.meaning}" for c in findings.currencies if c.meaning and c.code != YUAN]:
        parts.note(
            Text("所用汇率：{rates}。", "Exchange rates in use: {rates}.").format(rates=", ".join(rates))
        )
