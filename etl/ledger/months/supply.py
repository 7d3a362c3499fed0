"""What a source supplies of each table: its parts, opened once, and the days that they have rows for."""

import zlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import date, timedelta
from functools import cached_property
from itertools import count

from pydantic import BaseModel

from etl.book import Book, Page
from etl.files import cells
from etl.files.ours import written_by_antseg
from etl.files.problems import Problems
from etl.ledger.months.changes import Supplied
from etl.ledger.schema import SNAPSHOTS, STAND_INS, TABLES
from etl.ledger.sources.engines import Days, Engines, Mark
from etl.ledger.sources.inventory import SourceItem
from etl.ledger.sources.names import LAST_DAY, STATEMENTS, Span
from etl.ledger.sources.parts import TablePart, parts_of
from etl.ledger.sources.questions import ColumnQuestion, FileQuestion, column_questions, file_questions
from etl.settings import Settings
from segmentation.text import Text

LATE = timedelta(10)  # how far a journal's rows may lie past the period in its name
SPARE_STATEMENT = Text(
    "未读取：其中的资金、费用和成交已有专门的表", "not read: its cash, fees and fills are in other tables"
)
OUR_OWN = Text("未读取：antseg 写出的文件", "not read: a file that antseg wrote")


class SeenFile(BaseModel):
    """A file as it was last read. While it is unchanged, it need not be parsed to know its days."""

    digest: str
    settings: str
    marks: dict[date, Mark]
    skipped: int


class Supply:
    def __init__(self, items: list[SourceItem], engines: Engines, settings: Settings, book: Book) -> None:
        self.engines, self.settings, self.book = engines, settings, book
        self.for_book = book.writable or bool(book.pages)
        self.items = items
        self.column_questions: dict[tuple[str, str], ColumnQuestion] = {}
        self.used: set[SourceItem] = set()
        self.skipped: dict[SourceItem, int] = {}  # rows that are not data
        self._parts: dict[SourceItem, list[TablePart]] = {}
        self._unopened = Problems()
        self._claimed: set[str] = set()
        self._marks: dict[tuple[SourceItem, str], dict[date, Mark]] = {}
        self._seen: dict[str, SeenFile] = {}
        self._numbers = count(1)
        self.codes_known = bool(
            self.items_of("zydm") or "zydm/all" in book.pages or any(map(str.isascii, settings.summaries))
        )
        self._add_stand_ins()
        for item in self.items_of(None):
            if item.file and written_by_antseg(item.file.path):
                item.set_aside = OUR_OWN

    def items_of(self, table: str | None) -> list[SourceItem]:
        return [item for item in self.items if item.table == table and not item.set_aside]

    def _add_stand_ins(self) -> None:
        taken = set()
        for table, statements in STAND_INS.items():
            for statement in [] if self.items_of(table) or table in self.settings.tables else statements:
                items = [replace(item, table=table, stands_in=True) for item in self.items_of(statement)]
                with Problems().gathering():
                    if items and not parts_of(items[-1], self.settings, self.codes_known)[0].missing:
                        self.items += items
                        taken.add(statement)
                        break
        self.items = [
            replace(item, table=None, set_aside=SPARE_STATEMENT) if item.table in STATEMENTS else item
            for item in self.items
            if item.table not in taken - TABLES.keys()
        ]

    @cached_property
    def file_questions(self) -> list[FileQuestion]:
        missing = [table for table in TABLES if not self.items_of(table)]
        asked = file_questions(self.items_of(None), missing, self.settings)
        return [question for question in asked if question.holds or question.name not in self._claimed]

    def claim(self, items: Iterable[SourceItem]) -> None:
        """These are read for their extra columns, so they are no strangers."""
        for item in items:
            self.used.add(item)
            self._claimed.add(item.name)

    @property
    def opened(self) -> list[TablePart]:
        return [part for parts in self._parts.values() for part in parts]

    def problems(self) -> list[Text]:
        return [*self._unopened.report(), *(line for part in self.opened for line in part.problems.report())]

    def parts(self, items: Iterable[SourceItem]) -> list[TablePart]:
        """The usable ones. What is wrong with the others is in `problems`."""
        items = list(items)
        for item in items:
            if item not in self._parts:
                self._parts[item] = []
                with self._unopened.gathering():
                    self._parts[item] = parts_of(item, self.settings, self.codes_known)
                    for part in self._parts[item]:
                        part.number = next(self._numbers)
                        for asked in (
                            column_questions(part, self.settings, self.engines) if part.usable else []
                        ):
                            self.column_questions.setdefault((asked.table, asked.header), asked)
        self.used.update(items)
        return [part for item in items for part in self._parts[item] if part.usable]

    def forget_marks(self) -> None:
        self._marks.clear()

    def read_ahead(self, items: Sequence[SourceItem]) -> None:
        """Files of every table together, so that no core waits for the last file of each."""
        new = [item for item in items if item.file and (item, "") not in self._marks]
        with ThreadPoolExecutor(self.engines.local.threads) as pool:
            digests = dict(zip(new, pool.map(self._recall, new), strict=True))
        unknown = [item for item in new if (item, "") not in self._marks]
        self._find_marks(unknown, None, self.for_book, "")
        for item in unknown:
            self.skipped[item] = sum(part.sheet.skipped for part in self._parts[item])
            self._remember(item, digests[item])

    def _page_name(self, item: SourceItem) -> str:
        return f"file/{item.table}/{item.name}"

    @cached_property
    def _reading_settings(self) -> str:
        """All that decides what a file's rows are, and whether there is anything to ask about it."""
        chosen = self.settings.model_dump_json(include={"columns", "headers", "encoding", "ledger"})
        return f"{zlib.crc32(chosen.encode())} {self.codes_known}"

    def _recall(self, item: SourceItem) -> str:
        """Take an unchanged file's marks from the book. Return its digest, if the book will want it."""
        assert item.file
        name = self._page_name(item)
        seen = self.book.read(SeenFile, name) if name in self.book.pages else None
        if not seen and not self.book.writable:
            return ""
        # Not by its size and times: on Windows a file can change and keep them all.
        digest = ""
        with self._unopened.gathering():
            digest = item.file.digest()
        if seen and (seen.digest, seen.settings) == (digest, self._reading_settings):
            self._marks[item, ""], self.skipped[item] = seen.marks, seen.skipped
            self.used.add(item)
        return digest

    def _remember(self, item: SourceItem, digest: str) -> None:
        assert item.file
        self._seen[self._page_name(item)] = SeenFile(
            digest=digest,
            settings=self._reading_settings,
            marks=self._marks[item, ""],
            skipped=self.skipped[item],
        )

    def note_files(self) -> None:
        """Put what is known of the files into the book, once they have proved sound."""
        self.book.pages |= {name: Page(seen.model_dump_json(), {}) for name, seen in self._seen.items()}

    def _find_marks(self, items: Sequence[SourceItem], days: Days, checksums: bool, asked: str) -> None:
        by_part = self.engines.marks(self.parts(items), days, checksums)
        for item in items:
            marks = self._marks[item, asked] = {}
            for part in self.parts([item]):
                if part.table in SNAPSHOTS and (named := part.day or item.day):
                    marks.setdefault(named, Mark(0, 0))  # an empty snapshot is a snapshot all the same
                for day, mark in by_part[part].items():
                    rows, checksum = marks.get(day, (0, 0))
                    marks[day] = Mark(rows + mark.rows, checksum + mark.checksum)

    def supplied(
        self, table: str, items: Sequence[SourceItem], days: Days, checksums: bool = True
    ) -> Supplied:
        """A file's every day, and at least these `days` of a database's table."""
        self.read_ahead(items)
        asked = repr((days, checksums))
        new = [item for item in items if not item.file and (item, asked) not in self._marks]
        self._find_marks(new, days, checksums and self.for_book, asked)
        found = Supplied(table, named={item.name: item.span for item in items})
        for item in items:
            for day, mark in self._marks[item, "" if item.file else asked].items():
                found.marks.setdefault(day, {})[item.name] = mark
        return found

    @cached_property
    def snapshot_days(self) -> dict[str, dict[SourceItem, Collection[date]]]:
        """From the names, or else from the rq columns."""
        found: dict[str, dict[SourceItem, Collection[date]]] = {table: {} for table in SNAPSHOTS}
        for table in SNAPSHOTS:
            for item in self.items_of(table):
                named = {item.day} if item.day else {part.day for part in self.parts([item])}
                days = [day for day in named if day]
                found[table][item] = (
                    days if None not in named else self.supplied(table, [item], None, False).marks
                )
        return found

    def journal_items(self, table: str, since: date, chosen: Collection[str] | None) -> list[SourceItem]:
        """Those that may have rows after `since`. A later date in a name may be the export's, so all do."""
        items = [item for item in self.items_of(table) if chosen is None or item.name in chosen]
        groups: dict[tuple[str, bool], list[tuple[Span, SourceItem]]] = defaultdict(list)
        for item in items:
            if span := item.span:
                groups[item.series, (span.last - span.first).days > 360].append((span, item))
        passed_over = set()
        for (_, is_year), group in groups.items():
            old = sorted((pair for pair in group if pair[0].last + LATE <= since), key=lambda pair: pair[0])
            # A file may be named after the first of its months, and 2001 may be a branch's code.
            is_claimed = any(since < span.last and span.first <= since + LATE for span, _ in group)
            if old and not self._has_later_rows(old[-1][1]):
                passed_over |= {item for _, item in (old if is_claimed or is_year else old[:-1])}
        return [item for item in items if item not in passed_over]

    def _has_later_rows(self, item: SourceItem) -> bool:
        """Whether its first rows show that the number in its name is no date."""
        assert item.span
        with Problems().gathering():
            for part in parts_of(item, self.settings, self.codes_known):
                if part.usable and not part.day:
                    [written], _ = self.engines.sample(part, [part.positions["rq"]])
                    days = cells.parse_dates(written, self.settings.ledger.date_order)[0].drop_null().unique()
                    return any(item.span.last + LATE < day < LAST_DAY for day in days.to_pylist())
        return True
