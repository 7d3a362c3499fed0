"""The product, run on a simulated branch, finds what was planted."""

import numpy as np
import pytest

from etl.monthly.run import run_months
from etl.report import Report
from etl.simulation import ABSENT, simulate_branch
from etl.store import Store
from segmentation.metrics import matched_f
from segmentation.status import CLOSED

pytestmark = pytest.mark.large

SAME = {"ahead": "key", "behind": "at_risk"}


@pytest.fixture(scope="module", params=[0, 1])
def months(request, tmp_path_factory):
    """The simulation, and the report of each of its last three snapshots."""
    folder = tmp_path_factory.mktemp("pipeline")
    made = simulate_branch(folder / "tables", months=14, seed=request.param, parquet=True)
    store = Store(folder / "home")
    run_months(made.target, store, period="2025-10..2025-12")
    return made, {snapshot: Report(store, made.periods[snapshot - 1]) for snapshot in (12, 13, 14)}


def test_the_reconciliation_finds_nothing(months):
    assert {check.status for report in months[1].values() for check in report.checks} == {"ok"}


def test_every_month_has_the_five_types_of_the_thesis(months):
    made, reports = months
    for snapshot, report in reports.items():
        customers = report.customers(["khh", "segment"])
        planted = made.types[snapshot, np.searchsorted(made.khh, customers["khh"])]
        assert ((planted == ABSENT) == (customers["segment"] == CLOSED)).all()
        placed = customers["segment"].isin(report.model.numbers)
        assert matched_f(planted[placed], customers["segment"][placed]) > 0.85
        types = {SAME.get(identity.type, identity.type) for identity in report.segments.values()}
        assert types == {"key", "at_risk", "saver", "retail", "inactive", "new", "closed"}


def test_every_call_list_has_something_true_to_find(months):
    made, reports = months
    assert reports[14].call_totals()["customers"].min() > 0
    calls = reports[14].calls()
    moving_out = calls["khh"][calls["call_reason"].isin(["money_out", "securities_out"])]
    assert made.winding_down[12:, np.searchsorted(made.khh, moving_out)].any(axis=0).mean() > 0.5
