"""The lists: cuts by branch, manager, type and channel; calls and what became of them; customers."""

from collections.abc import Sequence

import pandas as pd

from dashboards.wording import CUSTOMER_COLUMNS, SEGMENT_COLUMNS, UNKNOWN, in_words
from dashboards.workbook.book import Book
from dashboards.workbook.labels import TOTAL, segment_entry
from dashboards.workbook.sheet import Row, TableCell
from etl.periods import period_label
from etl.report.customers import find_customers
from etl.report.report import MEASURES, Report
from segmentation.describe.profiles import WHOLE_BOOK
from segmentation.service.calls import LISTS, OUTCOMES
from segmentation.text import Text, same

MOST_CALLS = 2_000  # more than anybody reads, and it keeps the default workbook small at any size of book
SHEET_ROWS = 1_048_576 - 10  # Excel's limit, less room for the title
CUTS = {
    "yyb": Text("按营业部", "By branch"),
    "khjl": Text("按客户经理", "By account manager"),
    "khzl": Text("按客户种类", "By customer type"),
    "jyfs": Text("按交易方式", "By channel"),
}
CALL_COLUMNS = ("khh", "khxm", "yyb", "khjl", "list", "reason", "action", "call_stake", "segment", "zczz2")
OUTCOME_COLUMNS = (
    "khh",
    "khxm",
    "status",
    "yyb",
    "khjl",
    "reason",
    "outcome",
    "call_stake",
    "zczz2",
    "assets_now",
    "segment_now",
)
WRAPPED = ("list", "reason", "action", "outcome")
CUT_SHORT = Text(
    "共 {count:,} 位客户，此处只列出涉及佣金最高的 {most:,} 位。"
    "要看全部，请按营业部或客户经理生成报表，或加上 --customers。",
    "Of {count:,} customers, these are the {most:,} with most at stake. For all of them, limit the report "
    "to a branch or a manager, or add --customers.",
)


def add_cuts(book: Book, report: Report) -> None:
    whole = report.table.loc[WHOLE_BOOK]
    figures = [name for measure in MEASURES for name in (measure, f"{measure}_share")]
    for column, name in CUTS.items():
        cut = report.cut(column)
        if not any(cut.index):  # the source does not have this column
            continue
        note = Text(
            "按佣金从高到低排列；右侧各列是每个客群的客户数。",
            "Highest commission first. The columns on the right count the customers in each segment.",
        )
        sheet = book.sheet(name, note)
        headers: dict[str | int, TableCell] = {column: TableCell(CUSTOMER_COLUMNS[column].title)}
        if "yyb" in cut and any(cut["yyb"]):  # two branches may each have a manager of one name
            headers["yyb"] = TableCell(CUSTOMER_COLUMNS["yyb"].title)
        labels = list(headers)
        headers |= {
            name: TableCell(SEGMENT_COLUMNS[name].title, SEGMENT_COLUMNS[name].kind) for name in figures
        }
        headers |= {n: segment_entry(report, n)._replace(kind="count") for n in report.segments}
        sheet.gap()
        sheet.listing(
            cut.reset_index().replace({label: {"": UNKNOWN(book.lang)} for label in labels}), headers
        )
        totals = [*whole[figures], *report.table.loc[list(report.segments), "customers"]]
        kinds = [header.kind for header in headers.values()][len(labels) :]
        sheet.gap()  # or Excel would sort the totals in among the rows
        sheet.add_row([TOTAL, *[""] * (len(labels) - 1), *map(TableCell, totals, kinds)], "total")


def add_calls(book: Book, report: Report, names: bool, whole: bool) -> None:
    sheet = book.sheet(
        Text("回访概况", "Call overview"),
        Text(
            "不含已销户和要求勿扰的客户。",
            "Closed accounts and customers marked do-not-contact are never listed.",
        ),
    )
    lists = {**LISTS, "all": TOTAL}
    columns = [SEGMENT_COLUMNS["customers"], SEGMENT_COLUMNS["assets"], CUSTOMER_COLUMNS["call_stake"]]
    totals = report.call_totals()[["customers", "assets", "call_stake"]]
    rows: list[Row] = [
        [title, *map(TableCell, totals.loc[key], (column.kind for column in columns))]
        for key, title in lists.items()
    ]
    sheet.heading(Text("本月名单", "This month's lists"))
    sheet.table([CUSTOMER_COLUMNS["list"].title, *(column.title for column in columns)], rows, total=True)
    _add_list(book, report, Text("回访名单", "Call lists"), report.calls(names), CALL_COLUMNS, whole)

    outcomes, counts = report.call_outcomes(names), report.outcome_totals()
    if outcomes is None or counts is None or report.previous is None:
        return
    rows = [
        [title, *(TableCell(counts.loc[outcome, key], "count") for key in lists)]
        for outcome, title in {**OUTCOMES, "all": TOTAL}.items()
    ]
    heading = Text("{month}名单上的客户现在如何", "What became of those listed in {month}")
    sheet.heading(heading.format(month=period_label(report.previous.period)))
    sheet.table([CUSTOMER_COLUMNS["outcome"].title, *lists.values()], rows, total=True)
    _add_list(book, report, Text("上期名单结果", "Earlier calls"), outcomes, OUTCOME_COLUMNS, whole)


def _add_list(
    book: Book, report: Report, name: Text, calls: pd.DataFrame, columns: Sequence[str], whole: bool
) -> None:
    notes = [
        Text(
            "按营业部和客户经理排列，每位经理的客户按涉及佣金从高到低。",
            "By branch and account manager, and for each manager the highest stake first.",
        )
    ]
    if not whole and len(calls) > MOST_CALLS:
        notes.append(CUT_SHORT.format(count=len(calls), most=MOST_CALLS))
        calls = calls.head(MOST_CALLS)
    if calls.empty:
        notes = [Text("名单上没有客户。", "Nobody is listed.")]
    by_manager = calls.astype({"yyb": str, "khjl": str}).sort_values(["yyb", "khjl"], kind="stable")
    _add_sheets(book, name, notes, in_words(by_manager, report.names, book.lang)[list(columns)])


def add_customers(book: Book, report: Report, names: bool) -> None:
    customers, _ = find_customers(report, names=names)
    _add_sheets(book, Text("客户明细", "Customers"), [], in_words(customers, report.names, book.lang))


def _add_sheets(book: Book, name: Text, notes: list[Text], rows: pd.DataFrame) -> None:
    headers = {
        key: TableCell(CUSTOMER_COLUMNS[key].title, "prose" if key in WRAPPED else CUSTOMER_COLUMNS[key].kind)
        for key in rows
    }
    if "assets_now" in rows:
        headers["zczz2"] = TableCell(Text("上期资产", "Assets then"), "money")
    for number, start in enumerate(range(0, max(len(rows), 1), SHEET_ROWS), 1):
        sheet = book.sheet(name + same(f" {number}" if start else ""), *notes)
        sheet.gap()
        sheet.listing(rows.iloc[start : start + SHEET_ROWS], headers)
