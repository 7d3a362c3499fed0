"""The Excel workbook that goes to management. It lays out a Report's figures and computes none."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import BinaryIO

from dashboards.workbook import calls, listings, movement, own, reference, review, segments, summary
from dashboards.workbook.book import Book
from dashboards.workbook.labels import TITLE, scope
from etl.files.atomic import replacing
from etl.locations import local_path
from etl.outputs import check_outputs
from etl.report import Report
from etl.settings import load_settings
from segmentation.text import Language

__all__ = ["write_workbook"]


def write_workbook(
    report: Report, target: Path | BinaryIO, lang: Language, customers: bool = False, names: bool = False
) -> None:
    """`customers` adds the full customer list and lifts the limit on call lists; `names` unmasks names."""
    if isinstance(target, Path):
        home = report.store.home
        check_outputs(local_path(report.run.source) or "", load_settings(home), home, report=target)
    book = Book(TITLE, scope(report), lang)
    front = book.sheet(summary.NAME, title=TITLE, one_page=True)
    with ThreadPoolExecutor(1) as second_core:
        # Matching two months' customers is the slow part of a large book, so it runs beside the rest.
        outcomes = second_core.submit(report.call_outcomes, names)
        months = review.add_month(book, report)
        review.add_who(book, report, names)
        shares = segments.add_table(book, report)
        segments.add_strategies(book, report)
        own.add_figures(book, report)
        moves = book.sheet(movement.NAME)
        movement.add_trend(book, report)
        listings.add_cuts(book, report)
        calls.add_calls(book, report, outcomes.result(), names, whole=customers)
        own.add_lists(book, report, names, whole=customers)
        reference.add_reconciliation(book, report)
        reference.add_definitions(book, report)
    if customers:
        listings.add_customers(book, report, names)
    movement.fill(moves, report, report.review.flows)
    summary.fill(front, report, names, shares, months)  # last, because its charts draw on the other sheets

    if isinstance(target, Path):
        with replacing(target) as temporary:
            book.save(temporary)
    else:
        book.save(target)
