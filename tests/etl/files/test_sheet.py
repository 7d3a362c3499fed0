"""Which rows are data, and a table's own totals and units, in every format that can have them."""

import pytest

from etl.files import folder
from etl.files.formats import delimited, grids
from segmentation.text import UserError
from tests.etl.files.samples import CLEAN, FEES, HEADER, csv, fees_in, html, total, xlsx, xml

A, B = FEES[:6], FEES[6:]
YUAN, DOLLARS = ([row for row in FEES if row[3] == currency] for currency in ("RMB", "USD"))
BLANK = [""] * len(HEADER)


@pytest.fixture(params=["csv", "gbk", "html", "xml", "xlsx"])
def fees(request, saved, monkeypatch):
    monkeypatch.setattr(folder, "CHUNK_BYTES", 256)
    write = {"html": html, "xml": xml, "xlsx": xlsx}.get(request.param, csv)
    encoding = "gbk" if request.param == "gbk" else "utf-8"
    return lambda *rows, name="fees.xls": fees_in(saved(write(rows), name, encoding))


HONEST = {
    "total": [HEADER, *FEES, total(FEES)],
    "rounded": [HEADER, *FEES, total(FEES, "总计：", decimals=0)],
    "in words": [HEADER, *FEES, [f"yj合计：{total(FEES)[4]}元，yhs合计：1287.80元"]],
    "on top": [HEADER, total(FEES), *FEES],
    "label in a column that is not read": [HEADER, *FEES, [*FEES[-1][:2], *total(FEES, at=3)[2:]]],
    "pages": [HEADER, *A, total(A, "本页合计"), ["第 1 页"], HEADER, *B, total(B, "本页合计"), total(FEES)],
    "running": [HEADER, *A, total(A, "累计"), *B, total(B, "沈阳小计"), total(FEES, "本年累计")],
    "by currency": [HEADER, *FEES, total(YUAN, "人民币合计"), total(DOLLARS, "美元合计")],
    "counts": [["共 13 条记录"], HEADER, *A, ["本页共 6 条"], *B, ["记录数：13"], ["(13 rows)"]],
    "notes": [
        ["资产50万元以上客户"],
        HEADER,
        ["-" * 9] * 7,
        *FEES,
        BLANK,
        ["注：单位为元"],
        ["制表人：", "甲"],
        ["1. 不含规费。"],
    ],
    "titles again": [["费用"], HEADER, *A, ["费用"], HEADER, *B],
}


@pytest.mark.parametrize("rows", HONEST.values(), ids=HONEST)
def test_an_honest_report_gives_its_rows(fees, rows):
    assert fees(*rows) == CLEAN


@pytest.mark.parametrize("name", [name for name in HONEST if name not in ("notes", "titles again")])
def test_a_lost_row_is_noticed(fees, name):
    with pytest.raises(UserError, match=r"fees\.xls.*Rows may be lost"):
        fees(*(row for row in HONEST[name] if row != FEES[3]))


@pytest.mark.parametrize(
    ("rows", "name", "unit"),
    [
        ([["清算费用 2004-12-31 万元"], HEADER, *FEES], "fees", "万元"),
        ([[*HEADER[:4], "yj（百万元）", *HEADER[5:]], *FEES], "fees", "百万元"),
        ([["清算费用"], [*HEADER[:4], "yj/千元", *HEADER[5:]], *FEES], "fees", "千元"),
        ([HEADER, ["", "", "", "", "万元", "", ""], *FEES], "fees", "万元"),
        ([HEADER, *FEES, ["注：金额以亿元计"]], "fees", "亿元"),
        ([HEADER, *FEES, [*BLANK[1:], "单位：万"]], "fees", "万"),
        ([HEADER, *FEES], "fees2004万元", "万元"),
        ([["單位：萬元"], HEADER, *FEES], "fees", "万元"),
        ([["金额单位：分"], HEADER, *FEES], "fees", "分"),
        ([HEADER, *FEES, ["说明", "金额单位为万元"]], "fees", "万元"),
    ],
    ids=range(10),
)
def test_a_unit_above_yuan_stops(fees, rows, name, unit):
    with pytest.raises(UserError, match=f"gives amounts in {unit} "):
        fees(*rows, name=name)


def test_data_that_looks_like_a_remark_is_kept(fees):
    words = ["注：转入 5 万元", "本息合计", "共 3 笔"]
    assert fees(["bei", *HEADER], *([words[at % 3], *row] for at, row in enumerate(FEES))) == CLEAN


def test_rows_of_sentences_are_data(read):
    answers = [
        ["I trade every day", "我从来不看任何研究报告"],
        ["I never trade online", "有时看，有时不看。"],
    ]
    assert read(csv([["q1", "q2"], *answers])).values.tolist() == answers


def test_a_cell_beyond_the_header_stops(fees):
    with pytest.raises(UserError, match=r"row 8.*more or fewer cells"):
        fees(HEADER, *A, [*B[0], "0"], *B[1:])


def test_a_table_needs_a_header(fees):
    with pytest.raises(UserError, match="no header"):
        fees(*FEES)


@pytest.mark.parametrize("write", [csv, xlsx])
def test_a_table_that_ends_where_a_sheet_does_stops(saved, monkeypatch, write):
    for module in (delimited, grids):
        monkeypatch.setattr(module, "FULL_SHEETS", (14,))
    with pytest.raises(UserError, match=r'cut short.*"13 rows"'):
        fees_in(saved(write([HEADER, *FEES])))
    ending = ([HEADER, *FEES], [["13 rows"]])
    assert fees_in(saved(write(*ending))) == CLEAN
