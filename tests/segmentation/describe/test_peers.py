import numpy as np
import pandas as pd

from segmentation.describe.peers import against_mix, peer_rates


def test_a_branch_of_small_customers_is_not_held_against_large_ones():
    branch, segment = np.array([0, 0, 0, 1, 1, 1]), np.array([1, 1, 2, 1, 2, 2])
    table = against_mix(branch, segment, np.array([100, 100, 4, 130, 1, 1.0]), 2)
    assert table[["commission", "expected", "gap"]].to_numpy().tolist() == [[204, 222, -18], [132, 114, 18]]


def test_chance_holds_most_random_branches_and_not_a_poor_one():
    rng = np.random.default_rng(0)
    branch, segment = rng.integers(0, 200, 60_000), rng.integers(1, 4, 60_000)
    paid = (rng.gamma(2, 50, 60_000) * segment * np.where(branch == 7, 0.7, 1)).round(2)
    table = against_mix(branch, segment, paid, 200)
    assert 0.9 < (table["gap"].abs() < table["chance"]).mean() < 0.99
    assert table["gap"].idxmin() == 7 and -table["gap"][7] > table["chance"][7]


def test_a_rate_is_held_against_the_same_segment_and_turnover():
    # Small traders pay 0.1% and large ones 0.02%. Segment 2 has too few to compare.
    traders = pd.DataFrame(
        [
            *[(1, 5e3, 5)] * 12,
            *[(1, 2e6, 400)] * 12,
            (1, 2e6, 2000),
            (1, 2e6, 100),
            (2, 2e6, 10),
            (2, 2e6, 9000),
        ],
        columns=["segment", "turnover", "commission"],
    )
    cells, far = peer_rates(traders)
    assert far["difference"].to_dict() == {24: 1600, 25: -300}
    assert cells.loc[(1, 1e6), ["customers", "median_rate", "pay_more", "pay_less"]].tolist() == [
        14,
        0.0002,
        1,
        1,
    ]
    assert cells["commission"].sum() == traders["commission"].sum()
