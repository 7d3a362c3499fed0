"""What the store holds."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

import pandas as pd
from pydantic import BaseModel

from etl.history import HistoryMonth
from etl.khxfzl import Check, Window
from segmentation.model import Model
from segmentation.scoring import MonthSummary
from segmentation.text import Language, Text

DAYS_A_YEAR = 365.25


def years(window: Window | None) -> float:
    """A window within a week of a year is a year, whatever its weekends. So is an unknown one."""
    return 1.0 if window is None or abs(window.days - DAYS_A_YEAR) <= 7 else window.days / DAYS_A_YEAR


class Facts(BaseModel, frozen=True, ser_json_inf_nan="constants"):
    period: str
    window: Window | None
    commission_basis: Literal["gross", "net"] | None
    source: str
    month: MonthSummary
    history: dict[str, HistoryMonth] | None = None  # None unless it was made from the book
    unused: tuple[str, ...] = ()  # headers of the customer list that could be extra columns

    @property
    def years(self) -> float:
        return years(self.window)


class Run(Facts, frozen=True):
    id: int
    created: datetime
    model_id: int
    file: str
    withdrawn: datetime | None = None


@dataclass(frozen=True)
class Draft:
    """A run that is not stored yet."""

    facts: Facts
    model: Model
    checks: list[Check]
    customers: pd.DataFrame


class Edit(BaseModel, frozen=True):
    """A user's own words for a segment, in whichever languages they were given."""

    name: dict[Language, str] = {}
    strategy: dict[Language, str] = {}

    @property
    def wording(self) -> dict[str, Text]:
        """The fields that have words. Words in one language show in both."""
        return {
            field: Text(words.get("zh") or words["en"], words.get("en") or words["zh"])
            for field, words in self
            if words
        }
