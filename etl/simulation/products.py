"""What a firm has besides trading: funds held off the exchange, and what it earns on them and on loans."""

import numpy as np

from etl.simulation.books import Books, Columns, Summary
from etl.simulation.population import INACTIVE, STEADY, TYPES, Population

KINDS = ("公募基金", "现金理财")
EQUITY_SHARE = np.array([0.6, 0])  # of each kind, which follows the market
YIELD = 0.02  # a year, on the rest
BUYERS = np.where(np.arange(len(TYPES)) == STEADY, 0.6, np.where(np.arange(len(TYPES)) == INACTIVE, 0, 0.15))
BUYING, REDEEMING = 0.08, 0.04  # a buyer's chances in a month
LEAST_PURCHASE = 100_000
EARNINGS = ("两融利息", "产品销售")
LOAN_RATE, SALES_FEE, TRAIL_FEE = 0.06, 0.005, 0.003  # the first and last for a year


class Products:
    """Each yuan account may hold one kind. Amounts are whole fen."""

    def __init__(self, books: Books, population: Population, rng: np.random.Generator) -> None:
        self._books, self._population, self._rng = books, population, rng
        accounts = len(books.owner)
        self._buys = (rng.random(accounts) < BUYERS[population.kind[books.owner]]) & (books.currency == 0)
        self.kind = rng.integers(0, len(KINDS), accounts)
        holds = self._buys & (rng.random(accounts) < 0.5)
        self.worth = (books.assets(np.arange(accounts)) * rng.uniform(0.1, 0.6, accounts) * holds).astype(
            np.int64
        )
        self.earnings: Columns = {}  # of the last month played: account, kind and amount
        self._index = books.market.index[0]

    def play(self) -> None:
        """On a month's last day, before those who leave take their money out."""
        books, rng, everybody = self._books, self._rng, np.arange(len(self.worth))
        index = books.market.index[books.day]
        growth = EQUITY_SHARE * (index / self._index - 1) + (1 - EQUITY_SHARE) * YIELD / 12
        self.worth, self._index = np.rint(self.worth * (1 + growth[self.kind])).astype(np.int64), index

        draw, is_going = rng.random(len(everybody)), (self._population.months_left > 0)[books.owner]
        redeemed = self.worth * (is_going | (draw > 1 - REDEEMING))
        free = (books.cash - books.debt) // 2 // LEAST_PURCHASE * LEAST_PURCHASE
        bought = free.clip(0) * (self._buys & ~is_going & (draw < BUYING))
        books.post(everybody, Summary.REDEMPTION, redeemed)
        books.post(everybody, Summary.SUBSCRIPTION, -bought)
        self.worth += bought - redeemed

        interest = np.minimum(np.rint(books.debt * LOAN_RATE / 12).astype(np.int64), books.cash)
        books.post(everybody, Summary.LOAN_INTEREST, -interest)
        earned = np.stack([interest, np.rint(bought * SALES_FEE + self.worth * TRAIL_FEE / 12)]).astype(
            np.int64
        )
        kind, account = np.nonzero(earned)
        days = np.full(len(account), books.day)
        self.earnings = {"account": account, "day": days, "kind": kind, "amount": earned[kind, account]}
