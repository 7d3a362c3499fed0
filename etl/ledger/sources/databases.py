"""Databases, through SQLAlchemy: one read-only transaction, so every query sees the same rows."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property, partial

import sqlalchemy as sa

from etl.connections import connect, default_schema, explained, parse_url, shown_url
from etl.files.sheet import Sheet
from etl.ledger.schema import SNAPSHOTS
from etl.ledger.sources.inventory import SourceItem, database_items
from etl.ledger.sources.names import span_in
from etl.ledger.sources.schemas import Place, find_tables, named_schemas
from etl.ledger.sources.streaming import StreamedTable
from etl.settings import Settings

ROW_VERSIONS = """SELECT name, DB_NAME(), snapshot_isolation_state, is_read_committed_snapshot_on
FROM sys.databases"""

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
    "oracle": [
        "ALTER SESSION SET NLS_SORT = BINARY NLS_COMP = BINARY",  # so that ORDER BY and BETWEEN agree
        "SET TRANSACTION READ ONLY",
    ],
}


@contextmanager
def reading(location: str, settings: Settings, snapshot: str | None = None) -> Iterator[Database]:
    """`snapshot` names another PostgreSQL transaction's view of the data, to share it."""
    with connect(location, read_only=True) as connection:
        database = Database(connection, location, settings)
        if database.backend == "mssql":
            _without_shared_locks(connection, {database.schema, *named_schemas(settings)})
        connection.execution_options(no_parameters=True)  # a % or : in our SQL is not a placeholder
        for command in BEGINNINGS.get(database.backend, []):
            connection.exec_driver_sql(command)
        if snapshot:
            connection.exec_driver_sql(f"SET TRANSACTION SNAPSHOT '{snapshot}'")
        yield database


def _without_shared_locks(connection: sa.Connection, schemas: set[str]) -> None:
    """SQL Server's default would make the counter's own writes wait for our reading."""
    others = {schema.rpartition(".")[0].casefold() for schema in schemas}
    databases = [
        (snapshots, reads_versions)
        for name, current, snapshots, reads_versions in connection.exec_driver_sql(ROW_VERSIONS)
        if name == current or name.casefold() in others
    ]
    if all(snapshots == 1 for snapshots, _ in databases):
        level = "SNAPSHOT"
    elif all(reads_versions for _, reads_versions in databases):
        level = "READ COMMITTED"
    else:
        level = "READ UNCOMMITTED"
    connection.rollback()  # a transaction that has begun cannot become a snapshot
    connection.execution_options(isolation_level=level)


class Database:
    def __init__(self, connection: sa.Connection, location: str, settings: Settings) -> None:
        self.connection, self.location, self.settings = connection, location, settings
        self.name = shown_url(parse_url(location))
        self.backend = connection.dialect.name.replace("mariadb", "mysql")
        self.explained = partial(explained, connection, self.name)
        self.inspector = sa.inspect(connection)
        self.schema = settings.ledger.database_schema or default_schema(connection)

    @cached_property
    def places(self) -> dict[str, Place]:
        with self.explained():
            return find_tables(self.connection, self.schema, self.settings)

    def items(self) -> list[SourceItem]:
        items = []
        for name, place in self.places.items():
            table = StreamedTable(self, name)
            for item in database_items(name, partial(_sheets, table), self.settings, table):
                # A number in the schema's name is no date.
                items.append(replace(item, span=item.span and span_in(place.table, item.table in SNAPSHOTS)))
        return items

    def columns(self, name: str) -> dict[str, sa.types.TypeEngine]:
        schema, table = self.places[name]
        with self.explained():
            if self.backend in ("oracle", "mssql"):  # their catalogues do not describe a synonym
                nothing = (
                    sa.select(sa.text("*")).select_from(sa.table(table, schema=schema)).where(sa.false())
                )
                with self.connection.execute(nothing) as result:
                    return dict.fromkeys(result.keys(), sa.types.NullType())
            return {column["name"]: column["type"] for column in self.inspector.get_columns(table, schema)}


def _sheets(table: StreamedTable) -> list[Sheet]:
    return [table.sheet()]
