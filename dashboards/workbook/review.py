"""The sheets about the month itself: its figures, why they moved, and who moved them."""

from collections.abc import Iterable

from dashboards.review import month, who
from dashboards.review.tables import Customer, Entry, Figure, Segment, Table
from dashboards.workbook.book import Book
from dashboards.workbook.charts import Block
from dashboards.workbook.labels import segment_entry
from dashboards.workbook.sheet import SheetWriter, TableCell
from etl.report import Report
from segmentation.text import Text

MOST_UNITS = 50


def add_month(book: Book, report: Report) -> Block | None:
    """Returns the cells of commission by month, for the summary's chart."""
    sheet = book.sheet(Text("当月经营", "This month"), *report.review.gaps.values())
    add_tables(
        sheet, report, [*month.figures(report), *month.bridges(report), *month.segment_changes(report)]
    )
    if not (months := month.by_month(report)):
        return None
    add_tables(sheet, report, months)
    first = sheet.row - len(months[0].rows)
    return Block(sheet, first - 1, range(first, sheet.row), [])


def add_who(book: Book, report: Report, names: bool) -> None:
    sheets = {
        Text("主要变动", "Largest moves"): who.movers(report, names),
        Text("客群结构对比", "Against the mix"): who.against_mix(report, MOST_UNITS),
        Text("佣金率", "Rates"): who.rates(report, names),
        Text("新开账户", "Cohorts"): who.cohorts(report),
    }
    for name, tables in sheets.items():
        if tables:
            add_tables(book.sheet(name), report, tables)


def add_tables(sheet: SheetWriter, report: Report, tables: Iterable[Table]) -> None:
    def cell(entry: Entry, is_prose: bool) -> TableCell:
        if isinstance(entry, Segment):
            return segment_entry(report, entry.number)
        if isinstance(entry, Figure):
            return TableCell(*entry)
        return TableCell(entry.khh if isinstance(entry, Customer) else entry, "prose" if is_prose else "text")

    for table in tables:
        sheet.heading(table.title)
        if table.about:
            sheet.paragraph(table.about)
        sheet.table(
            table.headers, [[cell(entry, table.is_prose) for entry in row] for row in table.rows], table.total
        )
