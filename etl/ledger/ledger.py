"""A source of the counter's tables, beside the book: from a period to its khxfzl."""

from collections.abc import Callable, Sequence
from contextlib import closing as closed_after
from datetime import date, timedelta
from functools import partial

from etl.book import Book
from etl.files.problems import Problems, shown
from etl.khxfzl import Khxfzl, Window
from etl.ledger.build import LostZeros, NeedsEarlierRows, build_khxfzl
from etl.ledger.checks.bad_rows import find_bad_rows
from etl.ledger.checks.codes import unknown_codes
from etl.ledger.extras.finding import Keyed, further_tables, tables_of
from etl.ledger.months.customer_list import CustomerList
from etl.ledger.months.loading import Loading, Request
from etl.ledger.months.lookups import Lookups
from etl.ledger.months.shelf import DamagedFile, Shelf
from etl.ledger.months.supply import Supply
from etl.ledger.months.window_rows import WindowRows
from etl.ledger.schema import DATING, JOURNALS, REQUIRED, SNAPSHOTS, TABLES
from etl.ledger.sources.engines import Engines
from etl.ledger.sources.inventory import SourceItem
from etl.ledger.sources.local import Local, OutOfMemory
from etl.ledger.sources.names import tables_named
from etl.ledger.sources.questions import ColumnQuestion, FileQuestion
from etl.ledger.sources.server import NeedsParsing, Server
from etl.ledger.window import choose_window, some
from etl.periods import parse_period
from etl.settings import Settings
from segmentation.text import Text, UserError

NO_TABLE = Text(
    "{source} 中没有 {table} 表（{meaning}）。若表名不同，"
    '请在设置的 [tables] 下写 {table} = "表名"（不含日期）。',
    "{source} has no table {table} ({meaning}). If it has another name, "
    'put {table} = "its name", without a date, under [tables] in the settings.',
)
OTHER_TABLES = Text("未能识别的有：{names}", "These were not recognised: {names}")
NO_JOURNAL = Text("{source} 中没有名为 {name} 的流水表。", "{source} has no journal named {name}.")
NOT_CHOSEN = Text(
    "请至少选择一张 {table} 表（{meaning}）。", "Choose at least one {table} table ({meaning})."
)
NO_SUCH_NAME = Text(
    "设置的 [tables] 把“{name}”列为 {table} 的一个名称，但数据源中没有这样的表。请改正或删去这个名称。",
    '[tables] in the settings gives "{name}" as a name of {table}, but the source has no such table. '
    "Mend the name or remove it.",
)
ALONE = Text(
    "{source} 只有一张表，还缺 {tables}。请把各表放在同一个文件夹里，一起提供。",
    "{source} is only one table, and {tables} are needed too: give all the tables together, in a folder.",
)
NOTHING = Text(
    "{source} 中没有任何认识的表。请检查路径，或在设置的 [tables] 下写明表名。",
    "{source} has no table that antseg knows. Check the path, or name the tables under [tables] in the "
    "settings.",
)
NO_CLOSING = Text(
    "{name} 有 {day} 的记录，但数据源中没有快照，已保存的最后一个快照是 {closing}。"
    "请加入该月末的 khzj 和 tgk。",
    "{name} has rows of {day}, but the source has no snapshot and the last stored one is of {closing}. "
    "Add khzj and tgk for that month's end.",
)


class Ledger:
    def __init__(
        self, name: str, items: list[SourceItem], server: Server | None, settings: Settings, book: Book
    ) -> None:
        self.name, self.settings, self.book = name, settings, book
        self.engines = Engines(Local(settings), server)
        self.shelf = Shelf(book, self.engines.local)
        self._alike = partial(Ledger, name, items, server, settings, book)
        self.supply = Supply(list(items), self.engines, settings, book)
        self.lookups = Lookups(self.supply)
        self._revised: set[tuple[str, date]] = set()  # each table's days that the book now has otherwise
        self._read: set[str] = set()
        self._reach: Window | None = None
        self.customer_digits = settings.ledger.customer_digits
        self._padded: list[str] = []
        self._looks_back = False
        self._listed: CustomerList | None = None
        self._further = further_tables(self.supply.items, settings)
        self.supply.claim(item for items in self._further.values() for item in items)

    def close(self) -> None:
        self.engines.local.close()

    @property
    def journals(self) -> list[str]:
        return list(dict.fromkeys(item.name for table in JOURNALS for item in self.supply.items_of(table)))

    @property
    def snapshots(self) -> list[date]:
        return sorted(set.intersection(*self._snapshot_days().values()))

    @property
    def last_supplied(self) -> date | None:
        return max(self._supplied_days(*DATING), default=None)

    def _supplied_days(self, *tables: str) -> set[date]:
        try:
            return {
                day for table in tables for days in self.supply.snapshot_days[table].values() for day in days
            }
        except NeedsParsing:
            self.engines.stream()
            return self._supplied_days(*tables)

    def _snapshot_days(self) -> dict[str, set[date]]:
        stored = {table: set(map(date.fromisoformat, self.book.keys(table))) for table in DATING}
        return {table: stored[table] | self._supplied_days(table) for table in DATING}

    def window(self, period: str | None, opening: date | None = None, closing: date | None = None) -> Window:
        supplied = self._supplied_days(*DATING)
        return choose_window(
            supplied, self._snapshot_days(), period and parse_period(period), opening, closing
        )

    def has_revised(self, first: date, last: date) -> bool:
        """Whether the builds so far have changed what the book holds from one snapshot to another."""
        return any(
            first < day <= last or (day == first and table in SNAPSHOTS) for table, day in self._revised
        )

    def expect(self, periods: Sequence[str]) -> None:
        """These months will be built, so the first build reads for them all."""
        with Problems().gathering():  # the build of the month at fault will say what is wrong
            windows = list(map(self.window, periods))
            self._reach = Window(
                opening=min(w.opening for w in windows), closing=max(w.closing for w in windows)
            )

    def add_last_year(self, period: str | None) -> None:
        """Begin an empty book with the month that ends where the window begins, to compare with a year ago.

        It is reconciled by itself, and left out if anything is wrong with it: the window does not need it.
        """
        if self.book.pages:
            return
        with Problems().gathering():
            last = self.window(period).opening
            if before := [day for day in self._supplied_days("khzj") if 20 < (last - day).days < 40]:
                items = (item for table in JOURNALS for item in self.supply.items_of(table))
                journals = [item.name for item in items if not item.span or item.span.first <= last]
                with closed_after(self._alike()) as alone:
                    alone.build(opening=min(before), closing=last, journals=journals)
                self._read |= alone._read

    def build(
        self,
        period: str | None = None,
        *,
        opening: date | None = None,
        closing: date | None = None,
        journals: Sequence[str] | None = None,
        as_stored: bool = False,
    ) -> Khxfzl:
        return self.persisting(lambda: self._build(period, opening, closing, journals, as_stored))

    def persisting[Result](self, attempt: Callable[[], Result]) -> Result:
        """Begin again whenever an attempt shows how it should have read. A failure leaves the book alone."""
        pages = dict(self.book.pages)
        while True:
            try:
                return attempt()
            except UserError as error:
                if not isinstance(error, OutOfMemory) or self.engines.local.threads == 1:
                    self.book.pages = pages
                    raise
                self.engines.local.halve_threads()
            except NeedsParsing:
                self.engines.stream()
                self.supply.forget_marks()
            except LostZeros as lost:
                self.customer_digits, self._padded = lost.digits, lost.parts
            except NeedsEarlierRows:
                self._looks_back = True
            except DamagedFile:
                pass  # its month is now read again, or asked for
            self.book.pages = dict(pages)

    def _build(
        self,
        period: str | None,
        opening: date | None,
        closing: date | None,
        journals: Sequence[str] | None,
        as_stored: bool,
    ) -> Khxfzl:
        problems = Problems()
        found = self.prepare(problems, period, opening, closing, journals, as_stored)
        lines = [*problems.report(), *(question.text for question in self.questions)]
        if lines := [*lines, *(unknown_codes(found[0]) if found else ())]:
            raise UserError(*lines)
        assert found
        rows, listed = found
        if rows.products.could_reach_further:
            raise NeedsEarlierRows
        rows.loading.finish()
        read = self._read | {
            key[:7] for _, key in rows.loading.revisions if key != str(rows.loading.request.window.opening)
        }
        khxfzl = build_khxfzl(rows, listed, self.name, read)
        if rows.window.closing == rows.loading.request.window.closing and not as_stored:
            listed.store()
        self._listed = listed
        self._revised |= rows.loading.revised
        self._read = read if self.book.writable else set()
        return khxfzl

    def extra_tables(self) -> dict[str, Keyed]:
        assert self._listed
        sheets = [(part.sheet, part.positions["khh"]) for part in self._listed.parts]
        return tables_of(self.settings, Keyed(sheets, is_list=True), self._further, self._listed.closing)

    @property
    def questions(self) -> list[ColumnQuestion | FileQuestion]:
        files = [] if self.missing_tables else self.supply.file_questions
        return [*files, *self.supply.column_questions.values()]

    @property
    def missing_tables(self) -> list[str]:
        named = [table for table, names in self.settings.tables.items() if names]
        return [
            t
            for t in TABLES
            if t in (*REQUIRED, *named) and not (self.supply.items_of(t) or self.book.keys(t))
        ]

    def prepare(
        self,
        problems: Problems,
        period: str | None = None,
        opening: date | None = None,
        closing: date | None = None,
        journals: Sequence[str] | None = None,
        as_stored: bool = False,
    ) -> tuple[WindowRows, CustomerList] | None:
        """Whatever can be read, so that one report can hold every problem. None if there is no window."""
        self.shelf.forget_drafts()
        self._check_tables(problems, journals)
        window = None
        if not set(DATING) & set(self.missing_tables):
            # Snapshots that cannot be read have no days, and then that is the thing to say.
            has_days = all(self._snapshot_days().values()) or not self.supply.problems()
            with (problems if has_days else Problems()).gathering():
                window = self.window(period, opening, closing)
        if window is None:
            self.supply.parts(items[-1] for table in TABLES if (items := self.supply.items_of(table)))
            problems.add(*self.supply.problems())
            return None

        reach = self._reach
        if not (reach and reach.opening <= window.opening and window.closing <= reach.closing):
            reach = window
        ends = (window.opening, window.closing)
        request = Request(reach, ends, journals, self.customer_digits, self._padded, self._looks_back)
        loading = Loading(request, self.supply, self.shelf, self.lookups.summary_names(problems))
        loading.prepare(problems)
        as_of = None if as_stored else self.last_supplied or window.closing
        rows = WindowRows(window, loading, self.lookups, as_of, window.closing)
        listed = CustomerList(self.supply, self.shelf, window.closing, self.customer_digits)
        listed.read(as_of, problems)
        rows.rates  # noqa: B018  (working them out reports the bad ones)
        find_bad_rows(rows, problems)
        if not (period or closing or self.last_supplied):
            self._check_closing(loading, problems)
        problems.add(*self.supply.problems())
        return rows, listed

    def _check_closing(self, loading: Loading, problems: Problems) -> None:
        closing = loading.request.window.closing
        for name, reach in (pair for table in JOURNALS for pair in loading.supplied[table].reach.items()):
            if reach.last > closing + timedelta(10):
                problems.add(NO_CLOSING.format(name=name, day=reach.last, closing=closing))
                return

    def _unmatched(self, table: str, names: list[str]) -> list[str]:
        def is_found(name: str) -> bool:
            alone = Settings(tables={table: name})
            items = self.supply.items_of(table)
            stems = (
                (stem, item)
                for item in items
                for stem in (item.stem, item.name, item.stem.rpartition(".")[2])
            )
            return any(table in tables_named(stem, alone, loosely=bool(item.file)) for stem, item in stems)

        return [name for name in names if name not in ("", table) and not is_found(name)]

    def _check_tables(self, problems: Problems, journals: Sequence[str] | None) -> None:
        missing = self.missing_tables
        if missing and len({item.name for item in self.supply.items}) == 1 and self.supply.items[0].file:
            problems.add(ALONE.format(source=self.name, tables=", ".join(missing)))
            return
        problems.add(
            *(NO_TABLE.format(source=self.name, table=t, meaning=TABLES[t].meaning) for t in missing)
        )
        for table, names in self.settings.tables.items():
            # A later month may well lack one of them, such as a table of history.
            if isinstance(names, list) and self.supply.items_of(table) and not self.book.keys(table):
                problems.add(
                    *(NO_SUCH_NAME.format(name=shown(n), table=table) for n in self._unmatched(table, names))
                )
        if not missing and not any(map(self.supply.items_of, TABLES)):
            problems.add(NOTHING.format(source=self.name))
        if problems and (others := self.supply.items_of(None)):
            problems.add(OTHER_TABLES.format(names=some(shown(item.name) for item in others)))
        if journals is not None:
            unknown = [name for name in journals if name not in self.journals]
            problems.add(*(NO_JOURNAL.format(source=self.name, name=shown(name)) for name in unknown))
            for table in JOURNALS:
                if table in REQUIRED and not any(
                    item.name in journals for item in self.supply.items_of(table)
                ):
                    problems.add(NOT_CHOSEN.format(table=table, meaning=TABLES[table].meaning))
