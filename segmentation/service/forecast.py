"""Each customer's chance of leaving within a quarter, and their revenue in it, learnt from earlier months."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from segmentation.service import rules
from segmentation.service.months import QUARTER, YEAR, Months, last, total
from segmentation.service.regression import Regression, regress
from segmentation.service.signs import matrix, signs
from segmentation.settings import CallSettings

RiskMethod = Literal["model", "recency", "rules"]
RevenueMethod = Literal["model", "last_quarter", "usual_quarter"]

LESSONS = 8  # the month-ends that a forecast learns from
FADING = 0.75  # each counts for this much of the next
ROWS = 2_000  # drawn from each
RISK_RIDGE, REVENUE_RIDGE = 10, 50
MARKET = 30  # customers; fewer say nothing of the market
FLOOR = 0.05  # of the mean revenue, added to each customer's usual so that those with none can start


@dataclass(frozen=True)
class Lesson:
    """A seeded sample of the customers at one month's end, and what they did in the next quarter."""

    now: int
    customers: Months
    X: np.ndarray
    weights: np.ndarray  # how many customers each row stands for
    mean_revenue: float

    @classmethod
    def drawn(cls, months: Months, now: int) -> Lesson:
        rows = np.flatnonzero(months.present(now))
        usual = months.usual(now)[rows]
        mean = max(float(usual.mean(dtype=float)), 0.01) if len(rows) else 0.01
        importance = _importance(usual, mean)
        chance = np.minimum(ROWS * importance / max(importance.sum(), 1), 1)
        chosen = np.random.default_rng(months.ends[now]).random(len(rows)) < chance
        sample = months.take(rows[chosen])
        return cls(now, sample, matrix(signs(sample, now)), 1 / chance[chosen], mean)


def _importance(usual: np.ndarray, mean: float) -> np.ndarray:
    """Those who pay more matter more, but a few must not decide everything."""
    return np.sqrt(1 + usual.astype(float) / mean)


def taught_by(now: int) -> range:
    """The month-ends whose next quarter is known at `now`."""
    return range(max(now - QUARTER - LESSONS + 1, 1), now - QUARTER + 1)


@dataclass(frozen=True)
class Risk:
    """Taking money away and ceasing to trade have different signs, so each has its own regression."""

    draining: Regression
    fading: Regression  # of those who do not drain

    @classmethod
    def learnt(cls, lessons: list[Lesson], method: RiskMethod, settings: CallSettings) -> Risk:
        X = np.concatenate([inputs(method, one.customers, one.now, one.X, settings) for one in lessons])
        drained = np.concatenate([one.customers.drained(one.now) for one in lessons])
        faded = np.concatenate([one.customers.faded(one.now) for one in lessons])
        usual, weights, mean = _weighted(lessons)
        weights = weights * _importance(usual, mean)
        rest = ~drained & (usual > 0)
        return cls(
            regress("logistic", X, drained, weights, RISK_RIDGE),
            regress("logistic", X[rest], faded[rest], weights[rest], RISK_RIDGE),
        )

    def predict(self, X: np.ndarray, usual: np.ndarray) -> np.ndarray:
        return 1 - (1 - self.draining.predict(X)) * (1 - self.fading.predict(X) * (usual > 0))

    def pushes(self, X: np.ndarray) -> np.ndarray:
        """About how much each feature adds to each customer's risk."""
        drain, fade = self.draining.predict(X)[:, None], self.fading.predict(X)[:, None]
        return (1 - drain) * (1 - fade) * (drain * self.draining.pushes(X) + fade * self.fading.pushes(X))


def inputs(method: RiskMethod, months: Months, now: int, X: np.ndarray, settings: CallSettings) -> np.ndarray:
    """A simple method gets its chances from the same regressions, on its one sign."""
    if method == "model":
        return X
    if method == "recency":
        return np.log1p(months.idle_days(now))[:, None].astype(np.float32)
    if not len(X):
        return X[:, :1]
    # The rules' bar of value is the whole book's, which a sample cannot show, so the chances go without it.
    everyone = settings.model_copy(update={"valuable_share": 1})
    return rules.replay(months, now, everyone)[:, None].astype(np.float32)


@dataclass(frozen=True)
class Revenue:
    """The next quarter, as a multiple of the customer's usual."""

    multiple: Regression
    floor: float

    @classmethod
    def learnt(cls, lessons: list[Lesson]) -> Revenue:
        usual, weights, mean = _weighted(lessons)
        X, base = cls._prepared(np.concatenate([one.X for one in lessons]), usual, FLOOR * mean)
        paid = np.concatenate([_paid_in_a_level_market(one) for one in lessons])
        return cls(regress("poisson", X, paid / base, weights * base, REVENUE_RIDGE), FLOOR * mean)

    def predict(self, X: np.ndarray, usual: np.ndarray) -> np.ndarray:
        X, base = self._prepared(X, usual, self.floor)
        return self.multiple.predict(X) * base

    @staticmethod
    def _prepared(X: np.ndarray, usual: np.ndarray, floor: float) -> tuple[np.ndarray, np.ndarray]:
        own_part = np.log((usual + floor / 10) / (usual + floor))
        return np.vstack([X.T, own_part]).T, QUARTER * (usual.astype(float) + floor)


def _paid_in_a_level_market(lesson: Lesson) -> np.ndarray:
    """The next quarter's revenue, less the rise or fall that all who went on trading shared.

    That is the market's doing, and a model that learnt it would expect the last boom or slump again.
    """
    revenue, now = lesson.customers.revenue, lesson.now
    year, paid = revenue[last(now, YEAR)].clip(0), total(revenue, now + QUARTER, QUARTER).clip(0)
    since_first = QUARTER * year.sum(axis=0) / (len(year) - (year > 0).argmax(axis=0))
    weights = lesson.weights * ((paid > 0) & (since_first > 0))
    return paid * (weights @ since_first) / (weights @ paid) if np.count_nonzero(weights) >= MARKET else paid


def simple_revenue(method: RevenueMethod, months: Months, now: int) -> np.ndarray:
    if method == "last_quarter":
        return total(months.revenue, now, QUARTER).clip(0).astype(float)
    return QUARTER * months.usual(now).astype(float)


def _weighted(lessons: list[Lesson]) -> tuple[np.ndarray, np.ndarray, float]:
    """Each row's usual revenue and weight, and the book's latest mean revenue."""
    newest = lessons[-1]
    usual = np.concatenate([one.customers.usual(one.now) for one in lessons])
    weights = np.concatenate([one.weights * FADING ** (newest.now - one.now) for one in lessons])
    return usual, weights, newest.mean_revenue


def reasons(model: Risk | None, months: Months, now: int) -> tuple[np.ndarray, np.ndarray]:
    """What raises each customer's risk most, of what is worth saying: keys of REASONS or "", and figures.

    Each has three columns. Without a model, the signs come in their own order.
    """
    found = signs(months, now)
    order = np.column_stack([sign.telling for sign in found.values()]).astype(float)
    if model:
        starts = np.cumsum([0, *(len(sign.features) for sign in found.values())])[:-1]
        order *= np.add.reduceat(model.pushes(matrix(found)), starts, axis=1)
    figures = np.column_stack([sign.figure for sign in found.values()]).astype(float).round(2)
    best = np.argsort(-order, axis=1, kind="stable")[:, :3]
    said = np.take_along_axis(order, best, axis=1) > 0
    return np.where(said, np.array(list(found))[best], ""), np.take_along_axis(figures, best, axis=1) * said


def worth_a_call(risk: np.ndarray, usual: np.ndarray, settings: CallSettings) -> np.ndarray:
    """Those with most revenue at risk, unless their own risk is under half that of the book's revenue."""
    at_risk = risk * usual
    likely = 2 * risk * usual.sum(dtype=float) >= at_risk.sum()
    return rules.top(at_risk * likely, settings.forecast_share)
