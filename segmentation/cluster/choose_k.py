"""How many clusters: the last one that still pays for itself."""

from collections.abc import Mapping

import numpy as np


def weigh_evidence(costs: Mapping[int, float], low: int, high: int) -> list[dict]:
    gains = {
        k: float(np.log(costs[k - 1] / max(costs.get(k, 0), 1e-12 * costs[1]))) for k in range(2, high + 2)
    }
    scores = {k: gains[k] / max(gains[k + 1], 1e-9) for k in range(low, high + 1)}
    chosen = max(scores, key=scores.__getitem__)
    return [
        {"k": k, "inertia": costs[k], "gain": gains[k], "score": scores[k], "chosen": k == chosen}
        for k in scores
    ]
