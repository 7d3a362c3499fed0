"""Which customers a report is about: those whom its reader may see, and among them those asked for."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from difflib import get_close_matches

import pandas as pd

from etl.khxfzl import FILTER_COLUMNS
from segmentation.groups import grouped
from segmentation.lists import COLUMN_OF
from segmentation.text import Text, UserError, joined, same

SUGGESTIONS = 10
TITLES = {
    "branch": Text("营业部", "Branch"),
    "manager": Text("客户经理", "Account manager"),
    "customer_type": Text("客户种类", "Customer type"),
    "channel": Text("交易方式", "Channel"),
}
OWN_TITLES = {
    "tier": Text("客户等级", "Tier"),
    "tier_by_revenue": Text("按创收可达等级", "Tier by revenue"),
    "subsegment": Text("子客群", "Sub-segment"),
}
NO_FILTER = Text(
    "本月不能按“{field}”筛选。可用的有：{known}。",
    "This month cannot be filtered by '{field}'. Use: {known}.",
)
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
    own: tuple[tuple[str, tuple[str, ...]], ...] = ()  # by tier, subsegment or an extra column's name

    @classmethod
    def of(cls, /, **chosen: Iterable[str]) -> Filters:
        usual = {field: tuple(chosen.pop(field, ())) for field in COLUMN_OF}
        return cls(**usual, own=tuple((name, tuple(values)) for name, values in chosen.items() if values))

    @property
    def chosen(self) -> dict[str, tuple[str, ...]]:
        """By field."""
        return {field: values for field in COLUMN_OF if (values := getattr(self, field))} | dict(self.own)

    @property
    def active(self) -> dict[str, tuple[str, ...]]:
        """By stored column."""
        return {column_of(field): values for field, values in self.chosen.items()}

    def keys(self, *more: str) -> tuple[str, ...]:
        """Columns by which to sum, so that these filters and `more` can be applied to the sums.

        The usual four serve every choice among them. With an own column they would make too many sums.
        """
        wanted = {*self.active, *more}
        return FILTER_COLUMNS if wanted <= set(FILTER_COLUMNS) else tuple(sorted(wanted))

    def keep(self, rows: pd.DataFrame) -> pd.DataFrame:
        for column, values in self.active.items():
            rows = rows[rows[column].isin(values)]
        return rows


def column_of(field: str) -> str:
    return COLUMN_OF.get(field) or grouped(field)


def title_of(field: str) -> Text:
    return TITLES.get(field) or OWN_TITLES.get(field) or same(field)


@dataclass(frozen=True)
class Rights:
    """What a report's reader may see, whatever they ask for."""

    branch: str | None = None  # None: the whole book
    names: bool = True
    contacts: bool = True  # whether they may record calls

    def limit(self, filters: Filters) -> Filters:
        return filters if self.branch is None else replace(filters, branch=(self.branch,))


def masked(customers: pd.DataFrame, personal: Iterable[str] = ()) -> pd.DataFrame:
    """Of a name or a `personal` column, only the first character shows, and not the length."""
    texts = {c: customers[c].astype(str).fillna("") for c in ("khxm", *personal) if c in customers}
    return customers.assign(**{c: (text.str[:1] + "**").where(text != "", "") for c, text in texts.items()})


def offered(cells: pd.DataFrame, filters: Filters, field: str) -> list[str]:
    """The values that one of the filters may have. Managers are those of the chosen branches."""
    within = Filters(branch=filters.branch) if field == "manager" else Filters()
    return sorted(within.keep(cells)[column_of(field)].unique())


def check(cells_for: Callable[[str], pd.DataFrame], filters: Filters) -> None:
    """A misspelt value would give a report that lacks some customers, and a namesake one with too many."""
    for field, values in filters.chosen.items():
        for value in values:
            if value not in (known := offered(cells_for(field), filters, field)):
                nearest = get_close_matches(value, filter(None, known), SUGGESTIONS, cutoff=0) or ["-"]
                choices = joined(map(same, nearest)) + same(" ..." if len(known) > SUGGESTIONS else "")
                raise UserError(NOT_FOUND.format(title=title_of(field), value=value, choices=choices))
    for manager in filter(None, () if filters.branch else filters.manager):
        branches = offered(Filters(manager=(manager,)).keep(cells_for("manager")), filters, "branch")
        if len(branches) > 1:
            raise UserError(NAMESAKES.format(manager=manager, branches=joined(map(same, branches))))
