"""Writing a data frame as CSV, xlsx or Parquet."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from etl.files import cells
from etl.files.atomic import CREATOR, check_output, replacing

if TYPE_CHECKING:
    from xlsxwriter import Workbook
    from xlsxwriter.format import Format
    from xlsxwriter.worksheet import Worksheet

SHEET_ROWS = 1_048_576
CHUNK_ROWS = 50_000
ROWS_IN_MEMORY = 20_000  # a longer workbook is built in temporary files


def write_table(frame: pd.DataFrame, path: Path) -> None:
    """Write the columns, not the index, in the format that the ending names. All of it or nothing."""
    path = Path(path)
    check_output(path)
    mixed = {name: "str" for name, kind in frame.dtypes.items() if pd.api.types.is_object_dtype(kind)}
    table = pa.Table.from_pandas(frame.astype(mixed), preserve_index=False).replace_schema_metadata()
    writer = {".csv": _csv, ".xlsx": _xlsx, ".parquet": _parquet}[path.suffix.lower()]
    with replacing(path) as temporary:
        writer(table, temporary)


def _parquet(table: pa.Table, path: Path) -> None:
    import pyarrow.parquet

    with path.open("wb") as file:
        pyarrow.parquet.write_table(table, file)


def _csv(table: pa.Table, path: Path) -> None:
    """Cells are formatted a column at a time, for speed."""
    money = [_is_money(column) for column in table]
    with path.open("wb") as file:
        file.write("\ufeff".encode())  # without it Excel takes UTF-8 for GBK
        file.write(
            ",".join(_csv_text(pa.array(table.column_names, pa.string())).to_pylist()).encode() + b"\n"
        )
        for columns in _chunks(table):
            texts = [
                _figures(column, is_money) if _is_number(column) else _csv_text(cells.as_text(column))
                for column, is_money in zip(columns, money, strict=True)
            ]
            file.write(cells.byte_view(_joined(pc.binary_join_element_wise(*texts, ","), "\n")).data)


def _csv_text(text: pa.Array) -> pa.Array:
    """Quoted where it must be, with an apostrophe before whatever Excel would take for a formula."""
    if not np.isin(cells.byte_view(text), list(b"=+-@'\",\r\n")).any():
        return text
    risky = cells.matches(text, r"^\s*[-=+@]|^'[-=+@'\d]") & ~cells.matches(
        text, r"^[-+]?[\d.,]+([eE][-+]?\d+)?$"
    )
    text = pc.if_else(pa.array(risky), _joined("'", text), text)
    quoted = _joined('"', pc.replace_substring(text, '"', '""'), '"')
    return pc.if_else(pc.match_substring_regex(text, '[",\r\n]'), quoted, text)


@contextmanager
def new_workbook(target: Path | BinaryIO, rows: int, title: str = "") -> Iterator[Workbook]:
    """A workbook of about so many rows, saved when the block ends. Write each sheet from the top down."""
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    # The folder is ours so that a failure leaves no customers behind in it.
    with tempfile.TemporaryDirectory(prefix="antseg-", ignore_cleanup_errors=True) as scratch:
        mode = "in_memory" if rows <= ROWS_IN_MEMORY else "constant_memory"
        book = Workbook(target, {mode: True, "tmpdir": scratch, "use_zip64": True})
        book.set_properties({"author": CREATOR, "title": title})
        yield book
        try:
            book.close()
        except FileCreateError as error:
            raise error.args[0] from None


def write_cell(sheet: Worksheet, row: int, column: int, value: Any, style: Format | None) -> None:
    """Text stays text: XlsxWriter's own `write` would make formulas and links of it."""
    if value is None or value == "":
        sheet.write_blank(row, column, None, style)
    elif isinstance(value, str):
        sheet.write_string(row, column, value, style)
    else:
        sheet.write_number(row, column, value + 0, style)  # never minus zero


def write_rows(sheet: Worksheet, top: int, table: pa.Table, styles: Sequence[Format | None]) -> None:
    """Rows of text and numbers, the first of them in row `top`, counted from 0."""
    rows = (row for columns in _chunks(table) for row in zip(*map(_cell_values, columns), strict=True))
    for number, row in enumerate(rows, top):
        for column, value in enumerate(row):
            write_cell(sheet, number, column, value, styles[column])
    # Or Excel flags every customer number as a number stored as text.
    sheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})


def _xlsx(table: pa.Table, path: Path) -> None:
    with new_workbook(path, len(table)) as book:
        header = book.add_format({"num_format": "@", "bold": True})
        text, money = (book.add_format({"num_format": code}) for code in ("@", "#,##0.00"))
        styles = [money if _is_money(column) else None if _is_number(column) else text for column in table]
        for start in range(0, max(len(table), 1), SHEET_ROWS - 1):
            sheet = book.add_worksheet()
            sheet.set_column(0, table.num_columns - 1, 18)
            sheet.freeze_panes(1, 0)
            for column, name in enumerate(table.column_names):
                write_cell(sheet, 0, column, name, header)
            write_rows(sheet, 1, table.slice(start, SHEET_ROWS - 1), styles)


def _cell_values(column: pa.Array) -> list[Any]:
    if not _is_number(column):
        return cells.as_text(column).to_pylist()
    values = column.to_pylist()
    # Excel keeps 15 digits of a number and has no infinity.
    beyond = pc.greater_equal(pc.abs(column.cast(pa.float64(), safe=False)), 1e15)
    for row in pc.indices_nonzero(beyond).to_pylist():
        values[row] = str(values[row])
    return values


def _chunks(table: pa.Table) -> Iterator[list[pa.Array]]:
    return (batch.columns for batch in table.to_batches(CHUNK_ROWS) if len(batch))


def _joined(*parts: pa.Array | str) -> pa.Array:
    return pc.binary_join_element_wise(*parts, "")


def _is_number(column: pa.Array) -> bool:
    return any(test(column.type) for test in (pa.types.is_integer, pa.types.is_floating, pa.types.is_boolean))


def _is_money(column: pa.ChunkedArray) -> bool:
    """Floats that are all whole fen. Other floats keep every digit."""
    if not pa.types.is_floating(column.type):
        return False
    values = column.drop_null().to_numpy()
    return bool((np.abs(values) < 1e13).all() and np.allclose(values.round(2), values, rtol=1e-13, atol=0))


def _figures(column: pa.Array, money: bool) -> pa.Array:
    if pa.types.is_boolean(column.type):
        column = column.cast(pa.int8())
    if money:
        fen = pc.round(pc.multiply(column.cast(pa.float64()), 100)).cast(pa.int64())
        column = fen.view(pa.decimal64(18, 2))
    return cells.as_text(column)
