"""The dashboard's own file in the home: sign-ins, the record of activity, and runs that failed."""

import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Any

from etl.locations import HOME_MODE
from segmentation.text import Text, UserError

FILE_NAME = "dashboard.db"
TABLES = """
CREATE TABLE IF NOT EXISTS sessions (digest TEXT PRIMARY KEY, email TEXT NOT NULL, ends REAL NOT NULL);
CREATE TABLE IF NOT EXISTS activity (time TEXT, who TEXT, action TEXT, detail TEXT);
CREATE TABLE IF NOT EXISTS failed_runs (who TEXT PRIMARY KEY, started TEXT NOT NULL, problems TEXT NOT NULL);
"""
UNUSABLE = Text(
    "无法读写看板的记录文件 {name}：{reason}。请联系管理员检查磁盘空间和文件夹权限。",
    "The dashboard cannot use its file {name}: {reason}. "
    "Ask the administrator to check the disk's free space and the folder's permissions.",
)


def read(home: Path, query: str, *values: object) -> list[Any]:
    """Reading creates no file."""
    return execute(home, query, *values) if (home / FILE_NAME).exists() else []


def execute(home: Path, statement: str, *values: object) -> list[Any]:
    """One statement, committed. SQLite makes those who write at the same time take turns."""
    try:
        home.mkdir(mode=HOME_MODE, parents=True, exist_ok=True)
        with closing(sqlite3.connect(home / FILE_NAME, timeout=30)) as connection, connection:
            connection.executescript(TABLES)
            return connection.execute(statement, values).fetchall()
    except (OSError, sqlite3.Error) as error:
        reason = error.strerror if isinstance(error, OSError) else error
        raise UserError(UNUSABLE.format(name=FILE_NAME, reason=reason)) from None
