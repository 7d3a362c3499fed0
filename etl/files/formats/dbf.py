"""dBase and FoxPro tables. Their records have one length, so numpy cuts a batch of them at once."""

import codecs
import re
import struct
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from etl.files import cells
from etl.files.encoding import encoding_of, not_decoded
from etl.files.folder import CHUNK_BYTES, MAX_STREAMED_BYTES, InputFile
from etl.files.problems import DAMAGED, Problems, check_size
from etl.files.sheet import Batch, Sheet
from segmentation.text import Text, UserError

NO_MEMOS = Text(
    "{name} 的 {column} 列存放在同名的 .fpt 或 .dbt 文件里，但找不到这个文件。请把它放在一起。",
    "{name} keeps its column {column} in a .fpt or .dbt file of the same name, which is missing. "
    "Put the two together.",
)
_BINARY_NUMBERS = {(b"I", 4): "<i4", (b"+", 4): "<i4", (b"B", 8): "<f8", (b"O", 8): "<f8", (b"Y", 8): "<i8"}
_JULIAN_1970 = 2_440_588
_DELETED, _END = ord("*"), 0x1A

Records = NDArray[np.uint8]


class _Field(NamedTuple):
    name: bytes
    kind: bytes
    start: int
    size: int

    def of(self, records: Records) -> Records:
        return np.ascontiguousarray(records[:, self.start : self.start + self.size])


def open_dbf(file: InputFile, setting: str | None) -> list[Sheet]:
    table = _Table(file, setting)
    return [Sheet(file.name, table.headers, table.read)] if table.fields else []


class _Table:
    def __init__(self, file: InputFile, setting: str | None) -> None:
        self.file, self.setting = file, setting
        with file.open() as stream:
            self.count, self.header_size, self.record_size = struct.unpack("<4xIHH20x", stream.read(32))
            descriptors = stream.read(max(self.header_size - 32, 0))
        self.fields: list[_Field] = []
        start = 1
        for at in range(0, len(descriptors) - 31, 32):
            name, kind, size, decimals = struct.unpack_from("<11sc4xBB", descriptors, at)
            if name.startswith((b"\r", b"\n")):
                break
            size += 256 * decimals if kind == b"C" else 0
            if kind != b"0" and size:  # FoxPro's own column of null flags
                self.fields.append(_Field(name.partition(b"\0")[0], kind, start, size))
            start += size
        is_short = not file.is_packed and file.size < self.header_size + self.count * self.record_size
        if start > self.record_size or is_short:
            raise UserError(DAMAGED.format(name=file.name))
        self.headers = [self._decoded(field.name, 0, len(field.name) >= 10) for field in self.fields]

    def read(self, positions: Sequence[int], _: Problems) -> Iterator[Batch]:
        for rows, records in self._records():
            yield Batch(rows, [self._column(position, rows, records) for position in positions])

    def _records(self) -> Iterator[tuple[NDArray[np.int64], Records]]:
        """All that are not marked as deleted, even beyond the header's count, which a writer sets last."""
        seen, size = 0, self.record_size
        with self.file.open() as stream:
            stream.seek(self.header_size)
            while content := stream.read((CHUNK_BYTES // size + 1) * size):
                check_size(self.file.name, stream.tell(), MAX_STREAMED_BYTES)
                records = np.frombuffer(content, np.uint8, len(content) // size * size).reshape(-1, size)
                ends = np.flatnonzero(records[:, 0] == _END)
                records = records[: ends[0]] if ends.size else records
                if not np.isin(records[:, 0], (0, ord(" "), _DELETED)).all():
                    raise UserError(DAMAGED.format(name=self.file.name))
                kept = np.flatnonzero(records[:, 0] != _DELETED)
                yield kept + seen + 1, records[kept]
                seen += len(records)
                if ends.size:
                    break
        if seen < self.count:
            raise UserError(DAMAGED.format(name=self.file.name))

    def _column(self, position: int, rows: NDArray[np.int64], records: Records) -> pa.Array:
        field = self.fields[position]
        raw = field.of(records)
        if number_type := _BINARY_NUMBERS.get((field.kind, field.size)):
            numbers = raw.view(number_type)[:, 0]
            return pa.array(numbers / 10_000 if field.kind == b"Y" else numbers)
        if (field.kind, field.size) == (b"T", 8):
            days = raw.view("<i4")[:, 0]
            return pa.array(days - _JULIAN_1970, pa.date32(), mask=(days <= 0) | (days == 0x20202020))
        column = pa.Array.from_buffers(pa.binary(field.size), len(raw), [None, pa.py_buffer(raw)]).cast(
            pa.binary()
        )
        if field.kind in b"CNFD" and raw.max(initial=0) < 128:
            return cells.as_text(column.view(pa.string()))

        encoded = column.dictionary_encode()
        firsts = rows[np.unique(encoded.indices, return_index=True)[1]]
        values = encoded.dictionary.to_pylist()
        if field.kind in b"MGPB":
            values = [self._memo(pointer, position) if field.kind == b"M" else b"" for pointer in values]
        elif field.kind == b"V":  # its last byte may give its length
            values = [value[: value[-1]] if value[-1] < min(field.size, 32) else value for value in values]
        elif field.kind == b"L":
            values = [value.strip(b"?") for value in values]
        bare = (value.rstrip(b" \0") for value in values)
        texts = [
            self._decoded(text, row, len(text) == field.size) for text, row in zip(bare, firsts, strict=True)
        ]
        return pa.DictionaryArray.from_arrays(encoded.indices, cells.as_text(pa.array(texts, pa.string())))

    def _decoded(self, value: bytes, row: int, fills_field: bool) -> str:
        """A value that fills its field may end in half a character, which is left off."""
        if value.isascii():
            return value.decode()
        try:
            return codecs.getincrementaldecoder(self._encoding)().decode(value, final=not fills_field)
        except UnicodeError:
            raise not_decoded(self.file.name, row, self._encoding) from None

    @cached_property
    def _encoding(self) -> str:
        declared = (self._side_file(".cpg") or b"").strip().removeprefix(codecs.BOM_UTF8).decode("ascii")
        try:
            named = codecs.lookup(
                re.sub(r"^(ANSI |OEM )?(?=\d)", "cp", declared.replace("65001", "utf-8"))
            ).name
        except LookupError:
            named = None
        return encoding_of(self._words(), self.file.name, self.setting or named)

    def _words(self) -> Iterator[bytes]:
        """Text to tell the encoding by. Values that fill their field may be cut, so they come last."""
        names = [field.name for field in self.fields if len(field.name) < 10]
        for _, records in self._records():
            whole: list[bytes] = names.copy()
            full: list[bytes] = []
            for field in self.fields:
                if field.kind in b"CV":
                    raw = field.of(records)
                    for value in map(bytes, raw[(raw > 127).any(axis=1)][:100]):
                        (whole if value.endswith((b" ", b"\0")) else full).append(value)
            yield b"\n".join(whole)
            yield b"\n".join(full)
        yield b"\n".join(field.name for field in self.fields)
        yield b"\n".join(re.findall(rb"[\x80-\xfe]{4,}", self._memos or b""))

    @cached_property
    def _memos(self) -> bytes | None:
        return self._side_file(".fpt") or self._side_file(".dbt")

    def _memo(self, pointer: bytes, position: int) -> bytes:
        if not pointer.strip(b" \0") or not (
            block := int.from_bytes(pointer, "little") if len(pointer) == 4 else int(pointer)
        ):
            return b""
        if not (memos := self._memos):
            raise UserError(NO_MEMOS.format(name=self.file.name, column=self.headers[position]))
        if any(side.ending == ".fpt" for side in self.file.side_files):
            start = block * int.from_bytes(memos[6:8])
            return memos[start + 8 : start + 8 + int.from_bytes(memos[start + 4 : start + 8])]
        start = block * (int.from_bytes(memos[20:22], "little") or 512)
        if memos.startswith(b"\xff\xff\x08\0", start):  # dBase IV gives a length, and dBase III an end mark
            return memos[start + 8 : start + int.from_bytes(memos[start + 4 : start + 8], "little")]
        return memos[start : memos.index(_END, start)]

    def _side_file(self, ending: str) -> bytes | None:
        return next((side.whole() for side in self.file.side_files if side.ending == ending), None)
