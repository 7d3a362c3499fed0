"""Text in columns of fixed width, padded with blanks."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Callable
from functools import cache
from itertools import accumulate

from etl.files import remarks
from etl.files.formats.grids import grid_of, sheets_of
from etl.files.formats.header import HEAD_ROWS, first_row
from etl.files.formats.text import TextFile
from etl.files.sheet import Sheet
from segmentation.text import Text, UserError

NOT_ALIGNED = Text(
    "{name} 像是用空格对齐的定宽文本，但第 {row} 行与表头对不齐。请导出为 CSV，或以制表符分隔的文本。",
    "{name} looks like text in columns of fixed width, but row {row} does not line up with the header. "
    "Export it as CSV, or with tabs.",
)
_CELL = re.compile(r"[^ ]+(?: [^ ]+)*")  # one blank may stand inside a cell
_WORD = re.compile(r"[^ ]+")


def is_padded(head: list[str], separator: str) -> bool:
    """Most lines have several words, and no separator but the commas in their amounts."""
    lines = [line.strip() for line in head[:HEAD_ROWS] if re.search(r"\w", line)]
    bare = (re.sub(r"(?<=\d),(?=\d{3}(\D|$))", "", line) for line in lines if " " in line)
    spaced = [line for line in bare if separator not in line and "\t" not in line]
    columns = [line for line in spaced if "  " in line or (line.count(" ") > 1 and re.search(r"\d", line))]
    return len(columns) > 1 and 2 * len(columns) > len(lines)


def open_padded(text: TextFile, known: frozenset[str]) -> list[Sheet]:
    """Each word belongs to the header above it, whether a Chinese character is one wide or two."""
    lines = re.split(r"\r\n?|\n", text.whole().rstrip("\x1a").replace("\xa0", " "))
    at, _ = first_row(text.name, [line.split() for line in lines[:HEAD_ROWS]], known)
    reached = [at + 1]
    for width_of in (_shown_width, len):
        for names in (_WORD, _CELL):
            spans = [(start, end) for start, end, _ in _placed(lines[at], names, width_of)]
            if len(spans) < 2:
                continue
            rows = [line.split() and [line.strip()] for line in lines[:at]]
            for line in lines[at:]:
                if (row := _cut(line, spans, width_of)) is None:
                    break
                rows.append(row)
            else:
                return sheets_of(text.name, [grid_of(rows)], known)
            reached.append(len(rows) + 1)
    raise UserError(NOT_ALIGNED.format(name=text.name, row=max(reached)))


def _cut(line: str, spans: list[tuple[int, int]], width_of: Callable[[str], int]) -> list[str] | None:
    """None unless each cell lies under one header, and each header has one cell at most."""
    remark = remarks.remark_in(0, dict(enumerate(_CELL.findall(line))), 0, ())
    if remark and not remark.is_total:
        return [remark.text] if remark.cells else []
    row, ends = [""] * len(spans), [end for _, end in spans]

    def headers_above(start: int, end: int) -> list[int]:
        first = bisect_right(ends, start)
        return [at for at in range(first, min(first + 2, len(spans))) if spans[at][0] < end]

    words = _placed(line, _WORD, width_of)
    for cell in _placed(line, _CELL, width_of):
        is_several = len(headers_above(*cell[:2])) > 1
        for start, end, text in (
            [word for word in words if cell[0] <= word[0] < cell[1]] if is_several else [cell]
        ):
            above = headers_above(start, end)
            if len(above) != 1 or row[above[0]]:
                return [remark.text] if remark else None
            row[above[0]] = text
    return row


def _placed(
    line: str, pattern: re.Pattern[str], width_of: Callable[[str], int]
) -> list[tuple[int, int, str]]:
    places = range(len(line) + 1) if line.isascii() else [0, *accumulate(map(width_of, line))]
    return [(places[found.start()], places[found.end()], found[0]) for found in pattern.finditer(line)]


@cache
def _shown_width(character: str) -> int:
    return 2 if unicodedata.east_asian_width(character) in "WFA" else 1
