"""The accounts. Cash and holdings change only here, and only together with the journal rows that say so.

Money is whole hundredths of an account's currency, so everything adds up exactly.
"""

from collections import defaultdict
from enum import IntEnum

import numpy as np

from etl.simulation.market import SECTORS, Market

Columns = dict[str, np.ndarray]

LEAST_COMMISSION = 500
STAMP_TAX = 0.0005  # on sales
TRANSFER_FEE = 0.00001


class Summary(IntEnum):
    """Summary codes, as in zydm."""

    BANK_DEPOSIT = 101
    BANK_WITHDRAWAL = 102
    COUNTER_DEPOSIT = 103
    PURCHASE = 201
    SALE = 202
    DIVIDEND = 301
    INTEREST = 302
    LOAN = 401
    REPAYMENT = 402
    LOAN_INTEREST = 403
    SUBSCRIPTION = 501
    REDEMPTION = 502


class Books:
    """An account is one customer's money in one currency, with a place for one security of each sector."""

    def __init__(self, owner: np.ndarray, currency: np.ndarray, market: Market) -> None:
        self.owner = owner
        self.currency = currency
        self.market = market
        self.cash = np.zeros(len(owner), np.int64)
        self.debt = np.zeros(len(owner), np.int64)
        self.security = np.zeros((len(owner), SECTORS), np.int16)
        self.shares = np.zeros((len(owner), SECTORS), np.int64)
        self.day = 0
        self._last_serial = 0
        self._journals: dict[str, list[Columns]] = defaultdict(list)

    @property
    def prices(self) -> np.ndarray:
        return self.market.prices[self.day]

    def values(self, account: np.ndarray) -> np.ndarray:
        """Today's market value in each place of these accounts."""
        return self.shares[account] * self.prices[self.security[account]]

    def assets(self, account: np.ndarray) -> np.ndarray:
        return self.cash[account] - self.debt[account] + self.values(account).sum(axis=1)

    def post(
        self,
        account: np.ndarray,
        summary: np.ndarray | int,
        amount: np.ndarray,
        reverses: np.ndarray | int = 0,
    ) -> np.ndarray:
        """Move cash, and return the rows' serial numbers. An amount of zero leaves no row."""
        moves = amount != 0
        serial = self._last_serial + moves.cumsum()
        self._last_serial += int(moves.sum())
        np.add.at(self.cash, account, amount)
        self._record(
            "cash", moves, account=account, summary=summary, amount=amount, serial=serial, reverses=reverses
        )
        return serial

    def trade(self, account: np.ndarray, place: np.ndarray, shares: np.ndarray, rate: np.ndarray) -> None:
        """Buy (`shares` above zero) or sell the security of each place, at a commission `rate`."""
        security = self.security[account, place]
        value = np.abs(shares) * self.prices[security]
        tax = _whole(value * STAMP_TAX * (shares < 0))
        fee = _whole(value * TRANSFER_FEE)
        # Selling a nearly worthless holding must not overdraw the account.
        commission = np.minimum(np.maximum(_whole(value * rate), LEAST_COMMISSION), value - tax - fee)
        self.shares[account, place] += shares
        summary = np.where(shares > 0, Summary.PURCHASE, Summary.SALE)
        self.post(account, summary, -np.sign(shares) * value - commission - tax - fee)
        self._record(
            "trades",
            shares != 0,
            account=account,
            security=security,
            shares=shares,
            value=value,
            commission=commission,
            tax=tax,
            fee=fee,
        )

    def move_securities(self, account: np.ndarray, place: np.ndarray, shares: np.ndarray) -> None:
        """Take in (`shares` above zero) or hand over securities, with no cash moving."""
        security = self.security[account, place]
        self.shares[account, place] += shares
        value = shares * self.prices[security]
        self._record("securities", shares != 0, account=account, security=security, value=value)

    def borrow(self, account: np.ndarray, amount: np.ndarray) -> None:
        """A negative amount repays."""
        self.debt[account] += amount
        self.post(account, np.where(amount > 0, Summary.LOAN, Summary.REPAYMENT), amount)

    def take_journal(self, name: str) -> Columns:
        """The rows of "cash", "trades" or "securities" since the last call, in the order of events."""
        pieces = self._journals.pop(name)
        return {column: np.concatenate([piece.pop(column) for piece in pieces]) for column in list(pieces[0])}

    def _record(self, journal: str, keep: np.ndarray, **columns: np.ndarray | int) -> None:
        rows = np.flatnonzero(keep)
        self._journals[journal].append(
            {
                name: values[rows] if isinstance(values, np.ndarray) else np.full(len(rows), int(values))
                for name, values in {**columns, "day": self.day}.items()
            }
        )


def _whole(amount: np.ndarray) -> np.ndarray:
    return np.rint(amount).astype(np.int64)
