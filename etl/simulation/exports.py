"""The books, written out as the counter system's tables."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from etl.simulation.books import Books, Columns, Summary
from etl.simulation.market import CODES, CURRENCIES, YUAN_PER_UNIT
from etl.simulation.population import Population
from etl.simulation.products import EARNINGS, KINDS, Products

SUMMARY_NAMES = {
    Summary.BANK_DEPOSIT: "银行转存",
    Summary.BANK_WITHDRAWAL: "银行转取",
    Summary.COUNTER_DEPOSIT: "现金存入",
    Summary.PURCHASE: "证券买入",
    Summary.SALE: "证券卖出",
    Summary.DIVIDEND: "红利入账",
    Summary.INTEREST: "利息归本",
    Summary.LOAN: "融资借款",
    Summary.REPAYMENT: "偿还融资负债本金",
}
WITH_PRODUCTS = {
    Summary.LOAN_INTEREST: "融资利息",
    Summary.SUBSCRIPTION: "基金申购",
    Summary.REDEMPTION: "基金赎回",
}
RISK_LEVELS = pa.array(["C1", "C2", "C3", "C4", "C5"])
ORDER_KINDS = pa.array(["买入", "卖出", "撤单"])
BUY, SELL, CANCEL = range(3)
CHANNELS = pa.array(["手机", "网上", "电话", "柜台"])
CHANNEL_SHARES = np.array([0.62, 0.28, 0.07, 0.03])
CITIES = ("沈阳", "大连", "阜新", "鞍山", "锦州", "抚顺", "丹东", "营口")
CUSTOMERS_A_MANAGER = 400
CUSTOMERS_A_BRANCH = 2_500
EXCHANGE_FEES = 0.0000541  # of a trade's value: what the firm passes on out of its commission
UNFILLED = 0.08  # of trades follow an order that found no taker; half of those are cancelled
BATCH_ROWS = 200_000

Batches = Iterator[tuple[str, pa.Table]]


class Tables:
    """Each method yields (table name, rows). A large table comes in several batches, one after another."""

    def __init__(
        self, books: Books, population: Population, products: Products | None, rng: np.random.Generator
    ) -> None:
        self._books, self._population, self._rng = books, population, rng
        self._products = products
        customers = len(population.kind)
        self.khh = _numbered("", np.arange(1, customers + 1), max(6, len(str(customers))))
        self._account_khh = self.khh.take(books.owner)
        self._zjzh = _prefixed("A", self._account_khh)
        self._bz = pa.array(CURRENCIES).take(books.currency)
        self._zqdm = pa.array(CODES)
        self._usual_channel = rng.choice(len(CHANNELS), customers, p=CHANNEL_SHARES)
        self._wealthy = population.habits().wealth > 1_000_000

    def references(self, left: np.ndarray) -> Batches:
        """khjbzl, zydm and hl. `left` is the month in which each customer left, or 0."""
        rng, market, customers = self._rng, self._books.market, len(self.khh)
        branches = max(3, round(customers / CUSTOMERS_A_BRANCH))
        managers = max(2 * branches, round(customers / CUSTOMERS_A_MANAGER))
        manager = (managers * rng.random(customers) ** 1.2).astype(np.int64)  # books differ in size
        months = [market.days_of(month) for month in range(1, len(market.month_ends))]
        first_day = market.dates[[0, *(days[0] for days in months)]]
        last_day = market.dates[[0, *(days[-1] for days in months)]]
        long_ago = np.busday_offset(
            first_day[0], -np.sort(rng.integers(1, 5_000, customers))[::-1], "backward"
        )
        joins = self._population.joins
        institution = rng.random(customers) < np.where(self._wealthy, 0.15, 0.002)
        yield (
            "khjbzl",
            pa.table(
                {
                    "khh": self.khh,
                    "khxm": _prefixed("客户", self.khh),
                    "khzl": pa.array(["个人", "机构"]).take(institution.astype(np.int8)),
                    "yyb": pa.array(map(_branch_name, range(branches))).take(manager * branches // managers),
                    "khjl": _numbered("经理", manager + 1, max(2, len(str(managers)))),
                    "khrq": np.where(joins > 0, first_day[joins], long_ago),
                    "xhrq": pa.array(last_day[left], mask=left == 0),
                    "mdr": (rng.random(customers) < 0.03).astype(np.int64),
                    **(self._known_of_customers() if self._products else {}),
                }
            ),
        )
        names = SUMMARY_NAMES | (WITH_PRODUCTS if self._products else {})
        yield "zydm", pa.table({"zydm": [str(code.value) for code in names], "zymc": list(names.values())})
        yield "hl", pa.table({"bz": CURRENCIES[1:], "hl": _money(np.rint(YUAN_PER_UNIT[1:] * 100))})

    def _known_of_customers(self) -> dict[str, pa.Array]:
        """Age, risk level and phone number. The first two are drawn alike for every type."""
        rng, count = self._rng, len(self.khh)
        levels = rng.choice(len(RISK_LEVELS), count, p=[0.05, 0.15, 0.35, 0.35, 0.1])
        return {
            "nl": pa.array(rng.normal(47, 13, count).clip(18, 90).astype(np.int64)),
            "fxdj": RISK_LEVELS.take(pa.array(levels, mask=rng.random(count) < 0.04)),
            "sjh": _numbered("100", np.arange(1, count + 1), 8),  # no telephone begins so
        }

    def snapshots(self, month: int) -> Batches:
        books = self._books
        stamp = f"{books.market.month_ends[month].item():%Y%m%d}"
        still_open = self._population.present & ~self._population.leaving
        for rows in _batches({"account": np.flatnonzero(still_open[books.owner])}):
            account = rows["account"]
            cash = {
                "khh": self._account_khh.take(account),
                "zjzh": self._zjzh.take(account),
                "bz": self._bz.take(account),
                "zjye": _money(books.cash[account]),
                "fz": _money(books.debt[account]),
            }
            yield f"khzj{stamp}", pa.table(cash)
        for rows in _batches(dict(zip(("account", "place"), np.nonzero(books.shares), strict=True))):
            account, place = rows["account"], rows["place"]
            security = books.security[account, place]
            holdings = {
                "khh": self._account_khh.take(account),
                "zqdm": self._zqdm.take(security),
                "bz": self._bz.take(account),
                "zqsl": books.shares[account, place],
                "zxj": _money(books.prices[security]),
            }
            yield f"tgk{stamp}", pa.table(holdings)
        if products := self._products:
            for rows in _batches({"account": np.flatnonzero(products.worth)}):
                held = {
                    "khh": self._account_khh.take(account := rows["account"]),
                    "lb": pa.array(KINDS).take(products.kind[account]),
                    "bz": self._bz.take(account),
                    "zxsz": _money(products.worth[account]),
                }
                yield f"cpcc{stamp}", pa.table(held)

    def journals(self, month: int) -> Batches:
        stamp = f"{self._books.market.month_ends[month].item():%Y%m}"
        for rows in _batches(self._books.take_journal("cash")):
            cash = {
                "lsh": _text(rows["serial"]),
                **self._when_and_who(rows),
                "zjzh": self._zjzh.take(rows["account"]),
                "bz": self._bz.take(rows["account"]),
                "zydm": _text(rows["summary"]),
                "fsje": _money(rows["amount"]),
                "czlsh": pa.array(rows["reverses"], mask=rows["reverses"] == 0).cast(pa.string()),
            }
            yield f"zjbd{stamp}", pa.table(cash)
        trades = self._books.take_journal("trades")
        orders = self._orders(trades)
        trades["number"] = orders["number"][orders["value"] > 0]
        for rows in _batches(orders):
            placed = {
                **self._when_and_who(rows),
                "wth": _text(rows["number"]),
                "wtlb": ORDER_KINDS.take(rows["kind"]),
                "zqdm": self._zqdm.take(rows["security"]),
                "wtsl": rows["ordered"],
                "cjsl": rows["filled"],
                "cjje": _money(rows["value"]),
                "wtfs": CHANNELS.take(rows["channel"]),
            }
            yield f"wtsbk{stamp}", pa.table(placed)
        for rows in _batches(trades):
            fees = {
                **self._when_and_who(rows),
                "wth": _text(rows["number"]),
                "bz": self._bz.take(rows["account"]),
                "yj": _money(rows["commission"]),
                "jyj": _money(rows["commission"] - np.rint(rows["value"] * EXCHANGE_FEES)),
                "yhs": _money(rows["tax"]),
                "ghf": _money(rows["fee"]),
            }
            yield f"khqsfy{stamp}", pa.table(fees)
        for rows in _batches(self._books.take_journal("securities")):
            moved = {
                **self._when_and_who(rows),
                "zqdm": self._zqdm.take(rows["security"]),
                "bz": self._bz.take(rows["account"]),
                "sz": _money(rows["value"]),
            }
            yield f"zqbd{stamp}", pa.table(moved)
        for rows in _batches(self._products.earnings) if self._products else ():
            earned = {
                **self._when_and_who(rows),
                "lb": pa.array(EARNINGS).take(rows["kind"]),
                "bz": self._bz.take(rows["account"]),
                "je": _money(rows["amount"]),
            }
            yield f"qtsr{stamp}", pa.table(earned)

    def _orders(self, trades: Columns) -> Columns:
        """The filled orders, some of them after an unfilled one and its cancellation."""
        rng, draw = self._rng, self._rng.random(len(trades["day"]))
        attempts = 1 + (draw < UNFILLED) + (draw < UNFILLED / 2)
        trade = np.repeat(np.arange(len(draw)), attempts)
        step = np.arange(len(trade)) - (attempts.cumsum() - attempts)[trade]
        filled = step == attempts[trade] - 1
        cancelling = ~filled & (step == 1)
        day, account, shares = trades["day"][trade], trades["account"][trade], trades["shares"][trade]
        channel = self._usual_channel[self._books.owner[account]]
        elsewhere = rng.random(len(trade)) < 0.1
        channel[elsewhere] = rng.choice(len(CHANNELS), elsewhere.sum(), p=CHANNEL_SHARES)
        part_filled = (draw[trade] > 0.97) & (shares > 0)
        return {
            "day": day,
            "account": account,
            "number": np.arange(len(day)) - np.searchsorted(day, day) + 1,  # from 1 again each day
            "kind": np.where(cancelling, CANCEL, np.where(shares > 0, BUY, SELL)),
            "security": trades["security"][trade],
            "ordered": np.abs(shares) + 100 * part_filled,
            "filled": np.abs(shares) * (filled | cancelling),  # a cancellation shows what it took back
            "value": trades["value"][trade] * filled,
            "channel": channel,
        }

    def _when_and_who(self, rows: Columns) -> dict[str, pa.Array]:
        return {
            "rq": pa.array(self._books.market.dates[rows["day"]]),
            "khh": self._account_khh.take(rows["account"]),
        }


def _batches(columns: Columns) -> Iterator[Columns]:
    """At least one batch, so that a table without rows still has its header."""
    length = len(next(iter(columns.values())))
    for start in range(0, max(length, 1), BATCH_ROWS):
        yield {name: values[start : start + BATCH_ROWS] for name, values in columns.items()}


def _branch_name(number: int) -> str:
    earlier, city = divmod(number, len(CITIES))
    return f"{CITIES[city]}第{earlier + 1}营业部" if earlier else f"{CITIES[city]}营业部"


def _money(hundredths: np.ndarray) -> pa.Array:
    return pa.array(hundredths.astype(np.int64)).view(pa.decimal64(18, 2)).cast(pa.decimal128(18, 2))


def _text(numbers: np.ndarray) -> pa.Array:
    return pa.array(numbers).cast(pa.string())


def _numbered(prefix: str, numbers: np.ndarray, digits: int) -> pa.Array:
    return _prefixed(prefix, pc.utf8_lpad(_text(numbers), digits, "0"))


def _prefixed(prefix: str, texts: pa.Array) -> pa.Array:
    return pc.binary_join_element_wise(prefix, texts, "")
