"""Changing the latest month's tiers, lists and sub-segments, from what is stored."""

from collections.abc import Mapping
from typing import Any

from etl.khxfzl import COLUMNS, DAYS, DETAILS, RECENT, Khxfzl
from etl.monthly.extras import joined_to
from etl.monthly.run import as_run, draft_month
from etl.report import Report
from etl.settings import changed_settings, load_settings, update_settings
from etl.store import Run, Store
from segmentation.results import with_assumed_results
from segmentation.splitting import Split, split_segment
from segmentation.text import Text, UserError

NOT_KEPT = Text("{number} 号客群没有保留的子客群。", "Segment {number} has no kept sub-segments.")


def stored_khxfzl(store: Store, run: Run) -> Khxfzl:
    """The run's customers, as they were before any model placed them."""
    stored, own = store.customers(run), run.month.own
    customers = stored.filter([*COLUMNS, *DETAILS, *RECENT, *DAYS, *own.figures])
    khxfzl = Khxfzl(
        customers,
        run.window,
        run.commission_basis,
        store.checks(run),
        run.source,
        store.history(run),
        unused=run.unused,
    )
    return joined_to(khxfzl, {name: (extra, stored[name]) for name, extra in own.extras.items()})


def redraw(store: Store, changes: Mapping[str, Any]) -> Run:
    """Change [tiers] or [lists], and store the latest month again with them. A mistake changes neither."""
    with store.changing() as change:
        report, settings = Report(store), changed_settings(store.home, changes)
        khxfzl = stored_khxfzl(store, report.run)
        change.add(draft_month(khxfzl, report.run.period, report.model, store, settings), report.run.model_id)
        update_settings(store.home, changes)
    return store.runs()[-1]


def try_split(store: Store, number: int) -> Split:
    """Of a segment in the latest month. Nothing is stored."""
    report = Report(store)
    run = report.run
    customers = with_assumed_results(store.customers(run), run.years, run.month.market)
    return split_segment(customers, report.model, number, run.years, run.period)


def keep_split(store: Store, number: int, split: Split | None) -> Run:
    """Store the latest month again with a segment's sub-segments, or with None without them."""
    with store.changing() as change:
        report = Report(store)
        run, splits = report.run, dict(store.runs()[-1].month.own.splits)
        if split:
            splits[number] = split
        elif not splits.pop(number, None):
            raise UserError(NOT_KEPT.format(number=number))
        settings = as_run(load_settings(store.home), run)
        draft = draft_month(stored_khxfzl(store, run), run.period, report.model, store, settings, splits)
        change.add(draft, run.model_id)
    return store.runs()[-1]
