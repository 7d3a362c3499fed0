"""Opening a file of any kind. Its first bytes tell the kind: an ".xls" is often text or HTML."""

import re
import struct
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from etl.files import cells
from etl.files.delimited import encoding_of, open_delimited, unwrapped
from etl.files.folder import InputFile
from etl.files.problems import DAMAGED, NOT_FOUND, TOO_LARGE, UNREADABLE, Problems, check_size
from etl.files.sheet import BATCH_ROWS, MAX_COLUMNS, TOO_WIDE, Batch, Sheet, column_of, sheet_of
from segmentation.text import Text, UserError

ENDINGS = (".csv", ".tsv", ".txt", ".dat", ".xlsx", ".xlsm", ".xls", ".htm", ".html", ".dbf", ".parquet")
MAX_STREAMED_BYTES = 50 * 10**9  # text, DBF and Parquet, which are read a block at a time
MAX_WHOLE_BYTES = 250 * 10**6  # workbooks and HTML, which are read whole
MAX_UNPACKED_BYTES = 2 * 10**9
MAX_SHEET_CELLS = 50_000_000
FULL_SHEETS = (65_536, 1_048_576)  # the last rows of xls and xlsx


def open_sheets(
    file: InputFile | Path, name: str = "", known: frozenset[str] = frozenset(), encoding: str | None = None
) -> list[Sheet]:
    """The tables in a file. `known` holds the `header_key` of headers that are expected."""
    name = name or file.name
    path = file if isinstance(file, Path) else file.path
    with _explained(name):
        with path.open("rb") as stream:
            start = stream.read(1024)
        if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
            opener, limit = _workbook, MAX_WHOLE_BYTES
        elif re.match(
            rb"\W*<(!doctype|!--|\?xml|html|head|body|meta|style|table)", start.replace(b"\0", b""), re.I
        ):
            opener, limit = _html, MAX_WHOLE_BYTES
        elif start.startswith((b"\x1f\x8b", b"Rar!", b"7z\xbc", b"%PDF")):
            raise UserError(DAMAGED.format(name=name))
        elif start.startswith(b"PAR1") or path.suffix.lower() == ".parquet":
            opener, limit = _parquet, MAX_STREAMED_BYTES
        elif path.suffix.lower() == ".dbf":
            opener, limit = _dbf, MAX_STREAMED_BYTES
        else:
            opener, limit = _text, MAX_STREAMED_BYTES
        check_size(name, path.stat().st_size, limit)
        sheets = opener(path, name, known)
    if not sheets:
        raise UserError(DAMAGED.format(name=name))
    if any(len(sheet.headers) > MAX_COLUMNS for sheet in sheets):
        raise UserError(TOO_WIDE.format(name=name))
    return [replace(sheet, read=_explained_reading(sheet)) for sheet in sheets]


def tab_names(file: InputFile | Path) -> list[str]:
    """A workbook's sheets, without reading them; none for any other file."""
    path = file if isinstance(file, Path) else file.path
    if not path.suffix.lower().startswith(".xls"):
        return []
    import fastexcel

    with suppress(fastexcel.FastExcelError, UserError), _explained(path.name):
        check_size(path.name, path.stat().st_size, MAX_WHOLE_BYTES)
        _check_unpacked(path, path.name)
        return list(fastexcel.read_excel(path.read_bytes()).sheet_names)
    return []


@contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        raise UserError(NOT_FOUND.format(name=name)) from None
    except OSError as error:
        raise UserError(
            (UNREADABLE if error.errno else DAMAGED).format(name=name, reason=error.strerror)
        ) from None
    except (pa.ArrowException, zipfile.BadZipFile, struct.error, zlib.error, ValueError, EOFError):
        raise UserError(DAMAGED.format(name=name)) from None


def _explained_reading(sheet: Sheet) -> Callable[[Sequence[int], Problems], Iterator[Batch]]:
    def read(positions: Sequence[int], problems: Problems) -> Iterator[Batch]:
        with _explained(sheet.name):
            yield from sheet.read(positions, problems)

    return read


def _text(path: Path, name: str, known: frozenset[str]) -> list[Sheet]:
    return [open_delimited(path, name, known)]


def _parquet(path: Path, name: str, known: frozenset[str]) -> list[Sheet]:
    import pyarrow.parquet

    headers = pyarrow.parquet.read_schema(path).names

    def read(positions: Sequence[int], _: Problems) -> Iterator[Batch]:
        row, names = 1, [headers[position] for position in positions]
        with pyarrow.parquet.ParquetFile(path, pre_buffer=False) as file:
            for batch in file.iter_batches(BATCH_ROWS, columns=names):
                columns = [batch[name] for name in names]
                yield Batch(np.arange(row, row + len(batch)), [_scalar(column) for column in columns])
                row += len(batch)

    return [Sheet(name, headers, read)] if headers and len(set(headers)) == len(headers) else []


def _scalar(column: pa.Array) -> pa.Array:
    if pa.types.is_nested(column.type):
        return column_of(column.to_pylist())
    return column if pa.types.is_primitive(column.type) else column.cast(pa.string())


def _dbf(path: Path, name: str, known: frozenset[str]) -> list[Sheet]:
    import dbfread

    class AsWritten(dbfread.FieldParser):
        """The library would read a number that overflowed its field, ****, as an empty one."""

        def parse(self, field: Any, data: bytes) -> object:
            # A field is cut by bytes, which can halve its last character.
            return (
                data.decode(self.encoding, "ignore") if field.type in "CNFD" else super().parse(field, data)
            )

    table = dbfread.DBF(
        path,
        encoding="utf_8" if _declares_utf8(path) else "gb18030",
        parserclass=AsWritten,
        recfactory=lambda items: [value for _, value in items],
        ignorecase=False,
        ignore_missing_memofile=True,
    )
    if path.stat().st_size < table.header.headerlen + table.header.numrecords * table.header.recordlen:
        return []

    def read(positions: Sequence[int], _: Problems) -> Iterator[Batch]:
        records, row = iter(table), 1
        while part := list(islice(records, BATCH_ROWS)):
            columns = [column_of([record[at] for record in part]) for at in positions]
            yield Batch(np.arange(row, row + len(part)), columns)
            row += len(part)

    return [Sheet(name, list(table.field_names), read)] if table.field_names else []


def _declares_utf8(path: Path) -> bool:
    """A DBF's encoding is named in a .cpg file beside it, if anywhere."""
    note = path.with_suffix(".cpg")
    return note.is_file() and b"UTF" in note.read_bytes().upper()


def _html(path: Path, name: str, known: frozenset[str]) -> list[Sheet]:
    """An HTML table, or Excel 2003's XML, which is as good as one."""
    from lxml import etree

    parser = etree.HTMLPullParser(events=["end"], tag=["tr", "row"], no_network=True)
    tables: dict[object, list[list[str]]] = {}
    merged: dict[int, int] = {}
    with path.open(encoding=encoding_of(path, name)) as file:
        for text in chain(iter(lambda: file.read(2**20), ""), ["</table>"]):
            parser.feed(text)
            for _, row in parser.read_events():
                tables.setdefault(next(row.iterancestors("table"), None), []).append(
                    _row_texts(row, merged, name)
                )
                row.clear()
    # Reports lay out their titles and signatures in small tables of their own.
    rows = max(tables.values(), key=lambda rows: sum(map(len, rows)), default=[])
    columns = [unwrapped(pa.array(column, pa.string())) for column in zip_longest(*rows, fillvalue="")]
    return [sheet_of(name, columns, known)] if columns else []


def _row_texts(row: Any, merged: dict[int, int], name: str) -> list[str]:
    """`merged` holds, by column, the rows that a cell from above still covers. They stay empty."""
    texts: list[str] = []

    def number(cell: Any, attribute: str) -> int:
        value = cell.get(attribute, "")
        return int(value[:9]) if value.isdecimal() else 0

    for cell in chain(row.iterchildren("td", "th", "cell"), [None]):
        while len(texts) in merged:
            if rows := merged.pop(len(texts)) - 1:
                merged[len(texts)] = rows
            texts.append("")
        if cell is None:
            break
        at = max(len(texts), number(cell, "ss:index") - 1)
        width = max(number(cell, "colspan"), number(cell, "ss:mergeacross") + 1)
        if at + width > MAX_COLUMNS:
            raise UserError(TOO_WIDE.format(name=name))
        texts += [""] * (at - len(texts)) + ["".join(cell.itertext())] + [""] * (width - 1)
        if number(cell, "rowspan") > 1:
            merged |= dict.fromkeys(range(at, at + width), number(cell, "rowspan") - 1)
    return texts


def _workbook(path: Path, name: str, known: frozenset[str]) -> list[Sheet]:
    import fastexcel

    _check_unpacked(path, name)
    if zipfile.is_zipfile(path):
        _check_grids(path, name)
    grids: dict[str, list[pa.Array]] = {}
    last, last_is_full = "", False
    try:
        book = fastexcel.read_excel(path.read_bytes())
        for tab in book.sheet_names:
            loaded = book.load_sheet(tab, header_row=None, skip_rows=0, dtypes="string")
            if loaded.width > MAX_COLUMNS:
                raise UserError(TOO_WIDE.format(name=name))
            columns = _sheet_columns(loaded) if loaded.visible == "visible" and loaded.width else []
            if not any(cells.byte_view(column).size for column in columns):
                continue
            if last_is_full and [c[0] for c in columns] == [c[0] for c in grids[last]]:  # it runs on
                grids[last] = [
                    pa.concat_arrays([a, b[1:]]) for a, b in zip(grids[last], columns, strict=True)
                ]
            else:
                grids[last := tab] = columns
            last_is_full = len(columns[0]) in FULL_SHEETS
    except fastexcel.FastExcelError:
        return []
    return [
        sheet_of(f"{name} [{tab}]" if len(grids) > 1 else name, columns, known, tab)
        for tab, columns in grids.items()
    ]


def _check_unpacked(path: Path, name: str) -> None:
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            check_size(name, sum(part.file_size for part in archive.infolist()), MAX_UNPACKED_BYTES)


def _check_grids(path: Path, name: str) -> None:
    """A sheet is loaded as a full grid, which one stray cell far from the rest makes huge."""
    with zipfile.ZipFile(path) as archive:
        for part in (part for part in archive.namelist() if "worksheets/" in part):
            width, height = 26, 0
            with archive.open(part) as content:
                for xml in iter(partial(content.read, 2**22), b""):
                    for letters in set(re.findall(rb' r="([A-Z]{2,3})\d+"[^>/]*>', xml)):
                        width = max(width, sum((c - 64) * 26**at for at, c in enumerate(letters[::-1])))
                    last_filled = xml.rfind(b' r="', 0, max(xml.rfind(b"</c>"), 0))
                    if row := re.match(rb' r="[A-Z]*(\d{1,9})', xml[last_filled : last_filled + 20]):
                        height = max(height, int(row[1]))
            if width * height > MAX_SHEET_CELLS:
                limit = Text(f"每表 {MAX_SHEET_CELLS:,} 个单元格", f"{MAX_SHEET_CELLS:,} cells a sheet")
                raise UserError(TOO_LARGE.format(name=name, limit=limit))


def _sheet_columns(loaded: Any) -> list[pa.Array]:
    grid, errors = loaded.to_arrow_with_errors()
    columns = [column.cast(pa.string()).fill_null("") for column in grid.columns]
    # An error such as #N/A arrives as an empty cell, which could pass for "no debt".
    broken: dict[int, list[int]] = {}
    for error in errors.errors if errors else []:
        broken.setdefault(error.offset_position[1], []).append(error.offset_position[0])
    for at, rows in broken.items():
        columns[at] = pc.if_else(pa.array(np.isin(np.arange(len(grid)), rows)), "#N/A", columns[at])
    return [_as_displayed(column) for column in columns]


def _as_displayed(column: pa.Array) -> pa.Array:
    column = pc.replace_substring(column, " 00:00:00", "")
    # Numbers arrive with nine decimals, which shows 123456789.12 as 123456789.120000005.
    noisy = pc.match_substring_regex(column, r"^-?\d{7,}\.\d{6,9}$")
    if pc.any(noisy).as_py():
        shortest = [repr(float(number)) for number in column.filter(noisy).to_pylist()]
        column = pc.replace_with_mask(column, noisy, pa.array(shortest, pa.string()))
    return column
