"""The attributes by which customers are segmented and described. Each is declared here and nowhere else.

A stored model names the attributes that it was fitted on. So one can be added, but a name, and what is
read for it, must never change.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import numpy as np

from segmentation.text import Text, same, yuan

if TYPE_CHECKING:
    from pandas import DataFrame

Curve = Literal["linear", "log", "asinh"]

RATE_BASE_FLOOR = 1_000  # yuan; keeps the rates of a nearly empty account within reason
# Format 1 stored lists in this order, where later formats name each entry.
FORMAT_1_ORDER = ("assets", "trades", "commission", "transfers", "net_deposits", "profit")


def amounts(customers: "DataFrame", column: str) -> np.ndarray:
    return customers[column].to_numpy(np.float64)


def mean_assets(customers: "DataFrame") -> np.ndarray:
    """The mean of opening and closing assets, or the closing assets of a new account."""
    opening, closing = amounts(customers, "zczz1"), amounts(customers, "zczz2")
    return np.where(opening == 0, closing, (opening + closing) / 2)


def rate_base(customers: "DataFrame") -> np.ndarray:
    """What the model's rates are shares of. Unlike capital, it is never zero, and no outflow lowers it."""
    base = amounts(customers, "zczz1").clip(0) + amounts(customers, "cqce").clip(0) + RATE_BASE_FLOOR
    return base + amounts(customers, "zqce").clip(0) if "zqce" in customers else base


@dataclass(frozen=True)
class Attribute:
    column: str  # of khxfzl: the figure that people read
    title: Text
    unit: Literal["yuan", "count"]
    bands: tuple[float, ...]  # of its distribution chart, fixed so that two months can be compared
    curve: Curve = "log"  # under business scaling
    rate: bool = False  # whether business scaling divides it by `rate_base`
    # For a balance, what business scaling reads and the column that the others read. The rest are flows.
    balance: tuple[Callable[["DataFrame"], np.ndarray], str] | None = None

    # An account's first money is no habit, so a young account's net deposits are not scaled up to a year.
    by_time_open: bool = True

    def read(self, customers: "DataFrame", years: float | np.ndarray, business: bool) -> np.ndarray:
        """The values to standardise. A flow counts by the year."""
        if self.balance:
            level, column = self.balance
            return level(customers) if business else amounts(customers, column)
        yearly = amounts(customers, self.column) / years
        return yearly / rate_base(customers) if self.rate and business else yearly

    def figure(self, value: float) -> Text:
        return same(f"{round(value, 1):,.10g}") if self.unit == "count" else yuan(value)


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


def figures() -> dict[str, Attribute]:
    """Everything that a rule or a reason may quote."""
    return ATTRIBUTES | {"excess": EXCESS}


def named(stored: object) -> object:
    """A list that format 1 stored, with each entry under its attribute's name."""
    return dict(zip(FORMAT_1_ORDER, stored, strict=True)) if isinstance(stored, list) else stored
