"""One month's customers under a model: who is where, and what is said about each segment."""

from dataclasses import replace
from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import BaseModel, BeforeValidator

from segmentation.attributes import ATTRIBUTES, Attribute, attribute, named
from segmentation.describe.drift import drift
from segmentation.describe.explanation import standing
from segmentation.describe.naming import Identity, name_segments
from segmentation.describe.profiles import WHOLE_BOOK, profile
from segmentation.describe.rules import Rule, find_rules
from segmentation.lists import check_lists
from segmentation.market import Market, assumed_market
from segmentation.model import Model
from segmentation.own import Own, with_own
from segmentation.results import with_assumed_results
from segmentation.service.calls import Background, CallFacts, find_calls
from segmentation.settings import CallSettings
from segmentation.status import CLOSED, NEW, fixed_numbers, set_apart


class MonthSummary(BaseModel, frozen=True, ser_json_inf_nan="constants"):
    figures: dict[int, dict[str, int | float]]  # the profile, row by row
    identities: dict[int, Identity]
    standing: dict[int, Annotated[dict[str, float], BeforeValidator(named)]]
    rules: dict[int, Rule]
    drift: dict[str, float]
    call_settings: Annotated[CallSettings, BeforeValidator(CallSettings.from_stored)]
    calls: CallFacts | None = None  # None in format 1
    closed: int = 0  # accounts that are in the run and are not counted as customers
    market: Market | None = None  # as khxfzl alone shows it, for classifying a few more; None in format 1
    own: Own = Own()
    further: tuple[str, ...] = ()  # the model's attributes beyond the six

    @property
    def accounts(self) -> int:
        """The rows of the run."""
        return int(self.figures[WHOLE_BOOK]["customers"]) + self.closed

    @property
    def table(self) -> pd.DataFrame:
        return pd.DataFrame(list(self.figures.values()), index=pd.Index(self.figures, name="segment"))

    @property
    def attributes(self) -> dict[str, Attribute]:
        """Those that the month has figures for. It may have been stored before another was added."""
        names = [name for name in (*ATTRIBUTES, "revenue") if name in self.figures[WHOLE_BOOK]]
        found = {name: attribute(name) for name in (*names, *self.further)}
        extras = found.keys() & self.own.extras.keys()
        return found | {name: replace(found[name], bands=self.own.extras[name].edges) for name in extras}

    @property
    def profile_columns(self) -> tuple[str, ...]:
        """What `profile` reads to give the same figures for a part of the month's customers."""
        results = ("excess", "capital", "years_open") if self.market else ()
        return (
            "zczz1",
            *(a.column for a in self.attributes.values()),
            "zqce",
            *results,
            "unusual",
            "segment",
        )


def segment_month(
    customers: pd.DataFrame,
    model: Model,
    call_settings: CallSettings,
    *,
    years: float,
    recent_years: float,
    background: Background | None = None,
    own: Own | None = None,
    tiers: dict[str, float] | None = None,
) -> tuple[pd.DataFrame, MonthSummary]:
    """The customers with their segment and call columns added, and the month's summary."""
    market = assumed_market(customers)
    customers = with_assumed_results(customers, years, market)
    X, fixed = model.scaling.transform(customers, years), fixed_numbers(customers)
    placed = customers.assign(**set_apart(model.place(customers, X), fixed))
    table = profile(placed, [*sorted(model.numbers), *np.unique(fixed[fixed > 0]).tolist()], model.further)
    placed, own = with_own(placed, own or Own(), tiers or {}, years)
    check_lists(own.lists, own.fields([*sorted(model.numbers), NEW]))

    established = np.flatnonzero(fixed == 0)
    X, segment = X.take(established, axis=0), placed["segment"].to_numpy()[established]
    quoted = [name for name, column in model.scaling.columns.items() if column.weight]
    quoted += ["excess"] * bool(model.scaling.market and "profit" in quoted)
    values = {name: placed[attribute(name).column].to_numpy()[established] for name in quoted}
    calls, facts = find_calls(
        placed,
        table,
        call_settings,
        years,
        recent_years,
        replace(background or Background(), own_lists=own.lists),
    )
    month = MonthSummary(
        figures=table.to_dict("index"),
        identities=name_segments(table, model.identities, model.further),
        standing=standing(X, model.attributes, segment) if len(X) else {},
        rules=find_rules(values, segment) if len(X) else {},
        drift=drift(model.baseline, X, model.attributes, segment) if len(X) else {"segments": 0},
        closed=int((fixed == CLOSED).sum()),
        market=market,
        call_settings=call_settings,
        calls=facts,
        own=own,
        further=tuple(model.further),
    )
    return placed.assign(**calls), month
