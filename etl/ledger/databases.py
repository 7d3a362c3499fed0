"""Databases, through SQLAlchemy: one read-only transaction, so every query sees the same rows."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from itertools import chain, islice
from pathlib import Path
from urllib.parse import quote

import numpy as np
import sqlalchemy as sa

from etl.files.formats import NOT_FOUND
from etl.files.problems import Problems, SourceFailed
from etl.files.sheet import Batch, Sheet, column_of
from etl.ledger.catalog import Entry, database_entry
from etl.settings import Settings
from segmentation.text import Text, UserError

STREAMED_ROWS = 100_000
CONNECT_SECONDS = 20

BAD_URL = Text(
    "数据库地址写得不对。应类似 postgresql://用户:${密码的环境变量}@主机/库名；密码中若有 @ 等符号，"
    "请放在环境变量里。",
    "The database URL is not valid. It should look like "
    "postgresql://user:${PASSWORD_VARIABLE}@host/database. "
    "A password with @ or other symbols is best taken from the environment in this way.",
)
NO_DRIVER = Text(
    "没有安装 {name} 的驱动程序。PostgreSQL 请安装 antseg[postgresql]，"
    "MySQL 和 MariaDB 请安装 antseg[mysql]。",
    "The driver for {name} is not installed. Install antseg[postgresql] for PostgreSQL, "
    "antseg[mysql] for MySQL and MariaDB, or your database's own driver.",
)
CANNOT_CONNECT = Text(
    "无法连接 {name}：{reason}。请检查地址、用户名、密码和网络。",
    "Cannot connect to {name}: {reason}. Check the address, user, password and network.",
)
CONNECTION_LOST = Text(
    "与 {name} 的连接中途断开：{reason}。这一步没有写入任何内容，请在数据库恢复后重试。",
    "The connection to {name} was lost: {reason}. This step wrote nothing. "
    "Try again when the database is back.",
)
QUERY_FAILED = Text(
    "{name} 报错：{reason}。这一步没有写入任何内容。请检查该用户对各表的权限。",
    "{name} reported an error: {reason}. This step wrote nothing. Check the user's rights on the tables.",
)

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


def parse_url(location: str) -> sa.URL:
    """The URL, with the drivers of our extras where it names none."""
    try:
        if "://" not in location:
            return sa.URL.create("sqlite", database=location)
        url = sa.make_url(re.sub("^postgres:", "postgresql:", location))
    except (sa.exc.ArgumentError, ValueError):
        raise UserError(BAD_URL) from None
    if url.get_backend_name() != "sqlite" and "@" in f"{url.host}{url.database}":  # the rest of a password
        raise UserError(BAD_URL)
    driver = {"postgresql": "psycopg", "mysql": "pymysql", "mariadb": "pymysql"}.get(url.drivername)
    return url.set(drivername=f"{url.drivername}+{driver}") if driver else url


def shown_url(url: sa.URL) -> str:
    """Without the query, which may hold a password too."""
    if url.get_backend_name() == "sqlite":
        return f"sqlite:///{url.database or ''}"
    return url.set(query={}).render_as_string(hide_password=True)


def reason_of(error: BaseException, url: sa.URL) -> str:
    """The driver's own words, without any password."""
    reason = str(getattr(error, "orig", None) or error).strip().partition("\n")[0].rstrip(".")
    secrets = [
        url.password,
        *(v for key, v in url.query.items() if re.search("pass|pwd|odbc|token", key, re.I)),
    ]
    for secret in filter(None, secrets):
        reason = reason.replace(str(secret), "***")
    return reason[:300]


@contextmanager
def connect(location: str, read_only: bool = False) -> Iterator[sa.Connection]:
    """A connection whose failures, then or later, are UserErrors without a password."""
    url = parse_url(location)
    name, options = shown_url(url), {}
    if url.get_backend_name() == "sqlite" and read_only:
        path = Path((url.database or "").removeprefix("file:")).expanduser()
        if not path.is_file():
            raise UserError(NOT_FOUND.format(name=path))
        url = url.set(
            database=f"file:{quote(path.resolve().as_posix())}", query={"mode": "ro", "uri": "true"}
        )
    elif url.drivername.endswith(("psycopg", "psycopg2", "pymysql")) and "connect_timeout" not in url.query:
        options["connect_timeout"] = CONNECT_SECONDS
    try:
        connection = sa.create_engine(url, poolclass=sa.NullPool, connect_args=options).connect()
    except (ImportError, sa.exc.NoSuchModuleError):
        raise UserError(NO_DRIVER.format(name=url.drivername)) from None
    except (sa.exc.SQLAlchemyError, TypeError, ValueError) as error:
        raise UserError(CANNOT_CONNECT.format(name=name, reason=reason_of(error, url))) from None
    try:
        with explained(connection, name):
            yield connection
    finally:
        with suppress(sa.exc.SQLAlchemyError):
            connection.close()


@contextmanager
def explained(connection: sa.Connection, name: str) -> Iterator[None]:
    try:
        yield
    except (sa.exc.SQLAlchemyError, connection.dialect.loaded_dbapi.Error) as error:
        lost = connection.invalidated or getattr(connection.connection.dbapi_connection, "closed", False)
        reason = reason_of(error, connection.engine.url)
        raise SourceFailed(
            (CONNECTION_LOST if lost else QUERY_FAILED).format(name=name, reason=reason)
        ) from None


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

    def entries(self) -> list[Entry]:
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
