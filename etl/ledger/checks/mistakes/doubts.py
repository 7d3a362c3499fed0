"""What the checks of this folder share: their finding, and the months that they compare."""

from collections.abc import Iterable, Iterator
from datetime import date
from itertools import pairwise
from typing import NamedTuple

from etl.khxfzl import Window
from etl.ledger.months.records import Month
from etl.ledger.months.window_rows import WindowRows
from etl.ledger.window import some
from segmentation.text import Text

# The journal that must change each snapshot, and the class of its rows that do.
CHANGED_BY = {"khzj": ("zjbd", "trade"), "tgk": ("wtsbk", "trade"), "cpcc": ("zjbd", "product")}


class Doubt(NamedTuple):
    table: str
    months: set[str]
    text: Text


class Export(NamedTuple):
    """A table's month, or its snapshot."""

    table: str
    key: str
    month: Month

    @property
    def name(self) -> str:
        files = sorted({name for day in self.month.marks.values() for name in day})
        return f"{self.table} {self.key} ({some(files, 3)})"

    @property
    def day(self) -> date:
        return max(self.month.marks)

    def doubted(self, text: Text) -> Doubt:
        return Doubt(self.table, {self.key[:7]}, text)


def is_confirmed(rows: WindowRows, table: str, day: object) -> bool:
    return not {table, f"{table} {str(day)[:7]}"}.isdisjoint(rows.settings.ledger.confirmations)


def pairs_to_compare(
    rows: WindowRows, table: str, pairs: Iterable[tuple[str, str]]
) -> Iterator[tuple[Export, Export]]:
    """Those of these months or snapshots of which one is newly read, and neither confirmed or stale."""
    for keys in pairs:
        stored = [key for key in keys if (table, key) not in rows.loading.revisions]
        if len(stored) == 2 or any(is_confirmed(rows, table, key) for key in keys):
            continue
        pair = [Export(table, key, month) for key in keys if (month := rows.shelf.month(table, key))]
        if not any(rows.loading.why_stale(*own) for own in pair if own.key in stored):
            yield pair[0], pair[1]


def neighbours(rows: WindowRows, table: str) -> Iterator[tuple[Export, Export]]:
    return pairs_to_compare(rows, table, pairwise(rows.shelf.keys(table)))


def dealings(rows: WindowRows, earlier: Export, later: Export) -> int:
    """The journal's rows that must have changed a snapshot from the one to the other."""
    journal, kind = CHANGED_BY[later.table]
    between = Window(opening=earlier.day, closing=later.day)
    return sum(
        tally.row_count
        for month in rows.shelf.months(journal, between).values()
        for tally in month.tallies
        if between.holds(tally.rq) and tally.direction and month.treatments[tally.code] == kind
    )
