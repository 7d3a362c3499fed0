"""The analyst's own lists. A condition is data: a column's name, one of a few comparisons, and values."""

import operator
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from segmentation.attributes import attribute
from segmentation.settings import Condition, ListSettings
from segmentation.status import counted
from segmentation.text import Text, UserError

_ORDERS: dict[str, Callable[[Any, Any], Any]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
# The words that the filters use. A figure goes by its attribute's name.
COLUMN_OF = {"branch": "yyb", "manager": "khjl", "customer_type": "khzl", "channel": "jyfs"}

UNKNOWN = Text(
    "名单“{name}”用到了“{field}”，但本月没有这一列。可用的有：{known}。",
    "The list '{name}' uses '{field}', which this month does not have. It has: {known}.",
)
NOT_A_NUMBER = Text(
    "名单“{name}”把“{field}”与“{value}”比较，但这里需要数字。",
    "The list '{name}' compares '{field}' with '{value}', where a number is needed.",
)
NOT_ORDERED = Text(
    "名单“{name}”对“{field}”用了 {sign}，但它是文字，只能用 =、!=、in 或 not in。",
    "The list '{name}' uses {sign} on '{field}', which is text. Use =, !=, in or not in.",
)
NO_SUCH_VALUE = Text(
    "名单“{name}”用到了“{field}”的值“{value}”，但没有这个值。可用的有：{known}。",
    "The list '{name}' asks for '{value}' in '{field}', and there is no such value. There are: {known}.",
)


def membership(name: str) -> str:
    """The stored column that says who is on a list."""
    return f"list:{name}"


def column_of(field: str) -> str:
    return COLUMN_OF.get(field) or attribute(field).column


def check_lists(lists: Mapping[str, ListSettings], fields: Mapping[str, Iterable[Any] | None]) -> None:
    """`fields` are those that conditions may use, each with all its values where only these can occur."""
    problems = []
    for name, own in lists.items():
        for field, _, value in own.where:
            if field not in fields:
                problems.append(UNKNOWN.format(name=name, field=field, known=", ".join(fields)))
            elif (values := fields[field]) is not None:
                known = list(map(str, values))
                problems += [
                    NO_SUCH_VALUE.format(name=name, field=field, value=one, known=", ".join(known))
                    for one in _as_words(value)
                    if one not in (*known, "")
                ]
    if problems:
        raise UserError(*problems)


def members(name: str, conditions: Iterable[Condition], customers: pd.DataFrame) -> np.ndarray:
    """The open accounts that meet every condition. An unknown value meets only `= ""`."""
    found = counted(customers["segment"])
    for condition in conditions:
        found &= _meets(name, condition, customers[column_of(condition[0])])
    return found


def _meets(name: str, condition: Condition, column: pd.Series) -> np.ndarray:
    field, sign, value = condition
    about = {"name": name, "field": field, "sign": sign}
    if not pd.api.types.is_numeric_dtype(column):
        if sign in _ORDERS:
            raise UserError(NOT_ORDERED.format(**about))
        among, is_known = column.isin(_as_words(value)).to_numpy(), column.ne("").to_numpy()
    else:
        values = value if isinstance(value, list) else [value]
        if words := [one for one in values if isinstance(one, str) and (one or sign in _ORDERS)]:
            raise UserError(NOT_A_NUMBER.format(value=words[0], **about))
        if sign in _ORDERS:
            return np.asarray(_ORDERS[sign](column.to_numpy(), value))
        among = column.isin([np.nan if one == "" else one for one in values]).to_numpy()
        is_known = column.notna().to_numpy()
    return np.asarray(among if sign in ("=", "in") else ~among & is_known)


def _as_words(value: object) -> list[str]:
    values = value if isinstance(value, list) else [value]
    return [one if isinstance(one, str) else f"{one:.15g}" for one in values]
