"""Hands a window's stored months to `segmentation.results`."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from etl.history import History
from etl.khxfzl import COLUMNS, Khxfzl
from etl.store import Run, Store
from etl.store.records import years
from segmentation.matching import Finder, positions
from segmentation.results import RESULT_COLUMNS, Month, with_assumed_results, with_results, with_tenure

_COLUMNS = ["khh", "assets", "holdings", "deposits", "withdrawals", "moved"]


def measured(khxfzl: Khxfzl) -> Khxfzl:
    """With those of RESULT_COLUMNS that the source can give. Segmenting assumes the rest."""
    customers, window, history = khxfzl.customers, khxfzl.window, khxfzl.history
    if window is None or "khrq" not in customers or "years_open" in customers:
        return khxfzl
    customers = with_tenure(customers, window.opening, window.closing, years(window))
    if history is None:
        return replace(khxfzl, customers=customers)
    months = [
        key for key, month in history.months.items() if window.opening <= month.closing <= window.closing
    ]
    ends = [history.months[key].closing for key in months if history.months[key].has_assets]
    # A window that the user chose may begin or end in the middle of a month.
    if ends and (ends[0], ends[-1]) == (window.opening, window.closing):
        customers = with_results(customers, _read(history, months, customers["khh"]), window.closing)
    return replace(khxfzl, customers=customers)


def as_in_run(customers: pd.DataFrame, store: Store, run: Run, window_years: float) -> pd.DataFrame:
    """Customers to classify, with their results in the market of `run`.

    One who is in that run with the same figures gets what its months showed, and so the same segment.
    """
    customers = with_assumed_results(customers, window_years, run.month.market)
    if run.month.market is None:  # format 1
        return customers
    figures, known = list(COLUMNS[1:8]), [*RESULT_COLUMNS, "zqce", "closed"]
    stored = store.customers(run, ["khh", *figures, *known])
    at = positions(customers["khh"], stored["khh"])
    twins = stored.take(at)
    same = (at >= 0) & (twins[figures].to_numpy() == customers[figures].to_numpy()).all(axis=1)
    given = {column: customers.get(column, stored[column].dtype.type(0)) for column in known}
    taken = {column: np.where(same, twins[column], own) for column, own in given.items()}
    return customers.assign(**taken | {"closed": taken["closed"] | given["closed"]})


def _read(history: History, months: list[str], numbers: pd.Series) -> Iterator[Month]:
    finder = Finder(numbers)
    for key in months:
        month, rows = history.months[key], history.read(key, _COLUMNS)
        at = finder.positions(rows["khh"])
        figures = np.zeros((3, len(numbers) + 1))  # the last place is for -1, a customer who has gone
        flows = (rows["deposits"] - rows["withdrawals"] + rows["moved"]).fillna(0)
        for own, column in zip(figures, (flows, rows["assets"], rows["holdings"]), strict=True):
            own[at] = column.to_numpy()
        brought_in, assets, holdings = figures[:, :-1]
        yield Month(month.closing, brought_in, *((assets, holdings) if month.has_assets else (None, None)))
