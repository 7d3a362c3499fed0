"""The four thresholds that warn of leaving where there is no forecast, and that a forecast must beat."""

import numpy as np
import pandas as pd

from segmentation.describe.profiles import capital, ratio
from segmentation.matching import positions
from segmentation.revenue import revenue
from segmentation.service.months import QUARTER, YEAR, Months, total
from segmentation.settings import CallSettings

Cases = dict[str, tuple[np.ndarray, np.ndarray]]  # by key of REASONS: whom it applies to, and their figure


def valuable(customers: pd.DataFrame, settings: CallSettings) -> np.ndarray:
    """The top share by revenue, or by the assets that they had or would have had they kept them."""
    kept = customers["zczz2"].to_numpy() - sum(recent_flows(customers))
    assets = np.maximum(customers["zczz1"].to_numpy(), kept)
    return top(revenue(customers), settings.valuable_share) | top(assets, settings.valuable_share)


def top(values: np.ndarray, share: float) -> np.ndarray:
    return (values > 0) & ((values > np.quantile(values, 1 - share, method="lower")) | (share == 1))


def recent_flows(customers: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Cash and securities in, net. A ready khxfzl file has only the whole window's."""
    prefix = "recent_" if "recent_cqce" in customers else ""
    return customers[prefix + "cqce"].to_numpy(), customers[prefix + "zqce"].to_numpy()


def warnings(
    customers: pd.DataFrame,
    settings: CallSettings,
    years: float,
    recent_years: float,
    last_month: pd.DataFrame | None = None,
) -> Cases:
    cash_in, securities_in = recent_flows(customers)
    outflow = ratio(-cash_in - securities_in, customers["zczz2"].to_numpy() - cash_in - securities_in)
    drop = _trading_drop(customers, settings, years, recent_years, last_month)
    loss = ratio(-customers["excess"], capital(customers))
    worth = valuable(customers, settings)
    moving_out = worth & (outflow >= settings.outflow_share)
    return {
        "securities_out": (moving_out & (securities_in < cash_in), outflow),
        "money_out": (moving_out & (securities_in >= cash_in), outflow),
        "drying_up": (worth & (drop >= settings.trading_drop), drop),
        "behind_market": (worth & (loss >= settings.loss_rate), loss),
    }


def replay(months: Months, now: int, settings: CallSettings) -> np.ndarray:
    """Whom the rules warned of at the end of a past month."""
    span, opening = min(now + 1, YEAR), months.assets[max(now - YEAR, 0)].clip(0)
    brought, nothing = -months.gone(now, span), np.zeros(len(opening))
    columns = {
        "zczz1": opening,
        "zczz2": months.assets[now],
        "jjgx": total(months.revenue, now, span),
        "jycs": total(months.trades, now, span),
        "excess": total(months.beyond_market, now, span),
        "capital": opening + brought.clip(0),
        "cqce": brought,
        "zqce": nothing,
        "recent_jycs": total(months.trades, now, QUARTER),
        "recent_cqce": -months.gone(now, QUARTER),
        "recent_zqce": nothing,
    }
    customers = pd.DataFrame(columns, copy=False)
    cases = warnings(customers, settings, span / YEAR, QUARTER / YEAR)
    return np.any([applies for applies, _ in cases.values()], axis=0)


def _trading_drop(
    customers: pd.DataFrame,
    settings: CallSettings,
    years: float,
    recent_years: float,
    last_month: pd.DataFrame | None,
) -> np.ndarray:
    """The fall in the pace of trading, or NaN where there was no habit to fall from."""
    trades = customers["jycs"].to_numpy()
    if "recent_jycs" in customers and years >= 1.5 * recent_years:
        recent = customers["recent_jycs"].to_numpy()
        pace, usual = recent / recent_years, (trades - recent) / (years - recent_years)
    elif last_month is not None:
        earlier = np.append(last_month["yearly_trades"], np.nan)  # position -1, a new customer, finds NaN
        pace, usual = trades / years, earlier[positions(customers["khh"], last_month["khh"])]
    else:
        return np.full(len(trades), np.nan)
    return 1 - pace / np.where(usual >= settings.usual_trades, usual, np.nan)
