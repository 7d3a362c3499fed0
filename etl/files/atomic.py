"""A file is written whole or not at all."""

import errno
import glob
import os
import secrets
import shutil
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from segmentation.text import Text, UserError

ENDINGS = (".csv", ".xlsx", ".parquet")
CREATOR = "antseg"  # the author of every workbook that we write, by which we know it again
ABANDONED_AFTER = 3600  # seconds without a write, after which a temporary file is a killed process's

BAD_ENDING = Text("{path}：文件名应以 {endings} 结尾。", "{path}: the file's name must end in {endings}.")
NO_FOLDER = Text(
    "文件夹 {path} 不存在。请先创建它，或另选位置。",
    "The folder {path} does not exist. Create it, or choose another place.",
)
IS_FOLDER = Text("{path} 是文件夹。请给出文件名。", "{path} is a folder. Give a file's name.")
LOCKED = Text(
    "无法写入 {path}。如果它正在 Excel 中打开，请先关闭；否则请选择有写入权限的位置。",
    "{path} cannot be written. If it is open in Excel, "
    "close it; otherwise choose a place where you may write.",
)
DISK_FULL = Text(
    "磁盘已满，{path} 没有写入，原有文件未改动。请腾出空间后重试。",
    "The disk is full, so {path} was not written and any earlier file is unchanged. Free some space.",
)
NOT_WRITTEN = Text(
    "无法写入 {path}：{reason}。请另选位置。", "{path} cannot be written: {reason}. Choose another place."
)


def check_output(path: Path, endings: Sequence[str] = ENDINGS) -> None:
    """Refuse a place that cannot be written, before long work starts. No `endings` allows any."""
    if endings and path.suffix.lower() not in endings:
        raise UserError(BAD_ENDING.format(path=path, endings=" / ".join(endings)))
    with _temporary_beside(path):
        if path.exists():
            path.open("r+b").close()  # fails on Windows while Excel has the file


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a temporary path, and move it to `path` if the block ends well."""
    with _temporary_beside(path) as temporary:
        if path.exists():
            shutil.copymode(path, temporary)  # a file that was kept private stays private
        yield temporary
        with temporary.open("r+b") as written:
            os.fsync(written.fileno())
        temporary.replace(path)


@contextmanager
def _temporary_beside(path: Path) -> Iterator[Path]:
    prefix = f".{path.stem[:40]}.unfinished-"
    temporary = path.parent / f"{prefix}{secrets.token_hex(4)}{path.suffix}"
    try:
        if path.is_dir():
            raise UserError(IS_FOLDER.format(path=path))
        if not path.parent.is_dir():
            raise UserError(NO_FOLDER.format(path=path.parent))
        for leftover in path.parent.glob(f"{glob.escape(prefix)}*"):
            with suppress(OSError):
                if time.time() - leftover.stat().st_mtime > ABANDONED_AFTER:
                    leftover.unlink()
        temporary.touch()
        yield temporary
    except PermissionError:
        raise UserError(LOCKED.format(path=path)) from None
    except OSError as error:
        message = DISK_FULL if error.errno == errno.ENOSPC else NOT_WRITTEN
        raise UserError(message.format(path=path, reason=error.strerror or error)) from None
    finally:
        with suppress(OSError):
            temporary.unlink()
