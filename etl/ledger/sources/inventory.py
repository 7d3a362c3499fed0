"""All that a source holds: each file, sheet or database table, and what it is taken for."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

from etl.files.folder import InputFile, list_files
from etl.files.formats import open_sheets, tab_names
from etl.files.sheet import Sheet, header_key
from etl.ledger.schema import COLUMNS, SNAPSHOTS, TABLES, usual_headers
from etl.ledger.sources.names import Span, is_backup, series_of, span_in, tables_named
from etl.settings import IGNORE, Settings
from segmentation.text import Text

if TYPE_CHECKING:
    from etl.ledger.sources.streaming import StreamedTable

IGNORED = Text("未读取：设置中说明不用", "not read: the settings say to ignore it")
BACKUP = Text("未读取：名称表明是备份", "not read: its name marks it as a backup")
NO_TABLE = Text("未读取：不是表格", "not read: not a table")


@dataclass(eq=False)
class SourceItem:
    """A file, sheet or database table. It is opened only when it is needed."""

    name: str
    stem: str  # without a file's ending
    table: str | None  # ours or a statement, if the name is one that we know
    span: Span | None
    open: Callable[[], list[Sheet]]
    file: InputFile | None = None  # None in a database
    streamed: StreamedTable | None = None  # a database's table, of which some days can be asked for
    set_aside: Text | None = None  # the rule by which it is not read
    stands_in: bool = False  # it is a statement, read as a table that the source lacks

    @property
    def day(self) -> date | None:
        return self.span.first if self.span and self.span.first == self.span.last else None

    @property
    def series(self) -> str:
        return series_of(self.stem)


def database_items(
    name: str, open: Callable[[], list[Sheet]], settings: Settings, streamed: StreamedTable | None = None
) -> list[SourceItem]:
    item = SourceItem(name, name, None, None, open, streamed=streamed)
    return _as_tables(item, tables_named(name, settings, loosely=False), name)


def file_items(path: Path, settings: Settings) -> list[SourceItem]:
    """The tables of a workbook or an archive, or of every file below a folder."""
    known = known_headers(settings)
    items = []
    for file in list_files(path):
        sheets = cache(partial(open_sheets, file, file.name, known, settings.encoding))
        item = SourceItem(file.name, file.stem, None, None, sheets, file)
        if not file.is_table:
            items.append(replace(item, set_aside=NO_TABLE))
            continue
        tables = tables_named(file.stem, settings, loosely=True)
        aside = IGNORE in tables or (is_backup(file.stem) and not tables and path.is_dir())
        tabs = {
            tab: tables_named(tab, settings, loosely=True)
            for tab in ([] if aside else tab_names(file, settings.encoding))
        }
        names = file.stem.rpartition("/")[2], file.stem
        by_day = set(tables) & set(SNAPSHOTS) and any(map(span_in, tabs))
        if not by_day and all(own in (tables, []) and not is_backup(tab) for tab, own in tabs.items()):
            items += _as_tables(item, tables, *names)
            continue
        for tab, own in tabs.items():
            sheet = replace(item, name=f"{file.name} [{tab}]", stem=tab, open=partial(_tab, sheets, tab))
            items += _as_tables(
                sheet, own or (tables if span_in(tab) and not is_backup(tab) else []), tab, *names
            )
    return items


def _as_tables(item: SourceItem, tables: list[str], *names: str) -> list[SourceItem]:
    """The item once for each table that it is. Its days are in the first of `names` that has the finest."""
    if not tables or IGNORE in tables:
        return [replace(item, set_aside=IGNORED if tables else BACKUP if is_backup(item.stem) else None)]
    items = []
    for table in tables:
        spans = [span for name in names if (span := span_in(name, table in SNAPSHOTS))]
        span = next(
            (span for span in spans if (span.last - span.first).days < 364), spans[0] if spans else None
        )
        stands_in = len(tables) > 1 and table != "zjbd"
        items.append(replace(item, table=table, span=span, stands_in=stands_in))
    return items


def _tab(sheets: Callable[[], list[Sheet]], tab: str) -> list[Sheet]:
    return [sheet for sheet in sheets() if sheet.tab == tab]


def known_headers(settings: Settings) -> frozenset[str]:
    own = [header for table in TABLES for header in settings.columns.get(table, {}).values()]
    own += [header for table in TABLES for header in settings.headers.get(table, {})]
    return frozenset(
        [*map(header_key, own), *(header for column in COLUMNS for header in usual_headers(column))]
    )
