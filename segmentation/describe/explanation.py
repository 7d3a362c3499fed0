"""Why a segment stands out, why a customer is in it, and where the customer's money went."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from segmentation.attributes import ATTRIBUTES
from segmentation.describe.profiles import WHOLE_BOOK
from segmentation.text import Text, joined

MOST_TRAITS = 3


def standing(X: np.ndarray, attributes: Iterable[str], segment: np.ndarray) -> dict[int, dict[str, float]]:
    """How far each segment's mean lies from the book's on each attribute, in standard deviations."""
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
        own, book = map(ATTRIBUTES[name].figure, table.loc[[number, WHOLE_BOOK], f"{name}_median"])
        if own != book:
            found.append(sentence.format(title=ATTRIBUTES[name].title, own=own, book=book))
    return found[:MOST_TRAITS]


def deciding_attributes(row: np.ndarray, own: np.ndarray, other: np.ndarray, names: list[str]) -> list[str]:
    """The attributes on which a customer is nearer its own centre than the other, strongest first."""
    pull = (row - other) ** 2 - (row - own) ** 2
    return [names[i] for i in np.argsort(-pull)[:MOST_TRAITS] if pull[i] > 0.1 * pull.max()]


def why(customer: pd.Series, attributes: list[str], table: pd.DataFrame, own: Text, other: Text) -> Text:
    point = Text(
        "{title} {value}（两个客群的中位数为 {near} 和 {far}）",
        "{title} {value} (their medians are {near} and {far})",
    )
    points = []
    for name in attributes:
        attribute, medians = ATTRIBUTES[name], table[f"{name}_median"]
        figures = customer[attribute.column], medians[customer["segment"]], medians[customer["runner_up"]]
        value, near, far = map(attribute.figure, figures)
        points.append(point.format(title=attribute.title, value=value, near=near, far=far))
    text = Text(
        "该客户属于“{own}”，其次最接近“{other}”。",
        "This customer is in '{own}'; the next nearest is '{other}'.",
    )
    if points:
        text += Text("主要依据：{points}。", " What decides it: {points}.")
    return text.format(own=own, other=other, points=joined(points, Text("；", "; ")))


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
