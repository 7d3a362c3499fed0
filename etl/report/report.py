"""Every figure about one month. The terminal, the workbook and the dashboard all show this object."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import takewhile

import numpy as np
import pandas as pd

from etl.khxfzl import Check
from etl.periods import UNDATED, parse_period
from etl.report import calls
from etl.report.contact import statuses
from etl.report.filters import COLUMN_OF, NO_FILTER, Filters, Rights, check, column_of, masked, offered
from etl.report.review import Review
from etl.store import Run, Store
from etl.store.edits import edited
from segmentation.describe import explanation, movement
from segmentation.describe.naming import Identity
from segmentation.describe.profiles import WHOLE_BOOK, measures, profile, ratio
from segmentation.model import Model
from segmentation.revenue import about_revenue
from segmentation.service.backtest import Backtest
from segmentation.service.reasons import LISTS
from segmentation.status import counted
from segmentation.text import Text, UserError

MEASURES = ["customers", "assets", "commission"]
NO_RUNS = Text(
    "{home} 中还没有任何运行。请先执行 antseg run，或用 --home 指定正确的文件夹。",
    "There are no runs in {home} yet. Use `antseg run` first, or give the right folder with --home.",
)


class Report:
    """A month's current run, or with `run` a past one as it stood, seen through `filters`.

    Nothing that it returns names a customer outside the filters or beyond the reader's `rights`, and names
    are masked unless asked for. A filter's value that the month lacks is refused. Figures are worked out
    when first used.
    """

    def __init__(
        self,
        store: Store,
        period: str | None = None,
        *,
        run: int | None = None,
        filters: Filters | None = None,
        rights: Rights | None = None,
    ) -> None:
        self.store, self.rights = store, rights or Rights()
        self.filters = self.rights.limit(filters or Filters())
        self.months = store.months(as_of=run)
        self.run = _choose(store, self.months, period, run)
        self._edits = store.edits(as_of=run)
        self._statuses: dict[int, pd.DataFrame] = {}
        self.own = self.run.month.own
        # A column that has since been marked personal is so in every month.
        self.personal = self.own.personal | store.runs()[-1].month.own.personal
        self.groups = {name: values for name, values in self.own.groups.items() if name not in self.personal}
        self._require_groups(self.run)
        dated = [r for month, r in self.months.items() if month < self.run.period != UNDATED]
        dated = list(takewhile(self.can_filter, reversed(dated)))[::-1]
        self.previous: Run | None = dated[-1] if dated else None
        self.history: list[Run] = [*dated, self.run]
        self.segments: dict[int, Identity] = self.segments_of(self.run)
        if filters and filters.active:
            check(self._permitted_cells, filters)

    def month(self, period: str) -> Run:
        self._require_groups(run := _month(self.months, period))
        return run

    def can_filter(self, run: Run) -> bool:
        """A month from before a column was declared cannot be seen through it."""
        return all(name in run.month.own.groups and name in self.groups for name, _ in self.filters.own)

    def _require_groups(self, run: Run) -> None:
        if not self.can_filter(run):
            known = [*COLUMN_OF, *(name for name in run.month.own.groups if name in self.groups)]
            field = next(name for name, _ in self.filters.own if name not in known)
            raise UserError(NO_FILTER.format(field=field, known=", ".join(known)))

    def segments_of(self, run: Run) -> dict[int, Identity]:
        """Each segment's name, behaviour and strategy in a month, with the user's edits."""
        return edited(run.month.identities, self._edits)

    @cached_property
    def names(self) -> dict[int, Text]:
        """The name of every segment of any month, retired ones too, as it is or last was."""
        runs = [*self.months.values(), self.run]
        return dict(sorted({n: i.name for run in runs for n, i in self.segments_of(run).items()}.items()))

    @cached_property
    def model(self) -> Model:
        model = self.store.model(self.run.model_id)
        assert model is not None
        return model

    @cached_property
    def checks(self) -> list[Check]:
        """The reconciliation. It lists customers of the whole source, so a filtered report has none."""
        return [] if self.filters.active else self.store.checks(self.run)

    @property
    def source(self) -> str | None:
        """Where the run came from. Like the reconciliation, it is kept from a filtered report."""
        return None if self.filters.active else self.run.source

    def customers(
        self,
        columns: Iterable[str],
        run: Run | None = None,
        where: np.ndarray | None = None,
        *,
        names: bool = False,
    ) -> pd.DataFrame:
        """Columns of the customers within the filters, indexed by their row in the run.

        Beside khh, `status` may be asked for: a key of contact.STATUSES.
        """
        run, columns = run or self.run, list(columns)
        for column, values in self.filters.active.items():
            stored = self.store.customers(run, [column])[column].array
            keep = stored.categories.isin(values)[stored.codes]
            where = keep if where is None else where & keep
        everyone = self.store.customers(run, [column for column in columns if column != "status"])
        found = everyone if where is None else everyone.take(np.flatnonzero(where))
        if "status" in columns:
            found = found.assign(status=self._status(run, found["khh"]))
        return found if self.shows_names(names) else masked(found, self.personal | run.month.own.personal)

    def shows_names(self, asked: bool) -> bool:
        return asked and self.rights.names

    def offered(self, field: str, filters: Filters) -> list[str]:
        """The values that a field of Filters may have in this month, beside the others in `filters`."""
        found = offered(self._permitted_cells(field), filters, field)
        return (
            [value for value in (*self.groups[field], "") if value in found]
            if field in self.groups
            else found
        )

    def choices(self, column: str) -> list[str]:
        """The values of one of FILTER_COLUMNS that occur within the filters."""
        return sorted(self._cells(self.run, column)[column].unique())

    @cached_property
    def table(self) -> pd.DataFrame:
        """The segment table: see `profile`."""
        if not self.filters.active:
            return self.run.month.table
        return profile(
            self.customers(self.run.month.profile_columns), list(self.segments), self.run.month.further
        )

    @cached_property
    def change(self) -> pd.DataFrame | None:
        """For each row of `table`, the change in each of MEASURES since `previous`, and its `_rate`.

        Its commission is one window's less another's. That of the month itself is in `review`.
        """
        if self.previous is None:
            return None
        before = self._measures(self.previous).reindex(self.table.index, fill_value=0)
        change = (self.table[MEASURES] - before).round(2)
        return change.assign(**{f"{name}_rate": ratio(change[name], before[name]) for name in MEASURES})

    @cached_property
    def review(self) -> Review:
        """The month's own figures, why they moved, and who moved them."""
        return Review(self)

    @cached_property
    def trend(self) -> pd.DataFrame:
        """period, segment and MEASURES for each month up to this one. WHOLE_BOOK is among the segments."""
        months = {run.period: self._measures(run) for run in self.history}
        return pd.concat(months, names=["period"]).reset_index()

    def movement(self, since: str | None = None) -> pd.DataFrame | None:
        """The flows (see `movement.flows`) from the month `since`, by default the previous one."""
        start = self.month(since) if since else self.previous
        if start is None:
            return None
        return movement.flows(*self.matched(start, movement.MOVEMENT_COLUMNS))

    def matched(self, start: Run, columns: Sequence[str]) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The `customers` of `start` and of this month, matched for `movement.counterparts`."""
        before, after = (self.customers(columns, run) for run in (start, self.run))
        # The last place is for -1, a customer who was not there.
        within = np.full(start.month.accounts + 1, -1)
        within[before.index] = np.arange(len(before))
        return before, after.assign(earlier_row=within[self.store.earlier_rows(start, self.run)[after.index]])

    def cut(self, column: str) -> pd.DataFrame:
        """One row for each value of one of FILTER_COLUMNS, by falling commission or revenue; or of one of
        `groups`, in their own order.

        Columns: `measures`, the `_share` of each, and under each segment's number its count of customers.
        Managers have a row in each of their branches, which the column yyb names: two may share a name.
        """
        keys = [column, "yyb"] if column == "khjl" else [column]
        stored = column_of(column) if column in self.groups else column
        cells = (
            self._cells(self.run, stored, *keys[1:])
            .rename(columns={stored: column})
            .astype(dict.fromkeys(keys, str))
        )
        sums = cells.groupby(keys)[["customers", "zczz2", "jjgx", *self.measures[3:]]].sum().round(2)
        cut = sums.set_axis(self.measures, axis=1)
        for name in self.measures:
            cut[f"{name}_share"] = ratio(cut[name], self.table.loc[WHOLE_BOOK, name])
        counts = cells.groupby([*keys, "segment"])["customers"].sum().unstack(fill_value=0)
        cut[list(self.segments)] = counts.reindex(cut.index, columns=list(self.segments), fill_value=0)
        if column in self.groups:
            return cut.loc[[value for value in (*self.groups[column], "") if value in cut.index]]
        return cut.reset_index(keys[1:]).sort_values(self.value, ascending=False, kind="stable")

    @property
    def measures(self) -> list[str]:
        """MEASURES, and revenue where there is more of it than commission."""
        return [*MEASURES, *["revenue"] * self.own.has_revenue]

    @property
    def value(self) -> str:
        """The one of `measures` by which a customer's value is judged."""
        return self.measures[-1]

    @cached_property
    def lists(self) -> dict[str, Text]:
        """Those of LISTS that this month or an earlier one could have calls on."""
        has_own = any(run.month.own.has_calls for run in self.history)
        return {key: title for key, title in LISTS.items() if key != "own" or has_own}

    def valued(self, words: Text) -> Text:
        return about_revenue(words, self.own.has_revenue)

    def traits(self, segment: int) -> list[Text]:
        """What sets a segment apart. Its short rule is in `run.month.rules`."""
        if not self.table.loc[segment, "customers"]:
            return []
        return explanation.traits(self.table, segment, self.run.month.standing.get(segment, {}))

    def calls(self, names: bool = False) -> pd.DataFrame:
        """The calls, highest stake first. `list` is a key of LISTS, `call_reason` of REASONS.

        Whoever has since closed their account, or asked not to be called, is left out.
        """
        return calls.current(self, names)

    def call_totals(self) -> pd.DataFrame:
        """customers, assets and call_stake for each of `lists`, then for "all"."""
        return calls.totals(self.calls(), self.lists)

    def contacts(self, names: bool = False) -> pd.DataFrame:
        """What was recorded for this month's lists, newest first. `contact` is a key of RESULTS."""
        return calls.contacts(self, names)

    def call_outcomes(self, names: bool = False) -> pd.DataFrame | None:
        """The previous month's calls, and what became of each: see `outcomes.outcomes`."""
        return calls.last_months(self, names)

    def outcome_totals(self) -> pd.DataFrame | None:
        """Counts by OUTCOMES (rows) and `lists` (columns), each followed by "all"."""
        return (
            None if (outcomes := self.call_outcomes()) is None else calls.outcome_totals(outcomes, self.lists)
        )

    def call_follow_up(self) -> pd.DataFrame:
        """The lists of 1, 3 and 6 `months` ago, by list and group: customers, left, commission's change."""
        return calls.follow_up(self)

    def call_effects(self) -> pd.DataFrame | None:
        """By list and `months` since, `outcomes.effect`. None where nobody was ever held out."""
        return calls.effects(self)

    @property
    def backtest(self) -> Backtest | None:
        """Like the reconciliation, it has the whole book's amounts, so a filtered report has none."""
        facts = self.run.month.calls
        return None if self.filters.active or facts is None else facts.backtest

    def _status(self, run: Run, numbers: pd.Series) -> pd.Series:
        if run.id not in self._statuses:
            self._statuses[run.id] = statuses(self.store, run)
        marked = self._statuses[run.id]
        found = marked["status"].reindex(movement.positions(numbers, marked["khh"]), fill_value="")
        return found.set_axis(numbers.index)

    def _cells(self, run: Run, *columns: str) -> pd.DataFrame:
        cells = self.filters.keep(self.store.cells(run, self.filters.keys(*columns)))
        return cells.assign(customers=cells["customers"] * counted(cells["segment"]))

    def _permitted_cells(self, field: str) -> pd.DataFrame:
        limit = self.rights.limit(Filters())
        return limit.keep(self.store.cells(self.run, limit.keys(column_of(field))))

    def _measures(self, run: Run) -> pd.DataFrame:
        if not self.filters.active:
            return run.month.table[MEASURES]
        cells, rows = self._cells(run), run.month.table.index
        segment, size = cells["segment"].to_numpy(), rows.max() + 1
        sums = measures(cells, segment, size).assign(customers=np.bincount(segment, cells["customers"], size))
        sums.loc[WHOLE_BOOK] = sums.sum().round(2)
        return sums.reindex(rows).astype({"customers": int})


def _choose(store: Store, months: dict[str, Run], period: str | None, run: int | None) -> Run:
    if not months and run is None:
        raise UserError(NO_RUNS.format(home=store.home))
    if period and run is None:
        return _month(months, period)
    newest = max(months.values(), key=lambda r: r.id, default=None)
    if newest is None or run not in (None, newest.id):
        raise UserError(
            Text(
                f"没有 {run} 号运行。antseg runs 可列出全部运行。",
                f"There is no run {run}. `antseg runs` lists them.",
            )
        )
    if period and _month(months, period) != newest:
        raise UserError(Text(f"{run} 号运行不是 {period} 的。", f"Run {run} is not of {period}."))
    if run is not None or newest.period == UNDATED:
        return newest
    return months[max(months.keys() - {UNDATED})]


def _month(months: dict[str, Run], period: str) -> Run:
    key = period if period == UNDATED else parse_period(period)
    if key not in months:
        stored = ", ".join(months)
        raise UserError(
            Text(f"没有 {key} 的运行。已有：{stored}。", f"There is no run for {key}. There are: {stored}.")
        )
    return months[key]
