"""Why a segment stands out, why a customer is in it, and where the customer's money went."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from segmentation.attributes import ATTRIBUTES, attribute
from segmentation.describe.profiles import WHOLE_BOOK
from segmentation.status import CLOSED, NEW
from segmentation.text import Text, joined

MOST_TRAITS = 3
WHY_APART = {
    NEW: Text(
        "该账户开户不满三个月，属于“{own}”；满三个月后再按其行为划分客群。",
        "This account is in '{own}' because it is under three months old. After that its behaviour decides.",
    ),
    CLOSED: Text(
        "该账户已销户，不计入客户数；它在统计区间内的佣金仍计入合计。",
        "This account is closed and is not counted as a customer. Its commission stays in the totals.",
    ),
}


def standing(X: np.ndarray, attributes: Iterable[str], segment: np.ndarray) -> dict[int, dict[str, float]]:
    """How far each segment's mean lies from the book's on each standardised attribute. It ranks `traits`."""
    segment = segment.astype(np.intp)
    sizes = np.bincount(segment)
    sums = np.column_stack([np.bincount(segment, column) for column in X.T])
    mean = sums.sum(axis=0) / len(X)
    spread = np.array([column.std() or 1 for column in X.T])
    return {
        int(n): dict(zip(attributes, (sums[n] / sizes[n] - mean) / spread, strict=True))
        for n in np.flatnonzero(sizes)
    }


def traits(table: pd.DataFrame, number: int, deviations: Mapping[str, float]) -> list[Text]:
    """What sets a segment apart from the whole book, the strongest first."""
    sentence = Text(
        "{title}中位数 {own}，全体客户为 {book}", "{title}: median {own}, against {book} for all customers"
    )
    found = []
    for name in sorted(deviations, key=lambda name: (-abs(deviations[name]), name)):
        own, book = map(attribute(name).figure, table.loc[[number, WHOLE_BOOK], f"{name}_median"])
        if own != book:
            found.append(sentence.format(title=attribute(name).title, own=own, book=book))
    return found[:MOST_TRAITS]


def deciding_attributes(row: np.ndarray, own: np.ndarray, other: np.ndarray, names: list[str]) -> list[str]:
    """The attributes on which a customer is nearer its own centre than the other, strongest first."""
    pull = (row - other) ** 2 - (row - own) ** 2
    return [names[i] for i in np.argsort(-pull) if pull[i] > 0.1 * pull.max()]


def why(customer: pd.Series, attributes: list[str], table: pd.DataFrame, own: Text, other: Text) -> Text:
    """Quotes those of the deciding `attributes` that a reader can see to be nearer the customer's segment.

    The model weighs rates and logarithms, so a figure in yuan may point the other way.
    """
    point = Text(
        "{title} {value}（两个客群的中位数为 {near} 和 {far}）",
        "{title} {value} (their medians are {near} and {far})",
    )
    points = []
    for name in attributes:
        quoted, medians = attribute(name), table[f"{name}_median"]
        amount = customer[quoted.column]
        ours, theirs = medians[customer["segment"]], medians[customer["runner_up"]]
        value, near, far = map(quoted.figure, (amount, ours, theirs))
        # Rounding must not make it look otherwise.
        if abs(amount - ours) < 0.95 * abs(amount - theirs) and far.en not in (value.en, near.en):
            points.append(point.format(title=quoted.title, value=value, near=near, far=far))
    text = Text(
        "该客户属于“{own}”，其次最接近“{other}”。",
        "This customer is in '{own}'; the next nearest is '{other}'.",
    )
    if points:
        text += Text("主要依据：{points}。", " What decides it: {points}.")
    else:
        text += Text(
            "这是各项数字综合比较的结果，没有哪一项单独起决定作用。",
            " No single figure shows why: it comes from all of them together.",
        )
    return text.format(own=own, other=other, points=joined(points[:MOST_TRAITS], Text("；", "; ")))


def bridge(customer: pd.Series) -> list[tuple[Text, float]]:
    """Opening assets, the steps that lead from there, and closing assets."""
    opening, closing, deposits, profit, commission = customer[["zczz1", "zczz2", "cqce", "ndyk", "jjgx"]]
    steps = [
        (Text("期初资产", "Opening assets"), opening),
        (ATTRIBUTES["net_deposits"].title, deposits),
        # What profit leaves unexplained is, by its definition, securities moved in or out.
        (Text("证券净转入", "Securities moved in"), closing - opening - deposits - profit),
        (Text("佣金前盈亏", "Profit before commission"), profit + commission),
        (ATTRIBUTES["commission"].title, -commission),
        (Text("期末资产", "Closing assets"), closing),
    ]
    return [(title, round(float(amount), 2) + 0.0) for title, amount in steps]
