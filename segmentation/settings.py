"""What a user can choose about segmenting and about call lists."""

from itertools import groupby
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError

from segmentation.expected import expected
from segmentation.text import Text, UserError

MAX_SEGMENTS = 100

ScalingKind = Literal["business", "zscore", "minmax", "decimal", "mad"]
SegmentCount = Annotated[int, Field(ge=2, le=MAX_SEGMENTS)] | Literal["auto"]


class Section(BaseModel):
    """A part of the settings file. A misspelt key is an error, never ignored."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    @classmethod
    def from_stored(cls, stored: Any) -> Self:
        """Settings that a run or a model recorded, without any that this version no longer takes.

        A setting that is renamed keeps its stored values if its field has the old name as an alias.
        """
        try:
            return cls.model_validate(stored)
        except ValidationError as error:
            lapsed = {problem["loc"][0] for problem in error.errors()}
            return cls.model_validate({key: value for key, value in stored.items() if key not in lapsed})


class SegmentSettings(Section):
    """How a model is fitted. `model_fields_set` tells what the user chose from what is a default."""

    segments: SegmentCount = 5
    method: str = "gcbp-pcbp"
    parameters: dict[str, bool | int | float | str] = {}
    metric: str = "euclidean"
    preset: Literal["business", "thesis"] = "business"
    scaling: ScalingKind | None = None  # None: the preset's
    value_weights: bool | None = None  # None: the preset's
    attribute_weights: dict[str, Annotated[float, Field(ge=0, le=100)]] = {}  # the six have 1 unless given
    categories: list[Literal["khzl", "jyfs"]] = []  # these take part under the mixed metric
    seed: Annotated[int, Field(ge=0, lt=2**32)] = 0


class CallSettings(Section):
    """Who gets a call. Shares are fractions: 0.3 is 30%."""

    valuable_share: Annotated[float, Field(gt=0, le=1)] = 0.1
    outflow_share: Annotated[float, Field(gt=0)] = 0.3
    trading_drop: Annotated[float, Field(gt=0, le=1)] = 0.75
    usual_trades: Annotated[int, Field(ge=1)] = 24
    loss_rate: Annotated[float, Field(gt=0)] = 0.3
    upgrade_clarity: Annotated[float, Field(gt=0, le=1)] = 0.15
    inactive_trades: Annotated[int, Field(ge=0)] = 0
    inactive_assets: Annotated[float, Field(ge=0)] = 50_000
    forecast_share: Annotated[float, Field(gt=0, le=1)] = 0.05
    calls_per_manager: Annotated[int, Field(ge=1, le=10**9)] = 30
    rest_months: Annotated[int, Field(ge=0, le=120)] = 3
    holdout_share: Annotated[float, Field(ge=0, le=0.5)] = 0
    holdout_seed: Annotated[int, Field(ge=0)] = 0


MOST_CONDITIONS = 20
Sign = Literal["=", "!=", "<", "<=", ">", ">=", "in", "not in"]
Condition = tuple[str, Sign, float | str | list[float | str]]


def _fitting(condition: Condition) -> Condition:
    if isinstance(condition[2], list) and condition[1] not in ("in", "not in"):
        raise ValueError(
            Text("一个值；只有 in 和 not in 可接列表", "one value: only in and not in take a list")
        )
    return condition


class ListSettings(Section):
    """A list of the analyst's own: the customers who meet every condition."""

    where: Annotated[
        list[Annotated[Condition, AfterValidator(_fitting)]], Field(min_length=1, max_length=MOST_CONDITIONS)
    ]
    calls: bool = False  # whether they are to be called
    action: Annotated[str, Field(max_length=200)] = ""


def choose(**options: Any) -> SegmentSettings:
    """Settings from a command or a form. An option that is None was not given."""
    try:
        return SegmentSettings(**{key: value for key, value in options.items() if value is not None})
    except ValidationError as error:
        mistakes = groupby(error.errors(), lambda mistake: str(mistake["loc"][0]))
        reasons = {key: expected(of_key) for key, of_key in mistakes}
        if "segments" in reasons:
            reasons["segments"] = Text(
                f"2 到 {MAX_SEGMENTS} 的整数，或 auto", f"a number from 2 to {MAX_SEGMENTS}, or auto"
            )
        wrong = Text(
            "{key} 不能取“{value}”，应为：{reason}。", "{key} cannot be '{value}'. Expected: {reason}."
        )
        raise UserError(
            *(wrong.format(key=key, value=options[key], reason=reason) for key, reason in reasons.items())
        ) from None
