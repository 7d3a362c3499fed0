"""Who went where between two months, and how a refitted model's segments descend from the old ones."""

import numpy as np
import pandas as pd
from pydantic import BaseModel

from segmentation.describe.profiles import totals
from segmentation.matching import positions
from segmentation.status import CLOSED

OUTSIDE = 0  # where customers who joined came from, and where those who left went
MOVEMENT_COLUMNS = ("segment", "zczz2", "jjgx")
# Two segments that overlap less than this (Dice's coefficient) are not the same segment.
SAME_SEGMENT = 0.4
# A smaller part of a segment is a shifted border, not a split or a merge.
NOTABLE_PART = 0.2


def places(month: pd.DataFrame) -> np.ndarray:
    """Each account's segment. A closed one is OUTSIDE, so it leaves in the month that it closes."""
    segment = month["segment"].to_numpy().astype(np.intp)
    return np.where(segment == CLOSED, OUTSIDE, segment)


def counterparts(before: pd.DataFrame, after: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """The later place of each row of `before`, and the earlier place of each row of `after`.

    Rows are matched by khh, unless `after` already has their `positions` as earlier_row.
    """
    known = "earlier_row" in after
    earlier_row = after["earlier_row"].to_numpy() if known else positions(after["khh"], before["khh"])
    stayed = earlier_row >= 0
    went_to, came_from = np.full(len(before), OUTSIDE), np.full(len(after), OUTSIDE)
    went_to[earlier_row[stayed]] = places(after)[stayed]
    came_from[stayed] = places(before)[earlier_row[stayed]]
    return went_to, came_from


def flows(before: pd.DataFrame, after: pd.DataFrame) -> pd.DataFrame:
    """One row for each source and target segment between which anybody moved, or stayed.

    The `_before` columns add up to the earlier month's totals, and the `_after` columns to the later's.
    So accounts that had closed already have a row from OUTSIDE to OUTSIDE, with money and no customers.
    """
    went_to, came_from = counterparts(before, after)
    source, target = places(before), places(after)
    numbers = np.flatnonzero(np.bincount(np.concatenate([[OUTSIDE], source, target])))
    side, rank = len(numbers), np.searchsorted(numbers, np.arange(numbers[-1] + 1))
    cells = {"before": rank[source] * side + rank[went_to], "after": rank[came_from] * side + rank[target]}
    table = {"source": numbers.repeat(side), "target": np.tile(numbers, side)}
    accounts = np.maximum(*(np.bincount(cell, minlength=side * side) for cell in cells.values()))
    table["customers"] = np.append(0, accounts[1:])
    for name, column in (("assets", "zczz2"), ("commission", "jjgx")):
        for when, month in (("before", before), ("after", after)):
            table[f"{name}_{when}"] = totals(cells[when], month[column], side * side)
    return pd.DataFrame(table)[accounts > 0].reset_index(drop=True)


class Descent(BaseModel, frozen=True):
    """Customers of one month whom the old model puts in `old` and the refitted one in `new`."""

    old: int
    new: int
    customers: int


def match(old: np.ndarray, clusters: np.ndarray, weights: np.ndarray) -> dict[int, int]:
    """The old segment number that each new cluster inherits, for those that resemble one."""
    from scipy.optimize import linear_sum_assignment

    shared = np.zeros((clusters.max() + 1, old.max() + 1))
    np.add.at(shared, (clusters, old), weights)
    overlap = 2 * shared / (shared.sum(axis=1, keepdims=True) + shared.sum(axis=0))
    overlap[overlap < SAME_SEGMENT] = 0
    pairs = zip(*linear_sum_assignment(overlap, maximize=True), strict=True)
    return {int(cluster): int(number) for cluster, number in pairs if overlap[cluster, number]}


def lineage(old: np.ndarray, new: np.ndarray) -> list[Descent]:
    counts = pd.DataFrame({"old": old, "new": new}).value_counts().sort_index()
    return [Descent(old=old, new=new, customers=count) for (old, new), count in counts.items()]


def splits(descents: list[Descent]) -> dict[int, list[int]]:
    """Old segments that were divided, each with the new ones that it mostly went to or mostly makes up."""
    return _several([(d.old, d.new) for d in _notable(descents)])


def merges(descents: list[Descent]) -> dict[int, list[int]]:
    """New segments that were put together, each with the old ones that it came from."""
    return _several([(d.new, d.old) for d in _notable(descents)])


def _notable(descents: list[Descent]) -> list[Descent]:
    def smaller_side(link: Descent) -> int:
        return min(
            sum(d.customers for d in descents if d.old == link.old),
            sum(d.customers for d in descents if d.new == link.new),
        )

    # Between two segments that both live on, any exchange is a shifted border.
    lasting = {d.old for d in descents} & {d.new for d in descents}
    links = [link for link in descents if link.old == link.new or not {link.old, link.new} <= lasting]
    return [link for link in links if link.customers >= NOTABLE_PART * smaller_side(link)]


def _several(pairs: list[tuple[int, int]]) -> dict[int, list[int]]:
    grouped = {key: [other for own, other in pairs if own == key] for key, _ in pairs}
    return {key: others for key, others in grouped.items() if len(others) > 1}
