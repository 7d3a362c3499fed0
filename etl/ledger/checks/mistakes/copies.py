"""A snapshot that is an older one under a new date."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from itertools import chain, pairwise

from etl.ledger.checks.mistakes.doubts import CHANGED_BY, Doubt, dealings, pairs_to_compare
from etl.ledger.months.records import Month
from etl.ledger.months.window_rows import WindowRows
from segmentation.text import Text

LEAST_ROWS = 10  # in the snapshot, and in the journal between
LEAST_DAYS = 7  # so that the dealings between have settled

COPIED = Text(
    "{later} 的行数和合计与 {earlier} 完全相同，而 {journal} 在其间有 {count:,} 笔交易，"
    "它像是旧快照的副本。请按这一天重新导出。",
    "{later} has the very same row count and totals as {earlier}, though {journal} has {count:,} dealings "
    "between them. It looks like a copy of the older snapshot: export it again for its own day.",
)


def copied_snapshots(rows: WindowRows) -> Iterator[Doubt]:
    for table, (journal, _) in CHANGED_BY.items():
        alike = defaultdict(list)
        for key in rows.shelf.keys(table):
            if (month := rows.shelf.month(table, key)) and _must_move(table, month):
                alike[tuple(tally._replace(rq=date.min) for tally in month.tallies)].append(key)
        for earlier, later in pairs_to_compare(rows, table, chain(*map(pairwise, alike.values()))):
            count = dealings(rows, earlier, later)
            if count >= LEAST_ROWS and (later.day - earlier.day).days >= LEAST_DAYS:
                names = {"earlier": earlier.name, "later": later.name}
                yield later.doubted(COPIED.format(journal=journal, count=count, **names))


def _must_move(table: str, month: Month) -> bool:
    """Holdings that name no security and no price may be an estimate, which can stand still."""
    if table == "tgk" and not any({"zqdm", "zxj"} & layout.columns.keys() for layout in month.layouts):
        return False
    return sum(tally.row_count for tally in month.tallies if tally.amount) >= LEAST_ROWS
