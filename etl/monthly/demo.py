"""A home with a simulated branch and a year of its runs."""

from pathlib import Path

from etl.monthly.run import Progress, run_months
from etl.settings import update_settings
from etl.simulation import simulate_branch
from etl.store import Store
from segmentation.text import Text, UserError

SOURCE = "simulated"
SIMULATED_MONTHS = 24  # so that each of the last twelve has a full year behind it
PERIODS = "2025-01..2025-12"
OWN_VIEW = {
    "extra": {"年龄": {"column": "nl"}, "风险等级": {"column": "fxdj"}, "手机号": {"column": "sjh"}},
    "tiers": {"普通": 0, "银卡": 50_000, "金卡": 500_000, "钻石": 3_000_000},
    "lists": {"高龄大额": {"where": [["年龄", ">=", 70], ["assets", ">=", 500_000]]}},
}
NOT_OURS = Text(
    "{home} 中已有其他内容，演示不会往里面混入模拟数据。请用 --home 指定一个新文件夹。",
    "{home} already holds something else, and the demo will not mix simulated customers into it. "
    "Give a new folder with --home.",
)


def prepare_demo(home: Path, customers: int, progress: Progress) -> Store:
    """Do whatever has not been done yet, so that a second demo opens at once."""
    store, database = Store(home), home / f"simulated-{customers}.db"
    if not database.exists():
        if store.runs() or (home / "settings.toml").exists():
            raise UserError(NOT_OURS.format(home=home))
        store.create()
        simulate_branch(str(database), customers, SIMULATED_MONTHS, products=True, progress=progress)
    if not store.runs():
        update_settings(home, {"sources": {SOURCE: f"sqlite:///{database.resolve().as_posix()}"}, **OWN_VIEW})
        run_months(SOURCE, store, period=PERIODS, progress=progress)
    return store
