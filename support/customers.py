"""Simulated khxfzl tables, drawn around the segments of the thesis's Table 4.1."""

import numpy as np
import pandas as pd

from segmentation.scaling import fit_scaling, value_weights
from segmentation.settings import ScalingKind

# Table 4.1 of the thesis: customers, then the means of assets, commission, trades, transfers, net
# deposits and return.
SEGMENTS = np.array(
    [
        [382, 248_089, 1_280, 28.4, 3.7, 9_501, -0.0138],
        [211, 1_852_414, 7_888, 680.5, 25.3, -1_200, -0.0531],
        [66, 2_734_165, 29_159, 792.4, 38.1, 3_151, 0.0693],
        [8_157, 13_213, 138, 87.2, 10.6, 601, -0.0351],
        [888, 1_141, 3.6, 0.12, 0.04, -6, 0.002],
    ]
)


def simulated_customers(count: int, spread: float = 0.7, seed: int = 0) -> pd.DataFrame:
    """A khxfzl table drawn around Table 4.1, with log-normal `spread`. `label` is the planted segment."""
    random = np.random.default_rng(seed)
    label = random.choice(5, count, p=SEGMENTS[:, 0] / SEGMENTS[:, 0].sum())

    def around(column: int) -> np.ndarray:
        return SEGMENTS[label, column] * random.lognormal(-(spread**2) / 2, spread, count)

    assets, trades, transfers = around(1).round(2), random.poisson(around(3)), random.poisson(around(4))
    deposits = (SEGMENTS[label, 5] * random.normal(1, 1.5, count) * (transfers > 0)).round(2)
    profit = (assets * (SEGMENTS[label, 6] + random.normal(0, 0.03, count) * (trades > 0))).round(2)
    return pd.DataFrame(
        {
            "zczz1": assets,
            "zczz2": assets + deposits + profit,
            "jycs": trades,
            "jjgx": (around(2) * (trades > 0)).round(2),
            "cqcs": transfers,
            "cqce": deposits,
            "ndyk": profit,
            "label": label,
        }
    )


def prepared(customers: pd.DataFrame, kind: ScalingKind = "business") -> tuple[np.ndarray, np.ndarray]:
    """Standardised attributes and value weights, as `antseg run` makes them."""
    return fit_scaling(customers, kind, {}, 1).transform(customers, 1), value_weights(customers)
