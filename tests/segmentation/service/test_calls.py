import pandas as pd
import pytest

from segmentation.describe.profiles import profile
from segmentation.service.calls import Background, find_calls
from segmentation.service.reasons import REASONS, call_list
from segmentation.settings import CallSettings
from tests.books import customers

STEADY = {
    "zczz1": 1e6,
    "zczz2": 1e6,
    "jjgx": 5000.0,
    "jycs": 120,
    "cqce": 0.0,
    "ndyk": 0.0,
    "excess": 0.0,
    "yyb": "East",
    "khjl": "M1",
    "mdr": False,
    "closed": False,
}
STEADY |= {
    "recent_jycs": 30,
    "recent_cqce": 0.0,
    "recent_zqce": 0.0,
    "segment": 1,
    "runner_up": 2,
    "clarity": 0.9,
}
SMALL = STEADY | {"zczz1": 1e4, "zczz2": 1e4, "jjgx": 50.0, "segment": 2, "runner_up": 1}


def calls_of(rows, resting=(), **settings):
    frame = customers(**{column: [row[column] for row in rows] for column in STEADY})
    background = Background(resting=pd.Series(resting, dtype=str))
    return find_calls(frame, profile(frame, [1, 2]), CallSettings(**settings), 1, 0.25, background)[0]


def call(customer, large=STEADY, **settings):
    calls = calls_of([customer, large, large, *[SMALL] * 40], **settings)
    assert (calls["call_reason"][1:] == "").all()
    return calls[["call_reason", "call_figure", "call_stake"]].iloc[0].tolist()


@pytest.mark.parametrize(
    ("customer", "expected"),
    [
        (STEADY, ["", 0, 0]),
        (STEADY | {"zczz2": 4e5, "recent_cqce": -6e5}, ["money_out", 0.6, 5000]),
        (STEADY | {"zczz2": 4e5, "recent_zqce": -6e5}, ["securities_out", 0.6, 5000]),
        (STEADY | {"zczz2": 4e5, "ndyk": -6e5, "excess": -6e5}, ["behind_market", 0.6, 5000]),
        (STEADY | {"zczz2": 4e5, "ndyk": -6e5}, ["", 0, 0]),
        (STEADY | {"jycs": 93, "recent_jycs": 3}, ["drying_up", 0.9, 5000]),
        (STEADY | {"jycs": 6, "recent_jycs": 0}, ["", 0, 0]),
        (SMALL | {"zczz2": 0.0, "recent_cqce": -1e4}, ["", 0, 0]),
        (SMALL | {"zczz2": 2e5, "jycs": 0, "recent_jycs": 0, "jjgx": 0.0}, ["idle_assets", 2e5, 1000]),
        (SMALL | {"clarity": 0.05}, ["near_better", 5000, 0]),
        (STEADY | {"clarity": 0.05}, ["", 0, 0]),
        (STEADY | {"zczz2": 4e5, "recent_cqce": -6e5, "mdr": True}, ["", 0, 0]),
        (STEADY | {"zczz2": 0.0, "recent_cqce": -1e6, "closed": True}, ["", 0, 0]),
    ],
)
def test_who_is_called_and_why(customer, expected):
    assert call(customer) == pytest.approx(expected)


def test_thresholds_are_settings():
    customer = STEADY | {"zczz2": 8e5, "ndyk": -2e5, "excess": -2e5}
    assert call(customer, loss_rate=0.1)[0] == "behind_market"
    assert REASONS["heavy_loss"].explain(0.2).en == "Lost 20% of their capital"


@pytest.mark.parametrize("large", [{"excess": -1.0}, {"zczz1": 9e3, "zczz2": 9e3}])
def test_nobody_is_steered_towards_losing_or_towards_mere_trading(large):
    assert call(SMALL | {"clarity": 0.05}, STEADY | large)[0] == ""


def test_a_call_has_every_reason_that_applies_up_to_three():
    customer = STEADY | {"zczz2": 4e5, "recent_cqce": -6e5, "jycs": 93, "recent_jycs": 3}
    first = calls_of([customer, *[SMALL] * 40]).iloc[0]
    assert first.filter(like="call_reason").tolist() == ["money_out", "drying_up", "pays"]
    assert first.filter(like="call_figure").tolist() == pytest.approx([0.6, 0.9, 5000])


DRYING = STEADY | {"jycs": 93, "recent_jycs": 3}
IDLE = SMALL | {"zczz2": 2e5, "jycs": 0, "recent_jycs": 0, "jjgx": 0.0}


def test_each_manager_gets_alerts_then_the_highest_stakes_then_the_other_lists_by_turns():
    alert = STEADY | {"zczz2": 4e5, "recent_cqce": -6e5, "jjgx": 1000.0}
    rows = [DRYING, DRYING | {"jjgx": 6000.0}, alert, *[IDLE] * 3, *[SMALL | {"clarity": 0.05}] * 3]
    rows += [DRYING | {"yyb": "West"}, *[SMALL] * 200]

    def listed(most, **more):
        calls = calls_of(rows, calls_per_manager=most, **more)
        return calls.index[calls["call_reason"] != ""].tolist()

    assert [listed(1), listed(2), listed(5)] == [[2, 9], [1, 2, 9], [0, 1, 2, 3, 6, 9]]
    assert listed(2, resting=["001"]) == [0, 2, 9]


def test_customers_without_a_manager_get_calls_by_their_number():
    calls = calls_of([IDLE | {"khjl": ""}] * 900, calls_per_manager=10)
    assert call_list(calls["call_reason"]).value_counts().to_dict() == {"inactive": 30}


def test_those_held_out_take_no_managers_time():
    calls = calls_of([IDLE] * 300, calls_per_manager=80, holdout_share=0.2)
    assert ((calls["call_reason"] != "") & ~calls["held_out"]).sum() == 80
    assert 10 <= calls["held_out"].sum() <= 30
    other = calls_of([IDLE] * 300, calls_per_manager=80, holdout_share=0.2, holdout_seed=1)
    assert not other["held_out"].equals(calls["held_out"])
