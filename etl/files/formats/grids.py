"""Tables from grids of text that are in memory: a workbook's sheets, or a web page's tables."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest

import numpy as np
import pyarrow as pa

from etl.files import cells, remarks
from etl.files.formats.header import HEAD_ROWS, NO_HEADER, check_width, first_row, named_columns, recognised
from etl.files.problems import Problems
from etl.files.sheet import BATCH_ROWS, FULL_SHEETS, Batch, Sheet
from segmentation.text import Text, UserError

HIDDEN = Text(
    "{name} 是隐藏的工作表，里面却有数据。需要这些行，请取消隐藏；不需要，请删除这张表。",
    "{name} is a hidden sheet that holds rows. Unhide it if they count, and delete it if they do not.",
)
_SIGNATURE = re.compile("(操作|制表|打印|复核|审核|经办)[人员]?")
_DEFAULT_TAB = re.compile(r"(sheet|page|table|工作表|续表?|第.{1,3}页)?", re.IGNORECASE)
_TAB_NUMBER = re.compile(r"[-_ (（]*((?<!\d)\d{1,3}|续\d*)?[)）]?$")


@dataclass
class Grid:
    """Every cell as text, titles and all."""

    columns: list[pa.Array]
    tab: str = ""  # a web page's tables have none
    is_hidden: bool = False
    has_bare_formulas: bool = False

    def __len__(self) -> int:
        return len(self.columns[0])

    def head(self) -> list[list[str]]:
        texts = (cells.as_text(column[:HEAD_ROWS]).to_pylist() for column in self.columns)
        return [list(row) for row in zip(*texts, strict=True)]


def grid_of(rows: Iterable[Sequence[str]], tab: str = "") -> Grid:
    return Grid(
        [cells.unwrapped(pa.array(texts, pa.string())) for texts in zip_longest(*rows, fillvalue="")], tab
    )


@dataclass
class _Table:
    """A header, and the grids that hold its rows, each with the position of its first."""

    header: list[str]
    sample: list[list[str]]
    titles: list[str]
    parts: list[tuple[Grid, int]] = field(default_factory=list)

    def fits(self, row: list[str]) -> bool:
        """Whether a row without a header could be this table's: it has figures in the same columns."""
        columns = zip_longest(row, self.header, *self.sample[:5], fillvalue="")
        return all(
            not cell
            or cell.lower() in cells.NOTHING
            or (_is_figure(cell) in map(_is_figure, filter(None, rest)) if any(rest) else bool(header))
            for cell, header, *rest in columns
        ) and 2 * len(row) > len(self.header)


def sheets_of(
    name: str, grids: Iterable[Grid], known: frozenset[str], notes: Sequence[str] = ()
) -> list[Sheet]:
    """A grid that runs on from the one before joins it. `notes` is the text outside the grids."""
    tables: list[_Table] = []
    hidden: list[tuple[Grid, list[str]]] = []
    asides: list[_Table] = []
    headless: list[tuple[Grid, int]] = []
    for grid in grids:
        check_width(name, len(grid.columns))
        if all(cells.is_empty(column).all() for column in grid.columns):
            continue
        head = grid.head()
        at, has_header = first_row(_named(name, grid), head, known)
        table = _Table(head[at], head[at + 1 :], _texts(head[:at]), [(grid, at + 1)])
        last = tables[-1] if tables else None
        is_header = bool(last and _trimmed(head[at]) == _trimmed(last.header))
        if grid.is_hidden:
            hidden += [(grid, head[at])] if len(grid) > at + has_header else []
        elif last and is_header and _runs_on(last, grid, repeats_header=True):
            last.parts += table.parts
            last.titles += table.titles
        elif last and not is_header and _continues(last, head[at], has_header, known):
            if _runs_on(last, grid, repeats_header=False):
                last.parts.append((grid, 0))
            else:
                tables.append(_Table(last.header, head, last.titles.copy(), [(grid, 0)]))
        elif _is_aside(grid, head, known):
            asides.append(table)
        else:
            tables.append(table)
            if not has_header:
                headless.append((grid, at))
    for grid, at in headless:
        # Beside a table, a few names with their values are no cause to stop.
        if len(headless) == len(tables) or len(grid.columns) > 2 or len(grid) > HEAD_ROWS:
            raise UserError(NO_HEADER.format(name=_named(name, grid), row=at + 1))
    for grid, row in hidden:
        if recognised(row, known) >= 2 or any(
            _trimmed(row) == _trimmed(t.header) or _continues(t, row, False, known) for t in tables
        ):
            raise UserError(HIDDEN.format(name=_named(name, grid)))

    # A cover, or the little tables that lay out a report's title and signatures, speak of the others.
    around = [*notes, *(text for aside in asides if tables for text in _texts(aside.parts[0][0].head()))]
    if len(tables) > 1:  # there is no telling whose rows they count
        around = [text for text in around if remarks.stated_count(text) is None or remarks.large_unit(text)]
    tables = tables or asides
    sheets = [
        _sheet(name if len(tables) == 1 else f"{name} [{table.parts[0][0].tab or number}]", table, around)
        for number, table in enumerate(tables, start=1)
    ]
    for sheet in sheets:
        sheet.family = [other for other in sheets if other.headers == sheet.headers]
    return sheets


def _continues(table: _Table, row: list[str], has_header: bool, known: frozenset[str]) -> bool:
    """Whether a grid that starts with this row is more of the table, without its header."""
    if remarks.TOTAL.search(row[0]):
        return 1 < len(row) <= len(table.header)
    if remarks.COUNT.search(row[0]):
        return len(table.parts[-1][0]) in FULL_SHEETS
    has_figures = any(map(_is_figure, _texts(table.sample)))
    is_full = len(table.parts[-1][0]) in FULL_SHEETS and recognised(row, known) < 2
    is_data = not has_header or is_full or (has_figures and any(map(_is_figure, row)))
    return is_data and not remarks.LABEL.search(row[0]) and table.fits(row)


def _runs_on(table: _Table, grid: Grid, repeats_header: bool) -> bool:
    """A tab with a name of its own, such as a day or a branch, is a table of its own."""
    before = table.parts[-1][0]
    stem, stem_before = (_TAB_NUMBER.sub("", part.tab, count=1) for part in (grid, before))
    is_nameless = stem == stem_before or bool(_DEFAULT_TAB.fullmatch(stem))
    return not grid.tab or (is_nameless and (len(before) in FULL_SHEETS or not repeats_header))


def _is_aside(grid: Grid, head: list[list[str]], known: frozenset[str]) -> bool:
    rows = [_texts([row]) for row in head if any(row)]
    if len(grid) > HEAD_ROWS or any(recognised(row, known) for row in rows):
        return False
    return all(
        (len(row) == 1 and not _is_figure(row[0]))
        or any(map(remarks.LABEL.search, row))
        or all(map(remarks.NOTE.search, row))
        or (len(rows) == 1 and _SIGNATURE.fullmatch(row[0]))
        for row in rows
    )


def _sheet(name: str, table: _Table, around: list[str]) -> Sheet:
    """The rows of a table that runs on are numbered through."""
    grids = [grid for grid, _ in table.parts]
    width = max(len(grid.columns) for grid in grids)
    starts = np.cumsum([0, *map(len, grids)])
    rows = np.concatenate(
        [np.arange(at, len(grid)) + start + 1 for (grid, at), start in zip(table.parts, starts, strict=False)]
    )

    def column(position: int) -> pa.Array:
        return pa.concat_arrays(
            [
                (grid.columns[position] if position < len(grid.columns) else pa.repeat("", len(grid)))[at:]
                for grid, at in table.parts
            ]
        )

    headers = named_columns(table.header, table.sample)
    columns = remarks.with_labels_first([column(position) for position in range(max(width, len(headers)))])

    def read(positions: Sequence[int], _: Problems) -> Iterator[Batch]:
        for start in range(0, len(rows), BATCH_ROWS):
            part = slice(start, start + BATCH_ROWS)
            yield Batch(rows[part], [columns[position][part] for position in positions])

    return Sheet(
        name,
        headers,
        read,
        grids[0].tab,
        [*table.titles, *around],
        spare=len(columns) - len(headers),
        full_at=tuple(int(starts[-2]) + full for full in FULL_SHEETS),
        has_bare_formulas=any(grid.has_bare_formulas for grid in grids),
    )


def _named(name: str, grid: Grid) -> str:
    return f"{name} [{grid.tab}]" if grid.tab else name


def _texts(rows: list[list[str]]) -> list[str]:
    return [cell for row in rows for cell in row if cell]


def _trimmed(row: list[str]) -> str:
    return "\t".join(row).rstrip("\t")


def _is_figure(cell: str) -> bool:
    return bool(remarks.FIGURE.fullmatch(cell))
