"""A ready file, run as users run it, calls nobody whom the ledgers would not, and loses no customer."""

import pytest

from etl.report import Report
from etl.store import Store
from tests.books import book

pytestmark = pytest.mark.large


@pytest.mark.parametrize("command", ["etl", "run"])
def test_a_written_file_calls_no_closed_or_do_not_contact_customer(
    antseg, branch, quarter, tmp_path, command
):
    antseg(command, branch, "--home", tmp_path / "first", "--out", tmp_path / "out.csv")
    assert antseg("run", tmp_path / "out.csv", "--home", tmp_path / "second").code == 0
    known = quarter.customers(quarter.runs()[-1], ["khh", "mdr", "closed"])
    called = set(Report(Store(tmp_path / "second")).calls()["khh"])
    assert called and not called & set(known["khh"][known["mdr"] | known["closed"]])


def test_a_file_that_lost_its_zeros_and_flags_follows_on(antseg, ready, tmp_path):
    store, frame = Store(tmp_path / "home"), book().assign(closed=lambda f: (f.index % 7 == 0).astype(int))
    antseg("run", ready(frame), "--home", store.home, "--period", "2025-01")
    saved = frame.assign(khh=frame["khh"].astype(int)).drop(columns="closed")
    result = antseg("run", ready(saved), "--home", store.home, "--period", "2025-02")
    assert "lost their leading zeros" in result.out
    january, february = (store.customers(run, ["khh", "closed"]) for run in store.runs())
    assert february.equals(january)
