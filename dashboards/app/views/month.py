"""The month itself: its figures, why they moved, and who moved them."""

from collections.abc import Iterable

import streamlit as st

from dashboards.app import parts, tables
from dashboards.app.language import language
from dashboards.app.state import View, cached
from dashboards.app.views.story import show_if_asked
from dashboards.charts import month as charts
from dashboards.review import month, who
from dashboards.review.tables import Customer, Entry, Figure, Segment, Table
from dashboards.wording import CUSTOMER_COLUMNS, SEGMENT_COLUMNS, UNKNOWN, WHOLE_BOOK_NAME
from etl.khxfzl import FILTER_COLUMNS
from etl.report.report import MEASURES, Report
from etl.report.spans import window_label
from segmentation.describe.profiles import WHOLE_BOOK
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
CHARTED = ("commission", "turnover", "trades", "net_new_money")
CUT_ROWS = 12
NOTHING = Text("本范围内没有可列出的内容。", "There is nothing to list for these customers.")


def show(view: View) -> None:
    report, review = view.report, view.report.review
    parts.heading(TITLE, view.scope)
    tab, place = parts.sections("month_section", TABS)
    found = cached(_tables, report, tab, view.names)
    gaps = [text for key, text in review.gaps.items() if key in GAPS_OF[tab] or not review.spans]
    with place:
        if not found:
            parts.notice(*(gaps or [NOTHING]))
        bridges = [table for table in found if _is_bridge(table)]
        for column, bridge in zip(st.columns(len(bridges)) if bridges else (), bridges, strict=True):
            with column:
                _draw(report, [bridge])
        others = found[len(bridges) :]
        _draw(report, others[:1])
        if tab == "figures" and len(found) > 1:
            _chart(report)
        _draw(report, others[1:])
        if tab == "units":
            _cut(report)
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
    }[tab]()


def _is_bridge(table: Table) -> bool:
    return len(table.headers) == 2


def _draw(report: Report, found: Iterable[Table]) -> None:
    def cell(entry: Entry, exact: bool) -> tables.Cell:
        if isinstance(entry, Figure):
            return tables.figure(*entry, exact)
        if isinstance(entry, Customer):
            return tables.Cell(tables.link(entry.khh, entry.khh), "whole")
        if not isinstance(entry, Segment):
            return tables.Cell(entry, "whole")
        number = entry.number
        name = WHOLE_BOOK_NAME if number == WHOLE_BOOK else parts.badge(number, report.names[number])
        return tables.Cell(name, "sentence")

    for table in found:
        # A bridge is exact, so that it can be seen to add up.
        rows = [[cell(entry, _is_bridge(table)) for entry in row] for row in table.rows]
        on_pick = tables.open_customer if isinstance(table.rows[0][0], Customer) else None
        with parts.card(table.title, table.about, table.key):
            tables.table(
                table.headers,
                rows,
                table.key,
                on_pick,
                "totalled bridge" if _is_bridge(table) else "totalled" if table.total else "dense",
            )


def _chart(report: Report) -> None:
    months = report.review.by_month
    titles = {name: month.FIGURES[name].title for name in CHARTED if months[name].notna().any()}
    with parts.card(Text("逐月走势", "The course of the months")):
        name = parts.choose(Text("指标", "Measure"), titles, "monthly")
        parts.chart(charts.by_month(months[name], month.FIGURES[name], language()), "by_month")


def _cut(report: Report) -> None:
    cuts = {
        c: CUSTOMER_COLUMNS[c].title for c in FILTER_COLUMNS if len(cached(Report.choices, report, c)) > 1
    }
    if not cuts:
        return
    about = Text(
        "佣金为{window}的。右侧各列是各客群的客户数。",
        "Commission is that of the {window}. The columns on the right count each segment's customers.",
    ).format(window=window_label(report.run))
    with parts.card(Text("分项统计", "Breakdown"), about):
        column = parts.choose(Text("按什么分", "By"), cuts, "cut")
        cut = cached(Report.cut, report, column).reset_index()
        labels = [name for name in cut if name in FILTER_COLUMNS and any(cut[name])]
        numbers = [number for number in report.segments if number != CLOSED]
        figures = {name: SEGMENT_COLUMNS[name] for name in (*MEASURES, "commission_share")}
        rows = [
            [
                *(tables.Cell(row[name] or UNKNOWN, "whole") for name in labels),
                *(tables.figure(row[name], shown.kind) for name, shown in figures.items()),
                *(tables.figure(row[number], "count") for number in numbers),
            ]
            for _, row in cut.head(CUT_ROWS).iterrows()
        ]
        badges = (parts.badge(number, "") for number in numbers)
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
