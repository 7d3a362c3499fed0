import sqlite3
from contextlib import closing

import pandas as pd
import pytest
import sqlalchemy as sa

from etl.ledger import open_source
from etl.settings import Settings
from etl.simulation import exports as tables
from etl.simulation import simulate_branch
from segmentation.text import UserError
from support.servers import PASSWORD, mariadb, postgresql  # noqa: F401

pytestmark = pytest.mark.large

SMALL = {"customers": 150, "months": 2}


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def stop_in_december(step):
    if "2025-12" in step.en:
        raise KeyboardInterrupt


def test_a_seed_fixes_every_byte_whatever_the_batch_size(tmp_path, monkeypatch):
    simulate_branch(tmp_path / "first", seed=1, **SMALL)
    simulate_branch(tmp_path / "other", seed=2, **SMALL)
    monkeypatch.setattr(tables, "BATCH_ROWS", 100)
    simulate_branch(tmp_path / "again", seed=1, **SMALL)
    assert contents(tmp_path / "first") == contents(tmp_path / "again") != contents(tmp_path / "other")


def test_only_the_counter_tables_are_written(tmp_path):
    simulate_branch(tmp_path, customers=50, months=1)
    snapshots = [f"{name}{day}" for name in ("khzj", "tgk") for day in (20251130, 20251231)]
    journals = [f"{name}202512" for name in ("zjbd", "wtsbk", "khqsfy", "zqbd")]
    assert set(contents(tmp_path)) == {
        f"{name}.csv" for name in ["khjbzl", "zydm", "hl", *snapshots, *journals]
    }


def test_csv_parquet_and_sqlite_hold_the_same_rows(tmp_path):
    simulate_branch(tmp_path / "csv", **SMALL)
    simulate_branch(tmp_path / "parquet", parquet=True, **SMALL)
    simulate_branch(f"sqlite:///{tmp_path / '模拟 数据.db'}", **SMALL)
    with closing(sqlite3.connect(tmp_path / "模拟 数据.db")) as database:
        for file in (tmp_path / "csv").iterdir():
            written = pd.read_csv(file, dtype=str, na_filter=False).to_numpy().tolist()
            parquet = pd.read_parquet(tmp_path / "parquet" / f"{file.stem}.parquet").astype(object).fillna("")
            assert parquet.map(str).to_numpy().tolist() == written
            stored = database.execute(f"SELECT * FROM {file.stem}").fetchall()
            for row, texts in zip(stored, written, strict=True):
                for value, text in zip(row, texts, strict=True):
                    assert value == (float(text) if isinstance(value, int | float) else text or None)


@pytest.mark.parametrize("target", ["{}", "{}/mine.db", "sqlite:///{}/mine.db"])
def test_a_target_in_use_is_refused_and_left_alone(tmp_path, target):
    (tmp_path / "mine.db").write_bytes(b"real data")
    with pytest.raises(UserError, match="already in use"):
        simulate_branch(target.format(tmp_path), **SMALL)
    assert contents(tmp_path) == {"mine.db": b"real data"}


def test_a_file_that_appears_meanwhile_is_not_replaced(tmp_path):
    with pytest.raises(UserError, match="already in use"):
        simulate_branch(tmp_path / "a.db", progress=lambda _: (tmp_path / "a.db").write_bytes(b"x"), **SMALL)
    assert contents(tmp_path) == {"a.db": b"x"}


@pytest.mark.parametrize("name", ["folder", "branch.sqlite"])
def test_an_interrupted_simulation_leaves_nothing(tmp_path, name):
    with pytest.raises(KeyboardInterrupt):
        simulate_branch(tmp_path / name, progress=stop_in_december, **SMALL)
    assert contents(tmp_path) == {}


@pytest.fixture(params=["postgresql", "mariadb"])
def server(request):
    return request.getfixturevalue(request.param)


def khxfzl(source):
    with open_source(str(source), Settings()) as opened:
        return opened.build(None).customers


@pytest.mark.server
def test_a_server_gets_all_tables_or_none_and_only_once(server, tmp_path):
    url = server.new_database()
    with pytest.raises(KeyboardInterrupt):
        simulate_branch(url, progress=stop_in_december, **SMALL)
    assert sa.inspect(sa.create_engine(url, poolclass=sa.NullPool)).get_table_names() == []
    simulate_branch(url, **SMALL)
    with pytest.raises(UserError, match="already in use"):
        simulate_branch(url, seed=1, **SMALL)
    simulate_branch(tmp_path, **SMALL)
    pd.testing.assert_frame_equal(khxfzl(url), khxfzl(tmp_path))


@pytest.mark.server
def test_a_user_who_may_not_write_is_told_so_without_the_password(postgresql):  # noqa: F811
    with pytest.raises(UserError, match=r"Cannot write to .*permission denied") as refusal:
        simulate_branch(postgresql.reader(postgresql.new_database()), **SMALL)
    assert PASSWORD not in str(refusal.value)


def test_the_command_says_what_it_wrote(antseg, tmp_path):
    result = antseg("simulate", tmp_path / "b", "--customers", 40, "--months", 3, "--parquet")
    assert result.code == 0 and "40 customers, 2025-09-30 to 2025-12-31" in result.out
    assert len(pd.read_parquet(tmp_path / "b" / "khjbzl.parquet")) == 40


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["b", "--customers", 0], "customers must be from 1 to 5,000,000, not 0"),
        (["b", "--months", 1000], "months must be from 1 to 60"),
        (["b", "--seed", -1], "seed must be"),
        (["b", "--activity", "nan"], "activity must be"),
        (["b.db", "--parquet"], "into a folder"),
        (["."], "current folder"),
        (["sqlite://"], "URL is not valid"),
        (["nosuch://me:secret@/db"], "driver for nosuch is not installed"),
    ],
)
def test_bad_arguments_get_a_message(antseg, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    result = antseg("simulate", *arguments)
    assert result.code == 1 and message in result.err and "secret" not in result.err
    assert contents(tmp_path) == {}
