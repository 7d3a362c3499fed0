import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from etl.files.frames import numeric_columns
from segmentation.explore.portraits import portray
from segmentation.explore.preparation import PreparedTable, Request, choose_columns, figure
from segmentation.settings import SegmentSettings

RNG = np.random.default_rng(0)
AMOUNTS = RNG.lognormal(8, 1, 100).round(2)
WHOLE = RNG.choice(50_000, 100, replace=False)


def chosen(settings=None, **columns):
    frame = pd.DataFrame(columns).astype(str)
    return choose_columns(frame, numeric_columns(frame), Request(), settings or SegmentSettings(), "t.csv")


@pytest.mark.parametrize(
    ("header", "values", "reason"),
    [
        *(
            (h, WHOLE, "identifiers")
            for h in ("ID", "CustomerID", "cust_no", "district_id", "客户号", "手机", "khh")
        ),
        ("InvoiceNo", WHOLE // 9, "identifiers"),
        ("anything", [f"{'C' * (n % 9 == 0)}{500_000 + n // 3}" for n in range(100)], "identifiers"),
        ("anything", np.arange(100) + 7, "identifiers"),
        ("anything", 13_800_000_000 + WHOLE, "identifiers"),
        ("anything", [f"{n:06}" for n in WHOLE], "identifiers"),
        *((h, AMOUNTS, "existing labels") for h in ("label", "Class", "segment", "客户分群")),
        ("开户日期", 43831 + WHOLE % 900, "dates"),
        ("opened", 20200101 + np.arange(100) % 28, "dates"),
        ("anything", np.arange(100) % 3, "probably codes"),
        ("Region", np.arange(100) % 30, "probably codes"),
        ("anything", np.full(100, 2.5), "the same in every row"),
        ("anything", [1.5, 2.5] * 5 + [""] * 90, "mostly empty"),
    ],
)
def test_a_column_that_is_no_quantity_is_left_out(header, values, reason):
    choice = chosen(a=AMOUNTS, b=AMOUNTS[::-1], **{header: values})
    assert choice.numbers == ["a", "b"]
    assert choice.left_out[header].en == reason


@pytest.mark.parametrize(
    "header", ["paid", "order_count", "trade_num", "number of visits", "交易次数", "资产"]
)
def test_whole_amounts_are_used_even_if_none_repeats(header):
    assert header in chosen(a=AMOUNTS, b=AMOUNTS[::-1], **{header: WHOLE}).numbers


def test_a_first_column_of_whole_numbers_that_never_repeat_is_an_identifier():
    assert chosen(konto=WHOLE, a=AMOUNTS, b=WHOLE).numbers == ["a", "b"]


def test_a_first_column_of_whole_amounts_is_used():
    assert chosen(m=(AMOUNTS * 100).astype(int), a=AMOUNTS).numbers == ["m", "a"]
    assert chosen(Monetary=WHOLE, a=AMOUNTS).numbers == ["Monetary", "a"]


def test_a_table_of_ratings_is_used_as_numbers():
    assert chosen(a=WHOLE % 5, b=WHOLE % 4, gender=WHOLE % 2).numbers == ["a", "b"]


def test_the_mixed_metric_takes_codes_and_text_but_not_names():
    settings = SegmentSettings(method="average", metric="mixed")
    choice = chosen(
        settings, a=AMOUNTS, b=WHOLE % 3, town=["x", "y"] * 50, name=[f"n{n % 90}" for n in range(100)]
    )
    assert (choice.numbers, choice.categories) == (["a"], ["b", "town"])


@pytest.mark.parametrize(
    ("number", "text"),
    [(1234567.8, "1,234,568"), (99.94, "99.9"), (0.083333, "0.0833"), (-0.0, "0"), (7, "7")],
)
def test_figures(number, text):
    assert figure(number) == text


@given(arrays(float, (24, 1), elements=st.sampled_from([-5, 0, 0, 1, 2, 90])), st.permutations([0, 1, 2] * 8))
def test_no_description_contradicts_its_segments_figures(X, labels):
    numbers = pd.DataFrame(X, columns=["x"])
    portraits = portray(PreparedTable(X, None, numbers, None, numbers[[]], []), np.array(labels))
    assert portraits.sizes.sum() == len(X)
    for number, description in portraits.descriptions.items():
        own, overall = numbers["x"][portraits.segment == number].median(), numbers["x"].median()
        assert "high" not in description.en or own > overall
        assert "low" not in description.en or own < overall
        assert "no x" not in description.en or own == 0
