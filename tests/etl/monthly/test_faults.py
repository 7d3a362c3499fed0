import shutil
import sqlite3
import sys
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from etl.report import Report
from etl.store import Store, catalogue
from tests.etl.monthly.faults import start

pytestmark = pytest.mark.large

READ, FITTED = "etl.monthly.run:refuse_contradictions", "etl.monthly.run:segment_month"
FILE_WRITTEN, INSERTED = "etl.store.store:write_customers", "etl.store.store:_insert"


def whole(store):
    """Every run, with every one of its customers read back."""
    return [(run, len(store.customers(run))) for run in Store(store.home).runs()]


def files(store):
    return sorted(path.name for path in store.home.glob("runs/*"))


def rerun(branch, store):
    return "run", branch, "--home", store.home, "--period", "2025-11..2025-12"


@pytest.mark.parametrize("point", [READ, FITTED, FILE_WRITTEN, INSERTED])
def test_a_killed_run_is_never_seen_and_its_leftovers_are_swept(antseg, branch, store, point):
    before = whole(store)
    process = start("kill", point, *rerun(branch, store))
    process.communicate()
    assert process.returncode not in (0, 1)
    assert whole(store) == before
    assert antseg(*rerun(branch, store)).code == 0
    assert files(store) == sorted(run.file for run, _ in whole(store))
    assert len(files(store)) == 5


def test_a_run_killed_just_after_it_was_stored_is_kept(antseg, branch, store):
    newest = store.runs()[-1]
    (store.home / "runs" / newest.file).with_suffix(".pending").touch()
    antseg("run", branch, "--home", store.home)
    assert files(store) == sorted(run.file for run, _ in whole(store))


def test_a_first_run_killed_while_the_catalogue_is_made(antseg, branch, tmp_path):
    start("kill", "alembic.command:upgrade", "run", branch, "--home", tmp_path).communicate()
    assert Store(tmp_path).runs() == []
    assert antseg("run", branch, "--home", tmp_path).code == 0


@pytest.mark.parametrize(
    ("fault", "point", "words"),
    [
        ("interrupt", FILE_WRITTEN, "Stopped"),
        ("interrupt", INSERTED, "Stopped"),
        ("fill_disk", FITTED, "free space"),
        ("fill_disk", INSERTED, "free space"),
    ],
)
def test_ctrl_c_or_a_full_disk_leaves_everything_as_it_was(branch, store, fault, point, words):
    if fault == "fill_disk" and sys.platform == "win32":
        pytest.skip("Windows has no limit on a process's file sizes")
    before = whole(store), files(store)
    process = start(fault, point, *rerun(branch, store))
    _, err = process.communicate()
    assert process.returncode
    assert words in err
    assert "Traceback" not in err
    if (fault, point) == ("fill_disk", INSERTED):  # only the next run can tell if the commit held
        with store.changing():
            pass
    assert (whole(store), files(store)) == before


@pytest.mark.parametrize("point", [FILE_WRITTEN, INSERTED])
def test_a_second_run_is_refused_while_readers_go_on(antseg, branch, store, point):
    before = whole(store)
    first = start("pause", point, *rerun(branch, store))
    assert first.stdout.readline() == "paused\n"
    second = antseg(*rerun(branch, store))
    assert (second.code, "Another run is in progress" in second.err) == (1, True)
    assert whole(store) == before
    first.communicate("\n")
    assert (first.returncode, len(whole(store))) == (0, 5)


def flip_bytes(path):
    content = bytearray(path.read_bytes())
    content[200:400] = bytes(byte ^ 1 for byte in content[200:400])
    path.write_bytes(content)


@pytest.mark.parametrize(
    "damage", [lambda path: path.unlink(), lambda path: path.write_bytes(b"PAR1"), flip_bytes]
)
def test_a_damaged_run_file_is_named_and_a_rerun_mends_it(antseg, branch, store, tmp_path, damage):
    newest = store.runs()[-1]
    damage(store.home / "runs" / newest.file)
    report = "report", "--home", store.home, "--out", tmp_path / "report.xlsx"
    result = antseg(*report)
    assert result.code == 1
    assert newest.file in result.err
    assert "run 2025-12 again" in result.err
    assert antseg("run", branch, "--home", store.home).code == antseg(*report).code == 0


def test_a_damaged_catalogue_is_reported_and_no_run_file_is_lost(antseg, branch, store):
    before = files(store)
    (store.home / "catalogue.db").write_bytes(b"not a database" * 100)
    assert "restore it from a backup" in antseg(*rerun(branch, store)).err
    (store.home / "catalogue.db").unlink()
    assert antseg(*rerun(branch, store)).code == 0
    assert set(before) < set(files(store))


def test_a_store_from_a_newer_version_is_left_alone(antseg, branch, store):
    with closing(sqlite3.connect(store.home / "catalogue.db")) as connection, connection:
        connection.execute("UPDATE alembic_version SET version_num = '99'")
    before = (store.home / "catalogue.db").read_bytes(), files(store)
    for command in (rerun(branch, store), ("runs", "--home", store.home)):
        assert "Upgrade antseg" in antseg(*command).err
    assert ((store.home / "catalogue.db").read_bytes(), files(store)) == before


def test_the_migrations_make_the_tables_that_the_code_uses(store):
    with catalogue.open_catalogue(store.home / "catalogue.db").connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), catalogue.metadata) == []


def test_a_copied_home_is_a_backup(store, tmp_path):
    restored = Store(shutil.copytree(store.home, tmp_path / "恢复 100%"))
    expected = Report(store).calls()
    shutil.rmtree(store.home)
    assert Report(restored).calls().equals(expected)
