"""The latest month's forecast, by whichever methods won its backtest."""

from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from segmentation.service.backtest import Backtest, backtest
from segmentation.service.forecast import Lesson, Revenue, Risk, inputs, simple_revenue, taught_by
from segmentation.service.months import Months
from segmentation.service.signs import matrix, signs
from segmentation.settings import CallSettings

MONTHS_READ = 15
BLOCK = 20_000  # customers at a time, which stay within the processor's cache


@dataclass(frozen=True)
class Outlook:
    backtest: Backtest
    model: Risk
    risk: np.ndarray  # NaN for a closed account
    revenue: np.ndarray


def outlook(months: Months, settings: CallSettings, call_share: float = 1) -> Outlook | None:
    """None where there is too little history for a backtest."""
    lesson = cache(partial(Lesson.drawn, months))
    if (tested := backtest(months, lesson, settings, call_share)) is None:
        return None
    now, method = months.latest, tested.risk_method
    lessons = [lesson(earlier) for earlier in taught_by(now)]
    model = Risk.learnt(lessons, method, settings)
    earning = Revenue.learnt(lessons) if tested.revenue_method == "model" else None
    risks, revenues = [], []
    for start in range(0, len(months.opened), BLOCK):
        block = months.take(slice(start, start + BLOCK))
        X, usual = matrix(signs(block, now)), block.usual(now)
        risks.append(model.predict(inputs(method, block, now, X, settings), usual))
        revenues.append(
            earning.predict(X, usual) if earning else simple_revenue(tested.revenue_method, block, now)
        )
    present, is_open = months.present(now), months.closed > now
    risk = np.where(is_open, np.concatenate(risks) * present, np.nan)
    return Outlook(tested, model, risk.round(4), (np.concatenate(revenues) * present).round(2))
