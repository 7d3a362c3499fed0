"""The monthly run: from a source to stored, segmented months, all or nothing."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd

from etl.files import check_output, write_table
from etl.khxfzl import RECENT_DAYS, Khxfzl
from etl.ledger import check_apart, open_source
from etl.monthly.export import segmented_table
from etl.periods import UNDATED, parse_periods, period_label
from etl.settings import Settings, load_settings
from etl.store import Draft, Run, Store
from etl.store.records import DAYS_A_YEAR, Facts, years
from segmentation.methods import check_settings
from segmentation.model import Model, fit_model
from segmentation.scoring import segment_month
from segmentation.settings import SegmentSettings
from segmentation.text import Language, Text, UserError

Progress = Callable[[Text], None]

READING = Text("正在读取数据源…", "Reading the source...")
BUILDING = Text("正在生成{period}的客户细分资料…", "Building khxfzl for {period}...")
FITTING = Text("正在对 {count:,} 位客户聚类…", "Clustering {count:,} customers...")
COMPILING = Text(
    "首次聚类需要先编译算法，约需十到三十秒，以后不再需要。",
    "The first clustering compiles its code, which takes 10 to 30 seconds, once.",
)
STORING = Text("正在保存…", "Storing...")
CONTRADICTION = Text(
    "已保存的模型使用 {key} = {stored}，而本次要求 {wanted}。"
    "要按新设置重新聚类，请加 --refit；否则请从命令或 settings.toml 中去掉这项设置。",
    "The stored model has {key} = {stored}, but this run asks for {wanted}. Add --refit to cluster again "
    "with it, or take it out of the command or settings.toml.",
)
# These belong to one method, and do not carry over to another.
_OF_THE_METHOD = ("parameters", "metric", "categories")


def run_months(
    source: str,
    store: Store,
    *,
    period: str | None = None,
    options: SegmentSettings | None = None,
    refit: bool = False,
    out: Path | None = None,
    lang: Language = "zh",
    progress: Progress = lambda step: None,
    **selection: Any,
) -> list[Run]:
    """Store a run for the month, or each month of the range, in `period`, and return them in order.

    The stored model scores them, unless there is none or `refit` is set. `out` gets the last month's
    customers. `selection` holds the source's opening, closing and journals, where the user picks them.
    """
    settings = load_settings(store.home)
    wanted = overlay(settings.segments, options or SegmentSettings())
    *earlier, last = parse_periods(period) if period else [None]
    check_settings(inheriting(store.model(), wanted))
    if out:
        check_output(out)
        check_apart(source, out, settings)
    progress(READING)
    with open_source(source, settings) as opened:

        def build(month: str | None) -> tuple[Khxfzl, str]:
            progress(
                BUILDING.format(period=period_label(month) if month else Text("最近一期", "the latest month"))
            )
            khxfzl = opened.build(month, **selection)
            return khxfzl, khxfzl.window.period if khxfzl.window else month or UNDATED

        # The last month has the fullest window, so a new model is fitted on it.
        newest = build(last)
        if earlier and not newest[0].window:
            raise UserError(
                Text("一个客户细分资料文件只对应一个月份。", "A ready khxfzl file is one month, not a range.")
            )
        with store.adding() as add:
            model = store.model()
            if model and not refit:
                refuse_contradictions(model, wanted, newest[0].commission_basis)
            else:
                model = refitted(*newest, wanted, model, progress)
            for month in [*earlier, last]:
                draft = draft_month(*(newest if month == last else build(month)), model, store, settings)
                add(draft)
            progress(STORING)
            if out:
                write_table(segmented_table(draft.customers, draft.facts, store.edits(), lang), out)
    months = store.months()
    return [months[month] for month in [*earlier, newest[1]] if month]


def overlay(base: SegmentSettings, top: SegmentSettings) -> SegmentSettings:
    """`base` with whatever was chosen in `top`."""
    chosen = base.model_dump(exclude_unset=True)
    if "method" in top.model_fields_set & base.model_fields_set and top.method != base.method:
        chosen = {key: value for key, value in chosen.items() if key not in _OF_THE_METHOD}
    return SegmentSettings(**chosen | top.model_dump(exclude_unset=True))


def inheriting(old: Model | None, wanted: SegmentSettings) -> SegmentSettings:
    """What the user chose for the old model still holds, unless chosen anew."""
    return (
        overlay(SegmentSettings(**old.settings.model_dump(include=set(old.chosen))), wanted)
        if old
        else wanted
    )


def refuse_contradictions(model: Model, wanted: SegmentSettings, commission_basis: str | None) -> None:
    stored = model.settings.model_dump()
    asked = wanted.model_dump(exclude_unset=True)
    if asked.get("segments") == len(model.numbers):
        del asked["segments"]
    elif asked.get("segments", "auto") != "auto":
        stored["segments"] = len(model.numbers)
    if commission_basis and model.commission_basis:
        stored["commission"], asked["commission"] = model.commission_basis, commission_basis
    problems = [
        CONTRADICTION.format(key=key, stored=stored[key], wanted=value)
        for key, value in asked.items()
        if value != stored[key]
    ]
    if problems:
        raise UserError(*problems)


def refitted(
    khxfzl: Khxfzl, period: str, wanted: SegmentSettings, old: Model | None, progress: Progress
) -> Model:
    from segmentation.cluster.combined import needs_compiling  # scoring a month needs no numba

    progress(FITTING.format(count=len(khxfzl.customers)))
    if needs_compiling():
        progress(COMPILING)
    return fit_model(
        khxfzl.customers,
        inheriting(old, wanted),
        years=years(khxfzl.window),
        period=period,
        commission_basis=khxfzl.commission_basis,
        replacing=old,
    )


def draft_month(khxfzl: Khxfzl, period: str, model: Model, store: Store, settings: Settings) -> Draft:
    customers, month = segment_month(
        khxfzl.customers,
        model,
        settings.calls,
        years=years(khxfzl.window),
        recent_years=RECENT_DAYS / DAYS_A_YEAR,
        last_month=None if khxfzl.window else _last_months_trades(store, period),
    )
    facts = Facts(
        period=period,
        window=khxfzl.window,
        commission_basis=khxfzl.commission_basis,
        source=khxfzl.source,
        month=month,
    )
    return Draft(facts, model, khxfzl.checks, customers)


def _last_months_trades(store: Store, period: str) -> pd.DataFrame | None:
    """A ready file says nothing of recent weeks, so a fall in trading shows only against the month before."""
    earlier = [run for month, run in store.months().items() if month < period != UNDATED]
    if not earlier:
        return None
    trades = store.customers(earlier[-1], ["khh", "jycs"])
    return trades.assign(yearly_trades=trades["jycs"] / earlier[-1].years)
