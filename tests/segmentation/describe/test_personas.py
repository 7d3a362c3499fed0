"""Each name's words, checked against the customers themselves and not against the name's own test."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from segmentation.describe.naming import name_segments
from segmentation.describe.personas import QUALIFIERS, TYPES
from segmentation.describe.profiles import profile
from segmentation.results import with_assumed_results


def facts(members):
    years = members["years_open"].sum()
    return SimpleNamespace(
        **members[["zczz1", "zczz2", "jycs", "jjgx", "cqcs", "cqce", "ndyk", "excess"]].mean(),
        middle=members[["zczz2", "jycs", "cqce", "ndyk", "excess"]].median(),
        trades=members["jycs"].sum() / years,
        transfers=members["cqcs"].sum() / years,
        gain=members["ndyk"].sum() / (members["capital"].sum() or np.nan),
    )


# What a phrase says of a segment `s`, given the book `b` and the other segments of its type.
PHRASES = {
    "large": lambda s, b, _: s.zczz2 > 2 * b.zczz2 and s.middle.zczz2 >= b.middle.zczz2,
    "sizeable": lambda s, b, _: s.zczz2 >= b.zczz2 and s.middle.zczz2 >= b.middle.zczz2,
    "middling": lambda s, b, _: b.zczz2 / 3 < s.zczz2 < 4 * b.zczz2,
    "keep assets": lambda s, b, _: s.zczz2 > b.zczz2 / 3,
    "small": lambda s, b, _: s.zczz2 <= 2 / 3 * b.zczz2,
    "often": lambda s, b, _: s.trades > 9 and s.jycs > b.jycs and s.middle.jycs >= b.middle.jycs,
    "trade more": lambda s, b, _: s.jycs > b.jycs and s.trades > b.trades,
    "trade less": lambda s, b, _: s.jycs < b.jycs and s.trades < b.trades,
    "not often": lambda s, b, _: s.jycs <= 2 * b.jycs,
    "little for their size": lambda s, b, _: s.jycs / s.zczz2 < b.jycs / b.zczz2,
    "do trade": lambda s, b, _: s.trades > 1.5,
    "hardly trade": lambda s, b, _: s.trades < 2.5,
    "gaining": lambda s, b, _: s.ndyk > 0 and s.middle.ndyk >= 0,
    "losing": lambda s, b, _: s.ndyk < 0 and s.middle.ndyk <= 0,
    "ahead": lambda s, b, _: s.excess > 0 and s.middle.excess >= 0,
    "behind": lambda s, b, _: s.excess < 0 and s.middle.excess <= 0,
    "pay more": lambda s, b, _: s.jjgx >= b.jjgx,
    "pay less": lambda s, b, _: s.jjgx < b.jjgx,
    "adding": lambda s, b, _: s.cqce > 0 and s.middle.cqce >= 0,
    "drawing": lambda s, b, _: s.cqce < 0 and s.middle.cqce <= 0,
    "withdrew much": lambda s, b, _: -s.cqce > s.zczz1 / 3 > 0,
    "brought much": lambda s, b, _: s.cqce > s.zczz1 / 2,
    "transferring": lambda s, b, _: s.cqcs > b.cqcs and s.transfers > 4,
    "settled": lambda s, b, _: s.cqcs <= b.cqcs and s.transfers < 5,
    "quiet": lambda s, b, _: s.jycs <= b.jycs and s.trades < 30,
    "richer": lambda s, _, twins: all(s.zczz2 > t.zczz2 for t in twins),
    "poorer": lambda s, _, twins: all(s.zczz2 < t.zczz2 for t in twins),
    "busier": lambda s, _, twins: all(s.jycs > t.jycs for t in twins),
    "calmer": lambda s, _, twins: all(s.jycs < t.jycs for t in twins),
    "better": lambda s, _, twins: all(s.gain > t.gain for t in twins),
    "worse": lambda s, _, twins: all(s.gain < t.gain for t in twins),
    "inflow": lambda s, _, twins: all(s.cqce > t.cqce for t in twins),
    "outflow": lambda s, _, twins: all(s.cqce < t.cqce for t in twins),
}
CLAIMS = {key: [key] for key in QUALIFIERS} | {
    "busy": ["often"],
    "key": ["large", "often", "gaining", "pay more"],
    "at_risk": ["large", "often", "losing"],
    "ahead": ["large", "often", "ahead"],
    "behind": ["large", "often", "behind"],
    "withdrawing": ["drawing", "withdrew much"],
    "idle": ["keep assets", "hardly trade"],
    "inactive": ["small", "hardly trade"],
    "saver": ["sizeable", "trade less", "adding"],
    "arriving": ["adding", "brought much"],
    "retail": ["small", "do trade", "pay less"],
    "small_paying": ["small", "pay more"],
    "large_active": ["large", "often"],
    "large": ["large", "little for their size"],
    "middle_active": ["middling", "trade more"],
    "middle": ["middling", "not often"],
    "plain": [],
}


def untrue(frame, identities):
    """The phrases in these names that the segmented customers belie."""
    book, own = facts(frame), {number: facts(members) for number, members in frame.groupby("segment")}
    return [
        (number, key, phrase)
        for number, identity in identities.items()
        for key in (identity.type, *identity.qualifiers)
        for phrase in CLAIMS.get(key, ())
        if not PHRASES[phrase](
            own[number],
            book,
            [own[n] for n, i in identities.items() if n != number and i.type == identity.type],
        )
    ]


def random_months(seed):
    """Two months of a book whose segments differ in anything, and change between them."""
    random = np.random.default_rng(seed)
    count = random.integers(3, 12)
    segment = np.repeat(np.arange(count), random.integers(2, 60, count))
    sizes, rates = random.normal(0, random.uniform(0.3, 2.5), (4, count)), random.normal(0, 0.3, (3, count))
    sizes[1] += sizes[0] * random.random()
    opening = random.random(count) > 0.1
    for _ in range(2):
        sizes, rates = sizes + random.normal(0, 0.2, sizes.shape), rates + random.normal(0, 0.05, rates.shape)
        assets, trades, fees, transfers = np.exp(sizes[:, segment] + random.normal(0, 0.8, (4, len(segment))))
        flow, gain, youth = rates[:, segment] + random.normal(0, 0.2, (3, len(segment)))
        years = (1 + 2 * youth).clip(0.25, 1)
        frame = pd.DataFrame(
            {
                "zczz1": 5e4 * assets * opening[segment],
                "jycs": random.poisson(8 * trades * years),
                "jjgx": 100 * fees,
                "cqcs": random.poisson(4 * transfers * years),
                "cqce": 5e4 * assets * flow * 1.5,
                "ndyk": 5e4 * assets * gain / 2,
            }
        ).round(2)
        closing = frame["zczz1"] + frame["cqce"] + frame["ndyk"]
        more = {"zczz2": closing.clip(0), "zqce": 0.0, "years_open": years, "unusual": False}
        yield with_assumed_results(frame.assign(segment=segment + 1, **more), 1)


def test_every_name_has_its_claims_written_down():
    assert CLAIMS.keys() == TYPES.keys() | QUALIFIERS.keys()


@pytest.mark.parametrize("books", [5, pytest.param(100, marks=pytest.mark.large)])
def test_every_phrase_is_true_when_given_and_when_kept(books):
    given = set()
    for seed in range(books):
        identities = {}
        for frame in random_months(seed):
            identities = name_segments(profile(frame, sorted(set(frame["segment"]))), identities)
            assert untrue(frame, identities) == [], seed
            given |= {identity.type for identity in identities.values()}
    assert books < 100 or given == TYPES.keys()
