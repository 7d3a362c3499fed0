"""One worksheet, filled from the top down. It sizes its own columns and rows, and sets itself up to print."""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from xlsxwriter import Workbook
from xlsxwriter.chart import Chart
from xlsxwriter.format import Format
from xlsxwriter.worksheet import Worksheet

from dashboards.wording import written
from dashboards.workbook.styles import LOOKS, Role, Style, count_lines, text_width
from etl.files.writing import write_cell, write_rows
from segmentation.text import Language, Text

PADDING = 3.0  # column widths are in characters, heights in points
WIDEST = 48  # past this, prose takes two lines or more
WIDEST_HEADER = 20
PAGE_WIDTH = {"portrait": 96, "landscape": 141}  # of A4, at full size
PAGE_HEIGHT = {"portrait": 745, "landscape": 500}
NARROWEST_SHEET = 102
WIDEST_UPRIGHT = {"list": 110, "tables": 165}  # wider sheets print sideways
SMALLEST_PRINT = 0.55  # a sheet that would print smaller goes on to further pages across
ROW_HEIGHT = 19
FILTER_HEIGHT = 44  # so that the buttons, at the foot of a header, cover none of its words
LINE_HEIGHT = 1.4  # of the font's size
A4 = 9  # as Excel numbers paper sizes


class TableCell(NamedTuple):
    """A cell of a table. Plain words may stand in for one."""

    value: Any
    kind: str = "text"
    colour: str | None = None
    role: Role | None = None  # if not its row's


Row = Sequence[TableCell | Text | str]


class SheetWriter:
    """Rows and columns count from 1. Cells are kept until `write`, when the columns' widths are known."""

    def __init__(self, name: str, lang: Language, one_page: bool) -> None:
        self.name, self.lang = name, lang
        self.row = 1  # the next free one
        self.widths: dict[int, float] = defaultdict(float)
        self.heights: dict[int, float] = {}
        self.frozen = 0, 0  # the rows and columns that stay in view
        self._one_page = one_page
        self._cells: dict[int, dict[int, tuple[Any, Style]]] = defaultdict(dict)
        self._spans: dict[tuple[int, int], int] = {}  # from a row and column, to a last column
        self.printed: int | None = None  # how many columns, if not all
        self._wrapped: list[tuple[int, int | None, str, float]] = []  # row, column (None: all), text, size
        self._headings: list[int] = []
        self._listing: tuple[int, pa.Table, list[Style], float] | None = None  # under a row, at a height
        self._charts: list[tuple[Callable[[Workbook], Chart], range]] = []

    def paragraph(self, text: Text, role: Role = "note") -> None:
        """Words across the whole width of the sheet."""
        self.put(self.row, 1, text, Style(role, "prose"))
        self._wrapped.append((self.row, None, text(self.lang), LOOKS[role].size))
        self.row += 1

    def heading(self, text: Text, role: Role = "heading") -> None:
        self.gap()
        self._headings.append(self.row)
        self.paragraph(text, role)

    def gap(self) -> None:
        self.heights[self.row] = 9
        self.row += 1

    def table(self, headers: Row, rows: Sequence[Row], total: bool = False, frozen: int | None = None) -> int:
        """Return the header's row. With `frozen`, the header and that many columns stay in view."""
        top = self.row
        kinds = [_entry(item).kind for item in (rows[0] if rows else headers)]
        self._header([_entry(h)._replace(kind=k) for h, k in zip(headers, kinds, strict=True)], frozen)
        for number, row in enumerate(rows, 1):
            self.add_row(row, "total" if total and number == len(rows) else "body")
        return top

    def add_row(self, row: Row, role: Role) -> None:
        self.heights[self.row] = ROW_HEIGHT
        for column, entry in enumerate(map(_entry, row), 1):
            style = Style(entry.role or role, entry.kind, entry.colour)
            self.put(self.row, column, entry.value, style)
            value = self.value(self.row, column)
            if isinstance(value, str) and (role == "header" or entry.kind == "prose"):
                self._wrapped.append((self.row, column, value, LOOKS[role].size))
            if value is not None:
                self._fit(column, value, style)
        self.row += 1

    def listing(self, frame: pd.DataFrame, headers: Mapping[Any, TableCell], frozen: int = 1) -> None:
        """A list of any length, with filter buttons."""
        top = self.row
        self._header(list(headers.values()), frozen)
        styles = [Style("body", header.kind) for header in headers.values()]
        columns = [
            pa.array(frame[name]).cast(pa.string() if style.is_text else pa.float64())
            for name, style in zip(headers, styles, strict=True)
        ]
        lines = 1
        for number, (column, style) in enumerate(zip(columns, styles, strict=True), 1):
            for value in _widest_values(column):
                self._fit(number, value, style)
                if style.kind == "prose":
                    lines = max(lines, count_lines(value, self.widths[number] - PADDING))
        self.heights[top] = FILTER_HEIGHT
        height = 5 + lines * LINE_HEIGHT * LOOKS["body"].size
        self._listing = top, pa.table(columns, list(map(str, headers))), styles, height
        self.row += len(frame)

    def put(self, row: int, column: int, value: Any, style: Style, last: int | None = None) -> None:
        """With `last`, the cell reaches to that column."""
        value = value(self.lang) if isinstance(value, Text) else None if pd.isna(value) else value
        self._cells[row][column] = value, style
        if last:
            self._spans[row, column] = last

    def value(self, row: int, column: int) -> Any:
        return self._cells[row][column][0]

    def chart(self, draw: Callable[[Workbook], Chart], rows: int) -> None:
        """Lay a chart across the sheet, and go on below it."""
        self._charts.append((draw, range(self.row, self.row + rows)))
        self.heights |= dict.fromkeys(self._charts[-1][1], ROW_HEIGHT)
        self.row += rows

    def write(self, book: Workbook, formats: Callable[[Style], Format]) -> None:
        sheet = book.add_worksheet(self.name)
        sheet.hide_gridlines(2)
        if any(self.frozen):
            sheet.freeze_panes(*self.frozen)
        self._settle_sizes()
        pixels = [round(7 * self.widths[column]) for column in sorted(self.widths)]
        for column, width in enumerate(pixels):
            sheet.set_column_pixels(column, column, width)
        top, table, styles, height = self._listing or (self.row, None, [], ROW_HEIGHT)
        sheet.set_default_row(height)
        for row in sorted(self.heights):
            sheet.set_row(row - 1, self.heights[row])
            for column, (value, style) in self._cells[row].items():
                if (last := self._spans.get((row, column), column)) > column:
                    sheet.merge_range(row - 1, column - 1, row - 1, last - 1, "", formats(style))
                write_cell(sheet, row - 1, column - 1, value, formats(style))
            if row == top and table is not None:
                write_rows(sheet, top, table, list(map(formats, styles)))
                sheet.autofilter(top - 1, 0, top - 1 + len(table), len(styles) - 1)
        for draw, rows in self._charts:
            chart = draw(book)
            chart.set_size({"width": sum(pixels) - 1, "height": len(rows) * (ROW_HEIGHT * 4 // 3) - 1})
            sheet.insert_chart(rows[0] - 1, 0, chart)
        self._set_up_printing(sheet)

    def _settle_sizes(self) -> None:
        """Only now are the columns known, and with them the height of wrapped text."""
        widths = self.widths
        columns = range(1, max(widths, default=1) + 1)
        widths[1] = max(widths[1], 12)
        stretch = max(1, NARROWEST_SHEET / sum(widths[column] for column in columns))
        for column in columns:
            widths[column] *= stretch
        for row, within, text, size in self._wrapped:
            if within is None:
                self._spans[row, 1] = len(columns)
            room = ((widths[within] if within else sum(widths.values())) - PADDING) * 10 / size
            lines = count_lines(text, room)
            height = lines * size * LINE_HEIGHT + (3 + 2 * lines if within else 2)
            self.heights[row] = min(409, max(self.heights.get(row, 0), height))  # Excel's limit

    def _set_up_printing(self, sheet: Worksheet) -> None:
        width = sum(width for column, width in self.widths.items() if column <= (self.printed or column))
        if self.printed:
            sheet.print_area(0, 0, self.row - 2, self.printed - 1)
        upright = self._one_page or width <= WIDEST_UPRIGHT["list" if self._listing else "tables"]
        orientation = "portrait" if upright else "landscape"
        pages = width / PAGE_WIDTH[orientation]  # across, at full size
        pages_wide = 1 if self._one_page else math.ceil(pages * SMALLEST_PRINT)
        room = PAGE_HEIGHT[orientation] * max(1, pages / pages_wide)
        # A little smaller is better than a page for a few lines.
        one_page = self._one_page or (not self._listing and sum(self.heights.values()) < 1.2 * room)
        sheet.fit_to_pages(pages_wide, int(one_page))
        if not one_page and not self._listing:
            sheet.set_h_pagebreaks(self._page_breaks(room))
        if not upright:
            sheet.set_landscape()
        sheet.set_paper(A4)
        sheet.center_horizontally()
        sheet.set_margins(left=0.5, right=0.5, top=0.5, bottom=0.7)
        sheet.set_footer("&L&8&A&R&8&P / &N", {"margin": 0.35})
        rows, columns = self.frozen
        if rows:
            sheet.repeat_rows(rows - 1)
        if rows and columns:
            sheet.repeat_columns(0, columns - 1)

    def _page_breaks(self, room: float) -> list[int]:
        """A section that would straddle two pages starts on the second."""
        breaks, used = [], 0.0
        for start, stop in pairwise([1, *self._headings, self.row]):
            height = sum(self.heights[row] for row in range(start, stop))
            if used > room / 3 and used + height > room:
                breaks.append(start - 1)
                used = 0
            used = (used + height) % room
        return breaks

    def _header(self, headers: Row, frozen: int | None) -> None:
        if frozen is not None:
            self.frozen = self.row, frozen
        self.add_row(headers, "header")

    def _fit(self, column: int, value: str | float, style: Style) -> None:
        if not isinstance(value, str):
            decimals = {"money": 2, "money_change": 2, "number": 1, "fee": 4}.get(style.kind, 0)
            shown = (
                written(value, "rate").en if style.kind in ("share", "rate") else f"{value:+,.{decimals}f}"
            )
            width = text_width(shown)
        elif style.role == "header" and "\n" in value:
            width = max(map(text_width, value.splitlines()))
        elif style.role == "header":  # English may take two lines, but no word is broken
            words = map(text_width, value.split() if value.isascii() else [value])
            width = min(max(*words, text_width(value) / 2, 0) + 1, WIDEST_HEADER)
        elif style.kind == "prose" and text_width(value) > WIDEST:
            width = min(text_width(value) / 2 + 2, WIDEST)
        else:
            width = min(text_width(value), WIDEST)
        self.widths[column] = max(self.widths[column], width + PADDING)


def _widest_values(column: pa.Array) -> list[Any]:
    """The values that need the most room."""
    if len(column) == column.null_count:
        return []
    if pa.types.is_string(column.type):
        lengths = pc.binary_length(column)
        return [column[pc.index(lengths, pc.max(lengths)).as_py()].as_py()]
    return list(pc.min_max(column).as_py().values())


def _entry(item: TableCell | Text | str) -> TableCell:
    return item if isinstance(item, TableCell) else TableCell(item)
