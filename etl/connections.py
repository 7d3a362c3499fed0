"""Connecting to a database by its URL, with failures that are explained and never show a password."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any
from urllib.parse import parse_qsl, quote

import sqlalchemy as sa

from etl.files.problems import NOT_FOUND, SourceFailed
from etl.locations import BAD_URL, fit_to_show, kind_of, sqlite_file, without_secrets_of
from segmentation.text import Text, UserError

CONNECT_SECONDS = 20
LONGEST_REASON = 600
FETCHED_ROWS = 10_000  # in one round trip

NO_DRIVER = Text(
    "没有安装 {name} 的驱动程序。PostgreSQL 请安装 antseg[postgresql]，"
    "MySQL 和 MariaDB 请安装 antseg[mysql]，Oracle 请安装 antseg[oracle]，"
    "SQL Server 请安装 antseg[sqlserver]。",
    "The driver for {name} is not installed. Install antseg[postgresql] for PostgreSQL, "
    "antseg[mysql] for MySQL and MariaDB, antseg[oracle], antseg[sqlserver], or your database's own driver.",
)
BROKEN_DRIVER = Text(
    "{name} 的驱动程序已安装，但无法加载：{reason}。请安装它所需的客户端库，位数须与 Python 相同。",
    "The driver for {name} is installed but cannot be loaded: {reason}. Install the client library that it "
    "needs, 32-bit or 64-bit as this Python is.",
)
UNKNOWN_SERVER = Text(
    "{name} 的服务器不是这个驱动程序认识的数据库：{reason}。openGauss 等衍生数据库请安装它自己的 SQLAlchemy "
    "方言，并以该方言的名称作为地址的开头。",
    "The server at {name} is not one that this driver knows: {reason}. For openGauss or another derived "
    "database, install its own SQLAlchemy dialect and begin the URL with that dialect's name.",
)
BAD_OPTION = Text(
    "无法连接 {name}：驱动程序不接受地址中 ? 之后的选项（{options}）。请检查它们的拼写和取值。",
    "Cannot connect to {name}: the driver does not accept what follows the ? in the URL ({options}). "
    "Check these options' spelling and values.",
)
NO_DATABASE = Text(
    "地址 {name} 没有给出库名。请在主机之后加上 /库名。",
    "The URL {name} names no database. Add /DATABASE after the host.",
)
NEEDS_THICK_MODE = Text(
    "无法连接 {name}：{reason}。这台 Oracle 服务器需要 Oracle 自己的客户端：请解压 64 位的 Instant Client，"
    "并在地址的选项中加上 thick_mode=它的文件夹。",
    "Cannot connect to {name}: {reason}. This Oracle server needs Oracle's own client: unzip the 64-bit "
    "Instant Client, and add thick_mode=ITS_FOLDER to the URL's options.",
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


def parse_url(location: str) -> sa.URL:
    """The URL, with the drivers of our extras where it names none. A path is a SQLite file."""
    if kind_of(location) == "path":
        return sa.URL.create("sqlite", database=location)
    if file := sqlite_file(location):
        options = parse_qsl(location.partition("?")[2]) if "://" in location else []
        return sa.URL.create("sqlite", database=str(file), query=dict(options))
    try:
        url = sa.make_url(re.sub("^postgres:", "postgresql:", location))
    except sa.exc.ArgumentError, ValueError:
        raise UserError(BAD_URL) from None
    driver = {"postgresql": "psycopg", "mysql": "pymysql", "mariadb": "pymysql"}.get(url.drivername)
    return url.set(drivername=f"{url.drivername}+{driver}") if driver else url


def shown_url(url: sa.URL) -> str:
    if url.get_backend_name() == "sqlite":
        return f"sqlite:///{url.database}"
    return fit_to_show(url.render_as_string(hide_password=False))


def reason_of(error: BaseException, url: sa.URL) -> str:
    """The driver's own words, without any password.

    Oracle's and ODBC's drivers give the cause after the first line. What PostgreSQL adds there is the
    statement and the row, and a row may be a customer's.
    """
    words = str(getattr(error, "orig", None) or error)
    words = re.split(r"^(?:LINE \d+|DETAIL|CONTEXT|QUERY|Help|\[SQL):|^\(Background", words, flags=re.M)[0]
    lines = dict.fromkeys(line.strip().rstrip(".") for line in words.splitlines() if line.strip())
    return without_secrets_of(url.render_as_string(hide_password=False), "; ".join(lines))[:LONGEST_REASON]


def default_schema(connection: sa.Connection) -> str:
    """Where tables are when no schema is named. MySQL lets one connect without a database."""
    schema = sa.inspect(connection).default_schema_name
    if schema is None:
        raise UserError(NO_DATABASE.format(name=shown_url(connection.engine.url)))
    return schema


@contextmanager
def connect(location: str, read_only: bool = False) -> Iterator[sa.Connection]:
    """A connection whose failures, then or later, are UserErrors without a password."""
    url = parse_url(location)
    name = fit_to_show(location)
    if read_only and (file := sqlite_file(location)):
        if not file.is_file():
            raise UserError(NOT_FOUND.format(name=file))
        # With its slashes quoted, a share's //server is not taken for the URI's authority.
        uri = f"file:{quote(str(file.absolute()), safe='')}"
        url = url.set(database=uri, query={"mode": "ro", "uri": "true"})
    try:
        connection = _engine(url).connect()
    except Exception as error:  # drivers raise whatever they like
        raise UserError(_why_not(error, url, name)) from None
    try:
        with explained(connection, name):
            yield connection
    finally:
        with suppress(sa.exc.SQLAlchemyError):
            connection.close()


def _engine(url: sa.URL) -> sa.Engine:
    options: dict[str, Any] = {}
    driver = url.get_driver_name()
    if driver in ("psycopg", "psycopg2", "pymysql") and "connect_timeout" not in url.query:
        options["connect_args"] = {"connect_timeout": CONNECT_SECONDS}
    if url.get_backend_name() == "oracle":
        # Left to itself, SQLAlchemy lists no table that lies in the SYSTEM tablespace.
        options |= {"arraysize": FETCHED_ROWS, "exclude_tablespaces": ()}
    if driver == "oracledb" and "thick_mode" in url.query:
        client = url.normalized_query["thick_mode"][-1]
        options["thick_mode"] = {"true": True, "false": False}.get(client.lower(), {"lib_dir": client})
        url = url.difference_update_query(["thick_mode"])
    return sa.create_engine(url, poolclass=sa.NullPool, **options)


def _why_not(error: Exception, url: sa.URL, name: str) -> Text:
    reason = reason_of(error, url)
    if isinstance(error, sa.exc.NoSuchModuleError | ModuleNotFoundError):
        missing = getattr(error, "name", None) or ""
        if "." not in missing:  # a part of an installed package is a broken driver
            return NO_DRIVER.format(name=url.drivername + (f" ({missing})" if missing else ""))
    if re.search("DPY-30(01|10|15)", reason):  # native encryption, 11g, or a 10g password
        return NEEDS_THICK_MODE.format(name=name, reason=reason)
    if isinstance(error, ImportError) or "DPI-1047" in reason:  # Oracle's client library
        return BROKEN_DRIVER.format(name=url.drivername, reason=reason)
    if isinstance(error, AssertionError):  # SQLAlchemy's, over a version that it cannot read
        return UNKNOWN_SERVER.format(name=name, reason=reason)
    if url.query and isinstance(error, AttributeError | LookupError | TypeError):
        return BAD_OPTION.format(name=name, options=", ".join(url.query))
    return CANNOT_CONNECT.format(name=name, reason=reason)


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
