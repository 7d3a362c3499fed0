"""Connecting to a database by its URL, with failures that are explained and never show a password."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import quote

import sqlalchemy as sa

from etl.files.formats import NOT_FOUND
from etl.files.problems import SourceFailed
from segmentation.text import Text, UserError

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
