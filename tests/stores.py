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


OWN_SETTINGS = """
[extra.age]
column = "nl"
[extra.risk]
column = "fxdj"
[extra.phone]
column = "sjh"
[tiers]
basic = 0
silver = 50000
gold = 500000
[lists."<b>idle</b>"]
where = [["age", ">=", 50], ["tier", "in", ["silver", "gold"]], ["recency", ">", 10]]
calls = true
action = "=Offer a fund"
"""


@pytest.fixture(scope="session")
def firm(tmp_path_factory):
    """The files of a simulated branch with other revenue, products and extra columns."""
    folder = tmp_path_factory.mktemp("simulated") / "firm"
    simulate_branch(str(folder), customers=1500, months=14, seed=2, activity=0.5, products=True)
    return folder


@pytest.fixture(scope="session")
def firms_months(firm, tmp_path_factory):
    """A home with its last two months, and OWN_SETTINGS, to be read only."""
    store = Store(tmp_path_factory.mktemp("firms_months"))
    (store.home / "settings.toml").write_text(OWN_SETTINGS)
    run_months(str(firm), store, period="2025-11..2025-12")
    return store


@pytest.fixture
def firms_store(firms_months, tmp_path):
    """A copy of it that a test may change."""
    return Store(shutil.copytree(firms_months.home, tmp_path / "home"))
