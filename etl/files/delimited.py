"""CSV and other delimited text, read a block at a time so that a file may be larger than memory."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from etl.files import cells
from etl.files.problems import EXAMPLES, Problems, row_number, shown
from etl.files.sheet import HEAD_ROWS, NOT_DATA, TOO_WIDE, Batch, Sheet, find_header
from segmentation.text import Text, UserError

BLOCK_BYTES = 3 * 2**20
HEAD_CHARACTERS = 2**16
SEPARATORS = ",\t;|"

UNKNOWN_ENCODING = Text(
    "{name} 不是 UTF-8、GB18030（GBK）或 UTF-16 编码的文本，或混用了几种编码。请另存为“CSV UTF-8”。",
    '{name} is not text in UTF-8, GB18030 (GBK) or UTF-16, or it mixes encodings. Save it as "CSV UTF-8".',
)
RAGGED = Text(
    "的单元格数与表头不符。请检查未加引号的分隔符（如 1,000），以及文件是否被截断。",
    "has more or fewer cells than the header. Look for a separator without quotes (1,000), "
    "or a file cut short.",
)
OPEN_QUOTE = Text(
    "{name} 在第 {row} 行或其后有未闭合的引号，或一行过长。请改正后重试。",
    "{name} has a quote that is never closed, or an endless line, at or after row {row}. Mend it.",
)


def encoding_of(path: Path, name: str) -> str:
    """Judged by the first stretch that is not ASCII: a file's first Chinese word may come late."""
    with path.open("rb") as file:
        sample = next((block for block in iter(lambda: file.read(2**16), b"") if not block.isascii()), b"")
        sample += file.readline(2**20)
    if sample.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf_16"
    if not sample or sample.startswith(codecs.BOM_UTF8):
        return "utf_8"
    import charset_normalizer

    found = charset_normalizer.from_bytes(sample, cp_isolation=["utf_8", "gb18030"], threshold=100)
    possible = {encoding for match in found for encoding in match.could_be_from_charset}
    if not possible:
        raise UserError(UNKNOWN_ENCODING.format(name=name))
    return "utf_8" if "utf_8" in possible else "gb18030"


def unwrapped(column: pa.Array) -> pa.Array:
    """Cells without the ="000001" or '000001 that keeps Excel from reinterpreting them."""
    data = cells.byte_view(column)
    if not data.size or (data.min() > ord("'")):
        return column
    column = cells.as_text(column)
    if (data == ord("=")).any():
        wrapped = pc.and_(pc.starts_with(column, '="'), pc.ends_with(column, '"'))
        inside = pc.binary_slice(column.view(pa.binary()), 2, -1).view(pa.string())
        column = cells.as_text(pc.if_else(wrapped, inside, column))
    if (data == ord("'")).any():
        column = pc.replace_substring_regex(column, r"^'([-=+@'\d])", r"\1")
    return column


def open_delimited(path: Path, name: str, known: frozenset[str]) -> Sheet:
    encoding = encoding_of(path, name)
    with path.open(encoding=encoding, errors="replace", newline="") as file:
        text = file.read(HEAD_CHARACTERS)
    lines = list(islice(io.StringIO(text.removeprefix("\ufeff"), newline=""), 2 * HEAD_ROWS))
    if len(text) == HEAD_CHARACTERS and len(lines) == 1:
        raise UserError(TOO_WIDE.format(name=name))
    separator = _separator(lines[:HEAD_ROWS])
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    try:
        records = [(row, reader.line_num) for row in islice(reader, HEAD_ROWS)]
    except csv.Error:
        raise UserError(OPEN_QUOTE.format(name=name, row=1)) from None
    flat = iter(unwrapped(pa.array([cell for row, _ in records for cell in row], pa.string())).to_pylist())
    head = [[cell.strip() for cell in islice(flat, len(row))] for row, _ in records]
    if head and re.fullmatch(r"sep=.?|```\w*", "".join(head[0])):
        head[0] = []
    at = find_header(name, head, known)
    body = _Body(path, name, encoding, separator, head[at], at + 2, records[at][1])
    titles = [cell for row in head[:at] for cell in row if cell]
    sheet = Sheet(name, head[at], body.read, titles=titles)
    if separator != ",":
        sample = (cell for row in head[at + 1 :] for cell in row)
        sheet.decimal_mark = cells.decimal_mark(sample, "unknown" if separator == ";" else "point")
    return sheet


def _separator(lines: list[str]) -> str:
    """The one that cuts most lines into the same number of cells. Commas in amounts come and go."""
    bare = [re.sub(r'"[^"]*"', "", line).strip() for line in lines]

    def score(separator: str) -> tuple[int, int]:
        counts = Counter(line.count(separator) for line in bare if separator in line)
        return max(((lines, count) for count, lines in counts.items()), default=(0, 0))

    # Empty cells at the end of a line vanish with its tabs, so a header that has only tabs decides.
    first = next((line for line in bare if line), "")
    return "\t" if "\t" in first and not re.search("[,;|]", first) else max(SEPARATORS, key=score)


@dataclass
class _Body:
    path: Path
    name: str
    encoding: str
    separator: str
    headers: list[str]
    first_row: int
    lines_above: int

    def read(self, positions: Sequence[int], problems: Problems) -> Iterator[Batch]:
        # No byte of a GB18030 character is a comma, tab, semicolon, quote or line end, so such a file is
        # cut up as it is, and only its distinct Chinese words are decoded.
        recode = self.encoding == "utf_16" or (self.encoding, self.separator) == ("gb18030", "|")
        encoding = "utf_8" if recode else self.encoding
        row = self.first_row
        try:
            for block in self._blocks(recode):
                columns = self._regular(block, positions) or self._irregular(block, positions, row, problems)
                count = len(columns[0])
                yield Batch(np.arange(row, row + count), [_decoded(column, encoding) for column in columns])
                row += count
        except (UnicodeError, pa.ArrowInvalid):
            raise UserError(UNKNOWN_ENCODING.format(name=self.name)) from None
        except csv.Error:
            raise UserError(OPEN_QUOTE.format(name=self.name, row=row)) from None

    def _blocks(self, recode: bool) -> Iterator[bytes]:
        """Whole rows, from the one below the header."""
        encoding = self.encoding if recode else "latin_1"
        with self.path.open("rb") as file, io.TextIOWrapper(file, encoding, newline="") as text:
            above = sum(len(text.readline()) for _ in range(self.lines_above))
            if not recode:
                file.seek(above)

            def read() -> bytes:
                return (
                    (text.read(BLOCK_BYTES // 2) + text.readline(2**20)).encode() if recode else _lines(file)
                )

            rest = b""
            while more := read():
                block = rest + more
                end = self._last_row_end(block)
                if not end and len(block) > 2 * BLOCK_BYTES:
                    raise csv.Error
                rest = block[end:]
                if end:
                    yield block[:end]
            if rest := rest.rstrip(b"\x1a"):  # DOS programs end a file with Ctrl-Z
                yield rest

    def _last_row_end(self, block: bytes) -> int:
        end = (block.rfind(b"\n") + 1) or (block.rfind(b"\r", 0, -1) + 1)
        if b'"' in block and block.count(b'"', 0, end) % 2:
            # Either the line break is inside a quoted cell, or some cell merely contains a quote.
            separator = re.escape(self.separator).encode()
            for quoted in re.finditer(rb'(?<![^\r\n%b])"[^"]*(?:""[^"]*)*("|\Z)' % separator, block[:end]):
                if not quoted[1]:
                    return self._last_row_end(block[: quoted.start()])
        return end

    def _regular(self, block: bytes, positions: Sequence[int]) -> list[pa.Array] | None:
        """The quick way, for a block whose rows all have the header's width."""
        quoted = b'"' in block
        if quoted and (block.count(b'"') % 2 or f'{self.separator} "'.encode() in block):
            return None
        names = [str(position) for position in range(len(self.headers))]
        # A cell under an empty last header shows that a row has slipped to the right.
        spare = [names[-1]] if not self.headers[-1] and len(names) - 1 not in positions else []
        try:
            table = pyarrow.csv.read_csv(
                pa.py_buffer(block),
                pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=len(block) + 1),
                pyarrow.csv.ParseOptions(
                    delimiter=self.separator, newlines_in_values=quoted, ignore_empty_lines=False
                ),
                pyarrow.csv.ConvertOptions(
                    column_types=dict.fromkeys(names, pa.binary()),
                    include_columns=[names[position] for position in positions] + spare,
                ),
            )
        except pa.ArrowInvalid:
            return None
        columns = [column.chunk(0) if column.num_chunks == 1 else column.combine_chunks() for column in table]
        return None if spare and cells.byte_view(columns.pop()).max(initial=0) > ord(" ") else columns

    def _irregular(
        self, block: bytes, positions: Sequence[int], first_row: int, problems: Problems
    ) -> list[pa.Array]:
        # Latin-1 leaves each byte as it is, for `_decoded`.
        lines = io.StringIO(block.decode("latin_1") + "\n\0", newline="")
        rows = list(csv.reader(lines, delimiter=self.separator, skipinitialspace=True))
        if rows.pop() != ["\0"]:  # an open quote swallowed the end mark
            raise UserError(OPEN_QUOTE.format(name=self.name, row=first_row + len(rows)))
        if block.endswith(b"\n"):
            rows.pop()
        width = max(at for at, header in enumerate(self.headers) if header) + 1
        widths = Counter(map(len, rows))
        ragged = []
        for at, row in enumerate(rows):
            # Excel leaves out empty last cells of many rows at once; one short row is damage.
            short = len(row) < width and (widths[len(row)] == 1 or len(row) <= width / 2)
            if short or (len(row) > width and "".join(row[max(width, max(positions) + 1) :]).strip()):
                line = self.separator.join(row).encode("latin_1")
                words = line.decode("gb18030" if self.encoding == "gb18030" else "utf_8", "replace")
                if (bare := words.strip(f'{self.separator} \t="')) and not NOT_DATA.match(
                    re.split(f'["{self.separator}]', bare)[0]
                ):
                    ragged.append((row_number(first_row + at), shown(words)))
                row.clear()
        if ragged:
            problems.add_cells(self.name, "*", RAGGED, ragged[:EXAMPLES], len(ragged))
        return [
            pa.array([row[at].encode("latin_1") if at < len(row) else b"" for row in rows], pa.binary())
            for at in positions
        ]


def _lines(file: BinaryIO) -> bytes:
    """A block that ends with a line where it can, so that it need not be copied to cut it there."""
    start = file.tell()
    file.seek(start + BLOCK_BYTES)
    length = BLOCK_BYTES + len(file.readline(2**16))
    file.seek(start)
    return file.read(length)


def _decoded(column: pa.Array, encoding: str) -> pa.Array:
    if cells.byte_view(column).max(initial=0) < 128:
        return unwrapped(column.view(pa.string()))

    def decode(words: pa.Array) -> pa.Array:
        if encoding == "utf_8":
            return unwrapped(words.cast(pa.string()))
        return unwrapped(pa.array([word.decode(encoding) for word in words.to_pylist()], pa.string()))

    return cells.each_distinct(column, decode)
