"""One month's customers under a model: who is where, and what is said about each segment."""

from typing import Annotated

import pandas as pd
from pydantic import BaseModel, BeforeValidator

from segmentation.attributes import ATTRIBUTES, Attribute, named
from segmentation.describe.drift import drift
from segmentation.describe.explanation import standing
from segmentation.describe.naming import Identity, name_segments
from segmentation.describe.profiles import WHOLE_BOOK, profile
from segmentation.describe.rules import Rule, find_rules
from segmentation.model import Model
from segmentation.service.calls import find_calls
from segmentation.settings import CallSettings


class MonthSummary(BaseModel, frozen=True, ser_json_inf_nan="constants"):
    figures: dict[int, dict[str, int | float]]  # the profile, row by row
    identities: dict[int, Identity]
    standing: dict[int, Annotated[dict[str, float], BeforeValidator(named)]]
    rules: dict[int, Rule]
    drift: dict[str, float]
    call_settings: Annotated[CallSettings, BeforeValidator(CallSettings.from_stored)]

    @property
    def table(self) -> pd.DataFrame:
        return pd.DataFrame(list(self.figures.values()), index=pd.Index(self.figures, name="segment"))

    @property
    def attributes(self) -> dict[str, Attribute]:
        """Those that the month has figures for. It may have been stored before another was added."""
        return {name: attribute for name, attribute in ATTRIBUTES.items() if name in self.figures[WHOLE_BOOK]}

    @property
    def profile_columns(self) -> tuple[str, ...]:
        """What `profile` reads to give the same figures for a part of the month's customers."""
        return ("zczz1", *(a.column for a in self.attributes.values()), "zqce", "unusual", "segment")


def segment_month(
    customers: pd.DataFrame,
    model: Model,
    call_settings: CallSettings,
    *,
    years: float,
    recent_years: float,
    last_month: pd.DataFrame | None = None,
) -> tuple[pd.DataFrame, MonthSummary]:
    """The customers with their segment and call columns added, and the month's summary."""
    X = model.scaling.transform(customers, years)
    placed = customers.assign(**model.place(customers, X))
    segment = placed["segment"].to_numpy()
    table = profile(placed, sorted(model.numbers))
    month = MonthSummary(
        figures=table.to_dict("index"),
        identities=name_segments(table, years, model.identities),
        standing=standing(X, model.attributes, segment),
        rules=find_rules(placed, model.attributes),
        drift=drift(model.baseline, X, model.attributes, segment),
        call_settings=call_settings,
    )
    return placed.assign(**find_calls(placed, table, call_settings, years, recent_years, last_month)), month
