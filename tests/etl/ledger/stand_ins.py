"""Oracle's and SQL Server's drivers, played by SQLite under SQLAlchemy's real dialects.

They record the SQL that is compiled for those servers. They cannot show that the servers accept it.
"""

import re
import sqlite3
import sys
from types import SimpleNamespace

import pytest


class Cursor:
    arraysize = 100

    def __init__(self, server):
        self.server, self.own = server, server.sqlite.cursor()

    def __getattr__(self, name):
        return getattr(self.own, name)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.own.close()

    def setinputsizes(self, *sizes, **named):
        pass

    def execute(self, sql, parameters=()):
        sql = " ".join(sql.split())
        self.server.heard.append(sql)
        self.server.arraysize = self.arraysize
        for theirs, sqlites in self.server.translations.items():
            sql = re.sub(theirs, sqlites, sql)
        self.own.execute(sql, parameters)


class StandIn:
    def __init__(self, *schemas):
        self.sqlite, self.heard = sqlite3.connect(":memory:", isolation_level=None), []
        for schema in schemas:
            self.sqlite.execute(f'ATTACH ":memory:" AS "{schema}"')

    def connect(self, *arguments, **options):
        self.connected_with = (*arguments, options)
        return self

    def cursor(self):
        return Cursor(self)

    def rollback(self):
        self.heard.append("ROLLBACK")

    def commit(self):
        self.heard.append("COMMIT")

    def close(self):
        pass

    def insert(self, table, *row):
        self.sqlite.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(row))})", row)

    def fill(self, table, frame):
        self.sqlite.execute(f"CREATE TABLE {table} ({', '.join(frame)})")
        for row in frame.values.tolist():
            self.insert(table, *(cell or None for cell in row))


class Oracle(StandIn):
    url = "oracle://analyst:hunter2@127.0.0.1:1521?service_name=counter"
    translations = {
        r"^(ALTER SESSION|SET TRANSACTION).*": "",
        r"^SELECT 1\.1 FROM DUAL": "SELECT '1.1'",
        r"FETCH FIRST (\d+) ROWS ONLY": r"LIMIT \1",
        r"WHERE ROWNUM <=": "LIMIT",
        r" MINUS ": " EXCEPT ",
    }

    def __init__(self, monkeypatch, version="19.3.0.0.0"):
        super().__init__("analyst", "asset", "his2019")
        self.version, self.max_identifier_length, self.thin, self.clients = version, 30, True, []
        self.sqlite.create_function("sys_context", 2, lambda *_: "ANALYST")
        self.sqlite.create_function("nvl", 2, lambda value, otherwise: value or otherwise)
        self.sqlite.executescript("""
            CREATE TABLE dual AS SELECT 'X' AS dummy;
            CREATE TABLE all_users AS VALUES ('ANALYST'), ('ASSET'), ('HIS2019');
            ALTER TABLE all_users RENAME column1 TO username;
            CREATE TABLE all_tables (owner, table_name, tablespace_name, iot_name, duration);
            CREATE TABLE all_views (owner, view_name);
            CREATE TABLE all_mviews (owner, mview_name);
            CREATE TABLE all_synonyms (owner, synonym_name, table_owner, table_name);
            CREATE TABLE all_objects (owner, object_name, object_type);
        """)
        oracledb = pytest.importorskip("oracledb")
        monkeypatch.setattr(oracledb, "connect", self.connect)
        monkeypatch.setattr(oracledb, "init_oracle_client", lambda **options: self.clients.append(options))

    def add_table(self, name, frame, schema="analyst"):
        self.fill(f"{schema}.{name}", frame.rename(columns=str.upper))
        self.insert("all_tables", schema.upper(), name.upper(), "SYSTEM", None, None)

    def add_synonym(self, name, frame=None, owner="analyst", kind="TABLE"):
        if frame is not None:
            self.fill(name if owner == "public" else f"{owner}.{name}", frame.rename(columns=str.upper))
        self.insert("all_synonyms", owner.upper(), name.upper(), "ASSET", f"T_{name.upper()}")
        self.insert("all_objects", "ASSET", f"T_{name.upper()}", kind)


class SQLServer(StandIn):
    url = "mssql://analyst:hunter2@127.0.0.1:1433/run?driver=ODBC+Driver+18+for+SQL+Server"
    translations = {
        r"^SET TRANSACTION.*": "",
        r"(?i)^USE (.*)": r"SELECT use_database('\1')",
        r"^SELECT TOP (\d+) (.*)": r"SELECT \2 LIMIT \1",
        r"(?i)NVARCHAR\(max\)": "TEXT",
        r"\bhis\.dbo\.": "his.",
        r"\[his\]\.sys\.": "sys.",
        r".*fn_listextendedproperty.*": "SELECT 1",
        r".*sys\.system_views.*": "SELECT 'dm_exec_sessions'",
        r".*sys\.dm_exec_sessions.*": "SELECT 'READ COMMITTED'",
    }

    def __init__(self, monkeypatch):
        super().__init__("sys", "information_schema", "dbo", "his")
        self.current, self.kinds = "run", []
        for name, function in {
            "serverproperty": lambda _: "15.0.2000.5",
            "schema_name": lambda: "dbo",
            "db_name": lambda: self.current,
            "use_database": lambda name: setattr(self, "current", name),
            "objectpropertyex": lambda number, _: self.kinds[number],
        }.items():
            self.sqlite.create_function(name, -1, function)
        self.sqlite.executescript("""
            CREATE TABLE sys.databases (name, snapshot_isolation_state, is_read_committed_snapshot_on);
            INSERT INTO sys.databases VALUES ('master', 1, 0), ('run', 0, 0), ('his', 0, 0), ('other', 0, 0);
            CREATE TABLE sys.schemas AS SELECT 'dbo' AS name, 1 AS schema_id;
            CREATE TABLE sys.synonyms (name, object_id, schema_id);
            CREATE TABLE information_schema.schemata AS SELECT 'dbo' AS schema_name;
            CREATE TABLE information_schema.everywhere (table_catalog, table_schema, table_name, table_type);
            CREATE VIEW information_schema.tables AS SELECT * FROM everywhere WHERE table_catalog = db_name();
        """)
        driver = SimpleNamespace(
            connect=self.connect, paramstyle="qmark", version="5.5.0", Cursor=Cursor, Error=sqlite3.Error
        )
        for name in ("NUMBER", "STRING", "SQL_VARCHAR", "SQL_WVARCHAR", "SQL_TYPE_TIMESTAMP", "BINARY"):
            setattr(driver, name, name)
        monkeypatch.setitem(sys.modules, "pyodbc", driver)

    def add_output_converter(self, *_):
        pass

    def add_table(self, name, frame, database="run"):
        self.fill(f"{'dbo' if database == 'run' else database}.{name}", frame)
        self.insert("information_schema.everywhere", database, "dbo", name, "BASE TABLE")

    def add_synonym(self, name, frame=None, kind="U"):
        if frame is not None:
            self.fill(f"dbo.{name}", frame)
        self.insert("sys.synonyms", name, len(self.kinds), 1)
        self.kinds.append(kind)
