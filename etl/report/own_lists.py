"""The customers on the analyst's own lists, and on the list of those whom the tiers underrate."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from etl.report.customers import page
from etl.report.report import Report
from segmentation.describe.profiles import exact_sum
from segmentation.lists import check_lists, column_of, members, membership
from segmentation.settings import Condition, ListSettings
from segmentation.status import CLOSED
from segmentation.text import Text, UserError

NO_LIST = Text(
    "本月没有名为“{name}”的名单。现有：{known}。", "This month has no list '{name}'. It has: {known}."
)


def fields(report: Report) -> dict[str, Sequence[object] | None]:
    """What conditions may use, each with its values where only those can occur."""
    found = report.own.fields(number for number in report.segments if number != CLOSED)
    forecast = () if report.run.month.calls else ("leave_risk", "next_revenue")  # which format 1 lacks
    return {name: values for name, values in found.items() if name not in (*report.personal, *forecast)}


def listing(
    report: Report, name: str, rows: slice = slice(None), names: bool = False
) -> tuple[pd.DataFrame, int]:
    """As `find_customers` gives them, the most valuable first."""
    return _by_value(report, _stored(report, name), rows, names)


def preview(
    report: Report, name: str, where: list[Condition], rows: slice, names: bool
) -> tuple[pd.DataFrame, int]:
    """The same for a list that is not saved."""
    check_lists({name: ListSettings(where=where)}, fields(report))
    columns = dict.fromkeys(["segment", *(column_of(field) for field, _, _ in where)])
    return _by_value(report, members(name, where, report.store.customers(report.run, columns)), rows, names)


def underrated(report: Report, rows: slice = slice(None), names: bool = False) -> tuple[pd.DataFrame, int]:
    """The same, with tier_by_revenue."""
    deserved = report.store.customers(report.run, ["tier_by_revenue"])["tier_by_revenue"]
    found, count = _by_value(report, deserved.ne("").to_numpy(), rows, names)
    return found.assign(tier_by_revenue=deserved[found.index].astype(str)), count


def totals(report: Report) -> pd.DataFrame:
    """For each list: customers, assets and value; and how many were not on it last month, if it is known."""
    rows, before = {}, report.previous
    for name, own in report.own.lists.items():
        found = report.customers(["zczz2", _value(report)], where=_stored(report, name))
        fresh = np.nan
        if before and name in before.month.own.lists and before.month.own.lists[name].where == own.where:
            was_on = np.append(report.store.customers(before, [membership(name)]).iloc[:, 0], False)
            fresh = (~was_on[report.store.earlier_rows(before, report.run)[found.index]]).sum()
        rows[name] = (len(found), fresh, *(exact_sum(found[column]) for column in found))
    return pd.DataFrame(rows.values(), list(rows), ["customers", "fresh", "assets", report.value])


def _stored(report: Report, name: str) -> np.ndarray:
    if name not in report.own.lists:
        raise UserError(NO_LIST.format(name=name, known=", ".join(report.own.lists) or "-"))
    return np.asarray(report.store.customers(report.run, [membership(name)]).iloc[:, 0])


def _value(report: Report) -> str:
    return "revenue" if report.own.has_revenue else "jjgx"


def _by_value(report: Report, where: np.ndarray, rows: slice, names: bool) -> tuple[pd.DataFrame, int]:
    return page(
        report, report.run, report.customers([_value(report)], where=where).iloc[:, 0], True, rows, names
    )
