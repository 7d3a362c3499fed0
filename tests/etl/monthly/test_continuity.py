"""A month follows on from the stored ones: the same customers, and the same people left in peace."""

import shutil
from types import SimpleNamespace

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from etl.khxfzl import Khxfzl
from etl.monthly.continuity import continued
from etl.monthly.run import run_months
from etl.periods import UNDATED
from segmentation.text import UserError

pytestmark = pytest.mark.large


def customers(numbers, **flags):
    khh = pd.Series(sorted(numbers.split()), dtype=str)
    return pd.DataFrame(
        {"khh": khh, "was": khh} | {f: khh.isin(flags.get(f, "").split()) for f in ("mdr", "closed")}
    )


def following(stored, new, period="2025-06", lists=()):
    """`stored` has the customers of each month, all from ready files."""
    runs = {month: SimpleNamespace(period=month, id=0, window=None) for month in stored}
    store = SimpleNamespace(months=lambda: runs, customers=lambda run, columns: stored[run.period][columns])
    return continued(Khxfzl(new, None, None, [], "new.csv", listed_flags=lists), store, period)


@pytest.mark.parametrize(
    ("before", "now", "restored"),
    [
        ("001 002 010 100", "1 10 100 7", "001 007 010 100"),
        ("001 002 010", "001 2 10", "001 002 010"),
        ("001 A02 12345", "1 A02 12345 23456 B", "001 12345 23456 A02 B"),
        ("01 0002", "1 2", "0002 01"),
        ("1 2 10", "1 10 11 3", "1 10 11 3"),
        ("001 1 2", "001 1 3", "001 1 3"),
    ],
)
def test_zeros_are_restored_when_there_is_one_reading(before, now, restored):
    month = following({"2025-05": customers(before)}, customers(now))
    assert month.customers["khh"].tolist() == restored.split()
    assert len(month.checks) == (sorted(now.split()) != restored.split())


@pytest.mark.parametrize(
    ("before", "now", "message"),
    [
        ("01 001 002", "1 2", "who 1 is"),
        ("01 0002", "1 2 3", "who 3 is"),
        ("001 002", "1 2 002", "who 002 is"),
        ("1 2 100", "001 002 100", "customer_digits = 3"),
    ],
)
def test_otherwise_the_run_stops(before, now, message):
    with pytest.raises(UserError, match=message):
        following({"2025-05": customers(before)}, customers(now))


def test_a_month_that_lost_its_zeros_can_be_run_again_with_them():
    stored = {"2025-05": customers("1 2"), "2025-06": customers("1 2")}
    assert following(stored, customers("01 02"), "2025-05").customers["khh"].tolist() == ["01", "02"]


@given(st.sets(st.integers(2, 9999)), st.sets(st.integers(2, 9999)))
def test_a_file_saved_by_excel_gives_the_customers_of_the_clean_one(before, now):
    def written(numbers, digits):
        return customers(" ".join(str(number).zfill(digits) for number in {1, *numbers}))

    month = following({"2025-05": written(before, 4)}, written(now, 0)).customers
    assert month["khh"].tolist() == written(now, 4)["khh"].tolist()
    assert (month["khh"].astype(int) == month["was"].astype(int)).all()


@pytest.mark.parametrize("period", ["2025-05", "2025-06", UNDATED])
def test_a_file_without_flags_keeps_each_customers_latest(period):
    stored = {
        "2025-03": customers("01 02 03 04", mdr="01 02", closed="04"),
        "2025-04": customers("02 03 04", mdr="03"),
        "2025-05": customers("02 03 04"),
    }
    month = following(stored, customers("1 2 3 4 5"), period).customers.set_index("khh")
    assert (list(month.index[month.mdr]), list(month.index[month.closed])) == (["01", "03"], ["04"])


def test_a_file_with_flags_decides_for_itself():
    month = following({"2025-05": customers("1 2", mdr="1")}, customers("1 2", mdr="2")).customers
    assert month["mdr"].tolist() == [False, True]


@pytest.mark.parametrize(
    ("lists", "kept"), [((), True), (({"mdr"},), False), (({"closed"},), True), (({"mdr"}, set()), True)]
)
def test_ledgers_keep_the_flags_unless_every_customer_list_has_their_column(lists, kept):
    month = following({"2025-05": customers("1", mdr="1")}, customers("1"), lists=lists)
    assert month.customers["mdr"].tolist() == [kept]


@pytest.mark.parametrize(("column", "flag", "cleared"), [("mdr", "mdr", "0"), ("xhrq", "closed", "")])
def test_a_list_without_a_flags_column_keeps_the_stored_flags(store, branch, tmp_path, column, flag, cleared):
    def flagged(change):
        if change:
            change(people).to_csv(source / "khjbzl.csv", index=False)
        else:
            (source / "khjbzl.csv").unlink()
        month = store.customers(run_months(str(source), store)[-1])
        return month["khh"][month[flag] & month["khh"].isin(stored["khh"])].tolist()

    source = shutil.copytree(branch, tmp_path / "exports")
    people = pd.read_csv(source / "khjbzl.csv", dtype=str)
    stored = store.customers(store.months()["2025-12"])
    known = stored.query(flag)["khh"].tolist()
    assert known
    assert flagged(lambda people: people.drop(columns=column)) == known
    assert flagged(None) == known  # the stored list, which lacks the column too
    assert flagged(lambda people: people.assign(**{column: cleared})) == []
