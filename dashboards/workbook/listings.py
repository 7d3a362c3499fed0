"""The lists: cuts by branch, manager, type and channel; customers."""

from collections.abc import Mapping

import pandas as pd

from dashboards.wording import (
    CUSTOMER_COLUMNS,
    SEGMENT_COLUMNS,
    UNKNOWN,
    column_named,
    customer_columns,
    in_words,
)
from dashboards.workbook.book import Book
from dashboards.workbook.labels import TOTAL, segment_entry
from dashboards.workbook.sheet import TableCell
from etl.report.customers import find_customers
from etl.report.report import Report
from segmentation.describe.profiles import WHOLE_BOOK
from segmentation.status import CLOSED
from segmentation.text import Text, same

MOST_LISTED = 2_000  # more than anybody reads, and it keeps the default workbook small at any size of book
SHEET_ROWS = 1_048_576 - 10  # Excel's limit, less room for the title
CUTS = {
    "yyb": Text("按营业部", "By branch"),
    "khjl": Text("按客户经理", "By account manager"),
    "khzl": Text("按客户种类", "By customer type"),
    "jyfs": Text("按交易方式", "By channel"),
}


def add_cuts(book: Book, report: Report) -> None:
    whole = report.table.loc[WHOLE_BOOK]
    figures = [name for measure in report.measures for name in (measure, f"{measure}_share")]
    numbers = [number for number in report.segments if number != CLOSED]
    # The number keeps a sheet's name apart from all others, which Excel compares without case.
    extras = (name for name in report.groups if name in report.own.extras)
    own = {name: Text(f"按{name[:24]} ({n})", f"By {name[:22]} ({n})") for n, name in enumerate(extras, 1)}
    for column, name in (CUTS | own).items():
        cut = report.cut(column)
        if not any(cut.index):  # the source does not have this column
            continue
        order = (
            report.valued(Text("按佣金从高到低排列。", "Highest commission first. "))
            if column in CUTS
            else same("")
        )
        note = Text(
            "右侧各列是每个客群的客户数。", "The columns on the right count the customers in each segment."
        )
        sheet = book.sheet(
            name, order + note, title=name if column in CUTS else Text(f"按{column}", f"By {column}")
        )
        headers: dict[str | int, TableCell] = {column: TableCell(column_named(column).title)}
        if "yyb" in cut and any(cut["yyb"]):  # two branches may each have a manager of one name
            headers["yyb"] = TableCell(CUSTOMER_COLUMNS["yyb"].title)
        labels = list(headers)
        headers |= {
            name: TableCell(SEGMENT_COLUMNS[name].title, SEGMENT_COLUMNS[name].kind) for name in figures
        }
        headers |= {n: segment_entry(report, n)._replace(kind="count") for n in numbers}
        sheet.gap()
        sheet.listing(
            cut.reset_index().replace({label: {"": UNKNOWN(book.lang)} for label in labels}), headers
        )
        totals = [*whole[figures], *report.table.loc[numbers, "customers"]]
        kinds = [header.kind for header in headers.values()][len(labels) :]
        sheet.gap()  # or Excel would sort the totals in among the rows
        sheet.add_row(
            [TOTAL, *[""] * (len(labels) - 1), *map(TableCell, totals, kinds, strict=True)], "total"
        )


def add_customers(book: Book, report: Report, names: bool) -> None:
    add_customer_list(book, report, Text("客户明细", "Customers"), [], find_customers(report, names=names)[0])


def add_customer_list(
    book: Book,
    report: Report,
    name: Text,
    notes: list[Text],
    customers: pd.DataFrame,
    title: Text | None = None,
) -> None:
    rows, known = in_words(customers, report, book.lang), customer_columns(report)
    headers = {key: TableCell(known[key].title, known[key].kind) for key in rows}
    add_long_list(book, name, notes, rows, headers, title=title)


def add_long_list(
    book: Book,
    name: Text,
    notes: list[Text],
    rows: pd.DataFrame,
    headers: Mapping[str, TableCell],
    printed: int | None = None,
    title: Text | None = None,
) -> None:
    """On as many sheets as it needs."""
    for number, start in enumerate(range(0, max(len(rows), 1), SHEET_ROWS), 1):
        sheet = book.sheet(name + same(f" {number}" if start else ""), *notes, title=title)
        sheet.printed = printed
        sheet.gap()
        sheet.listing(rows.iloc[start : start + SHEET_ROWS], headers)
