"""The stretches of time that a month is compared with, and what each is called."""

from dataclasses import dataclass
from datetime import date, timedelta

from etl.history import HistoryMonth
from etl.periods import period_label
from etl.store import Run
from segmentation.text import Text

HOLIDAY = timedelta(8)  # a month's last snapshot may come this long before its end


@dataclass(frozen=True)
class Span:
    months: tuple[str, ...]
    label: Text


def spans(history: dict[str, HistoryMonth]) -> dict[str, Span]:
    """month, previous, last_year and year_to_date: those whose flows the history has."""
    known = [key for key, month in history.items() if month.has_flows]
    if not known:
        return {}
    year, number = known[-1].split("-")
    wanted = {
        "month": known[-1:],
        "previous": known[-2:-1],
        "last_year": [key for key in known if key == f"{int(year) - 1}-{number}"],
        "year_to_date": [key for key in known if key.startswith(year)],
    }
    return {name: Span(tuple(keys), label(history, keys)) for name, keys in wanted.items() if keys}


def label(history: dict[str, HistoryMonth], keys: list[str]) -> Text:
    """A part of a month is named by its days, or it would be taken for the whole."""
    first, last = history[keys[0]].opening + timedelta(1), history[keys[-1]].closing
    start = date.fromisoformat(f"{keys[0]}-01")
    if not start - HOLIDAY < first <= start + timedelta(2) or (last + HOLIDAY).month == last.month:
        return Text(f"{first}至{last}", f"{first} to {last}")
    if len(keys) == 1:
        return period_label(keys[0])
    return Text(f"{keys[0][:4]}年{int(keys[0][5:])}–{int(keys[-1][5:])}月", f"{keys[0]} to {keys[-1]}")


def window_label(run: Run) -> Text:
    """The period of a run's own commission, trades and profit."""
    if run.window is None or run.years == 1:
        return Text("近12个月", "last 12 months")
    return Text(f"近{run.window.days}天", f"last {run.window.days} days")
