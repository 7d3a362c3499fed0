import inspect
import shutil
import subprocess
import sys

import openpyxl
import pytest

import antseg as library
from etl.store import Store
from tests.books import book

pytestmark = pytest.mark.large


def test_every_function_shows_its_signature():
    functions = [getattr(library, name) for name in library.__all__ if name != "UserError"]
    assert all(inspect.signature(function).parameters for function in functions)


def test_the_whole_path_from_python(golden, ready, tmp_path):
    assert library.khxfzl(golden / "tables", tmp_path)["jjgx"].sum() == pytest.approx(1991.82)
    report = library.run(ready(), tmp_path, period="2025-01", segments=4)
    assert report.table["customers"].drop(0).sum() == len(book())
    assert library.report(tmp_path, branch="东区").table.loc[0, "customers"] == 1000
    assert (
        library.score(ready(), tmp_path)["segment"].value_counts().to_dict()
        == report.table["customers"].drop(0).to_dict()
    )
    library.write_workbook(report, tmp_path / "report.xlsx", "en")
    assert len(openpyxl.load_workbook(tmp_path / "report.xlsx").sheetnames) > 5
    with pytest.raises(library.UserError, match="--refit"):
        library.run(ready(), tmp_path, segments=5)


def test_a_workbook_that_fails_says_that_the_run_is_stored(ready, tmp_path):
    (folder := tmp_path / "reports").mkdir()
    with pytest.raises(library.UserError, match=r"(?s)does not exist.*run is stored"):
        library.run(
            ready(), tmp_path, report=folder / "r.xlsx", progress=lambda step: shutil.rmtree(folder, True)
        )
    assert len(Store(tmp_path).runs()) == 1


def test_a_url_in_cmds_single_quotes_takes_its_password_whole(antseg, tmp_path, monkeypatch):
    monkeypatch.setenv("COUNTER", "p@ss/word")
    result = antseg("run", "'nosuch://me:${COUNTER}@db/counter'", "--home", tmp_path)
    assert "driver for nosuch is not installed" in result.err


def loaded_by(*arguments):
    script = "import atexit, sys; atexit.register(lambda: print(*sys.modules)); import antseg.__main__"
    command = [sys.executable, "-c", script, *map(str, arguments)]
    return set(subprocess.run(command, capture_output=True, text=True, check=True).stdout.split())


def test_help_imports_nothing_heavy():
    assert not loaded_by("--help") & {"numpy", "pandas", "pydantic", "duckdb", "sqlalchemy", "streamlit"}


def test_a_run_needs_no_scikit_learn_and_scoring_no_numba(branch, tmp_path):
    assert "sklearn" not in loaded_by("run", branch, "--home", tmp_path)
    assert "numba" not in loaded_by("run", branch, "--home", tmp_path)


def test_the_demo_stores_a_year_once_and_keeps_out_of_real_homes(antseg, store, tmp_path):
    demo = "demo", "--customers", 300, "--no-dashboard", "--home"
    for _ in range(2):
        assert "simulated" in antseg(*demo, tmp_path / "demo").out
    assert len(Store(tmp_path / "demo").runs()) == 12
    assert (tmp_path / "demo" / "report-2025-12.xlsx").exists()
    assert "will not mix" in antseg(*demo, store.home).err
