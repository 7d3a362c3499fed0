import io

import openpyxl
import pytest

from dashboards.workbook import write_workbook
from etl.report import Report


@pytest.fixture(scope="session")
def store(quarter):
    """These tests only read, so they need no copy."""
    return quarter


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
