"""Declaring the firm's extra columns and its tiers."""

import re
from functools import partial
from typing import Any

import streamlit as st

from dashboards.app import parts, tables
from dashboards.app.access import activity
from dashboards.app.language import say, tr
from dashboards.app.state import View
from dashboards.app.views import changing
from etl.ledger.extras.finding import check_names
from etl.monthly.redrawing import redraw
from etl.report import Report
from etl.settings import MOST_TIERS, Settings, changed_settings, load_settings, update_settings
from etl.store import Store
from segmentation.text import Text, UserError, same

ABOUT_COLUMNS = Text(
    "客户资料、现成的客户细分资料，或任何带客户号的表中的列，如年龄、风险等级。声明之后再运行一次这个月，"
    "它就可用于筛选、画像、名单和导出。电话等个人信息会像姓名一样遮蔽。",
    "A column of the customer list, of a ready file, or of any table with customer numbers, such as age or "
    "risk level. Declare it and run the month again, and it serves in filters, profiles, lists and exports. "
    "Personal ones, such as a phone number, are masked like names.",
)
ABOUT_TIERS = Text(
    "每档写名称和最低期末资产（元）。清空名称即删除该档。",
    "Each has a name and the least closing assets, in yuan. Empty a name to remove its tier.",
)
DECLARED = Text("已保存。下一次运行时生效。", "Saved. It takes effect when a month is next run.")
IN_USE = Text(
    "{name} 还用于名单或划分客群，不能删除。",
    "{name} is used in a list or in drawing the segments, so it stays.",
)
TWICE = Text("名称“{name}”已经用过了。", "The name '{name}' is in use already.")
PERSONAL = {
    "auto": Text("自动判断", "Tell from its values"),
    "yes": Text("是，遮蔽", "Yes: mask it"),
    "no": Text("不是", "No"),
}


def show(view: View) -> None:
    report = Report(view.report.store)
    settings = load_settings(report.store.home)
    if changing.is_busy():
        return
    if st.session_state.pop("declared", False):
        parts.notice(DECLARED, tone="good")
    for title, about, draw in (
        (Text("附加列", "Extra columns"), ABOUT_COLUMNS, _columns),
        (Text("客户等级", "Tiers"), ABOUT_TIERS, _tiers),
    ):
        with parts.card(title, about):
            try:
                draw(view, report, settings)
            except UserError as error:
                parts.notice(*error.problems, tone="error")


def _columns(view: View, report: Report, settings: Settings) -> None:
    if settings.extra:
        tables.table(
            [Text("名称", "Name"), Text("列", "Column"), Text("读作", "Read as")],
            ([name, extra.column, _state(report, name)] for name, extra in settings.extra.items()),
        )
    declared = {extra.column for extra in settings.extra.values()}
    with (
        st.form(f"extra_{len(declared)}", border=False),
        st.container(horizontal=True, vertical_alignment="bottom"),
    ):
        column = st.selectbox(
            tr("列", "Column"),
            [header for header in report.run.unused if header not in declared],
            index=None,
            placeholder=tr("选择，或输入列名", "Choose, or type its header"),
            accept_new_options=True,
            key="extra_column",
        )
        name = st.text_input(tr("名称（可不填）", "Name (optional)"), max_chars=30, key="extra_name").strip()
        personal = st.selectbox(
            tr("是否个人信息", "Personal"),
            list(PERSONAL),
            format_func={key: say(words) for key, words in PERSONAL.items()}.__getitem__,
            key="extra_personal",
        )
        adding = st.form_submit_button(tr("添加", "Add"), type="primary", key="add_extra")
    if adding and column:
        name = name or re.sub(r"\W+", "_", column).strip("_")[:30]
        if name in settings.extra:
            raise UserError(TWICE.format(name=name))
        _declare(view, name, {"column": column, "personal": {"yes": True, "no": False}.get(personal)})
    if settings.extra:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            name = parts.pick(
                tr("不再使用", "Stop using"), {name: name for name in settings.extra}, "extra_gone", width=240
            )
            removing = st.button(tr("删除", "Remove"), key="remove_extra")
        if removing:
            in_lists = any(field == name for own in settings.lists.values() for field, _, _ in own.where)
            if in_lists or name in report.model.further:
                raise UserError(IN_USE.format(name=name))
            _declare(view, name, None)


def _state(report: Report, name: str) -> Text:
    if (extra := report.own.extras.get(name)) is None:
        return Text("等待下一次运行", "Waiting for the next run")
    kind = Text("数字", "A number") if extra.kind == "number" else Text("文字", "Text")
    return (Text("个人信息，已遮蔽", "Personal, and masked") if extra.personal else kind) + (
        Text("；风险等级", "; the risk level") if extra.risk_level else same("")
    )


def _declare(view: View, name: str, extra: dict[str, object] | None) -> None:
    home = view.report.store.home
    changes: dict[str, object] = {"extra": {name: extra}}
    if not extra and name in load_settings(home).segments.attribute_weights:
        changes["segments"] = {"attribute_weights": {name: None}}
    check_names(changed_settings(home, changes))
    activity.record(home, view.visitor.email, "own", f"extra {name}{'' if extra else ': -'}")
    update_settings(home, changes)
    st.session_state["declared"] = True
    st.rerun()


def _tiers(view: View, report: Report, settings: Settings) -> None:
    rows = [
        *sorted(settings.tiers.items(), key=lambda tier: tier[1]),
        *[("", 0.0)] * (2 if settings.tiers else 4),
    ]
    written, key = [], report.run.id
    with st.form(f"tiers_{key}", border=False):
        for place, (name, least) in enumerate(rows[:MOST_TIERS]):
            shown: Any = "collapsed" if place else "visible"
            with st.container(horizontal=True):
                name = st.text_input(
                    tr("名称", "Name"), name, 40, f"tier_{key}_{place}", label_visibility=shown, width=240
                )
                least = st.number_input(
                    tr("资产不低于", "Assets from"),
                    value=least,
                    step=10_000.0,
                    format="%.2f",
                    key=f"least_{key}_{place}",
                    label_visibility=shown,
                    width=240,
                )
            written += [(name.strip(), int(least) if least.is_integer() else least)] * bool(name.strip())
        if not st.form_submit_button(tr("保存等级", "Save the tiers"), type="primary", key="save_tiers"):
            return
    names = [name for name, _ in written]
    for name in (name for name in names if names.count(name) > 1):
        raise UserError(TWICE.format(name=name))
    changes = {"tiers": dict.fromkeys(settings.tiers) | dict(written)}
    changed_settings(report.store.home, changes)
    changing.start(
        view, partial(redraw, Store(report.store.home), changes), f"tiers {', '.join(names) or '-'}"
    )
