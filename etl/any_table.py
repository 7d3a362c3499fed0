"""Any table in a file, read for `antseg cluster` and `antseg compare`, and written back with its segments."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path

import pandas as pd

from etl.files import check_output, numeric_columns, parse_numbers, read_table, write_table
from etl.files.frames import complain
from etl.files.problems import Problems
from etl.ledger.ready import customers_of, is_khxfzl
from etl.settings import Settings
from segmentation.explore.preparation import (
    PreparedTable,
    Request,
    as_categories,
    choose_columns,
    prepare_table,
    quantities,
    takes_categories,
)
from segmentation.model import filled_categories, prepare
from segmentation.scaling import table_weights
from segmentation.settings import SegmentSettings
from segmentation.text import Text, UserError

# How R, pandas, databases and Excel write a missing number. A dash is not among them: in accounts it is 0.
MISSING = ["NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "None", r"\N"]
LARGEST = 1e30
KHXFZL_TITLES = {
    "zczz2": Text("期末资产", "closing assets"),
    "jycs": Text("交易次数", "trades"),
    "jjgx": Text("佣金", "commission"),
    "cqcs": Text("存取次数", "transfers"),
    "cqce": Text("净存入", "net deposits"),
    "ndyk": Text("盈亏", "profit"),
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
SAME_FILE = Text(
    "--out 不能是输入文件 {path} 本身。请另取一个文件名。",
    "--out cannot be the input, {path}. Choose another name.",
)


def open_table(path: Path, request: Request, settings: SegmentSettings) -> tuple[pd.DataFrame, PreparedTable]:
    """The file's cells as text, and its rows ready to cluster."""
    cells = read_table(path)
    request = request.matched(list(cells), path.name)
    frame, numeric = _without_missing_marks(cells)
    if not request.columns and is_khxfzl(frame):
        return cells, _khxfzl(frame, request, settings, path.name)

    choice = choose_columns(frame, numeric, request, settings, path.name)
    parsed = _numbers(
        frame, list(dict.fromkeys([*choice.numbers, *request.value])), path.name, allow_empty=True
    )
    categories = as_categories(frame[choice.categories], request, path.name)
    return cells, prepare_table(
        choice, parsed[choice.numbers], categories, parsed[list(request.value)], settings
    )


def check_target(path: Path, out: Path) -> None:
    """Writing over the input would lose its other sheets, titles and formats."""
    check_output(out)
    if path.exists() and out.exists() and out.samefile(path):
        raise UserError(SAME_FILE.format(path=path))


def write_segments(cells: pd.DataFrame, segment: pd.Series, out: Path) -> list[Text]:
    """Every row and column of the table, then `segment`. Returns what the user should know."""
    table, notes = cells.copy(deep=False), []
    if out.suffix.lower() != ".csv":  # these formats tell numbers from text
        frame, numeric = _without_missing_marks(cells)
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


def _without_missing_marks(cells: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """The cells with NA and its like made empty in the columns of numbers, and the names of those."""
    frame = cells.copy(deep=False)
    for name, column in cells.items():
        if (marked := column.isin(MISSING)).any():
            frame[name] = column.mask(marked, "")
    numeric = numeric_columns(frame)
    for name in cells.columns.difference(numeric):
        frame[name] = cells[name]
    return frame, numeric


def _khxfzl(frame: pd.DataFrame, request: Request, settings: SegmentSettings, table: str) -> PreparedTable:
    """Prepared as `antseg run` prepares it, so that both give the same segments."""
    customers = customers_of(frame, table, Settings(), sort=False).set_axis(frame.index)
    _, X, weights = prepare(customers, settings, years=1.0)
    value = customers[["jjgx", "zczz2"]]
    if request.value:
        value = _numbers(frame, request.value, table, allow_empty=False)
        weights = table_weights(value)
    words = {name: frame[name] for name in request.declared}
    if takes_categories(settings):
        words = {name: customers[name] for name in filled_categories(customers)} | words
    categories = as_categories(pd.DataFrame(words), request, table)
    return PreparedTable(
        X, weights, customers[list(KHXFZL_TITLES)[:6]], categories, value, [IS_KHXFZL], KHXFZL_TITLES
    )
