"""The firm's own ways of dividing its customers: by an extra column, a tier or a sub-segment."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Literal

import numpy as np
import pandas as pd
from pydantic import BaseModel

from segmentation.attributes import round_quantiles

FEW_VALUES = 12  # a number with no more values than this, such as a risk level, needs no bands
BANDS = 5
MOST_VALUES = 1_000  # more are too many to choose from


def grouped(name: str) -> str:
    """The stored column that holds each customer's group, "" where it is unknown."""
    return f"{name}:group"


class Extra(BaseModel, frozen=True):
    """An extra column, as a month has it. Unknown text is "", and an unknown number is NaN."""

    kind: Literal["text", "number"]
    personal: bool
    risk_level: bool = False
    in_list: bool = False  # it comes with the customer list, and is reused whenever that is
    bands: tuple[float, ...] = ()  # lower edges; none where each value is a group
    groups: tuple[str, ...] = ()  # in order; none if it cannot be a filter

    @property
    def edges(self) -> tuple[float, ...]:
        """Of a number's chart."""
        return self.bands or tuple(map(float, self.groups[1:] or self.groups))


def banded(values: np.ndarray) -> tuple[float, ...]:
    known = values[~np.isnan(values)]
    return () if len(pd.unique(known)) <= FEW_VALUES else tuple(round_quantiles(known, BANDS).tolist())


def groups_of(values: pd.Series, bands: Sequence[float]) -> pd.Categorical | None:
    """Each customer's band, or their value. The categories are in order, and "" is the last."""
    if bands:
        edges = list(map(_label, bands))
        labels = [f"<{edges[0]}", *(f"{low}~<{high}" for low, high in pairwise(edges)), f"{edges[-1]}+"]
        return labelled(np.where(values.isna(), -1, np.searchsorted(bands, values, side="right")), labels)
    codes, distinct = pd.factorize(values.where(values != ""), sort=True)
    if len(distinct) > MOST_VALUES:
        return None
    return labelled(codes, [v if isinstance(v, str) else _label(v) for v in distinct])


def _label(number: float) -> str:
    """With every digit, so that no two groups share one."""
    return np.format_float_positional(number + 0.0, trim="-")


def labelled(codes: np.ndarray, labels: Sequence[str]) -> pd.Categorical:
    """-1 is for a customer who is in none of them."""
    return pd.Categorical.from_codes(np.where(codes < 0, len(labels), codes), [*labels, ""])
