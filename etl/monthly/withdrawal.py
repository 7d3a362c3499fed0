"""Taking back a month that was stored by mistake."""

from etl.periods import UNDATED, parse_period
from etl.store import Run, Store
from segmentation.text import Text, UserError

NO_SUCH_MONTH = Text(
    "没有 {period} 的运行。已有：{months}。", "There is no run for {period}. There are: {months}."
)
NO_SUCH_RUN = Text("{run} 号运行不是 {period} 的。", "Run {run} is not of {period}.")
OF_ITS_MONTH = ("khzj", "tgk", "khjbzl", "history")  # journals' rows have dates of their own, and stay


def withdraw(store: Store, period: str, run_id: int | None = None) -> list[Run]:
    """Hide a month's runs from every report, or only one of them.

    With the last run that used them, the month's snapshots and customer list leave the book.
    """
    period = period if period == UNDATED else parse_period(period)
    with store.changing() as change:
        of_month = [run for run in store.runs() if run.period == period]
        if not of_month:
            raise UserError(NO_SUCH_MONTH.format(period=period, months=", ".join(store.months()) or "-"))
        if not (runs := [run for run in of_month if run_id in (None, run.id)]):
            raise UserError(NO_SUCH_RUN.format(run=run_id, period=period))
        change.withdrawn += [run.id for run in runs]
        users = [run for run in of_month if run.history]
        for table in OF_ITS_MONTH if users and all(run in runs for run in users) else ():
            for key in change.book.keys(table):
                if key.startswith(period):
                    del change.book.pages[f"{table}/{key}"]
    return runs
