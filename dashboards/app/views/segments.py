"""One segment in depth."""

import streamlit as st
from markupsafe import Markup

from dashboards.app import parts, tables
from dashboards.app.language import language, say, tr
from dashboards.app.state import View, cached
from dashboards.app.views import editor, split
from dashboards.charts import segments as charts
from dashboards.review import own
from dashboards.wording import SEGMENT_COLUMNS, WHOLE_BOOK_NAME, Kind, written
from etl.report import Report, chart_data
from segmentation.describe.profiles import WHOLE_BOOK
from segmentation.status import CLOSED
from segmentation.text import Text

STEADY, LOOSE = 0.85, 0.6  # the customary readings of a mean Jaccard overlap
KINDS: dict[str, Kind] = {
    "yuan": "money",
    "count": "number",
    "number": "plain",
    "share": "share",
    "fee": "fee",
}
CLOSED_TOTALS = ("commission", "commission_share", "revenue", "revenue_share", "assets", "assets_share")


def show(view: View) -> None:
    report, lang = view.report, language()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        parts.heading(Text("客群", "Segments"), view.scope)
        titles = parts.segment_titles(report)
        number = parts.pick(
            tr("选择客群", "Choose a segment"), titles, "segment", linked="segment", width=340
        )
    _identity(view, number)
    if number == CLOSED:
        tables.segment_table(report.table.loc[[CLOSED, WHOLE_BOOK]], report.names, CLOSED_TOTALS)
        return
    if not report.table.loc[number, "customers"]:
        parts.nobody_here()
        return

    for place, name in zip(st.columns(4), ("customers", "assets", report.value, "return_rate"), strict=True):
        column, row = SEGMENT_COLUMNS[name], report.table.loc[number]
        share = row.get(f"{name}_share")
        beside = (
            Text("全部客户 {}", "{} for all")(lang).format(
                say(written(report.table.loc[WHOLE_BOOK, name], "rate"))
            )
            if share is None
            else Text("占 {}", "{} of all")(lang).format(say(written(share, "share")))
        )
        value = say(written(row[name], column.kind))
        place.metric(say(column.title), value, beside, delta_color="off", delta_arrow="off", border=True)

    pairs = st.grid(2, min_column_width=400)
    whole_book = Text("按全部客户计算，不随筛选变化。", "Over the whole book, whatever the filters.")
    with pairs, parts.card(Text("与全体客户相比", "Against all customers")):
        parts.chart(charts.standing(cached(chart_data.standing, report, number), number, lang), "standing")
    with pairs, parts.card(Text("典型客户", "A typical customer")):
        _typical(report, number)
    if number in report.model.numbers:
        with pairs, parts.card(Text("近似规则", "The approximate rule"), whole_book):
            _rule(report, number)
        with pairs, parts.card(Text("稳定性", "Stability"), whole_book):
            _stability(report, number)
    tables.draw(report, cached(own.profile_of, report, number))
    if number in report.model.numbers:
        split.show(view, number)
    with parts.card(Text("分布", "Distribution")):
        attributes = report.run.month.attributes
        name = parts.choose(
            Text("属性", "Attribute"), {n: a.title for n, a in attributes.items()}, "attribute"
        )
        shares = cached(chart_data.distribution, report, name)
        parts.chart(charts.distribution(shares, attributes[name], number, report.names, lang), "distribution")
    drawn = cached(chart_data.customer_map, report)
    about = Text(
        "每个点是一位客户，相近的客户靠在一起。图中是 {count:,} 位客户的样本，小客群抽得多一些。",
        "Each dot is a customer, and similar customers lie close. "
        "This is a sample of {count:,}, with more than their share from small segments.",
    )
    with parts.card(Text("客户地图", "Map of customers"), about.format(count=len(drawn.points))):
        parts.chart(charts.customer_map(drawn, number, report.names, lang), "map")


def _identity(view: View, number: int) -> None:
    identity = view.report.segments[number]
    with st.container(border=True, key="card-identity"):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.html(
                Markup('<div class="card-title"><h3>{}</h3></div>').format(parts.badge(number, identity.name))
            )
            # A new key after each save is what turns the switch off.
            key = f"editing_{st.session_state.get('saves', 0)}"
            editing = view.visitor.is_analyst and st.toggle(
                tr("修改名称和策略", "Edit name and strategy"), key=key
            )
        parts.paragraph(identity.behaviour)
        if editing:
            editor.show(view, number)
        else:
            strategy = Markup('<p class="words strategy-line"><b>{}</b>{}</p>')
            st.html(strategy.format(tr("策略", "Strategy"), say(identity.strategy)))


def _typical(report: Report, number: int) -> None:
    rows = []
    for name, attribute in report.run.month.attributes.items():
        kind = KINDS[attribute.unit]
        cells = [(number, "median"), (WHOLE_BOOK, "median"), (number, "mean"), (WHOLE_BOOK, "mean")]
        figures = (report.table.loc[row, f"{name}_{statistic}"] for row, statistic in cells)
        rows.append(
            [tables.Cell(attribute.title, "whole"), *(tables.figure(value, kind) for value in figures)]
        )
    everyone = WHOLE_BOOK_NAME
    tables.table(
        ["", Text("中位数", "Median"), everyone, Text("平均数", "Mean"), everyone], rows, look="paired"
    )


def _rule(report: Report, number: int) -> None:
    rule = report.run.month.rules[number]
    parts.notice(rule.text)
    if rule.conditions:
        parts.paragraph(
            Text(
                f"符合这条规则的客户中有 {rule.precision:.0%} 属于本客群；"
                f"本客群有 {rule.recall:.0%} 的客户符合它。",
                f"Of the customers who meet this rule, {rule.precision:.0%} are in the segment. "
                f"It picks out {rule.recall:.0%} of the segment.",
            )
        )


def _stability(report: Report, number: int) -> None:
    quality, cluster = report.model.quality, report.model.numbers.index(number)
    overlap, apart = quality.stability[cluster], quality.segment_separation[cluster]
    if overlap >= STEADY:
        parts.notice(Text(f"稳定：{overlap:.2f}", f"Stable: {overlap:.2f}"), tone="good")
    elif overlap >= LOOSE:
        parts.notice(Text(f"大体稳定，边界会移动：{overlap:.2f}", f"Real, but its edges move: {overlap:.2f}"))
    else:
        parts.notice(
            Text(f"不稳定，请谨慎使用：{overlap:.2f}", f"Unstable, so use it with care: {overlap:.2f}"),
            tone="attention",
        )
    parts.paragraph(
        Text(
            f"这是抽样重新聚类 {quality.resamples} 次后本客群的平均重合度，1 表示完全不变。"
            f"它与其他客群的分离度为 {apart:.2f}（0 为相连，1 为远离）。",
            f"That is its mean overlap with itself over {quality.resamples} refits on resamples; "
            f"1 is unchanged. Its separation from the others is {apart:.2f} (0 touching, 1 far apart).",
        )
    )
