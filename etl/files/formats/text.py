"""A text file: its first lines, and the rest as bytes that a parser can cut."""

import re
from collections.abc import Generator
from contextlib import closing
from functools import cached_property

from etl.files.encoding import decoded, decodes, encoding_of, not_decoded
from etl.files.folder import MAX_WHOLE_BYTES, InputFile

HEAD_BYTES = 2**16
HEAD_LINES = 120
# No byte of their characters is a comma, tab, semicolon, quote or line end, so they can be cut undecoded.
_CUT_AS_BYTES = ("utf-8", "ascii", "gb18030", "gbk", "gb2312")


class TextFile:
    def __init__(self, file: InputFile, start: bytes, setting: str | None) -> None:
        """`start` holds the first HEAD_BYTES."""
        self.file, self.name, self._setting = file, file.name, setting
        self._start = (
            start[: start.rfind(b"\n") + 1] if len(start) == HEAD_BYTES and b"\n" in start else start
        )
        self._is_ascii = self._start.isascii() and not setting  # so far, and its encoding can wait
        if self._needs_recoding():
            start = next(self.chunks(""), b"")[:HEAD_BYTES]
        lines = start.splitlines(keepends=True)
        is_cut = len(start) == HEAD_BYTES
        self.is_one_endless_line = is_cut and len(lines) == 1
        self._head = lines = lines[: min(HEAD_LINES, len(lines) - is_cut)]
        encoding = "utf-8" if self._is_ascii or self._needs_recoding() else self.encoding
        # A damaged line below the header matters only if the damage is in a column that is read.
        self._damaged = [at for at, line in enumerate(lines) if not decodes(line, encoding)]
        self.head = [
            "" if at in self._damaged else line.decode(encoding).lstrip("\ufeff")
            for at, line in enumerate(lines)
        ]
        if self.head and re.search("\0[,\t;|]\0", self.head[0]):  # UTF-16 without its mark
            self._damaged.insert(0, 0)
        self.check_head(1)

    @cached_property
    def encoding(self) -> str:
        return encoding_of(self.file.chunks() if self._is_ascii else [self._start], self.name, self._setting)

    def check_head(self, lines: int) -> None:
        if self._damaged and self._damaged[0] < lines:
            raise not_decoded(self.name, self._damaged[0] + 1, self.encoding)

    def chunks(self, separator: str, start: int = 0) -> Generator[bytes]:
        """Bytes in `chunk_encoding`, from this place among them."""
        return self._recoded(start) if self._needs_recoding(separator) else self.file.chunks(start=start)

    def chunk_encoding(self, separator: str) -> str:
        return "utf-8" if self._needs_recoding(separator) else self.encoding

    def size_of_head(self, lines: int, separator: str) -> int:
        """The bytes that its first lines take in `chunks`."""
        if self._needs_recoding(separator) and not self._needs_recoding():
            return len(b"".join(self._head[:lines]).decode(self.encoding).encode())
        return sum(map(len, self._head[:lines]))

    def whole(self) -> str:
        return "".join(decoded(self.file.chunks(MAX_WHOLE_BYTES), self.name, self.encoding)).lstrip("\ufeff")

    def _recoded(self, start: int) -> Generator[bytes]:
        with closing(self.file.chunks()) as chunks:
            for chunk in map(str.encode, decoded(chunks, self.name, self.encoding)):
                if start < len(chunk):
                    yield chunk[start:]
                start = max(start - len(chunk), 0)

    def _needs_recoding(self, separator: str = "") -> bool:
        if separator == "|":  # which can be the second byte of a GBK character
            return self.encoding != "utf-8"
        return not self._is_ascii and self.encoding not in _CUT_AS_BYTES
