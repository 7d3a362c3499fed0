"""Who went where between two months."""

import pandas as pd
import streamlit as st

from dashboards import notes, theme
from dashboards.app import link, parts, tables
from dashboards.app.downloads import buttons
from dashboards.app.language import language, say, tr
from dashboards.app.state import View, cached
from dashboards.app.views.story import show_if_asked
from dashboards.app.width import is_narrow
from dashboards.charts import movement as charts
from dashboards.charts.frame import translucent
from dashboards.wording import JOINED, LEFT, SEGMENT_COLUMNS
from etl.periods import period_label
from etl.report.customers import flow_customers
from etl.report.report import MEASURES, Report
from segmentation.describe.movement import OUTSIDE
from segmentation.text import Text

COLUMNS = (*tables.WHO, "segment", "zczz2", "jycs", "jjgx", "cqce", "ndyk")
NAMED_COLUMNS = 8  # a wider matrix has only numbers over its columns
Flow = tuple[int, int]


def show(view: View) -> None:
    report, lang = view.report, language()
    earlier = {run.period: run.period for run in reversed(report.history[:-1])}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        parts.heading(Text("客群迁移", "Movement"), view.scope)
        if earlier:
            since = parts.pick(tr("对比月份", "Compared with"), earlier, "since", linked="since", width=180)
    if not earlier:
        parts.empty_state(
            Text("还没有更早的月份可以对比", "There is no earlier month to compare with"),
            Text(
                "有了两个月的运行，这里会显示客户在客群之间的流动。请选择较晚的月份，或在“数据”页再运行一个月。",
                "With two months stored, this page shows customers moving between segments. "
                "Choose a later month, or run another on the Data page.",
            ),
        )
        return

    start = report.months[since]
    flows = cached(Report.movement, report, since)
    assert flows is not None
    flows = flows[flows["customers"] > 0]
    before = {number: identity.name for number, identity in report.segments_of(start).items()}
    if start.model_id != report.run.model_id:
        refit = Text(
            "这两个月用的不是同一个模型，部分流动来自重新聚类，而不是客户的变化。",
            "These months have different models, so some of the movement comes from the refit.",
        )
        parts.notice(refit, *(notes.lineage(report.model) if view.visitor.rights.branch is None else ()))

    with parts.card(Text("客户流向", "Where customers went")):
        everyone = st.toggle(
            tr("包括留在原客群的客户", "Include those who stayed in their segment"), key="stayers"
        )
        drawn = flows if everyone else flows[flows["source"] != flows["target"]]
        if drawn.empty:
            parts.paragraph(Text("没有客户改变客群。", "Nobody changed segment."))
        else:
            months = period_label(since), period_label(report.run.period)
            parts.chart(charts.sankey(drawn, before, report.names, months, lang, is_narrow()), "sankey")
    flow = _chosen_flow(flows)
    about = Text(
        "行是 {then} 的客群，列是 {now} 的客群。点击数字可查看这些客户。",
        "Rows are the segments of {then} and columns those of {now}. Click a number to list its customers.",
    ).format(then=since, now=report.run.period)
    with parts.card(Text("转移矩阵", "The matrix"), about):
        _matrix(flows, before | {OUTSIDE: JOINED}, report.names | {OUTSIDE: LEFT}, flow)
    _behind(view, since, flow, before)
    with parts.card(
        Text("趋势", "Trends"),
        Text(
            "佣金是截至各月的整个统计区间的，不是当月数。点击图例可隐藏某个客群，看清其余的。",
            "Commission is that of the whole window up to each month, not the month's own. "
            "Click a segment in the legend to hide it and see the others closer.",
        ),
    ):
        measure = parts.choose(
            Text("指标", "Measure"), {m: SEGMENT_COLUMNS[m].title for m in reversed(MEASURES)}, "measure"
        )
        parts.chart(charts.trend(report.trend, measure, report.names, lang), "trend")
    show_if_asked(view)


def _chosen_flow(flows: pd.DataFrame) -> Flow:
    """The one last clicked or, at first, the move that has the most commission behind it."""
    ranked = flows.assign(moved=flows["source"] != flows["target"])
    ranked = ranked.sort_values(["moved", "commission_before"], ascending=False, kind="stable")
    known = {
        f"{source}>{target}": (source, target)
        for source, target in zip(ranked["source"], ranked["target"], strict=True)
    }
    clicked = st.session_state["flow"] = link.asked("flow", known) or st.session_state.get("flow")
    if clicked not in known:
        return next(iter(known.values()))
    link.show("flow", clicked)
    return known[clicked]


def _matrix(flows: pd.DataFrame, sources: dict[int, Text], targets: dict[int, Text], chosen: Flow) -> None:
    counts = flows.set_index(["source", "target"])["customers"].to_dict()
    largest = max((count for (source, target), count in counts.items() if source != target), default=1)

    def cell(flow: Flow) -> tables.Cell:
        if flow not in counts:
            return tables.Cell("·", "figure")
        moved = translucent(theme.ACCENT, round(0.04 + 0.26 * counts[flow] / largest, 2))
        return tables.Cell(
            tables.link(f"{counts[flow]:,}", "{}>{}".format(*flow)),
            "figure chosen" if flow == chosen else "figure",
            "" if flow[0] == flow[1] else f"background:{moved}",
        )

    down, across = (
        sorted(set(flows[side]), key=lambda n: (n == OUTSIDE, n)) for side in ("source", "target")
    )
    wide = len(across) > NAMED_COLUMNS or is_narrow()
    tables.table(
        [
            Text("从 ↓　到 →", "From ↓  to →"),
            *(parts.badge(n, "" if wide and n != OUTSIDE else targets[n]) for n in across),
        ],
        (
            [
                tables.Cell(parts.badge(row, sources[row]), "sentence"),
                *(cell((row, column)) for column in across),
            ]
            for row in down
        ),
        "matrix",
        lambda value: st.session_state.update(flow=value),
    )


def _behind(view: View, since: str, flow: Flow, before: dict[int, Text]) -> None:
    report, (source, target) = view.report, flow
    ends = say((before | {OUTSIDE: JOINED})[source]), say((report.names | {OUTSIDE: LEFT})[target])
    about = Text("{source} → {target}，按佣金从高到低。", "{source} → {target}, highest commission first.")
    with parts.card(
        Text("流动背后的客户", "The customers behind it"), about.format(source=ends[0], target=ends[1])
    ):
        rows = tables.current_rows("flow", (report, since, flow))
        page, count = flow_customers(report, since, *flow, rows=rows, names=view.names)
        tables.customer_table(page, report, COLUMNS, "flow_customers")
        tables.pager("flow", count, buttons.order("flow", view, since=since, flow=tuple(map(int, flow))))
