import numpy as np

from segmentation.attributes import ATTRIBUTES
from segmentation.describe.drift import LARGE_DRIFT, baseline, drift
from segmentation.describe.explanation import bridge, deciding_attributes
from segmentation.describe.rules import find_rules
from tests.books import book, customers


def test_a_planted_rule_is_found_and_its_accuracy_is_true():
    frame = book(spread=0.8)
    frame["segment"] = np.where((frame["zczz2"] >= 20_000) & (frame["jycs"] < 100), 1, 2)
    rules = find_rules(
        {name: frame[a.column].to_numpy() for name, a in ATTRIBUTES.items()}, frame["segment"].to_numpy()
    )
    assert set(rules[1].text.en.split(" and ")) == {"Assets ≥ ¥20,000", "Trades < 100"}
    assert (rules[1].precision, rules[1].recall) == (1, 1)
    assert rules[2].precision * rules[2].recall < 1  # "or" cannot be said with "and"


def test_the_bridge_leads_from_opening_to_closing():
    row = customers(zczz1=[775_000.0], zczz2=685_000.0, cqce=30_000.0, ndyk=-65_000.0, jjgx=10.0).iloc[0]
    assert [amount for _, amount in bridge(row)] == [775_000, 30_000, -55_000, -64_990, -10, 685_000]


def test_the_deciding_attribute_is_where_the_segments_differ():
    own, other = np.array([0, 3, 0, 0, 0, 1.0]), np.zeros(6)
    assert deciding_attributes(np.array([9, 3, 0, 0, 0, 0.0]), own, other, names=list(ATTRIBUTES)) == [
        "trades"
    ]


def test_drift_names_the_attribute_that_moved():
    random = np.random.default_rng(0)
    then, now, segment = random.normal(size=(5000, 6)), random.normal(size=(5000, 6)), np.arange(5000) % 3
    now[:, 2] += 1
    indexes = drift(baseline(then, segment), now, ATTRIBUTES, segment)
    assert indexes.pop("commission") > LARGE_DRIFT
    assert max(indexes.values()) < 0.02
