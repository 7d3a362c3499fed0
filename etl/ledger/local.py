"""The engine on this machine: rows are streamed into DuckDB, which spills to disk past the memory setting."""

import os
import shutil
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

import duckdb
import pyarrow as pa

from etl.files.problems import SourceFailed
from etl.ledger.catalog import Piece
from etl.ledger.parsing import parsed_batches
from etl.ledger.queries import Dialect
from etl.ledger.schema import COLUMNS, DECIMALS
from etl.ledger.wordings import Wordings
from etl.settings import Settings, bytes_of
from segmentation.text import Text

DUCKDB = Dialect(
    text=lambda text: "'" + text.replace("'", "''").replace("\0", "' || CHR(0) || '") + "'",
    no_serial="CAST(NULL AS UBIGINT)",
    inline="NOT MATERIALIZED ",
)
BYTES_A_THREAD = 400 * 10**6
SPILL_PREFIX = "antseg-spill-"

OUT_OF_MEMORY = Text(
    '内存设置 {memory} 不够用，或临时文件夹 {folder} 所在的磁盘已满。请在设置中调高（如 memory = "4GB"），或腾出磁盘空间。',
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
        _sweep_spills()
        self._spill = tempfile.TemporaryDirectory(prefix=SPILL_PREFIX, ignore_cleanup_errors=True)
        self._database = duckdb.connect(
            config={
                "memory_limit": f"{memory // 2}B",  # the rest is for Python, the readers and the result
                "threads": threads,
                "temp_directory": self._spill.name,
                "preserve_insertion_order": False,
                "autoinstall_known_extensions": False,
                "autoload_known_extensions": False,
                "python_enable_replacements": False,
            }
        )
        self._database.execute("SET enable_progress_bar = false")
        self._stores: dict[Piece, str] = {}
        self._lock = threading.Lock()

    def close(self) -> None:
        self._database.close()
        self._spill.cleanup()

    def load(self, pieces: Sequence[Piece], wordings: Wordings) -> None:
        """Read the pieces that have not been read. What is wrong with one goes into its `problems`."""
        new = [piece for piece in pieces if piece not in self._stores]
        stop = threading.Event()
        with self._explained():
            if any(piece.entry.shares_connection for piece in new):
                for piece in new:
                    self._load(piece, wordings, stop)
                return
            with ThreadPoolExecutor(self._threads) as pool:
                try:
                    list(pool.map(lambda piece: self._load(piece, wordings, stop), new))
                finally:
                    stop.set()  # Ctrl-C does not wait for the rest of a file

    def _load(self, piece: Piece, wordings: Wordings, stop: threading.Event) -> None:
        # Pieces with the same columns share a table, so a year of daily files is still one scan.
        columns = sorted(piece.positions)
        store = "_".join(["rows", piece.table, *columns, "dated" if piece.day else "undated"])
        typed = [f"CAST({piece.number} AS INTEGER) AS piece", "CAST(place AS UINTEGER) AS place"]
        typed += [f"{_stored(column)} AS {column}" for column in columns]
        typed += [f"{DUCKDB.literal(piece.day)} AS rq"] if piece.day else []
        select = f"SELECT {', '.join(typed)} FROM"
        with self._database.cursor() as cursor:
            with self._lock:
                nothing = ", ".join(f"CAST(NULL AS VARCHAR) AS {column}" for column in ["place", *columns])
                cursor.execute(f"CREATE TABLE IF NOT EXISTS {store} AS {select} (SELECT {nothing}) LIMIT 0")
            with piece.problems.gathering():
                for batch in parsed_batches(piece, self.settings, wordings):
                    if stop.is_set():
                        return
                    cursor.register("batch", batch)
                    cursor.execute(f"INSERT INTO {store} {select} batch")
        self._stores[piece] = store

    def sources(self, pieces: Sequence[Piece]) -> Iterator[tuple[dict[str, str], str]]:
        """For each group of like pieces: the SQL of each column that they have, and their FROM clause."""
        groups: dict[str, list[Piece]] = {}
        for piece in pieces:
            groups.setdefault(self._stores[piece], []).append(piece)
        for store, group in groups.items():
            names = ["piece", "place", *group[0].positions, *(["rq"] if group[0].day else [])]
            whole = len(group) == list(self._stores.values()).count(store)
            numbers = DUCKDB.literal([piece.number for piece in group])
            yield {name: name for name in names}, store if whole else f"{store} WHERE piece IN {numbers}"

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
        except (duckdb.OutOfMemoryException, duckdb.IOException, MemoryError):
            folder = Path(self._spill.name).parent
            raise SourceFailed(OUT_OF_MEMORY.format(memory=self.settings.memory, folder=folder)) from None
        except RuntimeError as error:
            if isinstance(error.__cause__, KeyboardInterrupt):
                raise error.__cause__ from None
            raise


def _stored(column: str) -> str:
    kind = COLUMNS[column].kind
    if kind == "serial":  # compared only within one customer's rows, where 64 bits are plenty
        return f"CASE WHEN {column} <> '' THEN HASH({column}) END"
    return f"CAST({column} AS {(DECIMALS | {'date': 'DATE', 'flag': 'BOOLEAN'}).get(kind, 'VARCHAR')})"


def _sweep_spills() -> None:
    """A killed process leaves its spilled rows behind."""
    for folder in Path(tempfile.gettempdir()).glob(f"{SPILL_PREFIX}*"):
        with suppress(OSError):
            if time.time() - folder.stat().st_mtime > 24 * 3600:
                shutil.rmtree(folder)
