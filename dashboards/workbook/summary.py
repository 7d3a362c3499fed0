"""The first sheet: the month on one page."""

from functools import partial

from dashboards import notes
from dashboards.review.headlines import COMMISSION, FINDINGS, calls_to_make, headlines, main_gaps
from dashboards.wording import SEGMENT_COLUMNS
from dashboards.workbook import charts
from dashboards.workbook.labels import SEGMENT, segment_entry
from dashboards.workbook.sheet import Row, SheetWriter, TableCell
from dashboards.workbook.styles import Style
from etl.periods import period_label
from etl.report.report import Report
from etl.report.spans import window_label
from segmentation.text import Text, joined, same

NAME = Text("摘要", "Summary")
NAME_WIDTH = 27  # a longer name takes two lines, so that the page need not print smaller
TILES = ((1, 1), (2, 3), (4, 5), (6, 8))  # the table's columns that each headline stands over


def fill(
    sheet: SheetWriter, report: Report, names: bool, shares: charts.Block, months: charts.Block | None
) -> None:
    sheet.gap()
    _headlines(sheet, report)
    sheet.heading(FINDINGS)
    for finding in report.review.findings(names):
        sheet.paragraph(same("• ") + finding.sentences, "plain")
    for gap in main_gaps(report):
        sheet.paragraph(gap)
    if points := _points(report):
        sheet.heading(Text("需要关注", "Points to note"))
    for point in points:
        sheet.paragraph(same("• ") + point, "plain")
    if months:
        sheet.heading(Text("各月佣金", "Commission in each month"))
        sheet.chart(partial(charts.columns, months), 8)
    sheet.heading(Text("各客群", "The segments"))
    _table(sheet, report)
    title = Text(
        "各客群占客户数、资产和{window}佣金的比例",
        "Each segment's share of customers, assets, and commission of the {window}",
    )
    sheet.heading(title.format(window=window_label(report.run)))
    sheet.chart(partial(charts.share_bars, shares), 8 if months else 12)
    sheet.paragraph(joined([notes.coverage(report.run), notes.DISCLAIMER], Text("", " ")))


def _headlines(sheet: SheetWriter, report: Report) -> None:
    for headline, (first, last) in zip(headlines(report), TILES, strict=True):
        change = same("")
        if headline.change and headline.since:
            change = Text("{since} {change}", "{change} {since}").format(
                since=headline.since, change=headline.change
            )
        kind = {"rate": "rate", "money_change": "count_change"}.get(headline.kind, "yuan")
        tile = [
            (headline.title, Style("tile")),
            (headline.value, Style("headline", kind)),
            (change, Style("tile")),
        ]
        for row, (value, style) in enumerate(tile, sheet.row):
            sheet.put(row, first, value, style, last)
            sheet.heights[row] = 26 if style.role == "headline" else 19
    sheet.row += 3


def _table(sheet: SheetWriter, report: Report) -> None:
    """Each measure beside its change or, where it has none, its share."""
    table, change, review = report.table, report.change, report.review
    window, share = window_label(report.run), Text("占比", "Share")
    columns = []
    for measure, suffix, kind in (("customers", "", "count_change"), ("assets", "_rate", "rate")):
        columns.append((SEGMENT_COLUMNS[measure].title, table[measure], "yuan"))
        if change is None or report.previous is None:
            columns.append((share, table[f"{measure}_share"], "share"))
        else:
            columns.append((_on(period_label(report.previous.period)), change[measure + suffix], kind))
    value = report.value
    of_window = _over(SEGMENT_COLUMNS[value].title, window), table[value], "yuan"
    if (paid := review.segment_commission) is None:
        returns = _over(SEGMENT_COLUMNS["return_rate"].title, window), table["return_rate"], "rate"
        columns += [of_window, (share, table[f"{value}_share"], "share"), returns]
    else:
        beside = share, paid["share"], "share"
        if "growth" in paid:
            beside = _on(review.spans["previous"].label), paid["growth"], "rate"
        columns += [
            (_over(COMMISSION, review.spans["month"].label), paid["commission"], "yuan"),
            beside,
            of_window,
        ]
    rows: list[Row] = [
        [segment_entry(report, number), *(TableCell(values[number], kind) for _, values, kind in columns)]
        for number in table.index
    ]
    sheet.table([SEGMENT, *(title for title, _, _ in columns)], rows, total=True)
    sheet.widths[1] = min(sheet.widths[1], NAME_WIDTH)


def _on(month: Text) -> Text:
    return _over(Text("较", "On"), month)


def _over(title: Text, period: Text) -> Text:
    """On two lines, or the page would be wider and print smaller."""
    return title + same("\n") + period


def _points(report: Report) -> list[Text]:
    points = calls_to_make(report)
    if findings := [check.title for check in report.checks if check.status != "ok"]:
        points.append(
            Text("对账有待核实：{titles}。", "The reconciliation needs attention: {titles}.").format(
                titles=joined(findings)
            )
        )
    elif report.checks and report.run.window:
        points.append(Text("各项对账均已通过。", "Every check of the reconciliation passed."))
    if notes.refit_advised(report.run):
        points.append(notes.drift(report.run))
    if report.previous and report.previous.model_id != report.run.model_id:
        points += notes.lineage(report.model)
    return points + notes.renamings(report)
