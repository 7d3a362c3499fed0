"""Databases, through SQLAlchemy: one read-only transaction, so every query sees the same rows."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from itertools import chain, islice

import numpy as np
import sqlalchemy as sa

from etl.connections import connect, explained, parse_url, shown_url
from etl.files.problems import Problems
from etl.files.sheet import Batch, Sheet, column_of
from etl.ledger.sources.inventory import SourceItem, database_entry
from etl.settings import Settings

STREAMED_ROWS = 100_000

# What starts a transaction that cannot write and sees one state of the data.
BEGINNINGS = {
    "postgresql": [
        "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY",
        "SET LOCAL work_mem = '128MB'",
        "SET LOCAL jit = off",  # compiling these long queries takes longer than running them
        # It has no statistics on tidied columns, and would plan for a few rows where there are millions.
        "SET LOCAL enable_nestloop = off",
        "SET LOCAL enable_sort = off",
        "SET LOCAL client_encoding = 'UTF8'",
        "SET LOCAL DateStyle = 'ISO, YMD'",
    ],
    "mysql": [
        "SET NAMES utf8mb4",
        "SET SESSION sql_mode = 'NO_ZERO_DATE,NO_ZERO_IN_DATE'",
        "SET SESSION tmp_table_size = 268435456, max_heap_table_size = 268435456",
        "SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ",
        "START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY",
    ],
    "sqlite": ["BEGIN"],
    "oracle": ["SET TRANSACTION READ ONLY"],
}


@contextmanager
def reading(location: str, settings: Settings, snapshot: str | None = None) -> Iterator["Database"]:
    """`snapshot` names another PostgreSQL transaction's view of the data, to share it."""
    with connect(location, read_only=True) as connection:
        database = Database(connection, location, settings)
        connection.execution_options(no_parameters=True)  # a % or : in our SQL is not a placeholder
        for command in BEGINNINGS.get(database.backend, []):
            connection.exec_driver_sql(command)
        if snapshot:
            connection.exec_driver_sql(f"SET TRANSACTION SNAPSHOT '{snapshot}'")
        yield database


class Database:
    def __init__(self, connection: sa.Connection, location: str, settings: Settings) -> None:
        self.connection, self.location, self.settings = connection, location, settings
        self.name = shown_url(parse_url(location))
        self.backend = connection.dialect.name.replace("mariadb", "mysql")
        self.explained = partial(explained, connection, self.name)
        self.inspector = sa.inspect(connection)
        self.schema = settings.ledger.database_schema or self.inspector.default_schema_name

    def entries(self) -> list[SourceItem]:
        with self.explained():
            names = [
                *self.inspector.get_table_names(self.schema),
                *self.inspector.get_view_names(self.schema),
            ]
            with suppress(NotImplementedError):
                names += self.inspector.get_materialized_view_names(self.schema)
            # A partition's rows are in its parent table already.
            if self.backend == "postgresql":
                parts = "SELECT relname FROM pg_class JOIN pg_inherits ON inhrelid = pg_class.oid"
                names = list(set(names) - set(self.connection.exec_driver_sql(parts).scalars()))
        return [database_entry(name, self._sheets, self.settings) for name in sorted(names)]

    def columns(self, table: str) -> list[sa.engine.interfaces.ReflectedColumn]:
        with self.explained():
            return self.inspector.get_columns(table, self.schema)

    def _sheets(self, table: str) -> list[Sheet]:
        headers = [column["name"] for column in self.columns(table)]

        def read(positions: Sequence[int], _: Problems) -> Iterator[Batch]:
            # Columns without types give the driver's own values, which nothing has rounded or refused.
            source = sa.table(table, *(sa.column(headers[at]) for at in positions), schema=self.schema)
            row, width = 1, len(positions)
            with self.explained():
                rows = self._rows(sa.select(source))
                while values := list(chain.from_iterable(islice(rows, STREAMED_ROWS))):
                    count = len(values) // width
                    yield Batch(
                        np.arange(row, row + count), [column_of(values[at::width]) for at in range(width)]
                    )
                    row += count

        return [Sheet(table, headers, read)]

    def _rows(self, query: sa.Select) -> Iterator[Sequence[object]]:
        if self.backend == "sqlite":  # its own cursor streams, at twice the speed
            return self.connection.connection.execute(str(query.compile(self.connection)))
        return iter(
            self.connection.execute(query, execution_options={"stream_results": True, "no_parameters": False})
        )
