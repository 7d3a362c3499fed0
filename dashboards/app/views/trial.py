"""Trying other settings on the latest month, then adopting or discarding them."""

from functools import partial

import streamlit as st

from dashboards import notes
from dashboards.app import parts, tables
from dashboards.app.access import activity
from dashboards.app.access.visitors import Visitor
from dashboards.app.jobs import Job, follow
from dashboards.app.language import language, say, tr
from dashboards.app.state import show_month
from dashboards.app.width import is_narrow
from dashboards.charts import movement as charts
from dashboards.charts.frame import Names
from etl.monthly.trial import Trial, adopt, try_settings
from etl.periods import period_label
from etl.report import Report
from etl.store import Store
from etl.store.edits import edited
from segmentation.attributes import ATTRIBUTES, attribute
from segmentation.methods import METHODS
from segmentation.model import Model
from segmentation.settings import SegmentSettings, choose
from segmentation.text import Text, UserError, joined, same

MOST_OFFERED = 20
COMPARED = (
    "customers",
    "customers_share",
    "commission_share",
    "revenue_share",
    "assets_mean",
    "trades_mean",
    "return_rate",
)
CURRENT, TRIAL = Text("现行", "Current"), Text("试算", "Trial")


def show(store: Store, visitor: Visitor) -> None:
    report, job = Report(store), st.session_state.get("trial")
    if st.session_state.pop("adopted", False):
        parts.notice(
            Text("已采用。以后的月份将按新模型归类。", "Adopted. Later months will use the new model."),
            tone="good",
        )
    about = Text(
        "在{month}的全部客户上重新聚类。采用之前，什么都不会改变。",
        "Clusters all the customers of {month} again. Nothing changes unless you adopt the result.",
    ).format(month=period_label(report.run.period))
    with parts.card(Text("试算其他设置", "Try other settings"), about):
        if settings := _form(report, busy=job is not None and job.running):
            call = partial(try_settings, Store(store.home), report.run, settings)
            st.session_state["trial"] = Job(call, first_step=Text("正在聚类…", "Clustering..."))
            st.rerun()
    if job and follow(job, "trial"):
        _outcome(report, job.result, visitor)


def _form(report: Report, busy: bool) -> SegmentSettings | None:
    model = report.model
    current, count = model.settings, len(model.numbers)
    counts: dict[int | str, str] = {n: str(n) for n in sorted({*range(2, MOST_OFFERED + 1), count})}
    methods = {name: say(m.title) for name, m in METHODS.items() if m.installed or name == current.method}
    in_use = _weights(model)
    with st.form("settings", border=False):
        left, right = st.columns([1, 2])
        with left:
            segments = parts.pick(
                tr("客群数", "Number of segments"),
                {"auto": tr("自动", "Automatic")} | counts,
                "count",
                count,
            )
        with right:
            method = parts.pick(tr("方法", "Method"), methods, "method", current.method)
        parts.note(
            Text(
                "属性权重：1 为通常，2 为加倍，0 为不用。",
                "Attribute weights: 1 is usual, 2 counts double, 0 leaves it out.",
            )
        )
        weights = _ask({name: in_use[name] for name in ATTRIBUTES})
        if further := [name for name in report.own.numbers if name not in report.personal]:
            with st.expander(tr("更多属性", "Further attributes"), expanded=bool(model.further)):
                asked = _ask({name: in_use.get(name, 0.0) for name in further})
            weights |= {name: weight for name, weight in asked.items() if weight or name in in_use}
        if not st.form_submit_button(tr("试算", "Try it"), type="primary", disabled=busy, key="try"):
            return None
    if not any(weights.values()):
        parts.notice(Text("至少要有一项权重大于 0。", "At least one weight must be above 0."), tone="error")
        return None
    return choose(
        segments=segments,
        method=method,
        attribute_weights=None if weights == in_use else weights,
        categories=["khzl", "jyfs"] if METHODS[method].categorical else None,
    )


def _ask(weights: dict[str, float]) -> dict[str, float]:
    with st.grid(len(ATTRIBUTES), min_column_width=110):
        return {
            name: st.number_input(
                parts.label(attribute(name).title), 0.0, 100.0, weight, 0.5, "%g", key=f"weight_{name}"
            )
            for name, weight in weights.items()
        }


def _weights(model: Model) -> dict[str, float]:
    return dict.fromkeys(ATTRIBUTES, 1.0) | model.settings.attribute_weights


def _settings(model: Model) -> Text:
    """The form may have been changed since, so a result says what made it."""
    weights = [
        attribute(name).title + same(f" {w:g}")
        for name, w in _weights(model).items()
        if w != (name in ATTRIBUTES)
    ]
    automatic = Text("（自动）", " (automatic)") if model.settings.segments == "auto" else same("")
    return Text(
        "方法：{method}；客群数：{count}{automatic}；权重：{weights}。",
        "Method: {method}. Segments: {count}{automatic}. Weights: {weights}.",
    ).format(
        method=METHODS[model.settings.method].title,
        count=len(model.numbers),
        automatic=automatic,
        weights=joined(weights) if weights else Text("均为 1", "all 1"),
    )


def _outcome(report: Report, trial: Trial, visitor: Visitor) -> None:
    month, model = trial.draft.facts.month, trial.draft.model
    edits = report.store.edits()
    names: Names = {number: identity.name for number, identity in edited(month.identities, edits).items()}
    for title, table, own_names, own_model in (
        (TRIAL, month.table, names, model),
        (CURRENT, report.table, report.names, report.model),
    ):
        with parts.card(title, notes.quality(own_model)):
            parts.paragraph(_settings(own_model))
            tables.segment_table(table, own_names, COMPARED)
    with parts.card(Text("客户会如何移动", "How customers would move")):
        parts.paragraph(*notes.lineage(model), *model.notes)
        parts.chart(
            charts.sankey(trial.flows, report.names, names, (CURRENT, TRIAL), language(), is_narrow()),
            "trial_flows",
        )
    with st.container(horizontal=True):
        adopting = st.button(tr("采用试算结果", "Adopt the trial"), type="primary", key="adopt")
        discarding = st.button(tr("放弃", "Discard it"), key="discard")
    if adopting:
        try:
            adopt(report.store, trial)
        except UserError as error:
            parts.notice(*error.problems, tone="error")
            return
        about = f"{trial.draft.facts.period}: {say(_settings(model))}"
        activity.record(report.store.home, visitor.email, "adopt", about)
        st.session_state["adopted"] = True
        show_month(trial.draft.facts.period)
    if adopting or discarding:
        del st.session_state["trial"]
        st.rerun()
