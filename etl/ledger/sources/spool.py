"""Parsed rows wait in memory up to a limit, and beyond it in a temporary file.

The file has no name, or on Windows is deleted when closed, so even a killed process leaves no rows behind.
"""

import mmap
import os
import shutil
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple

import pyarrow as pa
from filelock import FileLock

SPILL_PREFIX = "antseg-spill-"


class Extent(NamedTuple):
    """One batch of rows, in memory or in a spool's file."""

    schema: pa.Schema
    content: Callable[[], Iterable[pa.RecordBatch]]
    constants: Mapping[str, pa.Scalar]  # columns with one value, which need not be kept

    def batches(self) -> Iterator[pa.RecordBatch]:
        for batch in self.content():
            for name, value in self.constants.items():
                batch = batch.append_column(name, pa.repeat(value, len(batch)))
            yield batch


class Spool:
    """Each writer takes a file for itself, so that none waits for another.

    Nothing may be read while something is written: on Windows, mapping a file moves its position.
    """

    def __init__(self, memory: int) -> None:
        self._room = memory
        self._idle: list[IO[bytes]] = []

    def close(self) -> None:
        for file in self._idle:
            with suppress(OSError):  # a full disk has been reported already
                file.close()

    def write(self, rows: pa.Table, constants: Mapping[str, pa.Scalar]) -> Extent:
        schema = pa.schema([*rows.schema, *((name, value.type) for name, value in constants.items())])
        self._room -= rows.get_total_buffer_size()
        if self._room > 0:
            return Extent(schema, rows.to_batches, constants)
        try:
            file = self._idle.pop()
        except IndexError:
            file = tempfile.TemporaryFile()  # noqa: SIM115
        try:
            end = file.seek(0, os.SEEK_END)
            start = file.seek(end + -end % mmap.ALLOCATIONGRANULARITY)
            with pa.ipc.new_stream(file, rows.schema) as writer:
                writer.write_table(rows)
            file.flush()
            return Extent(schema, partial(_mapped, file, start, file.tell() - start), constants)
        finally:
            self._idle.append(file)


def _mapped(file: IO[bytes], start: int, length: int) -> Iterable[pa.RecordBatch]:
    """Without a copy: only the columns that a query touches are brought in, and only for a moment."""
    return pa.ipc.open_stream(
        pa.py_buffer(mmap.mmap(file.fileno(), length, offset=start, access=mmap.ACCESS_READ))
    )


@dataclass
class SpooledRows:
    """Some of a spool's batches, as a table that DuckDB can scan again and again."""

    schema: pa.Schema
    extents: Sequence[Extent]

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        batches = (batch for extent in self.extents for batch in extent.batches())
        return pa.RecordBatchReader.from_batches(self.schema, batches).__arrow_c_stream__()


@contextmanager
def spill_folder() -> Iterator[Path]:
    """A private folder for what DuckDB spills. Those of killed processes, which nobody locks, are swept."""
    for folder in Path(tempfile.gettempdir()).glob(f"{SPILL_PREFIX}*"):
        with suppress(OSError):  # locked, or another user's
            if (
                not folder.is_symlink() and time.time() - folder.stat().st_mtime > 10
            ):  # not one being made now
                with FileLock(folder / "lock", blocking=False):
                    pass
                shutil.rmtree(folder)
    with (
        tempfile.TemporaryDirectory(prefix=SPILL_PREFIX, ignore_cleanup_errors=True) as name,
        FileLock(Path(name, "lock"), thread_local=False),
    ):
        yield Path(name)
