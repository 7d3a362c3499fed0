"""The sheets together, and the file that they make."""

from functools import cache
from pathlib import Path
from typing import BinaryIO

from dashboards.workbook.sheet import SheetWriter
from etl.files.writing import new_workbook
from segmentation.text import Language, Text


class Book:
    def __init__(self, title: Text, scope: Text, lang: Language) -> None:
        self.lang = lang
        self._title, self._scope = title, scope
        self._sheets: list[SheetWriter] = []

    def sheet(
        self, name: Text, *notes: Text, title: Text | None = None, one_page: bool = False
    ) -> SheetWriter:
        """A new sheet that says what it is, and of which month and customers: it may be printed alone."""
        sheet = SheetWriter(name(self.lang), self.lang, one_page)
        sheet.paragraph(title or name, "title")
        for note in (self._scope, *notes):
            sheet.paragraph(note)
        self._sheets.append(sheet)
        return sheet

    def save(self, target: Path | BinaryIO) -> None:
        with new_workbook(target, sum(sheet.row for sheet in self._sheets), self._title(self.lang)) as book:
            formats = cache(lambda style: book.add_format(style.properties(self.lang)))
            for sheet in self._sheets:
                sheet.write(book, formats)
