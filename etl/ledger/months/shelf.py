"""The book's months as the ledger uses them: their records, and their entries as SQL."""

import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from pathlib import Path

from etl.book import Book, Page, file_checksum
from etl.files.problems import SourceFailed
from etl.khxfzl import Window
from etl.ledger.months.entries import ADDITIVE, TABLE_OF, by_month
from etl.ledger.months.records import Month, Tally, key_of
from etl.ledger.queries import union_all
from etl.ledger.schema import SNAPSHOTS
from etl.ledger.sources.local import DUCKDB, Local, OutOfMemory
from segmentation.text import Text

NOT_WRITTEN = Text(
    "无法写入 {folder}。已有的运行未被改动。请检查磁盘空间和文件夹权限。",
    "Cannot write to {folder}. Earlier runs were not changed. Check the disk's free space and the folder's "
    "permissions.",
)
# Codes have a dictionary. Trying one for customers and amounts would take a sixth of the time to write.
PARQUET = "FORMAT parquet, COMPRESSION lz4_raw, DICTIONARY_SIZE_LIMIT 500, WRITE_BLOOM_FILTER false"
WHOLE = " by month"  # after an entry's name: its sums over the whole month, which most windows can use


class DamagedFile(Exception):
    """One of the book's files is not as it was written. Its month no longer `seems_intact`."""


class Shelf:
    def __init__(self, book: Book, local: Local) -> None:
        self.book, self.local = book, local
        self._parsed: dict[str, Month] = {}  # by their JSON, so that a book can be rolled back
        self._intact: dict[str, bool] = {}
        self._drafts: dict[tuple[str, str], Month | None] = {}  # not in the book, or not yet
        self._unsaved: dict[tuple[str, str], Mapping[str, str]] = {}

    def forget_drafts(self) -> None:
        self._drafts.clear()
        self._unsaved.clear()

    def keys(self, table: str, window: Window | None = None, back_to: date | None = None) -> list[str]:
        """All that it has, or a window's two snapshots, or its months and those since `back_to`."""
        drafts = {key: month for (own, key), month in self._drafts.items() if own == table}
        keys = sorted(key for key in {*self.book.keys(table), *drafts} if drafts.get(key, True))
        if window is None:
            return keys
        first, last = key_of(table, back_to or window.first_day), key_of(table, window.closing)
        ends = (window.opening.isoformat(), last)
        return [key for key in keys if (key in ends if table in SNAPSHOTS else first <= key <= last)]

    def month(self, table: str, key: str) -> Month | None:
        if (table, key) in self._drafts:
            return self._drafts[table, key]
        if not (page := self.book.pages.get(f"{table}/{key}")):
            return None
        if page.facts not in self._parsed:
            self._parsed[page.facts] = self.book.read(Month, f"{table}/{key}")
        return self._parsed[page.facts]

    def months(self, table: str, window: Window, back_to: date | None = None) -> dict[str, Month]:
        return {key: month for key in self.keys(table, window, back_to) if (month := self.month(table, key))}

    def tallies(self, table: str, window: Window) -> list[Tally]:
        tallies = (tally for month in self.months(table, window).values() for tally in month.tallies)
        return [tally for tally in tallies if table in SNAPSHOTS or window.holds(tally.rq)]

    def seems_intact(self, files: Iterable[str]) -> bool:
        """A file's content is verified only when it is used."""
        return all(self._intact.get(file, self._path(file).exists()) for file in files)

    def _path(self, file: str) -> Path:
        return Path(self.book.folder or "", file)

    def draft(self, table: str, key: str, month: Month | None) -> None:
        """What a month is to become. None takes it out."""
        self._drafts[table, key] = month

    def fill(self, table: str, key: str, entries: Mapping[str, str], kept: Collection[date]) -> None:
        """Give a draft its entries: these new ones, and the stored ones of the `kept` days."""
        name, month = f"{table}/{key}", self._drafts[table, key]
        if kept:
            days = DUCKDB.literal(kept)
            stored, checksums = self.book.pages[name].files, self.book.read(Month, name).checksums
            entries = {
                entry: union_all(
                    [
                        f"{self.scan({file: checksums[file]})} WHERE rq IN {days}",
                        *filter(None, [entries.get(entry)]),
                    ]
                )
                for entry, file in stored.items()
                if not entry.endswith(WHOLE)
            }
        if not self.book.writable:
            self._unsaved[table, key] = entries
            return
        del self._drafts[table, key]
        if month is None:
            del self.book.pages[name]
            return
        files, month.checksums = self.write(f"{table}-{key}", entries)
        queries = {
            entry + WHOLE: by_month(self.local, self.scan({file: month.checksums[file]}))
            for entry, file in files.items()
            if entry in ADDITIVE
        }
        sums, checksums = self.write(f"{table}-{key}", queries)
        files, month.checksums = files | sums, month.checksums | checksums
        self.book.pages[name] = Page(facts := month.model_dump_json(), files)
        self._parsed[facts] = month

    def write(self, label: str, queries: Mapping[str, str]) -> tuple[dict[str, str], dict[str, int | None]]:
        """Each query's rows as a file of the book: the files' names, and their checksums."""
        try:
            paths = {name: self.book.new_file(label) for name in queries}
            for name, path in paths.items():
                self.local.run(f"COPY ({queries[name]}) TO {DUCKDB.literal(str(path))} ({PARQUET})")
                with path.open("r+b") as file:
                    os.fsync(file.fileno())  # on disk before the catalogue names it
        except OutOfMemory:
            raise
        except OSError, SourceFailed:
            raise SourceFailed(NOT_WRITTEN.format(folder=self.book.folder)) from None
        self._intact |= {path.name: True for path in paths.values()}
        return {name: path.name for name, path in paths.items()}, {
            p.name: file_checksum(p) for p in paths.values()
        }

    def is_verified(self, files: Mapping[str, int | None]) -> bool:
        """Whether these files, each given with its checksum, are as they were written."""
        unverified = [file for file in files if file not in self._intact]
        with ThreadPoolExecutor(self.local.threads) as pool:
            for file, found in zip(
                unverified, pool.map(file_checksum, map(self._path, unverified)), strict=True
            ):
                self._intact[file] = found == files[file]
        return self.seems_intact(files)

    def scan(self, files: Mapping[str, int | None]) -> str:
        if not self.is_verified(files):
            raise DamagedFile
        # A name is taken for a pattern, and a home's may have brackets.
        folder = "".join(f"[{c}]" if c in "[*?" else c for c in self._path("").resolve().as_posix())
        paths = ", ".join(DUCKDB.literal(f"{folder}/{file}") for file in files)
        return f"SELECT * FROM read_parquet([{paths}], hive_partitioning = false)"

    def entries(self, entry: str, keys: Sequence[str], cuts: Collection[date] = ()) -> str | None:
        """The entries of these months. None of them stands for days on both sides of a cut."""
        table, files, selects = TABLE_OF[entry], {}, []
        for key in keys:
            if (table, key) in self._unsaved:
                selects.append(self._unsaved[table, key][entry])
            elif month := self.month(table, key):
                stored = self.book.pages[f"{table}/{key}"].files
                is_cut = any(min(month.marks) <= cut < max(month.marks) for cut in cuts)
                file = stored[entry] if is_cut else stored.get(entry + WHOLE, stored[entry])
                files[file] = month.checksums[file]
        return union_all([*selects, *([self.scan(files)] if files else [])]) or None
