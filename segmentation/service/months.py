"""The months' history as arrays, and what it means for a customer to leave."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

QUARTER, YEAR = 3, 12  # months
MOVED_OUT = 0.5  # of their assets
FADED = 0.25  # of their usual revenue
NEVER = 10_000  # the month in which an open account closes


@dataclass(frozen=True)
class Months:
    """Customers over consecutive months, oldest first. The customer is the last axis of every array."""

    periods: tuple[str, ...]
    ends: tuple[int, ...]  # each month's last day, counted from 1970
    book: tuple[float, ...]  # each month's revenue from all customers, which `take` leaves whole
    opened: np.ndarray  # the first month in which each was a customer
    closed: np.ndarray  # the month in which each account closed, or NEVER
    revenue: np.ndarray
    assets: np.ndarray  # at the month's end
    paid_in: np.ndarray  # money and securities
    paid_out: np.ndarray
    beyond_market: np.ndarray  # profit, less what the book's holdings typically made
    trades: np.ndarray
    active_days: np.ndarray
    last_trade: np.ndarray  # the day of the last one within the month, or 0

    def take(self, customers: np.ndarray | slice) -> Months:
        arrays: dict[str, Any] = {k: v for k, v in vars(self).items() if isinstance(v, np.ndarray)}
        return replace(self, **{name: values[..., customers] for name, values in arrays.items()})

    @property
    def latest(self) -> int:
        return len(self.periods) - 1

    def present(self, now: int) -> np.ndarray:
        """Open accounts that have something to lose: assets, or revenue within the year."""
        return (self.opened <= now) & (now < self.closed) & ((self.assets[now] > 0) | (self.usual(now) > 0))

    def seen(self, now: int, span: int = YEAR) -> np.ndarray:
        """In how many of the `span` months up to `now` each was a customer; at least one."""
        return np.clip(now + 1 - self.opened, 1, span).astype(np.float32)

    def usual(self, now: int) -> np.ndarray:
        """Revenue a month, over the year up to `now` or since the account was opened."""
        return total(self.revenue, now, YEAR).clip(0) / self.seen(now)

    def market(self, now: int, months: slice) -> float:
        """The book's revenue in `months`, as a multiple of its usual at `now`."""
        usual = np.mean(self.book[last(now, YEAR)])
        return max(float(np.mean(self.book[months]) / usual), 0.01) if usual > 0 else 1.0

    def idle_days(self, now: int) -> np.ndarray:
        """Since the last trade. Without one in the year, about as long as they have been seen."""
        return np.minimum(self.ends[now] - self.last_trade[last(now, YEAR)].max(axis=0), self.seen(now) * 31)

    def gone(self, now: int, span: int) -> np.ndarray:
        """Money and securities moved out, net, in the `span` months up to `now`."""
        return total(self.paid_out, now, span) - total(self.paid_in, now, span)

    def outflow(self, now: int, span: int) -> np.ndarray:
        """The share of their assets that each moved out, net, in `span` months. Prices play no part."""
        gone = self.gone(now, span)
        return share(gone.clip(0), self.assets[now].clip(0) + gone)

    def drained(self, now: int, span: int = QUARTER) -> np.ndarray:
        """Who closes their account, or moves out half of what they hold now, in the next `span` months."""
        gone = self.gone(now + span, span)
        return (self.closed <= now + span) | ((self.assets[now] > 0) & (gone >= MOVED_OUT * self.assets[now]))

    def faded(self, now: int, span: int = QUARTER) -> np.ndarray:
        """Who pays under a quarter of their usual in the next `span` months. A slump lowers the bar."""
        slump = min(self.market(now, following(now, span)), 1)
        usual = self.usual(now)
        return (usual > 0) & (total(self.revenue, now + span, span) < FADED * slump * span * usual)

    def left(self, now: int, span: int = QUARTER) -> np.ndarray:
        return self.drained(now, span) | self.faded(now, span)


def last(now: int, span: int) -> slice:
    return slice(max(now + 1 - span, 0), now + 1)


def following(now: int, span: int = QUARTER) -> slice:
    return slice(now + 1, now + 1 + span)


def total(values: np.ndarray, now: int, span: int) -> np.ndarray:
    return values[last(now, span)].sum(axis=0)


def share(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """part / whole, and 0 where the whole is nothing."""
    return np.divide(part, whole, out=np.zeros(part.shape, np.float32), where=whole > 0)
