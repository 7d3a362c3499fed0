"""Every sheet of a workbook and every table of a web page is read, or the reading stops."""

import io

import pytest
import xlsxwriter

from etl.files.formats import grids, open_sheets
from segmentation.text import UserError
from tests.etl.files.samples import CLEAN, FEES, HEADER, fees_in, html, total, xlsx, xml

A, B = FEES[:6], FEES[6:]
PARTS = {
    "header again": [[HEADER, *A], [["续表"], HEADER, *B]],
    "no header": [[HEADER, *A], B[:1], B[1:]],
    "header apart": [[HEADER], FEES],
    "cover and signature": [
        [["清算费用"]],
        [HEADER, *FEES],
        [["制表人：", "甲"]],
        [["操作员", "001", "复核", "002"]],
        [],
    ],
    "one total for all": [[["共 13 条"], HEADER, *A], [HEADER, *B, total(FEES)]],
    "total apart": [[HEADER, *FEES], [total(FEES)]],
}


@pytest.mark.parametrize("write", [html, xml, xlsx])
@pytest.mark.parametrize("tables", PARTS.values(), ids=PARTS)
def test_a_table_in_parts(saved, write, tables):
    assert fees_in(saved(write(*tables))) == CLEAN


@pytest.mark.parametrize("write", [html, xml, xlsx])
@pytest.mark.parametrize(
    ("tables", "message"),
    [
        ([[HEADER, *A], [HEADER, *B[1:], total(FEES)]], "Rows may be lost"),
        ([[["单位：万元"]], [HEADER, *FEES]], "万元"),
        ([[HEADER, *A], [row[2:] for row in B]], "no header"),
    ],
    ids=range(3),
)
def test_parts_that_do_not_make_a_whole(saved, write, tables, message):
    with pytest.raises(UserError, match=message):
        fees_in(saved(write(*tables)))


def test_only_a_nameless_sheet_joins_a_full_one(saved, monkeypatch):
    monkeypatch.setattr(grids, "FULL_SHEETS", (7,))
    parts = [HEADER, *A], [HEADER, *B]
    assert len(open_sheets(saved(xlsx(*parts, tabs=["费用", "费用 (2)"])))) == 1
    with pytest.raises(UserError, match=r"\[阜新\].*cut short"):
        fees_in(saved(xlsx(*parts, tabs=["阜新", "沈阳"])))


def test_a_cover_with_names_and_values_stops_nothing(saved):
    cover = [["year", "2004"], ["branch", "1001"]]
    assert [sheet.tab for sheet in open_sheets(saved(xlsx(cover, [HEADER, *FEES])))] == ["Sheet1", "Sheet2"]


def test_hidden_sheets(saved):
    assert fees_in(saved(xlsx([HEADER, *FEES], [["list"], ["a"], ["b"]], hidden=[1]))) == CLEAN
    for rows in ([HEADER, *B], B):
        with pytest.raises(UserError, match=r"\[Sheet2\] is a hidden sheet"):
            fees_in(saved(xlsx([HEADER, *A], rows, hidden=[1])))
    hidden = "</Table><WorksheetOptions><Visible>SheetHidden</Visible></WorksheetOptions></Worksheet></W"
    with pytest.raises(UserError, match="hidden sheet"):
        fees_in(saved(xml([HEADER, *A], [HEADER, *B]).replace("</Table></Worksheet></W", hidden)))


def test_a_formula_needs_a_stored_value_only_where_it_is_read(saved):
    def with_formula(at):
        return [
            HEADER,
            *A,
            [*B[0][:at], "=1+2", *B[0][at + 1 :]],
            *B[1:],
            ["合计", "", "", "", "=SUM(E2:E14)"],
        ]

    def with_zero_stored(rows):
        with xlsxwriter.Workbook(content := io.BytesIO()) as book:
            sheet = book.add_worksheet()
            for at, row in enumerate(rows):
                sheet.write_row(at + 2, 1, row)
        return content.getvalue()

    def in_xml(rows):
        return xml(rows).replace("<Cell><Data>=1+2</Data></Cell>", '<Cell ss:Formula="=1+2"/>')

    for write, row in ((xlsx, 8), (with_zero_stored, 10), (in_xml, 8)):
        assert fees_in(saved(write(with_formula(5)))) == CLEAN
        with pytest.raises(UserError, match=rf'row {row}, column yj: "=1\+2" is a formula'):
            fees_in(saved(write(with_formula(4))))


def test_xml_has_cdata_and_comments_and_may_be_cut_short(saved):
    content = xml([HEADER, *FEES]).replace("33.00", "<![CDATA[33.00]]>")
    content = content.replace("9.20</Data>", "9.20</Data><Comment><Data>7</Data></Comment>")
    assert fees_in(saved("\n" + content)) == CLEAN
    for cut in (content[:-200], html([HEADER, *FEES])[:-50]):
        with pytest.raises(UserError, match="damaged"):
            fees_in(saved(cut))


def test_a_web_page_laid_out_with_tables(saved):
    page = html([HEADER, *FEES]).replace("<body>", "<body><table><tr><td>{}<td><!-- x -->") + "</table>"
    assert fees_in(saved(page.format("费用"))) == CLEAN
    with pytest.raises(UserError, match="千元"):
        fees_in(saved(page.format("<p>单位：千元</p>")))
