"""Taking back a month that was stored by mistake."""

from etl.book import Book
from etl.periods import UNDATED, month_ranges, parse_period, period_label
from etl.store import Run, Store
from etl.store.records import Edit
from segmentation.text import Text, UserError

NO_SUCH_MONTH = Text(
    "没有 {period} 的运行。已有：{months}。", "There is no run for {period}. There are: {months}."
)
NO_SUCH_RUN = Text(
    "{period} 没有 {run} 号运行。它的运行有：{runs}。", "{period} has no run {run}. Its runs are: {runs}."
)
WITHDRAWN = Text("已撤回{month}的 {runs} 号运行。", "Withdrawn from {month}: run {runs}.")
CURRENT_AGAIN = Text("该月现行的是 {run} 号运行。", " The month's current run is {run}.")
ROWS_STAY = Text(
    "它读入的流水仍保存着，以后的月份会用到；若其中有误，请提供更正后的文件再运行。",
    " The journals that it read stay stored for later months. If they were wrong, run the corrected files.",
)
OF_ITS_MONTH = (
    "khzj",
    "tgk",
    "cpcc",
    "khjbzl",
    "history",
)  # journals' rows have dates of their own, and stay


def withdraw(store: Store, period: str, run_id: int | None = None) -> list[Run]:
    """Hide a month's runs from every report, or only one of them, and return them."""
    period = period if period == UNDATED else parse_period(period)
    with store.changing() as change:
        stored = store.runs()
        if not (of_month := [run for run in stored if run.period == period]):
            months = {run.period for run in stored}
            known = ", ".join(filter(None, [month_ranges(months - {UNDATED}), *months & {UNDATED}]))
            raise UserError(NO_SUCH_MONTH.format(period=period, months=known or "-"))
        if not (gone := [run for run in of_month if run_id in (None, run.id)]):
            raise UserError(NO_SUCH_RUN.format(run=run_id, period=period, runs=_numbers(of_month)))
        change.withdrawn += [run.id for run in gone]
        left = [run for run in stored if run.id not in change.withdrawn]
        if any(run.history for run in gone):
            _leave_book(change.book, period, [run for run in left if run.history])
    _forget_names(store, left)
    return gone


def _leave_book(book: Book, period: str, users: list[Run]) -> None:
    """A month's snapshots and customer list go with its last run, and the whole book with the last of all."""
    if not users:
        book.pages.clear()
    elif not any(run.period == period for run in users):
        for table in OF_ITS_MONTH:
            for key in book.keys(table):
                if key.startswith(period):
                    del book.pages[f"{table}/{key}"]


def _forget_names(store: Store, left: list[Run]) -> None:
    """A later model gives out these segments' numbers again, to other customers."""
    in_use = {number for run in left for number in run.month.identities}
    for number, edit in store.edits().items():
        if edit.wording and number not in in_use:
            store.save_edit(number, Edit())


def outcome(store: Store, gone: list[Run]) -> Text:
    """What to tell the user afterwards."""
    period, months = gone[0].period, store.months()
    words = WITHDRAWN.format(month=period_label(period), runs=_numbers(gone))
    if period in months:
        words += CURRENT_AGAIN.format(run=months[period].id)
    if any(run.history for run in gone) and store.book().pages:
        words += ROWS_STAY
    return words


def _numbers(runs: list[Run]) -> str:
    return ", ".join(str(run.id) for run in runs)
