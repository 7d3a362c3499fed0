"""The firm's own tiers, and the customers who are worth more than theirs."""

import numpy as np
import pandas as pd
from pydantic import BaseModel

from segmentation.groups import labelled
from segmentation.revenue import revenue
from segmentation.status import counted


class Tier(BaseModel, frozen=True):
    least: float  # closing assets
    typical_revenue: float | None  # the whole book's median; None for a tier without customers


def place_in_tiers(
    customers: pd.DataFrame, thresholds: dict[str, float]
) -> tuple[dict[str, pd.Categorical], dict[str, Tier]]:
    """The columns tier and tier_by_revenue, and the tiers from the lowest up.

    tier_by_revenue is the highest tier above their own whose typical customer pays no more than they do.
    """
    names = sorted(thresholds, key=thresholds.__getitem__)
    paid, is_customer = revenue(customers), counted(customers["segment"])
    own = np.searchsorted([thresholds[name] for name in names], customers["zczz2"], side="right") - 1
    if thresholds[names[0]] == 0:  # a debt is no reason to be in no tier
        own = own.clip(0)
    own[~is_customer] = -1
    tiers, deserved, to_beat = {}, np.full(len(own), -1), 0.0
    for rank, name in enumerate(names):
        typical = round(float(np.median(paid[own == rank])), 2) if (own == rank).any() else None
        tiers[name] = Tier(least=thresholds[name], typical_revenue=typical)
        # A tier that pays no more than those below it is nothing to be promoted to.
        if typical is not None and typical > to_beat:
            deserved[is_customer & (own < rank) & (paid >= typical)], to_beat = rank, typical
    return {"tier": labelled(own, names), "tier_by_revenue": labelled(deserved, names)}, tiers
