"""A connection that fails says why."""

import sqlite3
import sys
from contextlib import closing

import pytest
import sqlalchemy as sa

from etl.connections import connect, reason_of
from segmentation.text import UserError
from support.servers import free_port, postgresql  # noqa: F401


def refusal(location):
    with pytest.raises(UserError) as error, connect(location):
        pass
    return str(error.value)


def test_a_driver_that_cannot_load_is_told_from_one_that_is_absent(tmp_path, monkeypatch):
    url = f"mssql+pymssql://me:secret@127.0.0.1:{free_port()}/counter"
    monkeypatch.setitem(sys.modules, "pymssql", None)
    assert "is not installed" in refusal(url)
    monkeypatch.delitem(sys.modules, "pymssql")
    (tmp_path / "pymssql.py").write_text("raise ImportError('libodbc.so.2: cannot open shared object file')")
    monkeypatch.syspath_prepend(tmp_path)
    assert "cannot be loaded: libodbc.so.2" in refusal(url)


@pytest.mark.parametrize("option", ["charset=gb-2312", "nosuch=1"])
def test_a_bad_option_is_named(option):
    pytest.importorskip("pymysql")
    assert f"({option.split('=')[0]})" in refusal(f"mysql://me:secret@127.0.0.1:{free_port()}/c?{option}")


def test_the_reason_keeps_its_cause_and_neither_password_nor_row():
    url = sa.make_url("oracle://me:hunter2@db")
    oracle = "DPY-6005: cannot connect as me/hunter2.\nDPY-6001: no such service.\nHelp: a link"
    assert reason_of(OSError(oracle), url) == "DPY-6005: cannot connect as me/***; DPY-6001: no such service"
    assert reason_of(OSError("duplicate key\nDETAIL:  Key (khh)=(000001)"), url) == "duplicate key"


@pytest.mark.skipif(sys.platform == "win32", reason="there two slashes begin a real share's name")
def test_a_sqlite_path_that_begins_like_a_share(tmp_path):
    with closing(sqlite3.connect(tmp_path / "柜台 #1%.db")) as database:
        database.execute("CREATE TABLE khzj AS SELECT 7")
    with connect(f"/{tmp_path}/柜台 #1%.db", read_only=True) as connection:
        assert connection.exec_driver_sql("SELECT * FROM khzj").scalar() == 7
        with pytest.raises(sa.exc.OperationalError, match="readonly"):
            connection.exec_driver_sql("DELETE FROM khzj")


@pytest.mark.server
def test_a_server_with_a_version_of_its_own(postgresql):  # noqa: F811
    url = postgresql.new_database()
    postgresql.run(
        "CREATE OR REPLACE FUNCTION pg_catalog.version() RETURNS text LANGUAGE sql "
        "AS $$ SELECT '(openGauss 5.0.2 build 48a25b11) compiled at 2024-05-14' $$",
        url=url,
    )
    assert "its own SQLAlchemy dialect" in refusal(url)
