"""The first sheet: the month on one page."""

from functools import partial

from dashboards import notes
from dashboards.wording import SEGMENT_COLUMNS, written
from dashboards.workbook import charts
from dashboards.workbook.labels import SEGMENT, segment_entry
from dashboards.workbook.sheet import Row, SheetWriter, TableCell
from dashboards.workbook.styles import Style
from etl.periods import period_label
from etl.report.report import MEASURES, Report
from segmentation.describe.profiles import WHOLE_BOOK
from segmentation.service.calls import LISTS
from segmentation.text import Text, joined, same, yuan

NAME = Text("摘要", "Summary")
CHANGE = Text("环比", "Change")
UNEQUAL_WINDOWS = Text(
    "两个月的统计区间长度不同，佣金的环比不能直接比较。",
    "The two months' windows differ in length, so the change in commission is not like for like.",
)


def fill(sheet: SheetWriter, report: Report, shares: charts.Block, trend: charts.Block | None) -> None:
    sheet.paragraph(notes.coverage(report.run))
    sheet.gap()
    _headlines(sheet, report)
    sheet.gap()
    _table(sheet, report)
    sheet.heading(
        Text("各客群占客户数、资产和佣金的比例", "Each segment's share of customers, assets and commission")
    )
    sheet.chart(partial(charts.share_bars, shares), 8 if trend else 12)
    if trend:
        sheet.heading(Text("各月末资产", "Assets at each month's end"))
        own_legend = trend.segments != shares.segments  # or the one just above serves both
        sheet.chart(partial(charts.stacked_columns, trend, legend=own_legend), 10)
    sheet.heading(Text("需要关注", "Points to note"))
    for point in _points(report):
        sheet.paragraph(same("• ") + point, "plain")
    sheet.gap()
    sheet.paragraph(notes.DISCLAIMER)


def _headlines(sheet: SheetWriter, report: Report) -> None:
    """Three tiles, over the table's columns."""
    whole = report.table.loc[WHOLE_BOOK]
    for measure, (first, last) in zip(MEASURES, ((1, 2), (3, 5), (6, 8)), strict=True):
        change = same("")
        if report.previous and report.change is not None:
            change = Text("较{month} {rate}", "{rate} on {month}").format(
                month=period_label(report.previous.period),
                rate=written(report.change.loc[WHOLE_BOOK, f"{measure}_rate"], "rate"),
            )
        tile = [
            (SEGMENT_COLUMNS[measure].title, Style("tile")),
            (whole[measure], Style("headline", "yuan")),
            (change, Style("tile")),
        ]
        for row, (value, style) in enumerate(tile, sheet.row):
            sheet.put(row, first, value, style, last)
            sheet.heights[row] = 26 if style.role == "headline" else 19
    sheet.row += 3


def _table(sheet: SheetWriter, report: Report) -> None:
    """Each measure beside its change or, in a first month, its share."""
    table, change = report.table, report.change
    headers, columns = [SEGMENT], []
    for measure in MEASURES:
        headers += [SEGMENT_COLUMNS[measure].title, Text("占比", "Share") if change is None else CHANGE]
        columns.append((table[measure], "yuan"))
        if change is None:
            columns.append((table[f"{measure}_share"], "share"))
        elif measure == "customers":
            columns.append((change[measure], "count_change"))
        else:
            columns.append((change[f"{measure}_rate"], "rate"))
    headers.append(SEGMENT_COLUMNS["return_rate"].title)
    columns.append((table["return_rate"], "rate"))
    rows: list[Row] = [
        [segment_entry(report, number), *(TableCell(values[number], kind) for values, kind in columns)]
        for number in table.index
    ]
    sheet.table(headers, rows, total=True)


def _points(report: Report) -> list[Text]:
    totals = report.call_totals()
    listed = Text(
        "{title}：{count:,} 位客户，涉及年佣金 {stake}。",
        "{title}: {count:,} to call, with {stake} of yearly commission at stake.",
    )
    points = [
        listed.format(
            title=title, count=totals.loc[key, "customers"], stake=yuan(totals.loc[key, "call_stake"])
        )
        for key, title in LISTS.items()
        if totals.loc[key, "customers"]
    ]
    if report.previous and report.previous.years != report.run.years:
        points.append(UNEQUAL_WINDOWS)
    if findings := [check.title for check in report.checks if check.status != "ok"]:
        points.append(
            Text("对账有待核实：{titles}。", "The reconciliation needs attention: {titles}.").format(
                titles=joined(findings)
            )
        )
    elif report.checks and report.run.window:
        points.append(Text("各项对账均已通过。", "Every check of the reconciliation passed."))
    points.append(notes.drift(report.run) if notes.refit_advised(report.run) else notes.origin(report))
    if report.previous and report.previous.model_id != report.run.model_id:
        points += notes.lineage(report.model)
    return points + notes.renamings(report)
