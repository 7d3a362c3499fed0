"""One worksheet, filled from the top down. It sizes its own columns and rows, and sets itself up to print."""

import math
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import pandas as pd
import pyarrow as pa
from openpyxl.cell import Cell
from openpyxl.chart import Reference
from openpyxl.drawing.spreadsheet_drawing import AnchorMarker, TwoCellAnchor
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.pagebreak import Break
from openpyxl.worksheet.worksheet import Worksheet

from dashboards.wording import written
from dashboards.workbook.streaming import Listing, widest_values
from dashboards.workbook.styles import LOOKS, Role, Style, count_lines, text_width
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
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class TableCell(NamedTuple):
    """A cell of a table. Plain words may stand in for one."""

    value: Any
    kind: str = "text"
    colour: str | None = None
    role: Role | None = None  # if not its row's


Row = Sequence[TableCell | Text | str]


class SheetWriter:
    def __init__(self, worksheet: Worksheet, lang: Language, one_page: bool) -> None:
        self.worksheet, self.lang = worksheet, lang
        self.row = 1  # the next free one
        self.widths: dict[int, float] = defaultdict(float)
        self.listed: Listing | None = None
        self._one_page = one_page
        self._wrapped: list[tuple[int, int | None, str, float]] = []  # row, column (None: all), text, size
        self._heights: dict[int, float] = {}
        self._headings: list[int] = []
        self._styles: set[str] = set(worksheet.parent.style_names)

    def paragraph(self, text: Text, role: Role = "note") -> None:
        """Words across the whole width of the sheet."""
        words = self.put(self.row, 1, text, Style(role, "prose")).value or ""
        self._wrapped.append((self.row, None, words, LOOKS[role].size))
        self.row += 1

    def heading(self, text: Text, role: Role = "heading") -> None:
        self.gap()
        self._headings.append(self.row)
        self.paragraph(text, role)

    def gap(self) -> None:
        self._heights[self.row] = 9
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
        self._heights[self.row] = ROW_HEIGHT
        for column, entry in enumerate(map(_entry, row), 1):
            style = Style(entry.role or role, entry.kind, entry.colour)
            value = self.put(self.row, column, entry.value, style).value
            if isinstance(value, str) and (role == "header" or entry.kind == "prose"):
                self._wrapped.append((self.row, column, value, LOOKS[role].size))
            if value is not None:
                self._fit(column, value, style)
        self.row += 1

    def listing(self, frame: pd.DataFrame, headers: Mapping[Any, TableCell], frozen: int = 1) -> None:
        """A list of any length, with filter buttons. Its rows bypass openpyxl: see `Listing`."""
        top = self.row
        self._header(list(headers.values()), frozen)
        styles = [Style("body", header.kind) for header in headers.values()]
        columns = [
            pa.array(frame[name]).cast(pa.string() if style.is_text else pa.float64())
            for name, style in zip(headers, styles, strict=True)
        ]
        lines = 1
        for number, (column, style) in enumerate(zip(columns, styles, strict=True), 1):
            for value in widest_values(column):
                self._fit(number, value, style)
                if style.kind == "prose":
                    lines = max(lines, count_lines(value, self.widths[number] - PADDING))
        self._heights[top] = FILTER_HEIGHT
        style_ids = [self._styled(Cell(self.worksheet), style).style_id for style in styles]
        self.listed = Listing(self.row, columns, style_ids, 5 + lines * LINE_HEIGHT * LOOKS["body"].size)
        self.row += len(frame)
        self.worksheet.auto_filter.ref = f"A{top}:{get_column_letter(len(headers))}{self.row - 1}"

    def put(self, row: int, column: int, value: Any, style: Style) -> Cell:
        cell = self.worksheet.cell(row, column)
        value = value(self.lang) if isinstance(value, Text) else value
        if isinstance(value, str):
            cell.value = re.sub("_(?=x[0-9A-Fa-f]{4}_)", "_x005F_", _NOT_IN_XML.sub("", value))
            cell.data_type = "s"  # openpyxl would make "=1+1" a formula and "#N/A" an error
        elif not pd.isna(value):
            cell.value = value + 0  # never minus zero
        return self._styled(cell, style)

    def span(self, row: int, first: int, last: int) -> None:
        if last > first:
            self.worksheet.merged_cells.add(f"{get_column_letter(first)}{row}:{get_column_letter(last)}{row}")

    def cells(self, top: int, left: int, bottom: int, right: int) -> Reference:
        return Reference(self.worksheet, left, top, right, bottom)

    def chart(self, chart: Any, top: int, rows: int, first: int, last: int) -> None:
        """Lay a chart over these rows and columns, and go on below it."""
        chart.anchor = TwoCellAnchor(
            "twoCell", AnchorMarker(first - 1, 0, top - 1), AnchorMarker(last, 0, top - 1 + rows)
        )
        self.worksheet.add_chart(chart)
        self._heights = dict.fromkeys(range(top, top + rows), ROW_HEIGHT) | self._heights
        self.row = max(self.row, top + rows)

    def finish(self) -> None:
        """Only now are the columns known, and with them the height of wrapped text."""
        worksheet, widths = self.worksheet, self.widths
        columns = range(1, max(widths, default=1) + 1)
        widths[1] = max(widths[1], 12)
        stretch = max(1, NARROWEST_SHEET / sum(widths[column] for column in columns))
        for column in columns:
            widths[column] *= stretch
            worksheet.column_dimensions[get_column_letter(column)].width = round(widths[column], 1)
        whole = sum(widths.values())
        for row, within, text, size in self._wrapped:
            if within is None:
                self.span(row, 1, len(columns))
            room = ((widths[within] if within else whole) - PADDING) * 10 / size
            lines = count_lines(text, room)
            height = lines * size * LINE_HEIGHT + (3 + 2 * lines if within else 2)
            self._heights[row] = min(409, max(self._heights.get(row, 0), height))  # Excel's limit
        for row, height in self._heights.items():
            worksheet.row_dimensions[row].height = height
        self._set_up_printing(whole)

    def _set_up_printing(self, width: float) -> None:
        worksheet, setup = self.worksheet, self.worksheet.page_setup
        upright = self._one_page or width <= WIDEST_UPRIGHT["list" if self.listed else "tables"]
        orientation = "portrait" if upright else "landscape"
        pages = width / PAGE_WIDTH[orientation]  # across, at full size
        pages_wide = 1 if self._one_page else math.ceil(pages * SMALLEST_PRINT)
        worksheet.sheet_properties.pageSetUpPr.fitToPage = True
        setup.paperSize, setup.orientation = worksheet.PAPERSIZE_A4, orientation
        setup.fitToWidth, setup.fitToHeight = pages_wide, int(self._one_page)
        worksheet.print_options.horizontalCentered = True
        margins = worksheet.page_margins
        margins.left = margins.right = margins.top = 0.5
        margins.bottom, margins.footer = 0.7, 0.35
        for part, text in ((worksheet.oddFooter.left, "&A"), (worksheet.oddFooter.right, "&P / &N")):
            part.text, part.size = text, 8
        if not self._one_page and not self.listed:
            self._break_pages(PAGE_HEIGHT[orientation] * max(1, pages / pages_wide))

    def _break_pages(self, room: float) -> None:
        """A section that would straddle two pages starts on the second."""
        sections = {
            start: sum(self._heights.get(row, ROW_HEIGHT) for row in range(start, stop))
            for start, stop in pairwise([1, *self._headings, self.row])
        }
        if sum(sections.values()) < 1.2 * room:  # a little smaller is better than a page for a few lines
            self.worksheet.page_setup.fitToHeight = 1
            return
        used = 0.0
        for start, height in sections.items():
            if used > room / 3 and used + height > room:
                self.worksheet.row_breaks.append(Break(start - 1))
                used = 0
            used = (used + height) % room

    def _header(self, headers: Row, frozen: int | None) -> None:
        if frozen is not None:
            self.worksheet.freeze_panes = f"{get_column_letter(frozen + 1)}{self.row + 1}"
            self.worksheet.print_title_rows = f"{self.row}:{self.row}"
            if frozen:
                self.worksheet.print_title_cols = f"A:{get_column_letter(frozen)}"
        self.add_row(headers, "header")

    def _fit(self, column: int, value: str | float, style: Style) -> None:
        if not isinstance(value, str):
            decimals = {"money": 2, "money_change": 2, "number": 1}.get(style.kind, 0)
            shown = (
                written(value, "rate").en if style.kind in ("share", "rate") else f"{value:+,.{decimals}f}"
            )
            width = text_width(shown)
        elif style.role == "header":  # English may take two lines, but no word is broken
            words = map(text_width, value.split() if value.isascii() else [value])
            width = min(max(*words, text_width(value) / 2, 0) + 1, WIDEST_HEADER)
        elif style.kind == "prose" and text_width(value) > WIDEST:
            width = min(text_width(value) / 2 + 2, WIDEST)
        else:
            width = min(text_width(value), WIDEST)
        self.widths[column] = max(self.widths[column], width + PADDING)

    def _styled(self, cell: Cell, style: Style) -> Cell:
        book = self.worksheet.parent
        if style.name not in self._styles and style.name not in book.style_names:
            book.add_named_style(style.build(self.lang))
        self._styles.add(style.name)
        cell.style = style.name
        return cell


def _entry(item: TableCell | Text | str) -> TableCell:
    return item if isinstance(item, TableCell) else TableCell(item)
