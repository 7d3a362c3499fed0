"""What the customers do with their accounts: a day at a time, all accounts at once."""

import numpy as np

from etl.simulation.books import LEAST_COMMISSION, Books, Summary
from etl.simulation.market import DAYS_A_YEAR, SECTORS, YUAN_PER_UNIT, Market, pick_securities
from etl.simulation.population import INACTIVE, Habits, Population
from etl.simulation.products import Products

LOT = 100
B_SHARE_CUSTOMERS = 0.006  # they have a second account, in dollars or Hong Kong dollars
B_SHARE_SCALE = 0.2  # of their wealth and activity
MARGIN_WEALTH = 500_000  # yuan: the least with which a customer may borrow
MISTAKES = 0.002  # of deposits are first keyed in ten times too large, and reversed
SECURITIES_ARRIVING = 0.005  # the chance in a year that an account takes some in
INTEREST_RATE = 0.0035
NEVER = np.iinfo(np.int16).max


class Dealing:
    """Opens the books as they stand at the first snapshot; `play` then takes them through a month."""

    def __init__(self, population: Population, market: Market, rng: np.random.Generator) -> None:
        self._population, self._market, self._rng = population, market, rng
        customers = len(population.kind)
        abroad = np.flatnonzero((rng.random(customers) < B_SHARE_CUSTOMERS) & (population.kind != INACTIVE))
        owner = np.concatenate([np.arange(customers), abroad])
        currency = np.concatenate([np.zeros(customers, np.int64), rng.integers(1, 3, len(abroad))])
        order = np.argsort(owner, kind="stable")
        self.books = books = Books(owner[order], currency[order], market)
        self._habits = habits = self._account_habits()
        self._due = np.full(books.shares.shape, NEVER, np.int16)  # the day of each place's next trade

        books.cash[:] = habits.wealth * population.present[books.owner]
        account, place = np.nonzero(np.arange(SECTORS) < habits.holdings[:, None])
        held = rng.random(len(account)) < habits.invested[account]
        account, place = account[held], place[held]
        books.shares[account, place] = self._choose(
            account, place, books.cash[account] / habits.holdings[account]
        )
        books.cash -= books.values(np.arange(len(owner))).sum(axis=1)

    def play(self, month: int, products: Products | None) -> None:
        books, days = self.books, self._market.days_of(month)
        self._habits = self._account_habits()
        self._habits = self._habits._replace(trades=self._habits.trades * self._market.mood[month])
        self._due[:] = NEVER
        self._schedule(
            *np.nonzero((np.arange(SECTORS) < self._habits.holdings[:, None]) | (books.shares > 0))
        )
        transfer_day, account, amount = self._plan_transfers(days)

        for books.day in days:
            if books.day == days[0]:
                self._fund_accounts()
                self._take_securities_in()
            if books.day == days[len(days) // 2]:
                self._pay_income(self._market.month_ends[month].item().month)
                self._borrow_and_repay()
            if books.day == days[-1]:
                if products:
                    products.play()
                self._run_down()
            today = slice(*np.searchsorted(transfer_day, [books.day, books.day + 1]))
            self._transfer(account[today], amount[today])
            self._trade()

    def _account_habits(self) -> Habits:
        """The owners' habits, with wealth in hundredths of each account's currency."""
        habits = Habits(*(column[self.books.owner] for column in self._population.habits()))
        scale = np.where(self.books.currency == 0, 1, B_SHARE_SCALE)
        return habits._replace(
            wealth=habits.wealth * scale * 100 / YUAN_PER_UNIT[self.books.currency],
            trades=habits.trades * scale,
            transfers=habits.transfers * scale,
        )

    def _schedule(self, account: np.ndarray, place: np.ndarray) -> None:
        """A place is bought and sold in turn. The waits have no memory, so they can be drawn afresh."""
        habits = self._habits
        held = self.books.shares[account, place] > 0
        part = np.where(held, habits.invested[account], 1 - habits.invested[account])
        daily = habits.trades[account] / (2 * DAYS_A_YEAR * habits.holdings[account] * part)
        wait = self._rng.geometric(daily.clip(1e-12, 1)).clip(max=NEVER)
        in_use = (daily > 0) & (held | (place < habits.holdings[account]))
        self._due[account, place] = np.where(in_use, (self.books.day + wait).clip(max=NEVER), NEVER)

    def _choose(self, account: np.ndarray, place: np.ndarray, budget: np.ndarray) -> np.ndarray:
        """Pick a security for each empty place, and return the shares, in whole lots, that `budget` buys."""
        books = self.books
        sector = (account + place) % SECTORS
        security = pick_securities(books.currency[account], sector, self._habits.trend[account], self._rng)
        books.security[account, place] = security
        return (budget.clip(min=0) // (books.prices[security] * LOT)).astype(np.int64) * LOT

    def _trade(self) -> None:
        books, habits = self.books, self._habits
        account, place = np.divmod(np.flatnonzero(self._due == books.day), SECTORS)
        shares = -books.shares[account, place]
        buying = shares == 0
        buyer = account[buying]
        # Cash is shared among the empty places, so one day's purchases cannot overdraw it, fees included.
        empty = ((books.shares[buyer] == 0) & (np.arange(SECTORS) < habits.holdings[buyer, None])).sum(axis=1)
        budget = books.cash[buyer] / empty * self._rng.uniform(0.85, 0.99, len(buyer)) - LEAST_COMMISSION
        shares[buying] = self._choose(buyer, place[buying], budget)
        books.trade(account, place, shares, habits.commission_rate[account])
        self._schedule(account, place)

    def _plan_transfers(self, days: range) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The month's deposits and withdrawals as day, account and amount: by day, one an account a day."""
        rng, habits, accounts = self._rng, self._habits, len(self.books.owner)
        account = np.repeat(np.arange(accounts), rng.poisson(habits.transfers / 12))
        day = rng.integers(days.start, days.stop, len(account))
        day, account = np.divmod(np.unique(day * accounts + account), accounts)
        size = (
            habits.wealth[account] * habits.transfer_size[account] * rng.lognormal(-0.18, 0.6, len(account))
        )
        sign = np.where(rng.random(len(account)) < habits.deposit_share[account], 1, -1)
        return day, account, sign * _round_sum(size)

    def _transfer(self, account: np.ndarray, amount: np.ndarray) -> None:
        books = self.books
        amount = np.maximum(amount, -(books.cash[account] - books.debt[account]).clip(min=0))
        draw = self._rng.random(len(account))
        mistaken = (amount > 0) & (draw < MISTAKES)
        if mistaken.any():
            serial = books.post(account[mistaken], Summary.COUNTER_DEPOSIT, 10 * amount[mistaken])
            books.post(account[mistaken], Summary.COUNTER_DEPOSIT, -10 * amount[mistaken], reverses=serial)
        deposit = np.where(draw < 0.03, Summary.COUNTER_DEPOSIT, Summary.BANK_DEPOSIT)
        books.post(account, np.where(amount > 0, deposit, Summary.BANK_WITHDRAWAL), amount)

    def _fund_accounts(self) -> None:
        """New customers, and those who have turned into a far wealthier type, bring their money."""
        books, population = self.books, self._population
        account = np.flatnonzero((population.arriving | population.changed)[books.owner])
        assets, wealth = books.assets(account), self._habits.wealth[account]
        books.post(
            account, Summary.BANK_DEPOSIT, np.where(wealth > 3 * assets, _round_sum(wealth - assets), 0)
        )

    def _take_securities_in(self) -> None:
        books, habits = self.books, self._habits
        chosen = self._rng.random(len(books.owner)) < SECURITIES_ARRIVING / 12
        account = np.flatnonzero(chosen & (habits.deposit_share > 0) & (habits.trades > 0))
        account = account[books.shares[account, -1] == 0]
        place = np.full(len(account), SECTORS - 1)
        books.move_securities(account, place, self._choose(account, place, 0.2 * habits.wealth[account]))

    def _pay_income(self, calendar_month: int) -> None:
        books, market = self.books, self._market
        per_share = books.prices * market.dividend_yield * (market.dividend_month == calendar_month)
        account, place = np.nonzero(books.shares)
        dividend = books.shares[account, place] * per_share[books.security[account, place]]
        books.post(account, Summary.DIVIDEND, dividend.astype(np.int64))
        if calendar_month % 3 == 0:
            interest = (books.cash * INTEREST_RATE / 4).astype(np.int64)
            books.post(np.arange(len(interest)), Summary.INTEREST, interest)

    def _borrow_and_repay(self) -> None:
        books, habits = self.books, self._habits
        draw = self._rng.random(len(books.owner))
        account = np.flatnonzero((books.debt > 0) & (draw > 0.7))
        books.borrow(account, -np.minimum(books.debt[account], books.cash[account]))
        may_borrow = (books.currency == 0) & (habits.deposit_share > 0) & (books.debt == 0)
        account = np.flatnonzero(may_borrow & (draw < 0.03))
        assets = books.assets(account)
        books.borrow(account, np.where(assets >= MARGIN_WEALTH * 100, _round_sum(0.1 * assets), 0))

    def _run_down(self) -> None:
        """Customers who wind down, or have turned into a far poorer type, take out what they must."""
        books, population = self.books, self._population
        account = np.flatnonzero(((population.months_left > 0) | population.changed)[books.owner])
        months_left = population.months_left[books.owner[account]]
        assets, wealth = books.assets(account), self._habits.wealth[account]
        surplus = np.where(assets > 3 * wealth, assets - _round_sum(wealth), 0).clip(min=0)
        going = np.where(months_left > 0, assets // months_left.clip(min=1), surplus)

        values = books.values(account)
        shortfall = going - books.cash[account] + books.debt[account]
        row, place = np.nonzero((values > 0) & (values.cumsum(axis=1) - values < shortfall[:, None]))
        takes = population.takes_securities[books.owner[account]] & (books.debt[account] == 0)
        holder, shares = account[row], -books.shares[account[row], place]
        books.move_securities(holder, place, shares * takes[row])
        books.trade(holder, place, shares * ~takes[row], self._habits.commission_rate[holder])
        self._due[holder, place] = NEVER

        books.borrow(account, -np.minimum(books.debt[account], books.cash[account]))
        remaining = books.assets(account) - (assets - going)
        books.post(account, Summary.BANK_WITHDRAWAL, -remaining.clip(0, books.cash[account]))


def _round_sum(amount: np.ndarray) -> np.ndarray:
    """People move round sums: two significant digits, and at least ten yuan."""
    unit = 10 ** np.floor(np.log10(amount.clip(min=10_000)) - 1)
    return (np.rint(amount / unit).clip(min=1) * unit).astype(np.int64)
