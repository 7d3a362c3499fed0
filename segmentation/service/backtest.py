"""Trying the forecast and its rivals on the firm's past: each month by what was known at its end."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from pydantic import BaseModel

from segmentation.service import rules
from segmentation.service.forecast import (
    Lesson,
    Revenue,
    RevenueMethod,
    Risk,
    RiskMethod,
    inputs,
    simple_revenue,
    taught_by,
    worth_a_call,
)
from segmentation.service.months import QUARTER, Months, total
from segmentation.service.signs import matrix, signs
from segmentation.settings import CallSettings

RISK_METHODS: tuple[RiskMethod, ...] = ("model", "recency", "rules")
REVENUE_METHODS: tuple[RevenueMethod, ...] = ("model", "last_quarter", "usual_quarter")
TESTED_MONTHS = 3
LEAST_MONTHS = 2 * QUARTER + 2  # two to read, a quarter to learn from and a quarter to be tested on
LEAST_CASES = 20  # of those who left, and of those who stayed, to be tested on. Half will do to learn from
SAMPLE = 20_000
NEIGHBOURS = 25  # on either side in the order of revenue: the customers who are "equally valuable"


class Catch(BaseModel, frozen=True):
    listed: int
    left: float
    revenue: float  # a quarter's usual, of those who left


class PastList(BaseModel, frozen=True):
    period: str
    customers: int
    leaving_revenue: float
    catches: dict[str, Catch]  # by RiskMethod, and the model's list "shortened" to the rules' length
    by_chance: dict[str, Catch]  # what a random list of equally valuable customers catches, for each
    revenue: float  # of the next quarter
    predicted: dict[str, float]  # by RevenueMethod


class Fifth(BaseModel, frozen=True):
    customers: int
    predicted: float
    actual: float


class Backtest(BaseModel, frozen=True):
    months: list[PastList]
    sampled: bool
    ranking: dict[RiskMethod, float]  # AUC among the most valuable fifth
    errors: dict[RevenueMethod, float]  # mean absolute, in yuan a customer
    fifths: list[Fifth]  # of the model's risk, lowest first

    @property
    def risk_method(self) -> RiskMethod:
        """A simple method wins if it ranks better and catches as much revenue with a list of one length.

        Ranking alone counts a small customer as a large one, and revenue alone turns on a few customers.
        """

        def caught(key: str) -> float:
            return sum(month.catches[key].revenue for month in self.months)

        bars = {"model": 0.0, "recency": caught("model"), "rules": caught("shortened")}
        able = [method for method in self.ranking if caught(method) >= bars[method]]
        return max(able, key=self.ranking.__getitem__)

    @property
    def revenue_method(self) -> RevenueMethod:
        return min(self.errors, key=self.errors.__getitem__)


def backtest(
    months: Months, lesson: Callable[[int], Lesson], settings: CallSettings, call_share: float
) -> Backtest | None:
    """None with too few months or cases. `call_share` is the part of the book that the managers can call."""
    tested, tables = [], []
    customers = np.flatnonzero(months.opened <= months.latest)
    if sampled := len(customers) > SAMPLE:
        customers = np.sort(np.random.default_rng(0).choice(customers, SAMPLE, replace=False))
    sample = months.take(customers)
    for now in range(months.latest - QUARTER - TESTED_MONTHS + 1, months.latest - QUARTER + 1):
        lessons = [lesson(earlier) for earlier in taught_by(now)]
        if (
            _enough([one.customers.left(one.now) for one in lessons], LEAST_CASES // 2)
            and sample.present(now).any()
        ):
            present = sample.take(np.flatnonzero(sample.present(now)))
            tables.append(_tried(present, now, lessons, settings))
            tested.append(_summary(months.periods[now], tables[-1], call_share))
    if not _enough([table["left"].to_numpy() for table in tables]):
        return None
    table = pd.concat(tables, ignore_index=True)
    judged = table[table["top_fifth"]]
    judged = judged if _enough([judged["left"].to_numpy()]) else table
    fifths = table.groupby(pd.qcut(table["model"].rank(method="first"), 5), observed=True)
    return Backtest(
        months=tested,
        sampled=sampled,
        ranking={method: round(auc(judged[method], judged["left"]), 3) for method in RISK_METHODS},
        errors={way: round((table[f"by_{way}"] - table["paid"]).abs().mean(), 2) for way in REVENUE_METHODS},
        fifths=[
            Fifth(
                customers=len(own),
                predicted=round(own["model"].mean(), 4),
                actual=round(own["left"].mean(), 4),
            )
            for _, own in fifths
        ],
    )


def auc(scores: pd.Series, left: pd.Series) -> float:
    """How often somebody who left has a higher score than somebody who stayed."""
    leavers = int(left.sum())
    return float((scores.rank()[left].mean() - (leavers + 1) / 2) / (len(left) - leavers))


def _enough(outcomes: list[np.ndarray], least: int = LEAST_CASES) -> bool:
    left = sum(int(own.sum()) for own in outcomes)
    return min(left, sum(map(len, outcomes)) - left) >= least


def _tried(months: Months, now: int, lessons: list[Lesson], settings: CallSettings) -> pd.DataFrame:
    """A row for each customer: what each method said, and what happened. By falling revenue."""
    X, usual, model = matrix(signs(months, now)), months.usual(now), Risk.learnt(lessons, "model", settings)
    risk, warned = model.predict(X, usual), rules.replay(months, now, settings)
    by_recency = Risk.learnt(lessons, "recency", settings).predict(
        inputs("recency", months, now, X, settings), usual
    )
    columns = {
        "usual": QUARTER * usual.astype(float),
        "top_fifth": (usual > 0) & (usual >= np.quantile(usual, 0.8)),
        "recency_stake": by_recency * usual,
        "listed": worth_a_call(risk, usual, settings),
        "model": risk,
        "recency": months.idle_days(now),
        "rules": warned,
        "left": months.left(now),
        "paid": total(months.revenue, now + QUARTER, QUARTER).astype(float),
        "by_model": Revenue.learnt(lessons).predict(X, usual),
        **{f"by_{way}": simple_revenue(way, months, now) for way in REVENUE_METHODS[1:]},
    }
    return pd.DataFrame(columns).sort_values("usual", ascending=False, kind="stable")


def _summary(period: str, table: pd.DataFrame, call_share: float) -> PastList:
    table = table.assign(
        stake=table["model"] * table["usual"],
        chance=table["left"].rolling(2 * NEIGHBOURS + 1, center=True, min_periods=1).mean(),
    )
    most = int(np.ceil(call_share * len(table)))
    ours = table[table["listed"]].nlargest(most, "stake")
    lists = {
        "model": ours,
        "recency": table.nlargest(len(ours), "recency_stake"),
        "rules": table[table["rules"]].head(most),
    }
    lists["shortened"] = ours.head(len(lists["rules"]))

    def catches(column: str) -> dict[str, Catch]:
        return {
            method: Catch(
                listed=len(own),
                left=round(float(own[column].sum()), 1),
                revenue=round(float((own[column] * own["usual"]).sum()), 2),
            )
            for method, own in lists.items()
        }

    return PastList(
        period=period,
        customers=len(table),
        leaving_revenue=round(table.loc[table["left"], "usual"].sum(), 2),
        catches=catches("left"),
        by_chance=catches("chance"),
        revenue=round(table["paid"].sum(), 2),
        predicted={way: round(table[f"by_{way}"].sum(), 2) for way in REVENUE_METHODS},
    )
