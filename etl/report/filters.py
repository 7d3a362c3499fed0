"""Which customers a report is about: those whom its reader may see, and among them those asked for."""

from dataclasses import astuple, dataclass, fields, replace
from difflib import get_close_matches

import pandas as pd

from etl.khxfzl import FILTER_COLUMNS
from segmentation.text import Text, UserError, joined, same

SUGGESTIONS = 10
TITLES = {
    "branch": Text("营业部", "Branch"),
    "manager": Text("客户经理", "Account manager"),
    "customer_type": Text("客户种类", "Customer type"),
    "channel": Text("交易方式", "Channel"),
}
NOT_FOUND = Text(
    "{title}“{value}”在本月没有客户。可选的有：{choices}。",
    "{title} '{value}' has no customers in this month. Choose from: {choices}.",
)
NAMESAKES = Text(
    "{branches}各有一位名叫“{manager}”的客户经理。请同时指定营业部。",
    "There is an account manager called '{manager}' in each of {branches}. Choose the branch as well.",
)


@dataclass(frozen=True)
class Filters:
    """The values to keep; none keeps all. "" is the unknown value."""

    branch: tuple[str, ...] = ()
    manager: tuple[str, ...] = ()
    customer_type: tuple[str, ...] = ()
    channel: tuple[str, ...] = ()

    @property
    def active(self) -> dict[str, tuple[str, ...]]:
        """By stored column."""
        return {
            column: values for column, values in zip(FILTER_COLUMNS, astuple(self), strict=True) if values
        }

    def keep(self, rows: pd.DataFrame) -> pd.DataFrame:
        for column, values in self.active.items():
            rows = rows[rows[column].isin(values)]
        return rows


COLUMN_OF = dict(zip((field.name for field in fields(Filters)), FILTER_COLUMNS, strict=True))


@dataclass(frozen=True)
class Rights:
    """What a report's reader may see, whatever they ask for."""

    branch: str | None = None  # None: the whole book
    names: bool = True
    contacts: bool = True  # whether they may record calls

    def limit(self, filters: Filters) -> Filters:
        return filters if self.branch is None else replace(filters, branch=(self.branch,))


def masked(customers: pd.DataFrame) -> pd.DataFrame:
    """Only a name's first character shows, and not its length."""
    if "khxm" not in customers:
        return customers
    return customers.assign(khxm=(customers["khxm"].str[:1] + "**").where(customers["khxm"] != "", ""))


def offered(cells: pd.DataFrame, filters: Filters, field: str) -> list[str]:
    """The values that one of the filters may have. Managers are those of the chosen branches."""
    within = Filters(branch=filters.branch) if field == "manager" else Filters()
    return sorted(within.keep(cells)[COLUMN_OF[field]].unique())


def check(cells: pd.DataFrame, filters: Filters) -> None:
    """A misspelt value would give a report that lacks some customers, and a namesake one with too many."""
    for field, title in TITLES.items():
        for value in getattr(filters, field):
            if value not in (known := offered(cells, filters, field)):
                nearest = get_close_matches(value, filter(None, known), SUGGESTIONS, cutoff=0) or ["-"]
                choices = joined(map(same, nearest)) + same(" ..." if len(known) > SUGGESTIONS else "")
                raise UserError(NOT_FOUND.format(title=title, value=value, choices=choices))
    for manager in filter(None, () if filters.branch else filters.manager):
        branches = offered(Filters(manager=(manager,)).keep(cells), filters, "branch")
        if len(branches) > 1:
            raise UserError(NAMESAKES.format(manager=manager, branches=joined(map(same, branches))))
