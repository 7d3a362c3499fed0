"""The table of stored runs, for the terminal and the dashboard."""

from dashboards.wording import SEGMENT_COLUMNS, Column
from etl.periods import period_label
from etl.store import Store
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


def run_rows(store: Store) -> list[dict[str, Text]]:
    """Each run's RUN_COLUMNS, written out, oldest first."""
    current = {run.id for run in store.months().values()}
    return [
        {
            "run": same(str(run.id)),
            "month": period_label(run.period),
            "status": Text("现行", "current") if run.id in current else Text("已被取代", "superseded"),
            "stored": same(f"{run.created:%Y-%m-%d %H:%M}"),
            "source": same(run.source),
            "model": same(str(run.model_id)),
            "customers": same(f"{run.month.figures[WHOLE_BOOK]['customers']:,}"),
            "commission": same(f"{run.month.figures[WHOLE_BOOK]['commission']:,.2f}"),
        }
        for run in store.runs()
    ]
