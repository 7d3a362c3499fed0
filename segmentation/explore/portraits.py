"""The segments of any table, numbered and described in the table's own units."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from segmentation.explore.preparation import PreparedTable, figure
from segmentation.methods import group_attributes
from segmentation.methods.judging import yardstick
from segmentation.text import Text, joined

TRAITS = 3  # in a description, unless more are needed to tell two segments apart
# How far a segment's median lies from the middle of all the rows, as a share of them.
NOTABLE, EXTREME = 0.15, 0.4
ALIKE = 0.7  # of columns correlated this much, a description names only one

HIGH = Text("{column}高（{median}）", "high {column} ({median})")
VERY_HIGH = Text("{column}很高（{median}）", "very high {column} ({median})")
LOW = Text("{column}低（{median}）", "low {column} ({median})")
VERY_LOW = Text("{column}很低（{median}）", "very low {column} ({median})")
NONE = Text("{column}为零（占 {share:.0%}）", "no {column} ({share:.0%} of them)")
MOSTLY = Text("{column}为 {level}（占 {share:.0%}）", "{column} is {level} ({share:.0%} of them)")
FLAGGED = Text("{column}（占 {share:.0%}）", "{column} ({share:.0%} of them)")
ORDINARY = Text("各项都接近整体水平", "close to the overall figures")


class Trait(NamedTuple):
    strength: float
    column: str
    kind: object  # what it says, without its figure
    words: Text


@dataclass(frozen=True)
class Portraits:
    segment: pd.Series  # from 1, for each of the table's rows
    descriptions: dict[int, Text]
    sizes: pd.Series
    value_shares: pd.DataFrame  # segments down, the value columns across
    typical: dict[str, list[str]]  # for each column, as shown: all the rows, then each segment


def portray(table: PreparedTable, labels: np.ndarray) -> Portraits:
    """Number the clusters, the most valuable or else the largest first, and say what sets each apart."""
    sizes = np.bincount(labels)
    worth = sizes if table.weights is None else np.bincount(labels, table.weights) / sizes
    numbers = np.argsort(np.argsort(-worth.round(9), kind="stable")) + 1
    segment = pd.Series(numbers[labels], table.numbers.index, name="segment")

    traits: dict[int, list[Trait]] = {number: [] for number in range(1, len(sizes) + 1)}
    typical = {}
    for frame, study in ((table.numbers, _quantity), (table.categories, _category)):
        for name, column in [] if frame is None else frame.items():
            typical[name], found = study(column, table.title(name), segment)
            for number, trait in found.items():
                traits[number].append(trait)

    # A share of a total means nothing where gains and losses cancel.
    value = table.value.loc[:, table.value.clip(upper=0).sum().abs() < 0.01 * table.value.sum()]
    return Portraits(
        segment,
        _descriptions(traits, table),
        segment.value_counts().sort_index(),
        value.groupby(segment).sum() / value.sum(),
        typical,
    )


def _quantity(column: pd.Series, title: Text, segment: pd.Series) -> tuple[list[str], dict[int, Trait]]:
    """Medians, since a few giants would set a mean. Every word agrees with the medians shown beside it."""
    values, numbers = column.to_numpy(), segment.to_numpy()
    known = ~np.isnan(values)
    ordered = np.sort(values[known])
    cells, traits = [figure(np.median(ordered))], {}
    for number in range(1, numbers.max() + 1):
        own = values[known & (numbers == number)]
        median = np.median(own) if len(own) else np.nan
        cells.append(figure(median))
        rank = (ordered.searchsorted(median, "left") + ordered.searchsorted(median, "right")) / 2
        shift = rank / len(ordered) - 0.5
        if not len(own) or abs(shift) < NOTABLE:
            continue
        zeros = np.mean(own == 0)
        if ordered[0] == median == 0 and zeros >= np.mean(ordered == 0) + NOTABLE:
            kind = NONE
        elif cells[-1] == cells[0]:
            continue
        elif shift > 0:
            kind = VERY_HIGH if shift >= EXTREME else HIGH
        else:
            kind = VERY_LOW if -shift >= EXTREME else LOW
        words = kind.format(column=title, median=cells[-1], share=zeros)
        traits[number] = Trait(abs(shift), str(column.name), kind, words)
    return cells, traits


def _category(column: pd.Series, title: Text, segment: pd.Series) -> tuple[list[str], dict[int, Trait]]:
    if column.dtype == bool:
        return _flag(column, title, segment)
    counts = column.groupby([segment, column], observed=True).size().unstack(fill_value=0)
    sizes = segment.value_counts().sort_index()
    shares = counts.reindex(sizes.index, fill_value=0).div(sizes, axis=0)
    overall = counts.sum() / len(column)
    cells, traits = [f"{overall.idxmax()} {overall.max():.0%}"], {}
    for number, row in shares.iterrows():
        level, share = row.idxmax(), row.max()
        cells.append(f"{level} {share:.0%}" if share else "-")
        if share > 0.5 and (excess := share - overall.loc[level]) >= NOTABLE:
            words = MOSTLY.format(column=title, level=level, share=share)
            traits[number] = Trait(excess / 2, str(column.name), level, words)  # a shift is at most 1/2
    return cells, traits


def _flag(column: pd.Series, title: Text, segment: pd.Series) -> tuple[list[str], dict[int, Trait]]:
    shares, overall = column.groupby(segment).mean(), column.mean()
    traits = {
        number: Trait(
            (share - overall) / 2, str(column.name), True, FLAGGED.format(column=title, share=share)
        )
        for number, share in shares.items()
        if share - overall >= NOTABLE
    }
    return [f"{share:.0%}" for share in (overall, *shares)], traits


def _descriptions(traits: dict[int, list[Trait]], table: PreparedTable) -> dict[int, Text]:
    names = list(table.numbers)
    groups = group_attributes(yardstick(table.X, None), names, ALIKE).groups if names else []
    family = {names[column]: place for place, group in enumerate(groups) for column in group}

    def ranked(found: list[Trait]) -> list[Trait]:
        """One trait a family: that of a value column, or else the first, as main columns come first."""
        families: dict[object, list[Trait]] = {}
        for trait in sorted(found, key=lambda trait: trait.column not in table.value):
            families.setdefault(family.get(trait.column, trait.column), []).append(trait)
        return [kin[0] for kin in sorted(families.values(), key=lambda kin: -max(t.strength for t in kin))]

    def gist(found: list[Trait]) -> set[tuple[str, object]]:
        return {(trait.column, trait.kind) for trait in found}

    chosen = {number: ranked(found) for number, found in traits.items()}
    descriptions = {}
    for number, own in chosen.items():
        others = [theirs for other, theirs in chosen.items() if other != number]
        count = TRAITS
        while count < len(own) and any(gist(own[:count]) == gist(theirs[:count]) for theirs in others):
            count += 1
        descriptions[number] = joined((t.words for t in own[:count]), Text("，", ", ")) if own else ORDINARY
    return descriptions
