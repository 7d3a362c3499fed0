"""Opening a file of any format. Its first bytes tell which: an ".xls" is often text or HTML.

Each format's library is imported when a file needs it.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Literal

import pyarrow as pa

from etl.files.folder import MAX_STREAMED_BYTES, InputFile, explained, file_at
from etl.files.formats.delimited import open_delimited, separator_of
from etl.files.formats.header import HEAD_ROWS, check_width
from etl.files.formats.padded import is_padded, open_padded
from etl.files.formats.text import HEAD_BYTES, TextFile
from etl.files.problems import DAMAGED, Problems, check_size
from etl.files.sheet import Batch, Sheet
from segmentation.text import Text, UserError

PACKED = Text(
    "{name} 是 antseg 打不开的压缩包，或已损坏。请先解压，或改用 .zip、.gz。",
    "{name} is an archive that antseg cannot open, or is damaged. Unpack it, or pack it as a .zip or .gz.",
)
Format = Literal["workbook", "xml", "html", "parquet", "dbf", "text"]


def open_sheets(
    file: InputFile | Path, name: str = "", known: frozenset[str] = frozenset(), encoding: str | None = None
) -> list[Sheet]:
    """The tables in a file. `known` holds the `header_key` of headers that are expected."""
    file = file_at(file) if isinstance(file, Path) else file
    file = replace(file, name=name or file.name)
    with _explained(file.name):
        sheets = _sheets(file, known, encoding)
    if not sheets:
        raise UserError(DAMAGED.format(name=file.name))
    for sheet in sheets:
        check_width(sheet.name, len(sheet.headers))
        sheet.read = partial(_explained_reading, replace(sheet))
    return sheets


def tab_names(file: InputFile | Path, encoding: str | None = None) -> list[str]:
    """A workbook's sheets, without reading their cells; none for any other file."""
    with suppress(UserError), _explained(file.name):
        file = file_at(file) if isinstance(file, Path) else file
        kind, start = _format_of(file)
        match kind:
            case "workbook":
                from etl.files.formats.workbook import workbook_tabs

                return workbook_tabs(file)
            case "xml":
                from etl.files.formats.markup import xml_tabs

                return xml_tabs(TextFile(file, start, encoding))
    return []


def _format_of(file: InputFile) -> tuple[Format, bytes]:
    """And the file's first bytes. A DBF has no signature, so it goes by its ending."""
    check_size(file.name, file.size, MAX_STREAMED_BYTES)
    with file.open() as stream:
        start = stream.read(HEAD_BYTES)
    if (
        file.ending in (".zip", ".rar", ".7z", ".tar")
        or start.startswith(_ARCHIVES)
        or start[257:262] == b"ustar"
    ):
        raise UserError(PACKED.format(name=file.name))
    if start.startswith(b"%PDF") or not file.is_table:
        raise UserError(DAMAGED.format(name=file.name))
    if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return "workbook", start
    if start.startswith(b"PAR1") or file.ending == ".parquet":
        return "parquet", start
    letters = start.replace(b"\0", b"")  # so that UTF-16 is known too
    if re.match(rb"\W*<(!doctype|!--|\?xml|\w+[\s>:])", letters, re.I) and (tag := _MARKUP.search(letters)):
        return "xml" if tag["xml"] else "html", start
    return "dbf" if file.ending == ".dbf" else "text", start


_ARCHIVES = (b"\x1f\x8b", b"Rar!", b"7z\xbc\xaf", b"BZh9", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd")
_MARKUP = re.compile(
    rb"<(?:(?P<xml>(\w+:)?Workbook\b)|html|head|body|meta|style|table)|\A\W*<\?xml(?![^\0]*<(\w+:)?Workbook\b)",
    re.I,
)


def _sheets(file: InputFile, known: frozenset[str], encoding: str | None) -> list[Sheet]:
    kind, start = _format_of(file)
    match kind:
        case "workbook":
            from etl.files.formats.workbook import open_workbook

            return open_workbook(file, known)
        case "parquet":
            from etl.files.formats.parquet import open_parquet

            return open_parquet(file)
        case "dbf":
            from etl.files.formats.dbf import open_dbf

            return open_dbf(file, encoding)
        case "xml":
            from etl.files.formats.markup import open_xml

            return open_xml(TextFile(file, start, encoding), known)
        case "html":
            from etl.files.formats.markup import open_html

            return open_html(TextFile(file, start, encoding), known)
    text = TextFile(file, start, encoding)
    separator = separator_of(text.head[:HEAD_ROWS])
    return (
        open_padded(text, known)
        if is_padded(text.head, separator)
        else [open_delimited(text, separator, known)]
    )


@contextmanager
def _explained(name: str) -> Iterator[None]:
    with explained(name):
        try:
            yield
        except pa.ArrowException as error:
            if isinstance(error, OSError | MemoryError):
                raise
            raise UserError(DAMAGED.format(name=name)) from None


def _explained_reading(sheet: Sheet, positions: Sequence[int], problems: Problems) -> Iterator[Batch]:
    with _explained(sheet.name):
        yield from sheet.read(positions, problems)
