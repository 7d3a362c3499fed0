"""Any table in a file, read for `antseg cluster` and `antseg compare`, and written back with its segments."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import count
from pathlib import Path

import pandas as pd

from etl.files.cells import DASHES, NOTHING
from etl.files.frames import complain, numeric_columns, parse_numbers, read_table, unread_notes
from etl.files.problems import Problems
from etl.files.writing import write_table
from etl.ledger.ready import customers_of, figure_positions, is_khxfzl
from etl.settings import Settings
from segmentation.attributes import ATTRIBUTES
from segmentation.explore.preparation import (
    PreparedTable,
    Request,
    as_categories,
    choose_columns,
    prepare_table,
    quantities,
)
from segmentation.methods import takes_categories
from segmentation.model import filled_categories, prepare
from segmentation.scaling import table_weights
from segmentation.settings import SegmentSettings
from segmentation.text import Text, UserError

MISSING = [word for word in (*NOTHING, "#n/a") if word]
LARGEST = 1e30
KHXFZL_TITLES = {
    **{one.column: Text(one.title.zh, one.title.en.lower()) for one in ATTRIBUTES.values()},
    "zczz2": Text("期末资产", "closing assets"),
    "khzl": Text("客户种类", "customer type"),
    "jyfs": Text("交易方式", "channel"),
}

IS_KHXFZL = Text(
    "这是一张 khxfzl 表，因此与 antseg run 一样，使用六个标准化属性和价值权重。可用 --columns 自行指定。",
    "This is a khxfzl table, so it gets the six attributes and the value weights of `antseg run`. "
    "Choose your own with --columns.",
)
TOO_LARGE = Text("大得不像真实数据。请核对。", "is too large to be real. Check it.")
RENAMED = Text("原有的 segment 列已改名为 {name}。", "The table's own segment column is now called {name}.")
IN_UNIT = Text(
    "文件注明金额以{unit}为单位，下面的数字也是。",
    "The file gives amounts in {unit}, and so do the figures below.",
)
DASH_IS_ZERO = Text(
    "{columns} 中没有写成 0 的值，因此短横线按 0 处理。",
    "A dash counts as 0 in {columns}, where no 0 is written.",
)


def open_table(
    path: Path, request: Request, settings: SegmentSettings, encoding: str | None = None
) -> tuple[pd.DataFrame, PreparedTable]:
    """The file's cells as text, and its rows ready to cluster."""
    cells = read_table(path, encoding=encoding, roles=None if request.columns else figure_positions)
    request = request.matched(list(cells), path.name)
    frame, numeric, dashed = _with_plain_numbers(cells)
    notes = unread_notes(cells)
    if not request.columns and is_khxfzl(list(cells)):
        table = _khxfzl(cells, frame, request, settings, path.name)
        return cells, replace(table, notes=notes + table.notes)

    choice = choose_columns(frame, numeric, request, settings, path.name)
    parsed = _numbers(
        frame, list(dict.fromkeys([*choice.numbers, *request.value])), path.name, allow_empty=True
    )
    categories = as_categories(frame[choice.categories], request, path.name)
    table = prepare_table(choice, parsed[choice.numbers], categories, parsed[list(request.value)], settings)
    if cells.attrs["unit"]:
        notes.append(IN_UNIT.format(unit=cells.attrs["unit"]))
    if used := [name for name in dashed if name in parsed]:
        notes.append(DASH_IS_ZERO.format(columns=", ".join(used)))
    return cells, replace(table, notes=table.notes + notes)


def write_segments(cells: pd.DataFrame, segment: pd.Series, out: Path) -> list[Text]:
    """Every row and column of the table, then `segment`. Returns what the user should know."""
    table, notes = cells.copy(deep=False), []
    table.attrs = {}
    if out.suffix.lower() != ".csv":  # these formats tell numbers from text
        frame, numeric, _ = _with_plain_numbers(cells)
        for name in quantities(frame, numeric):
            with suppress(UserError):  # an unused column with a stray word stays text
                table[name] = parse_numbers(frame, [name], out.name, True)[name].convert_dtypes()
    if "segment" in table:
        name = next(name for number in count(1) if (name := f"segment_{number}") not in table)
        table = table.rename(columns={"segment": name})
        notes.append(RENAMED.format(name=name))
    write_table(table.assign(segment=segment.astype("Int64")), out)
    return notes


def _numbers(frame: pd.DataFrame, names: Sequence[str], table: str, allow_empty: bool) -> pd.DataFrame:
    numbers, problems = parse_numbers(frame, names, table, allow_empty), Problems()
    for name, column in numbers.items():
        complain(problems, frame, table, name, column.abs().to_numpy() >= LARGEST, TOO_LARGE)
    problems.stop_if_any()
    return numbers


def _with_plain_numbers(cells: pd.DataFrame) -> tuple[pd.DataFrame, list[str], list[str]]:
    """The cells, with 7% as 0.07 and NULL and its like as empty in the columns of numbers.

    Also the names of those columns, and of the ones in which a dash is zero, as accounts write it.
    """
    frame = cells.copy(deep=False)
    for name, column in cells.items():
        if column.str.endswith(("%", "％")).any():
            column = frame[name] = column.str.replace(r"(\d) ?[%％]$", r"\1e-2", regex=True)
        if (marked := column.str.lower().isin(MISSING)).any():
            frame[name] = column.mask(marked, "")
    numeric, dashed = numeric_columns(frame), []
    for name in cells.columns.difference(numeric):
        frame[name] = cells[name]
    for name in numeric:
        dashes = cells[name].isin(DASHES)
        if dashes.any() and not frame[name].str.fullmatch(r"[^1-9]*0[^1-9]*(e-2)?").any():
            frame[name] = frame[name].mask(dashes, "0")
            dashed.append(name)
    return frame, numeric, dashed


def _khxfzl(
    cells: pd.DataFrame, frame: pd.DataFrame, request: Request, settings: SegmentSettings, table: str
) -> PreparedTable:
    """Prepared as `antseg run` prepares it, so that both give the same segments."""
    customers = customers_of(cells, table, Settings(), sort=False).set_axis(frame.index)
    _, X, weights = prepare(customers, settings, years=1.0)
    value = customers[["jjgx", "zczz2"]]
    if request.value:
        value = _numbers(frame, request.value, table, allow_empty=False)
        weights = table_weights(value)
    words = {name: frame[name] for name in request.declared}
    if takes_categories(settings):
        words = {name: customers[name] for name in filled_categories(customers)} | words
    categories = as_categories(pd.DataFrame(words), request, table)
    attributes = customers[[attribute.column for attribute in ATTRIBUTES.values()]]
    return PreparedTable(X, weights, attributes, categories, value, [IS_KHXFZL], KHXFZL_TITLES)
