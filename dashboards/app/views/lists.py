"""The analyst's own lists: looking at one, and building one from conditions."""

import unicodedata
from collections.abc import Sequence
from functools import partial
from typing import Any

import pyarrow as pa
import streamlit as st

from dashboards.app import parts, tables
from dashboards.app.downloads import buttons
from dashboards.app.language import say, tr
from dashboards.app.state import View, cached
from dashboards.app.views import changing
from dashboards.review import own
from dashboards.wording import UNKNOWN, column_named
from etl.files.cells import parse_amounts
from etl.report import Report, own_lists
from etl.report.filters import COLUMN_OF, Filters
from etl.settings import changed_settings
from etl.store import Store
from segmentation.settings import MOST_CONDITIONS, Condition, ListSettings
from segmentation.text import Text, UserError

COLUMNS = (*tables.WHO, "segment", "zczz2", "jycs", "jjgx")
NONE_YET = Text(
    "还没有自定义名单。分析员可以在最近一个月里创建。",
    "There is no list yet. An analyst can build one, in the latest month.",
)
ABOUT = Text(
    "名单上是符合全部条件的在册客户，每月更新。金额以元计，比例可写成 20%。",
    "A list holds the open accounts that meet every condition, and is refreshed each month. "
    "Amounts are in yuan, and a share may be written as 20%.",
)
NO_NAME = Text("请给名单起个名字。", "Give the list a name.")
NAME_TAKEN = Text(
    "已有同名的名单。请换个名字，或在上面选中它再修改。",
    "A list has that name. Choose another, or pick it above to change it.",
)


def show(view: View) -> None:
    report, may_change = view.report, changing.is_offered(view)
    if may_change and changing.is_busy():
        return
    tables.draw(report, cached(own.lists, report))
    titles = {name: name for name in report.own.lists} | (
        {"": tr("＋ 新名单", "+ A new list")} if may_change else {}
    )
    if not titles:
        parts.notice(NONE_YET)
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = parts.pick(tr("名单", "List"), titles, "own_list", linked="list", width=340)
        editing = may_change and (
            not name or st.toggle(tr("修改", "Change it"), key=f"edit_list_{report.run.id}")
        )
    if editing:
        with parts.card(Text("条件", "Conditions"), ABOUT):
            _build(view, name)
        return
    with st.container(border=True, key="card-own-list"):
        page, count = own_lists.listing(
            report, name, tables.current_rows("own_list", (report, name)), view.names
        )
        tables.customer_table(page, report, COLUMNS, "own_listing")
        tables.pager("own_list", count, buttons.order("list", view, call_list=name))


def _build(view: View, saved_name: str) -> None:
    from etl.monthly.redrawing import redraw

    report, store = view.report, Store(view.report.store.home)
    saved: ListSettings | None = report.own.lists.get(saved_name)
    key = f"{list(report.own.lists).index(saved_name) if saved else 'new'}_{report.run.id}"
    where, place, is_whole = [], 0, True
    # There is always one more row than has been filled in.
    while place < MOST_CONDITIONS:
        start = saved.where[place] if saved and place < len(saved.where) else None
        field, condition = _condition(view.unfiltered, f"{key}_{place}", start)
        where += [condition] if condition else []
        place, is_whole = place + 1, is_whole and bool(condition or not field)
        if (
            not field
            and place >= len(saved.where if saved else ())
            and not st.session_state.get(f"field_{key}_{place}")
        ):
            break
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.text_input(tr("名称", "Name"), saved_name, max_chars=40, key=f"list_name_{key}").strip()
        action = st.text_input(
            tr("回访时做什么", "What to do on the call"),
            saved.action if saved else "",
            max_chars=200,
            key=f"list_action_{key}",
        )
        calls = st.checkbox(
            tr("加入回访名单", "Add them to the calls"), bool(saved and saved.calls), key=f"list_calls_{key}"
        )
    try:
        found = own_lists.preview(report, name or "…", where, slice(10), view.names) if where else None
        with st.container(horizontal=True, vertical_alignment="center"):
            saving = st.button(
                tr("保存名单", "Save the list"),
                type="primary",
                disabled=not (where and is_whole),
                key="save_list",
            )
            deleting = bool(saved) and st.button(tr("删除名单", "Delete the list"), key="delete_list")
            if found:
                parts.paragraph(
                    Text(f"符合条件的客户：{found[1]:,} 位。", f"Customers who meet these: {found[1]:,}.")
                )
        if found and found[1]:
            tables.customer_table(found[0], report, COLUMNS, "list_preview")
        if saving and (not name or (name != saved_name and name in report.own.lists)):
            raise UserError(NAME_TAKEN if name else NO_NAME)
        if deleting or (saving and where and is_whole):
            changes: dict[str, Any] = {saved_name: None} if saved else {}
            if saving:
                changes[name] = {
                    "where": list(map(list, where)),
                    "calls": calls or None,
                    "action": action.strip() or None,
                }
            changed_settings(store.home, {"lists": changes})
            st.session_state["choices"]["own_list"] = name
            changing.start(
                view, partial(redraw, store, {"lists": changes}), f"list {name}{'' if saving else ': -'}"
            )
    except UserError as error:
        parts.notice(*error.problems, tone="error")


def _condition(report: Report, key: str, start: Condition | None) -> tuple[str, Condition | None]:
    """The chosen column, and its condition once that has a value."""
    fields = own_lists.fields(report)
    first, second, third = st.columns([3, 2, 5])
    hidden: dict[str, Any] = {"label_visibility": "collapsed"}
    titles = {"": tr("选择一列…", "Choose a column...")}
    titles |= {name: say(column_named(name).title) for name in fields}
    field = first.selectbox(
        tr("列", "Column"),
        list(titles),
        list(titles).index(start[0]) if start and start[0] in fields else 0,
        format_func=titles.__getitem__,
        key=f"field_{key}",
        **hidden,
    )
    if field not in fields:
        return "", None
    start, key = start if start and start[0] == field else None, f"{key}_{field}"
    choices = _choices(report, field, fields[field])
    signs = [">=", ">", "<=", "<", "in", "not in"] if choices is None else ["in", "not in"]
    was = {"=": "in", "!=": "not in"}.get(start[1], start[1]) if start else signs[0]
    words = own.SIGNS | {"in": own.SIGNS["="], "not in": own.SIGNS["!="]}
    sign: Any = second.selectbox(
        tr("比较", "Comparison"),
        signs,
        signs.index(was),
        format_func={sign: say(words[sign]) for sign in signs}.__getitem__,
        key=f"sign_{key}",
        **hidden,
    )
    values = [] if not start else start[2] if isinstance(start[2], list) else [start[2]]
    written = [value if isinstance(value, str) else f"{value:.15g}" for value in values]
    if choices is not None:
        choices = dict(zip(written, written, strict=True)) | choices
        chosen = third.multiselect(
            tr("值", "Values"),
            list(choices),
            written,
            format_func=choices.__getitem__,
            placeholder=tr("选择…", "Choose..."),
            select_all=False,
            key=f"value_{key}",
            **hidden,
        )
        return field, (field, sign, [int(v) if field == "segment" else v for v in chosen]) if chosen else None
    typed = third.text_input(
        tr("值", "Value"),
        " ".join(written),
        max_chars=100,
        placeholder=tr("数字", "A number"),
        key=f"value_{key}",
        **hidden,
    )
    numbers = list(map(_number, typed.split() if "in" in sign else [typed.strip()] * bool(typed.strip())))
    return field, (field, sign, numbers if "in" in sign else numbers[0]) if numbers else None


def _choices(report: Report, field: str, known: Sequence[object] | None) -> dict[str, str] | None:
    """A text column's values with their titles. None for a number."""
    if field == "segment":
        return {str(n): title for n, title in parts.segment_titles(report).items() if known and n in known}
    extra = report.own.extras.get(field)
    if known is None and field in (*COLUMN_OF, *report.groups) and not (extra and extra.kind == "number"):
        known = cached(Report.offered, report, field, Filters())
    return None if known is None else {str(value): str(value) or say(UNKNOWN) for value in known}


def _number(typed: str) -> float | str:
    """What is no number stays text, and the list's own check says so."""
    plain = unicodedata.normalize("NFKC", typed)
    scale = {"%": 0.01, "万": 1e4, "亿": 1e8}.get(plain[-1], 1)
    [number], [is_bad] = parse_amounts(pa.array([plain[:-1] if scale != 1 else plain]))
    if is_bad or number != number:
        return typed
    return int(value) if (value := round(float(number) * scale, 10)).is_integer() else value
