"""The calendar, the securities and their daily prices."""

import numpy as np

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
INDEX_VOLATILITY = 0.12
INDEX_MEMORY = 0.96  # a day: the market as a whole moves sideways, as the returns of Table 4.1 did

_FIRST_CODE = (600000, 900001, 200001)
CODES = [f"{first + number}" for first in _FIRST_CODE for number in range(GRADES * SECTORS)]


class Market:
    """Trading days are numbered from 0, the last one before the first snapshot."""

    def __init__(self, months: int, rng: np.random.Generator) -> None:
        month, day = np.timedelta64(1, "M"), np.timedelta64(1, "D")
        self.month_ends = (LAST_MONTH + np.arange(1 - months, 2) * month).astype("datetime64[D]") - day
        days = np.arange(self.month_ends[0] + day, self.month_ends[-1] + day, day)
        self.dates = np.concatenate([self.month_ends[:1], days[_is_trading_day(days)]])
        self.prices = _prices(len(self.dates), rng)  # (day, security), in hundredths of its currency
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


def _prices(days: int, rng: np.random.Generator) -> np.ndarray:
    index = np.zeros(days)
    for day, shock in enumerate(rng.normal(0, INDEX_VOLATILITY / DAYS_A_YEAR**0.5, days - 1), start=1):
        index[day] = INDEX_MEMORY * index[day - 1] + shock
    security = np.arange(len(CODES))
    trend = np.linspace(-BEST_TREND, BEST_TREND, GRADES)[security // SECTORS % GRADES]
    growth = (trend - OWN_VOLATILITY**2 / 2) / DAYS_A_YEAR
    walk = rng.normal(growth, OWN_VOLATILITY / DAYS_A_YEAR**0.5, (days, len(CODES))).cumsum(axis=0)
    # Prices are ordinary halfway through, so that a long calendar strays equally little at both ends.
    halfway = rng.lognormal(np.log(700), 0.4, len(CODES)) / YUAN_PER_UNIT[security // (GRADES * SECTORS)]
    return np.ceil(halfway * np.exp(walk - walk[days // 2] + index[:, None])).astype(np.int64)
