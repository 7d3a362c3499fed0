"""What a month lacks that the one before had: one of its files, prices, or many of its products."""

from collections import Counter
from collections.abc import Iterator
from datetime import date, timedelta
from itertools import pairwise

from etl.ledger.checks.mistakes.doubts import Doubt, Export, dealings, neighbours, pairs_to_compare
from etl.ledger.months.history import MONTHS_END
from etl.ledger.months.records import Month, key_of
from etl.ledger.months.window_rows import WindowRows
from etl.ledger.schema import JOURNALS, SUMMED
from etl.ledger.window import some
from segmentation.text import Text

LEAST_ROWS = 10  # in each of the two months before; a file with fewer may well have none
LEAST_LOST = 20  # rows of a snapshot
PRICES_LOST, PRODUCTS_LOST = 0.1, 1 / 3  # shares of the earlier snapshot's rows
A_MONTH = timedelta(45)

OMITTED = Text(
    "{table} {key} 缺少此前都有的文件，如 {names}。请补上；这一期确实没有记录的，请提供只有表头的文件。",
    "{table} {key} lacks a file that came before, like {names}. Supply it, with only the header if it has no "
    "rows.",
)
UNPRICED = Text(
    "{later} 有 {new:,} 行持仓的价格是 0，而 {earlier} 只有 {old:,} 行。请在行情更新之后重新导出。",
    "{later} has {new:,} holdings priced at 0, where {earlier} has {old:,}. Export it again once the day's "
    "prices are in.",
)
FEWER = Text(
    "{later} 只有 {new:,} 行，而 {earlier} 有 {old:,} 行，其间的产品交易不足以解释。请检查导出是否完整。",
    "{later} has only {new:,} rows where {earlier} has {old:,}, and too few products were dealt in between "
    "to explain it. Check that the export is whole.",
)


def omitted_files(rows: WindowRows) -> Iterator[Doubt]:
    closing = rows.loading.request.window.closing
    for table in SUMMED:
        keys = [key for key in rows.shelf.keys(table) if key <= key_of(table, closing)]
        if table in JOURNALS and closing.day < MONTHS_END:  # that month has only begun
            keys = [key for key in keys if key != key_of(table, closing)]
        for earlier, later in pairs_to_compare(rows, table, pairwise(keys)):
            had, has = _rows_by_series(earlier.month), _rows_by_series(later.month)
            before = rows.shelf.month(table, keys[max(keys.index(earlier.key) - 1, 0)])
            usual = had & _rows_by_series(before or earlier.month)
            came = {*has, *_sent(rows, later)}
            lacking = {series for series in usual.keys() - came if usual[series] >= LEAST_ROWS}
            # Under a new name, the same rows may be there after all.
            if lacking and has.keys() <= usual.keys() and not _are_in_turn(earlier.month, lacking):
                names = sorted(name for name, series in earlier.month.series.items() if series in lacking)
                yield later.doubted(OMITTED.format(table=table, key=later.key, names=some(names, 3)))


def omitted_prices(rows: WindowRows) -> Iterator[Doubt]:
    """Rows without a price also come and go honestly, as allotment numbers do, but in place of no others."""
    for earlier, later in neighbours(rows, "tgk"):
        (old, old_priced), (new, new_priced) = (
            [sum(t.row_count for t in own.month.tallies if t.direction == priced) for priced in (0, 1)]
            for own in (earlier, later)
        )
        if min(new - old, old_priced - new_priced) >= max(LEAST_LOST, PRICES_LOST * old_priced):
            yield later.doubted(UNPRICED.format(later=later.name, earlier=earlier.name, new=new, old=old))


def omitted_products(rows: WindowRows) -> Iterator[Doubt]:
    for earlier, later in neighbours(rows, "cpcc"):
        old, new = (sum(tally.row_count for tally in own.month.tallies) for own in (earlier, later))
        unexplained = old - new - dealings(rows, earlier, later)
        if later.day - earlier.day <= A_MONTH and unexplained >= max(LEAST_LOST, PRODUCTS_LOST * old):
            yield later.doubted(FEWER.format(later=later.name, earlier=earlier.name, new=new, old=old))


def _rows_by_series(month: Month) -> Counter[str]:
    rows: Counter[str] = Counter()
    for marks in month.marks.values():
        for name, mark in marks.items():
            rows[month.series.get(name, name)] += mark.rows
    return rows


def _are_in_turn(month: Month, some_series: set[str]) -> bool:
    """Whether these come before or after the others, like the pieces of an export that was cut by size."""
    days: dict[bool, set[date]] = {True: set(), False: set()}
    for day, marks in month.marks.items():
        for name in marks:
            days[month.series.get(name, name) in some_series].add(day)
    first, second = sorted(map(sorted, days.values()))
    return len(first) > 1 and len(second) > 1 and first[-1] <= second[0]


def _sent(rows: WindowRows, export: Export) -> set[str]:
    """The series that the source has for this month, with rows or without."""
    day = export.day
    return {
        item.series for item in rows.supply.items_of(export.table) if not item.span or item.span.holds(day)
    }
