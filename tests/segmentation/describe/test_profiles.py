from decimal import Decimal

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from segmentation.describe.profiles import WHOLE_BOOK, profile
from segmentation.text import yuan
from tests.books import customers


def test_a_table_solved_by_hand():
    table = profile(
        customers(
            segment=[1, 1, 1, 2],
            zczz1=[100.0, 200, 0, 1000],
            zczz2=[90.0, 210, 600, 100],
            cqce=[0.0, 0, 700, -950],
            ndyk=[-10.0, 10, -100, 50],
            jjgx=[1.0, 2, 3, 4],
            jycs=[1, 2, 6, 0],
        ),
        [1, 2],
    )
    first = table.loc[1]
    assert first[["customers", "customers_share", "commission", "commission_share"]].tolist() == [
        3,
        0.75,
        6,
        0.6,
    ]
    assert first[["assets_min", "assets_median", "assets_mean", "assets_max"]].tolist() == [90, 210, 300, 600]
    assert first[["assets_share", "trades_mean", "return_rate"]].tolist() == [0.9, 3, -0.1]
    assert table.loc[2, "return_rate"] == 0.05
    assert table.loc[WHOLE_BOOK, ["customers", "assets", "profit"]].tolist() == [4, 1000, -50]


def test_an_empty_segment_has_no_averages_rather_than_zero_ones():
    row = profile(customers(zczz2=[5.0]), [1, 2]).loc[2]
    assert row["customers"] == 0
    assert np.isnan(row[["assets_mean", "assets_median", "return_rate"]]).all()


@given(st.lists(st.tuples(st.integers(1, 3), st.integers(-(10**12), 10**12)), min_size=1))
def test_totals_are_exact_to_the_fen(rows):
    table = profile(customers(segment=[s for s, _ in rows], zczz2=[fen / 100 for _, fen in rows]), [1, 2, 3])
    for number in (1, 2, 3, WHOLE_BOOK):
        expected = sum(fen for segment, fen in rows if number in (segment, WHOLE_BOOK))
        assert Decimal(f"{table.loc[number, 'assets']:.2f}") * 100 == expected


@pytest.mark.parametrize(
    ("amount", "zh", "en"),
    [
        (0, "0元", "¥0"),
        (-12.5, "-12.50元", "-¥12.50"),
        (30_000, "3万元", "¥30,000"),
        (1.25e8, "1.25亿元", "¥125m"),
    ],
)
def test_amounts_in_words(amount, zh, en):
    assert (yuan(amount).zh, yuan(amount).en) == (zh, en)
