"""The month at a glance."""

import streamlit as st
from markupsafe import Markup

from dashboards import notes, theme
from dashboards.app import parts, tables
from dashboards.app.downloads import buttons
from dashboards.app.language import language, say, tr
from dashboards.app.state import View, cached
from dashboards.app.width import is_narrow
from dashboards.charts import overview as charts
from dashboards.wording import CUSTOMER_COLUMNS, SEGMENT_COLUMNS, UNKNOWN, written
from etl.khxfzl import FILTER_COLUMNS
from etl.periods import period_label
from etl.report.report import MEASURES, Report
from segmentation.describe.profiles import WHOLE_BOOK
from segmentation.text import Text

TOTALS = (
    *("customers", "customers_share", "commission", "commission_share", "commission_mean"),
    *("assets", "assets_share", "unusual"),
)
TYPICAL = tuple(column for column in SEGMENT_COLUMNS if column not in TOTALS)
CUT_ROWS = 12


def show(view: View) -> None:
    report, lang = view.report, language()
    with st.container(horizontal=True, vertical_alignment="center"):
        parts.heading(Text("总览", "Overview"), view.scope)
        label = tr("下载 Excel 报告", "Download the workbook")
        buttons.download(label, buttons.order("antseg", view), "workbook", primary=True)
    _headlines(report)
    if view.visitor.rights.branch is None:
        _warnings(view.unfiltered)
    with parts.card(Text("各客群的客户数、资产与佣金", "Customers, assets and commission by segment")):
        parts.chart(charts.segment_bars(report.table, report.names, lang, is_narrow()), "segment_bars")
    with parts.card(
        Text("客户占比与佣金占比", "Share of customers against share of commission"), _contrast(report)
    ):
        parts.chart(charts.shares(report.table, report.names, lang, is_narrow()), "shares")
    parts.subheading(Text("服务策略", "Strategies"))
    _strategies(report)
    with parts.card(Text("客群明细", "The segment table")):
        tables.segment_table(report.table, report.names, TOTALS)
        tables.segment_table(report.table, report.names, TYPICAL)
    _cut(report)
    parts.note(notes.coverage(report.run), notes.origin(report), notes.DISCLAIMER)


def _headlines(report: Report) -> None:
    book, change = report.table.loc[WHOLE_BOOK], report.change
    for place, measure in zip(st.columns(4), (*MEASURES, "return_rate"), strict=True):
        column, delta, since = SEGMENT_COLUMNS[measure], None, None
        if change is not None and report.previous and measure in MEASURES:
            delta = say(written(change.loc[WHOLE_BOOK, f"{measure}_rate"], "rate"))
            since = say(Text("较{month}", "on {month}").format(month=period_label(report.previous.period)))
        place.metric(
            say(column.title),
            say(written(book[measure], column.kind)),
            delta,
            delta_color="off",  # red is a rise to a Chinese broker and a fall to others
            delta_description=since,
            help=f"{book[measure]:,.2f}" if column.kind == "money" else None,
            border=True,
            height="stretch",
        )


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
    number = report.table.drop(WHOLE_BOOK)["commission_mean"].idxmax()
    customers, commission = report.table.loc[number, ["customers_share", "commission_share"]]
    return Text(
        "“{name}”占客户数的 {customers}，贡献了 {commission} 的佣金。",
        "'{name}' is {customers} of the customers and pays {commission} of the commission.",
    ).format(
        name=report.names[number],
        customers=written(customers, "share"),
        commission=written(commission, "share"),
    )


def _strategies(report: Report) -> None:
    card = Markup(
        '<div class="strategy" style="border-top-color:{colour}"><h3>{name}</h3><p class="note">{size}</p>'
        "<p>{behaviour}</p><p><b>{title}</b>{strategy}</p></div>"
    )
    size = Text("{count} 位客户 · 贡献 {share} 的佣金", "{count} customers · {share} of commission")
    cards = (
        card.format(
            colour=theme.colour(number),
            name=parts.badge(number, identity.name),
            size=say(
                size.format(
                    count=written(report.table.loc[number, "customers"], "count"),
                    share=written(report.table.loc[number, "commission_share"], "share"),
                )
            ),
            behaviour=say(identity.behaviour),
            title=tr("策略", "Strategy"),
            strategy=say(identity.strategy),
        )
        for number, identity in report.segments.items()
    )
    st.html(Markup('<div class="strategies">{}</div>').format(Markup().join(cards)))


def _cut(report: Report) -> None:
    cuts = {
        c: CUSTOMER_COLUMNS[c].title for c in FILTER_COLUMNS if len(cached(Report.choices, report, c)) > 1
    }
    if not cuts:
        return
    about = Text("右侧各列是各客群的客户数。", "The columns on the right count each segment's customers.")
    with parts.card(Text("分项统计", "Breakdown"), about):
        column = parts.choose(Text("按什么分", "By"), cuts, "cut")
        cut = cached(Report.cut, report, column).reset_index()
        labels = [name for name in cut if name in FILTER_COLUMNS and any(cut[name])]
        figures = {name: SEGMENT_COLUMNS[name] for name in (*MEASURES, "commission_share")}
        rows = [
            [
                *(tables.Cell(row[name] or UNKNOWN, "whole") for name in labels),
                *(tables.figure(row[name], shown.kind) for name, shown in figures.items()),
                *(tables.figure(row[number], "count") for number in report.segments),
            ]
            for _, row in cut.head(CUT_ROWS).iterrows()
        ]
        badges = (parts.badge(number, "") for number in report.segments)
        titles = [CUSTOMER_COLUMNS[name].title for name in labels] + [c.title for c in figures.values()]
        tables.table([*titles, *badges], rows)
        if len(cut) > CUT_ROWS:
            parts.note(
                Text(
                    f"共 {len(cut):,} 项，这里是佣金最高的 {CUT_ROWS} 项；更多见 Excel 报告，或在左侧筛选。",
                    f"These are the {CUT_ROWS} of {len(cut):,} with the most commission. "
                    "For others, see the workbook or use a filter.",
                )
            )
