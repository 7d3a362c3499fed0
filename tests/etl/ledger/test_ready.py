"""A ready khxfzl file, as other systems write it."""

import gzip

import pandas as pd
import pytest

from etl.ledger.ready import ReadyFile
from etl.report.contact import STATUSES
from etl.settings import Settings
from segmentation.text import UserError
from tests.etl.files.samples import csv, html, xlsx, zipped
from tests.places import ROOT

GOLDEN = ROOT / "tests/data/golden/khxfzl.csv"
HEADER, *ROWS = [line.split(",") for line in GOLDEN.read_text(encoding="utf-8-sig").splitlines()]
A, B = [HEADER, *ROWS[:6]], [HEADER, *ROWS[6:]]
TOTAL = ["合计", *(f"{sum(float(row[at]) for row in ROWS):.2f}" for at in range(1, 8)), "", ""]


@pytest.fixture
def built(tmp_path):
    def build(content, name="ready.xls", period=None, **settings):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode("gbk"))
        return ReadyFile(tmp_path / name, Settings(**settings)).build(period)

    return build


def with_column(header, usual, seventh):
    return csv(
        [[*HEADER, *header.split(",")], *([*row, seventh if row[0] == "000007" else usual] for row in ROWS)]
    )


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (
            "a.xlsx",
            xlsx([["a", "b"], ["x", "1"]], A, [row[::-1] for row in B], tabs=["代码", "阜新", "沈阳"]),
        ),
        ("a.xls", html(A, [*B, TOTAL])),
        ("a.csv.gz", gzip.compress(GOLDEN.read_bytes())),
        ("a.zip", zipped({"a.csv": csv(A), "b.csv": csv(B), "c.pdf": ""})),
        ("a.csv", csv(A).replace(",0.00,", ",-,") + csv(B).replace(",0,", ",NULL,").replace(",\n", ",\\N\n")),
    ],
    ids=range(5),
)
def test_it_is_read_whole(built, name, content):
    khxfzl = built(content, name)
    pd.testing.assert_frame_equal(khxfzl.customers, built(GOLDEN.read_bytes()).customers)
    assert ("[代码]" in khxfzl.checks[0].summary.en) == (name == "a.xlsx")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (csv(A, B[2:], [TOTAL]), "Rows may be lost"),
        (csv(A).replace("jjgx", "佣金(万元)"), "万元"),
        (csv(A, [["单位：千元"]]), "千元"),
        (csv(A).replace(ROWS[0][2], "USD 9"), "row 2.*not in yuan"),
        (xlsx(A, [row[:-1] for row in B]), "columns differ.*jyfs"),
        (xlsx(A, [*B, ROWS[0]]), r"row 2 of ready.xls \[Sheet1\].*more than once"),
        (with_column("拒访标记", "0", "1"), "拒访标记.*rename it mdr"),
        (with_column("account_status", "0", "3"), "account_status.*rename it closed"),
        (with_column("账户状态", "0", "3"), "账户状态.*not a known status"),
    ],
    ids=range(9),
)
def test_it_stops(built, content, message):
    with pytest.raises(UserError, match=message):
        built(content)


@pytest.mark.parametrize(
    ("column", "header", "usual", "seventh"),
    [
        ("mdr", "免打扰标识", "N", "Y"),
        ("closed", "销户日期", "1970-01-01", "20040901"),
        ("closed", "账户状态", "0-正常", "3-销户"),
        ("closed", "是否销户", "NULL", "是"),
    ],
)
def test_flags_under_other_headers(built, column, header, usual, seventh):
    customers = built(with_column(header, usual, seventh)).customers
    assert customers.khh[customers[column]].tolist() == ["000007"]


@pytest.mark.parametrize("lang", ["zh", "en"])
def test_the_statuses_of_our_own_lists(built, lang):
    for column, status in (("closed", "closed"), ("mdr", "do_not_contact")):
        assert built(with_column("Status", "", STATUSES[status](lang))).customers[column].sum() == 1


def test_an_account_is_open_until_its_closing_day(built):
    content = with_column("mdr,xhrq", "0,", "0,20040901")
    customers = [built(content, period=month).customers for month in ("2004-08", "2004-09")]
    assert [one.closed.sum() for one in customers] == [0, 1]


def test_the_encoding_setting(built):
    content = csv([[*HEADER[:8], "khxm"], [*ROWS[0][:8], "郑伟"]])
    assert built(content, encoding="gb18030").customers.khxm.tolist() == ["郑伟"]
