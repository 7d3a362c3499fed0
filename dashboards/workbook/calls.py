"""The calls: this month's lists, what they rest on, and what became of earlier ones."""

from collections.abc import Iterable, Mapping

import pandas as pd

from dashboards.calls import call_results, call_sheet, forecast
from dashboards.calls.sections import Section
from dashboards.wording import CUSTOMER_COLUMNS, SEGMENT_COLUMNS, Column, customer_columns, in_words
from dashboards.workbook.book import Book
from dashboards.workbook.labels import TOTAL
from dashboards.workbook.listings import MOST_LISTED, add_long_list
from dashboards.workbook.sheet import Row, SheetWriter, TableCell
from etl.periods import period_label
from etl.report import Report
from etl.report.call_words import worded
from etl.report.calls import outcome_totals
from segmentation.service.outcomes import OUTCOMES
from segmentation.text import Text

OUTCOME_COLUMNS = (
    *("khh", "khxm", "status", "yyb", "khjl", "reason", "contact", "outcome"),
    *("call_stake", "zczz2", "assets_now", "segment_now"),
)
PRINTED = 10  # columns of the call lists. The rest, which are for filling in, would take a second page across
WRAPPED = ("list", "reason", "action", "outcome")
BY_MANAGER = Text(
    "按营业部和客户经理排列，每位经理的客户按涉及佣金从高到低。",
    "By branch and account manager, and for each manager the highest stake first.",
)
CUT_SHORT = Text(
    "共 {count:,} 位客户，此处只列出涉及佣金最高的 {most:,} 位。"
    "要看全部，请按营业部或客户经理生成报表，或加上 --customers。",
    "Of {count:,} customers, these are the {most:,} with most at stake. For all of them, limit the report "
    "to a branch or a manager, or add --customers.",
)


def add_calls(book: Book, report: Report, outcomes: pd.DataFrame | None, names: bool, whole: bool) -> None:
    never = Text(
        "不含已销户和要求勿扰的客户。",
        "Closed accounts and customers marked do-not-contact are never listed.",
    )
    sheet = book.sheet(Text("回访概况", "Call overview"), never, *forecast.basis(report.run))
    lists = {**report.lists, "all": TOTAL}
    columns = [
        SEGMENT_COLUMNS["customers"],
        SEGMENT_COLUMNS["assets"],
        customer_columns(report)["call_stake"],
    ]
    totals = report.call_totals()
    rows: list[Row] = [
        [title, *map(TableCell, totals.loc[key], (column.kind for column in columns), strict=True)]
        for key, title in lists.items()
    ]
    sheet.heading(Text("本月名单", "This month's lists"))
    sheet.table([CUSTOMER_COLUMNS["list"].title, *(column.title for column in columns)], rows, total=True)
    calls, notes = _arranged(report, report.calls(names), whole)
    listing = call_sheet.call_sheet(calls, report, book.lang)
    _add_list(book, Text("回访名单", "Call lists"), notes, listing, call_sheet.columns(report), PRINTED)
    if report.backtest:
        _add_sections(book.sheet(Text("预测回测", "Backtest")), forecast.record(report))

    if outcomes is None or report.previous is None:
        return
    counts = outcome_totals(outcomes, report.lists)
    rows = [
        [title, *(TableCell(counts.loc[outcome, key], "count") for key in lists)]
        for outcome, title in {**OUTCOMES, "all": TOTAL}.items()
    ]
    heading = Text("{month}名单上的客户现在如何", "What became of those listed in {month}")
    sheet.heading(heading.format(month=period_label(report.previous.period)))
    sheet.table([CUSTOMER_COLUMNS["outcome"].title, *lists.values()], rows, total=True)
    _add_sections(book.sheet(Text("回访效果", "Results of calls")), call_results.results(report))
    outcomes, notes = _arranged(report, outcomes, whole)
    listing = in_words(worded(outcomes, report, book.lang, report.previous), report, book.lang)
    known = customer_columns(report) | {"zczz2": Column(Text("上期资产", "Assets then"), "money")}
    _add_list(book, Text("上期名单结果", "Earlier calls"), notes, listing[list(OUTCOME_COLUMNS)], known)


def _arranged(report: Report, calls: pd.DataFrame, whole: bool) -> tuple[pd.DataFrame, list[Text]]:
    notes = [BY_MANAGER if len(calls) else Text("名单上没有客户。", "Nobody is listed.")]
    if not whole and len(calls) > MOST_LISTED:
        notes.append(CUT_SHORT.format(count=len(calls), most=MOST_LISTED))
        calls = calls.head(MOST_LISTED)
    return calls.astype({"yyb": str, "khjl": str}).sort_values(["yyb", "khjl"], kind="stable"), list(
        map(report.valued, notes)
    )


def _add_list(
    book: Book,
    name: Text,
    notes: list[Text],
    rows: pd.DataFrame,
    columns: Mapping[str, Column],
    printed: int | None = None,
) -> None:
    headers = {
        key: TableCell(columns[key].title, "prose" if key in WRAPPED else columns[key].kind) for key in rows
    }
    add_long_list(book, name, notes, rows, headers, printed)


def _add_sections(sheet: SheetWriter, sections: Iterable[Section]) -> None:
    for section in sections:
        sheet.heading(section.title)
        for sentence in section.sentences:
            sheet.paragraph(sentence)
        if section.rows:
            rows = [
                [cell if isinstance(cell, Text) else TableCell(*cell) for cell in row] for row in section.rows
            ]
            sheet.table(section.headers, rows)
