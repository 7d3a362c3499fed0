"""Fitting the lists to the calls that each manager can make, and holding some customers out."""

from hashlib import blake2b

import numpy as np
import pandas as pd

from segmentation.settings import CallSettings

MANAGER = ["yyb", "khjl"]  # two branches may each have a manager of the same name
CUSTOMERS_A_MANAGER = 400  # a branch's customers who have no manager get calls as if each so many had one


def capacities(customers: pd.DataFrame, settings: CallSettings) -> pd.Series:
    """Calls a month, by MANAGER."""
    counts = customers[MANAGER].value_counts(sort=False)
    counts = counts[counts > 0]
    unassigned = counts.index.get_level_values("khjl") == ""
    managers = np.where(unassigned, np.ceil(counts / CUSTOMERS_A_MANAGER), 1)
    return pd.Series(managers * settings.calls_per_manager, counts.index)


def allot(
    calls: pd.DataFrame, customers: pd.DataFrame, capacity: pd.Series, settings: CallSettings
) -> pd.DataFrame:
    """Those of `calls` that there is time for, and `held_out`. The index is their row in `customers`.

    Alerts come first, then the rest who may be leaving, then the other lists by turns, each in its own order.
    """
    calls = calls.assign(
        **{column: customers[column].array.take(calls.index) for column in ["khh", *MANAGER]}
    )
    turn = calls.groupby([*MANAGER, "list"], observed=True).cumcount() + 1
    calls = calls.assign(turn=turn.where(calls["list"] != "leaving", -calls["alert"].astype(int)))
    calls = calls.sort_values("turn", kind="stable")
    calls = calls.assign(held_out=held_out(calls["khh"], settings))
    # Only the calls before a customer decide whether they are listed, so both sides are chosen alike.
    given = calls.assign(given=~calls["held_out"])
    before = given.groupby(MANAGER, observed=True)["given"].cumsum() - given["given"]
    return calls[before.to_numpy() < capacity.reindex(pd.MultiIndex.from_frame(calls[MANAGER])).to_numpy()]


def held_out(numbers: pd.Series, settings: CallSettings) -> np.ndarray:
    """The same customers in every month, or a later call would spoil the comparison."""
    if not settings.holdout_share:
        return np.zeros(len(numbers), bool)
    lots = (
        blake2b(f"{settings.holdout_seed} {number}".encode(), digest_size=6).digest() for number in numbers
    )
    return np.array([int.from_bytes(lot) < settings.holdout_share * 256**6 for lot in lots], bool)
