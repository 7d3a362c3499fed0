"""One of a table's usual files that a month lacks, such as a branch's or that of the margin accounts."""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from etl.ledger.checks.mistakes.doubts import Doubt, Export, pairs_to_compare
from etl.ledger.months.history import MONTHS_END
from etl.ledger.months.records import Month, key_of
from etl.ledger.months.window_rows import WindowRows
from etl.ledger.schema import JOURNALS, SUMMED
from etl.ledger.window import some
from segmentation.text import Text

LEAST_ROWS = 10  # in each of the two months before; a file with fewer may well have none

OMITTED = Text(
    "{table} {key} 缺少此前都有的文件，如 {names}。请补上；这一期确实没有记录的，请提供只有表头的文件。",
    "{table} {key} lacks a file that came before, like {names}. Supply it, with only the header if it has no "
    "rows.",
)


def omitted_files(rows: WindowRows) -> Iterator[Doubt]:
    closing = rows.loading.request.window.closing
    for table in SUMMED:
        keys = [key for key in rows.shelf.keys(table) if key <= key_of(table, closing)]
        if table in JOURNALS and closing.day < MONTHS_END:  # that month has only begun
            keys = [key for key in keys if key != key_of(table, closing)]
        before = {later: rows.shelf.month(table, earlier) for earlier, later in pairwise(keys)}
        for earlier, later in pairs_to_compare(rows, table, pairwise(keys)):
            had, has = _rows_by_series(earlier.month), _rows_by_series(later.month)
            usual = had & _rows_by_series(before.get(earlier.key) or earlier.month)
            lacking = {series for series in usual if usual[series] >= LEAST_ROWS} - {
                *has,
                *_sent(rows, later),
            }
            # Under a new name, the same rows may be there after all.
            if lacking and has.keys() <= had.keys():
                names = sorted(name for name, series in earlier.month.series.items() if series in lacking)
                yield later.doubted(OMITTED.format(table=table, key=later.key, names=some(names, 3)))


def _rows_by_series(month: Month) -> Counter[str]:
    rows: Counter[str] = Counter()
    for marks in month.marks.values():
        for name, mark in marks.items():
            rows[month.series.get(name, name)] += mark.rows
    return rows


def _sent(rows: WindowRows, export: Export) -> set[str]:
    """The series that the source has for this month, with rows or without."""
    day = max(export.month.marks)
    return {
        item.series for item in rows.supply.items_of(export.table) if not item.span or item.span.holds(day)
    }
