"""CSV and other delimited text, given to Arrow's reader a block at a time, so that it may exceed memory.

Arrow's streaming reader is not used. It would call our file from a thread of its own, and a process that
stops halfway through a file then hangs or aborts on leaving.
"""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice, zip_longest

import numpy as np
import pyarrow as pa
import pyarrow.csv

from etl.files import cells, remarks
from etl.files.encoding import decoded, decodes, not_decoded
from etl.files.formats.header import HEAD_ROWS, NO_HEADER, TOO_WIDE, first_row, named_columns
from etl.files.formats.text import TextFile
from etl.files.problems import Problems, row_number
from etl.files.sheet import FULL_SHEETS, RAGGED, Batch, Sheet
from segmentation.text import Text, UserError

SEPARATORS = ",\t;|"
MAX_ROW_BYTES = 2**22

OPEN_QUOTE = Text(
    "{name} 在第 {row} 行或其后有未闭合的引号，或一行过长。请改正后重试。",
    "{name} has a quote that is never closed, or an endless line, at or after row {row}. Mend it.",
)
_THOUSANDS = re.compile(r"(^|,)-?[1-9]\d{0,2},\d{3}[.,]")
_LABELS = b"|".join(
    word.encode(encoding)
    for word in ("合", "总", "小", "本页", "共", "单位", "金额单位", "万元", "千元", "亿元", "注")
    for encoding in ("utf-8", "gb18030")
)


def separator_of(lines: list[str]) -> str:
    """The one that cuts most lines into the same number of cells. Commas in amounts come and go."""
    bare = [re.sub(r'"[^"]*"', "", line).strip() for line in lines]

    def score(separator: str) -> tuple[int, int]:
        counts = Counter(line.count(separator) for line in bare if separator in line)
        return max(((lines, count) for count, lines in counts.items()), default=(0, 0))

    # Empty cells at the end of a line vanish with its tabs, so a header that has only tabs decides.
    first = next((line for line in bare if line), "")
    return "\t" if "\t" in first and not re.search("[,;|]", first) else max(SEPARATORS, key=score)


def open_delimited(text: TextFile, separator: str, known: frozenset[str]) -> Sheet:
    name = text.name
    if text.is_one_endless_line:
        raise UserError(TOO_WIDE.format(name=name))
    reader = csv.reader(text.head, delimiter=separator, skipinitialspace=True)
    try:
        records = [(row, reader.line_num) for row in islice(reader, HEAD_ROWS)]
    except csv.Error:
        raise UserError(OPEN_QUOTE.format(name=name, row=1)) from None
    head = _unwrapped([row for row, _ in records])
    if head and re.fullmatch(r"sep=.?|```\w*", "".join(head[0])):
        head[0] = []
    at, has_header = first_row(name, head, known)
    text.check_head(records[at][1] if has_header else HEAD_ROWS)
    if not has_header:
        raise UserError(NO_HEADER.format(name=name, row=at + 1))

    below, titles = head[at + 1 :], [cell for row in head[:at] for cell in row if cell]
    headers = named_columns(head[at], below)
    width = _row_width(len(headers), head[at], below, titles)
    body = _Body(text, separator, records[at][1], at + 2, len(headers), width, titles)
    sheet = Sheet(name, headers, body.read, titles=titles, spare=width - len(headers), full_at=FULL_SHEETS)
    if separator != ",":
        sample = (cell for row in below for cell in row)
        sheet.decimal_mark = cells.decimal_mark(sample, "unknown" if separator == ";" else "point")
    return sheet


def _row_width(named: int, header: list[str], below: list[list[str]], titles: list[str]) -> int:
    """Some programs end every row with a separator, though not the header, and some do the reverse."""
    written = len(header)
    rows = [
        row
        for row in below
        if row != header
        and (len(row) == written or not remarks.remark_in(0, dict(enumerate(row)), 0, titles))
    ]
    widths = Counter(map(len, rows))
    usual = max(widths, key=lambda width: widths[width], default=written)
    if named <= usual <= written:
        return usual
    could_be_commas = len(rows) < 5 and all(_THOUSANDS.search(",".join(row)) for row in rows)
    return usual if usual > written and len(widths) == 1 and not could_be_commas else written


def _unwrapped(rows: list[list[str]]) -> list[list[str]]:
    flat = cells.as_text(cells.unwrapped(pa.array(chain.from_iterable(rows), pa.string())))
    texts = iter(flat.to_pylist())
    return [list(islice(texts, len(row))) for row in rows]


@dataclass
class _Body:
    text: TextFile
    separator: str
    lines_above: int
    first_row: int
    named: int  # columns that the header names
    width: int  # cells that a row should have
    titles: list[str]

    def read(self, positions: Sequence[int], problems: Problems) -> Iterator[Batch]:
        row, has_labels = self.first_row, False
        label = re.compile(re.escape(self.separator).encode() + rb'[ ="]*(?:%b)' % _LABELS)
        short: dict[int, tuple[int, str] | None] = {}  # by width: a short row, if it is the only one
        try:
            for block in self._blocks():
                # A remark may open beyond its first cell. Subtotals recur, and totals and notes come last.
                has_labels = has_labels or bool(label.search(block[:16_384] + block[-2_048:]))
                columns = None
                if not has_labels:
                    with suppress(pa.ArrowInvalid):  # at a row of another width
                        columns = [self._decoded(raw, row) for raw in self._parsed(block, positions)]
                if columns is None:
                    whole = remarks.with_labels_first(self._every_column(block, row, short, problems))
                    columns = [whole[position] for position in positions]
                self._check_quotes(block, row, len(columns[0]))
                yield Batch(np.arange(row, row + len(columns[0])), columns)
                row += len(columns[0])
        except pa.ArrowInvalid, csv.Error:
            raise UserError(OPEN_QUOTE.format(name=self.text.name, row=row)) from None
        # Excel leaves out the empty last cells of many rows at once. One short row is damage.
        for number, line in filter(None, short.values()):
            problems.add_cells(self.text.name, "*", RAGGED, [(row_number(number), line)], 1)

    def _blocks(self) -> Iterator[bytes]:
        """Whole rows, from the one below the header."""
        quoted_cell = rb'(?<![^\r\n%b])"[^"]*(?:""[^"]*)*("|\Z)' % re.escape(self.separator).encode()
        rest = b""
        for chunk in self.text.chunks(
            self.separator, self.text.size_of_head(self.lines_above, self.separator)
        ):
            end = _last_line_end(chunk)
            block, rest = (
                (b"".join((rest, memoryview(chunk)[:end])), chunk[end:]) if end else (b"", rest + chunk)
            )
            while b'"' in block and _count(block, '"') % 2:
                # Either the line ends inside a quoted cell, or some cell merely contains a quote.
                opened = next((cell for cell in re.finditer(quoted_cell, block) if not cell[1]), None)
                if not opened:
                    break
                end = _last_line_end(block[: opened.start() + 1])
                block, rest = block[:end], block[end:] + rest
            if block:
                yield block
            if len(rest) > MAX_ROW_BYTES:
                raise csv.Error
        if rest := rest.rstrip(b"\x1a"):  # DOS programs end a file with Ctrl-Z
            yield rest

    def _parsed(
        self, block: bytes, positions: Sequence[int], odd: dict[int, str] | None = None
    ) -> list[pa.Array]:
        """Rows of another width go into `odd`, by their place in the block."""

        def set_aside(row: pyarrow.csv.InvalidRow) -> str:
            assert odd is not None
            odd[row.number - 1] = row.text
            return "skip"

        names = [str(position) for position in range(self.width)]
        table = pyarrow.csv.read_csv(
            pa.py_buffer(block),
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=len(block) + 1),
            pyarrow.csv.ParseOptions(
                delimiter=self.separator,
                newlines_in_values=b'"' in block,
                ignore_empty_lines=False,
                invalid_row_handler=None if odd is None else set_aside,
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.binary()),
                include_columns=[names[position] for position in positions],
            ),
        )
        return [column.chunk(0) if column.num_chunks == 1 else column.combine_chunks() for column in table]

    def _decoded(self, column: pa.Array, row: int) -> pa.Array:
        """Only the distinct words of the wanted columns are decoded."""
        if cells.byte_view(column).max(initial=0) < 128:
            return cells.unwrapped(column.view(pa.string()))
        encoding = self.text.chunk_encoding(self.separator)
        try:
            return cells.each_distinct(column, lambda words: cells.unwrapped(_as_strings(words, encoding)))
        except UnicodeError, pa.ArrowInvalid:
            at = next(at for at, cell in enumerate(column.to_pylist()) if not decodes(cell, encoding))
            raise not_decoded(self.text.name, row + at, encoding) from None

    def _as_text(self, block: bytes, row: int) -> str:
        return "".join(decoded([block], self.text.name, self.text.chunk_encoding(self.separator), row - 1))

    def _every_column(
        self, block: bytes, row: int, short: dict[int, tuple[int, str] | None], problems: Problems
    ) -> list[pa.Array]:
        """Rows of another width are put back if they are remarks or merely short, and otherwise reported."""
        odd: dict[int, str] = {}
        raw = self._parsed(
            self._as_text(block, row).encode(), range(self.width), odd
        )  # it wants them in UTF-8
        columns = [cells.unwrapped(column.view(pa.string())) for column in raw]
        if not odd:
            return columns
        records = _unwrapped([next(self._reader([line])) for line in odd.values()])
        for (at, line), record in zip(odd.items(), records, strict=True):
            if self.named <= len(record) <= self.width:
                continue
            if remark := remarks.remark_in(0, dict(enumerate(record)), 0, self.titles):
                if not remark.is_total or len(record) > self.width:
                    record[:] = [remark.text]
            elif self.named / 2 < len(record) < self.named:
                short[len(record)] = None if len(record) in short else (row + at, line)
            else:
                problems.add_cells(self.text.name, "*", RAGGED, [(row_number(row + at), line)], 1)
                record.clear()
        is_odd = np.isin(np.arange(len(columns[0]) + len(odd)), list(odd))
        order = np.argsort(np.argsort(is_odd, kind="stable"))
        extra = zip_longest([""] * self.width, *records, fillvalue="")
        return [
            pa.concat_arrays([column, pa.array(texts[1:], pa.string())]).take(order)
            for column, texts in zip(columns, extra, strict=True)
        ]

    def _check_quotes(self, block: bytes, row: int, count: int) -> None:
        """A quoted cell may hold line breaks, but not the file's end, nor as many separators as a row.

        Arrow would let such a cell swallow rows without a word.
        """
        if b'"' not in block or (_count(block, "\n") == count and not _count(block, '"') % 2):
            return
        record, most = [""], max(self.width - 1, 2)
        for record in self._reader(chain(io.StringIO(self._as_text(block, row), newline=""), ["\0"])):
            if any(cell.count(self.separator) >= most for cell in record if "\n" in cell or "\r" in cell):
                break
            row += 1
        else:
            row -= 1
        if record != ["\0"]:
            raise UserError(OPEN_QUOTE.format(name=self.text.name, row=row))

    def _reader(self, lines: Iterable[str]) -> Iterator[list[str]]:
        return csv.reader(lines, delimiter=self.separator, skipinitialspace=True)


def _last_line_end(content: bytes) -> int:
    return (content.rfind(b"\n") + 1) or (content.rfind(b"\r", 0, -1) + 1)


def _count(block: bytes, character: str) -> int:
    return int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord(character)))


def _as_strings(words: pa.Array, encoding: str) -> pa.Array:
    if encoding == "utf-8":
        return words.cast(pa.string())
    return pa.array([word.decode(encoding) for word in words.to_pylist()], pa.string())
