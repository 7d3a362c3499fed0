"""The monthly run: from a source to stored, segmented months, all or nothing."""

from collections.abc import Callable, Collection, Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from etl.files.problems import SourceFailed
from etl.files.writing import write_table
from etl.khxfzl import COLUMNS, RECENT_DAYS, Check, Khxfzl, with_flags
from etl.ledger import open_source
from etl.ledger.ready import ReadyFile
from etl.memory import plain_allocator
from etl.monthly.calls import background
from etl.monthly.continuity import continued
from etl.monthly.export import segmented_table
from etl.monthly.extras import carried, extended, extras_before, extras_in, joined_to
from etl.monthly.results import measured
from etl.outputs import check_outputs
from etl.periods import UNDATED, parse_periods, period_label, refuse_the_future
from etl.settings import Settings, load_settings
from etl.store import Draft, Run, Store
from etl.store.records import DAYS_A_YEAR, Facts, years
from etl.store.store import Change
from segmentation.attributes import ATTRIBUTES, further_figures
from segmentation.methods import check_settings
from segmentation.model import Model, fit_model
from segmentation.own import Own
from segmentation.scoring import segment_month
from segmentation.settings import SegmentSettings
from segmentation.splitting import Split
from segmentation.text import Language, Text, UserError

if TYPE_CHECKING:
    from etl.ledger.ledger import Ledger

Progress = Callable[[Text], None]

READING = Text("正在读取数据源…", "Reading the source...")
BUILDING = Text("正在生成{period}的客户细分资料…", "Building khxfzl for {period}...")
FITTING = Text("正在对 {count:,} 位客户聚类…", "Clustering {count:,} customers...")
COMPILING = Text(
    "首次聚类需要先编译算法，约需十到三十秒，以后不再需要。",
    "The first clustering compiles its code, which takes 10 to 30 seconds, once.",
)
ONE_MONTH = Text("一个客户细分资料文件只对应一个月份。", "A ready khxfzl file is one month, not a range.")
STORING = Text("正在保存…", "Storing...")
CONTRADICTION = Text(
    "已保存的模型使用 {key} = {stored}，而本次要求 {wanted}。"
    "要按新设置重新聚类，请加 --refit（页面上勾选“重新聚类”）；否则请去掉这项设置。",
    "The stored model has {key} = {stored}, but this run asks for {wanted}. To cluster again with it, "
    "add --refit (on the page, tick Cluster again). Otherwise take that setting out.",
)
OUTDATED = Text(
    "{period} 的数字已过时：其统计区间内的数据后来被更正，而这个月无法重新生成。",
    "The figures of {period} are outdated: data in its window was corrected later, and the month could not "
    "be made again. ",
)
PERSONAL = Text(
    "{name} 是个人信息，不能用来划分客群。若它不是，请在 [extra.{name}] 下写 personal = false。",
    "{name} is personal, so segments cannot be drawn on it. If it is not, "
    "put personal = false under [extra.{name}].",
)
# These belong to one method, and do not carry over to another.
_OF_THE_METHOD = ("parameters", "metric", "categories")


@plain_allocator()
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
    periods = parse_periods(period) if period else []
    earlier, last = periods[:-1], periods[-1] if periods else None
    refuse_the_future(last)
    check_settings(inheriting(store.model(), wanted))
    check_outputs(source, settings, store.home, out=out)
    progress(READING)
    with store.changing() as change:
        with open_source(source, settings, change.book) as opened:
            ledger = None if isinstance(opened, ReadyFile) else cast("Ledger", opened)

            def build(month: str | None, like: Khxfzl | None = None) -> tuple[Khxfzl, str]:
                label = period_label(month) if month else Text("最近一期", "the latest month")
                progress(BUILDING.format(period=label))
                khxfzl = opened.build(month, **selection)
                name = khxfzl.window.period if khxfzl.window else month or UNDATED
                refuse_the_future(name)
                before = extras_before(store, name) or (
                    (like.extras, like.customers.filter) if like else None
                )
                khxfzl = extended(khxfzl, opened, settings, before)
                return continued(khxfzl, store, earlier[0] if earlier else name), name

            if earlier and not ledger:
                raise UserError(ONE_MONTH)
            if earlier and ledger:
                ledger.expect(periods)
            if ledger and not (selection.get("opening") or selection.get("journals")):
                ledger.add_last_year(periods[0] if periods else None)
            # The last month has the fullest window, so a new model is fitted on it.
            newest, name = build(last)
            model = store.model()
            if model and not refit:
                refuse_contradictions(model, wanted, newest.commission_basis)
            else:
                model = refitted(newest := measured(newest), name, wanted, model, progress)
            _add_each((build(month, newest) for month in earlier), change, model, settings)
            if ledger:
                _renew_outdated(ledger, change, {*earlier, name}, settings, progress)
        # The source has given its memory back by now.
        draft = draft_month(newest, name, model, store, settings)
        change.add(draft)
        progress(STORING)
        if out:
            table = segmented_table(draft.customers, draft.facts, store.edits(), lang)
            write_table(with_flags(table, draft.customers), out)
    months = store.months()
    return [months[month] for month in [*earlier, name]]


def _add_each(months: Iterable[tuple[Khxfzl, str]], change: Change, model: Model, settings: Settings) -> None:
    """Each month is scored while the next is built."""

    def add(khxfzl: Khxfzl, period: str) -> None:
        change.add(draft_month(khxfzl, period, model, change.store, settings))

    with ThreadPoolExecutor(1) as second_core:
        adding = second_core.submit(lambda: None)
        for month in months:
            adding.result()
            adding = second_core.submit(add, *month)
        adding.result()


def _renew_outdated(
    ledger: Ledger, change: Change, fresh: Collection[str], settings: Settings, progress: Progress
) -> None:
    """Make again, each with its own model, the stored months whose figures draw on a corrected day."""
    store = change.store
    for period, run in store.months().items():
        if period in fresh or not (run.history and run.window):
            continue
        if not ledger.has_revised(min(month.closing for month in run.history.values()), run.window.closing):
            continue
        progress(BUILDING.format(period=period_label(period)))
        model, stored = store.model(run.model_id), store.customers(run)
        assert model
        try:
            khxfzl = ledger.build(opening=run.window.opening, closing=run.window.closing, as_stored=True)
            refuse_contradictions(model, SegmentSettings(), khxfzl.commission_basis)
        except SourceFailed:
            raise
        except UserError as error:
            summary = OUTDATED.format(period=period) + error.problems[0]
            note = Check(
                name="outdated", title=Text("已过时", "Outdated"), status="attention", summary=summary
            )
            checks = [note, *(check for check in store.checks(run) if check.name != note.name)]
            facts = Facts(**{name: getattr(run, name) for name in Facts.model_fields})
            change.add(Draft(facts, model, checks, stored), run.model_id)
            continue
        own, numbers = extras_in(store, run), khxfzl.customers["khh"]
        khxfzl = joined_to(
            khxfzl, {name: (extra, carried(numbers, own, name)) for name, extra in own[0].items()}
        )
        khxfzl = continued(khxfzl, store, period)
        months = khxfzl.history.months if khxfzl.history else {}
        is_same = all(
            key in months and months[key].checksum == own.checksum for key, own in run.history.items()
        )
        if not (is_same and all(stored[column].equals(khxfzl.customers[column]) for column in COLUMNS[:8])):
            change.add(
                draft_month(khxfzl, period, model, store, as_run(settings, run), run.month.own.splits),
                run.model_id,
            )


def as_run(settings: Settings, run: Run) -> Settings:
    """With the run's own tiers and lists: today's may use columns that it never had."""
    own = run.month.own
    return settings.model_copy(
        update={"lists": own.lists, "tiers": {n: tier.least for n, tier in own.tiers.items()}}
    )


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
    settings = inheriting(old, wanted)
    if old and "attribute_weights" not in wanted.model_fields_set and old.further:
        numbers = {*ATTRIBUTES, *khxfzl.customers.select_dtypes("number")}
        weights = {name: weight for name, weight in settings.attribute_weights.items() if name in numbers}
        settings = settings.model_copy(update={"attribute_weights": weights})
    if personal := [
        name
        for name, extra in khxfzl.extras.items()
        if extra.personal and settings.attribute_weights.get(name)
    ]:
        raise UserError(PERSONAL.format(name=personal[0]))
    return fit_model(
        khxfzl.customers,
        settings,
        years=years(khxfzl.window),
        period=period,
        commission_basis=khxfzl.commission_basis,
        replacing=old,
    )


def draft_month(
    khxfzl: Khxfzl,
    period: str,
    model: Model,
    store: Store,
    settings: Settings,
    splits: dict[int, Split] | None = None,
) -> Draft:
    """Unless given, the `splits` are those that were kept, for as long as their segments last."""
    if splits is None:
        splits = runs[-1].month.own.splits if (runs := store.runs()) else {}
    columns = {*khxfzl.customers, *ATTRIBUTES}
    own = Own(
        figures=further_figures(khxfzl.customers),
        extras=khxfzl.extras,
        splits={
            n: s for n, s in splits.items() if n in model.numbers and columns >= s.scaling.columns.keys()
        },
        lists=settings.lists,
    )
    with ThreadPoolExecutor(1) as second_core:  # both read a year of the book's months
        known = second_core.submit(background, khxfzl, period, store, settings.calls)
        customers = measured(khxfzl).customers
    customers, month = segment_month(
        customers,
        model,
        settings.calls,
        years=years(khxfzl.window),
        recent_years=RECENT_DAYS / DAYS_A_YEAR,
        background=known.result(),
        own=own,
        tiers=settings.tiers,
    )
    facts = Facts(
        period=period,
        window=khxfzl.window,
        commission_basis=khxfzl.commission_basis,
        source=khxfzl.source,
        month=month,
        history=khxfzl.history.months if khxfzl.history else None,
        unused=khxfzl.unused,
    )
    return Draft(facts, model, khxfzl.checks, customers)
