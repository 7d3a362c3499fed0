"""Who the customers are, how they behave, and how that changes from month to month."""

from typing import NamedTuple

import numpy as np


class Habits(NamedTuple):
    """The means of a type, or arrays with each customer's own values. Rates are for a year."""

    wealth: np.ndarray  # yuan
    trades: np.ndarray
    commission_rate: np.ndarray
    holdings: np.ndarray  # securities held when fully invested
    invested: np.ndarray  # the share of time for which a holding is kept, not waiting as cash
    trend: np.ndarray  # of the securities picked
    transfers: np.ndarray
    transfer_size: np.ndarray  # as a share of wealth
    deposit_share: np.ndarray  # of transfers


# The five segments of the thesis's Table 4.1, in its order, with its shares, assets and commission. Its
# customers paid as little as 1.6 yuan a trade; these pay at least 5, and so trade less often.
TYPES = ("steady", "losing", "winning", "retail", "inactive")
STEADY, LOSING, WINNING, RETAIL, INACTIVE = range(len(TYPES))
ABSENT = -1
SHARES = np.array([382, 211, 66, 8157, 888]) / 9704
MEANS = Habits(
    wealth=np.array([248_000, 1_850_000, 2_730_000, 13_200, 1_100]),
    trades=np.array([16, 280, 340, 23, 0.12]),
    commission_rate=np.array([0.0017, 0.00018, 0.00028, 0.0005, 0.001]),
    holdings=np.array([5, 8, 8, 2, 1]),
    invested=np.array([0.7, 0.8, 0.8, 0.75, 0.25]),
    trend=np.array([0.01, -0.14, 0.25, -0.015, 0.0]),
    transfers=np.array([3.7, 25, 38, 10.6, 0.04]),
    transfer_size=np.array([0.036, 0.008, 0.007, 0.025, 0.2]),
    deposit_share=np.array([0.82, 0.47, 0.47, 0.55, 0.4]),
)

# The chance in a year that a customer of the row's type turns into the column's.
DRIFT = np.array(
    [
        [0, 0.006, 0.002, 0.012, 0],
        [0.01, 0, 0.02, 0, 0],
        [0.005, 0.06, 0, 0, 0],
        [0.001, 0, 0, 0, 0.005],
        [0, 0, 0, 0.02, 0],
    ]
)
BUY_AND_HOLD = 0.05  # of steady savers hardly trade at all
JOINING = 0.025  # of the book, in a year
WINDING_DOWN = np.array([0.03, 0.05, 0.02, 0.02, 0.03])  # the chance in a year of starting to, by type
LONGEST_WIND_DOWN = 7  # months; the shortest is one, which gives no warning
RELENTING = 0.07  # the chance in a month that a customer who is winding down stays after all


class Population:
    """`advance` moves everybody on by a month."""

    def __init__(self, customers: int, months: int, activity: float, rng: np.random.Generator) -> None:
        self._rng = rng
        self._activity = activity
        # Exact shares, so that even a small branch has its few large customers.
        self.kind = rng.permutation(
            np.searchsorted(SHARES.cumsum(), (np.arange(customers) + 0.5) / customers)
        )
        # Customer numbers are given out in order, so the last ones are those who join.
        joiners = round(customers * (1 - 1 / (1 + JOINING * months / 12)))
        self.joins = np.zeros(customers, np.int64)  # the month; 0 is before the first snapshot
        self.joins[customers - joiners :] = np.sort(rng.integers(1, months + 1, joiners))
        self.present = self.joins == 0  # has an account at some time in this month
        self.arriving = np.zeros(customers, bool)
        self.changed = np.zeros(customers, bool)
        self.months_left = np.zeros(customers, np.int64)  # of a wind-down, this month included; else 0
        self.takes_securities = rng.random(customers) < 0.3  # to another firm, instead of selling them
        self._buys_and_holds = (self.kind == STEADY) & (rng.random(customers) < BUY_AND_HOLD)
        # Where a customer lies within a type lasts for life, also through a change of type.
        self._traits = rng.standard_normal((5, customers)).clip(-3, 3)

    @property
    def leaving(self) -> np.ndarray:
        return self.months_left == 1

    def advance(self, month: int) -> None:
        rng, size = self._rng, len(self.kind)
        self.present = self.present & ~self.leaving
        self.months_left = np.where(rng.random(size) < RELENTING, 0, (self.months_left - 1).clip(min=0))
        settled = self.present & (self.months_left == 0)

        starting = settled & (rng.random(size) < WINDING_DOWN[self.kind] / 12)
        self.months_left[starting] = rng.integers(1, LONGEST_WIND_DOWN + 1, starting.sum())

        thresholds, draw = DRIFT.cumsum(axis=1) / 12, rng.random(size)
        self.changed = settled & ~starting & (draw < thresholds[self.kind, -1])
        self.kind[self.changed] = (draw[self.changed, None] < thresholds[self.kind[self.changed]]).argmax(1)

        self.arriving = self.joins == month
        self.present = self.present | self.arriving

    def habits(self) -> Habits:
        """Each customer's habits in this month. Neighbouring types overlap in every one of them."""
        means = Habits(*(column[self.kind] for column in MEANS))
        wealth, trading, fee, skill, transferring = self._traits
        # Customers who wind down all but stop trading, and pay nothing more in.
        pace = self._activity * (self.present & ~self.leaving) * np.where(self.months_left > 0, 0.1, 1)
        return means._replace(
            wealth=means.wealth * _spread(wealth, 0.8),
            trades=means.trades * _spread(trading, 0.55) * pace * np.where(self._buys_and_holds, 0.02, 1),
            commission_rate=means.commission_rate * _spread(fee, 0.2),
            trend=means.trend + 0.04 * skill,
            transfers=means.transfers * _spread(0.5 * trading + 0.87 * transferring, 0.45) * pace,
            deposit_share=means.deposit_share * (self.months_left == 0),
        )


def _spread(trait: np.ndarray, sigma: float) -> np.ndarray:
    """A log-normal factor whose mean is 1."""
    return np.exp(sigma * trait - sigma**2 / 2)
