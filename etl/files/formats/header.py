"""Finding a table's header among its first rows, which may start with titles and notes."""

import re
from collections import Counter
from itertools import zip_longest

from etl.files.cells import NOTHING
from etl.files.remarks import FIGURE, LABEL, NOTE
from etl.files.sheet import header_key
from segmentation.text import Text, UserError

MAX_COLUMNS = 1_000
HEAD_ROWS = 60  # the header is looked for among these

TOO_WIDE = Text(
    f"{{name}} 超过了 {MAX_COLUMNS:,} 列的上限。请只导出需要的列。",
    f"{{name}} has more than the limit of {MAX_COLUMNS:,} columns. Export only the columns that are needed.",
)
EMPTY_FILE = Text(
    "{name} 是空的，连表头也没有。请重新导出。", "{name} is empty, without even a header. Export it again."
)
NO_HEADER = Text(
    "{name} 没有表头：第 {row} 行已经是数据。请在它上面加一行列名。",
    "{name} has no header: row {row} is data already. Add a row of column names above it.",
)
_PERIOD = re.compile(r"(19|20)\d\d([-/.]?[01]?\d)?")


def check_width(name: str, width: int) -> None:
    if width > MAX_COLUMNS:
        raise UserError(TOO_WIDE.format(name=name))


def recognised(row: list[str], known: frozenset[str]) -> int:
    return len(known.intersection(header_key(cell) for cell in row if cell and not cell[0].isdigit()))


def first_row(name: str, head: list[list[str]], known: frozenset[str]) -> tuple[int, bool]:
    """Where the table starts, and whether that row is a header and not data already.

    It is the row with most `known` headers, or else the fullest row above the first row of figures.
    """
    check_width(name, max(map(len, head), default=0))
    filled = [[cell for cell in row if cell] for row in head]
    if not any(filled):
        raise UserError(EMPTY_FILE.format(name=name))
    counts = [recognised(row, known) for row in filled[:30]] if known else [0]
    if max(counts) >= 2:
        return counts.index(max(counts)), True
    widths = Counter(len(row) for row in filled if row)
    usual = max(widths, key=lambda width: (widths[width] * (width > 1), width))
    wide = [at for at, row in enumerate(filled) if len(row) > usual / 2]
    scores: dict[int, int] = {}
    for at in wide:
        followed = at + 1 == len(head) or bool(filled[at + 1])
        if LABEL.search(filled[at][0]) or (len(filled[at]) <= 2 and not followed):
            continue
        if not any(map(FIGURE.fullmatch, filled[at])):
            scores[at] = len(set(filled[at])) + (not head[at][0])  # an index column has no name
        elif len(filled[at]) >= usual or scores:
            break
    at = max(scores, key=lambda at: scores[at]) if scores else wide[0]
    return at, bool(known and counts[min(at, len(counts) - 1)]) or not _is_data(head[at], head[at + 1 :])


def named_columns(header: list[str], below: list[list[str]]) -> list[str]:
    """The header without its empty last cells, unless most rows fill such a column."""
    rows, width = [row for row in below if any(row)], len(header)
    while not header[width - 1] and 2 * sum(any(row[width - 1 : width]) for row in rows) <= len(rows):
        width -= 1
    return header[:width]


def _is_data(row: list[str], below: list[list[str]]) -> bool:
    """It has figures where the rows below have them, or its words come again in their columns."""
    below = [other for other in below if any(other) and other != row and not NOTE.search(other[0])]
    columns = [(cell, rest) for cell, *rest in zip_longest(row, *below, fillvalue="") if cell]
    figures = [cell for cell, _ in columns if FIGURE.fullmatch(cell)]
    if not figures:
        return len(columns) > 1 and 2 * sum(cell in rest for cell, rest in columns) > len(columns)
    is_numbered = any(figures == [str(n + start) for n in range(len(figures))] for start in (0, 1))
    if len(figures) > 1 and (is_numbered or all(map(_PERIOD.fullmatch, figures))):
        return False
    # A word above a column of figures is that column's name.
    words_above = [
        [text for text in rest if text]
        for cell, rest in columns
        if cell not in figures and cell.lower() not in NOTHING
    ]
    return not any(rest and all(map(FIGURE.fullmatch, rest)) for rest in words_above)
