"""khxfzl, the one row per customer that a source becomes, and the evidence that it is right."""

from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import TYPE_CHECKING, Literal

from pydantic import BaseModel

from etl.history import History
from segmentation.text import Text

if TYPE_CHECKING:
    import pandas as pd

    from segmentation.groups import Extra

COLUMNS = ("khh", "zczz1", "zczz2", "jycs", "jjgx", "cqcs", "cqce", "ndyk", "khzl", "jyfs")
# Carried along for cuts and call lists: name, branch, account manager, do not contact, closed by the
# window's end, and securities moved in, net.
DETAILS = ("khxm", "yyb", "khjl", "mdr", "closed", "zqce")
# Trades, net deposits and securities moved in over the window's last RECENT_DAYS. Only ledgers give them.
RECENT = ("recent_jycs", "recent_cqce", "recent_zqce")
RECENT_DAYS = 91
DAYS = ("khrq", "xhrq")  # opened and closed, NaT if unknown. Only ledgers give them, and no file gets them
MONEY = ("zczz1", "zczz2", "jjgx", "cqce", "ndyk", "zqce", "recent_cqce", "recent_zqce")
COUNTS = ("jycs", "cqcs", "recent_jycs")
FLAGS = ("mdr", "closed")
FILTER_COLUMNS = ("yyb", "khjl", "khzl", "jyfs")
# What an extra column cannot be called: the columns of a run, of its exports and of its listings, and the
# names of figures and filters.
_NAMES = """
    period segment segment_name segments runner_up clarity unusual status new excess capital years_open
    leave_risk next_revenue held_out call_stake call_reason call_reason_2 call_reason_3 call_figure
    call_figure_2 call_figure_3 left_1 left_3 left_6 change_1 change_3 change_6 tier tier_by_revenue
    subsegment list alert reason action contact day note author recorded result outcome segment_now
    assets_now earlier_row customers assets trades commission transfers net_deposits profit opening branch
    manager customer_type channel priority home run"""
RESERVED = frozenset([*_NAMES.split(), *COLUMNS, *DETAILS, *RECENT, *DAYS])


class Window(BaseModel):
    """From the close of `opening`, excluded, to the close of `closing`, included."""

    opening: date
    closing: date

    @property
    def period(self) -> str:
        return f"{self.closing:%Y-%m}"

    @property
    def days(self) -> int:
        return (self.closing - self.opening).days

    @property
    def first_day(self) -> date:
        return self.opening + timedelta(1)

    @property
    def recent(self) -> date:
        """The RECENT figures are of the days after this."""
        return max(self.opening, self.closing - timedelta(RECENT_DAYS))

    def holds(self, day: date) -> bool:
        return self.opening < day <= self.closing


class Check(BaseModel):
    """One part of the reconciliation: a sentence, and a table that bears it out."""

    name: str
    title: Text
    status: Literal["ok", "attention"]
    summary: Text
    columns: list[Text] = []
    rows: list[list[Text | str | int | float | None]] = []  # floats are yuan; identifiers are str
    row_count: int = 0  # before a long list was cut short


@dataclass(frozen=True)
class Khxfzl:
    """`customers` has COLUMNS and DETAILS; and where known RECENT, DAYS, the further figures of
    `segmentation.attributes` and the `extras`. It is sorted by khh, which is unique.

    Money is float64 yuan, exact to the fen; counts are int64; mdr and closed are bool; the rest is text,
    "" where unknown. Only DAYS, ratios and extra numbers can be null.
    """

    customers: pd.DataFrame
    window: Window | None  # None for a ready khxfzl file
    commission_basis: Literal["gross", "net"] | None  # None for a ready khxfzl file
    checks: list[Check]
    source: str  # fit to show: never with a password
    history: History | None = None  # only from ledgers, in a run that stores them
    listed_flags: tuple[set[str], ...] = ()  # the FLAGS that each customer list has a column for
    reuses_list: bool = False  # some or all of the customer list came from the book
    unused: tuple[str, ...] = ()  # the list's headers that nothing reads
    extras: dict[str, Extra] = field(default_factory=dict)


def with_flags(table: pd.DataFrame, customers: pd.DataFrame) -> pd.DataFrame:
    """Every file of khxfzl has FLAGS, last unless it has them already.

    Run without them, it would put closed accounts and those who asked not to be called on the call lists.
    """
    return table.assign(**customers.filter(FLAGS))
