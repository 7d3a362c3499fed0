import pytest

from segmentation.describe.profiles import profile
from segmentation.service.calls import REASONS, find_calls, outcomes
from segmentation.settings import CallSettings
from tests.books import customers

STEADY = {
    "zczz1": 1e6,
    "zczz2": 1e6,
    "jjgx": 5000.0,
    "jycs": 120,
    "cqce": 0.0,
    "ndyk": 0.0,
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


def call(customer, **settings):
    rows = [customer, STEADY, STEADY, *[SMALL] * 40]
    frame = customers(**{column: [row[column] for row in rows] for column in STEADY})
    calls = find_calls(frame, profile(frame, [1, 2]), CallSettings(**settings), 1, 0.25, None)
    assert (calls["call_reason"][1:] == "").all()
    return calls.iloc[0].tolist()


@pytest.mark.parametrize(
    ("customer", "expected"),
    [
        (STEADY, ["", 0, 0]),
        (STEADY | {"zczz2": 4e5, "recent_cqce": -6e5}, ["money_out", 0.6, 5000]),
        (STEADY | {"zczz2": 4e5, "recent_zqce": -6e5}, ["securities_out", 0.6, 5000]),
        (STEADY | {"zczz2": 4e5, "ndyk": -6e5}, ["heavy_loss", 0.6, 5000]),
        (STEADY | {"zczz2": 8e5, "ndyk": -2e5}, ["", 0, 0]),
        (STEADY | {"jycs": 93, "recent_jycs": 3}, ["drying_up", 0.9, 5000]),
        (STEADY | {"jycs": 6, "recent_jycs": 0}, ["", 0, 0]),
        (SMALL | {"zczz2": 0.0, "recent_cqce": -1e4}, ["", 0, 0]),
        (SMALL | {"zczz2": 2e5, "jycs": 0, "recent_jycs": 0, "jjgx": 0.0}, ["idle_assets", 2e5, 1000]),
        (SMALL | {"clarity": 0.05}, ["near_better", 5000, 4950]),
        (STEADY | {"clarity": 0.05}, ["", 0, 0]),
        (STEADY | {"zczz2": 4e5, "recent_cqce": -6e5, "mdr": True}, ["", 0, 0]),
        (STEADY | {"zczz2": 0.0, "recent_cqce": -1e6, "closed": True}, ["", 0, 0]),
    ],
)
def test_who_is_called_and_why(customer, expected):
    assert call(customer) == pytest.approx(expected)


def test_thresholds_are_settings():
    customer = STEADY | {"zczz2": 8e5, "ndyk": -2e5}
    assert call(customer, loss_rate=0.1)[0] == "heavy_loss"
    assert REASONS["heavy_loss"].explain(0.2).en == "Lost 20% of their capital"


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
    result = outcomes(listed, now, profile(now, [1, 2]))
    assert result["outcome"].tolist() == ["left", "left", "drained", "listed", "moved_up", "cleared"]
