"""Putting new customers into the current segments. Nothing is stored."""

import pandas as pd
import streamlit as st

from dashboards.app import classified, parts, tables, uploads
from dashboards.app.downloads import buttons
from dashboards.app.language import language, say, tr
from dashboards.app.state import View, cached
from dashboards.wording import CUSTOMER_COLUMNS, UNKNOWN
from etl.report import Report
from etl.report.filters import masked
from segmentation.attributes import attribute
from segmentation.text import Text, UserError

NEVER_NEGATIVE = ("jycs", "jjgx", "cqcs")
LARGEST = 10**12
SHOWN = (*tables.WHO, "segment", "runner_up", "clarity", "zczz2", "jycs", "jjgx", "unusual")
OUT_OF_RANGE = Text(
    "{title}应在 {lowest:,} 到 {largest:,} 之间。", "{title} must be from {lowest:,} to {largest:,}."
)
RESULT = Text(
    "归属清晰度从 0%（正在两个客群之间）到 100%；次近客群是其次最像的客群；"
    "异常值表示某项数字远超现有客户的范围。"
    "按现行模型归类，结果不会保存。",
    "Clarity runs from 0%, on the border of two segments, to 100%. Next nearest is the second most alike. "
    "Unusual means that a figure lies far beyond the book's. "
    "The current model decides, and nothing is stored.",
)


def show(view: View) -> None:
    about = Text("填写一年的数字，金额单位为元。", "Give a year's figures, with amounts in yuan.")
    with parts.card(Text("一位客户", "One customer"), about):
        _from_form(view.unfiltered)
    about = Text(
        "每行一位客户：客户号和上面的七项数字，可带姓名、营业部和客户经理。“查找客户”导出的文件可以直接使用。",
        "One row a customer: their number and the seven figures above, with name, branch and manager if you "
        "like. An export from 'Find customers' will do as it is.",
    )
    with parts.card(Text("一个文件", "A file"), about):
        buttons.download(tr("下载模板", "Download a template"), buttons.order("template"), "template")
        _from_file(view)
    parts.note(RESULT)


def _from_form(report: Report) -> None:
    model = report.store.model()
    assert model is not None
    values: dict[str, object] = {"khh": ""}
    problems = []
    with st.form("new_customer", border=False):
        with st.grid(4, min_column_width=150):
            for column, meaning in classified.FIGURES.items():
                title, count = CUSTOMER_COLUMNS[column].title, CUSTOMER_COLUMNS[column].kind == "count"
                start, step = (0, 1) if count else (0.0, 1000.0)
                # Limits on the widget would hold the form back, and leave the last verdict standing.
                with st.container(gap="xxsmall"):
                    value = values[column] = st.number_input(
                        say(title), value=start, step=step, key=f"new_{column}"
                    )
                    parts.note(meaning)
                lowest = 0 if column in NEVER_NEGATIVE else -LARGEST
                if not lowest <= value <= LARGEST:
                    problems.append(OUT_OF_RANGE.format(title=title, lowest=lowest, largest=LARGEST))
            for name in model.further:
                given = st.number_input(
                    parts.label(attribute(name).title),
                    value=None,
                    format="%g",
                    placeholder=tr("未知", "Not known"),
                    key=f"new_{name}",
                )
                values[name] = float("nan") if given is None else given
            for column in model.settings.categories:
                known = {value: value or say(UNKNOWN) for value in cached(Report.choices, report, column)}
                values[column] = parts.pick(say(CUSTOMER_COLUMNS[column].title), known, f"new_{column}")
        if not st.form_submit_button(tr("归类", "Classify"), type="primary", key="classify"):
            return
    if problems:
        parts.notice(*problems, tone="error")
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


def _from_file(view: View) -> None:
    store = view.report.store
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

    question = (file.file_id, store.version(), language())
    if st.session_state.get("scored", (None,))[0] != question:
        try:
            with st.spinner(tr("正在归类…", "Classifying...")), uploads.saved(store.home, [file]) as path:
                scored = classified.listing(score_file(path, store, language(), details=True))
        except UserError as error:
            parts.notice(*error.problems, tone="error")
            return
        st.session_state["scored"] = question, scored, classified.keep(scored, view.visitor)
    _, scored, ticket = st.session_state["scored"]
    page = scored.iloc[tables.current_rows("scored", question)]
    tables.customer_table(page if view.names else masked(page), view.report, SHOWN)
    tables.pager("scored", len(scored), buttons.order("classified", ticket=ticket))
