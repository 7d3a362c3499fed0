"""Putting new customers into the current segments. Nothing is stored."""

import pandas as pd
import streamlit as st

from dashboards.app import parts, tables, uploads
from dashboards.app.language import language, say, tr
from dashboards.app.state import View, cached
from dashboards.wording import CUSTOMER_COLUMNS, UNKNOWN
from etl.report import Report
from segmentation.text import Text, UserError

# The lowest value that each can have.
FIELDS = {"zczz1": None, "zczz2": None, "cqce": None, "ndyk": None, "jjgx": 0.0, "jycs": 0, "cqcs": 0}
LARGEST = 10**12
SHOWN = ("khh", "segment", "runner_up", "clarity", "zczz2", "jycs", "jjgx", "unusual")


def show(view: View) -> None:
    about = Text("填写一年的数字，金额单位为元。", "Give a year's figures, with amounts in yuan.")
    with parts.card(Text("一位客户", "One customer"), about):
        _from_form(view.unfiltered)
    about = Text(
        "每行一位客户，列为 khh、zczz1、zczz2、jycs、jjgx、cqcs、cqce、ndyk，也可用对应的中文列名。",
        "One row a customer, with the columns khh, zczz1, zczz2, jycs, jjgx, cqcs, cqce and ndyk.",
    )
    with parts.card(Text("一个文件", "A file"), about):
        _from_file(view.unfiltered)
    parts.note(Text("按现行模型归类，结果不会保存。", "The current model decides, and nothing is stored."))


def _from_form(report: Report) -> None:
    model = report.store.model()
    assert model is not None
    values: dict[str, object] = {"khh": ""}
    with st.form("new_customer", border=False):
        with st.grid(4, min_column_width=150):
            for column, lowest in FIELDS.items():
                kind = int if CUSTOMER_COLUMNS[column].kind == "count" else float
                values[column] = st.number_input(
                    say(CUSTOMER_COLUMNS[column].title),
                    kind(-LARGEST if lowest is None else lowest),
                    kind(LARGEST),
                    kind(0),
                    step=kind(1 if kind is int else 1000),
                    key=f"new_{column}",
                )
            for column in model.settings.categories:
                known = {value: value or say(UNKNOWN) for value in cached(Report.choices, report, column)}
                values[column] = parts.pick(say(CUSTOMER_COLUMNS[column].title), known, f"new_{column}")
        if not st.form_submit_button(tr("归类", "Classify"), type="primary", key="classify"):
            return
    from etl.monthly.export import score_customers

    scored = score_customers(pd.DataFrame([values]), report.store, language()).iloc[0]
    verdict = Text(
        "属于 {number} 号客群“{name}”。归属清晰度 {clarity:.0%}，其次最接近“{other}”。",
        "Segment {number}, '{name}'. Clarity is {clarity:.0%}; the next nearest is '{other}'.",
    ).format(
        number=scored["segment"],
        name=scored["segment_name"],
        clarity=scored["clarity"],
        other=report.names[scored["runner_up"]],
    )
    unusual = Text(
        "这些数字远超现有客户的范围，请核对。", "These figures lie far beyond the book's: check them."
    )
    parts.notice(verdict, *([unusual] if scored["unusual"] else []), tone="good")


def _from_file(report: Report) -> None:
    file = st.file_uploader(
        tr("客户文件", "File of customers"),
        key="new_customers",
        label_visibility="collapsed",
    )
    if file is None:
        st.session_state.pop("scored", None)
        parts.note(uploads.LIMITS)
        return
    from etl.monthly.export import score_file

    question = (file.file_id, report.store.version(), language())
    if st.session_state.get("scored", (None,))[0] != question:
        try:
            with st.spinner(tr("正在归类…", "Classifying...")):
                upload = uploads.Upload(report.store.home, [file])
                st.session_state["scored"] = question, score_file(upload.source, report.store, language())
        except UserError as error:
            parts.notice(*error.problems, tone="error")
            return
    scored = st.session_state["scored"][1]
    page = scored.iloc[tables.current_rows("scored", question)]
    tables.customer_table(page.assign(unusual=page["unusual"] > 0), report.names, SHOWN)
    tables.pager("scored", len(scored), "classified", lambda: scored)
