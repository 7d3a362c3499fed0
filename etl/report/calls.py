"""Dividing a report's calls among lists and account managers."""

from collections.abc import Iterable

import pandas as pd

from segmentation.service.calls import LISTS

_MANAGER = ["yyb", "khjl"]  # two branches may each have a manager of the same name


def on_list(calls: pd.DataFrame, key: str) -> pd.DataFrame:
    """`key` is one of LISTS, or "" for them all."""
    return calls[calls["list"] == key] if key else calls


def of_each_manager(calls: pd.DataFrame) -> Iterable[tuple[tuple[str, str], pd.DataFrame]]:
    """A branch and a manager, and their calls."""
    return calls.astype(dict.fromkeys(_MANAGER, str)).groupby(_MANAGER)


def manager_totals(calls: pd.DataFrame) -> pd.DataFrame:
    """By branch and manager, the calls on each of LISTS and their call_stake. The highest comes first."""
    counted = calls.assign(**{key: calls["list"] == key for key in LISTS})
    totals = counted.groupby(_MANAGER, observed=True)[[*LISTS, "call_stake"]].sum().round(2)
    return totals.sort_values("call_stake", ascending=False, kind="stable")
