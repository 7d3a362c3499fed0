"""What happened in a report's own month, and why."""

from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from etl.history import HistoryMonth
from etl.report import months
from etl.report.findings import Finding, findings
from etl.report.gaps import gaps
from etl.report.month_sums import MonthSums
from etl.report.months import EVENTS, SUMMED, Accounts
from etl.report.spans import Span, label, spans
from etl.store import Run
from segmentation.describe import bridges, peers
from segmentation.describe.movement import OUTSIDE
from segmentation.describe.profiles import WHOLE_BOOK, ratio, totals
from segmentation.status import CLOSED, counted
from segmentation.text import Text

if TYPE_CHECKING:
    from etl.report.report import Report

WHO = ("khh", "khxm", "status", "yyb", "khjl", "segment")
MOVED = {
    "assets": ["assets_before", "assets", "net_new_money"],
    "commission": ["commission_before", "commission"],
}


class Review:
    """`Report.review`. What the source cannot give is None or NaN, and `gaps` says what would supply it.

    Under a filter, every month's figures are those of the customers who are within it now.
    """

    def __init__(self, report: Report) -> None:
        self.report = report
        self._history = report.store.history(report.run)
        self.history: dict[str, HistoryMonth] = self._history.months if self._history else {}
        self._now = Accounts(report.store, report.run)
        self._sums = MonthSums(report, self._history)
        self._columns: dict[str, dict[str, float]] = {}
        self._units: dict[str, pd.DataFrame] = {}

    @cached_property
    def gaps(self) -> dict[str, Text]:
        return gaps(self)

    def findings(self, names: bool = False) -> list[Finding]:
        return findings(self, names)

    def knows(self, event: str) -> bool:
        """Whether the source dates the accounts that are `opened`, or `closed`."""
        return months.knows(self._now, event)

    @cached_property
    def spans(self) -> dict[str, Span]:
        """Those of month, previous, last_year and year_to_date for which there are figures."""
        found = {name: s for name, s in spans(self.history).items() if set(s.months) <= set(self._sums.known)}
        return found if "month" in found and self._now.cover(self._own) else {}

    @cached_property
    def by_month(self) -> pd.DataFrame:
        """The rows of `figures` as columns, for each of up to thirteen months."""
        self._sums.read(keys := list(self._sums.known))
        return pd.DataFrame([self._sums.figures_of([key]) for key in keys], keys)

    @cached_property
    def figures(self) -> pd.DataFrame | None:
        """A column for each of `spans`. Rows: SUMMED, revenue, net_new_money, opened, closed, trading_days,
        rate, and the `_per_day` of each of `month_sums.PER_DAY`.
        """
        return pd.DataFrame({name: self.of(name) for name in self.spans}) if self.spans else None

    def of(self, span: str) -> dict[str, float]:
        """One column of `figures`. Under a filter it reads only its own months."""
        if span not in self._columns:
            self._columns[span] = self._sums.figures_of(self.spans[span].months)
        return self._columns[span]

    def growth(self, figure: str, since: str = "previous") -> float:
        """The month's figure over that of the span `since`, less 1."""
        if since not in self.spans:
            return np.nan
        return float(ratio(self.of("month")[figure], self.of(since)[figure])) - 1

    @cached_property
    def asset_bridge(self) -> pd.Series | None:
        """See `bridges.asset_bridge`. The step `reassigned` is there only if it is not 0."""
        if "assets_before" not in self._accounts:
            return None
        change, reported = self.report.change, None
        if self._last_run and change is not None:
            reported = self.report.table.loc[WHOLE_BOOK, "assets"] - change.loc[WHOLE_BOOK, "assets"]
        steps = bridges.asset_bridge(self._accounts, reported)
        unknown = [event for event in EVENTS if not self.knows(event)]
        return steps.drop(unknown if steps["reassigned"] else [*unknown, "reassigned"])

    def commission_bridge(self, since: str = "previous") -> pd.Series | None:
        """From the span `since`, which is previous or last_year: see `bridges.commission_bridge`."""
        if since not in self.spans:
            return None
        return bridges.commission_bridge(self.of(since), self.of("month"))

    @cached_property
    def segment_commission(self) -> pd.DataFrame | None:
        """For each row of the report's table: the month's own commission, its share and, if last month has
        a run, its growth.
        """
        if not self.spans:
            return None
        sums = totals(self._accounts["segment"].to_numpy(), self._accounts["commission"], CLOSED + 1)
        sums[WHOLE_BOOK] = sums.sum().round(2)
        rows = self.report.table.index
        paid = pd.DataFrame({"commission": sums[rows], "share": ratio(sums[rows], sums[WHOLE_BOOK])}, rows)
        if (split := self.segment_changes.get("commission")) is not None:
            paid["growth"] = (
                ratio(sums[rows], split["before"][rows].drop(CLOSED, errors="ignore").reindex(rows)) - 1
            )
        return paid

    @cached_property
    def segment_changes(self) -> dict[str, pd.DataFrame]:
        """Of assets since `report.previous`, and of the month's commission: see `bridges.split_change`."""
        report, flows = self.report, self.flows
        if flows is None or report.previous is None:
            return {}
        numbers = sorted({*report.segments, *report.segments_of(report.previous)})
        # A flow has closed accounts OUTSIDE, where nobody else has any assets.
        source, target = (flows[end].replace(OUTSIDE, CLOSED).to_numpy() for end in ("source", "target"))
        amounts = flows["assets_before"], flows["assets_after"]
        changes = {"assets": bridges.split_change(source, target, *amounts, numbers)}
        if self._last_run and "commission_before" in (accounts := self._accounts):
            now = accounts["segment"].to_numpy()
            earlier = self._earlier("segment", OUTSIDE)
            paid = accounts["commission_before"], accounts["commission"]
            then = np.where((earlier == OUTSIDE) & (paid[0] != 0), now, earlier)
            changes["commission"] = bridges.split_change(then, now, *paid, numbers)
        return changes

    @cached_property
    def flows(self) -> pd.DataFrame | None:
        return self.report.movement()

    def movers(
        self, measure: str, by: str = "khh", count: int = 5, names: bool = False
    ) -> pd.DataFrame | None:
        """The `count` largest falls and rises in the month's assets or commission, by rising `change`.

        `by` is khh for customers, yyb for branches or khjl for account managers.
        """
        if f"{measure}_before" not in self._accounts:
            return None
        rows = self._accounts if by == "khh" else self.units(by)
        assert rows is not None
        change = (rows[measure] - rows[f"{measure}_before"]).round(2)
        chosen = _extremes(change, count)
        if by == "khh":
            return self._named(rows.loc[chosen, MOVED[measure]].assign(change=change[chosen]), names)
        return rows.loc[chosen, [*_unit_keys(by), *MOVED[measure]]].assign(change=change[chosen])

    def units(self, by: str) -> pd.DataFrame | None:
        """The month of each branch (yyb) or manager (khjl): those of the columns of MOVED that are known."""
        if self.spans and by not in self._units:
            group, units = self._groups(by)
            columns = [name for names in MOVED.values() for name in names if name in self._accounts]
            self._units[by] = units.assign(
                **{c: totals(group, self._accounts[c], len(units)) for c in columns}
            )
        return self._units.get(by)

    def largest_outflow(
        self, share: float, names: bool = False, still_here: bool = False
    ) -> pd.Series | None:
        """The customer who took out most, net, of those who took out at least this share of their assets."""
        if "assets_before" not in (accounts := self._accounts):
            return None
        out = accounts.loc[accounts["net_new_money"].to_numpy() < 0, ["segment", *MOVED["assets"]]]
        taken = -out["net_new_money"]
        taken = taken[(taken >= share * out["assets_before"]) & (counted(out["segment"]) | (not still_here))]
        if taken.empty:
            return None
        return self._named(out.loc[[taken.idxmax()], MOVED["assets"]], names).iloc[0]

    def against_mix(self, by: str) -> pd.DataFrame:
        """Branches (yyb) or managers (khjl) over the run's window, by rising gap: see `peers.against_mix`.

        Each also has its customers, its net_new_money, and the accounts that it `lost`.
        """
        group, units = self._groups(by)
        rows, size = self.report.customers(["segment", "jjgx", "cqce", "zqce"]), len(units)
        segment = rows["segment"].to_numpy().astype(np.intp)
        lost = np.full(size, np.nan)
        if self.knows("closed"):
            closures = months.event_days(self._now, "closed")
            closures = closures[closures <= pd.Timestamp(self._own.closing)]
            lost = np.bincount(group, self._marked(closures.index), size)
        table = units.assign(
            customers=np.bincount(group[counted(segment)], minlength=size),
            **peers.against_mix(group, segment, rows["jjgx"].to_numpy(), size),
            net_new_money=totals(group, rows["cqce"] + rows["zqce"], size),
            lost=lost,
        )
        return table.sort_values("gap", kind="stable", ignore_index=True)

    @property
    def rates(self) -> pd.DataFrame | None:
        """The month's commission rate by segment and band of turnover: see `peers.peer_rates`."""
        return self._rates[0] if self._rates else None

    def unusual_rates(self, count: int = 10, names: bool = False) -> pd.DataFrame | None:
        """Of those far from their peers' rate, the `count` on each side for whom it makes most difference."""
        if not self._rates:
            return None
        far = self._rates[1].drop(columns="segment")
        return self._named(far.loc[_extremes(far["difference"], count)], names)

    @cached_property
    def cohorts(self) -> pd.DataFrame | None:
        """For each month of the window, the accounts `opened` in it, and how many of them are still_here,
        are funded, have ever traded, and are trading in this month; and their assets.
        """
        if not self.spans or not self.knows("opened"):
            return None
        days = self._sums.event_days(self._now, "opened")
        new = self.report.customers(["closed", "zczz2", "jycs"]).loc[days.index]
        counts = {
            "opened": np.ones(len(new)),
            "still_here": ~new["closed"],
            "funded": ~new["closed"] & (new["zczz2"] > 0),
            "traded": new["jycs"] > 0,
            "trading": self._accounts["trades"][days.index] > 0,
            "assets": new["zczz2"],
        }
        if not (self.knows("closed") or new["closed"].any()):
            del counts["still_here"]
        values = np.column_stack(list(counts.values()))
        sums = {
            key: values[months.within(days, month)].sum(axis=0).round(2)
            for key, month in self.history.items()
            if month.has_flows and self._now.cover(month)
        }
        return pd.DataFrame(sums.values(), list(sums), list(counts))

    def label(self, month: str) -> Text:
        return label(self.history, [month])

    @property
    def _own(self) -> HistoryMonth:
        return self.history[self.report.run.period]

    @cached_property
    def _last_run(self) -> Run | None:
        """The run that ended where this month begins."""
        run = self.report.previous
        return run if self.spans and run and run.window and run.window.closing == self._own.opening else None

    @cached_property
    def _segments(self) -> pd.Series:
        """Of the accounts within the filters, by their row in the run."""
        return self.report.customers(["segment"])["segment"]

    @cached_property
    def _accounts(self) -> pd.DataFrame:
        """The month of each account within the filters, with its assets and commission `_before` if known."""
        if not self.spans:
            return pd.DataFrame()
        now = self._amounts(self._own, SUMMED)
        accounts = {
            "segment": self._segments.to_numpy().astype(np.intp),
            **now,
            "net_new_money": (now["deposits"] - now["withdrawals"] + now["moved"]).round(2),
            "assets": self.report.customers(["zczz2"])["zczz2"].to_numpy(),
        }
        for event in EVENTS:
            days = months.event_days(self._now, event)
            accounts[event] = self._marked(days.index[months.within(days, self._own)])
        *_, earlier, _ = self.history.values()
        # Last month's run, where there is one, so that the bridge starts at the very total that it gave.
        if self._last_run:
            accounts["assets_before"] = self._earlier("zczz2", 0.0)
        elif earlier.has_assets:
            accounts["assets_before"] = self._amounts(earlier, ("assets",))["assets"]
        if "previous" in self.spans and self._now.cover(earlier):
            accounts["commission_before"] = self._amounts(earlier, ("commission",))["commission"]
        return pd.DataFrame(accounts, self._segments.index, copy=False)

    def _amounts(self, month: HistoryMonth, columns: tuple[str, ...]) -> dict[str, np.ndarray]:
        assert self._history
        everyone = months.amounts(self._now, self._history.folder, month, columns)
        return {column: self._within(everyone[column].to_numpy()) for column in columns}

    def _earlier(self, column: str, absent: float) -> np.ndarray:
        assert self._last_run
        store = self.report.store
        rows = self._within(store.earlier_rows(self._last_run, self.report.run))
        return np.append(store.customers(self._last_run, [column])[column], absent)[rows]

    def _within(self, everyone: np.ndarray) -> np.ndarray:
        return everyone[self._segments.index] if self.report.filters.active else everyone

    def _mask(self, rows: Iterable[int]) -> np.ndarray:
        mask = np.zeros(self.report.run.month.accounts, bool)
        mask[np.asarray(rows, np.intp)] = True
        return mask

    def _marked(self, rows: Iterable[int]) -> np.ndarray:
        return self._within(self._mask(rows))

    def _named(self, rows: pd.DataFrame, names: bool) -> pd.DataFrame:
        who = self.report.customers(WHO, where=self._mask(rows.index), names=names)
        return who.loc[rows.index].join(rows)

    def _groups(self, by: str) -> tuple[np.ndarray, pd.DataFrame]:
        """Each account's row among the branches or managers within the filters, and those."""
        group, units = months.groups(self._now, _unit_keys(by))
        if not self.report.filters.active:
            return group, units
        group = self._within(group)
        present = np.bincount(group, minlength=len(units)) > 0
        return (present.cumsum() - 1)[group], units[present].reset_index(drop=True)

    @cached_property
    def _rates(self) -> tuple[pd.DataFrame, pd.DataFrame] | None:
        if not self.spans or not self._own.has_turnover:
            return None
        accounts = self._accounts[["segment", "trades", "turnover", "commission"]]
        return peers.peer_rates(accounts[(accounts["turnover"] > 0) & counted(accounts["segment"])])


def _unit_keys(by: str) -> tuple[str, ...]:
    """Two branches may each have a manager of one name."""
    return (by, "yyb") if by == "khjl" else (by,)


def _extremes(values: pd.Series, count: int) -> pd.Index:
    """The labels of the `count` lowest below zero and the `count` highest above it, by rising value."""
    numbers = values.to_numpy()
    low, high = 0, 0
    if len(numbers) > 2 * count:  # sorting a million would take longer than all the rest
        low, high = np.partition(numbers, [count - 1, -count])[[count - 1, -count]]
    falls = values[(numbers < 0) & (numbers <= low)].sort_values(kind="stable").head(count)
    rises = values[(numbers > 0) & (numbers >= high)].sort_values(kind="stable").tail(count)
    return falls.index.append(rises.index)
