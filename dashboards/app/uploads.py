"""Uploaded files, on disk only while they are being read."""

import re
import shutil
import uuid
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path, PureWindowsPath
from typing import Protocol

from filelock import FileLock

from etl.files.folder import ENDINGS
from etl.locations import HOME_MODE
from segmentation.text import Text, UserError

MAX_FILE_MB = 1024  # a month's journal of a million customers is about 150 MB
MAX_TOTAL_MB = 4096
MAX_FILES = 500
FOLDER = "uploads"

LIMITS = Text(
    f"每个文件最大 {MAX_FILE_MB // 1024} GB，一次最多 {MAX_FILES} 个、共 {MAX_TOTAL_MB // 1024} GB。",
    f"Up to {MAX_FILE_MB // 1024} GB a file, and {MAX_FILES} files or {MAX_TOTAL_MB // 1024} GB at a time.",
)
TOO_MUCH = LIMITS + Text(
    "更大的数据请管理员配置为数据源。",
    " For larger data, ask the administrator to set up a source.",
)
BAD_NAME = Text(
    "不能使用名为“{name}”的文件。请改用普通的文件名，扩展名应为：{endings}。",
    "A file called '{name}' cannot be used. Give it a plain name that ends in one of: {endings}.",
)
TWICE = Text("有两个文件都叫“{name}”。请去掉其中一个。", "Two files are called '{name}'. Remove one of them.")
UNWRITABLE = Text(
    "无法保存上传的文件：{reason}。请联系管理员检查磁盘空间和文件夹权限。",
    "The uploaded files cannot be saved: {reason}. "
    "Ask the administrator to check the disk's free space and the folder's permissions.",
)


class File(Protocol):
    name: str
    size: int

    def getbuffer(self) -> memoryview: ...


@contextmanager
def saved(home: Path, files: Sequence[File], as_folder: bool = False) -> Iterator[str]:
    """The files as a source, in a private folder that lasts only as long as this block."""
    if len(files) > MAX_FILES or sum(file.size for file in files) > MAX_TOTAL_MB * 2**20:
        raise UserError(TOO_MUCH)
    names = [_plain_name(file.name) for file in files]
    lowered = [name.lower() for name in names]  # Windows would let one replace the other
    if twice := next((name for name in names if lowered.count(name.lower()) > 1), None):
        raise UserError(TWICE.format(name=twice))
    folder = home / FOLDER / f"tmp{uuid.uuid4().hex[:12]}"
    with ExitStack() as held:
        try:
            home.mkdir(mode=HOME_MODE, parents=True, exist_ok=True)
            folder.parent.mkdir(exist_ok=True)
            held.enter_context(_owning(folder))
            folder.mkdir(mode=0o700)
            for name, file in zip(names, files, strict=True):
                (folder / name).write_bytes(file.getbuffer())
        except OSError as error:
            raise UserError(UNWRITABLE.format(reason=error.strerror)) from None
        yield str(folder / names[0] if len(names) == 1 and not as_folder else folder)


def sweep(home: Path) -> None:
    """Remove what a killed server left behind. Another that serves the same home keeps its own."""
    for folder in {path.with_suffix("") for path in (home / FOLDER).glob("tmp*")}:
        with suppress(OSError), _owning(folder):
            pass


@contextmanager
def _owning(folder: Path) -> Iterator[None]:
    """Deletes the folder at the end. Raises TimeoutError if it is somebody else's."""
    lock = FileLock(folder.with_suffix(".lock"), timeout=0, thread_local=False)
    lock.acquire()
    try:
        yield
    finally:
        shutil.rmtree(folder, ignore_errors=True)
        lock.release()
        with suppress(OSError):
            Path(lock.lock_file).unlink()


def _plain_name(given: str) -> str:
    """The browser chooses the name, so it may not lead out of the folder, or to a device on Windows."""
    name = PureWindowsPath(given).name
    device = re.match(r"(con|prn|aux|nul|com\d|lpt\d) *\.", name, re.IGNORECASE)
    # Tables only: a database file could hold views that name other files on the server.
    if device or re.search(r'[\x00-\x1f<>:"|?*]', name) or Path(name).suffix.lower() not in ENDINGS:
        raise UserError(BAD_NAME.format(name=given, endings=", ".join(ENDINGS)))
    return name
