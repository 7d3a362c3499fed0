"""What the name of a file, sheet or database table says: which of our tables it is, and of which days."""

import calendar
import re
import unicodedata
from datetime import date
from typing import NamedTuple

from etl.ledger.schema import STAND_INS, TABLES
from etl.settings import IGNORE, Settings

STATEMENTS = sorted({name for names in STAND_INS.values() for name in names} - TABLES.keys())

_STAMP = re.compile(
    r"(?<!\d)((?:19|20)\d\d)(?:(\d\d)(?:(\d\d)(?:\d{6})?)?|[-_.年](\d\d?)(?:[-_.月](\d\d?))?)?(?!\d)[年月日]?"
)
_BACKUP = re.compile(r"(?<![a-z])(bak|backup|old|tmp)(?![a-z])|备份|作废")


class Span(NamedTuple):
    """From one day to another, both included."""

    first: date
    last: date

    def holds(self, day: date) -> bool:
        return self.first <= day <= self.last


# A row dated outside these, such as 1970-01-01 or 9999-12-31, has a placeholder for a date.
BEFORE_ANY_COUNTER = Span(date(1000, 1, 1), date(1971, 1, 1))
LAST_DAY = date(2099, 1, 1)


def month_span(day: date) -> Span:
    return Span(day.replace(day=1), day.replace(day=calendar.monthrange(day.year, day.month)[1]))


def span_in(name: str, snapshot: bool = False) -> Span | None:
    """The days that a name such as zjbd2004 or khzj20041231 stands for.

    Beside a finer date, a year may be a branch's code. A snapshot's second date is the day of its export.
    """
    found: dict[int, list[Span]] = {}
    for stamp in _STAMP.finditer(name):
        year, month, day = int(stamp[1]), int(stamp[2] or stamp[4] or 0), int(stamp[3] or stamp[5] or 0)
        if "00" in stamp.groups()[1:]:  # a code such as 20010001
            continue
        try:
            last = date(year, month or 12, day or calendar.monthrange(year, month or 12)[1])
            found.setdefault(bool(month) + bool(day), []).append(Span(date(year, month or 1, day or 1), last))
        except ValueError:
            continue
    if len(found) > 1:
        found.pop(0, None)
    spans = [span for group in found.values() for span in group]
    if snapshot and 2 in found:
        day_named, latest = min(found[2]), max(found[2])
        if day_named.first.day == 1 and latest.last.day >= 25:  # khzj20041201-20041231 is the period's end
            return latest
        # In khzj200412_20050104 the day is the export's, and the month the snapshot's.
        before = [span for span in found.get(1, []) if 0 < (day_named.first - span.last).days < 62]
        return max(before, default=day_named)
    return Span(min(spans).first, max(span.last for span in spans)) if spans else None


def series_of(name: str) -> str:
    """A name without its dates, which one branch's files of every month share."""
    return _STAMP.sub("", name).strip("-_. /")


def is_backup(name: str) -> bool:
    return bool(_BACKUP.search(_plain(name)))


def tables_named(name: str, settings: Settings, loosely: bool) -> list[str]:
    """What `name` stands for: our tables, one of STATEMENTS, or IGNORE. The settings may give it to several.

    People add words to a file's name, so files match `loosely`. In a database, zjbd_tmp is not zjbd.
    """
    text = _plain(name)
    loosely = loosely and not is_backup(name)
    usual = {table: [table, *spec.names.split()] for table, spec in TABLES.items()}
    usual |= {statement: [statement] for statement in STATEMENTS} | {IGNORE: list[str]()}
    matches: dict[str, tuple[bool, bool, int, int]] = {}
    for table, names in usual.items():
        own = settings.tables.get(table)
        for stem in filter(
            None, map(_plain, [own] if isinstance(own, str) else names if own is None else own)
        ):
            word = re.escape(stem)
            pattern = rf"(?<![a-z]){word}(?![a-z])" if loosely else rf"^{word}(?=[-_. 年月日\d]*$)"
            if loosely and own is not None:  # the firm's stock is not its stock_jour
                pattern += r"(?![-_][a-z])"
            found = re.search(pattern, text)
            if found or (own is not None and stem == series_of(text.rpartition("/")[2])):
                rank = (
                    own is not None,
                    table not in STATEMENTS,
                    found.end() if found else len(text),
                    len(stem),
                )
                matches[table] = max(rank, matches.get(table, rank))
    return [table for table, rank in matches.items() if rank == max(matches.values())]


def _plain(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold()
