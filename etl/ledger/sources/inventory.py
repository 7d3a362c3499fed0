"""Finding the counter system's tables by name, and their columns by header."""

import calendar
import re
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import date
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from etl.files.formats import ENDINGS, open_sheets, tab_names
from etl.files.problems import Problems, shown
from etl.files.sheet import Sheet, header_key
from etl.ledger.schema import COLUMNS, SNAPSHOTS, TABLES, usual_headers
from etl.settings import Settings
from segmentation.text import Text, UserError

NO_COLUMN = Text(
    "{name} 缺少 {column} 列（{meaning}）。它的列有：{headers}。若列名不同，"
    "请在设置的 [columns.{table}] 下写 "
    '{first} = "列名"。',
    "{name} has no column {column} ({meaning}). It has: {headers}. If the column has another name, "
    'put {first} = "its name" under [columns.{table}] in the settings.',
)
NO_DAY = Text(
    "也可以把日期写在表名里，如 {table}20041231。", " Or put the day in its name, as in {table}20041231."
)
NO_MAPPED_COLUMN = Text(
    "{name} 没有设置中 [columns.{table}] {column} 所指的“{header}”列。它的列有：{headers}。",
    '{name} has no column "{header}", which {column} under [columns.{table}] names. It has: {headers}.',
)
UNKNOWN_COLUMN = Text(
    "设置的 [columns.{table}] 中没有 {column} 这一项，可用的有：{known}。",
    "[columns.{table}] in the settings has no key {column}. Its keys are: {known}.",
)
NOT_YUAN = Text(
    "{name} 注明了“{note}”。金额必须以元为单位，请重新导出。",
    '{name} says "{note}". Amounts must be in yuan: export it again.',
)


class Span(NamedTuple):
    """The days that a name such as zjbd2004 or khzj20041231 stands for."""

    first: date
    last: date


@dataclass(eq=False)
class SourceItem:
    """A file, sheet or database table. It is opened only when it is needed."""

    name: str
    table: str | None  # ours, if the name is one that we know
    span: Span | None
    open: Callable[[], list[Sheet]]
    shares_connection: bool = False  # and so cannot be read beside another

    @property
    def day(self) -> date | None:
        return self.span.first if self.span and self.span.first == self.span.last else None


@dataclass(eq=False)
class TablePart:
    """A table's rows from one place, with our columns matched to its headers."""

    entry: SourceItem
    table: str
    sheet: Sheet
    positions: dict[str, int] = field(default_factory=dict)
    day: date | None = None  # of all its rows, where only its name gives one
    problems: Problems = field(default_factory=Problems)
    missing: list[str] = field(default_factory=list)  # columns that it cannot be read without
    usable: bool = False
    number: int = 0

    def header(self, column: str) -> str:
        return self.sheet.headers[self.positions[column]] if column in self.positions else column


_STAMP = re.compile(
    r"(?<!\d)((?:19|20)\d\d)(?:(\d\d)(?:(\d\d)(?:\d{6})?)?|[-_.年](\d\d?)(?:[-_.月](\d\d?))?)?(?!\d)[年月日]?"
)


def span_in(name: str) -> Span | None:
    spans = []
    for found in _STAMP.finditer(name):
        year, month, day = int(found[1]), int(found[2] or found[4] or 0), int(found[3] or found[5] or 0)
        try:
            last = date(year, month or 12, day or calendar.monthrange(year, month or 12)[1])
            spans.append(Span(date(year, month or 1, day or 1), last))
        except ValueError:
            continue
    return Span(min(spans).first, max(span.last for span in spans)) if spans else None


def table_named(name: str, settings: Settings, loosely: bool) -> str | None:
    """Our table that `name` stands for.

    People add words to a file's name, so files match `loosely`. In a database, zjbd_tmp is not zjbd.
    """
    text = unicodedata.normalize("NFKC", name).casefold()
    if re.search(r"(?<![a-z])(bak|backup|old|tmp)(?![a-z])|备份|作废", text):
        loosely = False
    matches = []
    for table, spec in TABLES.items():
        own = settings.tables.get(table)  # type: ignore[call-overload]
        for stem in [own] if isinstance(own, str) else [table, *spec.names.split()] if own is None else own:
            stem = re.escape(unicodedata.normalize("NFKC", stem).casefold())
            pattern = rf"(?<![a-z]){stem}(?![a-z])" if loosely else rf"^{stem}(?=[-_. 年月日\d]*$)"
            if stem and (found := re.search(pattern, text)):
                matches.append((own is not None, found.end(), len(stem), table))
    return max(matches)[-1] if matches else None


def database_entry(name: str, open: Callable[[str], list[Sheet]], settings: Settings) -> SourceItem:
    table = table_named(name, settings, loosely=False)
    return SourceItem(name, table, span_in(name), partial(open, name), shares_connection=True)


def file_entries(path: Path, settings: Settings) -> list[SourceItem]:
    """The tables of a workbook, or of the files in a folder."""
    known = known_headers(settings)
    entries = []
    for file in sorted(_files(path, settings)) if path.is_dir() else [path]:
        relative = file.relative_to(path) if path.is_dir() else Path(file.name)
        name, stem = relative.as_posix(), relative.with_suffix("").as_posix()
        sheets = cache(partial(open_sheets, file, name, known))
        span = span_in(file.stem) or span_in(stem)
        readable = file.suffix.lower() in ENDINGS
        table = table_named(stem, settings, loosely=True) if readable else None
        tabs = {
            tab: table_named(tab, settings, loosely=True) for tab in (tab_names(file) if readable else [])
        }
        if table and set(tabs.values()) <= {table, None} and not (table in SNAPSHOTS and _dated(tabs)):
            entries.append(SourceItem(name, table, span, sheets))
        elif table or any(tabs.values()):
            entries += [
                SourceItem(
                    f"{name} [{tab}]",
                    own or (span_in(tab) and table),
                    span_in(tab) or span,
                    partial(_tab, sheets, tab),
                )
                for tab, own in tabs.items()
            ]
        else:
            entries.append(SourceItem(name, None, span, sheets))
    return entries


def _dated(tabs: dict[str, str | None]) -> bool:
    return any(map(span_in, tabs))


def _tab(sheets: Callable[[], list[Sheet]], tab: str) -> list[Sheet]:
    return [sheet for sheet in sheets() if sheet.tab == tab]


def _files(folder: Path, settings: Settings) -> Iterator[Path]:
    """Subfolders count if they are named after a date or a table: 2004/zjbd.csv, zjbd/part-0.parquet."""
    for path in folder.iterdir():
        if path.name.startswith((".", "~$", "_")):  # hidden files, Excel's lock files, Spark's markers
            continue
        if not path.is_dir():
            yield path
        elif _STAMP.fullmatch(path.name) or table_named(path.stem, settings, loosely=False):
            yield from _files(path, settings)


def known_headers(settings: Settings) -> frozenset[str]:
    own = (header_key(header) for mapping in settings.columns.values() for header in mapping.values())
    return frozenset([*own, *(header for column in COLUMNS for header in usual_headers(column))])


def check_column_keys(settings: Settings) -> None:
    problems = [
        UNKNOWN_COLUMN.format(table=table, column=shown(column), known=", ".join(TABLES[table].columns))
        for table, mapping in settings.columns.items()
        for column in mapping
        if column not in [*TABLES[table].columns, *_UNUSED]
    ]
    if problems:
        raise UserError(*problems)


_UNUSED = ("yhs", "ghf", "cjje", "zqdm", "wtsl")  # usual columns that no figure needs


def match_columns(table: str, headers: list[str], settings: Settings) -> dict[str, int]:
    """Our columns' positions. In the settings, a header of "" switches a column off."""
    keys = [header_key(header) for header in headers]
    own = settings.columns.get(table, {})  # type: ignore[call-overload]
    taken = {header_key(header) for header in own.values()}
    positions = {}
    for column in TABLES[table].columns:
        usual = [header for header in usual_headers(column) if header not in taken]
        wanted = usual if column not in own else [header_key(own[column]), *usual] if own[column] else []
        if header := next((header for header in wanted if header in keys), None):
            positions[column] = keys.index(header)
    return positions


def pieces_of(entry: SourceItem, settings: Settings, has_code_table: bool) -> list[TablePart]:
    """One for each sheet. A workbook's cover and notes, which have none of our columns, are passed over."""
    assert entry.table
    pieces = [
        TablePart(entry, entry.table, sheet, match_columns(entry.table, sheet.headers, settings))
        for sheet in entry.open()
    ]
    pieces = [piece for piece in pieces if piece.positions] or pieces[:1]
    for piece in pieces:
        _settle_columns(piece, settings, has_code_table)
        piece.usable = not piece.problems
    return pieces


def _settle_columns(piece: TablePart, settings: Settings, has_code_table: bool) -> None:
    table, positions, span = piece.table, piece.positions, piece.entry.span
    about = {"name": piece.sheet.name, "table": table, "headers": ", ".join(map(shown, piece.sheet.headers))}
    if "rq" not in positions and span and "rq" in TABLES[table].columns:
        month_end = table in (*SNAPSHOTS, "hl") and span.first.month == span.last.month
        piece.day = span.last if month_end else piece.entry.day
    choices = TABLES[table].choices
    if table == "khqsfy":
        choices = [*choices[:-1], [["jyj" if settings.ledger.commission == "net" else "yj"]]]
    for ways in choices:
        if not any(all(c in positions or (c == "rq" and piece.day) for c in way) for way in ways):
            first = ways[0][0]
            piece.missing.append(first)
            column = " / ".join(" + ".join(way) for way in ways)
            message = NO_COLUMN + NO_DAY if first == "rq" else NO_COLUMN
            piece.problems.add(
                message.format(column=column, first=first, meaning=COLUMNS[first].meaning, **about)
            )
    for column, header in settings.columns.get(table, {}).items():  # type: ignore[call-overload]
        if header and column in TABLES[table].optional.split() and column not in positions:
            piece.problems.add(NO_MAPPED_COLUMN.format(column=column, header=shown(header), **about))
    for note in piece.sheet.titles:
        if re.search(r"单位.{0,6}[千万亿]元", note):
            piece.problems.add(NOT_YUAN.format(name=piece.sheet.name, note=shown(note)))

    # Of two ways to give a figure, one is kept, under the name that the SQL knows.
    if table == "khqsfy" and (net := positions.pop("jyj", None)) is not None and choices[-1] == [["jyj"]]:
        positions["yj"] = net
    if table == "zjbd":
        words = positions.pop("zymc", None)
        if words is not None and not ("zydm" in positions and has_code_table):
            positions["zydm"] = words
        if "fsje" in positions:
            positions.pop("srje", None)
            positions.pop("fcje", None)
