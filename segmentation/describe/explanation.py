"""Why a segment stands out, why a customer is in it, and where the customer's money went."""

import numpy as np
import pandas as pd

from segmentation.describe.profiles import ATTRIBUTES, TITLES, WHOLE_BOOK, figure
from segmentation.text import Text, joined

MOST_TRAITS = 3


def standing(X: np.ndarray, segment: np.ndarray) -> dict[int, list[float]]:
    """How far each segment's mean lies from the book's on each attribute, in standard deviations."""
    segment = segment.astype(np.intp)
    sizes = np.bincount(segment)
    sums = np.column_stack([np.bincount(segment, column) for column in X.T])
    mean = sums.sum(axis=0) / len(X)
    spread = np.array([column.std() or 1 for column in X.T])
    return {int(n): ((sums[n] / sizes[n] - mean) / spread).tolist() for n in np.flatnonzero(sizes)}


def traits(table: pd.DataFrame, number: int, deviations: list[float]) -> list[Text]:
    """What sets a segment apart from the whole book, the strongest first."""
    sentence = Text(
        "{title}中位数 {own}，全体客户为 {book}", "{title}: median {own}, against {book} for all customers"
    )
    found = []
    for _, attribute in sorted(zip(-np.abs(deviations), ATTRIBUTES, strict=True)):
        own, book = (figure(attribute, table.loc[row, f"{attribute}_median"]) for row in (number, WHOLE_BOOK))
        if own != book:
            found.append(sentence.format(title=TITLES[attribute], own=own, book=book))
    return found[:MOST_TRAITS]


def deciding_attributes(row: np.ndarray, own_centre: np.ndarray, other_centre: np.ndarray) -> list[str]:
    """The attributes on which a customer is nearer its own segment than the next nearest, strongest first."""
    pull = (row - other_centre) ** 2 - (row - own_centre) ** 2
    names = list(ATTRIBUTES)
    return [names[i] for i in np.argsort(-pull)[:MOST_TRAITS] if pull[i] > 0.1 * pull.max()]


def why(customer: pd.Series, attributes: list[str], table: pd.DataFrame, own: Text, other: Text) -> Text:
    point = Text(
        "{title} {value}（两个客群的中位数为 {near} 和 {far}）",
        "{title} {value} (their medians are {near} and {far})",
    )
    points = [
        point.format(
            title=TITLES[attribute],
            value=figure(attribute, customer[ATTRIBUTES[attribute]]),
            near=figure(attribute, table.loc[customer["segment"], f"{attribute}_median"]),
            far=figure(attribute, table.loc[customer["runner_up"], f"{attribute}_median"]),
        )
        for attribute in attributes
    ]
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
        (TITLES["net_deposits"], deposits),
        # What profit leaves unexplained is, by its definition, securities moved in or out.
        (Text("证券净转入", "Securities moved in"), closing - opening - deposits - profit),
        (Text("佣金前盈亏", "Profit before commission"), profit + commission),
        (TITLES["commission"], -commission),
        (Text("期末资产", "Closing assets"), closing),
    ]
    return [(title, round(float(amount), 2) + 0.0) for title, amount in steps]
