"""The engine on this machine: rows are streamed into DuckDB, which spills to disk past the memory setting."""

import os
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from itertools import count

import duckdb
import numpy as np
import pyarrow as pa

from etl.files.problems import SourceFailed
from etl.files.sheet import Sheet
from etl.ledger.queries import Dialect
from etl.ledger.schema import COLUMNS, SCALES
from etl.ledger.sources.names import Span
from etl.ledger.sources.parsing import parsed_batches
from etl.ledger.sources.parts import TablePart
from etl.ledger.sources.spool import Extent, Spool, SpooledRows, spill_folder
from etl.memory import plain_allocator
from etl.settings import Settings, bytes_of
from segmentation.text import Text

DUCKDB = Dialect(
    text=lambda text: "'" + text.replace("'", "''").replace("\0", "' || CHR(0) || '") + "'",
    no_serial="CAST(NULL AS VARCHAR)",
)
BYTES_A_THREAD = 400 * 10**6
BYTES_A_ROW = 400  # while it is summed
JOBS_A_THREAD = 5
STREAMED_ROWS = 2**17
SERIALS = [name for name, column in COLUMNS.items() if column.kind == "serial"]

OUT_OF_MEMORY = Text(
    '内存设置 {memory} 不够用，或临时文件夹 {folder} 所在的磁盘已满。请在设置中调高（如 memory = "4GB"），'
    "或腾出磁盘空间。",
    "The memory setting of {memory} is too small, or the disk with the temporary folder {folder} is full. "
    'Raise the setting (memory = "4GB", for example) or make free space.',
)


class OutOfMemory(SourceFailed):
    """DuckDB can reach its limit before it spills, and does so sooner with more threads."""


class Local:
    dialect = DUCKDB

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        memory = bytes_of(settings.memory)
        self.threads = max(1, min(os.process_cpu_count() or 1, memory // BYTES_A_THREAD))
        self._room = memory * 11 // 20  # the rest is for the rows, Python and the result
        self._cleanup = ExitStack()
        self._spill = self._cleanup.enter_context(spill_folder())
        self._database = duckdb.connect(
            config={
                "memory_limit": f"{self._room}B",
                "threads": self.threads,
                "temp_directory": str(self._spill),
                "preserve_insertion_order": False,
                "autoinstall_known_extensions": False,
                "autoload_known_extensions": False,
                # It cannot know a spool's size, so it follows the SQL, whose small side is on the right.
                "disabled_optimizers": "join_order,build_side_probe_side,common_subplan",
                "python_enable_replacements": False,
            }
        )
        self._of_thread = threading.local()
        self._spool = Spool(memory // 10)
        self._loaded: dict[TablePart, list[Extent]] = {}
        self._names = (f"rows_{number}" for number in count())

    @property
    def _connection(self) -> duckdb.DuckDBPyConnection:
        """Each thread has its own."""
        if not hasattr(self._of_thread, "connection"):
            self._of_thread.connection = self._database.cursor().execute("SET enable_progress_bar = false")
        return self._of_thread.connection

    def close(self) -> None:
        self._database.close()
        self._loaded.clear()
        self._spool.close()
        self._cleanup.close()
        pa.default_memory_pool().release_unused()
        pa.system_memory_pool().release_unused()

    def load(self, sheets: Mapping[TablePart, Sheet]) -> None:
        """Read these rows of each part, in place of any read before. Faults go into its `problems`."""
        stop = threading.Event()
        with self._explained(), plain_allocator():
            if not all(part.item.file for part in sheets):  # a database's tables share one connection
                for part, sheet in sheets.items():
                    self._load(part, sheet, stop)
                return
            largest_first = sorted(sheets, key=lambda part: -(part.item.file.size if part.item.file else 0))
            with ThreadPoolExecutor(self.threads) as pool:
                try:
                    list(pool.map(lambda part: self._load(part, sheets[part], stop), largest_first))
                finally:
                    stop.set()  # Ctrl-C does not wait for the rest of a file

    def _load(self, part: TablePart, sheet: Sheet, stop: threading.Event) -> None:
        constants = {"part": pa.scalar(part.number, pa.int32())}
        if part.day:
            constants["rq"] = pa.scalar(part.day)
        extents = []
        with part.problems.gathering():
            for batch in parsed_batches(part, self.settings, sheet):
                if stop.is_set():
                    return
                extents.append(self._spool.write(_in_decimals(batch), constants))
        self._loaded[part] = extents

    def sources(
        self, parts: Sequence[TablePart], days: Sequence[Span] | None
    ) -> Iterator[tuple[dict[str, str], str]]:
        """For each group of like rows: the SQL of each column that they have, and their FROM clause."""
        groups: dict[pa.Schema, list[Extent]] = {}
        for extent in (extent for part in parts for extent in self._loaded[part]):
            groups.setdefault(extent.schema, []).append(extent)
        for schema, extents in groups.items():
            name = next(self._names)
            self._connection.from_arrow(SpooledRows(schema, extents)).create_view(name)
            columns = {c: f"NULLIF({c}, '')" if c in SERIALS else c for c in schema.names}
            read = [column for column in sorted(schema.names) if column in COLUMNS]
            columns["checksum"] = f"CAST(HASH({', '.join(read)}) >> 32 AS BIGINT)"
            yield columns, name if days is None else f"{name} WHERE {DUCKDB.within('rq', days)}"

    def query(self, sql: str) -> pa.Table:
        with self._explained():
            return self._connection.sql(sql).to_arrow_table()

    def query_each(self, sqls: Sequence[str]) -> Iterator[pa.Table]:
        """For queries of few groups."""
        return iter(self.side_by_side(self.query, sqls, rows=0))

    @contextmanager
    def streamed(self, sql: str) -> Iterator[pa.RecordBatchReader]:
        with self._explained():
            yield self._connection.sql(sql).to_arrow_reader(STREAMED_ROWS)

    def run(self, sql: str) -> None:
        with self._explained():
            self._connection.execute(sql)

    def side_by_side[Job, Result](
        self, work: Callable[[Job], Result], jobs: Sequence[Job], rows: int
    ) -> list[Result]:
        """As many at once as fit in memory, if each holds up to this many `rows`.

        With enough jobs each gets a core of its own, which spares it merging several cores' sums.
        """
        at_once = max(1, min(self.threads, self._room // (BYTES_A_ROW * max(rows, 1))))
        is_one_each = at_once == self.threads and len(jobs) >= JOBS_A_THREAD * self.threads
        self.run(f"SET threads = {1 if is_one_each else self.threads}")
        try:
            with ThreadPoolExecutor(at_once) as pool:
                return list(pool.map(work, jobs))
        finally:
            self.run(f"SET threads = {self.threads}")

    def halve_threads(self) -> None:
        self.threads //= 2
        self.run(f"SET threads = {self.threads}")

    def keep(self, name: str, sql: str) -> None:
        self.run(f"CREATE OR REPLACE TABLE {name} AS {sql}")

    def fetched(self, rows: pa.Table) -> str:
        """A query for rows that are in Arrow. It holds until this thread's next call."""
        self._connection.register("fetched", rows)
        return "SELECT * FROM fetched"

    def forget_fetched(self) -> None:
        self._connection.unregister("fetched")

    def lookup(self, name: str, columns: Mapping[str, Sequence[str]]) -> str:
        """A query for a table of words that may be too long to spell out in SQL."""
        self.keep(
            f"{name}_lookup",
            self.fetched(pa.table({c: pa.array(v, pa.string()) for c, v in columns.items()})),
        )
        return f"SELECT * FROM {name}_lookup"

    def columns(self, sql: str) -> list[str]:
        return list(self._connection.sql(sql).columns)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (duckdb.OutOfMemoryException, duckdb.IOException, MemoryError, OSError) as error:
            failure = OutOfMemory if isinstance(error, duckdb.OutOfMemoryException) else SourceFailed
            raise failure(
                OUT_OF_MEMORY.format(memory=self.settings.memory, folder=self._spill.parent)
            ) from None
        except RuntimeError as error:
            if isinstance(error.__cause__, KeyboardInterrupt):
                raise error.__cause__ from None
            raise


def _in_decimals(batch: pa.Table) -> pa.Table:
    columns = {name: batch[name].chunk(0) for name in batch.column_names}
    for name, column in columns.items():
        if pa.types.is_floating(column.type):
            scale = SCALES[COLUMNS[name].kind]
            scaled = (column.fill_null(0) if column.null_count else column).to_numpy() * 10.0**scale
            whole = (scaled + np.copysign(0.5, scaled)).astype(np.int64)  # half away from zero
            nulls = column.is_null().to_numpy(zero_copy_only=False) if column.null_count else None
            columns[name] = pa.array(whole, mask=nulls).view(pa.decimal64(18, scale))
    return pa.table(columns)
