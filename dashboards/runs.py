"""The table of stored runs, and what a new run did to them, for the terminal and the dashboard."""

from collections.abc import Collection

from dashboards.wording import SEGMENT_COLUMNS, Column
from etl.periods import month_ranges, period_label
from etl.store import Run, Store
from segmentation.describe.profiles import WHOLE_BOOK
from segmentation.text import Text, same

RUN_COLUMNS = {
    "run": Column(Text("运行", "Run"), "text"),
    "month": Column(Text("月份", "Month"), "text"),
    "status": Column(Text("状态", "Status"), "text"),
    "stored": Column(Text("保存时间", "Stored"), "text"),
    "source": Column(Text("数据源", "Source"), "text"),
    "model": Column(Text("模型", "Model"), "count"),
    "customers": SEGMENT_COLUMNS["customers"],
    "commission": Column(Text("佣金（元）", "Commission (yuan)"), "money"),
}
MADE_AGAIN = Text(
    "数据有更正，以下已保存的月份已重新生成：{months}。",
    "The data was corrected, so these stored months were made again: {months}.",
)
OUTDATED = Text(
    "以下已保存的月份已过时，且无法重新生成：{months}。原因见各月的对账。",
    "These stored months are outdated and could not be made again: {months}. Their reconciliations say why.",
)


def run_rows(store: Store) -> list[dict[str, Text]]:
    """Each run's RUN_COLUMNS, written out, oldest first."""
    current = {run.id for run in store.months().values()}
    return [
        {
            "run": same(str(run.id)),
            "month": period_label(run.period),
            "status": _status(store, run, current),
            "stored": same(f"{run.created:%Y-%m-%d %H:%M}"),
            "source": same(run.source),
            "model": same(str(run.model_id)),
            "customers": same(f"{run.month.figures[WHOLE_BOOK]['customers']:,}"),
            "commission": same(f"{run.month.figures[WHOLE_BOOK]['commission']:,.2f}"),
        }
        for run in store.runs(withdrawn=True)
    ]


def _status(store: Store, run: Run, current: Collection[int]) -> Text:
    if run.withdrawn:
        return Text("已撤回", "withdrawn")
    if run.id not in current:
        return Text("已被取代", "superseded")
    return Text("已过时", "outdated") if _is_outdated(store, run) else Text("现行", "current")


def _is_outdated(store: Store, run: Run) -> bool:
    return bool(run.history) and any(check.name == "outdated" for check in store.checks(run))


def newest_run(store: Store) -> int:
    return max((run.id for run in store.runs()), default=0)


def other_months(store: Store, asked: Collection[str], after: int) -> list[Text]:
    """Which months besides those `asked` for were made again `after` that run, and which are outdated."""
    others = {period: run for period, run in store.months().items() if period not in asked}
    outdated = [period for period, run in others.items() if _is_outdated(store, run)]
    again = [period for period, run in others.items() if run.id > after and period not in outdated]
    return [
        words.format(months=month_ranges(months))
        for words, months in ((MADE_AGAIN, again), (OUTDATED, outdated))
        if months
    ]
