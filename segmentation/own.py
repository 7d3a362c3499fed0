"""The firm's own view of a month's customers: its extra columns, tiers, sub-segments and lists."""

from collections.abc import Iterable, Sequence

import pandas as pd
from pydantic import BaseModel

from segmentation.attributes import ATTRIBUTES
from segmentation.groups import Extra, grouped
from segmentation.lists import COLUMN_OF
from segmentation.revenue import BY_KIND
from segmentation.settings import ListSettings
from segmentation.splitting import Split, subsegments
from segmentation.tiers import Tier, place_in_tiers


class Own(BaseModel, frozen=True):
    """All of it is empty in a home that uses none of it, but for `figures`."""

    figures: tuple[str, ...] = ()  # beyond the six, those that the source gives
    extras: dict[str, Extra] = {}
    tiers: dict[str, Tier] = {}
    splits: dict[int, Split] = {}
    lists: dict[str, ListSettings] = {}

    @property
    def has_revenue(self) -> bool:
        return "revenue" in self.figures

    @property
    def kinds(self) -> list[str]:
        """Of other revenue."""
        return [name.removeprefix(BY_KIND) for name in self.figures if name.startswith(BY_KIND)]

    @property
    def numbers(self) -> list[str]:
        """What can be segmented on, beside the six."""
        extras = (
            name for name, extra in self.extras.items() if extra.kind == "number" and not extra.personal
        )
        return [*self.figures, *extras]

    @property
    def groups(self) -> dict[str, Sequence[str]]:
        """What can be a filter or a cut, each with its values in order."""
        found = {
            "tier": list(self.tiers),
            "subsegment": [key for split in self.splits.values() for key in split.parts],
            **{name: list(extra.groups) for name, extra in self.extras.items()},
        }
        return {name: values for name, values in found.items() if values}

    @property
    def columns(self) -> list[str]:
        """What every list and export of customers has besides."""
        used = {"revenue": self.has_revenue, "tier": self.tiers, "subsegment": self.splits}
        return [*(name for name, is_used in used.items() if is_used), *self.extras]

    @property
    def personal(self) -> set[str]:
        return {name for name, extra in self.extras.items() if extra.personal}

    @property
    def has_calls(self) -> bool:
        """Whether any list's customers are to be called."""
        return any(own.calls for own in self.lists.values())

    def fields(self, segments: Iterable[int]) -> dict[str, Sequence[object] | None]:
        """What a list's conditions may use: see `check_lists`. A personal column would give itself away."""
        extras = [name for name, extra in self.extras.items() if not extra.personal]
        fields: dict[str, Sequence[object] | None] = {"segment": list(segments)}
        fields |= {name: values for name, values in self.groups.items() if name not in self.extras}
        fields |= {"tier_by_revenue": list(self.tiers)} if self.tiers else {}
        return fields | dict.fromkeys(
            [*extras, *ATTRIBUTES, *self.figures, "leave_risk", "next_revenue", *COLUMN_OF]
        )


def with_own(
    customers: pd.DataFrame, own: Own, thresholds: dict[str, float], years: float
) -> tuple[pd.DataFrame, Own]:
    """Placed customers with their tier and sub-segment."""
    columns, tiers = place_in_tiers(customers, thresholds) if thresholds else ({}, {})
    if own.splits:
        columns["subsegment"] = subsegments(customers, own.splits, years)
    columns |= {grouped(name): columns[name] for name in ("tier", "subsegment") if name in columns}
    return customers.assign(**columns), own.model_copy(update={"tiers": tiers})
