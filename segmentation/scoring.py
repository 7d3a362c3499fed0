"""One month's customers under a model: who is where, and what is said about each segment."""

import pandas as pd
from pydantic import BaseModel

from segmentation.describe.drift import drift
from segmentation.describe.explanation import standing
from segmentation.describe.naming import Identity, name_segments
from segmentation.describe.profiles import profile
from segmentation.describe.rules import Rule, find_rules
from segmentation.model import Model
from segmentation.service.calls import find_calls
from segmentation.settings import CallSettings


class Month(BaseModel, frozen=True, ser_json_inf_nan="constants"):
    figures: dict[int, dict[str, int | float]]  # the profile, row by row
    identities: dict[int, Identity]
    standing: dict[int, list[float]]
    rules: dict[int, Rule]
    drift: dict[str, float]
    call_settings: CallSettings

    @property
    def table(self) -> pd.DataFrame:
        return pd.DataFrame(list(self.figures.values()), index=pd.Index(self.figures, name="segment"))


def segment_month(
    customers: pd.DataFrame,
    model: Model,
    call_settings: CallSettings,
    *,
    years: float,
    recent_years: float,
    last_month: pd.DataFrame | None = None,
) -> tuple[pd.DataFrame, Month]:
    """The customers with their segment and call columns added, and the month's summary."""
    X = model.scaling.transform(customers, years)
    placed = customers.assign(**model.place(customers, X))
    segment = placed["segment"].to_numpy()
    table = profile(placed, sorted(model.numbers))
    month = Month(
        figures=table.to_dict("index"),
        identities=name_segments(table, years, model.identities),
        standing=standing(X, segment),
        rules=find_rules(placed),
        drift=drift(model.baseline, X, segment),
        call_settings=call_settings,
    )
    return placed.assign(**find_calls(placed, table, call_settings, years, recent_years, last_month)), month
