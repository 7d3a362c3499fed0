"""Every engine gives the same khxfzl, the same reconciliation and the same complaints."""

from decimal import Decimal
from urllib.parse import urlencode

import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest
import sqlalchemy as sa

import antseg
from etl.ledger import open_source
from etl.ledger.sources.local import Local
from etl.ledger.sources.server import Server
from segmentation.text import UserError
from support.servers import PASSWORD, SPARK_ON_FEW_ROWS, free_port
from tests.etl.ledger.branches import (
    UNRELATED,
    answer,
    build,
    by_pandas,
    check,
    golden_answer,
    golden_tables,
    load,
    random_tables,
    save,
    typed,
)

pytestmark = pytest.mark.large

SERVERS = [pytest.param(name, marks=pytest.mark.server) for name in ("postgresql", "mariadb", "mysql")]


@pytest.fixture(params=["sqlite", *SERVERS])
def database(request, tmp_path):
    """Loads tables, and returns the URL of a user who may only read them."""
    if request.param == "sqlite":
        return lambda tables, dates="date": load(tables, f"sqlite:///{tmp_path / '柜台 #1.db'}", dates)
    server = request.getfixturevalue(request.param)
    return lambda tables, dates="date": server.reader(load(tables, server.new_database(), dates))


@pytest.fixture(params=SERVERS)
def server(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def travelled(monkeypatch):
    """The tables whose rows were brought to this machine."""
    tables, load = set(), Local.load

    def watched(self, sheets):
        tables.update(part.table for part in sheets)
        load(self, sheets)

    monkeypatch.setattr(Local, "load", watched)
    return tables


def awkward(seed):
    """Overlapping pieces, withdrawals without a sign, a table that lost its zeros, and a cash break."""
    tables = random_tables(seed)
    cash = tables.pop("zjbd2004")
    late = cash[cash.rq >= "2004-06-01"].copy()
    unsigned = late.zydm.isin(["102", "104"])
    late.loc[unsigned, "fsje"] = late.fsje[unsigned].str.lstrip("-")
    tables |= {"zjbd200401": cash[cash.rq < "2004-08-01"], "zjbd200406": late}
    tables["khqsfy2004"]["khh"] = tables["khqsfy2004"].khh.str.lstrip("0")
    tables["wtsbk2004"]["wtfs"] = tables["wtsbk2004"].wtfs.replace(
        "Zed", "it's \\ 100% :opening ${x} FROM rates"
    )
    tables["khzj20041231"].loc[0, "zjye"] = "1.00"
    return tables


def same(first, second):
    pd.testing.assert_frame_equal(first.customers, second.customers, check_exact=True)
    # The others name files, or count rows of days that a database is not asked for.
    for name in ("totals", "cash", "trades", "unlisted", "profit"):
        assert check(first, name) == check(second, name)


def as_parquet(tables, folder):
    folder.mkdir()
    for name, table in tables.items():
        pyarrow.parquet.write_table(pa.Table.from_pylist(typed(table)), folder / f"{name}.parquet")
    return folder


@pytest.mark.parametrize("seed", range(6))
def test_files_agree_with_pandas(seed, tmp_path):
    tables = random_tables(seed)
    source = as_parquet(tables, tmp_path / "parquet") if seed % 2 else save(tables, tmp_path)
    khxfzl = build(source, **UNRELATED)
    assert answer(khxfzl) == by_pandas(tables)
    assert check(khxfzl, "cash").status == "ok"


@pytest.mark.parametrize("dates", ["date", "number", "text"])
def test_golden_branch(database, tables, dates, golden, travelled):
    url = database(tables, dates)
    khxfzl = build(url)
    assert answer(khxfzl) == golden_answer()
    assert travelled == {"khjbzl"} or url.startswith("sqlite")
    assert PASSWORD not in khxfzl.source
    same(khxfzl, build(golden / "tables"))


@pytest.mark.parametrize("seed", [10, 11])
def test_databases_agree_with_pandas(database, seed):
    tables = random_tables(seed)
    assert answer(build(database(tables), **UNRELATED)) == by_pandas(tables)


def test_awkward_ledgers(database, tmp_path, travelled):
    tables = awkward(3)
    url = database(tables)
    khxfzl = build(url, **UNRELATED)
    assert travelled == {"khjbzl"} or url.startswith("sqlite")
    assert check(khxfzl, "cash").row_count == 1
    same(khxfzl, build(save(tables, tmp_path / "files"), **UNRELATED))


def test_only_the_five_tables(database, tables, tmp_path):
    names = dict(tables["zydm"].values)
    tables["zjbd2004"]["zydm"] = tables["zjbd2004"].zydm.map(names)
    five = {
        name: table.drop(columns=["bz", "zjzh", "fz", "lsh", "czlsh", "wth", "wtfs", "zqdm"], errors="ignore")
        for name, table in tables.items()
        if name.startswith(("khzj", "tgk", "zjbd", "khqsfy", "wtsbk"))
    }
    same(build(database(five)), build(save(five, tmp_path / "files")))


@pytest.mark.parametrize(
    ("column", "value"), [("fsje", "5,0O0"), ("fsje", ""), ("rq", "2004-02-30"), ("rq", "soon"), ("khh", "")]
)
def test_a_bad_cell_is_named(database, tables, column, value):
    tables["zjbd2004"].loc[3, column] = value
    with pytest.raises(UserError, match=f'zjbd2004.*column {column}: "{value}"'):
        build(database(tables, "text"))


def test_cells_that_a_server_cannot_read_are_streamed(database, tables):
    tables["zjbd2004"].loc[3, ["fsje", "rq"]] = ["¥5,000.00", "2004年2月10日"]
    tables["khqsfy2004"].loc[2, "khh"] = "000001\t"
    assert answer(build(database(tables, "text"))) == golden_answer()


def test_one_consistent_snapshot(server, tables):
    url = load(tables, server.new_database())
    with open_source(server.reader(url)) as source:
        server.run("DELETE FROM khqsfy2004", url=url)
        assert answer(source.build()) == golden_answer()


def test_the_source_cannot_be_written(server, tables):
    url = load(tables, server.new_database())
    with pytest.raises(UserError, match=r"(?i)read.only"), open_source(url) as source:
        source.engines.engine.database.connection.exec_driver_sql("DELETE FROM hl")


@pytest.mark.server
def test_a_user_with_one_connection(postgresql, tables):
    url = postgresql.reader(load(tables, postgresql.new_database()))
    postgresql.run(f"ALTER USER {sa.make_url(url).username} CONNECTION LIMIT 1")
    assert answer(build(url)) == golden_answer()


@pytest.mark.parametrize("query", [1, 7])
def test_the_database_going_away(server, tables, query, antseg, tmp_path, monkeypatch):
    url = server.reader(load(tables, server.new_database()))
    user, calls, rows = sa.make_url(url).username, [], Server.query

    def cut_off(self, sql):
        calls.append(sql)
        if len(calls) == query and url.startswith("postgresql"):
            server.run(
                f"SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE usename = '{user}'"
            )
        elif len(calls) == query:
            sessions = server.run(f"SELECT id FROM information_schema.processlist WHERE user = '{user}'")
            server.run(*(f"KILL {session}" for (session,) in sessions))
        return rows(self, sql)

    monkeypatch.setattr(Server, "query", cut_off)
    result = antseg("etl", url, "--out", tmp_path / "out.csv", "--home", tmp_path)
    assert result.code == 1
    assert "was lost" in result.err
    assert PASSWORD not in result.err
    assert not list(tmp_path.iterdir())


def test_passwords_come_from_the_environment_and_are_never_shown(
    server, tables, monkeypatch, antseg, tmp_path
):
    url = server.reader(load(tables, server.new_database()))
    with pytest.raises(UserError, match="environment variable COUNTER"):
        build("counter", sources={"counter": url.replace(PASSWORD, "${COUNTER}")})
    monkeypatch.setenv("COUNTER", PASSWORD)
    assert (
        answer(build("counter", sources={"counter": url.replace(PASSWORD, "${COUNTER}")})) == golden_answer()
    )
    with pytest.raises(UserError, match="Cannot connect") as error:
        build(url.replace(PASSWORD, "wr0ng-word"))
    assert "wr0ng-word" not in str(error.value)
    result = antseg("init", url, "--home", tmp_path)
    assert PASSWORD not in result.out + (tmp_path / "settings.toml").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://me:hun@ter2@127.0.0.1:{port}/db",
        "postgresql://me:hunter2@127.0.0.1:{port}/db",
        "postgresql://me@127.0.0.1:{port}/db?password=hunter2",
        "postgresql://me:hunter2/db",
        "nosuch://me:hunter2@127.0.0.1:{port}/db",
        "postgresql:/me:hunter2@127.0.0.1:{port}/db",
    ],
)
def test_a_bad_url_is_explained_without_its_password(url):
    with pytest.raises(UserError) as error:
        build(url.format(port=free_port()))
    assert "ter2" not in str(error.value)


def test_a_missing_sqlite_file_is_not_created(tmp_path):
    with pytest.raises(UserError, match="does not exist"):
        build(f"sqlite:///{tmp_path / 'absent.db'}")
    assert not list(tmp_path.iterdir())


@pytest.mark.server
def test_partitions_are_not_counted_twice(postgresql, tables):
    fees = tables.pop("khqsfy2004").drop(columns="wth")
    url = load(tables | {"loaded": fees}, postgresql.new_database())
    postgresql.run(
        "CREATE TABLE khqsfy (LIKE loaded) PARTITION BY RANGE (rq)",
        "CREATE TABLE khqsfy_2004 PARTITION OF khqsfy DEFAULT",
        "INSERT INTO khqsfy SELECT * FROM loaded",
        url=url,
    )
    khxfzl = build(url)
    assert answer(khxfzl) == golden_answer()
    assert not check(khxfzl, "repairs")


@pytest.mark.server
def test_spark_master_with_two_workers(spark_master, tables, tmp_path, golden, travelled):
    options = urlencode(
        SPARK_ON_FEW_ROWS | {"spark.executor.memory": "600m", "spark.driver.host": "127.0.0.1"}
    )
    khxfzl = build(f"{spark_master}?parquet={as_parquet(tables, tmp_path / 'golden')}&{options}")
    assert answer(khxfzl) == golden_answer()
    assert travelled == {"khjbzl"}
    same(khxfzl, build(golden / "tables"))
    assert_same_as_files(
        f"{spark_master}?parquet={as_parquet(with_products(), tmp_path / 'more')}&{options}", tmp_path
    )


@pytest.mark.server
def test_spark_connect_over_catalog_tables(spark_connect, tmp_path, travelled):
    from pyspark.sql import SparkSession

    tables = random_tables(12)
    tables["khqsfy2004"]["rq"] = tables["khqsfy2004"].rq.str.replace("-", "")
    session = SparkSession.builder.remote(spark_connect).create()
    session.sql("CREATE DATABASE counter")
    for name, table in tables.items():  # all text, where the master's test has typed columns
        table.to_parquet(tmp_path / f"{name}.parquet")
        session.sql(f"CREATE TABLE counter.{name} USING parquet LOCATION '{tmp_path / name}.parquet'")
    session.stop()
    assert answer(build(f"{spark_connect}?database=counter", **UNRELATED)) == by_pandas(random_tables(12))
    assert travelled == {"khjbzl"}


@pytest.mark.server
def test_spark_that_is_not_there(spark_connect):
    with pytest.raises(UserError, match="Spark at") as error:
        build(f"sc://127.0.0.1:{free_port()}/;token=hunter2")
    assert "hunter2" not in str(error.value)


def test_a_day_that_was_loaded_twice(database, tables):
    fees = pd.DataFrame(
        {"rq": "2004-06-01", "khh": [f"{n:06}" for n in range(1, 21)], "bz": "RMB", "yj": "5"}
    )
    tables["khqsfy2004"] = pd.concat([tables["khqsfy2004"], fees, fees]).fillna("")
    with pytest.raises(UserError, match="khqsfy2004 has rows of 2004-06-01 more than once"):
        build(database(tables))


def test_a_row_of_totals_in_a_database(database, tables):
    balances = tables["khzj20041231"]
    balances.loc[len(balances)] = ["合计", "", "", str(sum(map(Decimal, balances.zjye))), "51500.00"]
    assert answer(build(database(tables))) == golden_answer()


def test_a_large_unit_in_a_databases_column(database, tables):
    tables["khqsfy2004"] = tables["khqsfy2004"].rename(columns={"yj": "佣金(万元)"})
    with pytest.raises(UserError, match="万元"):
        build(database(tables))


def with_products():
    earned = [["2004-03-01", "000001", "10.5", "利息 ", "USD"], ["2004-03-02", "000001", "2", "", "RMB"]]
    return golden_tables() | {
        "qtsr": pd.DataFrame(earned, columns=["rq", "khh", "je", "lb", "bz"]),
        "cpcc20040102": pd.DataFrame({"khh": ["000001"], "zxsz": ["70.25"]}),
        "cpcc20041231": pd.DataFrame({"khh": ["000001", "000002"], "zxsz": ["80", "9"]}),
        "crm": pd.DataFrame({"khh": ["000001", "000002"], "fxdj": ["C1", "C2"]}),
    }


def assert_same_as_files(source, tmp_path):
    (tmp_path / "settings.toml").write_text('[extra.risk]\ncolumn = "fxdj"')
    ours = antseg.khxfzl(source, tmp_path)
    pd.testing.assert_frame_equal(ours, antseg.khxfzl(save(with_products(), tmp_path / "files"), tmp_path))
    assert ours.loc[0, ["products", "revenue_other", "risk"]].tolist() == [80, 2, "C1"]


def test_other_revenue_products_and_extra_columns(database, tmp_path):
    assert_same_as_files(database(with_products()), tmp_path)
