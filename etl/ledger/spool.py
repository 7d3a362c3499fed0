"""Parsed rows wait in a temporary file, so memory does not grow with the ledgers.

The file has no name, or on Windows is deleted when closed, so even a killed process leaves no rows behind.
"""

import mmap
import shutil
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
from filelock import FileLock

SPILL_PREFIX = "antseg-spill-"


class Extent(NamedTuple):
    start: int
    length: int


class Spool:
    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        self._lock = threading.Lock()

    def close(self) -> None:
        with suppress(OSError):  # a full disk has been reported already
            self._file.close()

    def write(self, rows: pa.Table) -> Extent:
        with self._lock:
            end = self._file.seek(0, 2)
            start = self._file.seek(end + -end % mmap.ALLOCATIONGRANULARITY)
            with pa.ipc.new_stream(self._file, rows.schema) as writer:
                writer.write_table(rows)
            self._file.flush()
            return Extent(start, self._file.tell() - start)

    def read(self, extent: Extent) -> Iterator[pa.RecordBatch]:
        """Without a copy: only the columns that a query touches are brought in, and only for a moment."""
        mapped = mmap.mmap(self._file.fileno(), extent.length, offset=extent.start, access=mmap.ACCESS_READ)
        yield from pa.ipc.open_stream(pa.py_buffer(mapped))


@dataclass
class Rows:
    """Some of a spool's batches, as a table that DuckDB can scan again and again."""

    spool: Spool
    schema: pa.Schema
    extents: Sequence[Extent]

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        batches = (batch for extent in self.extents for batch in self.spool.read(extent))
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
