"""Change over time: who moved since the month before, and each segment's trend."""

from functools import partial

import pandas as pd

from dashboards.wording import JOINED, LEFT, SEGMENT_COLUMNS
from dashboards.workbook import charts
from dashboards.workbook.book import Book
from dashboards.workbook.labels import TOTAL, segment_entry
from dashboards.workbook.sheet import Row, SheetWriter, TableCell
from etl.periods import period_label
from etl.report.report import MEASURES, Report
from segmentation.describe.movement import OUTSIDE
from segmentation.describe.profiles import WHOLE_BOOK
from segmentation.status import CLOSED
from segmentation.text import Text

NAME = Text("客群迁移", "Movement")
HOW_TO_READ = Text(
    "行是{before}的客群，列是{after}的客群，带底色的是留在原客群的客户。金额按两个月的数值各列一次，分别与当月合计一致。"
    "此前已销户账户的金额列在“新增”行与“退出”列相交处。",
    "Rows are the segments of {before} and columns those of {after}; shaded cells stayed where they were. "
    "Amounts appear at each month's values, and add up to that month's totals. "
    "Those of accounts that had already closed are where Joined meets Left.",
)
NO_EARLIER_MONTH = Text(
    "还没有更早的月份可供比较。运行下一个月后，这里会列出客户在客群之间的迁移。",
    "There is no earlier month to compare with. Once another month is run, this sheet shows who moved.",
)
CHART_ROWS = 12


def fill(sheet: SheetWriter, report: Report, flows: pd.DataFrame | None) -> None:
    if flows is None or report.previous is None:
        sheet.paragraph(NO_EARLIER_MONTH)
        return
    months = {"before": period_label(report.previous.period), "after": period_label(report.run.period)}
    sheet.paragraph(HOW_TO_READ.format(**months))
    corner = Text("{before} → {after}", "{before} → {after}").format(**months)
    sources, targets = (
        [number for number in segments if number != CLOSED]
        for segments in (report.segments_of(report.previous), report.segments)
    )
    sides = [*sources, OUTSIDE], [*targets, OUTSIDE]
    sheet.heading(SEGMENT_COLUMNS["customers"].title)
    _matrix(sheet, report, corner, _grid(flows, "customers", *sides), "count")
    for measure in MEASURES[1:]:
        for when, month in months.items():
            title = Text("{title}（{month}的数值）", "{title}, as in {month}")
            sheet.heading(title.format(title=SEGMENT_COLUMNS[measure].title, month=month))
            _matrix(sheet, report, corner, _grid(flows, f"{measure}_{when}", *sides), "money")
    sheet.frozen = 0, 1


def _grid(flows: pd.DataFrame, values: str, sources: list[int], targets: list[int]) -> pd.DataFrame:
    return flows.pivot(index="source", columns="target", values=values).reindex(
        index=sources, columns=targets
    )


def _matrix(sheet: SheetWriter, report: Report, corner: Text, grid: pd.DataFrame, kind: str) -> None:
    """Nobody moved where a cell is empty."""
    rows: list[Row] = [
        [
            segment_entry(report, source) if source != OUTSIDE else JOINED,
            *(
                TableCell(value or None, kind, role="marked" if source == target != OUTSIDE else None)
                for target, value in row.items()
            ),
            TableCell(round(row.sum(), 2), kind, role="total"),
        ]
        for source, row in grid.iterrows()
    ]
    sums = grid.sum().round(2)
    # A count of both the joined and the left is neither month's total.
    whole = None if kind == "count" else round(sums.sum(), 2)
    rows.append([TOTAL, *(TableCell(value, kind) for value in (*sums, whole))])
    targets = [segment_entry(report, target) if target != OUTSIDE else LEFT for target in grid.columns]
    sheet.table([corner, *targets, TOTAL], rows, total=True)


def add_trend(book: Book, report: Report) -> None:
    if report.previous is None:  # one month makes no trend
        return
    sheet = book.sheet(
        Text("月度趋势", "Trend"),
        Text(
            "资产为月末数；客户数和佣金按截至该月的整个统计区间计算，不是当月数。",
            "Assets are at the month's end. Customers and commission are those of the whole window up to it.",
        ),
    )
    numbers = sorted(set(report.trend["segment"]) - {WHOLE_BOOK})
    headers: Row = [
        Text("月份", "Month"),
        *(segment_entry(report, number) for number in (*numbers, WHOLE_BOOK)),
    ]
    for measure in MEASURES:
        column = SEGMENT_COLUMNS[measure]
        grid = report.trend.pivot(index="period", columns="segment", values=measure)
        rows: list[Row] = [
            [
                period,
                *(TableCell(row[n], column.kind) for n in numbers),
                TableCell(row[WHOLE_BOOK], column.kind, role="total"),
            ]
            for period, row in grid.iterrows()
        ]
        sheet.heading(column.title)
        top = sheet.table(headers, rows)
        block = charts.Block(sheet, top, range(top + 1, sheet.row), numbers)
        if measure != "customers":  # beside the largest segment's count, the others' would look flat
            sheet.chart(partial(charts.lines, block), CHART_ROWS)
    sheet.frozen = 0, 1
