"""What a customer is worth to the firm: commission and, where the source has it, other revenue by kind."""

from typing import TYPE_CHECKING

import numpy as np

from segmentation.text import Text, same

if TYPE_CHECKING:
    from pandas import DataFrame

# Before a kind's name, these name its columns: the amount, and its share of the customer's revenue.
BY_KIND, SHARE_OF = "revenue_", "share_"
OTHER_KIND = "other"  # of rows that name none
_TITLES = {"commission": Text("佣金", "Commission"), OTHER_KIND: Text("其他收入", "Other revenue")}


def revenue(customers: DataFrame) -> np.ndarray:
    return customers["revenue" if "revenue" in customers else "jjgx"].to_numpy(np.float64)


def kind_title(kind: str) -> Text:
    return _TITLES.get(kind, same(kind))


def with_ratios(customers: DataFrame) -> DataFrame:
    """Add commission_rate, revenue and its shares, as far as the columns allow. A ratio of nothing is NaN."""
    commission, added = customers["jjgx"], {}
    if "turnover" in customers:
        added["commission_rate"] = commission / customers["turnover"].where(customers["turnover"] > 0)
    if kinds := {
        name.removeprefix(BY_KIND): customers[name] for name in customers if name.startswith(BY_KIND)
    }:
        added["revenue"] = total = sum(kinds.values(), commission).round(2)
        parts = {"commission": commission, **kinds}
        added |= {SHARE_OF + kind: part / total.where(total > 0) for kind, part in parts.items()}
    return customers.assign(**added)


def about_revenue(words: Text, has_other: bool) -> Text:
    """The calls are worded for commission. Where there is other revenue, their figures include it."""
    if not has_other:
        return words
    english = words.en.replace("commission", "revenue").replace("Commission", "Revenue")
    return Text(words.zh.replace("佣金", "创收"), english)  # 年收入 would be read as the customer's income
