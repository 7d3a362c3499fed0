from hypothesis import given
from hypothesis import strategies as st

from segmentation.describe.naming import name_segments
from segmentation.describe.personas import TYPES
from segmentation.describe.profiles import WHOLE_BOOK, profile
from segmentation.results import with_assumed_results
from tests.books import KINDS, after_a_fall, book, customers


def named(frame, earlier=None):
    table = profile(with_assumed_results(frame, 1), sorted(set(frame["segment"])))
    return table, name_segments(table, earlier or {})


def planted(numbers):
    frame = book().assign(zqce=0.0, unusual=False)
    return frame.assign(segment=frame["kind"].map(dict(zip(KINDS, numbers, strict=True))))


@given(st.permutations([1, 2, 3, 4, 5]))
def test_the_five_types_follow_the_figures_and_not_the_numbers(numbers):
    _, identities = named(planted(numbers))
    assert [identities[number].type for number in numbers] == list(KINDS)


def test_a_name_is_dropped_when_its_figures_turn():
    frame = planted([1, 2, 3, 4, 5])
    _, before = named(frame)
    _, after = named(frame.assign(ndyk=-frame["ndyk"].abs()), before)
    assert "losing" in after[1].name.en
    assert after[1].name != after[2].name
    assert [after[n] for n in (2, 3, 4, 5)] == [before[n] for n in (2, 3, 4, 5)]


def test_a_falling_market_turns_winners_into_those_ahead_of_it():
    frame = planted([1, 2, 3, 4, 5])
    _, before = named(frame)
    _, after = named(after_a_fall(frame), before)
    assert after[1].name.en == "Large, active, ahead of the market"
    assert after[1].strategy == before[1].strategy
    assert [after[n] for n in (2, 3, 4, 5)] == [before[n] for n in (2, 3, 4, 5)]


def test_a_name_near_its_threshold_is_kept():
    def with_trades(trades):
        return customers(segment=[1, 2], zczz2=[1e6, 100.0], zczz1=[1e6, 100.0], jycs=[50, trades])

    _, before = named(with_trades(1))
    assert named(with_trades(2))[1][2].type == "retail"
    assert named(with_trades(2), before)[1][2].type == "inactive"
    assert named(with_trades(9), before)[1][2].type == "retail"


amounts = st.sampled_from([0.0, 10, 5e3, 1e5, 1e7])
signed = st.sampled_from([-1e6, -50.0, 0, 50, 1e6])
segments = st.lists(
    st.tuples(amounts, amounts, st.sampled_from([0, 1, 30, 900]), signed, signed), min_size=1, max_size=12
)


@given(segments, segments)
def test_names_are_unique_and_true_in_any_two_months(first, second):
    earlier = {}
    for rows in (first, second):
        columns = dict(
            zip(("zczz1", "zczz2", "jycs", "cqce", "ndyk"), map(list, zip(*rows, strict=True)), strict=True)
        )
        table, earlier = named(customers(segment=list(range(1, len(rows) + 1)), **columns), earlier)
        for lang in ("zh", "en"):
            assert len({identity.name(lang) for identity in earlier.values()}) == len(rows)
        for number, identity in earlier.items():
            row, name = table.loc[number], identity.name.en
            assert "losing" not in name or row["profit"] < 0
            assert ("winning" not in name and "in profit" not in name) or row["profit"] > 0
            assert "Large" not in name or row["assets_mean"] > table.loc[WHOLE_BOOK, "assets_mean"]
            assert "Small" not in name or row["assets_mean"] <= table.loc[WHOLE_BOOK, "assets_mean"]
            assert "savers" not in name or row["net_deposits"] > 0
            assert "Inactive" not in name or row["trades_mean"] < 3


def test_no_wording_has_a_regulatory_meaning_or_a_promise():
    words = "".join(p.name.zh + p.behaviour.zh + p.strategy.zh for p in TYPES.values())
    assert not [word for word in ("休眠", "代客理财", "保证", "保本") if word in words]
