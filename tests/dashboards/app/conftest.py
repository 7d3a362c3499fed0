import shutil

import pandas as pd
import pytest

from etl.monthly.run import run_months
from etl.report import Report
from etl.simulation import simulate_branch
from etl.store import Store
from support import browser as browsers


@pytest.fixture(scope="session")
def ledgers(tmp_path_factory):
    """A simulated branch in which every customer's name can be told from any other text."""
    folder = tmp_path_factory.mktemp("ledgers")
    simulate_branch(str(folder), customers=700, months=14, activity=0.3)
    people = pd.read_csv(folder / "khjbzl.csv", dtype=str, keep_default_na=False)
    people.assign(khxm="Zsecret" + people["khh"]).to_csv(folder / "khjbzl.csv", index=False)
    return folder


@pytest.fixture(scope="session")
def home(tmp_path_factory, ledgers):
    """Three stored months. Tests that change anything use `own_home`."""
    store = Store(tmp_path_factory.mktemp("home"))
    run_months(str(ledgers), store, period="2025-10..2025-12")
    return store.home


@pytest.fixture
def own_home(home, tmp_path):
    return shutil.copytree(home, tmp_path / "看板 home", ignore=shutil.ignore_patterns("dashboard.db"))


@pytest.fixture(scope="session")
def report(home):
    return Report(Store(home))


@pytest.fixture(scope="session")
def book(report):
    """The latest month's customers, from which tests work out figures for themselves."""
    return report.store.customers(report.run)


@pytest.fixture(scope="module")
def browser(missing):
    if not browsers.chromium_path():
        missing("Chromium is not installed")
    with browsers.chromium() as launched:
        yield launched
