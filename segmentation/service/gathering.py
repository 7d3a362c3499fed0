"""From a table for each month to `Months`."""

from collections.abc import Iterable, Mapping
from datetime import date
from typing import Any

import numpy as np
import pandas as pd

from segmentation.describe.movement import positions
from segmentation.service.months import NEVER, Months

COLUMNS = [
    *("khh", "assets", "holdings", "commission", "deposits", "withdrawals", "moved"),
    *("trades", "active_days", "last_trade"),
]
ACCOUNT_COLUMNS = ["khh", "khrq", "xhrq", "closed"]


def gather(
    ends: Mapping[str, date], frames: Iterable[pd.DataFrame], accounts: pd.DataFrame
) -> tuple[Months, pd.Series]:
    """The months of `accounts`, in their order, then of those who have gone; and all their numbers.

    `frames` has COLUMNS for each month of `ends`. The first only gives the opening assets, and is left out.
    """
    frames = list(frames)
    numbers, places = _placed(frames, accounts["khh"])

    def spread(values: Iterable[Any]) -> np.ndarray:
        array = np.zeros((len(frames), len(numbers)), np.float32)
        for month, at, column in zip(array, places, values, strict=True):
            month[at] = np.asarray(column)
        return array

    def read(column: str) -> np.ndarray:
        return spread(frame[column] for frame in frames)

    moved, revenue, assets, holdings = map(read, ("moved", "commission", "assets", "holdings"))
    paid_in, paid_out = read("deposits") + moved.clip(0), read("withdrawals") - moved.clip(None, 0)
    beyond_market = _carry_forward(assets, holdings, paid_in - paid_out)
    days = _days(list(ends.values()))[1:]
    opened, closed = _lifetimes(places[1:], days, accounts, revenue[1:])
    months = Months(
        periods=tuple(ends)[1:],
        ends=tuple(days.tolist()),
        book=tuple(float(frame["commission"].sum()) for frame in frames[1:]),
        opened=opened,
        closed=closed,
        revenue=revenue[1:],
        assets=assets[1:],
        paid_in=paid_in[1:],
        paid_out=paid_out[1:],
        beyond_market=beyond_market[1:],
        trades=read("trades")[1:],
        active_days=read("active_days")[1:],
        last_trade=spread(_days(frame["last_trade"]).clip(0) for frame in frames)[1:],
    )
    return months, numbers


def _placed(frames: list[pd.DataFrame], numbers: pd.Series) -> tuple[pd.Series, list[np.ndarray]]:
    """Everybody's number, and where each row of each frame stands among them."""
    places = []
    for frame in frames:
        at = positions(frame["khh"], numbers).astype(np.intp)
        if (gone := np.flatnonzero(at < 0)).size:
            at[gone] = len(numbers) + np.arange(len(gone))
            numbers = pd.concat([numbers, frame["khh"].iloc[gone]], ignore_index=True)
        places.append(at)
    return numbers, places


def _carry_forward(assets: np.ndarray, holdings: np.ndarray, flows: np.ndarray) -> np.ndarray:
    """Fill in the assets of months without a snapshot, as if prices stood still. Returns `beyond_market`."""
    beyond, known = np.zeros_like(assets), ~np.isnan(assets).any(axis=1)
    if not known[0]:
        assets[: known.argmax() if known.any() else None] = 0
    for month in range(1, len(assets)):
        if not known[month] and known[:month].any():
            assets[month] = assets[month - 1] + flows[month]
        elif known[month] and known[month - 1]:
            profit, held = assets[month] - assets[month - 1] - flows[month], holdings[month - 1]
            market = np.median(profit[held > 0] / held[held > 0]) if (held > 0).any() else 0
            beyond[month] = profit - market * held
    return beyond


def _lifetimes(
    places: list[np.ndarray], days: np.ndarray, accounts: pd.DataFrame, revenue: np.ndarray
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
