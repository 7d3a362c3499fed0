"""Recording calls, by a form or from filled-in call sheets, and the month's record."""

from collections.abc import Callable
from datetime import date
from pathlib import Path

import streamlit as st

from dashboards.app import parts, tables, uploads
from dashboards.app.access import activity
from dashboards.app.downloads import buttons
from dashboards.app.language import language, say, tr
from dashboards.app.state import View, cached
from etl.report import Report
from etl.report.call_sheets import HEADERS, NOT_ALLOWED, import_calls, imported, record_call
from etl.report.call_words import worded
from etl.store.contacts import LONGEST_NOTE, RESULTS
from segmentation.text import Text, UserError

COLUMNS = (*tables.WHO, "day", "contact", "note", "author")
MOST_OFFERED = 500


def show(view: View) -> None:
    if done := st.session_state.pop("contacts_done", None):
        parts.notice(done, tone="good")
    if view.report.rights.contacts:
        one, many = st.columns([3, 2], gap="large")
        with one:
            _form(view)
        with many:
            _sheets(view)
    else:
        parts.notice(NOT_ALLOWED)
    made = cached(Report.contacts, view.report, view.names)
    parts.subheading(Text("本月名单的回访记录", "Recorded for this month's lists"))
    if made.empty:
        parts.note(Text("还没有记录。", "Nothing is recorded yet."))
        return
    page = made.iloc[tables.current_rows("contacts", view.report)]
    tables.customer_table(worded(page, view.report, language()), view.report, COLUMNS)
    tables.pager("contacts", len(made), buttons.order("contacts", view))
    parts.note(
        Text(
            "记录不会被删除。记错了就为该客户再记一条；“未拨打”可撤销之前的记录。",
            "Nothing is ever deleted. To correct an entry, record the customer again; 'Not called' takes "
            "it back.",
        )
    )


def _form(view: View) -> None:
    parts.subheading(Text("记录一次回访", "Record a call"))
    calls = cached(Report.calls, view.report, view.names).head(MOST_OFFERED)
    names = dict(zip(calls["khh"], calls["khxm"], strict=True))
    # A new key empties the form once it is saved, and keeps what was typed if it is refused.
    saves = st.session_state.get("contacts_saved", 0)
    with st.form(f"contact_{saves}", border=False):
        khh = st.selectbox(
            say(HEADERS["khh"]),
            sorted(names),
            index=None,
            format_func=lambda number: f"{number} {names.get(number, '')}".strip(),
            placeholder=tr("选择，或输入客户号", "Choose, or type a number"),
            accept_new_options=True,
            key=f"contact_khh_{saves}",
        )
        with st.container(horizontal=True):
            titles = {key: say(title) for key, title in RESULTS.items()}
            result = st.selectbox(
                say(HEADERS["result"]),
                list(titles),
                format_func=titles.__getitem__,
                key=f"contact_result_{saves}",
            )
            day = st.text_input(say(HEADERS["day"]), str(date.today()), key=f"contact_day_{saves}")
        note = st.text_input(say(HEADERS["note"]), max_chars=LONGEST_NOTE, key=f"contact_note_{saves}")
        if not st.form_submit_button(tr("保存", "Save"), type="primary", key="save_contact"):
            return

    def save() -> Text:
        record_call(view.unfiltered, khh or "", result, day, note, view.visitor.email)
        return Text("已记录客户 {khh} 的回访。", "The call to {khh} is recorded.").format(khh=khh)

    _attempt(view, save)


def _sheets(view: View) -> None:
    parts.subheading(Text("导入填好的回访表", "Import filled-in call sheets"))
    parts.note(
        Text(
            "下载的名单最后几列留作填写。只要有一行不对，就什么都不保存；重复导入不会重复记录。",
            "A downloaded list ends with columns to fill in. If any row is wrong, nothing is stored, and a "
            "sheet imported twice counts once.",
        )
    )
    files = st.file_uploader(
        tr("回访表", "Call sheets"),
        accept_multiple_files=True,
        key=f"call_sheets_{st.session_state.get('contacts_saved', 0)}",
        label_visibility="collapsed",
    )

    def save() -> Text:
        with uploads.saved(view.report.store.home, files) as path:
            return imported(*import_calls(view.unfiltered, [Path(path)], view.visitor.email))

    if st.button(tr("导入", "Import"), disabled=not files, key="import_contacts"):
        _attempt(view, save)


def _attempt(view: View, save: Callable[[], Text]) -> None:
    try:
        done = save()
    except UserError as error:
        parts.notice(*error.problems, tone="error")
        return
    activity.record(view.report.store.home, view.visitor.email, "contacts", say(done))
    st.session_state.update(contacts_done=done, contacts_saved=st.session_state.get("contacts_saved", 0) + 1)
    st.rerun()
