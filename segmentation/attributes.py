"""The attributes by which customers are segmented and described. Each is declared here and nowhere else.

A stored model names the attributes that it was fitted on. So one can be added, but a name, and what is
read for it, must never change.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import numpy as np

from segmentation.revenue import BY_KIND, SHARE_OF, kind_title
from segmentation.text import Text, same, yuan

if TYPE_CHECKING:
    from pandas import DataFrame

Curve = Literal["linear", "log", "asinh"]

RATE_BASE_FLOOR = 1_000  # yuan; keeps the rates of a nearly empty account within reason
# Format 1 stored lists in this order, where later formats name each entry.
FORMAT_1_ORDER = ("assets", "trades", "commission", "transfers", "net_deposits", "profit")


def amounts(customers: DataFrame, column: str) -> np.ndarray:
    return customers[column].to_numpy(np.float64)


def mean_assets(customers: DataFrame) -> np.ndarray:
    """The mean of opening and closing assets, or the closing assets of a new account."""
    opening, closing = amounts(customers, "zczz1"), amounts(customers, "zczz2")
    return np.where(opening == 0, closing, (opening + closing) / 2)


def rate_base(customers: DataFrame) -> np.ndarray:
    """What the model's rates are shares of. Unlike capital, it is never zero, and no outflow lowers it."""
    base = amounts(customers, "zczz1").clip(0) + amounts(customers, "cqce").clip(0) + RATE_BASE_FLOOR
    return base + amounts(customers, "zqce").clip(0) if "zqce" in customers else base


@dataclass(frozen=True)
class Attribute:
    column: str  # of khxfzl: the figure that people read
    title: Text
    unit: Literal["yuan", "count", "number", "share", "fee"]
    bands: tuple[float, ...] = ()  # of its distribution chart, fixed so that two months can be compared
    curve: Curve | None = "log"  # under business scaling; None to go by its values
    is_flow: bool = True  # otherwise it does not grow with the window
    rate: bool = False  # whether business scaling divides it by `rate_base`
    # For a balance, what business scaling reads and the column that the others read. The rest are flows.
    balance: tuple[Callable[[DataFrame], np.ndarray], str] | None = None

    # An account's first money is no habit, so a young account's net deposits are not scaled up to a year.
    by_time_open: bool = True

    def read(self, customers: DataFrame, years: float | np.ndarray, business: bool) -> np.ndarray:
        """The values to standardise. A flow counts by the year."""
        if self.balance:
            level, column = self.balance
            return level(customers) if business else amounts(customers, column)
        yearly = amounts(customers, self.column) / (years if self.is_flow else 1)
        return yearly / rate_base(customers) if self.rate and business else yearly

    def figure(self, value: float) -> Text:
        if np.isnan(value):
            return same("-")
        if self.unit == "yuan":
            return yuan(value)
        forms = {"count": f"{round(value, 1):,.10g}", "share": f"{value:.0%}", "fee": f"{value:.4%}"}
        return same(forms.get(self.unit) or plain_number(value, ","))

    def compared(self, is_more: bool) -> Text:
        """As part of a name."""
        words = Text("{title}较高", "higher {title}") if is_more else Text("{title}较低", "lower {title}")
        if self.unit == "count":
            words = Text("{title}较多", "more {title}") if is_more else Text("{title}较少", "fewer {title}")
        is_ours = self.title.zh != self.title.en
        return words.format(title=Text(self.title.zh, self.title.en.lower()) if is_ours else self.title)


def plain_number(value: float, separator: str = "") -> str:
    return f"{value:{separator}.4f}".rstrip("0").rstrip(".") if abs(value) >= 0.01 else f"{value + 0.0:.3g}"


def round_quantiles(values: np.ndarray, parts: int) -> np.ndarray:
    """Where the values divide into about so many equal parts, in as few digits as keep most apart."""
    edges = np.quantile(values, np.arange(1, parts) / parts, method="higher") if len(values) else [0]
    rounded = (np.unique([float(f"{edge:.{digits}g}") for edge in edges]) for digits in range(2, 18))
    return next(own for own in rounded if len(own) > len(np.unique(edges)) // 2)


_SIGNED = (-1e6, -1e5, -1e4, -1e3, 1e3, 1e4, 1e5, 1e6)

ATTRIBUTES = {
    "assets": Attribute(
        "zczz2",
        Text("资产", "Assets"),
        "yuan",
        (1e3, 1e4, 5e4, 1e5, 5e5, 1e6, 5e6, 1e7),
        balance=(mean_assets, "zczz1"),
    ),
    "trades": Attribute("jycs", Text("交易次数", "Trades"), "count", (1, 5, 10, 25, 50, 100, 250, 500, 1000)),
    "commission": Attribute(
        "jjgx", Text("佣金", "Commission"), "yuan", (1, 10, 100, 500, 1e3, 5e3, 1e4, 5e4)
    ),
    "transfers": Attribute("cqcs", Text("存取次数", "Transfers"), "count", (1, 2, 5, 10, 20, 50, 100)),
    "net_deposits": Attribute(
        "cqce", Text("净存入", "Net deposits"), "yuan", _SIGNED, "asinh", rate=True, by_time_open=False
    ),
    "profit": Attribute("ndyk", Text("盈亏", "Profit"), "yuan", _SIGNED, "asinh", rate=True),
}
# What a model makes of profit once the market is allowed for. It describes customers, and is not in khxfzl.
EXCESS = Attribute("excess", Text("超额盈亏", "Profit beyond the market"), "yuan", _SIGNED)


# What the book adds. These take part in a model only where they are given a weight.
FURTHER = {
    "revenue": Attribute("revenue", Text("创收", "Revenue"), "yuan", ATTRIBUTES["commission"].bands),
    "products": Attribute(
        "products", Text("产品市值", "Products held"), "yuan", ATTRIBUTES["assets"].bands, is_flow=False
    ),
    "recency": Attribute(
        "recency", Text("未交易天数", "Days since a trade"), "count", (1, 8, 31, 92, 183, 360), is_flow=False
    ),
    "turnover": Attribute("turnover", Text("成交金额", "Turnover"), "yuan", (1, 1e4, 1e5, 1e6, 1e7, 1e8)),
    "commission_rate": Attribute(
        "commission_rate",
        Text("佣金率", "Commission rate"),
        "fee",
        (2e-4, 5e-4, 1e-3, 2e-3, 3e-3),
        None,
        False,
    ),
}


def profiled() -> dict[str, Attribute]:
    """What every profile has, where the customers have its column."""
    return ATTRIBUTES | {"excess": EXCESS, "revenue": FURTHER["revenue"]}


def attribute(name: str) -> Attribute:
    """Any name that is not ours is that of an extra column."""
    if known := profiled().get(name) or FURTHER.get(name):
        return known
    if name.startswith(BY_KIND):
        return Attribute(name, kind_title(name.removeprefix(BY_KIND)), "yuan", FURTHER["revenue"].bands)
    if name.startswith(SHARE_OF):
        title = Text("{kind}占创收", "{kind}, share of revenue").format(
            kind=kind_title(name.removeprefix(SHARE_OF))
        )
        return Attribute(name, title, "share", (0.01, 0.25, 0.5, 0.75, 0.99), "linear", False)
    return Attribute(name, same(name), "number", curve=None, is_flow=False)


def further_figures(columns: Iterable[str]) -> tuple[str, ...]:
    return tuple(name for name in columns if name in FURTHER or name.startswith((BY_KIND, SHARE_OF)))


def quoted_as(name: str, has_market: bool) -> str:
    """The figure that a reader is shown for one of a model's attributes."""
    return "excess" if name == "profit" and has_market else name


def named(stored: object) -> object:
    """A list that format 1 stored, with each entry under its attribute's name."""
    return dict(zip(FORMAT_1_ORDER, stored, strict=True)) if isinstance(stored, list) else stored
