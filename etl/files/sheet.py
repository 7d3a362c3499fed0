"""One table in a file: where its header is, which rows are data, and the limits on its size."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from etl.files import cells
from etl.files.problems import Problems
from segmentation.text import Text, UserError

MAX_COLUMNS = 1_000
HEAD_ROWS = 60  # the header is looked for among these
BATCH_ROWS = 122_880

TOO_WIDE = Text(
    f"{{name}} 超过了 {MAX_COLUMNS:,} 列的上限。请只导出需要的列。",
    f"{{name}} has more than the limit of {MAX_COLUMNS:,} columns. Export only the columns that are needed.",
)
EMPTY_FILE = Text(
    "{name} 是空的，连表头也没有。请重新导出。", "{name} is empty, without even a header. Export it again."
)

# Rows of totals, and the notes that reports end with.
_TOTALS = ["total", "Total", "TOTAL", "Total:", "Totals", "Subtotal", "Grand Total", "Grand total", "```"]
NOT_DATA = re.compile(
    r"^(?:(?:本页|本月|本日)?[合总小][ 　]*计(?:$|[ :：(（])|共计? ?\d+ ?[条行笔户]|"
    r"(?:制表|打印|导出)(?:人|时间|日期)[:：]"
    rf"|(?:注|备注|说明)[:：]|(?:{'|'.join(_TOTALS)})$)"
)


class Batch(NamedTuple):
    rows: NDArray[np.int64]  # as the user sees them
    columns: list[pa.Array]


@dataclass
class Sheet:
    name: str
    headers: list[str]
    # Given column positions, yields those columns, a batch at a time.
    read: Callable[[Sequence[int], Problems], Iterator[Batch]]
    tab: str = ""  # its name within a workbook
    titles: list[str] = field(default_factory=list)  # the cells above the header
    decimal_mark: cells.DecimalMark = "point"
    skipped: int = 0  # empty rows, totals and repeated headers, in the last reading

    def batches(
        self,
        positions: Sequence[int],
        problems: Problems,
        summed: Sequence[int] = (),
        money: Sequence[int] = (),
    ) -> Iterator[Batch]:
        """The data rows of these columns."""
        self.skipped = 0
        wanted = list(dict.fromkeys([*positions, 0]))  # 合计 usually stands in the first column
        for rows, columns in self.read(wanted, problems):
            column_at = dict(zip(wanted, columns, strict=True))
            skip = self._not_data(column_at)
            chosen = [column_at[position] for position in positions]
            if skip.any():
                self.skipped += int(skip.sum())
                keep = pa.array(~skip)
                rows, chosen = rows[~skip], [column.filter(keep) for column in chosen]
            if len(rows):
                yield Batch(rows, chosen)

    def _not_data(self, column_at: dict[int, pa.Array]) -> cells.Mask:
        key_position, key = next(iter(column_at.items()))
        skip = _is_total(column_at[0])
        if key_position:
            skip = skip | _is_total(key)
        key = cells.as_text(key)
        header = self.headers[key_position]
        suspects = np.flatnonzero(cells.is_empty(key) | cells.mask(pc.equal(key, header)))
        if suspects.size:
            texts = {position: cells.as_text(column.take(suspects)) for position, column in column_at.items()}
            empty = np.all([cells.is_empty(text) for text in texts.values()], axis=0)
            repeated = np.all([cells.mask(pc.equal(t, self.headers[p])) for p, t in texts.items()], axis=0)
            skip[suspects] |= empty | (repeated & (len(texts) > 1))
            if key_position or len(texts) < len(self.headers):  # a total's label may stand further right
                skip[suspects] |= np.any([_is_total(text) for text in texts.values()], axis=0)
        return skip


def _is_total(column: pa.Array) -> cells.Mask:
    if pa.types.is_dictionary(column.type) and not column.null_count:
        return _is_total(column.dictionary)[column.indices.to_numpy()]
    if not pa.types.is_string(column.type) or (highest := cells.byte_view(column).max(initial=0)) < ord("L"):
        return np.zeros(len(column), bool)
    text = cells.as_text(column)
    if highest < 128:
        return cells.mask(pc.is_in(text, pa.array(_TOTALS))).copy()
    return cells.matches(text, NOT_DATA.pattern).copy()


@lru_cache(maxsize=4096)
def header_key(header: str) -> str:
    """A header or name without what varies from export to export: case, blanks, 帐 for 账, (元)."""
    text = unicodedata.normalize("NFKC", header).casefold().replace("帐", "账")
    return re.sub(r"\s+|\((元|股|人民币元|yuan)\)", "", text)


def find_header(name: str, head: list[list[str]], known: frozenset[str]) -> int:
    """The header's position among a table's first rows, which may start with titles and notes.

    It is the row with most `known` headers, or else the fullest row above the first row of figures.
    """
    if any(len(row) > MAX_COLUMNS for row in head):
        raise UserError(TOO_WIDE.format(name=name))
    filled = [[cell for cell in row if cell] for row in head]
    if not any(filled):
        raise UserError(EMPTY_FILE.format(name=name))
    if known:
        words = ([cell for cell in row if not cell[0].isdigit()] for row in filled[:30])
        recognised = [len(known.intersection(map(header_key, row))) for row in words]
        if max(recognised) >= 2:
            return recognised.index(max(recognised))
    widths = Counter(len(row) for row in filled if row)
    usual = max(widths, key=lambda width: (widths[width], width))
    wide = [at for at, row in enumerate(filled) if len(row) > usual / 2]
    scores: dict[int, int] = {}
    for at in wide:
        followed = at + 1 == len(head) or bool(filled[at + 1])
        note = filled[at][0].endswith((":", "：")) or (len(filled[at]) <= 2 and not followed)
        if any(re.fullmatch(r"[-+]?[\d.,]+", cell) for cell in filled[at]) and not note:
            if len(filled[at]) >= usual or scores:
                break
        elif not note:
            scores[at] = len(set(filled[at])) + (not head[at][0])  # an index column has no name
    return max(scores, key=lambda at: scores[at]) if scores else wide[0]


def sheet_of(name: str, columns: list[pa.Array], known: frozenset[str], tab: str = "") -> Sheet:
    """A table from a grid of text that is in memory, titles and all."""
    if len(columns) > MAX_COLUMNS:
        raise UserError(TOO_WIDE.format(name=name))
    head = [
        list(row) for row in zip(*(cells.as_text(c[:HEAD_ROWS]).to_pylist() for c in columns), strict=True)
    ]
    at = find_header(name, head, known)

    def read(positions: Sequence[int], _: Problems) -> Iterator[Batch]:
        for start in range(at + 1, len(columns[0]), BATCH_ROWS):
            part = [columns[position][start : start + BATCH_ROWS] for position in positions]
            yield Batch(np.arange(len(part[0])) + start + 1, part)

    return Sheet(name, head[at], read, tab, [cell for row in head[:at] for cell in row if cell])


def column_of(values: Sequence[object]) -> pa.Array:
    """Python values as a column: typed if they are of one type, and otherwise text."""
    try:
        column = pa.array(values)
        if pa.types.is_primitive(column.type) or pa.types.is_string(column.type):
            return column
    except (pa.ArrowException, OverflowError, TypeError):
        pass
    return pa.array([None if value is None else _written(value) for value in values], pa.string())


def _written(value: object) -> str:
    return value.decode("utf-8", "backslashreplace") if isinstance(value, bytes) else str(value)
