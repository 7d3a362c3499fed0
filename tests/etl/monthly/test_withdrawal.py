"""A withdrawn run is forgotten by everything but the list of runs."""

import shutil
import sqlite3
from contextlib import closing

import pandas as pd
import pytest

import antseg as library
from etl.store import Store
from etl.store.edits import edit_segment
from segmentation.text import UserError
from tests.places import DATA

pytestmark = pytest.mark.large


def test_a_month_leaves_the_reports_and_can_be_run_again(antseg, store, branch):
    before, version = store.customers(store.months()["2025-12"]), store.version()
    assert "Withdrawn from 2025-12: run 3." in antseg("withdraw", "2025-12", "--home", store.home).out
    assert [run.period for run in library.report(store.home).history] == ["2025-10", "2025-11"]
    assert store.version() != version
    assert not [day for day in store.book().keys("khzj") if day.startswith("2025-12")]
    assert antseg("runs", "--home", store.home).out.count("withdrawn") == 1
    with pytest.raises(UserError, match="no run 3"):
        library.report(store.home, run=3)
    assert store.customers(library.run(branch, store.home).run).equals(before)


def test_without_a_refit_the_old_model_is_current_again(store, branch):
    old = store.months()["2025-12"]
    refit = library.run(branch, store.home, refit=True, segments=7).run
    assert library.withdraw("2025-12", store.home, run=refit.id) == [refit.id]
    assert store.months()["2025-12"] == old
    assert store.model().numbers == store.model(old.model_id).numbers
    assert library.run(branch, store.home).run.model_id == old.model_id


def test_without_its_only_run_a_home_is_as_new(branch, tmp_path):
    store = library.run(branch, tmp_path).store
    edit_segment(store, 1, "en", "Gold", None)
    library.withdraw("2025-12", tmp_path)
    assert (store.model(), store.book().pages) == (None, {})
    with pytest.raises(UserError, match="no runs"):
        library.report(tmp_path)
    again = library.run(branch, tmp_path, segments=3)
    assert len(again.model.numbers) == 3
    assert "Gold" not in [name.en for name in again.names.values()]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["2024-01"], "There are: 2025-10..2025-12."),
        (["2025-12", "--run", 1], "Its runs are: 3."),
        (["x"], "month"),
    ],
)
def test_a_slip_withdraws_nothing(antseg, store, arguments, words):
    result = antseg("withdraw", *arguments, "--home", store.home)
    assert (result.code, words in result.err, len(store.runs())) == (1, True, 3)


def test_a_format_1_home_with_a_month_in_the_future_is_mended(antseg, tmp_path):
    home = shutil.copytree(next((DATA / "store-1").rglob("catalogue.db")).parent, tmp_path / "home")
    with closing(sqlite3.connect(home / "catalogue.db")) as catalogue, catalogue:
        catalogue.execute(
            "UPDATE runs SET facts = json_set(facts, '$.period', '2052-01') WHERE id = (SELECT MAX(id) "
            "FROM runs)"
        )
    assert antseg("withdraw", "2052-01", "--home", home).code == 0
    assert library.report(home).run.period < "2052-01"
    assert len(Store(home).runs(withdrawn=True)) == len(Store(home).runs()) + 1


def test_the_terminal_names_the_months_that_a_correction_made_again(antseg, store, branch, tmp_path):
    source = shutil.copytree(branch, tmp_path / "corrected")
    fees = pd.read_csv(source / "khqsfy202510.csv", dtype=str)
    fees.loc[0, "yj"] = f"{float(fees.loc[0, 'yj']) + 1:.2f}"
    fees.to_csv(source / "khqsfy202510.csv", index=False)
    assert "made again: 2025-10..2025-11." in antseg("run", source, "--home", store.home).out
    assert "made again" not in antseg("run", source, "--home", store.home).out


def test_a_month_that_cannot_be_made_again_is_listed_as_outdated(antseg, store, branch, tmp_path):
    source = shutil.copytree(branch, tmp_path / "corrected")
    fees = pd.read_csv(source / "khqsfy202510.csv", dtype=str)
    fees.loc[0, "yj"] = f"{float(fees.loc[0, 'yj']) + 1:.2f}"
    fees.to_csv(source / "khqsfy202510.csv", index=False)
    for name in ("khzj20241031.csv", "tgk20241031.csv"):  # October's opening, here and in the book
        (source / name).unlink()
    for file in store.book().pages["khzj/2024-10-31"].files.values():
        (store.home / "book" / file).unlink()
    said = antseg("run", source, "--home", store.home).out
    assert "were made again: 2025-11." in said
    assert "could not be made again: 2025-10." in said
    assert antseg("runs", "--home", store.home).out.count("outdated") == 1
