import shutil

import pytest

from etl.monthly.run import run_months
from etl.simulation import simulate_branch
from etl.store import Store
from tests.books import book


@pytest.fixture(scope="session")
def branch(tmp_path_factory):
    """The files of a simulated branch, with snapshots from 2024-09 to 2025-12."""
    folder = tmp_path_factory.mktemp("simulated") / "branch"
    simulate_branch(str(folder), customers=2000, months=15, seed=1)
    return folder


@pytest.fixture(scope="session")
def quarter(branch, tmp_path_factory):
    """A home with that branch's last three months, to be read only."""
    store = Store(tmp_path_factory.mktemp("quarter"))
    run_months(str(branch), store, period="2025-10..2025-12")
    return store


@pytest.fixture
def store(quarter, tmp_path):
    """A copy of it that a test may change."""
    return Store(shutil.copytree(quarter.home, tmp_path / "home"))


@pytest.fixture
def ready(tmp_path):
    """Write a khxfzl table to a file and return its path."""

    def write(frame=None, name="khxfzl.csv"):
        (book() if frame is None else frame).to_csv(tmp_path / name, index=False)
        return tmp_path / name

    return write
