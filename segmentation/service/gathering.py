"""From a table for each month to `Months`."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import date

import numpy as np
import pandas as pd

from segmentation.market import estimate
from segmentation.matching import Finder
from segmentation.service.months import NEVER, Months

_COLUMNS = [
    *("assets", "holdings", "commission", "other_revenue", "deposits", "withdrawals", "moved"),
    *("trades", "active_days", "last_trade"),
]
_ARRAYS = ("revenue", "assets", "paid_in", "paid_out", "beyond_market", "trades", "active_days", "last_trade")


def gather(
    ends: Mapping[str, date], read: Callable[[str, list[str]], pd.DataFrame], accounts: pd.DataFrame
) -> tuple[Months, pd.Series]:
    """The months of `accounts` (khh, khrq, xhrq, closed) in their order, then of those who have gone.

    Also everybody's number. `read` gives columns of a month of `ends`; two are held at a time. The first
    month only gives the opening assets, and is left out.
    """
    numbers, places = _placed(ends, lambda key: read(key, ["khh"])["khh"], accounts["khh"])
    arrays = {name: np.zeros((len(ends), len(numbers)), np.float32) for name in _ARRAYS}

    def fill(month: int, key: str) -> tuple[float, np.ndarray | None]:
        """Return the book's revenue and, if the month has a snapshot, everybody's holdings."""
        frame, at, holdings = read(key, _COLUMNS), places[month].astype(np.intp), None
        for name, values in _figures(frame).items():
            arrays[name][month][at] = values.astype(np.float32)
        if frame["assets"].notna().any():
            holdings = np.zeros(len(numbers), np.float32)
            arrays["assets"][month][at], holdings[at] = (
                frame["assets"].to_numpy(),
                frame["holdings"].to_numpy(),
            )
        return float(frame["commission"].sum() + frame["other_revenue"].sum()), holdings

    assets, book, held, anchored = arrays["assets"], [], None, False
    with ThreadPoolExecutor(2) as pool:
        for month, (revenue, holdings) in enumerate(pool.map(fill, range(len(ends)), ends)):
            flows = arrays["paid_in"][month] - arrays["paid_out"][month]
            if holdings is not None and held is not None:
                profit = assets[month] - assets[month - 1] - flows
                arrays["beyond_market"][month] = _beyond(profit, held, holdings)
            elif holdings is None and anchored:  # no snapshot: as if prices had stood still since the last
                assets[month] = assets[month - 1] + flows
            held, anchored = holdings, anchored or holdings is not None
            book.append(revenue)
    days = _days(list(ends.values()))[1:]
    opened, closed = _lifetimes(places[1:], days, accounts, arrays["revenue"][1:])
    later = {name: values[1:] for name, values in arrays.items()}
    return Months(tuple(ends)[1:], tuple(days.tolist()), tuple(book[1:]), opened, closed, **later), numbers


def _figures(frame: pd.DataFrame) -> dict[str, np.ndarray]:
    moved = frame["moved"].to_numpy()
    return {
        "revenue": frame["commission"].to_numpy() + frame["other_revenue"].to_numpy(),
        "paid_in": frame["deposits"].to_numpy() + moved.clip(0),
        "paid_out": frame["withdrawals"].to_numpy() - moved.clip(None, 0),
        "trades": frame["trades"].to_numpy(),
        "active_days": frame["active_days"].to_numpy(),
        "last_trade": _days(frame["last_trade"]).clip(0),
    }


def _beyond(profit: np.ndarray, held: np.ndarray, holdings: np.ndarray) -> np.ndarray:
    bought = (holdings - held - profit) * ((held != 0) | (holdings != 0))
    return profit - estimate(profit, held, bought).gain(held, bought)


def _placed(
    keys: Iterable[str], read: Callable[[str], pd.Series], numbers: pd.Series
) -> tuple[pd.Series, Sequence[np.ndarray]]:
    """Everybody's number, and where each of each month's numbers stands among them."""
    finder = Finder(numbers)

    def place(key: str) -> tuple[np.ndarray, pd.Series]:
        at = finder.positions(own := read(key))
        return at.astype(np.int32), own.take(np.flatnonzero(at < 0))

    with ThreadPoolExecutor(2) as pool:
        places, missing = zip(*pool.map(place, keys), strict=True)
    gone = pd.concat(missing).drop_duplicates()
    for at, own in zip(places, missing, strict=True):
        at[at < 0] = len(numbers) + pd.Index(gone).get_indexer(own)
    return pd.concat([numbers, gone], ignore_index=True), places


def _lifetimes(
    places: Sequence[np.ndarray], days: np.ndarray, accounts: pd.DataFrame, revenue: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    listed, size = slice(len(accounts)), revenue.shape[1]
    opened, final = np.full(size, NEVER), np.zeros(size, int)
    for month, at in enumerate(places):
        final[at] = month
    for month, at in reversed(list(enumerate(places))):
        opened[at] = month
    # A snapshot may list an account before its opening day, and a reopened account has paid before it.
    opened[listed] = np.maximum(opened[listed], np.searchsorted(days, _days(accounts["khrq"])))
    late = np.flatnonzero(opened > 0)
    paid = revenue[:, late] != 0
    opened[late] = np.minimum(opened[late], np.where(paid.any(axis=0), paid.argmax(axis=0), NEVER))
    # Without a date, an account is taken to have closed just after the last month that has it.
    closed = np.minimum(final + 1, len(days) - 1)
    dated = np.searchsorted(days, _days(accounts["xhrq"]))
    when = np.where(accounts["xhrq"].notna(), dated, closed[listed])
    closed[listed] = np.where(accounts["closed"], when, NEVER)
    return opened, closed


def _days(dates: pd.Series | list[date]) -> np.ndarray:
    """Counted from 1970. NaT comes before every day."""
    return np.asarray(dates, "datetime64[D]").view(np.int64)
