"""Gives each segment a name, a behaviour and a strategy that its measured figures bear out."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
from pydantic import BaseModel

from segmentation.describe.personas import QUALIFIERS, TYPES, Figures, qualifier
from segmentation.describe.profiles import WHOLE_BOOK, ratio
from segmentation.text import Text, joined

KEEPING_SLACK = 1.5
# Qualifiers that would only repeat the type's own name.
IMPLIED = {
    "key": {"gaining", "busy"},
    "at_risk": {"losing", "busy"},
    "withdrawing": {"drawing"},
    "arriving": {"adding"},
    "saver": {"adding", "quiet"},
    "idle": {"quiet"},
    "inactive": {"quiet"},
    "large_active": {"busy"},
    "middle_active": {"busy"},
}


class Identity(BaseModel, frozen=True):
    """The words are stored beside the keys, so that a past report reads as it did."""

    type: str
    qualifiers: tuple[str, ...]
    name: Text
    behaviour: Text
    strategy: Text


def name_segments(table: pd.DataFrame, years: float, earlier: Mapping[int, Identity]) -> dict[int, Identity]:
    """Name each segment of a profile. One keeps its `earlier` name for as long as that is true of it."""
    measures = _measure(table, years)
    empty = set(table.index[table["customers"] == 0])  # these have no figures to contradict
    types = {number: _type(own, earlier.get(number), number in empty) for number, own in measures.items()}
    measures = {
        number: replace(
            own, twins=tuple(measures[n] for n in types if n != number and types[n] == types[number])
        )
        for number, own in measures.items()
    }
    named = {
        number: identity
        for number, identity in earlier.items()
        if types.get(number) == identity.type
        and (
            number in empty
            or all(qualifier(q).fits(measures[number], KEEPING_SLACK) for q in identity.qualifiers)
        )
    }
    for number in sorted(measures.keys() - named.keys(), key=lambda n: measures[n].rank):
        kind = types[number]
        twins = [measures[other] for other in types if other != number and types[other] == kind]
        taken = {identity.qualifiers for identity in named.values() if identity.type == kind}
        named[number] = _identity(kind, _tell_apart(kind, measures[number], twins, taken))
    return dict(sorted(named.items()))


def _measure(table: pd.DataFrame, years: float) -> dict[int, Figures]:
    book, segments = table.loc[WHOLE_BOOK], table.drop(WHOLE_BOOK)
    # Money paid in and lost again leaves no capital to speak of, but its sign still has to show.
    capital = np.maximum(segments["capital"], 1)
    figures = pd.DataFrame(
        {
            "wealth": ratio(segments["assets_mean"], book["assets_mean"]),
            "activity": ratio(segments["trades_mean"], book["trades_mean"]),
            "transfers": ratio(segments["transfers_mean"], book["transfers_mean"]),
            "yearly_trades": segments["trades_mean"] / years,
            "flow": segments["net_deposits"] / capital,
            "gain": segments["profit"] / capital,
        }
    ).fillna(0)
    by_assets = segments.sort_values(["assets_mean", "commission_mean", "trades_mean"], ascending=False).index
    return {n: Figures(**figures.loc[n], rank=rank) for rank, n in enumerate(by_assets, 1)}


def _type(own: Figures, earlier: Identity | None, empty: bool) -> str:
    if earlier and (empty or TYPES[earlier.type].fits(own, KEEPING_SLACK)):
        return earlier.type
    return next(key for key, persona in TYPES.items() if persona.fits(own, 1))


def _tell_apart(
    kind: str, own: Figures, twins: list[Figures], taken: set[tuple[str, ...]]
) -> tuple[str, ...]:
    """The fewest qualifiers that are true of this segment and not all true of any twin."""
    true = [key for key, q in QUALIFIERS.items() if q.fits(own, 1) and key not in IMPLIED.get(kind, ())]
    for size in (0, 1, 2):
        for keys in combinations(true, size):
            if keys not in taken and not any(
                all(QUALIFIERS[k].fits(twin, 1) for k in keys) for twin in twins
            ):
                return keys
    # Nothing marks it out, so it is the plain one of its type.
    return (str(own.rank),) if () in taken else ()


def _identity(kind: str, keys: tuple[str, ...]) -> Identity:
    persona, extras = TYPES[kind], [qualifier(key) for key in keys]
    name, behaviour = persona.name, persona.behaviour
    if extras:
        marks = joined(extra.name for extra in extras)
        name += Text("（{marks}）", " ({marks})").format(marks=marks)
        behaviour += Text("与同类客群的区别：{marks}。", " What distinguishes this segment: {marks}.").format(
            marks=marks
        )
    strategy = sum(dict.fromkeys(extra.strategy for extra in extras), persona.strategy)
    return Identity(type=kind, qualifiers=keys, name=name, behaviour=behaviour, strategy=strategy)
