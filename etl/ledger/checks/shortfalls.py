"""Telling a pattern from a few odd accounts.

A case is a customer whom one table leads us to expect in another. Misses are a pattern when they gather in
a branch, a file, a month or a day, or are too many wherever they are.
"""

import math
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from etl.files.problems import shown
from etl.ledger.months.sums import WindowSums
from segmentation.text import Text, joined, same

NEARLY_ALL = 0.75  # of a group; then a few customers are enough
A_THIRD = 1 / 3  # of all cases; likewise
BY_CHANCE = 0.01  # how often chance may make some group stand out


class Tolerance(NamedTuple):
    """What an honest book may miss: less than this share of cases, or fewer than so many customers."""

    share: float
    customers: int


LOOSE = Tolerance(A_THIRD, 20)  # where misses have common and innocent causes
STRICT = Tolerance(0.05, 10)


class Place(NamedTuple):
    """None is "all"."""

    branch: str | None = None
    origin: str | None = None  # a file
    beyond: bool | None = None  # the customers after the last one found, as when a sorted file is cut short
    month: date | None = None
    day: date | None = None


@dataclass
class Group:
    place: Place
    cases: int
    missed: int
    unexpected: int
    first_khh: str
    last_khh: str
    groups: int  # how many were looked at
    customers: int  # who missed, at least

    @property
    def lost(self) -> int:
        """What is missing on one day and extra on the next is only dated differently."""
        return self.missed - self.unexpected

    @property
    def where(self) -> Text:
        branch, origin, beyond, month, day = self.place
        parts = [
            branch and Text("营业部 {name}", "branch {name}").format(name=shown(branch)),
            origin and Text("{name} 中的客户", "the customers of {name}").format(name=shown(origin)),
            beyond
            and Text("客户号 {khh} 及以后", "customers from {khh} on").format(khh=shown(self.first_khh)),
            (day or month) and same(str(day) if day else str(month)[:7]),
        ]
        return joined(
            [part for part in parts if isinstance(part, Text)] or [Text("整个区间", "the whole window")]
        )


def shortfall(sums: WindowSums, cases: str, tolerance: Tolerance, in_all: bool = True) -> Group | None:
    """The group whose misses are most surely a pattern. Without `in_all`, the whole is never one."""
    groups = _groups(sums, cases)
    if (whole := groups.pop(Place(), None)) is None:
        return None
    # Every month has a last customer found, so those beyond it mean something only month by month.
    has_months = any(place.month for place in groups)
    judged = [group for at, group in groups.items() if at.month or not (at.beyond and has_months)]
    worst = max(judged, key=lambda group: _surprise(group, whole, tolerance), default=None)
    if worst and _surprise(worst, whole, tolerance):
        return worst
    share = whole.lost / whole.cases
    if not in_all or share < tolerance.share:
        return None
    counted = sums.local.query(f"SELECT COUNT(DISTINCT khh) FROM ({cases}) WHERE expected AND NOT found")
    enough = 3 if share == 1 else 5 if share >= A_THIRD else tolerance.customers
    return whole if counted[0][0].as_py() >= enough else None


def _groups(sums: WindowSums, cases: str) -> dict[Place, Group]:
    groups = {}
    for row in sums.local.query(sums.sql("shortfalls", relations={"cases": cases})).to_pylist():
        place = Place(*map(row.pop, Place._fields))
        groups[place] = Group(place, customers=row["missed"], **row)
    # One customer's days and months do not miss independently, so the worst of them stands for the group.
    worst: dict[Place, int] = {}
    for finer in ("day", "month"):
        for place, group in groups.items():
            if getattr(place, finer) and (finer == "day" or not place.day):
                wider = place._replace(day=None, month=place.month if finer == "day" else None)
                worst[wider] = max(worst.get(wider, 0), worst.get(place, group.missed))
    for place, customers in worst.items():
        groups[place].customers = customers
    return groups


def _surprise(group: Group, whole: Group, tolerance: Tolerance) -> float:
    """How unlikely the group's misses are, given the other cases' rate. 0 unless they are a pattern."""
    others = whole.cases - group.cases
    if group.lost < 2 or group.first_khh == group.last_khh or not others:
        return 0
    # The newest accounts have the highest numbers and much else in common.
    if group.place.beyond and group.customers < min(whole.cases / 1000, LOOSE.customers):
        return 0
    share, usual = group.lost / group.cases, (whole.missed - group.missed + 0.5) / (others + 1)
    is_many = share >= NEARLY_ALL or group.customers >= tolerance.customers
    if share < usual + min(tolerance.share, 0.3) or not is_many:
        return 0
    independent = group.cases * group.customers / group.missed
    score = independent * surprise(share, usual)
    is_an_office = (group.place.branch or group.place.origin) and not group.place.month
    is_all_and_only = group.lost == group.cases == whole.missed and (is_an_office or group.customers >= 3)
    is_beyond_chance = group.lost >= 3 and score > math.log(group.groups / BY_CHANCE)
    return score if is_all_and_only or is_beyond_chance else 0


def surprise(share: float, usual: float) -> float:
    """By Chernoff's bound, n cases reach this share with a chance of at most exp(-n * surprise)."""
    return sum(a * math.log(a / b) for a, b in ((share, usual), (1 - share, 1 - usual)) if a)
