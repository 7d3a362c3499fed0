"""Whom an account manager should call, and why."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from pydantic import BaseModel

from segmentation.describe.profiles import WHOLE_BOOK
from segmentation.lists import members, membership
from segmentation.matching import positions
from segmentation.revenue import revenue
from segmentation.service import rules
from segmentation.service.backtest import Backtest
from segmentation.service.forecast import reasons, worth_a_call
from segmentation.service.months import QUARTER, YEAR, Months
from segmentation.service.outcomes import looking_back, median_revenue
from segmentation.service.outlook import Outlook, outlook
from segmentation.service.reasons import ALERTS, REASONS, call_list
from segmentation.service.workload import allot, capacities
from segmentation.settings import CallSettings, ListSettings
from segmentation.status import NEW

# Each call's reasons, the chief one first.
REASON_COLUMNS = {
    "call_reason": "call_figure",
    "call_reason_2": "call_figure_2",
    "call_reason_3": "call_figure_3",
}
FORECAST_COLUMNS = ("leave_risk", "next_revenue")


@dataclass(frozen=True)
class Background:
    """What is known beside the month's khxfzl."""

    months: Months | None = None  # beginning with the month's customers, in their order
    last_month: pd.DataFrame | None = None  # khh and yearly_trades, for a ready file
    resting: pd.Series = field(default_factory=lambda: pd.Series([], dtype=str))  # not to be called again yet
    own_lists: Mapping[str, ListSettings] = field(default_factory=dict)


class CallFacts(BaseModel, frozen=True):
    history: int  # months; 0 for a ready file
    backtest: Backtest | None  # None: there is no forecast


def find_calls(
    customers: pd.DataFrame,
    table: pd.DataFrame,
    settings: CallSettings,
    years: float,
    recent_years: float,
    background: Background,
) -> tuple[pd.DataFrame, CallFacts]:
    """For every customer: REASON_COLUMNS, call_stake, held_out, FORECAST_COLUMNS, `looking_back`'s, and the
    `membership` of each own list.
    """
    months, own_lists, count = background.months, background.own_lists, len(customers)
    capacity = capacities(customers, settings)
    ahead = outlook(months, settings, capacity.sum() / count) if months else None
    warnings = rules.warnings(customers, settings, years, recent_years, background.last_month)
    own = months.take(slice(count)) if months else None
    risk, earnings = (ahead.risk[:count], ahead.revenue[:count]) if ahead else np.full((2, count), np.nan)
    forecast = {"leave_risk": risk, "next_revenue": earnings}
    on_list = {
        name: members(name, one.where, customers.assign(**forecast)) for name, one in own_lists.items()
    }
    growth = _expected_growth(customers, ahead, years)
    lists = [
        _forecast_leavers(own, ahead, warnings, settings)
        if own and ahead
        else _warned(customers, warnings, years),
        *(
            _chosen(customers, on_list[name], place)
            for place, name in enumerate(own_lists)
            if own_lists[name].calls
        ),
        _inactive(customers, settings, years, growth),
        _upgrades(customers, table, settings, growth),
    ]
    calls = pd.concat(lists)
    calls = calls[~calls.index.duplicated()]  # on the first list that they belong to
    calls = calls.assign(list=call_list(calls["call_reason"]), alert=calls["call_reason"].isin(ALERTS))
    barred = (customers["mdr"] | customers["closed"]).to_numpy()[calls.index]
    barred = barred | (positions(customers["khh"].iloc[calls.index], background.resting) >= 0)
    calls = allot(calls[~barred], customers, capacity, settings)

    def spread(column: str, values: np.ndarray | None = None) -> np.ndarray:
        values = calls[column].fillna(0).to_numpy() if values is None else values
        everybody = np.zeros(count, values.dtype)
        everybody[calls.index] = values
        return everybody

    columns = {"call_stake": spread("call_stake").round(2), "held_out": spread("held_out")}
    keys = pd.Index(["", *REASONS])
    for reason, figure in REASON_COLUMNS.items():
        codes = keys.get_indexer(calls[reason].fillna("")).astype(np.int8)
        columns |= {reason: pd.Categorical.from_codes(spread(reason, codes), keys), figure: spread(figure)}
    columns |= forecast | (looking_back(own) if own else {})
    columns |= {membership(name): flags for name, flags in on_list.items()}
    facts = CallFacts(
        history=len(months.periods) if months else 0, backtest=ahead.backtest if ahead else None
    )
    return pd.DataFrame(columns, index=customers.index, copy=False), facts


def _calls(
    rows: np.ndarray, keys: np.ndarray, figures: np.ndarray, stake: np.ndarray, order: np.ndarray
) -> pd.DataFrame:
    """The calls to `rows`, by falling `order`, each with the first three of its `keys` that are not ""."""
    keys, figures = (
        np.column_stack([given, np.zeros((len(rows), 2), given.dtype)]) for given in (keys, figures)
    )
    first = np.argsort(keys == "", axis=1, kind="stable")
    keys, figures = (
        np.take_along_axis(given, first, axis=1) for given in (keys, np.where(keys == "", 0, figures))
    )
    columns = {"call_stake": stake[rows].astype(float)}
    for place, (reason, figure) in enumerate(REASON_COLUMNS.items()):
        columns |= {reason: keys[:, place], figure: figures[:, place].astype(float)}
    return pd.DataFrame(columns, index=rows).iloc[np.argsort(-order[rows], kind="stable")]


def _said(cases: rules.Cases, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    keys = np.column_stack([np.where(applies[rows], key, "") for key, (applies, _) in cases.items()])
    return keys, np.column_stack([figure[rows] for _, figure in cases.values()])


def _warned(customers: pd.DataFrame, warnings: rules.Cases, years: float) -> pd.DataFrame:
    """Without a chance to weigh it by, all that they pay is at stake."""
    rows = np.flatnonzero(np.any([applies for applies, _ in warnings.values()], axis=0))
    yearly = revenue(customers) / years
    return _calls(rows, *_said(warnings | {"pays": (yearly > 0, yearly)}, rows), yearly, yearly)


def _forecast_leavers(
    months: Months, ahead: Outlook, warnings: rules.Cases, settings: CallSettings
) -> pd.DataFrame:
    now, method = months.latest, ahead.backtest.risk_method
    risk, yearly = np.nan_to_num(ahead.risk[: len(months.opened)]), YEAR * months.usual(now).astype(float)
    alerts = {key: warnings[key] for key in ALERTS}
    # The rule holds for three months after the money goes, but it is news only once.
    fresh = (months.outflow(now - 1, QUARTER) < settings.outflow_share) | (
        months.outflow(now, 1) >= settings.outflow_share
    )
    alerted = np.any([applies for applies, _ in alerts.values()], axis=0)
    if method == "rules":
        listed = np.any([applies for applies, _ in warnings.values()], axis=0)
    else:
        listed = worth_a_call(risk, yearly, settings)
    rows = np.flatnonzero(listed | (alerted & fresh))
    keys, figures = _said(warnings if method == "rules" else alerts, rows)
    signs, their_figures = reasons(ahead.model if method == "model" else None, months.take(rows), now)
    signs[alerted[rows, None] & (signs == "withdrawing")] = ""  # the alert has said so
    keys, figures = np.hstack([keys, signs]), np.hstack([figures, their_figures])
    keys = np.column_stack(
        [keys, np.where((keys == "").all(axis=1), "no_sign", ""), np.full(len(rows), "pays")]
    )
    figures = np.column_stack([figures, np.zeros(len(rows)), yearly[rows].round(2)])
    return _calls(rows, keys, figures, risk * yearly, risk * yearly)


def _chosen(customers: pd.DataFrame, listed: np.ndarray, place: int) -> pd.DataFrame:
    """One of the analyst's lists, whose `place` among them is the reason's figure. No stake is claimed."""
    rows, nothing = np.flatnonzero(listed), np.zeros(len(listed))
    return _calls(rows, *_said({"own_list": (listed, nothing + place)}, rows), nothing, revenue(customers))


def _expected_growth(customers: pd.DataFrame, ahead: Outlook | None, years: float) -> np.ndarray | None:
    """Of a year's revenue, with no call made. The simple methods of forecasting expect none."""
    if ahead is None:
        return None
    growth = YEAR / QUARTER * ahead.revenue[: len(customers)] - revenue(customers) / years
    return growth * (ahead.backtest.revenue_method == "model")


def _inactive(
    customers: pd.DataFrame, settings: CallSettings, years: float, growth: np.ndarray | None
) -> pd.DataFrame:
    assets, paid = customers["zczz2"].to_numpy(), revenue(customers)
    funded = assets >= max(settings.inactive_assets, 0.01)
    trading = customers["jycs"].to_numpy() > settings.inactive_trades
    if growth is None:
        peers = funded & trading
        growth = assets * (np.median(paid[peers] / assets[peers]) if peers.any() else 0) / years
    idle = funded & ~trading & (customers["segment"] != NEW).to_numpy()
    rows = np.flatnonzero(idle)
    return _calls(rows, *_said({"idle_assets": (idle, assets)}, rows), growth.clip(0), assets)


def _upgrades(
    customers: pd.DataFrame, table: pd.DataFrame, settings: CallSettings, growth: np.ndarray | None
) -> pd.DataFrame:
    """Never towards a segment that loses to the market, nor one that only trades more on no more assets."""
    means = table.get("revenue_mean", table["commission_mean"])
    better = (means > means[WHOLE_BOOK]) & (table["excess"] >= 0)
    near = customers["clarity"].to_numpy() <= settings.upgrade_clarity
    near &= customers["runner_up"].isin(table.index[better]).to_numpy()
    own, target = (median_revenue(table, customers[column]) for column in ("segment", "runner_up"))
    assets, paid = table["assets_median"], revenue(customers)
    richer = (
        assets.reindex(customers["runner_up"]).to_numpy() > assets.reindex(customers["segment"]).to_numpy()
    )
    expected = np.zeros(len(near)) if growth is None else growth
    near &= richer & (target > np.maximum(own, paid)) & (expected >= 0)
    rows = np.flatnonzero(near)
    cases = {"near_better": (near, target)}
    return _calls(rows, *_said(cases, rows), expected, expected - customers["clarity"].to_numpy())
