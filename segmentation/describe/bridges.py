"""Why a figure moved. A bridge is a first level, the steps from it, and the level that they reach."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from segmentation.describe.profiles import WHOLE_BOOK, exact_sum, totals


def asset_bridge(accounts: pd.DataFrame, reported: float | None = None) -> pd.Series:
    """From assets_before to assets. `reported` is what the selection held with its customers of then.

    All that accounts `opened` or `closed` in the month moved is in their own steps, and not in deposits,
    withdrawals and moved. The market's step is what no flow explains, as a customer's profit is.
    """
    closed = accounts["closed"].to_numpy()
    opened = accounts["opened"].to_numpy() & ~closed
    others, brought = ~(opened | closed), accounts["net_new_money"].to_numpy()
    before, after = exact_sum(accounts["assets_before"]), exact_sum(accounts["assets"])
    first = before if reported is None else reported
    steps = {
        "before": first,
        "reassigned": before - first,
        "market": after - before - exact_sum(brought),
        "deposits": exact_sum(accounts["deposits"] * others),
        "withdrawals": -exact_sum(accounts["withdrawals"] * others),
        "moved": exact_sum(accounts["moved"] * others),
        "opened": exact_sum(brought[opened]),
        "closed": exact_sum(brought[closed]),
        "after": after,
    }
    return pd.Series(steps).round(2) + 0.0


def commission_bridge(before: Mapping[str, float], after: Mapping[str, float]) -> pd.Series:
    """Commission is trading days, times turnover a day, times the rate. They are changed in that order.

    Without turnover, trades a day and the commission on a trade take the places of the last two.
    """
    has_turnover = pd.notna(before["turnover"]) and pd.notna(after["turnover"])
    volume, price = ("turnover", "rate") if has_turnover else ("trades", "per_trade")
    first, last = before["commission"], after["commission"]
    with_days, with_volume = first, last  # where either month has no trading, there is no rate to compare
    if before[volume] > 0 and after[volume] > 0:
        with_days = first * after["trading_days"] / before["trading_days"]
        with_volume = first * after[volume] / before[volume]
    days, volumes, prices = np.diff(np.round([first, with_days, with_volume, last], 2))
    steps = {"before": first, "trading_days": days, volume: volumes, price: prices, "after": last}
    return pd.Series(steps).round(2) + 0.0


def split_change(
    source: np.ndarray, target: np.ndarray, before: ArrayLike, after: ArrayLike, numbers: list[int]
) -> pd.DataFrame:
    """For each of the segments `numbers`, then WHOLE_BOOK: before + same + moved_in + moved_out = after.

    A row of the arguments is a customer, or a flow of them. Those who moved in count at their later amount,
    and those who moved out at their earlier one, below zero.
    """
    stayed, size = source == target, max(*numbers, source.max(initial=0), target.max(initial=0)) + 1
    first, last = totals(source, before, size), totals(target, after, size)
    came, went = totals(target, after * ~stayed, size), totals(source, before * ~stayed, size)
    columns = {"same": last - came - first + went, "moved_in": came, "moved_out": -went}
    split = pd.DataFrame({"before": first, **columns, "after": last}).loc[numbers]
    split.loc[WHOLE_BOOK] = split.sum()
    return split.round(2).rename_axis("segment") + 0.0
