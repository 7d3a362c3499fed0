"""A file as a data frame of text, and its numbers."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from etl.files import cells
from etl.files.formats import check_size, open_sheets
from etl.files.problems import EXAMPLES, Problems, row_number, shown
from segmentation.text import Text, UserError

MAX_FRAME_BYTES = 2 * 10**9  # a frame is held in memory, unlike a ledger

HEADER_TWICE = Text(
    "{table} 有两列都叫 {column}，内容却不同。请删去或改名其中一列。",
    "{table} has two columns named {column}, and they differ. Remove or rename one.",
)
NO_COLUMN = Text(
    "{table} 没有 {column} 列。它的列有：{headers}", "{table} has no column {column}. It has: {headers}"
)


def read_table(path: Path, known: frozenset[str] = frozenset()) -> pd.DataFrame:
    """Every cell as text, "" when empty, indexed by the row's number as the user sees it.

    Titles, totals and empty rows are left out. Of a workbook, the first sheet with a table is read.
    """
    path = Path(path)
    if path.is_file():
        check_size(path.name, path.stat().st_size, MAX_FRAME_BYTES)
    sheets = open_sheets(path, known=known)
    sheet = next((sheet for sheet in sheets if sum(map(bool, sheet.headers)) > 1), sheets[0])
    problems = Problems()
    rows, size = [np.empty(0, np.int64)], 0
    parts: list[list[pa.Array]] = [[] for _ in sheet.headers]
    for batch in sheet.batches(range(len(sheet.headers)), problems):
        rows.append(batch.rows)
        for part, column in zip(parts, batch.columns, strict=True):
            part.append(cells.as_words(column))
            size += part[-1].nbytes
        check_size(path.name, size, 2 * MAX_FRAME_BYTES)  # Parquet can unpack to far more than its size
    problems.stop_if_any()

    columns: dict[str, pa.ChunkedArray] = {}
    for position, (header, part) in enumerate(zip(sheet.headers, parts, strict=True), start=1):
        column = pa.chunked_array(part, pa.string())
        if not header and not any(cells.byte_view(chunk).size for chunk in part):
            continue
        if not columns.setdefault(header or f"column {position}", column).equals(column):
            raise UserError(HEADER_TWICE.format(table=sheet.name, column=shown(header)))
    frame = pa.table(columns).to_pandas().set_axis(pd.Index(np.concatenate(rows)))
    frame.attrs["decimal_mark"] = sheet.decimal_mark
    return frame


def parse_numbers(
    frame: pd.DataFrame, columns: Sequence[str], table_name: str, allow_empty: bool = False
) -> pd.DataFrame:
    """These columns as floats; an empty cell, if allowed, is NaN. Every bad cell is reported at once."""
    problems = Problems()
    numbers = {}
    for name in columns:
        if name not in frame:
            headers = ", ".join(map(shown, frame.columns))
            problems.add(NO_COLUMN.format(table=table_name, column=shown(name), headers=headers))
            continue
        numbers[name], bad = _amounts(frame, name)
        complain(problems, frame, table_name, name, bad, cells.NOT_A_NUMBER)
        if not allow_empty:
            complain(problems, frame, table_name, name, np.isnan(numbers[name]) & ~bad, cells.EMPTY)
    problems.stop_if_any()
    return pd.DataFrame(numbers, index=frame.index)


def numeric_columns(frame: pd.DataFrame) -> list[str]:
    """Columns in which most filled cells are numbers, so that a stray word is reported and not dropped.

    Digits with leading zeros, such as 000001, are identifiers.
    """
    sample = frame.iloc[:: max(1, len(frame) // 5000)]
    found = []
    for name in frame.columns:
        numbers, bad = _amounts(sample, name)
        identifiers = cells.matches(cells.as_text(column_in(sample, name)), r"^0\d+$")
        if np.isfinite(numbers).sum() > bad.sum() and not identifiers.any():
            found.append(name)
    return found


def column_in(frame: pd.DataFrame, name: str) -> pa.Array:
    column = pa.array(frame[name], from_pandas=True)
    return column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column


def complain(
    problems: Problems, frame: pd.DataFrame, table: str, column: str, bad: cells.Mask, advice: Text
) -> None:
    if bad.any():
        first = frame[column].iloc[np.flatnonzero(bad)[:EXAMPLES]]
        found = [(row_number(row), value) for row, value in zip(first.index, first, strict=True)]
        problems.add_cells(table, column, advice, found, int(bad.sum()))


def _amounts(frame: pd.DataFrame, name: str) -> tuple[np.ndarray, cells.Mask]:
    return cells.parse_amounts(column_in(frame, name), frame.attrs.get("decimal_mark", "point"))
