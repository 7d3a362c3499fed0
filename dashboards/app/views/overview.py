"""The month at a glance."""

import streamlit as st
from markupsafe import Markup

from dashboards import notes, theme
from dashboards.app import parts, tables
from dashboards.app.downloads import buttons
from dashboards.app.language import language, say, tr
from dashboards.app.state import View, cached
from dashboards.app.width import is_narrow
from dashboards.charts import month as month_charts
from dashboards.charts import overview as charts
from dashboards.review import month, own
from dashboards.review.headlines import FINDINGS, calls_to_make, dated, headlines, main_gaps
from dashboards.wording import SEGMENT_COLUMNS, written
from etl.report.report import Report
from etl.report.review import Review
from etl.report.spans import window_label
from segmentation.describe.profiles import WHOLE_BOOK
from segmentation.status import CLOSED
from segmentation.text import Text, joined, same, yuan

TOTALS = (
    *("customers", "customers_share", "commission", "commission_share", "commission_mean"),
    *("assets", "assets_share", "unusual"),
)
TYPICAL = tuple(column for column in SEGMENT_COLUMNS if column not in TOTALS and "revenue" not in column)


def show(view: View) -> None:
    report, lang = view.report, language()
    with st.container(horizontal=True, vertical_alignment="center"):
        parts.heading(Text("总览", "Overview"), view.scope)
        label = tr("下载 Excel 报告", "Download the workbook")
        buttons.download(label, buttons.order("antseg", view), "workbook", primary=True)
    _headlines(report)
    if view.visitor.rights.branch is None:
        _warnings(view.unfiltered)
    _findings(view)
    _bridges(report)
    parts.subheading(dated(Text("客群", "Segments"), window_label(report.run)))
    with parts.card(
        report.valued(Text("各客群的客户数、资产与佣金", "Customers, assets and commission by segment"))
    ):
        parts.chart(charts.segment_bars(report.table, report.names, lang, is_narrow()), "segment_bars")
    with parts.card(
        report.valued(Text("客户占比与佣金占比", "Share of customers against share of commission")),
        _contrast(report),
    ):
        parts.chart(charts.shares(report.table, report.names, lang, is_narrow()), "shares")
    tables.draw(report, cached(own.revenue, report))
    parts.subheading(Text("服务策略", "Strategies"))
    _strategies(report)
    with parts.card(dated(Text("客群明细", "The segment table"), window_label(report.run))):
        tables.segment_table(report.table, report.names, TOTALS)
        tables.segment_table(report.table, report.names, TYPICAL)
    parts.note(notes.coverage(report.run), notes.origin(report), notes.DISCLAIMER)


def _headlines(report: Report) -> None:
    for place, headline in zip(st.columns(4), headlines(report), strict=True):
        place.metric(
            say(headline.title),
            say(written(headline.value, headline.kind)),
            say(headline.change) if headline.change else None,
            delta_color="off",  # red is a rise to a Chinese broker and a fall to others
            delta_description=say(headline.since) if headline.change and headline.since else None,
            help=f"{headline.value:,.2f}" if headline.kind.startswith("money") else None,
            border=True,
            height="stretch",
        )


def _findings(view: View) -> None:
    review = view.report.review
    items = (
        Markup("<li>{} <b>{}</b></li>").format(say(finding.text), say(finding.action or ""))
        for finding in cached(Review.findings, review, view.names)
    )
    with parts.card(FINDINGS):
        st.html(Markup('<ul class="findings">{}</ul>').format(Markup().join(items)))
        if calls := cached(calls_to_make, view.report):
            parts.note(*calls, Text("详见“回访名单”页。", "See Call lists."))
        if gaps := main_gaps(view.report):
            parts.note(*gaps)


def _bridges(report: Report) -> None:
    found = {
        "commission_bridge": (month.WHY_COMMISSION, month.commission_steps(report)),
        "asset_bridge": (month.WHY_ASSETS, month.asset_steps(report)),
    }
    if not (drawn := {key: bridge for key, bridge in found.items() if bridge[1]}):
        return
    for place, (key, (title, steps)) in zip(st.columns(len(drawn)), drawn.items(), strict=True):
        ends = (
            Text("{when}：{amount}", "{amount} ({when})").format(when=when, amount=yuan(amount))
            for when, amount in (steps[0], steps[-1])
        )
        with place, parts.card(title, joined(ends, same(" → "))):
            parts.chart(month_charts.steps(steps, language()), key)


def _warnings(report: Report) -> None:
    lines = [notes.drift(report.run)] if notes.refit_advised(report.run) else []
    if count := sum(check.status == "attention" for check in report.checks):
        lines.append(
            Text(
                f"对账有 {count} 项需要留意，详见“数据”页。",
                f"The reconciliation has {count} point{'s' * (count > 1)} to look at, on the Data page.",
            )
        )
    if lines:
        parts.notice(*lines, tone="attention")


def _contrast(report: Report) -> Text:
    """The point of the chart, whose bar may be too thin to carry its own label."""
    value = report.value
    number = report.table.drop(WHOLE_BOOK)[f"{value}_mean"].idxmax()
    customers, paid = (written(report.table.loc[number, f"{m}_share"], "share") for m in ("customers", value))
    words = Text(
        "“{name}”占客户数的 {customers}，贡献了 {paid} 的佣金。",
        "'{name}' is {customers} of the customers and pays {paid} of the commission.",
    )
    return report.valued(words).format(name=report.names[number], customers=customers, paid=paid)


def _strategies(report: Report) -> None:
    card = Markup(
        '<div class="strategy" style="border-top-color:{colour}"><h3>{name}</h3><p class="note">{size}</p>'
        "<p>{behaviour}</p><p><b>{title}</b>{strategy}</p></div>"
    )
    size = Text("{count} 位客户 · 贡献 {share} 的佣金", "{count} customers · {share} of commission")
    closed = Text("{count} 个账户 · 贡献 {share} 的佣金", "{count} accounts · {share} of commission")
    counts = report.table["customers"].to_dict() | {CLOSED: cached(_closed_accounts, report)}
    cards = (
        card.format(
            colour=theme.colour(number),
            name=parts.badge(number, identity.name),
            size=say(
                report.valued(closed if number == CLOSED else size).format(
                    count=written(counts[number], "count"),
                    share=written(report.table.loc[number, f"{report.value}_share"], "share"),
                )
            ),
            behaviour=say(identity.behaviour),
            title=tr("策略", "Strategy"),
            strategy=say(identity.strategy),
        )
        for number, identity in report.segments.items()
    )
    st.html(Markup('<div class="strategies">{}</div>').format(Markup().join(cards)))


def _closed_accounts(report: Report) -> int:
    return int((report.customers(["segment"])["segment"] == CLOSED).sum())
