"""The figures of each group of customers: the columns of the thesis's Table 4.1."""

import math
from collections.abc import Iterable

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from segmentation.attributes import attribute, profiled
from segmentation.status import CLOSED, counted

WHOLE_BOOK = 0  # segments are numbered from 1
# A return outside these says only that the capital was too small to measure it on.
CREDIBLE_RETURNS = (-1, 3)


def totals(groups: np.ndarray, amounts: ArrayLike, size: int) -> np.ndarray:
    """Each group's sum in yuan. Whole fen add without error in float64, in any order."""
    return np.bincount(groups, np.rint(np.asarray(amounts) * 100), size) / 100


def exact_sum(amounts: ArrayLike) -> float:
    return float(np.rint(np.asarray(amounts) * 100).sum() / 100)


def capital(customers: pd.DataFrame) -> np.ndarray:
    """What a return is earned on. Format 1 took opening assets and whatever was brought in, net."""
    if "capital" in customers:
        return customers["capital"].to_numpy()
    brought = customers["cqce"].to_numpy() + customers["zqce"].to_numpy()
    return np.maximum(customers["zczz1"].to_numpy() + np.maximum(brought, 0), 0)


def ratio(part: ArrayLike, whole: ArrayLike) -> np.ndarray:
    """part / whole, and NaN where there is no whole to take a share of."""
    return np.asarray(part) / np.where(np.asarray(whole) > 0, whole, np.nan)


def profile(customers: pd.DataFrame, numbers: list[int], further: Iterable[str] = ()) -> pd.DataFrame:
    """One row for each segment in `numbers`, then WHOLE_BOOK. An empty segment has NaN for its averages.

    Columns: customers, unusual, capital and return_rate; the total, `_mean` and `_median` of each figure
    that `customers` has; assets_min and assets_max; the `_share` of customers, assets, commission and any
    revenue; except in format 1, opening_mean and years_open_mean; and the `_mean`, `_median` and `_spread` of
    each `further` attribute, where it is known. CLOSED accounts are in the totals alone.
    """
    segment = customers["segment"].to_numpy().astype(np.intp)
    rows = [*numbers, WHOLE_BOOK]
    is_customer = counted(segment)
    members = [*(np.flatnonzero((segment == number) & is_customer) for number in numbers), is_customer]
    count = np.array([*map(len, members[:-1]), is_customer.sum()])

    def total_and_mean(values: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        sums = totals(segment, values, CLOSED + 1)
        sums[WHOLE_BOOK] = exact_sum(sums)
        of_customers = sums[rows]
        of_customers[-1] = round(sums[WHOLE_BOOK] - sums[CLOSED], 2)
        return sums[rows], ratio(of_customers, count)

    table = {
        "customers": count,
        "unusual": total_and_mean(customers["unusual"])[0],
        "capital": total_and_mean(capital(customers))[0],
    }
    attributes = {name: own for name, own in profiled().items() if own.column in customers}
    for name, own in attributes.items():
        values = customers[own.column].to_numpy()
        table[name], table[f"{name}_mean"] = total_and_mean(values)
        parts = [np.sort(values[member]) for member in members]
        places = {"median": 0.5} | ({"min": 0, "max": 1} if name == "assets" else {})
        for suffix, place in places.items():
            table[f"{name}_{suffix}"] = np.array([_at(part, place) for part in parts])
    for name in further:
        values = customers[attribute(name).column].to_numpy(float)
        known = [np.sort(part[~np.isnan(part)]) for part in (values[member] for member in members)]
        table[f"{name}_median"] = np.array([_at(part, 0.5) for part in known])
        for suffix, measure in (("mean", np.mean), ("spread", np.std)):
            table[f"{name}_{suffix}"] = np.array([measure(part) if len(part) else np.nan for part in known])
    for name in ("customers", "assets", "commission", *attributes.keys() & {"revenue"}):
        table[f"{name}_share"] = ratio(table[name], table[name][-1])
    table["return_rate"] = returns = ratio(table["profit"], table["capital"])
    if "capital" in customers:
        returns[returns != returns.clip(*CREDIBLE_RETURNS)] = np.nan
        table["opening_mean"] = total_and_mean(customers["zczz1"])[1]
        table["years_open_mean"] = total_and_mean(customers["years_open"] * 1e4)[1] / 1e4
    counts = [name for name, own in attributes.items() if own.unit == "count"]
    whole_numbers = dict.fromkeys(("customers", "unusual", *counts), "int64")
    return pd.DataFrame(table, index=pd.Index(rows, name="segment")).astype(whole_numbers)


def _at(ordered: np.ndarray, place: float) -> float:
    """The value that lies this far along, or the mean of the two nearest."""
    index = place * (len(ordered) - 1)
    return (ordered[math.floor(index)] + ordered[math.ceil(index)]) / 2 if len(ordered) else np.nan


def measures(customers: pd.DataFrame, groups: np.ndarray, size: int) -> pd.DataFrame:
    """The customers, assets and commission of each of the groups 0 to size - 1."""
    groups = groups.astype(np.intp)
    return pd.DataFrame(
        {
            "customers": np.bincount(groups, minlength=size),
            "assets": totals(groups, customers["zczz2"], size),
            "commission": totals(groups, customers["jjgx"], size),
        }
    )
