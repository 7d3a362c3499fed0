"""Clustering the columns instead of the rows (R-type): which attributes say the same thing."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from segmentation.cluster.classical.agglomeration import Agglomeration
from segmentation.text import Text, joined, same

ALIKE = 0.8

SAME = Text(
    "{names}反映的情况大体相同（相关系数的绝对值不低于 {least:.2f}）。",
    "{names} say much the same thing (correlated by {least:.2f} or more, in either direction).",
)
NONE_ALIKE = Text(
    "各属性提供的信息互不重复：没有哪两个的相关系数达到 {threshold:.2f}。",
    "Each attribute adds something of its own: no two are correlated by as much as {threshold:.2f}.",
)


@dataclass(frozen=True)
class AttributeGroups:
    names: list[Text]
    correlation: np.ndarray  # (d, d), in the order of `names`; 0 for an attribute that never varies
    order: list[int]  # puts like beside like, for a heat map
    groups: list[list[int]]  # every attribute is in one; within a group, every two are alike
    sentences: list[Text]


def group_attributes(X: np.ndarray, names: Sequence[Text | str], threshold: float = ALIKE) -> AttributeGroups:
    """Complete linkage on 1 - |correlation| of the standardised columns, cut at `threshold`."""
    titles = [name if isinstance(name, Text) else same(name) for name in names]
    with np.errstate(divide="ignore", invalid="ignore"):
        correlation = np.nan_to_num(np.atleast_2d(np.corrcoef(X, rowvar=False)))
    constant = np.ptp(X, axis=0) == 0  # rounding can leave these a tiny variance
    correlation[constant] = correlation[:, constant] = 0
    np.fill_diagonal(correlation, 1)

    tree = Agglomeration(1 - np.abs(correlation))
    members = {column: [column] for column in range(len(titles))}
    groups = list(members.values())
    while tree.count > 1:
        first, second, distance = tree.closest()
        tree.merge(first, second, np.maximum(tree.costs[first], tree.costs[second]))
        members[first] = members[first] + members.pop(second)
        if distance <= 1 - threshold:
            groups = [sorted(group) for group in members.values()]

    sentences = [
        SAME.format(
            names=joined(titles[column] for column in group),
            least=np.floor(100 * np.abs(correlation[np.ix_(group, group)]).min() + 1e-9) / 100,
        )
        for group in groups
        if len(group) > 1
    ]
    order = [column for group in members.values() for column in group]
    return AttributeGroups(
        titles, correlation, order, groups, sentences or [NONE_ALIKE.format(threshold=threshold)]
    )
