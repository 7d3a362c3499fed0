"""HTML tables and Excel 2003's XML, both of which counter systems save as ".xls"."""

import io
from collections.abc import Iterator
from itertools import chain
from typing import Any

from lxml import etree

from etl.files.formats.grids import Grid, grid_of, sheets_of
from etl.files.formats.header import check_width
from etl.files.formats.text import TextFile
from etl.files.problems import DAMAGED
from etl.files.sheet import FULL_SHEETS, NO_VALUE, Sheet
from segmentation.text import UserError

SPREADSHEET = "{urn:schemas-microsoft-com:office:spreadsheet}"
FED_CHARACTERS = 2**20


def open_html(text: TextFile, known: frozenset[str]) -> list[Sheet]:
    content = text.whole()
    parser = etree.HTMLPullParser(
        events=["end"], tag="tr", no_network=True, remove_comments=True, huge_tree=True
    )
    tables: dict[object, tuple[list[list[str]], dict[int, int]]] = {}
    pieces = (content[at : at + FED_CHARACTERS] for at in range(0, len(content), FED_CHARACTERS))
    for piece in chain(pieces, ["</table></html>"]):
        parser.feed(piece)
        for _, row in parser.read_events():
            if row.find(".//table") is None:  # otherwise it only lays out the page
                rows, merged = tables.setdefault(next(row.iterancestors("table"), None), ([], {}))
                rows.append(_html_row(row, merged, text.name))
                row.clear(keep_tail=True)
    page = parser.close()
    lowered = content[-FED_CHARACTERS:].lower()
    if lowered.rfind("<tr") > lowered.rfind("</tr") >= 0 and lowered.rfind("<tr") > lowered.rfind("</table"):
        return []  # it breaks off inside a row
    etree.strip_elements(page, "script", "style", "xml", with_tail=False)
    notes = [note for note in map(str.strip, page.itertext()) if note]
    return sheets_of(text.name, (grid_of(rows) for rows, _ in tables.values()), known, notes)


def _html_row(row: Any, merged: dict[int, int], name: str) -> list[str]:
    """`merged` holds, by column, the rows that a cell from above still covers. They stay empty."""
    texts: list[str] = []
    for cell in chain(row.iter("td", "th"), [None]):
        while len(texts) in merged:
            if rows := merged.pop(len(texts)) - 1:
                merged[len(texts)] = rows
            texts.append("")
        if cell is None:
            break
        at, width = len(texts), max(_number(cell.get("colspan")), 1)
        check_width(name, at + width)
        # Excel shows a rounded number, and keeps the exact one in x:num.
        shown = "".join(cell.itertext())
        is_rounded = cell.get("x:num") and not shown.strip().startswith("0") and "%" not in shown
        texts += [cell.get("x:num") if is_rounded else shown] + [""] * (width - 1)
        if (height := _number(cell.get("rowspan"))) > 1:
            merged |= dict.fromkeys(range(at, at + width), height - 1)
    return texts


def open_xml(text: TextFile, known: frozenset[str]) -> list[Sheet]:
    return sheets_of(text.name, _xml_grids(text), known)


def xml_tabs(file: TextFile) -> list[str]:
    return [_attribute(element, "Name") for element in _xml_elements(file) if _is(element, "Worksheet")]


def _xml_elements(file: TextFile) -> Iterator[Any]:
    """Each row and then its sheet."""
    content = io.BytesIO(file.whole().lstrip().encode())
    try:
        for _, element in etree.iterparse(
            content,
            tag=("{*}Row", "{*}Worksheet"),
            encoding="utf-8",
            resolve_entities=False,
            no_network=True,
            remove_comments=True,
        ):
            yield element
            element.clear()
    except etree.XMLSyntaxError:
        raise UserError(DAMAGED.format(name=file.name)) from None


def _xml_grids(file: TextFile) -> Iterator[Grid]:
    rows: list[list[str]] = []
    for element in _xml_elements(file):
        if _is(element, "Row"):
            rows += [[]] * (min(_number(_attribute(element, "Index")), FULL_SHEETS[-1]) - 1 - len(rows))
            rows.append(_xml_row(element, file.name))
            continue
        grid = grid_of(rows, _attribute(element, "Name"))
        grid.is_hidden = "Hidden" in (element.findtext("{*}WorksheetOptions/{*}Visible") or "")
        grid.has_bare_formulas = any(text.startswith(NO_VALUE) for row in rows for text in row)
        yield grid
        rows = []


def _xml_row(row: Any, name: str) -> list[str]:
    texts: list[str] = []
    for cell in row.iterchildren("{*}Cell"):
        at = max(len(texts), _number(_attribute(cell, "Index")) - 1)
        covered = _number(_attribute(cell, "MergeAcross"))
        check_width(name, at + covered + 1)
        data = cell.find("{*}Data")  # a comment's text lies a level deeper
        text = (
            "".join((cell if data is None else data).itertext()) if data is not None or not len(cell) else ""
        )
        kind = "" if data is None else _attribute(data, "Type")
        if not text and kind != "String" and (formula := _attribute(cell, "Formula")):
            text = NO_VALUE + formula
        elif kind == "DateTime":
            text = text.removesuffix(".000").removesuffix("T00:00:00")
        texts += [""] * (at - len(texts)) + [text] + [""] * covered
    return texts


def _is(element: Any, name: str) -> bool:
    return bool(element.tag.endswith(name))


def _attribute(element: Any, name: str) -> str:
    return str(element.get(SPREADSHEET + name) or element.get(name) or "")


def _number(value: str | None) -> int:
    return int(value[:9]) if value and value.isdecimal() else 0
