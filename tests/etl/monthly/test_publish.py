import pandas as pd
import pytest
import sqlalchemy as sa
from alembic.operations import Operations

from etl.monthly.publish import FIRST_COLUMNS
from etl.report import Report
from etl.store import Store
from segmentation.describe.profiles import WHOLE_BOOK
from support.servers import PASSWORD, free_port, mariadb, mysql, postgresql  # noqa: F401
from tests.books import book
from tests.etl.monthly.faults import start

pytestmark = pytest.mark.large


@pytest.fixture(
    params=[
        "sqlite",
        *(pytest.param(name, marks=pytest.mark.server) for name in ("postgresql", "mariadb", "mysql")),
    ]
)
def url(request, tmp_path):
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path / 'crm.db'}"
    return request.getfixturevalue(request.param).new_database()


def published(url):
    with sa.create_engine(url, poolclass=sa.NullPool).connect() as connection:
        return pd.read_sql("SELECT * FROM antseg_segments ORDER BY period, khh", connection)


def test_calls_without_a_forecast_are_published_with_nulls(antseg, ready, tmp_path, url):
    source = ready(book().assign(jycs=lambda rows: rows["jycs"].where(rows["kind"] != "saver", 0)))
    result = antseg("run", source, "--home", tmp_path, "--publish", url, "--publish-calls", "tasks")
    assert result.code == 0, result.err
    with sa.create_engine(url, poolclass=sa.NullPool).connect() as connection:
        tasks = connection.execute(sa.text("SELECT khh, leave_risk FROM tasks")).all()
    assert dict(tasks) == dict.fromkeys(Report(Store(tmp_path)).calls()["khh"]) != {}


def test_a_period_is_replaced_and_the_others_stay(antseg, ready, tmp_path, url):
    def publish(frame, period):
        result = antseg("run", ready(frame), "--home", tmp_path, "--period", period, "--publish", url)
        assert result.code == 0, result.err

    publish(book(), "2025-01")
    publish(book(), "2025-02")
    antseg("rename", 1, "金卡'); DROP TABLE x; --%s", "--home", tmp_path)
    publish(book(1).head(500), "2025-02")
    rows = published(url)
    assert rows["period"].value_counts().to_dict() == {"2025-01": 2000, "2025-02": 500}
    february = rows[rows["period"] == "2025-02"]
    assert february["khh"].tolist() == book()["khh"].head(500).tolist()
    assert round(february["jjgx"].sum(), 2) == Report(Store(tmp_path)).table.loc[WHOLE_BOOK, "commission"]
    assert "金卡'); DROP TABLE x; --%s" in set(february["segment_name"])
    assert "khxm" not in rows


def first_version_of_the_table(antseg, ready, tmp_path, url):
    assert antseg("run", ready(), "--home", tmp_path, "--period", "2025-01", "--publish", url).code == 0
    later = set(published(url)) - FIRST_COLUMNS
    with sa.create_engine(url, poolclass=sa.NullPool).begin() as connection:
        for column in later:
            connection.exec_driver_sql(f"ALTER TABLE antseg_segments DROP COLUMN {column}")


def test_a_table_of_the_first_version_gains_the_status(antseg, ready, tmp_path, url):
    first_version_of_the_table(antseg, ready, tmp_path, url)
    frame = book().assign(closed=lambda frame: (frame.index < 3).astype(int))
    assert antseg("run", ready(frame), "--home", tmp_path, "--period", "2025-02", "--publish", url).code == 0
    counts = published(url).fillna({"status": ""}).value_counts(["period", "status"]).to_dict()
    assert counts == {("2025-01", ""): 2000, ("2025-02", "open"): 1997, ("2025-02", "closed"): 3}


def test_a_table_that_may_not_be_altered_gets_the_columns_that_it_has(antseg, ready, tmp_path, monkeypatch):
    url = f"sqlite:///{tmp_path / 'crm.db'}"
    first_version_of_the_table(antseg, ready, tmp_path, url)

    def refuse(*arguments, **options):
        raise sa.exc.ProgrammingError("ALTER TABLE", None, Exception("must be owner of table"))

    monkeypatch.setattr(Operations, "add_column", refuse)
    assert antseg("run", ready(), "--home", tmp_path, "--period", "2025-02", "--publish", url).code == 0
    assert (set(published(url)), len(published(url))) == (FIRST_COLUMNS, 4000)


def test_a_process_killed_while_publishing_leaves_the_old_rows(antseg, ready, tmp_path, url):
    options = "--home", tmp_path, "--period", "2025-01", "--publish", url
    antseg("run", ready(), *options)
    before = published(url)
    process = start("pause", "etl.monthly.publish:_insert", "run", ready(book(1).head(500)), *options)
    assert process.stdout.readline() == "paused\n"
    pd.testing.assert_frame_equal(published(url), before)
    process.kill()
    process.communicate()
    pd.testing.assert_frame_equal(published(url), before)


@pytest.mark.server
def test_a_connection_lost_while_publishing_says_that_the_run_is_stored(ready, tmp_path, postgresql):  # noqa: F811
    url = postgresql.new_database()
    process = start(
        "pause", "etl.monthly.publish:_insert", "run", ready(), "--home", tmp_path, "--publish", url
    )
    assert process.stdout.readline() == "paused\n"
    name = sa.make_url(url).database
    postgresql.run(f"SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = '{name}'")
    _, err = process.communicate("\n")
    assert (process.returncode, "stored but was not published" in err) == (1, True)
    assert "Traceback" not in err
    assert PASSWORD not in err
    assert (len(published(url)), len(Store(tmp_path).runs())) == (0, 1)


def test_someone_elses_table_is_left_alone(antseg, ready, tmp_path):
    url = f"sqlite:///{tmp_path / 'crm.db'}"
    with sa.create_engine(url, poolclass=sa.NullPool).begin() as connection:
        connection.exec_driver_sql("CREATE TABLE antseg_segments AS SELECT 'undated' AS period, 1 AS khh")
    assert "left alone" in antseg("run", ready(), "--home", tmp_path, "--publish", url).err
    assert (len(published(url)), Store(tmp_path).runs()) == (1, [])


@pytest.mark.server
def test_a_mysql_url_without_a_database_says_so(antseg, ready, tmp_path, mariadb):  # noqa: F811
    url = mariadb.admin.render_as_string(hide_password=False)
    assert "names no database" in antseg("run", ready(), "--home", tmp_path, "--publish", url).err


def test_an_unreachable_database_stops_the_run_before_it_starts(antseg, ready, tmp_path):
    url = f"postgresql://crm:{PASSWORD}@127.0.0.1:{free_port()}/crm"
    result = antseg("run", ready(), "--home", tmp_path, "--publish", url)
    assert (result.code, PASSWORD in result.err, Store(tmp_path).runs()) == (1, False, [])
