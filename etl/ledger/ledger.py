"""A source's tables: which of them a window needs, and reading each once."""

from collections.abc import Iterable, Sequence
from datetime import date, timedelta
from functools import cached_property
from itertools import count

from etl.files.problems import Problems, shown
from etl.khxfzl import Khxfzl, Window
from etl.ledger.build import build_khxfzl
from etl.ledger.schema import JOURNALS, REQUIRED, SNAPSHOTS, TABLES
from etl.ledger.sources.inventory import SourceItem, TablePart, pieces_of
from etl.ledger.sources.local import Local
from etl.ledger.sources.parsing import parsed_batches
from etl.ledger.sources.server import NeedsParsing, Server
from etl.ledger.survey import OpenedTables, Surveyor
from etl.ledger.vocabulary import Vocabulary
from etl.periods import parse_period
from etl.settings import Settings
from segmentation.text import Text, UserError

STRAY_DAYS = timedelta(92)  # how far a journal's rows may lie past the period in its name

NO_TABLE = Text(
    "{source} 中没有 {table} 表（{meaning}）。若表名不同，"
    '请在设置的 [tables] 下写 {table} = "表名"（不含日期）。',
    "{source} has no table {table} ({meaning}). If it has another name, "
    'put {table} = "its name", without a date, under [tables] in the settings.',
)
OTHER_TABLES = Text("未能识别的有：{names}", "These were not recognised: {names}")
NO_SNAPSHOT = Text(
    "{when}没有 {table} 快照。现有快照的日期：{days}。",
    "There is no {table} snapshot {when}. There are: {days}.",
)
NO_EARLIER_SNAPSHOT = Text(
    "需要期初、期末两天的快照，但 {closing} 之前没有。请加入更早一天的 khzj 和 tgk。",
    "A window needs two snapshots, and there is none before {closing}. Add khzj and tgk for an earlier day.",
)
BACKWARDS = Text(
    "期初 {opening} 必须早于期末 {closing}。",
    "The opening, {opening}, must be before the closing, {closing}.",
)
NO_JOURNAL = Text("{source} 中没有名为 {name} 的流水表。", "{source} has no journal named {name}.")
NOT_CHOSEN = Text(
    "请至少选择一张 {table} 表（{meaning}）。", "Choose at least one {table} table ({meaning})."
)
TWO_MEANINGS = Text(
    "摘要代码表把 {code} 既写作“{first}”，又写作“{second}”。请删去其一，或在设置的 [summaries] 下指定。",
    'The summary codes give {code} as both "{first}" and "{second}". Remove one, '
    "or class it under [summaries].",
)


class Ledger:
    def __init__(
        self, name: str, entries: list[SourceItem], server: Server | None, settings: Settings
    ) -> None:
        self.name, self.entries, self.settings = name, entries, settings
        self.surveyor = Surveyor(Local(settings), server)
        self._pieces: dict[SourceItem, list[TablePart]] = {}
        self._numbers = count(1)
        self._small_tables: dict[TablePart, list[dict]] = {}

    def close(self) -> None:
        self.surveyor.local.close()

    @property
    def journals(self) -> list[str]:
        return [entry.name for entry in self.entries if entry.table in JOURNALS]

    @property
    def snapshots(self) -> list[date]:
        return sorted(self._snapshot_days["khzj"] & self._snapshot_days["tgk"])

    def build(
        self,
        period: str | None = None,
        *,
        opening: date | None = None,
        closing: date | None = None,
        journals: Sequence[str] | None = None,
    ) -> Khxfzl:
        problems = Problems()
        reading = self.reading(problems, period, opening, closing, journals)
        try:
            return build_khxfzl(reading, problems)
        except NeedsParsing:
            self.surveyor.stream()
            return self.build(period, opening=opening, closing=closing, journals=journals)

    def reading(
        self,
        problems: Problems,
        period: str | None = None,
        opening: date | None = None,
        closing: date | None = None,
        journals: Sequence[str] | None = None,
    ) -> OpenedTables:
        """Whatever can be read, so that one report can hold every problem."""
        self._check_tables(problems, journals)
        window = None
        if all(map(self._entries, SNAPSHOTS)):
            with problems.gathering():
                window = self._window(period and parse_period(period), opening, closing)
        chosen = [e for table in TABLES for e in self._needed(table, window, journals)]
        pieces = self.open(chosen, problems)
        small = {
            piece: self._rows(piece) for piece in pieces if piece.usable and piece.table in ("zydm", "hl")
        }
        wordings = self._wordings(small, problems)
        self.surveyor.load([piece for piece in pieces if piece.usable and piece not in small], wordings)
        unread = [entry for entry in self.entries if entry not in chosen]
        return OpenedTables(self.name, self.settings, window, pieces, small, unread, wordings, self.surveyor)

    def _entries(self, table: str | None) -> list[SourceItem]:
        return [entry for entry in self.entries if entry.table == table]

    def _check_tables(self, problems: Problems, journals: Sequence[str] | None) -> None:
        named = [table for table, names in self.settings.tables.items() if names]
        missing = [table for table in TABLES if table in (*REQUIRED, *named) and not self._entries(table)]
        problems.add(
            *(NO_TABLE.format(source=self.name, table=t, meaning=TABLES[t].meaning) for t in missing)
        )
        if missing and (others := self._entries(None)):
            problems.add(OTHER_TABLES.format(names=_some(shown(entry.name) for entry in others)))
        if journals is not None:
            unknown = [name for name in journals if name not in self.journals]
            problems.add(*(NO_JOURNAL.format(source=self.name, name=shown(name)) for name in unknown))
            for table in JOURNALS:
                if table in REQUIRED and not any(entry.name in journals for entry in self._entries(table)):
                    problems.add(NOT_CHOSEN.format(table=table, meaning=TABLES[table].meaning))

    def _needed(self, table: str, window: Window | None, journals: Sequence[str] | None) -> list[SourceItem]:
        entries = self._entries(table)
        if table in SNAPSHOTS:
            days = [window.opening, window.closing] if window else []
            return [entry for entry in entries if not entry.day or entry.day in days]
        if table in JOURNALS and journals is not None:
            return [entry for entry in entries if entry.name in journals]
        if table in JOURNALS and window:
            # A later date in a name may be the day of the export, so only old pieces are passed over.
            return [e for e in entries if not e.span or e.span.last + STRAY_DAYS > window.opening] or entries
        if table == "khjbzl" and (days := [entry.span.last for entry in entries if entry.span]):
            day = min((day for day in days if window and day >= window.closing), default=max(days))
            return [entry for entry in entries if not entry.span or entry.span.last == day]
        return entries

    def open(self, entries: list[SourceItem], problems: Problems) -> list[TablePart]:
        has_code_table = bool(self._entries("zydm") or self.settings.summaries)
        for entry in entries:
            if entry not in self._pieces:
                with problems.gathering():
                    self._pieces[entry] = pieces_of(entry, self.settings, has_code_table)
                    for piece in self._pieces[entry]:
                        piece.number = next(self._numbers)
        return [piece for entry in entries for piece in self._pieces.get(entry, [])]

    def _rows(self, piece: TablePart) -> list[dict]:
        if piece not in self._small_tables:
            self._small_tables[piece] = []
            with piece.problems.gathering():
                for batch in parsed_batches(piece, self.settings, Vocabulary(self.settings, {})):
                    self._small_tables[piece] += batch.to_pylist()
        return self._small_tables[piece]

    def _wordings(self, small: dict[TablePart, list[dict]], problems: Problems) -> Vocabulary:
        names: dict[str, str] = {}
        plain = Vocabulary(self.settings, {})
        for row in (row for piece, rows in small.items() if piece.table == "zydm" for row in rows):
            code, name = row["zydm"], row["zymc"]
            first = names.setdefault(code, name)
            if plain.summary(first) != plain.summary(name) and not plain.summary(code):
                problems.add(TWO_MEANINGS.format(code=shown(code), first=shown(first), second=shown(name)))
        return Vocabulary(self.settings, names)

    @cached_property
    def _snapshot_days(self) -> dict[str, set[date]]:
        """From the tables' names, or else from their rq columns."""
        problems = Problems()
        days = {}
        for table in SNAPSHOTS:
            days[table] = {entry.day for entry in self._entries(table) if entry.day}
            pieces = self.open([entry for entry in self._entries(table) if not entry.day], problems)
            days[table] |= {piece.day for piece in pieces if piece.day}
            if dated := [piece for piece in pieces if piece.usable and not piece.day]:
                days[table] |= self.surveyor.days_of(table, dated, Vocabulary(self.settings, {}))
            if not days[table]:
                problems.add(*(line for piece in pieces for line in piece.problems.report()))
        problems.stop_if_any()
        return days

    def _window(self, period: str | None, opening: date | None, closing: date | None) -> Window:
        # A day with only one of its two tables still counts, so that it is reported and not passed over.
        days = sorted(set().union(*self._snapshot_days.values()))
        closing = closing or max((day for day in days if period in (None, f"{day:%Y-%m}")), default=None)
        if not closing:
            when = Text(f"{period or ''} ", f"in {period or self.name}")
            raise UserError(NO_SNAPSHOT.format(when=when, table="khzj/tgk", days=_some(map(str, days[::-1]))))
        opening = opening or _a_year_before(closing, days)
        if opening >= closing:
            raise UserError(BACKWARDS.format(opening=opening, closing=closing))
        lacking = [
            NO_SNAPSHOT.format(
                when=Text(f"{day} ", f"for {day}"), table=table, days=_some(map(str, sorted(has)[::-1]))
            )
            for table, has in self._snapshot_days.items()
            for day in (opening, closing)
            if day not in has
        ]
        if lacking:
            raise UserError(*lacking)
        return Window(opening=opening, closing=closing)


def _a_year_before(closing: date, days: list[date]) -> date:
    earlier = [day for day in days if day < closing]
    if not earlier:
        raise UserError(NO_EARLIER_SNAPSHOT.format(closing=closing))
    same_month = [day for day in earlier if (day.year + 1, day.month) == (closing.year, closing.month)]
    if same_month and closing.day >= 20:  # from one month's last trading day to another's
        return same_month[-1]
    return min(earlier, key=lambda day: abs((closing - day).days - 365))


def _some(names: Iterable[str], most: int = 30) -> str:
    listed = list(names)
    return (", ".join(listed[:most]) + ", …" * (len(listed) > most)) or "-"
