"""Excel's workbooks, read by calamine through fastexcel."""

import io
import re
import zipfile
from collections.abc import Iterator
from typing import Any

import fastexcel
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from lxml import etree

from etl.files.folder import InputFile
from etl.files.formats.grids import Grid, sheets_of
from etl.files.formats.header import check_width
from etl.files.problems import DAMAGED, TOO_LARGE, check_size
from etl.files.sheet import NO_VALUE, Sheet
from segmentation.text import Text, UserError

MAX_UNPACKED_BYTES = 2 * 10**9
MAX_SHEET_CELLS = 50_000_000
SCANNED_BYTES = 2**22

Formulas = dict[int, dict[int, str]]  # by column and row, both from 0


def open_workbook(file: InputFile, known: frozenset[str]) -> list[Sheet]:
    content = _content(file)
    bare = _scanned(content, file.name) if content.startswith(b"PK") else {}
    try:
        book = fastexcel.read_excel(content)
        grids = [
            _grid(
                book.load_sheet(tab, header_row=None, skip_rows=0, dtypes="string"),
                bare.get(tab, {}),
                file.name,
            )
            for tab in book.sheet_names
        ]
    except fastexcel.FastExcelError:
        return []
    return sheets_of(file.name, grids, known)


def workbook_tabs(file: InputFile) -> list[str]:
    try:
        return list(fastexcel.read_excel(_content(file)).sheet_names)
    except fastexcel.FastExcelError:
        return []


def _content(file: InputFile) -> bytes:
    content = file.whole()
    if content.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            check_size(file.name, sum(part.file_size for part in archive.infolist()), MAX_UNPACKED_BYTES)
    return content


def _scanned(content: bytes, name: str) -> dict[str, Formulas]:
    """Check each sheet's size, and find its formulas with no stored value, which calamine takes for empty."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        parts = [part for part in archive.namelist() if "worksheets/" in part]
        with_formulas = [part for part in parts if _has_formulas(archive, part, name)]
        if not any(part.endswith(".xml") for part in with_formulas):
            return {}
        try:
            parser = etree.XMLParser(resolve_entities=False)
            book = etree.fromstring(archive.read("xl/workbook.xml"), parser)
            links = etree.fromstring(archive.read("xl/_rels/workbook.xml.rels"), parser)
            targets = {link.get("Id"): link.get("Target", "").rpartition("/")[2] for link in links}
            # A program that cannot calculate may store 0, and ask Excel to calculate on opening.
            zero_is_bare = bool(book.xpath("//*[@fullCalcOnLoad='1' or @fullCalcOnLoad='true']"))
            return {
                sheet.get("name"): _bare_formulas(archive, part, zero_is_bare)
                for sheet in book.iter("{*}sheet")
                for part in with_formulas
                if part.rpartition("/")[2] in map(targets.get, sheet.xpath("@*[local-name()='id']"))
            }
        except KeyError, etree.XMLSyntaxError:
            raise UserError(DAMAGED.format(name=name)) from None


def _has_formulas(archive: zipfile.ZipFile, part: str, name: str) -> bool:
    """On the way: a sheet is loaded as a full grid, which one stray cell far from the rest makes huge."""
    width, height, found = 26, 0, False
    for xml in _pieces(archive, part):
        for letters in set(re.findall(rb' r="([A-Z]{2,3})\d+"[^>/]*>', xml)):
            width = max(width, _column_number(letters.decode()))
        last_filled = xml.rfind(b' r="', 0, max(xml.rfind(b"</c>"), 0))
        if row := re.match(rb' r="[A-Z]*(\d{1,9})', xml[last_filled : last_filled + 20]):
            height = max(height, int(row[1]))
        found = found or b"</f>" in xml or b":f>" in xml
    if width * height > MAX_SHEET_CELLS:
        limit = Text(f"每表 {MAX_SHEET_CELLS:,} 个单元格", f"{MAX_SHEET_CELLS:,} cells a sheet")
        raise UserError(TOO_LARGE.format(name=name, limit=limit))
    return found


def _pieces(archive: zipfile.ZipFile, part: str) -> Iterator[bytes]:
    """They overlap, so that no tag is lost at a seam."""
    with archive.open(part) as content:
        piece = b""
        while more := content.read(SCANNED_BYTES):
            yield (piece := piece[-64:] + more)


def _bare_formulas(archive: zipfile.ZipFile, part: str, zero_is_bare: bool) -> Formulas:
    found: Formulas = {}
    row_number = 0
    with archive.open(part) as content:
        for _, row in etree.iterparse(content, tag="{*}row", resolve_entities=False):
            row_number = int(row.get("r") or row_number + 1)
            for formula in row.iter("{*}f"):
                cell = formula.getparent()
                value = cell.findtext("{*}v")
                is_empty_text = value == "" and cell.get("t") == "str"
                if (not value and not is_empty_text) or (zero_is_bare and value == "0"):
                    letters = cell.get("r", "").rstrip("0123456789")
                    column = _column_number(letters) - 1 if letters else row.index(cell)
                    found.setdefault(column, {})[row_number - 1] = f"{NO_VALUE}={formula.text or ''}"
            row.clear()
    return found


def _column_number(letters: str) -> int:
    return sum((ord(letter) - 64) * 26**at for at, letter in enumerate(reversed(letters)))


def _grid(loaded: Any, bare: Formulas, name: str) -> Grid:
    check_width(name, loaded.width)
    if not loaded.width:
        return Grid([])
    table, errors = loaded.to_arrow_with_errors()
    # An error such as #N/A arrives as an empty cell, which could pass for "no debt".
    marks: Formulas = {}
    for error in errors.errors if errors else []:
        marks.setdefault(error.offset_position[1], {})[error.offset_position[0]] = "#N/A"
    for at, column in enumerate(loaded.selected_columns):
        marks.setdefault(at, {}).update(bare.get(column.absolute_index, {}))
    height = max(len(table), *(max(rows, default=0) + 1 for rows in marks.values()))
    columns = [_marked(_as_displayed(column), marks[at], height) for at, column in enumerate(table.columns)]
    return Grid(columns, loaded.name, loaded.visible != "visible", bool(bare))


def _marked(column: pa.Array, marks: dict[int, str], height: int) -> pa.Array:
    if len(column) < height:
        column = pa.concat_arrays([column, pa.repeat("", height - len(column))])
    if not marks:
        return column
    texts = pa.array([marks[row] for row in sorted(marks)])
    return pc.replace_with_mask(column, np.isin(np.arange(height), list(marks)), texts)


def _as_displayed(column: pa.Array) -> pa.Array:
    column = pc.replace_substring(column.cast(pa.string()).fill_null(""), " 00:00:00", "")
    # Numbers arrive with nine decimals, which shows 123456789.12 as 123456789.120000005.
    noisy = pc.match_substring_regex(column, r"^-?\d{7,}\.\d{6,9}$")
    if pc.any(noisy).as_py():
        shortest = [repr(float(number)) for number in column.filter(noisy).to_pylist()]
        column = pc.replace_with_mask(column, noisy, pa.array(shortest, pa.string()))
    return column
