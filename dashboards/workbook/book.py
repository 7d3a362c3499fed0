"""The sheets together, and the file that they make."""

import io
import re
import zipfile
from pathlib import Path
from typing import BinaryIO

from openpyxl import Workbook
from openpyxl.utils import get_column_letter

from dashboards.workbook.sheet import Sheet
from segmentation.text import Language, Text


class Book:
    def __init__(self, title: Text, scope: Text, lang: Language) -> None:
        self.lang = lang
        self._scope = scope
        self._sheets: list[Sheet] = []
        self._workbook = Workbook()
        self._workbook.remove(self._workbook.active)
        self._workbook.properties.title, self._workbook.properties.creator = title(lang), "antseg"

    def sheet(
        self,
        name: Text,
        *notes: Text,
        title: Text | None = None,
        portrait: bool = False,
        one_page: bool = False,
    ) -> Sheet:
        """A new sheet that says what it is, and of which month and customers: it may be printed alone."""
        worksheet = self._workbook.create_sheet(name(self.lang))
        worksheet.sheet_view.showGridLines = False
        sheet = Sheet(worksheet, self.lang, portrait, one_page)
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
        listings = {sheet.worksheet.path.removeprefix("/"): sheet for sheet in self._sheets if sheet.listed}
        with (
            zipfile.ZipFile(frame) as parts,
            zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        ):
            for name in parts.namelist():
                with archive.open(name, "w") as part:
                    if name not in listings:
                        part.write(parts.read(name))
                        continue
                    head, tail = _around_listing(parts.read(name), listings[name])
                    part.write(head)
                    for rows in listings[name].streamed_rows():
                        part.write(rows)
                    part.write(tail)


def _around_listing(xml: bytes, sheet: Sheet) -> tuple[bytes, bytes]:
    assert sheet.listed
    # Some readers believe the stated size of a sheet, and would stop before the listing.
    size = f'<dimension ref="A1:{get_column_letter(max(sheet.widths))}{sheet.row - 1}"'
    xml = re.sub(rb'<dimension ref="[^"]*"', size.encode(), xml, count=1)
    end = xml.index(b"</row>", xml.index(b'<row r="%d"' % (sheet.listed[0] - 1))) + len(b"</row>")
    return xml[:end], xml[end:]
