"""The files that a source holds. What is packed is read from its archive, and never unpacked to disk."""

import gzip
import lzma
import os
import struct
import zipfile
import zlib
from collections.abc import Generator, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import IO, cast

from etl.files.problems import DAMAGED, NOT_FOUND, UNREADABLE, check_size
from segmentation.text import UserError

TABLE_ENDINGS = (
    *(".csv", ".tsv", ".txt", ".dat", ".prn", ".dbf", ".parquet"),
    *(".xlsx", ".xlsm", ".xlsb", ".xls", ".et", ".ods", ".xml", ".htm", ".html"),
)
ENDINGS = (*TABLE_ENDINGS, ".gz", ".zip")
NO_TABLE_ENDINGS = (
    *(".png", ".jpg", ".jpeg", ".gif", ".bmp", ".tif", ".tiff", ".svg", ".ico", ".webp"),
    *(".pdf", ".doc", ".docx", ".wps", ".rtf", ".ppt", ".pptx", ".md", ".toml", ".css"),
    *(".exe", ".dll", ".msi", ".bat", ".cmd", ".ps1", ".sh", ".py", ".js", ".lnk"),
)
DBF_CONTENT = (".cpg", ".fpt", ".dbt")  # its encoding and its memos
DBF_INDEXES = (".cdx", ".idx", ".mdx", ".ndx", ".ntx")
CHUNK_BYTES = 3 * 2**20
MAX_STREAMED_BYTES = 50 * 10**9  # text, DBF and Parquet, which are read a part at a time
MAX_WHOLE_BYTES = 250 * 10**6  # what has to be read whole, such as a workbook

# A zip raises RuntimeError for a password, and for a kind of compression that Python lacks.
_DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, struct.error, EOFError, ValueError, RuntimeError)


@dataclass(frozen=True)
class InputFile:
    """A file, a member of a zip, or what either holds if it is a .gz."""

    name: str  # within the source, for messages
    path: Path  # on disk
    own_name: str  # without folders. Its ending tells how it is packed
    size: int  # before a .gz is unpacked
    member: int | None = None  # its place in the zip
    side_files: tuple[InputFile, ...] = ()  # of a DBF

    @property
    def ending(self) -> str:
        return PurePosixPath(self.own_name.lower().removesuffix(".gz")).suffix

    @property
    def stem(self) -> str:
        """An ending that is no format's stays: it may be a day, as in khzj.20041231."""
        name = self.name[:-3] if self._is_gzip else self.name
        is_format = self.ending in (*ENDINGS, *NO_TABLE_ENDINGS, ".rar", ".7z", ".tar")
        return name[: -len(self.ending)] if is_format else name

    @property
    def is_table(self) -> bool:
        """False only for what is surely none."""
        return self.ending not in NO_TABLE_ENDINGS

    @property
    def is_packed(self) -> bool:
        return self._is_gzip or self.member is not None

    @property
    def _is_gzip(self) -> bool:
        return self.own_name.lower().endswith(".gz")

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        with ExitStack() as stack:
            stream: IO[bytes] = stack.enter_context(self.path.open("rb"))
            if self.member is not None:
                archive = stack.enter_context(_archive(stream))
                stream = stack.enter_context(archive.open(archive.infolist()[self.member]))
            if self._is_gzip:
                stream = cast(IO[bytes], stack.enter_context(gzip.GzipFile(fileobj=stream)))
            yield stream

    def chunks(self, limit: int = MAX_STREAMED_BYTES, start: int = 0) -> Generator[bytes]:
        """The content. A .gz does not tell its size, so that is counted on the way."""
        check_size(self.name, self.size, limit)
        with self.open() as stream:
            stream.seek(start)
            while chunk := stream.read(CHUNK_BYTES):
                check_size(self.name, stream.tell(), limit)
                yield chunk

    def whole(self) -> bytes:
        return b"".join(self.chunks(MAX_WHOLE_BYTES))

    def digest(self) -> str:
        """A checksum of the content, which is the same however that is packed."""
        size = checksum = 0
        with explained(self.name):
            for file in (self, *self.side_files):
                for chunk in file.chunks():
                    size, checksum = size + len(chunk), zlib.crc32(chunk, checksum)
        return f"{size}-{checksum:08x}"


def list_files(path: Path) -> list[InputFile]:
    """The file itself, or every file below a folder, by name. A zip stands for its members."""
    with explained(str(path)):
        on_disk = list(_below(path, "", set())) if path.is_dir() else [file_at(path)]
    files = [member for file in on_disk for member in _members(file)]
    return sorted(_with_side_files(files), key=lambda file: file.name)


def file_at(path: Path, name: str = "") -> InputFile:
    """One file on disk, as it is."""
    with explained(name or path.name):
        status = path.stat()
    file = InputFile(name or path.name, path, path.name, status.st_size)
    if name or file.ending != ".dbf":
        return file
    beside = [
        file_at(other, other.name)
        for other in path.parent.iterdir()
        if other.stem.lower() == path.stem.lower()
    ]
    return next((found for found in _with_side_files(beside) if found.path == path), file)


@contextmanager
def explained(name: str) -> Iterator[None]:
    """Turn what the system and the libraries raise about a file into what the user can do."""
    try:
        yield
    except FileNotFoundError:
        raise UserError(NOT_FOUND.format(name=name)) from None
    except OSError as error:
        message = UNREADABLE if error.errno else DAMAGED
        raise UserError(message.format(name=name, reason=error.strerror)) from None
    except _DAMAGE:
        raise UserError(DAMAGED.format(name=name)) from None


def _is_passed_over(name: str) -> bool:
    """Hidden files, Excel's lock files, Spark's markers, and what Windows and macOS leave behind."""
    return name.startswith((".", "~$", "_")) or name.lower() in ("thumbs.db", "desktop.ini")


def _below(folder: Path, prefix: str, seen: set[str]) -> Iterator[InputFile]:
    seen.add(os.path.realpath(folder))
    with explained(prefix or str(folder)):
        paths = sorted(folder.iterdir(), key=lambda path: (path.is_symlink(), path.name))
    for path in paths:
        if _is_passed_over(path.name):
            continue
        if not path.is_dir():
            yield file_at(path, prefix + path.name)
        elif (target := Path(os.path.realpath(path))) not in folder.resolve().parents and (
            str(target) not in seen
        ):
            yield from _below(path, f"{prefix}{path.name}/", seen)


def _archive(stream: IO[bytes]) -> zipfile.ZipFile:
    """macOS writes names in UTF-8 and Chinese Windows in GBK, and neither says so."""
    try:
        return zipfile.ZipFile(stream, metadata_encoding="utf_8")
    except UnicodeDecodeError:
        return zipfile.ZipFile(stream, metadata_encoding="gb18030")


def _members(file: InputFile) -> list[InputFile]:
    """A zip that cannot be listed stays one file, and opening that says what is wrong."""
    if not file.name.lower().endswith(".zip"):
        return [file]
    try:
        with file.open() as stream, _archive(stream) as archive:
            parts = archive.infolist()
    except (OSError, *_DAMAGE):
        return [file]
    members = []
    for at, part in enumerate(parts):
        inner = PurePosixPath(part.filename.replace("\\", "/").lstrip("/"))
        if not part.filename.endswith(("/", "\\")) and not any(map(_is_passed_over, inner.parts)):
            members.append(InputFile(f"{file.name}/{inner}", file.path, inner.name, part.file_size, at))
    return members


def _with_side_files(files: list[InputFile]) -> Iterator[InputFile]:
    """The files without a DBF's side files, which become part of it."""

    def base(file: InputFile) -> str:
        return file.name.lower().removesuffix(".gz").removesuffix(file.ending)

    tables = {base(file) for file in files if file.ending == ".dbf"}
    content = [file for file in files if file.ending in DBF_CONTENT]
    for file in files:
        if file.ending == ".dbf" and not file.side_files:
            own = tuple(side for side in content if base(side) == base(file))
            yield replace(file, side_files=own)
        elif file.ending not in (*DBF_CONTENT, *DBF_INDEXES) or base(file) not in tables:
            yield file
