"""The engine on this machine: rows are streamed into DuckDB, which spills to disk past the memory setting."""

import os
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

from etl.files.problems import SourceFailed
from etl.ledger.queries import Dialect
from etl.ledger.schema import COLUMNS, SCALES
from etl.ledger.sources.inventory import TablePart
from etl.ledger.sources.parsing import parsed_batches
from etl.ledger.sources.spool import Spool, SpooledRows, spill_folder
from etl.ledger.vocabulary import Vocabulary
from etl.settings import Settings, bytes_of
from segmentation.text import Text

DUCKDB = Dialect(
    text=lambda text: "'" + text.replace("'", "''").replace("\0", "' || CHR(0) || '") + "'",
    no_serial="CAST(NULL AS UBIGINT)",
)
BYTES_A_THREAD = 400 * 10**6
SERIALS = [name for name, column in COLUMNS.items() if column.kind == "serial"]

OUT_OF_MEMORY = Text(
    '内存设置 {memory} 不够用，或临时文件夹 {folder} 所在的磁盘已满。请在设置中调高（如 memory = "4GB"），'
    "或腾出磁盘空间。",
    "The memory setting of {memory} is too small, or the disk with the temporary folder {folder} is full. "
    'Raise the setting (memory = "4GB", for example) or free some space.',
)


class Local:
    dialect = DUCKDB

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        memory = bytes_of(settings.memory)
        threads = max(1, min(os.cpu_count() or 1, memory // BYTES_A_THREAD))
        self._threads = threads
        self._cleanup = ExitStack()
        self._spill = self._cleanup.enter_context(spill_folder())
        self._database = duckdb.connect(
            config={
                "memory_limit": f"{memory // 2}B",  # the rest is for Python, the readers and the result
                "threads": threads,
                "temp_directory": str(self._spill),
                "preserve_insertion_order": False,
                "autoinstall_known_extensions": False,
                "autoload_known_extensions": False,
                # It cannot know a spool's size, so it follows the SQL, whose small side is on the right.
                "disabled_optimizers": "join_order,build_side_probe_side,common_subplan",
                "python_enable_replacements": False,
            }
        )
        self._database.execute("SET enable_progress_bar = false")
        self._spool = Spool()
        self._loaded: dict[TablePart, SpooledRows | None] = {}
        self._names: dict[tuple[TablePart, ...], str] = {}

    def close(self) -> None:
        self._database.close()
        self._spool.close()
        self._cleanup.close()

    def load(self, pieces: Sequence[TablePart], wordings: Vocabulary) -> None:
        """Read the pieces that have not been read. What is wrong with one goes into its `problems`."""
        new = [piece for piece in pieces if piece not in self._loaded]
        stop = threading.Event()
        with self._explained(), _plain_allocator():
            if any(piece.entry.shares_connection for piece in new):
                for piece in new:
                    self._load(piece, wordings, stop)
                return
            with ThreadPoolExecutor(self._threads) as pool:
                try:
                    list(pool.map(lambda piece: self._load(piece, wordings, stop), new))
                finally:
                    stop.set()  # Ctrl-C does not wait for the rest of a file

    def _load(self, piece: TablePart, wordings: Vocabulary, stop: threading.Event) -> None:
        constants = {"piece": pa.scalar(piece.number, pa.int32())}
        if piece.day:
            constants["rq"] = pa.scalar(piece.day)
        extents = []
        with piece.problems.gathering():
            for batch in parsed_batches(piece, self.settings, wordings):
                if stop.is_set():
                    return
                extents.append(self._spool.write(_in_decimals(batch), constants))
        self._loaded[piece] = SpooledRows(next(extents[0].batches()).schema, extents) if extents else None

    def sources(self, pieces: Sequence[TablePart]) -> Iterator[tuple[dict[str, str], str]]:
        """For each group of like pieces: the SQL of each column that they have, and their FROM clause."""
        groups: dict[pa.Schema, dict[TablePart, SpooledRows]] = {}
        for piece in pieces:
            if rows := self._loaded[piece]:
                groups.setdefault(rows.schema, {})[piece] = rows
        for schema, group in groups.items():
            if tuple(group) not in self._names:
                name = self._names[tuple(group)] = f"rows_{len(self._names)}"
                extents = [extent for rows in group.values() for extent in rows.extents]
                self._database.register(name, SpooledRows(schema, extents))
            # A serial is compared only within one customer's rows, where 64 bits are plenty.
            columns = {
                c: f"CASE WHEN {c} <> '' THEN HASH({c}) END" if c in SERIALS else c for c in schema.names
            }
            yield columns, self._names[tuple(group)]

    def query(self, sql: str) -> pa.Table:
        with self._explained():
            return self._database.sql(sql).to_arrow_table()

    def keep(self, name: str, rows: str | pa.Table) -> None:
        """Keep a query's result, or rows from a server, as a table."""
        with self._explained():
            if not isinstance(rows, str):
                self._database.register("fetched", rows)
                rows = "FROM fetched"
            self._database.execute(f"CREATE OR REPLACE TABLE {name} AS {rows}")

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (duckdb.OutOfMemoryException, duckdb.IOException, MemoryError, OSError):
            folder = self._spill.parent
            raise SourceFailed(OUT_OF_MEMORY.format(memory=self.settings.memory, folder=folder)) from None
        except RuntimeError as error:
            if isinstance(error.__cause__, KeyboardInterrupt):
                raise error.__cause__ from None
            raise


@contextmanager
def _plain_allocator() -> Iterator[None]:
    """Arrow's own allocator holds on to short-lived blocks, which costs a third more memory and time here."""
    usual = pa.default_memory_pool()
    pa.set_memory_pool(pa.system_memory_pool())
    try:
        yield
    finally:
        pa.system_memory_pool().release_unused()
        pa.set_memory_pool(usual)


def _in_decimals(batch: pa.Table) -> pa.Table:
    columns = {name: batch[name].chunk(0) for name in batch.column_names}
    for name, column in columns.items():
        if pa.types.is_floating(column.type):
            scale = SCALES[COLUMNS[name].kind]
            whole = pc.round(pc.multiply(column, 10.0**scale), round_mode="half_towards_infinity")
            columns[name] = whole.cast(pa.int64(), safe=False).view(pa.decimal64(18, scale))
    return pa.table(columns)
