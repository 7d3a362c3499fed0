import io

import openpyxl
import pytest

from dashboards.workbook import write_workbook
from etl.monthly.run import run_months
from etl.report import Report
from etl.simulation import simulate_branch
from etl.store import Store


@pytest.fixture(scope="session")
def store(tmp_path_factory):
    """Three months of a simulated branch."""
    folder = tmp_path_factory.mktemp("workbook")
    simulate_branch(folder / "tables", customers=2000, months=14, seed=3, parquet=True)
    store = Store(folder / "home")
    run_months(str(folder / "tables"), store, period="2025-10..2025-12")
    return store


@pytest.fixture(scope="session")
def report(store):
    return Report(store)


@pytest.fixture(scope="session")
def written():
    """Write a report's workbook, and read it back."""

    def write(report, lang="en", **options):
        file = io.BytesIO()
        write_workbook(report, file, lang, **options)
        return openpyxl.load_workbook(file)

    return write


@pytest.fixture(scope="session")
def book(written, report):
    return written(report)
