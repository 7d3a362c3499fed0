"""A file as a data frame of text, and its numbers."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from etl.files import cells
from etl.files.folder import list_files
from etl.files.formats import open_sheets
from etl.files.problems import DAMAGED, EXAMPLES, Problems, check_size, row_number, shown
from etl.files.remarks import large_unit
from etl.files.sheet import Sheet, header_key
from segmentation.text import Text, UserError

MAX_FRAME_BYTES = 2 * 10**9  # a frame is held in memory, unlike a ledger

HEADER_TWICE = Text(
    "{table} 有两列都叫 {column}，内容却不同。请删去或改名其中一列。",
    "{table} has two columns named {column}, and they differ. Remove or rename one.",
)
NO_COLUMN = Text(
    "{table} 没有 {column} 列。它的列有：{headers}", "{table} has no column {column}. It has: {headers}"
)
OTHER_COLUMNS = Text(
    "{table} 与 {other} 像是同一张表的两部分，列却不一致（{columns}）。请统一列名，或只保留需要的那一张。",
    "{table} and {other} look like parts of one table, but their columns differ ({columns}). "
    "Give them the same columns, or keep only the one that you need.",
)
NOT_READ = Text("{tables} 的列不同，没有读取。", "Not read, because its columns differ: {tables}.")
A_FOLDER = Text("{name} 是文件夹。请给出其中的一个文件。", "{name} is a folder. Give one of its files.")
IN_SHEET = Text("{sheet} 第 {row} 行", "row {row} of {sheet}")


def read_table(
    path: Path,
    known: frozenset[str] = frozenset(),
    encoding: str | None = None,
    roles: Callable[[list[str]], tuple[list[int], list[int]]] | None = None,
) -> pd.DataFrame:
    """Every cell as text, "" when empty, indexed by the row's number as the user sees it.

    The sheets, pages and zip members that have the main table's columns are read one below another, and
    numbered through. `attrs["unread"]` names the others, and `attrs["unit"]` a unit that the titles state.
    From the headers, `roles` gives the `summed` and `money` of `Sheet.batches`. If nothing is summed, a row
    of totals must still agree in half of its figures.
    """
    sheets, others = _sheets(Path(path), known, encoding)
    problems = Problems()
    rows, size, last = [np.empty(0, np.int64)], 0, 0
    starts: list[tuple[int, str]] = []
    first = sheets[0]
    parts: list[list[pa.Array]] = [[] for _ in first.headers]
    for sheet in sheets:
        positions = _positions(first, sheet)
        summed, money = roles(sheet.headers) if roles else ([], [])
        starts.append((last, sheet.name))
        for batch in sheet.batches(positions, problems, summed, money):
            rows.append(batch.rows + starts[-1][0])
            last = int(rows[-1][-1])
            for part, column in zip(parts, batch.columns, strict=True):
                part.append(cells.as_words(column))
                size += part[-1].nbytes
            check_size(Path(path).name, size, 2 * MAX_FRAME_BYTES)  # what is packed can be far larger
        if not summed and sheet.has_totals:
            verdicts = [
                wrong for at, wrong in sheet.own_totals(positions, positions).items() if at is not None
            ]
            if 2 * verdicts.count(None) < len(verdicts):  # the others may be means or ratios
                problems.add(*filter(None, verdicts))
    problems.stop_if_any()

    columns: dict[str, pa.ChunkedArray] = {}
    for position, (header, part) in enumerate(zip(first.headers, parts, strict=True), start=1):
        column = pa.chunked_array(part, pa.string())
        if not header and not any(cells.byte_view(chunk).size for chunk in part):
            continue
        if not columns.setdefault(header or f"column {position}", column).equals(column):
            raise UserError(HEADER_TWICE.format(table=first.name, column=shown(header)))
    frame = pa.table(columns).to_pandas().set_axis(pd.Index(np.concatenate(rows)))
    unread = [sheet.name for sheet in others]
    frame.attrs = {
        "decimal_mark": first.decimal_mark,
        "starts": starts,
        "unread": unread,
        "unit": _unit(first),
    }
    return frame


def _sheets(path: Path, known: frozenset[str], encoding: str | None) -> tuple[list[Sheet], list[Sheet]]:
    """The parts of the main table, which is the first with most known headers, and the other tables."""
    if path.is_dir():
        raise UserError(A_FOLDER.format(name=path))
    sheets = []
    for file in list_files(path):
        if file.is_table:
            check_size(file.name, file.size, MAX_FRAME_BYTES)
            sheets += open_sheets(file, known=known, encoding=encoding)
    if not sheets:
        raise UserError(DAMAGED.format(name=path.name))
    main = max(sheets, key=lambda sheet: (len(_keys(sheet) & known), len(_keys(sheet)) > 1))
    parts, others = [], []
    for sheet in sheets:
        own, wanted = _keys(sheet), _keys(main)
        if sheet.headers == main.headers or (
            own == wanted and len(own) == len(sheet.headers) == len(main.headers)
        ):
            parts.append(sheet)
        elif 3 * len(own & wanted) >= 2 * max(len(own), len(wanted)):
            columns = ", ".join(map(shown, sorted(own ^ wanted)))
            raise UserError(OTHER_COLUMNS.format(table=main.name, other=sheet.name, columns=columns))
        else:
            others.append(sheet)
    return parts, others


def _unit(sheet: Sheet) -> str:
    return large_unit(" ".join([*sheet.titles, sheet.name]))


def _keys(sheet: Sheet) -> set[str]:
    return set(map(header_key, sheet.headers)) - {""}


def _positions(first: Sheet, sheet: Sheet) -> list[int]:
    """Where the sheet has the first one's columns. Their units and their decimal mark must be the same."""
    if sheet.headers == first.headers:
        positions = list(range(len(first.headers)))
    else:
        keys = list(map(header_key, sheet.headers))
        positions = [keys.index(header_key(header)) for header in first.headers]
    pairs = zip(first.headers, (sheet.headers[at] for at in positions), strict=True)
    differing = [f"{one} / {other}" for one, other in pairs if large_unit(one) != large_unit(other)]
    if _unit(first) != _unit(sheet):
        differing.append(_unit(first) or _unit(sheet))
    if (first.decimal_mark == "comma") != (sheet.decimal_mark == "comma"):
        differing.append("1.5 / 1,5")
    if differing:
        raise UserError(OTHER_COLUMNS.format(table=first.name, other=sheet.name, columns=shown(differing[0])))
    return positions


def unread_notes(frame: pd.DataFrame) -> list[Text]:
    unread = frame.attrs.get("unread")
    return [NOT_READ.format(tables=", ".join(unread))] if unread else []


def place_in(frame: pd.DataFrame, number: int) -> Text:
    """Where the row with this index stands in its file."""
    starts = frame.attrs.get("starts", [])
    if len(starts) < 2:
        return row_number(number)
    start, sheet = [part for part in starts if part[0] < number][-1]
    return IN_SHEET.format(sheet=sheet, row=number - start)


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
        found = [(place_in(frame, row), value) for row, value in zip(first.index, first, strict=True)]
        problems.add_cells(table, column, advice, found, int(bad.sum()))


def _amounts(frame: pd.DataFrame, name: str) -> tuple[np.ndarray, cells.Mask]:
    return cells.parse_amounts(column_in(frame, name), frame.attrs.get("decimal_mark", "point"))
