"""The latest month's forecast, by whichever methods won its backtest."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
from threadpoolctl import threadpool_limits

from segmentation.service.backtest import Backtest, backtest
from segmentation.service.forecast import Lesson, Revenue, Risk, inputs, simple_revenue, taught_by
from segmentation.service.months import QUARTER, Months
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
    # The matrices are narrow, so BLAS's own threads would only wait for each other, on cores that ours need.
    with threadpool_limits(1, "blas"), ThreadPoolExecutor(2) as pool:
        drawn = {now: pool.submit(Lesson.drawn, months, now) for now in range(1, months.latest - QUARTER + 1)}
        if (tested := backtest(months, lambda now: drawn[now].result(), settings, call_share)) is None:
            return None
        now, method = months.latest, tested.risk_method
        lessons = [drawn[earlier].result() for earlier in taught_by(now)]
        model = Risk.learnt(lessons, method, settings)
        earning = Revenue.learnt(lessons) if tested.revenue_method == "model" else None

        def predict(start: int) -> tuple[np.ndarray, np.ndarray]:
            block = months.take(slice(start, start + BLOCK))
            X, usual = matrix(signs(block, now)), block.usual(now)
            return (
                model.predict(inputs(method, block, now, X, settings), usual),
                earning.predict(X, usual) if earning else simple_revenue(tested.revenue_method, block, now),
            )

        risks, revenues = zip(*pool.map(predict, range(0, len(months.opened), BLOCK)), strict=True)
    present, is_open = months.present(now), months.closed > now
    risk = np.where(is_open, np.concatenate(risks) * present, np.nan)
    return Outlook(tested, model, risk.round(4), (np.concatenate(revenues) * present).round(2))
