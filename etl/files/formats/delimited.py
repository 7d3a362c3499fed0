"""CSV and other delimited text, streamed through Arrow's reader so that a file may be larger than memory."""

import csv
import re
import threading
from collections import Counter, deque
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from itertools import chain, islice, zip_longest

import numpy as np
import pyarrow as pa
import pyarrow.csv

from etl.files import cells, remarks
from etl.files.encoding import decodes, not_decoded
from etl.files.folder import CHUNK_BYTES
from etl.files.formats.header import HEAD_ROWS, NO_HEADER, TOO_WIDE, first_row, named_columns
from etl.files.formats.text import TextFile
from etl.files.problems import Problems, row_number
from etl.files.sheet import FULL_SHEETS, RAGGED, Batch, Sheet
from segmentation.text import Text, UserError

SEPARATORS = ",\t;|"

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


class _Feed:
    """The bytes below the header, as a file that Arrow reads on a thread of its own."""

    closed = False

    def __init__(self, chunks: Generator[bytes, None, None], separator: str) -> None:
        self._chunks, self._lock = chunks, threading.Lock()
        self._next = next(chunks, b"")
        self._line_end = b"\r" if b"\n" not in self._next and b"\r" in self._next else b"\n"
        self._label = re.compile(re.escape(separator).encode() + rb'[ ="]*(?:%b)' % _LABELS)
        self.is_empty = not self._next.rstrip(b"\x1a")
        self.has_labels: list[bool] = []  # for each chunk: whether a remark may open beyond a first cell
        self.ends: dict[int, int] = {0: 0}  # from the lines up to a chunk's last line end to their bytes
        self._has_quotes, self._lines, self._size, self._last_line = False, 0, 0, b""

    def read(self, _: int = -1) -> bytes:
        with self._lock:
            chunk, self._next = self._next, next(self._chunks, b"")
            if not self._next:
                chunk = chunk.rstrip(b"\x1a")  # DOS programs end a file with Ctrl-Z
            if chunk:
                # Subtotals recur, and totals and notes come last, so the two ends tell.
                self.has_labels.append(bool(self._label.search(chunk[:16_384] + chunk[-2_048:])))
                self._has_quotes |= b'"' in chunk
                self._lines += int(np.count_nonzero(np.frombuffer(chunk, np.uint8) == ord(self._line_end)))
                self.ends.setdefault(self._lines, self._size + chunk.rfind(self._line_end) + 1)
                self._size += len(chunk)
                self._last_line = chunk[chunk.rfind(self._line_end, 0, -1) + 1 :]
            return chunk

    def close(self) -> None:
        with self._lock:
            self._chunks.close()
            self._next = b""

    def may_have_lost_rows(self, rows: int) -> bool:
        """Arrow lets a stray quote swallow lines without a word."""
        lines = self._lines + (not self._last_line.endswith(self._line_end))
        return self._has_quotes and (lines != rows or self._last_line.count(b'"') % 2 == 1)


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
        """Quickly while the rows are regular, and carefully from the first chunk in which they are not."""
        row, start = self.first_row, self.text.size_of_head(self.lines_above, self.separator)
        with (
            closing(_Feed(self.text.chunks(self.separator, start), self.separator)) as feed,
            suppress(pa.ArrowInvalid),
        ):
            for index, columns in enumerate(self._parsed(feed, positions)):
                if any(feed.has_labels[: index + 1]):
                    break
                rows = np.arange(row, row + len(columns[0]))
                yield Batch(rows, [self._decoded(column, rows) for column in columns])
                row += len(rows)
            else:
                return self._check_quotes(feed, row - self.first_row)
        # Where each row so far was one line, the bytes of those rows need not be read again.
        done = row - self.first_row
        lines = done if done in feed.ends else 0
        chunks = self.text.utf8_chunks(self.separator, start + feed.ends[lines], self.lines_above + lines)
        with closing(_Feed(chunks, self.separator)) as feed:
            yield from self._carefully(feed, row, done - lines, positions, problems)

    def _parsed(
        self,
        feed: _Feed,
        positions: Sequence[int],
        skipped: int = 0,
        on_odd_row: Callable[[pyarrow.csv.InvalidRow], str] | None = None,
    ) -> Iterator[list[pa.Array]]:
        if feed.is_empty:
            return
        names = [str(position) for position in range(self.width)]
        for batch in pyarrow.csv.open_csv(
            feed,
            pyarrow.csv.ReadOptions(
                column_names=names,
                skip_rows_after_names=skipped,
                use_threads=False,
                block_size=4 * CHUNK_BYTES,
            ),
            pyarrow.csv.ParseOptions(
                delimiter=self.separator,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=on_odd_row,
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.binary()),
                include_columns=[names[position] for position in positions],
            ),
        ):
            yield batch.columns

    def _decoded(self, column: pa.Array, rows: np.ndarray) -> pa.Array:
        """Only the distinct words of the wanted columns are decoded."""
        if cells.byte_view(column).max(initial=0) < 128:
            return cells.unwrapped(column.view(pa.string()))
        encoding = self.text.chunk_encoding(self.separator)
        try:
            return cells.each_distinct(column, lambda words: cells.unwrapped(_as_strings(words, encoding)))
        except (UnicodeError, pa.ArrowInvalid):
            at = next(at for at, cell in enumerate(column.to_pylist()) if not decodes(cell, encoding))
            raise not_decoded(self.text.name, rows[at], encoding) from None

    def _carefully(
        self, feed: _Feed, row: int, skipped: int, positions: Sequence[int], problems: Problems
    ) -> Iterator[Batch]:
        """Every column from `row` on. Arrow hands over the rows of another width, but only as UTF-8."""
        odd: deque[tuple[int, str]] = deque()
        short: dict[int, tuple[int, str] | None] = {}  # by width: a short row, if it is the only one
        first = row - skipped

        def set_aside(invalid: pyarrow.csv.InvalidRow) -> str:
            odd.append((first + invalid.number - 1, invalid.text))
            return "skip"

        try:
            parts = self._parsed(feed, range(self.width), skipped, set_aside)
            for columns in chain(parts, [[pa.array([], pa.binary())] * self.width]):
                end, among = row + len(columns[0]), []
                while odd and odd[0][0] <= end:
                    among.append(odd.popleft())
                    end += 1
                columns = [cells.unwrapped(column.view(pa.string())) for column in columns]
                rows, row = np.arange(row, end), end
                if among:
                    columns = self._with_odd_rows(columns, rows, among, short, problems)
                columns = remarks.with_labels_first(columns)
                yield Batch(rows, [columns[position] for position in positions])
        except (pa.ArrowInvalid, csv.Error):
            raise UserError(OPEN_QUOTE.format(name=self.text.name, row=row)) from None
        self._check_quotes(feed, row - first)
        # Excel leaves out the empty last cells of many rows at once. One short row is damage.
        for number, line in filter(None, short.values()):
            problems.add_cells(self.text.name, "*", RAGGED, [(row_number(number), line)], 1)

    def _with_odd_rows(
        self,
        columns: list[pa.Array],
        rows: np.ndarray,
        odd: list[tuple[int, str]],
        short: dict[int, tuple[int, str] | None],
        problems: Problems,
    ) -> list[pa.Array]:
        """Put back those that are remarks or merely short. The others are reported, and left empty."""
        records = _unwrapped(
            [next(csv.reader([line], delimiter=self.separator, skipinitialspace=True)) for _, line in odd]
        )
        for (number, line), record in zip(odd, records, strict=True):
            if self.named <= len(record) <= self.width:
                continue
            if remark := remarks.remark_in(number, dict(enumerate(record)), 0, self.titles):
                if not remark.is_total or len(record) > self.width:
                    record[:] = [remark.text]
            elif self.named / 2 < len(record) < self.named:
                short[len(record)] = None if len(record) in short else (number, line)
            else:
                problems.add_cells(self.text.name, "*", RAGGED, [(row_number(number), line)], 1)
                record.clear()
        is_odd = np.isin(rows, [number for number, _ in odd])
        order = np.argsort(np.argsort(is_odd, kind="stable"))
        extra = zip_longest([""] * self.width, *records, fillvalue="")
        return [
            pa.concat_arrays([column, pa.array(texts[1:], pa.string())]).take(order)
            for column, texts in zip(columns, extra, strict=True)
        ]

    def _check_quotes(self, feed: _Feed, rows: int) -> None:
        """A quoted cell may hold line breaks, but not the file's end, nor as many separators as a row."""
        if not feed.may_have_lost_rows(rows):
            return
        lines = chain(islice(self.text.lines(), self.lines_above, None), ["\0"])
        row, record = self.first_row - 1, [""]
        try:
            for record in csv.reader(lines, delimiter=self.separator, skipinitialspace=True):
                row += 1
                if any(
                    c.count(self.separator) >= max(self.width - 1, 2)
                    for c in record
                    if "\n" in c or "\r" in c
                ):
                    break
        except csv.Error:
            row += 1
        if record != ["\0"]:
            raise UserError(OPEN_QUOTE.format(name=self.text.name, row=row))


def _as_strings(words: pa.Array, encoding: str) -> pa.Array:
    if encoding == "utf-8":
        return words.cast(pa.string())
    return pa.array([word.decode(encoding) for word in words.to_pylist()], pa.string())
