"""PostgreSQL, MySQL and MariaDB, which run the SQL themselves."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from queue import SimpleQueue
from typing import Any

import pyarrow as pa
import pyarrow.csv
import sqlalchemy as sa
from sqlalchemy.dialects import mysql

from etl.ledger.queries import Dialect
from etl.ledger.sources.databases import Database, reading
from etl.ledger.sources.inventory import SourceItem
from etl.ledger.sources.server import NeedsParsing, Server, Stored
from etl.settings import Settings
from segmentation.text import UserError

CONNECTIONS = 3  # to PostgreSQL at once, all on one snapshot


@contextmanager
def open_database(location: str, settings: Settings) -> Iterator[tuple[str, list[SourceItem], Server | None]]:
    """Its name, its tables, and its engine unless its rows are to be streamed."""
    with reading(location, settings) as database:
        engine = {"postgresql": PostgreSQL, "mysql": MySQL}.get(database.backend)
        yield database.name, database.items(), engine(database) if engine else None


class InDatabase(Server):
    quote_mark: str

    def __init__(self, database: Database) -> None:
        super().__init__(database.settings)
        self.database = database

    def describe(self, name: str) -> tuple[str, list[tuple[str, Stored]]]:
        def quoted(identifier: str) -> str:
            return (
                self.quote_mark + identifier.replace(self.quote_mark, self.quote_mark * 2) + self.quote_mark
            )

        columns = [
            (f"({quoted(column)} + 0)" if isinstance(kind, mysql.BIT) else quoted(column), _stored(kind))
            for column, kind in self.database.columns(name).items()
        ]
        schema, table = self.database.places[name]
        return f"{quoted(schema or '')}.{quoted(table)}", columns

    def fetch(self, sql: str) -> pa.Table:
        with self.database.explained():
            return _fetched(self.database.connection, sql)


def _stored(kind: sa.types.TypeEngine) -> Stored:
    if isinstance(kind, sa.Integer | mysql.BIT):
        return "integer"
    if isinstance(kind, sa.Numeric | sa.Float):
        return "number"
    return "date" if isinstance(kind, sa.Date | sa.DateTime) else "text"


def _fetched(connection: sa.Connection, sql: str) -> pa.Table:
    result = connection.exec_driver_sql(sql)
    names, rows = list(result.keys()), result.fetchall()
    columns = zip(*rows, strict=True) if rows else [[]] * len(names)
    return pa.table(list(map(pa.array, columns)), names)


class MySQL(InDatabase):
    dialect = Dialect(
        text=lambda text: f"_utf8mb4 X'{text.encode().hex()}' COLLATE utf8mb4_bin",
        no_serial="NULL",
        integer="SIGNED",
    )
    quote_mark = "`"
    as_text = "(CONVERT({} USING utf8mb4) COLLATE utf8mb4_bin)"
    without_padding = f"RTRIM({as_text})"
    matches = "{} REGEXP {pattern}"
    checksum = "CRC32(CONCAT_WS('|', {}))"
    text_as_date = "CAST({} AS DATE)"


class PostgreSQL(InDatabase):
    dialect = Dialect(
        text=lambda text: "E'" + text.replace("\\", "\\\\").replace("'", "''") + "'",
        no_serial="CAST(NULL AS TEXT)",
    )
    quote_mark = '"'
    as_text = '(CAST({} AS TEXT) COLLATE "C")'
    without_padding = as_text.format("CAST({} AS BPCHAR)")  # several times as fast as RTRIM
    matches = "{} ~ {pattern}"
    text_as_date = "CAST({} AS DATE)"

    def __init__(self, database: Database) -> None:
        super().__init__(database)
        # Hashing a row as it is, which came with version 14, is several times as fast as hashing its text.
        is_recent = (database.connection.dialect.server_version_info or ()) >= (14,)
        self.checksum = "hash_record(ROW({}))" if is_recent else "hashtext(CAST(ROW({}) AS TEXT))"
        self._snapshot = database.connection.exec_driver_sql("SELECT pg_export_snapshot()").scalar_one()

    def fetch(self, sql: str) -> pa.Table:
        connection = self.database.connection
        with self.database.explained():
            connection.exec_driver_sql("SAVEPOINT before_query")
            try:
                return (
                    _copied(connection, sql)
                    if connection.dialect.driver == "psycopg"
                    else _fetched(connection, sql)
                )
            # Such as 30 February, which PostgreSQL cannot be asked to pass over, or NaN.
            except sa.exc.DataError, connection.dialect.loaded_dbapi.DataError, pa.ArrowInvalid:
                connection.exec_driver_sql("ROLLBACK TO SAVEPOINT before_query")
                raise NeedsParsing from None

    def query_each(self, sqls: Sequence[str]) -> Iterator[pa.Table]:
        """Side by side, because PostgreSQL gives a sum over many groups little more than one core."""
        if not sqls:
            return
        with ExitStack() as stack:
            engines = [self]
            with suppress(UserError):  # the user may be allowed no more connections
                for _ in range(CONNECTIONS - 1):
                    other = stack.enter_context(
                        reading(self.database.location, self.settings, self._snapshot)
                    )
                    engines.append(PostgreSQL(other))
            idle: SimpleQueue[PostgreSQL] = SimpleQueue()
            for engine in engines:
                # Its parallel workers would each sum nearly every customer, and the leader sum them again.
                with engine.database.explained():
                    engine.database.connection.exec_driver_sql(
                        "SET LOCAL max_parallel_workers_per_gather = 0"
                    )
                idle.put(engine)

            def query(sql: str) -> pa.Table:
                engine = idle.get()
                try:
                    return engine.query(sql)
                finally:
                    idle.put(engine)

            drivers: list[Any] = [
                engine.database.connection.connection.dbapi_connection for engine in engines
            ]
            with ThreadPoolExecutor(len(engines)) as pool:
                try:
                    yield from pool.map(query, sqls)
                except KeyboardInterrupt, GeneratorExit:
                    for driver in drivers if idle.qsize() < len(engines) else ():
                        driver.cancel()
                    raise
        with self.database.explained():
            self.database.connection.exec_driver_sql("SET LOCAL max_parallel_workers_per_gather TO DEFAULT")


_ARROW_TYPES = {"int4": pa.int64(), "int8": pa.int64(), "numeric": pa.decimal128(38, 20), "date": pa.date32()}


def _copied(connection: sa.Connection, sql: str) -> pa.Table:
    """As CSV straight into Arrow, which spares making a Python object of every figure."""
    psycopg: Any = connection.connection
    with psycopg.cursor() as cursor:
        cursor.execute(f"SELECT * FROM ({sql}) AS described LIMIT 0")
        types = {
            c.name: _ARROW_TYPES.get(c.type_display.partition("(")[0], pa.string())
            for c in cursor.description
        }
        with cursor.copy(f"COPY ({sql}) TO STDOUT (FORMAT csv, HEADER)") as copy:
            text = bytearray()
            for line in copy:
                text += line
    return pyarrow.csv.read_csv(
        pa.py_buffer(text),
        parse_options=pyarrow.csv.ParseOptions(newlines_in_values=True),
        convert_options=pyarrow.csv.ConvertOptions(
            column_types=types, null_values=[""], strings_can_be_null=True, quoted_strings_can_be_null=False
        ),
    )
