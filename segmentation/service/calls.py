"""Whom an account manager should call, why, and what came of last month's list."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from segmentation.describe.movement import positions
from segmentation.describe.profiles import WHOLE_BOOK, capital, ratio
from segmentation.settings import CallSettings
from segmentation.text import Text, yuan

LISTS = {
    "leaving": Text("流失预警", "May be leaving"),
    "inactive": Text("有资产未交易", "Inactive with assets"),
    "upgrade": Text("升级潜力", "Close to a more valuable segment"),
}


@dataclass(frozen=True)
class Reason:
    list: str
    wording: Text  # {share} and {amount} both stand for the row's call_figure
    action: Text

    def explain(self, figure: float) -> Text:
        return self.wording.format(share=f"{figure:.0%}", amount=yuan(figure))


# A customer is listed once, for the first of these that applies.
REASONS = {
    "securities_out": Reason(
        "leaving",
        Text("净转出 {share} 的资产，以证券为主", "Moved out {share} of their assets, mostly as securities"),
        Text(
            "当天联系，了解是否转往其他券商，商谈费率与服务",
            "Call today: ask if they are changing broker, and discuss terms",
        ),
    ),
    "money_out": Reason(
        "leaving",
        Text("净转出 {share} 的资产，以资金为主", "Moved out {share} of their assets, mostly as cash"),
        Text(
            "本周联系，了解资金去向和对服务的意见",
            "Call this week: ask where the money went and how service has been",
        ),
    ),
    "drying_up": Reason(
        "leaving",
        Text("交易比此前减少 {share}", "Trading is down {share} on their earlier pace"),
        Text(
            "询问交易减少的原因，排查软件、费率和服务问题",
            "Ask why they trade less; check software, fees and service",
        ),
    ),
    "heavy_loss": Reason(
        "leaving",
        Text("亏损达本金的 {share}", "Lost {share} of their capital"),
        Text(
            "安排投资顾问检视持仓，核实风险承受能力",
            "Book a review with an adviser, and recheck their tolerance for risk",
        ),
    ),
    "idle_assets": Reason(
        "inactive",
        Text("持有 {amount}，很少或没有交易", "Holds {amount} with few or no trades"),
        Text("提供账户检视，介绍适合的产品", "Offer an account review and suitable products"),
    ),
    "near_better": Reason(
        "upgrade",
        Text("接近佣金中位数为 {amount} 的客群", "Close to a segment whose median commission is {amount}"),
        Text(
            "了解需求，邀请体验该客群的服务", "Learn their needs and offer a trial of that segment's service"
        ),
    ),
}

OUTCOMES = {
    "left": Text("已销户或不在本范围", "Closed, or no longer here"),
    "drained": Text("资产又减少一半以上", "Assets fell by more than half"),
    "listed": Text("仍在名单上", "Still on the list"),
    "moved_up": Text("升入更高价值客群", "Moved to a more valuable segment"),
    "moved_down": Text("降入较低价值客群", "Moved to a less valuable segment"),
    "cleared": Text("不再符合名单条件", "No longer meets the list's conditions"),
}


def find_calls(
    customers: pd.DataFrame,
    table: pd.DataFrame,
    settings: CallSettings,
    years: float,
    recent_years: float,
    last_month: pd.DataFrame | None,
) -> pd.DataFrame:
    """For every customer: call_reason (a key of REASONS, or ""), call_figure and call_stake.

    The stake is a year's commission: what a leaver pays now, or what the others might add.
    """
    assets, commission = customers["zczz2"].to_numpy(), customers["jjgx"].to_numpy()
    # A ready khxfzl file has only the whole window's flows. Either way prices play no part in them.
    prefix = "recent_" if "recent_cqce" in customers else ""
    cash_in, securities_in = (customers[prefix + column].to_numpy() for column in ("cqce", "zqce"))
    assets_if_kept = assets - cash_in - securities_in
    outflow = ratio(-cash_in - securities_in, assets_if_kept)
    drop = _trading_drop(customers, settings, years, recent_years, last_month)
    loss = ratio(-customers["ndyk"], capital(customers))
    valuable = _top(commission, settings.valuable_share) | _top(
        np.maximum(customers["zczz1"].to_numpy(), assets_if_kept), settings.valuable_share
    )

    funded, trading = (
        assets >= max(settings.inactive_assets, 0.01),
        customers["jycs"].to_numpy() > settings.inactive_trades,
    )
    peers = funded & trading
    usual_yield = np.median(commission[peers] / assets[peers]) if peers.any() else 0.0
    own, next_nearest = (_median_commission(table, customers[column]) for column in ("segment", "runner_up"))
    above_average = table.index[table["commission_mean"] > table.loc[WHOLE_BOOK, "commission_mean"]]
    near_better = (
        (customers["clarity"].to_numpy() <= settings.upgrade_clarity)
        & customers["runner_up"].isin(above_average).to_numpy()
        & (next_nearest > np.maximum(own, commission))
    )

    moving_out = valuable & (outflow >= settings.outflow_share)
    cases = {
        "securities_out": (moving_out & (securities_in < cash_in), outflow, commission),
        "money_out": (moving_out, outflow, commission),
        "drying_up": (valuable & (drop >= settings.trading_drop), drop, commission),
        "heavy_loss": (valuable & (loss >= settings.loss_rate), loss, commission),
        "idle_assets": (funded & ~trading, assets, assets * usual_yield),
        "near_better": (near_better, next_nearest, next_nearest - commission),
    }
    reachable = ~(customers["mdr"] | customers["closed"]).to_numpy()
    applies, figures, stakes = zip(*(cases[reason] for reason in REASONS), strict=True)
    chosen = [reachable & case for case in applies]
    reason = np.select(chosen, range(1, len(REASONS) + 1))
    return pd.DataFrame(
        {
            "call_reason": pd.Categorical.from_codes(reason, ["", *REASONS]),
            "call_figure": np.select(chosen, figures),
            "call_stake": np.round(np.select(chosen, stakes) / years, 2),
        },
        index=customers.index,
    )


def call_list(reasons: pd.Series) -> pd.Series:
    return reasons.astype(str).map({key: reason.list for key, reason in REASONS.items()}).astype(str)


def outcomes(listed: pd.DataFrame, now: pd.DataFrame, table: pd.DataFrame) -> pd.DataFrame:
    """Last month's calls with segment_now (0 if gone), assets_now and outcome, a key of OUTCOMES."""
    later = now.reset_index(drop=True).reindex(positions(listed["khh"], now["khh"])).set_axis(listed.index)
    segment = later["segment"].fillna(0).astype(int)
    rise = _median_commission(table, segment) - _median_commission(table, listed["segment"])
    cases = {
        "left": later["closed"].ne(False),
        "drained": later["zczz2"] < listed["zczz2"] / 2,
        "listed": call_list(later["call_reason"]) == call_list(listed["call_reason"]),
        "moved_up": rise > 0,
        "moved_down": rise < 0,
    }
    outcome = np.select(list(cases.values()), list(cases), "cleared")
    return listed.assign(segment_now=segment, assets_now=later["zczz2"], outcome=outcome)


def _top(values: np.ndarray, share: float) -> np.ndarray:
    return (values > 0) & ((values > np.quantile(values, 1 - share, method="lower")) | (share == 1))


def _median_commission(table: pd.DataFrame, segments: pd.Series) -> np.ndarray:
    return (
        table["commission_median"]
        .reindex(range(int(segments.to_numpy().max(initial=0)) + 1))
        .to_numpy()[segments]
    )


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
