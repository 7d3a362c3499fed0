"""The figures of each group of customers: the columns of the thesis's Table 4.1."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from segmentation.attributes import ATTRIBUTES

WHOLE_BOOK = 0  # segments are numbered from 1


def totals(groups: np.ndarray, amounts: ArrayLike, size: int) -> np.ndarray:
    """Each group's sum in yuan. Whole fen add without error in float64, in any order."""
    return np.bincount(groups, np.rint(np.asarray(amounts) * 100), size) / 100


def exact_sum(amounts: ArrayLike) -> float:
    return float(np.rint(np.asarray(amounts) * 100).sum() / 100)


def capital(customers: pd.DataFrame) -> np.ndarray:
    """What a return is earned on: opening assets and whatever was brought in, net."""
    brought = customers["cqce"].to_numpy() + customers["zqce"].to_numpy()
    return np.maximum(customers["zczz1"].to_numpy() + np.maximum(brought, 0), 0)


def ratio(part: ArrayLike, whole: ArrayLike) -> np.ndarray:
    """part / whole, and NaN where there is no whole to take a share of."""
    return np.asarray(part) / np.where(np.asarray(whole) > 0, whole, np.nan)


def profile(customers: pd.DataFrame, numbers: list[int], medians: bool = True) -> pd.DataFrame:
    """One row for each segment in `numbers`, then WHOLE_BOOK. An empty segment has NaN for its averages.

    Columns: customers, unusual, capital and return_rate; the total, `_mean` and `_median` of each attribute
    that `customers` has; assets_min and assets_max; the `_share` of customers, assets and commission.
    Without `medians`, which take half of the time, the least and greatest are left out too.
    """
    segment = customers["segment"].to_numpy().astype(np.intp)
    rows = [*numbers, WHOLE_BOOK]
    members = [*(np.flatnonzero(segment == number) for number in numbers), slice(None)]

    def summed(values: ArrayLike) -> np.ndarray:
        sums = totals(segment, values, max(rows) + 1)
        sums[WHOLE_BOOK] = exact_sum(sums)
        return sums[rows]

    count = summed(np.ones(len(segment)))
    table = {
        "customers": count,
        "unusual": summed(customers["unusual"]),
        "capital": summed(capital(customers)),
    }
    attributes = {name: attribute for name, attribute in ATTRIBUTES.items() if attribute.column in customers}
    for name, attribute in attributes.items():
        values = customers[attribute.column].to_numpy()
        table[name] = summed(values)
        table[f"{name}_mean"] = ratio(table[name], count)
        if not medians:
            continue
        parts = [np.sort(values[member]) for member in members]  # np.median is far quicker on these
        statistics = {"median": np.median} | ({"min": np.min, "max": np.max} if name == "assets" else {})
        for suffix, statistic in statistics.items():
            table[f"{name}_{suffix}"] = np.array([statistic(p) if len(p) else np.nan for p in parts])
    for name in ("customers", "assets", "commission"):
        table[f"{name}_share"] = ratio(table[name], table[name][-1])
    table["return_rate"] = ratio(table["profit"], table["capital"])
    counts = [name for name, attribute in attributes.items() if attribute.unit == "count"]
    whole_numbers = dict.fromkeys(("customers", "unusual", *counts), "int64")
    return pd.DataFrame(table, index=pd.Index(rows, name="segment")).astype(whole_numbers)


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
