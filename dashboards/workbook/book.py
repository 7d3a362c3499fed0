"""The sheets together, and the file that they make."""

import io
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from openpyxl import Workbook
from openpyxl.utils import get_column_letter

from dashboards.workbook.sheet import SheetWriter
from segmentation.text import Language, Text


class Book:
    def __init__(self, title: Text, scope: Text, lang: Language) -> None:
        self.lang = lang
        self._scope = scope
        self._sheets: list[SheetWriter] = []
        self._workbook = Workbook()
        self._workbook.remove(self._workbook.active)
        self._workbook.properties.title, self._workbook.properties.creator = title(lang), "antseg"

    def sheet(
        self, name: Text, *notes: Text, title: Text | None = None, one_page: bool = False
    ) -> SheetWriter:
        """A new sheet that says what it is, and of which month and customers: it may be printed alone."""
        worksheet = self._workbook.create_sheet(name(self.lang))
        worksheet.sheet_view.showGridLines = False
        sheet = SheetWriter(worksheet, self.lang, one_page)
        sheet.paragraph(title or name, "title")
        for note in (self._scope, *notes):
            sheet.paragraph(note)
        self._sheets.append(sheet)
        return sheet

    def save(self, target: Path | BinaryIO) -> None:
        """openpyxl writes all but the rows of listings, which are put in as its file is copied."""
        for sheet in self._sheets:
            sheet.finish()
        frame = io.BytesIO()
        self._workbook.save(frame)
        sheets = {sheet.worksheet.path.removeprefix("/"): sheet for sheet in self._sheets}
        with (
            zipfile.ZipFile(frame) as parts,
            zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        ):
            for name in parts.namelist():
                with archive.open(name, "w") as part:
                    part.writelines(_filled(parts.read(name), sheets.get(name)))


def _filled(xml: bytes, sheet: SheetWriter | None) -> Iterator[bytes | memoryview]:
    """A part of the file, with the rows of its sheet's listing, if it has one."""
    if sheet is None or sheet.listed is None:
        yield xml
        return
    # Some readers believe the stated size of a sheet, and would stop before the listing.
    extent = f"A1:{get_column_letter(max(sheet.widths))}{sheet.row - 1}"
    xml = re.sub(rb'(?<=<dimension ref=")[^"]*', extent.encode(), xml, count=1)
    header = xml.index(b'<row r="%d"' % (sheet.listed.first_row - 1))
    end = xml.index(b"</row>", header) + len(b"</row>")
    yield xml[:end]
    yield from sheet.listed.xml()
    # Without this Excel flags every customer number as a number stored as text.
    unflagged = f'<ignoredErrors><ignoredError sqref="{extent}" numberStoredAsText="1"/></ignoredErrors>'
    yield xml[end:].replace(b"</worksheet>", f"{unflagged}</worksheet>".encode())
