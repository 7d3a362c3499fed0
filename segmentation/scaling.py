"""From amounts to comparable numbers: scaling, value weights, and fences that mark unusual customers.

Every statistic is taken from sorted values, so that not even its last digit depends on row order.
"""

import math
from collections.abc import Iterable, Iterator, Mapping
from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import BaseModel, BeforeValidator

from segmentation.attributes import ATTRIBUTES, Curve, amounts, attribute, mean_assets, named
from segmentation.market import Market, in_market
from segmentation.revenue import revenue
from segmentation.settings import ScalingKind
from segmentation.text import Text, UserError

TAIL = 0.003  # a group smaller than this share is too small to be a segment
OVERSHOOT = 0.25  # how far past its fence, in standard deviations, the most extreme value lands
WEIGHT_TAIL = 0.001  # value above this top share earns no more weight
FEW_ROWS = 20  # among fewer rows none can be called extreme
SKEWED = 1.0  # skewness from which a column of any table is treated as an amount

LACKING = Text(
    "客群要按 {name} 划分，但这些客户没有这项数字。请提供它；"
    "或把它从 [segments.attribute_weights] 中去掉，再用 --refit 重新聚类。",
    "The segments are drawn on {name}, which these customers lack. Supply it, or take it out of "
    "[segments.attribute_weights] and cluster again with --refit.",
)


class ColumnScale(BaseModel, frozen=True):
    """One column becomes weight * (curve(value / knee) - centre) / spread. An unknown value is typical."""

    curve: Curve
    knee: float
    centre: float
    spread: float
    weight: float
    low: float  # the fences, in standardised units before the weight
    high: float
    reined: bool  # whether values past a fence are drawn back to it
    typical: float = 0  # the median, in the fences' units

    def apply(self, values: np.ndarray) -> np.ndarray:
        scores = (_bend(values, self.curve, self.knee) - self.centre) / self.spread
        scores[np.isnan(scores)] = self.typical
        if self.reined:
            past = np.flatnonzero((scores < self.low) | (scores > self.high))
            fence = scores[past].clip(self.low, self.high)
            scores[past] = fence + OVERSHOOT * np.tanh((scores[past] - fence) / OVERSHOOT)
        return scores * self.weight


class Scaling(BaseModel, frozen=True):
    """How a model's customers were standardised, kept so that later months are treated alike."""

    kind: ScalingKind
    columns: Annotated[dict[str, ColumnScale], BeforeValidator(named)]  # by attribute, in the order of X
    # Every month is read as if this had been its market, and each account over the time that it was open.
    # With None, as in format 1 and the thesis, figures are read as they stand.
    market: Market | None = None

    def transform(self, customers: pd.DataFrame, years: float) -> np.ndarray:
        """X, the standardised attributes of a khxfzl frame whose window is `years` long."""
        read = _read(customers, self.columns, self.kind, self.market, years)
        return np.column_stack([self.columns[name].apply(values) for name, values in read])

    def unusual_attributes(self, X: np.ndarray) -> np.ndarray:
        """Which cells of X lie past a fence."""
        low, high = np.array([(c.low * c.weight, c.high * c.weight) for c in self.columns.values()]).T
        return (low > X) | (high < X)

    def unusual(self, X: np.ndarray) -> np.ndarray:
        """Which rows of X are extreme in some attribute."""
        return np.asarray(self.unusual_attributes(X).any(axis=1))


def fit_scaling(
    customers: pd.DataFrame,
    kind: ScalingKind,
    attribute_weights: Mapping[str, float],
    years: float,
    market: Market | None = None,
) -> Scaling:
    """Measure a khxfzl frame. An attribute's weight multiplies its share of a squared distance.

    With a `market`, this and every later frame needs the columns of `segmentation.results`.
    """
    columns = {}
    names = [
        *ATTRIBUTES,
        *(n for n, weight in sorted(attribute_weights.items()) if weight and n not in ATTRIBUTES),
    ]
    for name, values in _read(customers, names, kind, market, years):
        if not len(ordered := np.sort(values[~np.isnan(values)])):
            raise UserError(LACKING.format(name=name))
        curve = attribute(name).curve if kind == "business" else "linear"
        knee = _magnitude(ordered, 0.75) if curve == "asinh" else 1.0
        if curve is None:
            curve, knee = _choose_curve(ordered)
        columns[name] = _fit_column(ordered, kind, curve, knee, attribute_weights.get(name, 1.0))
    return Scaling(kind=kind, columns=columns, market=market)


def value_weights(customers: pd.DataFrame) -> np.ndarray:
    """How much each customer counts in the fit: equal parts for being one, for revenue and for assets."""
    return _weigh([revenue(customers), mean_assets(customers)], len(customers))


def standardise_table(frame: pd.DataFrame, kind: ScalingKind = "business") -> np.ndarray:
    """Any numeric table without empty cells, treated as the attributes are."""
    columns = []
    for values in frame.to_numpy(np.float64).T:
        ordered = np.sort(values)
        curve, knee = _choose_curve(ordered) if kind == "business" else ("linear", 1.0)
        columns.append(_fit_column(ordered, kind, curve, knee, 1.0).apply(np.ascontiguousarray(values)))
    return np.column_stack(columns)


def table_weights(values: pd.DataFrame) -> np.ndarray:
    """Value weights from the columns of any table that say what a row is worth."""
    return _weigh(list(values.to_numpy(np.float64).T), len(values))


def _read(
    customers: pd.DataFrame, names: Iterable[str], kind: ScalingKind, market: Market | None, years: float
) -> Iterator[tuple[str, np.ndarray]]:
    if market:
        customers = in_market(customers, market)
    for name in names:
        own = attribute(name)
        if own.column not in customers or not pd.api.types.is_numeric_dtype(customers[own.column]):
            raise UserError(LACKING.format(name=name))
        span = amounts(customers, "years_open") if market and own.by_time_open else years
        yield name, own.read(customers, span, kind == "business")


def _bend(values: np.ndarray, curve: Curve, knee: float) -> np.ndarray:
    if curve == "log":  # a debt counts as having nothing
        return np.log1p(values.clip(0) / knee)
    return np.arcsinh(values / knee) if curve == "asinh" else values


def _magnitude(values: np.ndarray, quantile: float) -> float:
    """A quantile of the sizes of the values that are not zero."""
    sizes = np.abs(values[values != 0])
    return float(np.quantile(sizes, quantile, method="lower")) if len(sizes) else 1.0


def _tail_count(count: int, share: float) -> int:
    return math.ceil(count * share) if count >= FEW_ROWS else 0


def _without_tails(ordered: np.ndarray) -> np.ndarray:
    tail = _tail_count(len(ordered), TAIL)
    return ordered.clip(ordered[tail], ordered[-1 - tail])


def _fences(ordered: np.ndarray) -> tuple[float, float]:
    """One standard deviation beyond where the tails begin."""
    body = _without_tails(ordered)
    margin = body.std() if body[0] < body[-1] else 0.0
    return body[0] - margin, body[-1] + margin


def _choose_curve(ordered: np.ndarray) -> tuple[Curve, float]:
    """Logarithms for skewed amounts, asinh for signed ones with long tails, and no curve for the rest."""
    body = _without_tails(ordered)
    if body[0] == body[-1]:
        return "linear", 1.0
    scores = (body - body.mean()) / body.std()
    squares = scores * scores
    if body[0] >= 0:
        # The knee follows the column's own unit, so yuan and ten thousand yuan give the same segments.
        return ("log", _magnitude(body, 0.05)) if (squares * scores).mean() > SKEWED else ("linear", 1.0)
    long_tailed = (squares * squares).mean() > 6  # twice a normal distribution's kurtosis
    return ("asinh", _magnitude(body, 0.75)) if long_tailed else ("linear", 1.0)


def _fit_column(
    ordered: np.ndarray, kind: ScalingKind, curve: Curve, knee: float, weight: float
) -> ColumnScale:
    bent = _bend(ordered, curve, knee)
    low, high = _fences(bent)
    if kind == "business":
        bent = bent.clip(low, high)
    if bent[0] == bent[-1]:
        centre, spread = bent[0], 1.0
    elif kind == "minmax":
        centre, spread = bent[0], bent[-1] - bent[0]
    elif kind == "decimal":
        centre, spread = 0.0, 10.0 ** (math.floor(math.log10(max(-bent[0], bent[-1]))) + 1)
    else:
        centre = bent.mean()
        spread = np.abs(bent - centre).mean() if kind == "mad" else bent.std()
    return ColumnScale(
        curve=curve,
        knee=knee,
        centre=centre,
        spread=spread,
        weight=math.sqrt(weight),
        low=(low - centre) / spread,
        high=(high - centre) / spread,
        reined=kind == "business",
        typical=(bent[len(bent) // 2] - centre) / spread,
    )


def _weigh(columns: list[np.ndarray], count: int) -> np.ndarray:
    parts = [np.ones(count)]
    for values in columns:
        ordered = np.sort(values).clip(0)
        # A few giants would take all the weight, and with it a segment: they count as average rows.
        bent = np.log1p(ordered / _magnitude(ordered, 0.05))
        usual = ordered[bent <= _fences(bent)[1]]
        cap = usual[-1 - _tail_count(len(usual), WEIGHT_TAIL)]
        if cap > 0:
            parts.append(np.where(values > usual[-1], 1, values.clip(0, cap) / usual.clip(0, cap).mean()))
    return np.sum(parts, axis=0) / len(parts)
