"""What the market gave each customer: what the book's typical holder made on the same exposure.

A closed network has no index to look up, and the book's own holdings are what its customers were exposed to.
"""

import numpy as np
import pandas as pd
from pydantic import BaseModel

from segmentation.attributes import RATE_BASE_FLOOR, amounts

FEW_HOLDERS = 20  # among fewer, the market cannot be told from their own luck
SAMPLE = 5_000
STEPS = 10
INTEREST = 0.01  # cash earns less than this share


class Market(BaseModel, frozen=True):
    """Two returns over a stretch of time. What was bought on the way met only a part of the market's move."""

    on_held: float = 0
    on_bought: float = 0

    def gain(self, held: np.ndarray, bought: np.ndarray) -> np.ndarray:
        return self.on_held * held + self.on_bought * bought


def estimate(profit: np.ndarray, held: np.ndarray, bought: np.ndarray) -> Market:
    """The returns that leave the least absolute error, counting a small holder as a large one."""
    size = held + bought.clip(0)
    rows = np.flatnonzero(size > RATE_BASE_FLOOR)
    if len(rows) < FEW_HOLDERS:
        return Market()
    rows = rows[:: -(-len(rows) // SAMPLE)]
    exposure, result = np.stack([held[rows], bought[rows]]) / size[rows], profit[rows] / size[rows]
    weights = np.ones(len(rows))
    for _ in range(STEPS):
        weighted = exposure * weights
        returns = np.linalg.lstsq(weighted @ exposure.T, weighted @ result, rcond=1e-9)[0]
        errors = np.abs(result - returns @ exposure)
        weights = 1 / np.maximum(errors, np.median(errors) + 1e-9)
    # Rounded, so that the last digits of a sum cannot make two computers disagree.
    return Market(on_held=round(returns[0], 6), on_bought=round(returns[1], 6))


def brought_in(customers: pd.DataFrame) -> np.ndarray:
    """Money and securities, net."""
    deposits = amounts(customers, "cqce")
    return deposits + amounts(customers, "zqce") if "zqce" in customers else deposits


def assumed_exposure(customers: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Held and bought, where khxfzl is all there is: everything, unless the account looks like idle cash."""
    opening = amounts(customers, "zczz1").clip(0)
    invested = (customers["jycs"].to_numpy() > 0) | (np.abs(amounts(customers, "ndyk")) > INTEREST * opening)
    return opening * invested, brought_in(customers) * invested


def assumed_market(customers: pd.DataFrame) -> Market:
    return estimate(amounts(customers, "ndyk"), *assumed_exposure(customers))


def in_market(customers: pd.DataFrame, market: Market) -> pd.DataFrame:
    """The customers with the profit and closing assets that `market` would have left them."""
    profit = amounts(customers, "excess")
    if market != Market():
        profit = profit + market.gain(*assumed_exposure(customers))
    closing = amounts(customers, "zczz2") - amounts(customers, "ndyk") + profit
    return customers.assign(ndyk=profit, zczz2=closing)
