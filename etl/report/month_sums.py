"""The sums of a report's months, within its filters."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from etl.history import History, HistoryMonth
from etl.report import months
from etl.report.months import EVENTS, SUMMED, Accounts
from segmentation.describe.profiles import exact_sum, ratio

if TYPE_CHECKING:
    from etl.report.report import Report

MONTHS = 13  # back to the same month of last year
PER_DAY = ("commission", "turnover", "trades", "net_new_money", "opened", "closed")


class MonthSums:
    def __init__(self, report: Report, history: History | None) -> None:
        self.report, self._history = report, history
        self._months = history.months if history else {}
        self._sums: dict[str, dict[str, float]] = {}
        self._events: dict[tuple[Accounts, str], pd.Series] = {}

    @cached_property
    def known(self) -> dict[str, Accounts | None]:
        """The months that have figures. The newest run that has all of a month's accounts says which of them
        are within the filters; without one, there is only the whole book's total.
        """
        runs = [Accounts(self.report.store, run) for run in reversed(self.report.history)]
        recent = [(key, month) for key, month in self._months.items() if month.has_flows][-MONTHS:]
        found = {key: next((run for run in runs if run.cover(month)), None) for key, month in recent}
        return {key: run for key, run in found.items() if run or not self.report.filters.active}

    def figures_of(self, keys: Sequence[str]) -> dict[str, float]:
        self.read(keys)
        sums = {
            name: round(sum(float(self._sums[key][name]) for key in keys), 2) for name in self._sums[keys[0]]
        }
        sums["net_new_money"] = round(sums["deposits"] - sums["withdrawals"] + sums["moved"], 2)
        if not self.report.own.has_revenue:
            sums["other_revenue"] = np.nan
        sums["revenue"] = round(sums["commission"] + sums["other_revenue"], 2)
        sums["rate"] = float(ratio(sums["commission"], sums["turnover"]))
        return sums | {f"{name}_per_day": float(ratio(sums[name], sums["trading_days"])) for name in PER_DAY}

    def read(self, keys: Sequence[str]) -> None:
        """Under a filter each month is a file to read, so two are read at once."""
        if new := [key for key in keys if key not in self._sums]:
            with ThreadPoolExecutor(2) as readers:
                found = readers.map(
                    self._month_sums, [self._months[k] for k in new], [self.known[k] for k in new]
                )
                self._sums |= dict(zip(new, found, strict=True))

    def _month_sums(self, month: HistoryMonth, accounts: Accounts | None) -> dict[str, float]:
        sums, filters = month.totals.model_dump(), self.report.filters
        if filters.active:
            assert self._history and accounts
            cells = filters.keep(months.cell_sums(accounts, self._history.folder, month, filters.keys()))
            sums = {name: exact_sum(cells[name]) for name in SUMMED}
        for event in EVENTS:
            sums[event] = np.nan
            if accounts and months.knows(accounts, event):
                sums[event] = months.within(self.event_days(accounts, event), month).sum()
        sums["turnover"] = sums["turnover"] if month.has_turnover else np.nan
        return sums | {"trading_days": month.trading_days}

    def event_days(self, accounts: Accounts, event: str) -> pd.Series:
        """Those within the filters."""
        if (accounts, event) not in self._events:
            days, filters = months.event_days(accounts, event), self.report.filters
            if filters.active:
                days = days.loc[filters.keep(accounts.read(*filters.active).loc[days.index]).index]
            self._events[accounts, event] = days
        return self._events[accounts, event]
