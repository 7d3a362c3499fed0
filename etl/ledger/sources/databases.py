"""Databases, through SQLAlchemy: one read-only transaction, so every query sees the same rows."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial

import sqlalchemy as sa

from etl.connections import connect, default_schema, explained, parse_url, shown_url
from etl.files.sheet import Sheet
from etl.ledger.sources.inventory import SourceItem, database_items
from etl.ledger.sources.streaming import StreamedTable
from etl.settings import Settings

PARTITIONS = """SELECT nspname, relname FROM pg_class
JOIN pg_inherits ON inhrelid = pg_class.oid JOIN pg_namespace ON pg_namespace.oid = relnamespace"""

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
        self.schema = settings.ledger.database_schema or default_schema(connection)

    def items(self) -> list[SourceItem]:
        with self.explained():
            names = [
                *self.inspector.get_table_names(self.schema),
                *self.inspector.get_view_names(self.schema),
            ]
            with suppress(NotImplementedError):
                names += self.inspector.get_materialized_view_names(self.schema)
            # A partition's rows are in its parent table already.
            if self.backend == "postgresql":
                inherited = self.connection.exec_driver_sql(PARTITIONS)
                names = list(set(names) - {name for schema, name in inherited if schema == self.schema})
        tables = [StreamedTable(self, name) for name in sorted(names)]
        return [
            item
            for table in tables
            for item in database_items(table.name, partial(_sheets, table), self.settings, table)
        ]

    def columns(self, table: str) -> list[sa.engine.interfaces.ReflectedColumn]:
        with self.explained():
            return self.inspector.get_columns(table, self.schema)


def _sheets(table: StreamedTable) -> list[Sheet]:
    return [table.sheet()]
