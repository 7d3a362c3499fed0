"""What is peculiar to each database: its schemas, synonyms, types and locks."""

from datetime import datetime
from itertools import groupby

import pytest
import sqlalchemy as sa

from etl.ledger.sources.databases import reading
from etl.ledger.sources.streaming import StreamedTable, between
from etl.settings import Settings
from segmentation.text import UserError
from tests.etl.ledger.branches import answer, build, golden_answer, load
from tests.etl.ledger.stand_ins import Oracle, SQLServer


def filled(server, tables):
    for name, table in tables.items():
        server.add_table(name, table)
    return server


def listed(url, **settings):
    with reading(url, Settings(**settings)) as database:
        return {item.name for item in database.items()}


def sampling(server):
    """The SQL that asks for a table's first rows."""
    with reading(server.url, Settings()) as database:
        assert len(StreamedTable(database, "zydm").first_rows(3)) == 3
        return server.heard[-1]


def halves(tables):
    cash = tables.pop("zjbd2004")
    return cash[cash.rq < "2004-06-01"], cash[cash.rq >= "2004-06-01"]


@pytest.mark.parametrize(("version", "limit"), [("11.2.0.4.0", "ROWNUM <="), ("19.3.0.0.0", "FETCH FIRST")])
def test_oracle_is_read_in_large_batches_and_one_read_only_transaction(version, limit, tables, monkeypatch):
    oracle = filled(Oracle(monkeypatch, version), tables)
    assert answer(build(oracle.url)) == golden_answer()
    assert "(SERVICE_NAME=counter)" in oracle.connected_with[-1]["dsn"]
    assert oracle.arraysize == 10_000
    transaction = oracle.heard[oracle.heard.index("SET TRANSACTION READ ONLY") + 1 :]
    assert [verb for verb, _ in groupby(sql.split()[0] for sql in transaction)] == ["SELECT", "ROLLBACK"]
    assert "SELECT * FROM analyst.zjbd2004 WHERE 0 = 1" in transaction
    assert limit in sampling(oracle)


@pytest.mark.parametrize(
    ("option", "clients"),
    [("false", []), ("true", [{}]), (r"D:\oracle\client", [{"lib_dir": r"D:\oracle\client"}])],
)
def test_oracles_thick_mode(option, clients, monkeypatch):
    oracle = Oracle(monkeypatch)
    listed(f"{oracle.url}&thick_mode={option}")
    assert oracle.clients == clients
    assert "thick_mode" not in oracle.connected_with[-1]


@pytest.mark.parametrize(
    ("error", "advice"),
    [
        ("DPY-6005: cannot connect.\nDPY-3010: this server version is not supported", "add thick_mode="),
        ("DPI-1047: Cannot locate a 64-bit Oracle Client library", "Install the client library"),
    ],
)
def test_an_oracle_that_needs_its_client_says_so(error, advice, monkeypatch):
    oracledb = pytest.importorskip("oracledb")

    def refuse(**_):
        raise oracledb.OperationalError(error)

    monkeypatch.setattr(oracledb, "connect", refuse)
    with pytest.raises(UserError, match=advice):
        listed(Oracle.url)


def test_oracles_synonyms_and_schemas(tables, monkeypatch):
    oracle, (early, late) = Oracle(monkeypatch), halves(tables)
    oracle.add_table("fundjour", late, "asset")
    oracle.add_table("his_fundjour", early, "his2019")
    oracle.add_table("khjbzl", tables["khjbzl"][:1], "his2019")
    oracle.add_synonym("khjbzl", tables.pop("khjbzl"))
    oracle.add_synonym("hl", tables.pop("hl"), kind="behind a database link")
    oracle.add_synonym("zydm", tables.pop("zydm"), "public")
    oracle.add_synonym("khjbzl", owner="public")
    oracle.add_synonym("dual", owner="public")
    oracle.add_synonym("next_serial", kind="SEQUENCE")
    filled(oracle, tables)
    names = {"zjbd": ["asset.fundjour", "HIS2019.HIS_FUNDJOUR"]}
    others = {"asset.fundjour", "his2019.his_fundjour", "khjbzl", "hl", "zydm"}
    assert listed(oracle.url, tables=names) == {*tables, *others}
    assert answer(build(oracle.url, tables=names)) == golden_answer()
    assert "SELECT * FROM zydm WHERE 0 = 1" in oracle.heard


@pytest.mark.parametrize("mistyped", ["aset.jour", "asset.juor"])
def test_a_table_named_with_its_schema_must_be_there(mistyped, tables, monkeypatch):
    oracle = Oracle(monkeypatch)
    oracle.add_table("jour", tables["zjbd2004"], "asset")
    with pytest.raises(UserError, match=f'"{mistyped}" for zjbd'):
        listed(oracle.url, tables={"zjbd": ["asset.jour", mistyped]})


def test_sql_servers_synonyms_and_databases(tables, monkeypatch):
    server, (early, late) = SQLServer(monkeypatch), halves(tables)
    server.add_table("logasset", late)
    server.add_table("h_logasset", early, "his")
    server.add_synonym("khjbzl", tables.pop("khjbzl"))
    server.add_synonym("settle", kind="P")
    filled(server, tables)
    names = {"zjbd": ["dbo.logasset", "his.dbo.h_logasset"]}
    assert listed(server.url, tables=names) == {*tables, *names["zjbd"], "khjbzl"}
    assert answer(build(server.url, tables=names)) == golden_answer()
    assert "DRIVER={ODBC Driver 18 for SQL Server}" in server.connected_with[0]
    assert "SELECT * FROM his.dbo.h_logasset WHERE 0 = 1" in server.heard
    assert sampling(server).startswith("SELECT TOP 3 ")


@pytest.mark.parametrize(
    ("run", "his", "level"),
    [
        ((1, 0), (1, 0), "SNAPSHOT"),
        ((1, 1), (0, 1), "READ COMMITTED"),
        ((1, 1), (0, 0), "READ UNCOMMITTED"),
        ((3, 0), (1, 1), "READ UNCOMMITTED"),  # snapshots are still being turned on
    ],
)
def test_sql_server_is_read_without_shared_locks(run, his, level, tables, monkeypatch):
    server = SQLServer(monkeypatch)
    server.sqlite.execute("DELETE FROM sys.databases WHERE name IN ('run', 'his')")
    server.insert("sys.databases", "run", *run)
    server.insert("sys.databases", "his", *his)
    server.add_table("h_logasset", tables["zjbd2004"], "his")
    listed(server.url, tables={"zjbd": "his.dbo.h_logasset"})
    began = server.heard.index(f"SET TRANSACTION ISOLATION LEVEL {level}")
    assert server.heard[began - 1] == "ROLLBACK"
    assert not any("INFORMATION_SCHEMA" in sql for sql in server.heard[:began])


@pytest.mark.parametrize("last", [datetime(2004, 1, 2, 23, 59, 59, 997000), datetime.max])
def test_no_row_is_lost_to_a_fraction_of_a_second(last):
    first = datetime(2004, 1, 2, 9, 30, 0, 7000)
    start, *end = between(sa.column("rq"), first, last).compile().params.values()
    assert start == datetime(2004, 1, 2, 9, 30)
    assert end == ([] if last == datetime.max else [datetime(2004, 1, 3)])


@pytest.mark.server
@pytest.mark.parametrize("name", ["postgresql", "mariadb", "mysql"])
def test_tables_in_several_schemas(name, tables, request):
    server, (early, late) = request.getfixturevalue(name), halves(tables)
    url = load(tables | {"jour": late, "early": early}, server.new_database())
    schema = f"{sa.make_url(url).database}_2019"
    server.run(
        f"CREATE SCHEMA {schema}",
        f"CREATE TABLE {schema}.jour AS SELECT * FROM early",
        f"CREATE TABLE {schema}.khjbzl AS SELECT * FROM khjbzl WHERE 1 = 0",
        "DROP TABLE early",
        url=url,
    )
    assert answer(build(url, tables={"zjbd": ["jour", f"{schema.upper()}.jour"]})) == golden_answer()


@pytest.mark.server
def test_a_partition_in_another_schema_hides_nothing(postgresql, tables):
    url = load(tables, postgresql.new_database())
    postgresql.run(
        "CREATE SCHEMA other",
        "CREATE TABLE other.people (khh text) PARTITION BY LIST (khh)",
        "CREATE TABLE other.khjbzl PARTITION OF other.people DEFAULT",
        url=url,
    )
    assert listed(url) == set(tables)
    assert answer(build(url)) == golden_answer()


@pytest.mark.server
@pytest.mark.parametrize("name", ["mariadb", "mysql"])
def test_bits_are_flags_and_codes(name, tables, request):
    server, people = request.getfixturevalue(name), tables["khjbzl"]
    tables["wtsbk2004"]["wtfs"] = "1"
    url = load(tables, server.new_database())
    expected = build(url).customers
    for table, column in (("khjbzl", "mdr"), ("wtsbk2004", "wtfs")):
        changes = (f"ALTER TABLE {table} MODIFY {column} {kind}" for kind in ("INTEGER", "BIT(1)"))
        server.run(*changes, url=url)
    customers = build(url).customers
    assert customers.equals(expected)
    assert set(customers.khh[customers.mdr]) == set(people.khh[people.mdr == "1"]) != set()
