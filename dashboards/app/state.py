"""What a page is asked to show: the month and filters in the sidebar, and the report that they select."""

from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import streamlit as st

from dashboards.app import parts
from dashboards.app.access import activity
from dashboards.app.access.visitors import Visitor
from dashboards.app.language import say, tr
from dashboards.wording import UNKNOWN
from etl.periods import UNDATED, period_label
from etl.report import Filters, Report, Rights
from etl.report.filters import COLUMN_OF, TITLES, title_of
from etl.store import Store
from segmentation.text import Text, UserError, joined, same

WARM_MONTHS = 12
OWN = "by_"  # before an own column's name, in the address


@dataclass(frozen=True)
class View:
    visitor: Visitor
    report: Report  # within the visitor's branch and the sidebar's filters
    unfiltered: Report  # within the visitor's branch only
    names: bool

    @property
    def is_empty(self) -> bool:
        return not cached(Report.choices, self.report, COLUMN_OF["branch"])

    @property
    def scope(self) -> Text:
        """The month, and the filters in force."""
        chosen = (
            joined(same(value) if value else UNKNOWN for value in values)
            for values in self.report.filters.active.values()
        )
        return joined([period_label(self.report.run.period), *chosen], same(" · "))

    @property
    def whole_scope(self) -> Text:
        """For the pages to which no filter applies."""
        month = period_label(self.report.run.period)
        return month + Text(
            " · 本页针对全部客户，不受筛选影响", " · About the whole book: no filter applies here"
        )


def cached[**Arguments, Result](
    function: Callable[Arguments, Result], *args: Arguments.args, **kwargs: Arguments.kwargs
) -> Result:
    """The result of a function of a report, shared by all who look at that very report. Never change it.

    A report holds its filters, the visitor's branch among them, so nobody is handed another's result.
    """
    return _call(function, *args, **kwargs)  # type: ignore[arg-type]


@lru_cache(maxsize=256)
def _call(function: Callable[..., Any], *args: Hashable, **kwargs: Hashable) -> Any:
    return function(*args, **kwargs)


@lru_cache(maxsize=8)
def open_store(home: Path) -> Store:
    return Store(home)


@lru_cache(maxsize=64)
def _report(store: Store, version: Hashable, period: str | None, filters: Filters, rights: Rights) -> Report:
    return Report(store, period, filters=filters, rights=rights)


@lru_cache(maxsize=8)
def _has_runs(store: Store, version: Hashable) -> bool:
    return bool(store.runs())


def choose_view(store: Store, visitor: Visitor) -> View | None:
    """Draw the month and the filters, which are kept in the URL. None while there is no run.

    Whatever the URL asks for stays chosen, and Report refuses it if need be: to drop a month or a value
    would quietly show other customers instead.
    """
    version = store.version()
    if not _has_runs(store, version):
        return None
    rights, filters = visitor.rights, Filters()
    latest = _report(store, version, None, filters, rights)
    period = _choose_month(latest)
    unfiltered = _report(store, version, period, filters, rights) if period in latest.months else latest
    for field in TITLES:
        fixed = field == "branch" and rights.branch is not None
        choices = [] if fixed else cached(Report.offered, unfiltered, field, filters)
        filters = Filters.of(**filters.chosen, **{field: _choose_values(field, choices)})
    if own := dict.fromkeys([*unfiltered.groups, *_asked_for()]):
        with st.expander(tr("更多筛选", "More filters"), expanded=bool(_asked_for())):
            chosen = {
                name: _choose_values(
                    name,
                    cached(Report.offered, unfiltered, name, Filters()) if name in unfiltered.groups else [],
                )
                for name in own
            }
        filters = Filters.of(**filters.chosen, **chosen)
    names = rights.names and st.toggle(tr("显示客户姓名", "Show customers' names"), key="names")
    if names and not st.session_state.get("unmasked"):
        activity.record(store.home, visitor.email, "unmask", rights.branch or "")
    st.session_state["unmasked"] = names
    report = _report(store, version, period, filters, rights)
    return View(visitor, report, _report(store, version, report.run.period, Filters(), rights), names)


def show_month(period: str) -> None:
    """Make `period` the chosen month from the next rerun on."""
    st.session_state["next_month"] = _month_label(period)


def _choose_month(latest: Report) -> str:
    if "next_month" in st.session_state:
        st.session_state["month"] = st.session_state.pop("next_month")
    periods = {_month_label(period): period for period in reversed(latest.months)}
    asked = [st.session_state["month"]] if "month" in st.session_state else st.query_params.get_all("month")
    labels = list(dict.fromkeys([*periods, *filter(None, asked)]))
    index = labels.index(_month_label(latest.run.period))
    chosen = st.selectbox(tr("月份", "Month"), labels, index, key="month", bind="query-params")
    return periods.get(chosen, chosen)


def _month_label(period: str) -> str:
    """It goes into the URL, so it is the same in both languages."""
    return f"{period_label(period).zh} {period_label(period).en}" if period == UNDATED else period


def _asked_for() -> list[str]:
    """The own columns that the address filters by. One that this month lacks stays, and is refused."""
    names = (key.removeprefix(OWN) for key in st.query_params if key.startswith(OWN))
    return [name for name in names if name.isidentifier() and name not in TITLES]


def _choose_values(field: str, choices: list[str]) -> tuple[str, ...]:
    key = field if field in TITLES else OWN + field
    asked = st.session_state[key] if key in st.session_state else st.query_params.get_all(key)
    blank = {UNKNOWN.zh, UNKNOWN.en}  # a link may have been made in the other language
    unknown = next((label for label in asked if label in blank), say(UNKNOWN))
    if not any(choices) and not any(asked):
        return ()
    chosen = st.multiselect(
        parts.label(title_of(field)),
        list(dict.fromkeys([*(value or unknown for value in choices), *filter(None, asked)])),
        placeholder=tr("全部", "All"),
        select_all=False,
        wrap=True,
        key=key,
        bind="query-params",
    )
    return tuple(sorted({"" if label in blank and label not in choices else label for label in chosen}))


def warm_up(home: Path) -> None:
    """Read what the first clicks will need. A filtered trend would otherwise wait for twelve months."""
    store = open_store(home)
    with suppress(UserError):  # the page will say what is wrong
        report = Report(store)
        if branches := report.choices(COLUMN_OF["branch"]):  # the sums behind one filter serve them all
            review = Report(store, filters=Filters(branch=(branches[0],))).review
            review.findings()
            review.by_month  # noqa: B018
        for run in report.history[::-1][:WARM_MONTHS]:
            store.cells(run)
