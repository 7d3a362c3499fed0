"""Gives each segment a name, a behaviour and a strategy that its measured figures bear out."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import combinations

import pandas as pd
from pydantic import BaseModel

from segmentation.attributes import attribute
from segmentation.describe.personas import PLAIN, QUALIFIERS, TYPES, Figures, qualifier
from segmentation.describe.profiles import WHOLE_BOOK, ratio
from segmentation.status import CLOSED, NEW
from segmentation.text import Text, joined

KEEPING_SLACK = 1.25
MARKED = 0.5  # standard deviations from the book's mean, on a further attribute, that go into a name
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
    marks: tuple[tuple[str, bool], ...] = ()  # further attributes, and whether it is above the book on each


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


Kind = tuple[str, tuple[tuple[str, bool], ...]]  # a type, and its marks


def name_segments(
    table: pd.DataFrame, earlier: Mapping[int, Identity], further: Sequence[str] = ()
) -> dict[int, Identity]:
    """Name each segment of a profile. One keeps its `earlier` name for as long as that is true of it."""
    apart = {number: identity for number, identity in APART.items() if number in table.index}
    measures = {number: own for number, own in _measure(table).items() if number not in apart}
    empty = set(table.index[table["customers"] == 0])  # these have no figures to contradict
    kinds = {
        n: (_type(own, earlier.get(n), n in empty), _marks(table, n, further, earlier.get(n)))
        for n, own in measures.items()
    }
    twins = {n: [other for other in kinds if other != n and kinds[other] == kinds[n]] for n in kinds}
    measures = {n: replace(own, twins=tuple(measures[t] for t in twins[n])) for n, own in measures.items()}
    named = {
        number: _identity(kinds[number], identity.qualifiers)
        for number, identity in earlier.items()
        if kinds.get(number) == (identity.type, identity.marks)
        and (
            number in empty
            or all(qualifier(q).fits(measures[number], KEEPING_SLACK) for q in identity.qualifiers)
        )
    }
    for number in sorted(measures.keys() - named.keys(), key=lambda n: measures[n].rank):
        kind, others = kinds[number], [measures[twin] for twin in twins[number]]
        taken = {identity.qualifiers for n, identity in named.items() if kinds[n] == kind}
        named[number] = _identity(kind, _tell_apart(kind[0], measures[number], others, taken))
    return dict(sorted(named.items())) | apart


def _marks(
    table: pd.DataFrame, number: int, further: Sequence[str], earlier: Identity | None
) -> tuple[tuple[str, bool], ...]:
    """The two further attributes on which a segment is furthest from the book, by mean and median alike."""
    leads, lead = {}, table.loc[number] - table.loc[WHOLE_BOOK]
    for name in further:
        size = float(ratio(lead[f"{name}_mean"], table.loc[WHOLE_BOOK, f"{name}_spread"]))
        mark = (name, size > 0)
        size *= KEEPING_SLACK if earlier and mark in earlier.marks else 1
        if abs(size) >= MARKED and size * lead[f"{name}_median"] > 0:
            leads[mark] = abs(size)
    return tuple(sorted(sorted(leads, key=lambda mark: -leads[mark])[:2]))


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


def _identity(kind: Kind, keys: tuple[str, ...]) -> Identity:
    persona, extras = TYPES[kind[0]], [qualifier(key) for key in keys]
    name, behaviour = persona.name, persona.behaviour
    if words := [*(attribute(own).compared(is_more) for own, is_more in kind[1]), *(e.name for e in extras)]:
        marks = joined(words)
        name += Text("（{marks}）", " ({marks})").format(marks=marks)
        behaviour += Text("与同类客群的区别：{marks}。", " What distinguishes this segment: {marks}.").format(
            marks=marks
        )
    strategy = sum(dict.fromkeys(extra.strategy for extra in extras), persona.strategy)
    return Identity(
        type=kind[0], qualifiers=keys, marks=kind[1], name=name, behaviour=behaviour, strategy=strategy
    )
