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

from etl.files import cells
from etl.files.frames import read_table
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


@settings(max_examples=300)
@given(
    st.text("0159,.-+() '¥元eE−１\t\0x²", max_size=9) | st.text(max_size=5),
    st.sampled_from(["point", "comma", "unknown"]),
)
def test_no_cell_is_silently_zero_or_empty(text, mark):
    number = amount(text, mark)
    digits = re.sub(r"\D", "", re.split("[eE]", unicodedata.normalize("NFKC", text))[0])
    if number is not None and math.isnan(number):
        seen = "".join(character for character in text if character.isprintable() and not character.isspace())
        assert seen.lower() in cells.NOTHING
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


@pytest.mark.parametrize("word", ["NULL", "null", r"\N", "-", "--", "—", "N/A", " NaN ", "(null)", "无"])
def test_words_for_nothing(word):
    column = pa.array([word, "1"])
    numbers, bad = cells.parse_amounts(column)
    assert (math.isnan(numbers[0]), numbers[1], bad.any()) == (True, 1, False)
    assert cells.is_nothing(column.dictionary_encode()).tolist() == [True, False]
    assert [found.tolist() for found in cells.parse_flags(column)] == [[False, True], [False, False]]
    days, bad = cells.parse_dates(pa.array([word]))
    assert (days.to_pylist(), bad.any()) == ([None], False)


def test_days_that_stand_for_none():
    never = [date(9999, 12, 31), date(2999, 12, 31), date(1970, 1, 1), date(1900, 1, 1), date(1899, 12, 30)]
    real = [date(1970, 1, 2), date(2004, 1, 2)]
    written = [f"{day:%Y%m%d}" for day in never] + ["99999999", "30001231", "1970/1/1 8:00", "1900/1/0"]
    typed = pa.array(never + real)
    for column in (pa.array(written + list(map(str, real))), typed, typed.cast(pa.timestamp("s"))):
        days, bad = cells.parse_dates(column)
        assert (days.drop_null().to_pylist(), bad.any()) == (real, False)


def test_an_amount_names_its_currency():
    column = pa.array(["CNY 3.00", "USD 9.00", "-HK$5", "7 HKD", "2"])
    assert cells.parse_amounts(column)[0].tolist() == [3, 9, -5, 7, 2]
    assert cells.written_currencies(column).to_pylist() == ["", "USD", "HKD", "HKD", ""]
    assert cells.written_currencies(pa.array(["¥1", "2"])) is None


def test_flags_in_many_spellings():
    yes, no, neither = ["Y", "１", "1-是", "是(1)", "免打扰", ".T."], ["0:否", "正常", "×"], ["2", "待定"]
    found, bad = cells.parse_flags(pa.array(yes + no + neither))
    assert found.tolist() == [word in yes for word in yes + no + neither]
    assert bad.tolist() == [word in neither for word in yes + no + neither]


def test_a_year_that_comes_last_needs_the_setting():
    column = pa.array(["01/02/2004", "2004-02-30", "040102", "2004"])
    assert cells.parse_dates(column)[1].all()
    assert [cells.parse_dates(column, order)[0][0].as_py().month for order in ("dmy", "mdy")] == [2, 1]


@settings(max_examples=300)
@given(st.text("0123459-/.年月日 :T", max_size=14) | st.text(max_size=6))
def test_any_cell_is_a_date_or_reported(text):
    days, bad = cells.parse_dates(pa.array([text]))
    never = re.match(r"\s*(0001|1753|1[89][09][09]|1969|1970|209|2[1-9]|[3-9]\d{3}|-1|2556|6)", text)
    assert bad[0] or days[0].is_valid or never or not re.search("[1-9]", text)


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


@pytest.mark.large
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
