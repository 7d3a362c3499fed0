"""Simulated months in which some customers wind down over four months, and the rest go on as they were."""

import numpy as np
import pandas as pd

from segmentation.service.gathering import gather


def history(months=14, size=1500, seed=0, leavers=0.25):
    """The month's ends, their frames, and the accounts."""
    random = np.random.default_rng(seed)
    ends = pd.date_range("2023-12-31", periods=months + 1, freq="ME")
    khh = pd.Series([f"{row:06}" for row in range(size)])
    wealth, habit = random.lognormal(11, 1, size), random.lognormal(1.8, 0.4, size)
    start = np.where(random.random(size) < leavers, random.integers(2, months + 1, size), 999)
    assets, frames = wealth, []
    for month, end in enumerate(ends):
        trades = random.poisson(habit * np.where(month < start, 1, 0.3 * (month <= start)))
        taken = assets * np.select([month == start, month == start + 3], [0.15, 1])
        assets = assets - taken
        columns = {
            "khh": khh,
            "assets": assets,
            "holdings": assets,
            "other_revenue": 0.0,
            "commission": trades * wealth / 1e4,
        }
        columns |= {
            "deposits": 0.0,
            "withdrawals": taken,
            "moved": 0.0,
            "trades": trades,
            "active_days": trades,
        }
        idle = pd.to_timedelta(random.integers(0, 28, size) // (trades + 1), "D")
        frames.append(pd.DataFrame(columns).assign(last_trade=(end - idle).where(trades > 0)))
    accounts = pd.DataFrame({"khh": khh, "khrq": pd.NaT, "xhrq": pd.NaT, "closed": False})
    return {f"{end:%Y-%m}": end.date() for end in ends}, frames, accounts


def gathered(ends, frames, accounts):
    return gather(ends, lambda month, columns: frames[list(ends).index(month)][columns], accounts)


def months_of(**options):
    return gathered(*history(**options))[0]
