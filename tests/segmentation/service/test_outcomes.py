import numpy as np
import pandas as pd
import pytest

from segmentation.describe.profiles import profile
from segmentation.service.outcomes import effect, followed, looking_back, outcomes
from segmentation.service.workload import held_out
from segmentation.settings import CallSettings
from tests.books import customers
from tests.segmentation.service.histories import months_of


def test_what_became_of_a_list():
    listed = customers(khh=list("abcdef"), zczz2=100.0, segment=2, call_reason="money_out")
    now = customers(
        khh=list("bcdef"),
        closed=[True, False, False, False, False],
        zczz2=[0.0, 10, 100, 100, 100],
        call_reason=["", "", "drying_up", "", ""],
        segment=[2, 2, 2, 1, 2],
        jjgx=[0.0, 0, 0, 9, 0],
    )
    result = outcomes(listed, now, profile(now, [1, 2]), listed["segment"])
    assert result["outcome"].tolist() == ["left", "left", "drained", "listed", "moved_up", "cleared"]


def test_a_list_is_followed_by_the_forecasts_own_meaning_of_leaving():
    months = months_of(size=200)
    now = customers(khh=[f"{row:06}" for row in range(200)]).assign(**looking_back(months))
    listed = customers(khh=[*now["khh"], "gone"], jjgx=1200.0)
    result = followed(listed, now, 3, years=1)
    assert result["left"].tolist() == [*months.left(months.latest - 3), True]
    assert (
        followed(listed, now, 1, years=1)["left"][:-1].tolist()
        == months.drained(months.latest - 1, 1).tolist()
    )
    assert result["change"].iloc[-1] == -300


def trials(count, fewer_leaving=0.0):
    """Lists of 600, a fifth held out, whose commission is as uneven as a branch's."""
    random, numbers = np.random.default_rng(0), pd.Series(map(str, range(600)))
    for seed in range(count):
        held = held_out(numbers, CallSettings(holdout_share=0.2, holdout_seed=seed))
        left = random.random(600) < 0.3 - fewer_leaving * ~held
        usual = random.lognormal(5, 1.5, 600)
        change = usual * np.where(left, -1, random.normal(0, 0.4, 600))
        yield effect(pd.DataFrame({"held_out": held, "left": left, "change": change}))


@pytest.mark.large
def test_with_no_effect_the_interval_covers_zero_95_times_in_100():
    found = pd.DataFrame(trials(1000))
    for name in ("left", "change"):
        covered = (found[f"{name}_low"] <= 0) & (found[f"{name}_high"] >= 0)
        assert covered.mean() == pytest.approx(0.95, abs=0.02)


def test_a_planted_effect_is_found():
    found = pd.DataFrame(trials(50, fewer_leaving=0.15))
    assert (found["left_high"] < 0).mean() > 0.85
    assert found["left"].mean() == pytest.approx(-0.15, abs=0.02)


def test_too_few_give_no_verdict():
    assert (
        effect(pd.DataFrame({"held_out": [True] * 5 + [False] * 500, "left": False, "change": 0.0})) is None
    )
