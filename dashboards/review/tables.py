"""What a table of the review is, before it is drawn."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from dashboards.wording import CUSTOMER_COLUMNS, UNKNOWN, Column, Kind
from etl.report.contact import STATUSES
from segmentation.text import Text, same


class Figure(NamedTuple):
    value: float
    kind: Kind


class Segment(NamedTuple):
    number: int


class Customer(NamedTuple):
    khh: str


Entry = Figure | Segment | Customer | Text


@dataclass(frozen=True)
class Table:
    key: str
    title: Text
    about: Text | None
    headers: Sequence[Text]
    rows: Sequence[Sequence[Entry]]
    total: bool = False  # whether the last row is one
    is_prose: bool = False  # whether its words are sentences

    @property
    def is_bridge(self) -> bool:
        return len(self.headers) == 2


def listed(
    key: str,
    title: Text,
    about: Text | None,
    frame: pd.DataFrame,
    figures: Mapping[str, Column],
    total: bool = False,
) -> Table:
    """Who or what each row is, by those of the customers' columns that are filled, and then its `figures`."""
    names = [n for n in frame if n in CUSTOMER_COLUMNS and n not in figures and frame[n].ne("").any()]
    shown = {name: column for name, column in figures.items() if name in frame and frame[name].notna().any()}
    rows = [
        [*(_name(name, row[name]) for name in names), *(Figure(row[n], c.kind) for n, c in shown.items())]
        for row in frame.to_dict("records")
    ]
    headers = [*(CUSTOMER_COLUMNS[name].title for name in names), *(c.title for c in shown.values())]
    return Table(key, title, about, headers, rows, total)


def _name(column: str, value: str) -> Entry:
    if column == "segment":
        return Segment(int(value))
    if column == "khh":
        return Customer(value)
    if column == "status":
        return STATUSES[value]
    return same(value) if value or column == "khxm" else UNKNOWN
