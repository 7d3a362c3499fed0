"""The cell parsers: what they read, and that they never turn rubbish into a number."""

import math
import re
import unicodedata
from datetime import date
from decimal import Decimal

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from etl.files import cells, read_table
from segmentation.text import UserError


def amount(text, mark="point"):
    numbers, bad = cells.parse_amounts(pa.array([text, "1"]), mark)
    return None if bad[0] else numbers[0]


@pytest.mark.parametrize(
    "text",
    [
        "-1234.5",
        "-1,234.50",
        "−1234.50",
        "(1,234.50)",
        "1234.50-",
        "-¥1,234.50",
        "￥-1234.5",
        "-1234.50元",
        "－１２３４．５",
        "-1.2345E+3",
        " -1\xa0234.5\t",
    ],
)
def test_amounts(text):
    assert amount(text) == -1234.5


@pytest.mark.parametrize(
    "text",
    [
        "-",
        "--",
        "n/a",
        "NaN",
        "inf",
        "#N/A",
        "1,23",
        "0,123",
        "1.2.3",
        "1.5万",
        "12%",
        "(-5)",
        "-5-",
        "¥",
        "1e999",
        "0x10",
        "5²",
        "①",
    ],
)
def test_not_amounts(text):
    assert amount(text) is None


@given(st.decimals(-(10**11), 10**11, places=2), st.sampled_from(["{:f}", "{:,f}", "¥{:,f}", "{:E}"]))
def test_any_amount_is_read_to_the_fen(value, form):
    assert Decimal(f"{amount(form.format(value)):.2f}") == value
    assert Decimal(f"{amount(f'{value:,f}'.translate(str.maketrans(',.', '.,')), 'comma'):.2f}") == value


@settings(max_examples=1000)
@given(
    st.text("0159,.-+() '¥元eE−１\t\0x²", max_size=9) | st.text(max_size=5),
    st.sampled_from(["point", "comma", "unknown"]),
)
def test_no_cell_is_silently_zero_or_empty(text, mark):
    number = amount(text, mark)
    digits = re.sub(r"\D", "", re.split("[eE]", unicodedata.normalize("NFKC", text))[0])
    if number is not None and math.isnan(number):
        assert not any(character.isprintable() and not character.isspace() for character in text)
    elif number is not None:
        assert digits
        assert f"{abs(number):.9e}".replace(".", "").startswith(digits.strip("0"))


@pytest.mark.parametrize(
    "text",
    [
        "2004-01-02",
        "20040102",
        "20040102.0",
        "2004/1/2",
        "2004.01.02",
        "2004年1月2日",
        "37988",
        "37988.75",
        "2004/1/2 下午 3:00",
        "2004-01-02T23:59:59+08:00",
        "20040102093000",
        "２００４/１/２",
    ],
)
def test_dates(text):
    days, bad = cells.parse_dates(pa.array([text, "", "00000000"]))
    assert (days.to_pylist(), bad.any()) == ([date(2004, 1, 2), None, None], False)


def test_a_year_that_comes_last_needs_the_setting():
    column = pa.array(["01/02/2004", "2004-02-30", "040102", "2004"])
    assert cells.parse_dates(column)[1].all()
    assert [cells.parse_dates(column, order)[0][0].as_py().month for order in ("dmy", "mdy")] == [2, 1]


@settings(max_examples=300)
@given(st.text("0123459-/.年月日 :T", max_size=14) | st.text(max_size=6))
def test_any_cell_is_a_date_or_reported(text):
    days, bad = cells.parse_dates(pa.array([text]))
    assert bad[0] or days[0].is_valid or not re.search("[1-9]", text.replace("0001-01-01", ""))


def test_identifiers():
    text, lost = cells.parse_identifiers(pa.array(["000001", "600519.0", " A1\t", "1.23457E+17", "12E3"]))
    assert text.to_pylist()[:3] == ["000001", "600519", "A1"]
    assert lost.tolist() == [False, False, False, True, False]
    text, lost = cells.parse_identifiers(pa.array([600519.0, 123456789012.0, 1.23456789012345e17]))
    assert (text.to_pylist()[:2], lost.tolist()) == (["600519", "123456789012"], [False, False, True])


PIECES = [
    b",",
    b";",
    b"\t",
    b'"',
    b"\n",
    b"\r",
    b"=",
    b"'",
    b"1",
    b"a",
    b" ",
    b"\0",
    "甲".encode(),
    "甲".encode("gbk"),
]
STARTS = [b"", b"a,b\n", b"\xff\xfe", b"\xef\xbb\xbf", b"<table><tr><td>", b"PAR1"]


@settings(max_examples=600)
@given(
    st.sampled_from(STARTS),
    st.lists(st.sampled_from(PIECES), max_size=14).map(b"".join) | st.binary(max_size=80),
    st.sampled_from(["csv", "csv", "dbf"]),
)
def test_any_file_is_read_or_explained(tmp_path_factory, start, content, ending):
    path = tmp_path_factory.getbasetemp() / f"fuzzed.{ending}"
    path.write_bytes(start + content)
    try:
        assert not read_table(path).isna().any(axis=None)
    except UserError as error:
        assert path.name in str(error)
