"""Writing customers and their segments to a table that the CRM reads."""

import re
from collections.abc import Callable
from typing import Any

import pandas as pd
import sqlalchemy as sa
from alembic.migration import MigrationContext
from alembic.operations import Operations

from etl.connections import connect, default_schema
from etl.khxfzl import COLUMNS
from etl.locations import sqlite_file
from etl.monthly.export import segmented_table
from etl.outputs import database_to_publish
from etl.settings import load_settings
from etl.store import Run, Store
from segmentation.text import Language, Text, UserError

BATCH = 20_000
# Every version has published these. A table that lacks a later column is still ours.
FIRST_COLUMNS = {"period", *COLUMNS, "segment", "segment_name"}
BAD_NAME = Text(
    "表名“{table}”不可用。请只用字母、数字和下划线，前面可以加“模式名.”。",
    "'{table}' cannot be the table's name. Use letters, digits and underscores, after any 'schema.'.",
)
NOT_OURS = Text(
    "表 {table} 已存在，但它的列与 antseg 发布的不同，因此不会改动它。请用 --publish-table 另选表名。",
    "The table {table} exists with other columns than antseg publishes, so it is left alone. "
    "Choose another name with --publish-table.",
)
STILL_STORED = Text(
    "运行已保存，但没有发布，表中原有的行保持不变。排除故障后重新执行同一条命令即可。",
    "The run is stored but was not published, and the table's earlier rows are unchanged. "
    "Repeat the command once the fault is mended.",
)
PUBLISHING = Text("正在发布到表 {table}…", "Publishing to the table {table}...")


def publisher(store: Store, url: str, table_name: str) -> Callable[[list[Run], Language], None]:
    """Try the database now, before a run's long work, and return the function that publishes runs."""
    location, table = database_to_publish(url, load_settings(store.home)), _table(table_name)
    file = sqlite_file(location)
    if not file or file.exists():  # connecting would make the file, even for a run that then fails
        with connect(location) as connection:
            _check_ours(connection, table)

    def publish(runs: list[Run], lang: Language) -> None:
        try:
            with connect(location) as connection:
                table.create(connection, checkfirst=True)
                connection.commit()  # MySQL would end the transaction here anyway
                columns = _widen(connection, table)
                for run in runs:
                    customers = store.customers(run, [*COLUMNS, "yyb", "khjl", "segment", "closed"])
                    rows = segmented_table(customers, run, store.edits(), lang).assign(period=run.period)
                    connection.execute(table.delete().where(table.c.period == run.period))
                    _insert(connection, table, rows[columns])
                connection.commit()
        except UserError as error:
            raise UserError(*error.problems, STILL_STORED) from None

    return publish


def _table(name: str) -> sa.Table:
    if not re.fullmatch(r"(\w{1,60}\.)?\w{1,60}", name):
        raise UserError(BAD_NAME.format(table=name))
    schema, _, name = name.rpartition(".")
    money, words = sa.Numeric(18, 2), sa.Unicode(200)
    kinds: dict[str, Any] = {"jycs": sa.Integer, "cqcs": sa.Integer, "khzl": words, "jyfs": words}
    # InnoDB has transactions, and the binary collation keeps customers a1 and A1 apart.
    mysql: dict[str, Any] = {"engine": "InnoDB", "charset": "utf8mb4", "collate": "utf8mb4_bin"}
    return sa.Table(
        name,
        sa.MetaData(schema=schema or None),
        sa.Column("period", sa.String(7), primary_key=True),
        sa.Column("khh", sa.Unicode(64), primary_key=True),
        *(sa.Column(column, kinds.get(column, money)) for column in COLUMNS[1:]),
        sa.Column("segment", sa.Integer),
        sa.Column("segment_name", words),
        sa.Column("status", sa.String(6)),
        **{f"{dialect}_{key}": value for dialect in ("mysql", "mariadb") for key, value in mysql.items()},
    )


def _present(connection: sa.Connection, table: sa.Table) -> set[str]:
    return {column["name"].lower() for column in sa.inspect(connection).get_columns(table.name, table.schema)}


def _check_ours(connection: sa.Connection, table: sa.Table) -> None:
    exists = sa.inspect(connection).has_table(table.name, table.schema or default_schema(connection))
    if exists and not FIRST_COLUMNS <= _present(connection, table) <= set(table.c.keys()):
        raise UserError(NOT_OURS.format(table=table.fullname))


def _widen(connection: sa.Connection, table: sa.Table) -> list[str]:
    """Add the columns that an earlier version did not publish, and return those that the table then has."""
    present = _present(connection, table)
    for column in (column for column in table.c if column.name not in present):
        try:
            Operations(MigrationContext.configure(connection)).add_column(
                table.name, sa.Column(column.name, column.type), schema=table.schema
            )
            connection.commit()
            present.add(column.name)
        except sa.exc.DBAPIError:  # an account that may only write rows goes on with the columns that it has
            connection.rollback()
    return [column.name for column in table.c if column.name in present]


def _insert(connection: sa.Connection, table: sa.Table, rows: pd.DataFrame) -> None:
    for start in range(0, len(rows), BATCH):
        batch = rows.iloc[start : start + BATCH]
        values = zip(*(batch[column].tolist() for column in batch), strict=True)
        connection.execute(table.insert(), [dict(zip(rows.columns, row, strict=True)) for row in values])
