"""The month itself: its figures, why they moved, and who moved them."""

import streamlit as st

from dashboards import theme
from dashboards.app import parts, tables
from dashboards.app.downloads import buttons
from dashboards.app.language import language
from dashboards.app.state import View, cached
from dashboards.app.views.story import show_if_asked
from dashboards.charts import month as charts
from dashboards.review import month, own, who
from dashboards.review.tables import Table
from dashboards.wording import CUSTOMER_COLUMNS, SEGMENT_COLUMNS, UNKNOWN, column_named
from etl.khxfzl import FILTER_COLUMNS
from etl.report import own_lists
from etl.report.filters import title_of
from etl.report.report import Report
from etl.report.spans import window_label
from segmentation.status import CLOSED
from segmentation.text import Text

TITLE = Text("当月经营", "This month")
TABS = {
    "figures": Text("当月数字", "Figures"),
    "why": Text("变动原因", "Why they moved"),
    "who": Text("主要变动", "Largest moves"),
    "units": Text("营业部与客户经理", "Branches and managers"),
    "rates": Text("佣金率", "Rates"),
    "cohorts": Text("新开账户", "Cohorts"),
    "revenue": Text("创收构成", "Revenue"),
    "tiers": Text("客户等级", "Tiers"),
}
# Beside those that leave out the whole month.
GAPS_OF = {
    "figures": (
        "previous",
        "last_year",
        "last_years_accounts",
        "year_to_date",
        "turnover",
        "opened",
        "closed",
    ),
    "why": ("previous", "snapshot"),
    "who": ("previous", "snapshot"),
    "units": ("closed",),
    "rates": ("turnover",),
    "cohorts": ("opened", "closed"),
}
CHARTED = ("commission", "revenue", "turnover", "trades", "net_new_money")
CUT_ROWS = 12
NOTHING = Text("本范围内没有可列出的内容。", "There is nothing to list for these customers.")


def show(view: View) -> None:
    report, review = view.report, view.report.review
    parts.heading(TITLE, view.scope)
    used = {"revenue": report.own.has_revenue, "tiers": report.own.tiers}
    tab, place = parts.sections(
        "month_section", {key: title for key, title in TABS.items() if used.get(key, True)}
    )
    found = cached(_tables, report, tab, view.names)
    gaps = [
        text
        for key, text in review.gaps.items()
        if tab in GAPS_OF and (key in GAPS_OF[tab] or not review.spans)
    ]
    with place:
        if not found:
            parts.notice(*(gaps or [NOTHING]))
        bridges = [table for table in found if table.is_bridge]
        for column, bridge in zip(st.columns(len(bridges)) if bridges else (), bridges, strict=True):
            with column:
                tables.draw(report, [bridge])
        others = found[len(bridges) :]
        tables.draw(report, others[:1])
        if tab == "figures" and len(found) > 1:
            _chart(report)
        tables.draw(report, others[1:])
        if tab == "units":
            _cut(report)
        if tab == "tiers":
            _underrated(view)
        if found and gaps:
            parts.note(*gaps)
    show_if_asked(view)


def _tables(report: Report, tab: str, names: bool) -> list[Table]:
    return {
        "figures": lambda: [*month.figures(report), *month.by_month(report)],
        "why": lambda: [*month.bridges(report), *month.segment_changes(report)],
        "who": lambda: who.movers(report, names),
        "units": lambda: who.against_mix(report),
        "rates": lambda: who.rates(report, names),
        "cohorts": lambda: who.cohorts(report),
        "revenue": lambda: own.revenue(report),
        "tiers": lambda: own.tiers(report),
    }[tab]()


def _chart(report: Report) -> None:
    months = report.review.by_month
    titles = {name: month.FIGURES[name].title for name in CHARTED if months[name].notna().any()}
    with parts.card(Text("逐月走势", "The course of the months")):
        name = parts.choose(Text("指标", "Measure"), titles, "monthly")
        parts.chart(charts.by_month(months[name], month.FIGURES[name], language()), "by_month")


def _underrated(view: View) -> None:
    report = view.report
    with parts.card(own.UNDERRATED, own.about_underrated(report)):
        page, count = own_lists.underrated(report, tables.current_rows("underrated", report), view.names)
        columns = (*tables.WHO, "segment", "zczz2", "jjgx", "revenue", "tier", "tier_by_revenue")
        tables.customer_table(page, report, columns, "underrated_list")
        tables.pager("underrated", count, buttons.order("underrated", view))


def _cut(report: Report) -> None:
    cuts = {
        c: CUSTOMER_COLUMNS[c].title for c in FILTER_COLUMNS if len(cached(Report.choices, report, c)) > 1
    }
    cuts |= {name: title_of(name) for name in report.groups}
    if not cuts:
        return
    about = Text(
        "佣金为{window}的。右侧各列是各客群的客户数。",
        "Commission is that of the {window}. The columns on the right count each segment's customers.",
    ).format(window=window_label(report.run))
    with parts.card(Text("分项统计", "Breakdown"), about):
        column = parts.choose(Text("按什么分", "By"), cuts, "cut")
        cut = cached(Report.cut, report, column).reset_index()
        labels = [name for name in cut if name == column or (name in FILTER_COLUMNS and any(cut[name]))]
        numbers = [number for number in report.segments if number != CLOSED]
        figures = {name: SEGMENT_COLUMNS[name] for name in (*report.measures, f"{report.value}_share")}
        rows = [
            [
                *(tables.Cell(row[name] or UNKNOWN, "whole") for name in labels),
                *(tables.figure(row[name], shown.kind) for name, shown in figures.items()),
                *(tables.figure(row[number], "count") for number in numbers),
            ]
            for _, row in cut.head(CUT_ROWS).iterrows()
        ]
        badges = (
            parts.badge(number, "" if theme.prefix(number) else report.names[number]) for number in numbers
        )
        titles = [column_named(name).title for name in labels] + [c.title for c in figures.values()]
        tables.table([*titles, *badges], rows)
        if len(cut) > CUT_ROWS:
            parts.note(
                Text(
                    f"共 {len(cut):,} 项，这里是前 {CUT_ROWS} 项；更多见 Excel 报告，或在左侧筛选。",
                    f"These are the first {CUT_ROWS} of {len(cut):,}. "
                    "For others, see the workbook or use a filter.",
                )
            )
