"""The calendar, the securities and their daily prices."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

LAST_MONTH = np.datetime64("2025-12")
DAYS_A_YEAR = 252

CURRENCIES = ("RMB", "USD", "HKD")
YUAN_PER_UNIT = np.array([1.0, 7.1, 0.91])

# Each currency lists GRADES x SECTORS securities, and a grade's prices share a trend. An account holds at
# most one security of a sector, so that a security never appears twice among its holdings.
GRADES = 60
SECTORS = 8
BEST_TREND = 0.45  # a year, in the top grade; the bottom grade falls as fast
OWN_VOLATILITY = 0.2
BETA_SPREAD = 0.2  # securities follow the index more or less closely
INDEX_VOLATILITY = 0.18
# Bull and bear markets: the index has a trend of its own, which lasts for about half a year.
INDEX_TREND = 0.2
TREND_MEMORY = 1 - 2 / DAYS_A_YEAR
# People trade more after a rise: by this power of the index over its mean of the last half year.
ENTHUSIASM = 2.5

_FIRST_CODE = (600000, 900001, 200001)
CODES = [f"{first + number}" for first in _FIRST_CODE for number in range(GRADES * SECTORS)]


class Market:
    """Trading days are numbered from 0, the last one before the first snapshot."""

    def __init__(self, months: int, rng: np.random.Generator) -> None:
        month, day = np.timedelta64(1, "M"), np.timedelta64(1, "D")
        self.month_ends = (LAST_MONTH + np.arange(1 - months, 2) * month).astype("datetime64[D]") - day
        days = np.arange(self.month_ends[0] + day, self.month_ends[-1] + day, day)
        self.dates = np.concatenate([self.month_ends[:1], days[_is_trading_day(days)]])
        earlier = DAYS_A_YEAR // 2
        index = _index(earlier + len(self.dates), rng)
        self.index = np.exp(index[earlier:] - index[earlier])  # by day, from 1
        self.prices = _prices(index[earlier:], rng)  # (day, security), in hundredths of its currency
        rise = index[earlier:] - sliding_window_view(index, earlier + 1).mean(axis=1)
        mood = np.array([np.exp(ENTHUSIASM * rise[self.days_of(m)]).mean() for m in range(1, months + 1)])
        mood *= rng.lognormal(0, 0.1, months)
        self.mood = dict(enumerate(mood / mood.mean(), 1))  # by month: what multiplies everybody's trading
        self.dividend_month = rng.integers(5, 9, len(CODES))
        self.dividend_yield = rng.uniform(-0.01, 0.03, len(CODES)).clip(min=0)

    def days_of(self, month: int) -> range:
        """The trading days between snapshot `month - 1` and snapshot `month`."""
        first, stop = np.searchsorted(self.dates, self.month_ends[month - 1 : month + 1], side="right")
        return range(first, stop)


def pick_securities(
    currency: np.ndarray, sector: np.ndarray, trend: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Securities whose yearly trends scatter around the buyers' `trend`."""
    wanted = trend + 0.08 * rng.standard_normal(len(trend))
    grade = np.rint((wanted / BEST_TREND + 1) / 2 * (GRADES - 1)).clip(0, GRADES - 1).astype(np.int64)
    return (currency * GRADES + grade) * SECTORS + sector


def _is_trading_day(days: np.ndarray) -> np.ndarray:
    months = days.astype("datetime64[M]")
    month, day = months.astype(int) % 12 + 1, (days - months).astype(int) + 1
    holiday = ((month == 1) & (day == 1)) | ((month == 5) & (day <= 3)) | ((month == 10) & (day <= 7))
    return np.is_busday(days) & ~holiday


def _index(days: int, rng: np.random.Generator) -> np.ndarray:
    """The logarithm of the market as a whole."""
    trend = rng.normal(0, INDEX_TREND, days)
    for day in range(1, days):
        trend[day] = TREND_MEMORY * trend[day - 1] + (1 - TREND_MEMORY**2) ** 0.5 * trend[day]
    return rng.normal(trend / DAYS_A_YEAR, INDEX_VOLATILITY / DAYS_A_YEAR**0.5).cumsum()


def _prices(index: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    days = len(index)
    security = np.arange(len(CODES))
    trend = np.linspace(-BEST_TREND, BEST_TREND, GRADES)[security // SECTORS % GRADES]
    growth = (trend - OWN_VOLATILITY**2 / 2) / DAYS_A_YEAR
    walk = rng.normal(growth, OWN_VOLATILITY / DAYS_A_YEAR**0.5, (days, len(CODES))).cumsum(axis=0)
    walk += np.outer(index, rng.normal(1, BETA_SPREAD, len(CODES)))
    # Prices are ordinary halfway through, so that a long calendar strays equally little at both ends.
    halfway = rng.lognormal(np.log(700), 0.4, len(CODES)) / YUAN_PER_UNIT[security // (GRADES * SECTORS)]
    return np.ceil(halfway * np.exp(walk - walk[days // 2])).astype(np.int64)
