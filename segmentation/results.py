"""Each customer's result, set against the market, their capital and the time for which they were open.

The columns are `excess` (profit less what the market gave), `capital` (what a return is earned on, by the
modified Dietz method), `years_open` (within the window) and `new`.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd

from segmentation.attributes import amounts
from segmentation.market import Market, assumed_exposure, assumed_market, brought_in, estimate
from segmentation.status import is_new

RESULT_COLUMNS = ("excess", "capital", "years_open", "new")
# Once gains are withdrawn, Dietz's capital can fall to nothing. It is held at this share of mean assets.
LEAST_CAPITAL = 0.5


@dataclass(frozen=True)
class Month:
    """Arrays in the customers' order."""

    closing: date
    brought_in: np.ndarray  # money and securities, net
    assets: np.ndarray | None  # None without a snapshot
    holdings: np.ndarray | None


def with_tenure(customers: pd.DataFrame, opening: date, closing: date, years: float) -> pd.DataFrame:
    """Add years_open and new, from khrq and xhrq."""
    start, end = _open_days(customers, opening, closing)
    share = (end - start) / (closing - opening).days
    return customers.assign(years_open=share * years, new=is_new(customers["khrq"], closing))


def with_results(customers: pd.DataFrame, months: Iterable[Month], closing: date) -> pd.DataFrame:
    """Add excess and capital. The first of `months` ends on the window's opening snapshot."""
    later = iter(months)
    snapshot = first = next(later)
    start, end = _open_days(customers, first.closing, closing)
    market, flow_days, flows, assets, snapshots = np.zeros((5, len(customers)))
    began = 0
    for month in later:
        ended = (month.closing - first.closing).days
        # Money moves in the middle of a month, but as an account opens, or closes, in that month.
        day = np.where(start >= max(began, 1), start, np.where(end < ended, end, (began + ended) / 2))
        flow_days += month.brought_in * (end - day).clip(0)
        flows += month.brought_in
        if month.assets is not None:
            market += _market_gain(snapshot, month, flows)
            assets += month.assets
            snapshots += month.assets != 0
            snapshot, flows = month, np.zeros(len(customers))
        began = ended
    opening = amounts(customers, "zczz1")
    mean_assets = (opening + assets) / np.maximum(snapshots + (opening != 0), 1)
    return _with(customers, market, opening + flow_days / (end - start), mean_assets)


def with_assumed_results(customers: pd.DataFrame, years: float, market: Market | None = None) -> pd.DataFrame:
    """Add whichever columns are missing, from khxfzl alone. The `market` is theirs unless given."""
    if "years_open" not in customers:
        customers = customers.assign(years_open=years, new=False)
    if "excess" in customers:
        return customers
    gain = (market or assumed_market(customers)).gain(*assumed_exposure(customers))
    opening, closing = amounts(customers, "zczz1"), amounts(customers, "zczz2")
    # Money moves in the middle of the window. An account that began empty is measured from its first money.
    capital = opening + brought_in(customers) * np.where(opening == 0, 1, 0.5)
    return _with(customers, gain, capital, (opening + closing) / 2)


def _with(
    customers: pd.DataFrame, market: np.ndarray, capital: np.ndarray, assets: np.ndarray
) -> pd.DataFrame:
    return customers.assign(
        excess=(amounts(customers, "ndyk") - market).round(2) + 0.0,
        capital=np.maximum(capital, LEAST_CAPITAL * assets.clip(0)).round(2),
    )


def _market_gain(before: Month, after: Month, flows: np.ndarray) -> np.ndarray:
    assert before.assets is not None and before.holdings is not None
    assert after.assets is not None and after.holdings is not None
    profit = after.assets - before.assets - flows
    # Whatever change in holdings is not profit was bought, or moved in.
    bought = (after.holdings - before.holdings - profit) * ((before.holdings != 0) | (after.holdings != 0))
    return estimate(profit, before.holdings, bought).gain(before.holdings, bought)


def _open_days(customers: pd.DataFrame, opening: date, closing: date) -> tuple[np.ndarray, np.ndarray]:
    """From when to when each was open, in days since `opening`: for at least one."""
    opened, closed = (
        (np.asarray(customers[column], "datetime64[D]") - np.datetime64(opening)) / np.timedelta64(1, "D")
        for column in ("khrq", "xhrq")
    )
    days = (closing - opening).days
    start = np.fmax(opened - 1, 0).clip(max=days - 1)
    return start, np.maximum(np.fmin(closed, days), start + 1)
