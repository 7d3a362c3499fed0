"""Which of a table's months must be read, and which stored days stay beside what is read.

A file speaks for the days from its first row to its last. The book fills in the rest.
"""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property

from etl.files.problems import shown
from etl.ledger.months.records import Marks, Month, key_of
from etl.ledger.schema import SNAPSHOTS
from etl.ledger.sources.names import Span
from segmentation.text import Text, UserError

TOGETHER = Text(
    "{supplied} 与已保存的 {stored} 都有 {key} 的记录，无法确定是替换还是补充。"
    "请把 {table} 在 {key} 的全部文件"
    "放在一起再运行；不再需要的文件，可在提供整个统计区间的数据时去掉。",
    "{supplied} and the stored {stored} both have rows of {key}, and may replace or complete each other. "
    "Supply all of {table}'s files for {key} together. To drop a file, supply the whole window without it.",
)
FRINGE = 5  # rows are strays if there are this many times more elsewhere in their file, and in their month


@dataclass
class Supplied:
    """One table's rows in the source."""

    table: str
    marks: Marks = field(default_factory=dict)
    named: dict[str, Span | None] = field(default_factory=dict)  # each file, and the days in its name

    @cached_property
    def by_key(self) -> dict[str, Marks]:
        found: dict[str, Marks] = {}
        for day in sorted(self.marks):
            found.setdefault(key_of(self.table, day), {})[day] = self.marks[day]
        return found

    @cached_property
    def reach(self) -> dict[str, Span]:
        spans: dict[str, Span] = {}
        for day in sorted(self.marks):
            spans |= {
                name: Span(spans[name].first if name in spans else day, day) for name in self.marks[day]
            }
        return spans

    @cached_property
    def _totals(self) -> Counter[str]:
        return _rows(self.marks)

    def fringes(self, key: str) -> list[str]:
        rows = _rows(self.by_key.get(key, {}))
        return [
            name for name in rows if rows[name] * FRINGE < self._totals[name] and self.table not in SNAPSHOTS
        ]

    def speaks_for(self, name: str, day: date) -> bool:
        """Whether a file of this name would have the day's rows, if there were any."""
        if name not in self.named:
            return False
        if name in self.reach and self.reach[name].holds(day):
            return True
        span, month = self.named[name], self.by_key.get(key_of(self.table, day), {})
        return bool(span and span.holds(day) and ((span.last - span.first).days < 31 or name in _rows(month)))


@dataclass(frozen=True)
class Revision:
    read: Marks  # the days to take from the source
    kept: frozenset[date]  # and from the book


def revise(
    key: str, supplied: Supplied, stored: Month | None, whole: Span | None, usable: bool
) -> Revision | None:
    """None if the stored month stands. On the days of `whole`, the source is all that there is."""
    marks = supplied.by_key.get(key, {})
    if stored is None:
        return Revision(marks, frozenset()) if marks else None

    def is_whole(day: date) -> bool:
        return bool(whole and whole.holds(day))

    def stands(day: date) -> bool:
        new, old = (Counter(side.get(day, {}).values()) for side in (marks, stored.marks))
        if is_whole(day):
            return new == old
        gone = any(
            supplied.speaks_for(name, day)
            for name in stored.marks.get(day, {})
            if name not in marks.get(day, {})
        )
        return new == old or (new <= old and not gone)

    changed = [day for day in {*marks, *stored.marks} if not stands(day)]
    if not changed and (usable or not marks):
        return None

    new_rows, old_rows = _rows(marks), _rows(stored.marks)
    strays = {name for name in stored.fringes if old_rows[name] * FRINGE < new_rows.total()}
    are_strays = set(supplied.fringes(key)) == set(new_rows) and new_rows.total() * FRINGE < old_rows.total()

    def is_replaced(day: date) -> bool:
        names = stored.marks[day]
        if day in marks or is_whole(day) or all(supplied.speaks_for(name, day) for name in names):
            return True
        return bool(marks) and min(marks) < day < max(marks) and not are_strays and not names.keys() <= strays

    replaced = [day for day in stored.marks if is_replaced(day)]
    # What would be lost: stored rows that the source neither has again nor speaks for.
    lost = {
        name
        for day in {*replaced, *changed} & stored.marks.keys()
        for name, mark in stored.marks[day].items()
        if not is_whole(day) and name not in supplied.named and mark not in marks.get(day, {}).values()
    }
    again = any(name in supplied.named for day in {*replaced, *changed} for name in stored.marks.get(day, {}))
    if lost and (again or are_strays or lost & strays):
        names = {"supplied": _few(new_rows or supplied.named), "stored": _few(lost)}
        raise UserError(TOGETHER.format(key=key, table=supplied.table, **names))
    return Revision(marks, frozenset(stored.marks) - frozenset(replaced))


def _rows(marks: Marks) -> Counter[str]:
    rows: Counter[str] = Counter()
    for names in marks.values():
        for name, mark in names.items():
            rows[name] += mark.rows
    return rows


def _few(names: Collection[str]) -> str:
    return ", ".join(map(shown, sorted(names)[:3])) + ", …" * (len(names) > 3)
