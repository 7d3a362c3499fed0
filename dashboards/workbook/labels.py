"""Words and cells that several sheets use."""

from dashboards import theme
from dashboards.wording import CUSTOMER_COLUMNS, UNKNOWN, WHOLE_BOOK_NAME
from dashboards.workbook.sheet import TableCell
from etl.periods import period_label
from etl.report import Report
from etl.report.filters import title_of
from segmentation.describe.profiles import WHOLE_BOOK
from segmentation.text import Text, joined, same

TITLE = Text("客户细分报告", "Customer segment report")
SEGMENT = CUSTOMER_COLUMNS["segment"].title
TOTAL = Text("合计", "Total")


def scope(report: Report) -> Text:
    """The month, the customers covered, and the unit."""
    limits = [
        Text("{title}：{values}", "{title}: {values}").format(
            title=title_of(field),
            values=joined(same(value) if value else UNKNOWN for value in values),
        )
        for field, values in report.filters.chosen.items()
    ]
    parts = [
        period_label(report.run.period),
        *(limits or [WHOLE_BOOK_NAME]),
        Text("金额单位：元", "Amounts in yuan"),
    ]
    return joined(parts, same("  |  "))


def segment_entry(report: Report, number: int) -> TableCell:
    """A segment's number and name, marked with its colour."""
    if number == WHOLE_BOOK:
        return TableCell(WHOLE_BOOK_NAME)
    name = report.segments[number].name if number in report.segments else report.names[number]
    return TableCell(same(theme.prefix(number)) + name, "prose", theme.colour(number))
