"""The segment table, and what to do about each segment."""

from dashboards import notes
from dashboards.wording import SEGMENT_COLUMNS
from dashboards.workbook.book import Book
from dashboards.workbook.charts import Block
from dashboards.workbook.labels import SEGMENT, segment_entry
from dashboards.workbook.sheet import Row, TableCell
from etl.periods import period_label
from etl.report.report import MEASURES, Report
from segmentation.text import Text, joined, same

SHARES = [f"{measure}_share" for measure in MEASURES]
SECTIONS = {
    Text("规模", "Size"): [*MEASURES, "revenue"],
    Text("占比", "Shares"): [*SHARES, "revenue_share"],
    Text("特征", "Profile"): [
        name for name in SEGMENT_COLUMNS if name not in (*MEASURES, *SHARES, "revenue", "revenue_share")
    ],
}
ACCURACY = Text(
    "符合此规则的客户中 {precision:.0%} 属于本客群；覆盖本客群的 {recall:.0%}。",
    "{precision:.0%} of those it picks are in the segment; it finds {recall:.0%} of the segment.",
)


def add_table(book: Book, report: Report) -> Block:
    """A column for each segment. Returns the cells of the shares, for the summary's chart."""
    sheet = book.sheet(Text("客群总表", "Segments"), notes.coverage(report.run))
    numbers = list(report.table.index)

    def section(title: Text) -> None:
        sheet.add_row([title, *[""] * len(numbers)], "total")

    def line(title: Text, values: list[float], kind: str) -> None:
        *segments, whole = values
        sheet.add_row(
            [title, *(TableCell(v, kind) for v in segments), TableCell(whole, kind, role="marked")], "body"
        )

    sheet.gap()
    headers = [segment_entry(report, number)._replace(kind="count") for number in numbers]
    header_row = sheet.table([SEGMENT, *headers], [], frozen=1)
    for title, names in SECTIONS.items():
        section(title)
        if names[0] == SHARES[0]:
            share_rows = range(sheet.row, sheet.row + len(SHARES))
        for name in (name for name in names if name in report.table):
            line(SEGMENT_COLUMNS[name].title, report.table[name].tolist(), SEGMENT_COLUMNS[name].kind)
    if report.previous and report.change is not None:
        section(Text("较{month}变化", "Change on {month}").format(month=period_label(report.previous.period)))
        for name in ("customers", "assets"):  # two windows' commission differs by a year, not by a month
            column = SEGMENT_COLUMNS[name]
            line(column.title, report.change[name].tolist(), f"{column.kind}_change")
            line(column.title + Text("变化率", ", %"), report.change[f"{name}_rate"].tolist(), "rate")
    return Block(sheet, header_row, share_rows, numbers[:-1])


def add_strategies(book: Book, report: Report) -> None:
    sheet = book.sheet(Text("服务策略", "Strategies"), notes.DISCLAIMER)
    headers = [
        SEGMENT,
        Text("行为特征", "Behaviour"),
        Text("服务策略", "Service strategy"),
        Text("与全体客户的区别", "What sets it apart"),
        Text("近似规则（按全部客户测算）", "A short rule (measured on the whole book)"),
    ]
    rows: list[Row] = []
    for number, identity in report.segments.items():
        rule, lines = report.run.month.rules.get(number), []
        if rule:
            accuracy = ACCURACY.format(precision=rule.precision, recall=rule.recall)
            lines = [rule.text, accuracy] if rule.conditions else [rule.text]
        traits = joined((same("• ") + trait for trait in report.traits(number)), same("\n"))
        texts = identity.behaviour, identity.strategy, traits, joined(lines, same("\n"))
        name = segment_entry(report, number)._replace(role="total")
        rows.append([name, *(TableCell(text, "prose") for text in texts)])
    sheet.gap()
    sheet.table(headers, rows, frozen=1)
    sheet.widths.update({1: 25, 2: 26, 3: 42, 4: 42 if book.lang == "zh" else 54, 5: 38})
