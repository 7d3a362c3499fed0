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
    """Most lines have three words or more, and the first of those has no separator."""
    lines = [line for line in head[:HEAD_ROWS] if re.search(r"\w", line)]
    spaced = [line for line in lines if len(line.split(None, 3)) > 2 and "\t" not in line]
    if 2 * len(spaced) <= len(lines) or len(spaced) < 2:
        return False
    if 2 * sum(separator in line for line in lines) <= len(lines):
        return 2 * sum("  " in line or any(map(str.isdigit, line)) for line in spaced) > len(spaced)
    return not any(
        re.search(rf"(?<!\d){re.escape(separator)}|{re.escape(separator)}(?!\d{{3}})", line)
        for line in spaced
    )


def open_padded(text: TextFile, known: frozenset[str]) -> list[Sheet]:
    """Each word belongs to the header above it, whether a Chinese character is one wide or two."""
    lines = re.split(r"\r\n?|\n", text.whole().rstrip("\x1a"))
    at, _ = first_row(text.name, [line.split() for line in lines[:HEAD_ROWS]], known)
    reached = []
    for width_of in (_shown_width, len):
        for names in (_WORD, _CELL):
            spans = [(start, end) for start, end, _ in _placed(lines[at], names, width_of)]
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
    """None unless each cell starts or ends with its header, or lies under that one alone."""
    remark = remarks.remark_in(0, dict(enumerate(_CELL.findall(line))), 0, ())
    if remark and not remark.is_total:
        return [remark.text] if remark.cells else []
    row, last, last_end = [""] * len(spans), -1, -2
    ends = [end for _, end in spans]
    for start, end, word in _placed(line, _WORD, width_of):
        at = bisect_right(ends, start)
        under = [n for n in range(at, min(at + 2, len(spans))) if spans[n][0] < end]
        if (
            start == last_end + 1
            and under in ([], [last])
            and not remarks.FIGURE.fullmatch(word.replace(":", "x"))
        ):
            row[last] += f" {word}"
        elif len(under) == 1 and under[0] > last:
            row[last := under[0]] = word
        else:
            return [remark.text] if remark else None
        last_end = end
    return row


def _placed(
    line: str, pattern: re.Pattern[str], width_of: Callable[[str], int]
) -> list[tuple[int, int, str]]:
    places = range(len(line) + 1) if line.isascii() else [0, *accumulate(map(width_of, line))]
    return [(places[found.start()], places[found.end()], found[0]) for found in pattern.finditer(line)]


@cache
def _shown_width(character: str) -> int:
    return 2 if unicodedata.east_asian_width(character) in "WFA" else 1
