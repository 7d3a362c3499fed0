"""No output replaces a source's table, joins its tables, or replaces another output or a home's file."""

import shutil
import zipfile
from contextlib import suppress
from pathlib import Path

import pytest

import antseg as library
from etl.files.ours import written_by_antseg
from etl.files.writing import write_table
from etl.outputs import check_outputs
from etl.settings import Settings
from segmentation.text import UserError
from tests.books import book

pytestmark = pytest.mark.large


@pytest.fixture(autouse=True)
def desk(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = "exports/沈阳/2025/zjbd.csv exports/tgk/a.csv exports/all.xlsx counter.db other/a.csv"
    for path in map(
        Path, [*names.split(), "old/catalogue.db", "old/runs/1.parquet", "ready.csv", "tables.zip"]
    ):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("khh,rq\n")


def check(source="exports", settings=None, **outputs):
    files = {option: Path(name) for option, name in outputs.items() if option in ("out", "report")}
    check_outputs(source, settings or Settings(), Path("home"), **outputs | files)


@pytest.mark.parametrize(
    ("source", "outputs", "message"),
    [
        ("exports", {"out": "exports/沈阳/2025/zjbd.csv"}, "one of its tables"),
        ("exports", {"out": "other/../exports/沈阳/ZJBD2026.csv"}, "one of its tables"),
        ("exports", {"report": "exports/tgk/report.xlsx"}, "one of its tables"),
        ("exports", {"report": "exports/all.xlsx"}, "antseg did not write it"),
        ("spark://local[2]?parquet=exports", {"out": "exports/khzj.parquet"}, "one of its tables"),
        ("ready.csv", {"out": "./ready.csv"}, "replace the source"),
        ("sqlite:///counter.db", {"publish": "counter.db"}, "replace the source"),
        ("tables.zip", {"publish": "sqlite:///tables.zip"}, "replace the source"),
        ("mysql://a@db/c", {"publish": "mysql://b@db/c", "publish_table": "c.zjbd_2"}, "one of its tables"),
        ("exports", {"out": "a.xlsx", "report": "other/../A.XLSX"}, "--out and --report"),
        ("exports", {"out": "a.csv", "publish": "sqlite:///a.csv"}, "--out and --publish"),
        ("exports", {"publish": "home/catalogue.db"}, "keeps its settings and runs"),
        ("exports", {"out": "old/runs/1.parquet"}, "keeps its settings and runs"),
        ("exports", {"publish": "crm"}, "Cannot publish to crm"),
        ("exports", {"publish": "spark://master:7077"}, "Cannot publish"),
        ("exports", {"publish": "sqlite://"}, "URL is not valid"),
        ("exports", {"publish": "sqlite:///:memory:"}, "URL is not valid"),
        ("exports", {"publish": "nowhere/crm.db"}, "does not exist"),
    ],
)
def test_refused(source, outputs, message):
    with pytest.raises(UserError, match=message):
        check(source, **outputs)


def test_the_sources_in_the_settings_are_kept_too():
    settings = Settings(sources={"counter": "exports", "crm": "counter.db", "made": "khxfzl.csv"})
    with pytest.raises(UserError, match="one of its tables"):
        check("ready.csv", settings, out="exports/沈阳/2025/zjbd.csv")
    write_table(book().head()[["khh", "zczz1", "zczz2", "jycs"]], Path("khxfzl.csv"))
    check("counter", settings, out="khxfzl.csv", publish="crm")


@pytest.mark.parametrize(
    ("link", "target", "out"),
    [
        ("shortcut", "exports/沈阳", "shortcut/khzj.csv"),
        ("exports/more", "other", "other/khzj.csv"),
        ("exports/khzj", "other", "other/new.csv"),
        ("exports/khzj.csv", "other/a.csv", "other/a.csv"),
        ("exports/khzj.csv", "other/not-yet.csv", "other/not-yet.csv"),
        ("out.csv", "exports/沈阳/2025/zjbd.csv", "out.csv"),
    ],
)
def test_links_are_followed(link, target, out):
    with suppress(OSError):
        Path(link).symlink_to(Path(target).absolute(), Path(target).is_dir())
        Path("exports/loop").symlink_to(Path("exports").absolute(), True)
    if not Path(link).is_symlink():
        pytest.skip("this account may not make links")
    with pytest.raises(UserError, match="one of its tables"):
        check(out=out)


@pytest.mark.parametrize("name", ["khxfzl.csv", "沈阳/segments.parquet", "out.xlsx"])
def test_an_output_that_is_no_table_may_stand_in_the_source_and_be_written_again(name):
    for _ in range(2):
        check(out=f"exports/{name}", report="exports/report.xlsx", publish="exports/crm.db")
        write_table(book().head()[["khh", "zczz1", "zczz2", "jycs"]], Path("exports", name))


def test_a_table_of_the_first_release_is_known_by_its_header():
    with zipfile.ZipFile("old.xlsx", "w") as old:
        cells = "".join(f"<c><is><t>{name}</t></is></c>" for name in ("khh", "zczz1", "zczz2", "jycs"))
        old.writestr("xl/worksheets/sheet1.xml", cells)
    assert written_by_antseg(Path("old.xlsx"))


@pytest.mark.parametrize(
    "arguments",
    [
        ["run", "ready.csv", "--publish", "crm"],
        ["run", "ready.csv", "--out", "a.xlsx", "--report", "a.xlsx"],
        ["run", "ready.csv", "--publish", "host=127.0.0.1 password=hunter2"],
        ["run", "ready.csv", "--publish", "host=127.0.0.1", "password=hunter2"],
        ["run", "ready.csv", "postgresql://me:hunter2@127.0.0.1/crm"],
        ["run", "ready.csv", "--out", "postgresql://me:hunter2@127.0.0.1/crm"],
        ["run", "ready.csv", "--publish", "me/hunter2"],
        ["run", "DSN=counter;PWD=hunter2"],
        ["score", "postgresql://me:hunter2@127.0.0.1/crm", "--out", "a.csv"],
        ["score", "ready.csv", "--out", "ready.csv"],
    ],
)
def test_a_command_stops_before_any_work_and_repeats_no_password(antseg, arguments):
    before = set(Path().rglob("*"))
    result = antseg(*arguments)
    assert result.code and "hunter2" not in result.out + result.err and "Reading" not in result.err
    assert set(Path().rglob("*")) == before


def test_the_workbook_keeps_off_the_source_of_its_run(golden):
    shutil.copytree(golden / "tables", "tables")
    report = library.run("tables", report="tables/report.xlsx")
    library.write_workbook(report, "tables/report.xlsx")
    with pytest.raises(UserError, match="one of its tables"):
        library.write_workbook(report, "tables/zjbd2005.xlsx")
