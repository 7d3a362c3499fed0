"""Gives each segment a name, a behaviour and a strategy that its measured figures bear out."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import combinations

import pandas as pd
from pydantic import BaseModel

from segmentation.describe.personas import PLAIN, QUALIFIERS, TYPES, Figures, qualifier
from segmentation.describe.profiles import WHOLE_BOOK, ratio
from segmentation.status import CLOSED, NEW
from segmentation.text import Text, joined

KEEPING_SLACK = 1.25
# Qualifiers that would only repeat the type's own name.
IMPLIED = {
    "key": {"gaining", "busy"},
    "at_risk": {"losing", "busy"},
    "ahead": {"busy"},
    "behind": {"busy"},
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


# Their dates put accounts here, whatever their figures.
APART = {
    NEW: Identity(
        type="new",
        qualifiers=(),
        name=Text("新开户客户", "New accounts"),
        behaviour=Text(
            "开户不满三个月，还看不出交易习惯。",
            "Opened under three months ago: too soon to tell their habits.",
        ),
        strategy=Text(
            "从资产最多的客户开始做欢迎回访，了解投资目标，协助完成入金和首次交易。",
            "Make a welcome call, the largest first. Learn their aims, and help them to fund and to trade.",
        ),
    ),
    CLOSED: Identity(
        type="closed",
        qualifiers=(),
        name=Text("已销户", "Closed accounts"),
        behaviour=Text(
            "不计入客户数；它们在统计区间内的佣金仍计入合计。",
            "They are not counted as customers. What they paid in the window stays in the totals.",
        ),
        strategy=Text(
            "不安排回访。复盘其中佣金最高的账户为何离开。",
            "Make no calls. Review why those who paid most left.",
        ),
    ),
}


def name_segments(table: pd.DataFrame, earlier: Mapping[int, Identity]) -> dict[int, Identity]:
    """Name each segment of a profile. One keeps its `earlier` name for as long as that is true of it."""
    apart = {number: identity for number, identity in APART.items() if number in table.index}
    measures = {number: own for number, own in _measure(table).items() if number not in apart}
    empty = set(table.index[table["customers"] == 0])  # these have no figures to contradict
    types = {number: _type(own, earlier.get(number), number in empty) for number, own in measures.items()}
    measures = {
        number: replace(
            own, twins=tuple(measures[n] for n in types if n != number and types[n] == types[number])
        )
        for number, own in measures.items()
    }
    named = {
        number: _identity(identity.type, identity.qualifiers)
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
    return dict(sorted(named.items())) | apart


def _measure(table: pd.DataFrame) -> dict[int, Figures]:
    book, segments = table.loc[WHOLE_BOOK], table.drop(WHOLE_BOOK)
    yearly = table[["trades_mean", "transfers_mean"]].div(table["years_open_mean"], axis=0)
    deposits = segments["net_deposits_mean"]

    def shared(name: str) -> pd.Series:
        """The segment's mean, or 0 where most of its customers went the other way."""
        return segments[f"{name}_mean"].where(segments[f"{name}_mean"] * segments[f"{name}_median"] >= 0, 0)

    figures = pd.DataFrame(
        {
            "wealth": ratio(segments["assets_mean"], book["assets_mean"]),
            "activity": ratio(segments["trades_mean"], book["trades_mean"]),
            "pace": ratio(yearly["trades_mean"].drop(WHOLE_BOOK), yearly.loc[WHOLE_BOOK, "trades_mean"]),
            "transfers": ratio(segments["transfers_mean"], book["transfers_mean"]),
            "commission": ratio(segments["commission_mean"], book["commission_mean"]),
            "richer_than_most": segments["assets_median"] >= book["assets_median"],
            "busier_than_most": segments["trades_median"] >= book["trades_median"],
            "yearly_trades": yearly["trades_mean"].drop(WHOLE_BOOK),
            "yearly_transfers": yearly["transfers_mean"].drop(WHOLE_BOOK),
            "flow": ratio(shared("net_deposits"), segments["opening_mean"].clip(0) + deposits.clip(0)),
            "net_deposits": deposits,
            "profit": shared("profit"),
            "excess": shared("excess"),
        }
    ).fillna(0)
    figures["return_rate"] = segments["return_rate"]
    by_assets = segments.sort_values(["assets_mean", "commission_mean", "trades_mean"], ascending=False).index
    return {n: Figures(**figures.loc[n], rank=rank) for rank, n in enumerate(by_assets, 1)}


def _type(own: Figures, earlier: Identity | None, empty: bool) -> str:
    if earlier and (empty or (earlier.type != PLAIN and TYPES[earlier.type].fits(own, KEEPING_SLACK))):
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
