"""Writing customers with their segments, and the calls as tasks, to tables that the CRM reads."""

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
from etl.monthly.export import segment_names, segmented_table
from etl.outputs import database_to_publish
from etl.report import Report, own_lists
from etl.report.call_words import worded
from etl.settings import load_settings
from etl.store import Run, Store
from segmentation.own import Own
from segmentation.service.calls import FORECAST_COLUMNS
from segmentation.service.workload import MANAGER
from segmentation.text import Language, Text, UserError

BATCH = 20_000
# Every version has published these. A table that lacks a later column is still ours.
FIRST_COLUMNS = {"period", *COLUMNS, "segment", "segment_name"}
_MONEY, _CHANCE, _WORDS = sa.Numeric(18, 2), sa.Numeric(5, 4), sa.Unicode(200)
BAD_NAME = Text(
    "表名“{table}”不可用。请只用字母、数字和下划线，前面可以加“模式名.”。",
    "'{table}' cannot be the table's name. Use letters, digits and underscores, after any 'schema.'.",
)
NOT_OURS = Text(
    "表 {table} 已存在，但它的列与 antseg 发布的不同，因此不会改动它。请用 {option} 另选表名。",
    "The table {table} exists with other columns than antseg publishes, so it is left alone. "
    "Choose another name with {option}.",
)
STILL_STORED = Text(
    "运行已保存，但没有发布，表中原有的行保持不变。排除故障后重新执行同一条命令即可。",
    "The run is stored but was not published, and the table's earlier rows are unchanged. "
    "Repeat the command once the fault is mended.",
)
SAME_TABLE = Text(
    "--publish-table、--publish-calls 和 --publish-lists 须是不同的表。",
    "--publish-table, --publish-calls and --publish-lists cannot be one table.",
)
PUBLISHING = Text("正在发布到表 {table}…", "Publishing to the table {table}...")


def publisher(
    store: Store, url: str, table_name: str, tasks_name: str | None = None, lists_name: str | None = None
) -> Callable[[list[Run], Language], None]:
    """Try the database now, before a run's long work, and return the function that publishes runs.

    The table `tasks_name` gets the last run's calls, and `lists_name` its own lists.
    """
    settings = load_settings(store.home)
    location = database_to_publish(url, settings)
    known = {name for run in store.runs(withdrawn=True) for name in run.month.own.extras} | {*settings.extra}
    # Those of the last month alone, each with its option and its rows.
    others = [
        (make(name), option, rows)
        for name, make, option, rows in (
            (tasks_name, _tasks_table, "--publish-calls", _tasks),
            (lists_name, _lists_table, "--publish-lists", _listed),
        )
        if name is not None
    ]
    widest = _customers_table(table_name, dict.fromkeys(("tier", "subsegment", *known), _WORDS))
    names = [table.fullname.lower() for table in (widest, *(own for own, _, _ in others))]
    if len(set(names)) < len(names):
        raise UserError(SAME_TABLE)
    file = sqlite_file(location)
    if not file or file.exists():  # connecting would make the file, even for a run that then fails
        with connect(location) as connection:
            _check_ours(connection, widest, FIRST_COLUMNS, "--publish-table")
            for own, option, _ in others:
                _check_ours(connection, own, set(own.c.keys()), option)

    def publish(runs: list[Run], lang: Language) -> None:
        table = _customers_table(table_name, _own_types(runs[-1].month.own))
        try:
            with connect(location) as connection:
                for own in (table, *(own for own, _, _ in others)):
                    own.create(connection, checkfirst=True)
                connection.commit()  # MySQL would end the transaction here anyway
                columns = _widen(connection, table)
                for run in runs:
                    stored = [*COLUMNS, "yyb", "khjl", "segment", "closed", *FORECAST_COLUMNS]
                    customers = store.customers(run, [*stored, *run.month.own.columns])
                    rows = segmented_table(customers, run, store.edits(), lang).assign(period=run.period)
                    connection.execute(table.delete().where(table.c.period == run.period))
                    _insert(connection, table, rows.filter(columns))
                for own, _, rows_of in others:
                    connection.execute(own.delete().where(own.c.period == runs[-1].period))
                    _insert(
                        connection, own, rows_of(Report(store, runs[-1].period), lang).filter(own.c.keys())
                    )
                connection.commit()
        except UserError as error:
            raise UserError(*error.problems, STILL_STORED) from None

    return publish


def _tasks(report: Report, lang: Language) -> pd.DataFrame:
    """`priority` counts each manager's calls from 1, by falling stake."""
    calls = worded(report.calls(), report, lang)
    return calls.assign(
        period=report.run.period,
        branch=calls["yyb"],
        manager=calls["khjl"],
        priority=calls.groupby(MANAGER, observed=True).cumcount() + 1,
        alert=calls["alert"].astype(int),
        segment_name=segment_names(calls["segment"], report.segments, lang),
    )


def _listed(report: Report, lang: Language) -> pd.DataFrame:
    lists = [own_lists.listing(report, name)[0].assign(list=name) for name in report.own.lists]
    if not lists:
        return pd.DataFrame()
    rows = pd.concat(lists, ignore_index=True)
    refuses = rows["status"].eq("do_not_contact").astype(int)
    return rows.assign(period=report.run.period, branch=rows["yyb"], manager=rows["khjl"], mdr=refuses)


def _own_types(own: Own) -> dict[str, Any]:
    return {name: sa.Double if name in own.numbers else _WORDS for name in own.columns if name != "revenue"}


def _lists_table(name: str) -> sa.Table:
    table = _table(name, branch=_WORDS, manager=_WORDS, segment=sa.Integer, mdr=sa.Integer)
    table.append_column(sa.Column("list", sa.Unicode(40), primary_key=True))
    return table


def _customers_table(name: str, own: dict[str, Any]) -> sa.Table:
    kinds: dict[str, Any] = {"jycs": sa.Integer, "cqcs": sa.Integer, "khzl": _WORDS, "jyfs": _WORDS}
    return _table(
        name,
        **{column: kinds.get(column, _MONEY) for column in COLUMNS[1:]},
        segment=sa.Integer,
        segment_name=_WORDS,
        status=sa.String(6),
        revenue=_MONEY,
        leave_risk=_CHANCE,
        next_revenue=_MONEY,
        **own,
    )


def _tasks_table(name: str) -> sa.Table:
    return _table(
        name,
        branch=_WORDS,
        manager=_WORDS,
        priority=sa.Integer,
        list=sa.String(20),
        alert=sa.Integer,
        reason=sa.Unicode(500),
        action=sa.Unicode(1300),
        call_stake=_MONEY,
        leave_risk=_CHANCE,
        segment=sa.Integer,
        segment_name=_WORDS,
    )


def _table(name: str, /, **columns: Any) -> sa.Table:
    """With a row for each period and customer."""
    if not re.fullmatch(r"(\w{1,60}\.)?\w{1,60}", name):
        raise UserError(BAD_NAME.format(table=name))
    schema, _, name = name.rpartition(".")
    # InnoDB has transactions, and the binary collation keeps customers a1 and A1 apart.
    mysql: dict[str, Any] = {"engine": "InnoDB", "charset": "utf8mb4", "collate": "utf8mb4_bin"}
    return sa.Table(
        name,
        sa.MetaData(schema=schema or None),
        sa.Column("period", sa.String(7), primary_key=True),
        sa.Column("khh", sa.Unicode(64), primary_key=True),
        *(sa.Column(column, kind) for column, kind in columns.items()),
        **{f"{dialect}_{key}": value for dialect in ("mysql", "mariadb") for key, value in mysql.items()},
    )


def _present(connection: sa.Connection, table: sa.Table) -> set[str]:
    return {column["name"].lower() for column in sa.inspect(connection).get_columns(table.name, table.schema)}


def _check_ours(connection: sa.Connection, table: sa.Table, least: set[str], option: str) -> None:
    exists = sa.inspect(connection).has_table(table.name, table.schema or default_schema(connection))
    if exists and not least <= _present(connection, table) <= {name.lower() for name in table.c.keys()}:  # noqa: SIM118
        raise UserError(NOT_OURS.format(table=table.fullname, option=option))


def _widen(connection: sa.Connection, table: sa.Table) -> list[str]:
    """Add the columns that an earlier version did not publish, and return those that the table then has."""
    present = _present(connection, table)
    for column in (column for column in table.c if column.name.lower() not in present):
        try:
            Operations(MigrationContext.configure(connection)).add_column(
                table.name, sa.Column(column.name, column.type), schema=table.schema
            )
            connection.commit()
            present.add(column.name.lower())
        except sa.exc.DBAPIError:  # an account that may only write rows goes on with the columns that it has
            connection.rollback()
    return [column.name for column in table.c if column.name.lower() in present]


def _insert(connection: sa.Connection, table: sa.Table, rows: pd.DataFrame) -> None:
    for start in range(0, len(rows), BATCH):
        batch = rows.iloc[start : start + BATCH]
        values = zip(*(_with_nulls(batch[column]) for column in batch), strict=True)
        connection.execute(table.insert(), [dict(zip(rows.columns, row, strict=True)) for row in values])


def _with_nulls(column: pd.Series) -> list[Any]:
    return list(column.astype(object).where(column.notna(), None) if column.hasnans else column.tolist())
