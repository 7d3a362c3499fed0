"""Delimited text and text in columns."""

import csv as standard
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from etl.files import folder
from etl.files.frames import read_table
from segmentation.text import UserError
from tests.etl.files.samples import CLEAN, FEES, HEADER, csv, fees_in, total

CELLS = st.sampled_from(["", "1", "-2.5", "张三", "億", "a,b", 'say "x"', "two\nlines"])


@given(
    st.lists(st.tuples(CELLS, CELLS, st.booleans()), min_size=5, max_size=40),
    st.sampled_from([",", "\t", "|"]),
    st.sampled_from(["gbk", "utf-8", "utf-16"]),
    st.sampled_from(["\n", "\r\n"]),
    st.integers(64, 200),
)
def test_rows_and_their_numbers_do_not_depend_on_chunks(
    tmp_path_factory, rows, separator, encoding, end, size
):
    writer = standard.writer(text := io.StringIO(), delimiter=separator, lineterminator=end)
    writer.writerows([["清单"], ["客户号", "姓名", "备注", "其他"]])
    expected, number = {}, 2
    for at, (one, other, has_note) in enumerate(rows):
        expected[number := number + 1] = [f"{at + 1:03}", one, other, "9"]
        writer.writerows([expected[number], *[["注：略"]] * (has_note and at > 3)])
        number += has_note and at > 3
    path = tmp_path_factory.getbasetemp() / "chunks.csv"
    path.write_bytes(text.getvalue().encode(encoding))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(folder, "CHUNK_BYTES", size * (1 + (encoding == "utf-16")))
        frame = read_table(path, frozenset(["客户号", "姓名"]))
    assert dict(zip(frame.index, frame.values.tolist(), strict=True)) == expected


@pytest.mark.parametrize("header_end", ["", ","])
@pytest.mark.parametrize("row_end", ["", ","])
def test_an_unquoted_comma_stops_though_the_last_cell_is_empty(saved, header_end, row_end):
    content = ",".join([*HEADER, "bei"]) + f"{header_end}\n" + csv(FEES).replace("\n", f",{row_end}\n")
    assert fees_in(saved(content)) == CLEAN
    with pytest.raises(UserError, match=r"row 11.*more or fewer cells"):
        fees_in(saved(content.replace("1350.00", "1,350.00")))


@pytest.mark.parametrize("rows", [[3], [3, 9], [12]])
def test_a_stray_quote_swallows_no_rows(saved, rows):
    marked = [[*row, '"x' if at in rows else "x"] for at, row in enumerate(FEES)]
    with pytest.raises(UserError, match=f"never closed.*row {rows[0] + 2}"):
        fees_in(saved(csv([[*HEADER, "bei"], *marked])))


def test_last_cells_that_excel_left_out_are_empty(read):
    assert read("a,b,c\n1,2,3\n4,5\n6,7\n").c.tolist() == ["3", "", ""]


@pytest.mark.parametrize("header", ["name,2023,2024", "0,1,2", "name,a,1"])
def test_a_header_may_hold_figures(read, header):
    assert list(read(f"{header}\nx,1.5,7\ny,2.5,8\n")) == header.split(",")


def padded(rows, justify, encoding):
    def cell(text):
        return justify(text, 14 - len(text.encode(encoding, "replace")) + len(text))

    return "费用\n" + "-" * 90 + "\n" + "".join("".join(map(cell, row)) + "\r\n" for row in rows)


@pytest.mark.parametrize("justify", [str.ljust, str.rjust])
@pytest.mark.parametrize("measure", ["gbk", "ascii"])
def test_columns_of_fixed_width(saved, justify, measure):
    names = ["测试股份公司", "", "万 科A"]
    rows = [["名称", *HEADER], *([names[at % 3], *row] for at, row in enumerate(FEES)), ["", *total(FEES)]]
    content = padded(rows, justify, measure)
    assert fees_in(saved(content, "t.txt", "gbk")) == CLEAN
    with pytest.raises(UserError, match="fixed width, but row 6"):
        fees_in(saved(content.replace("2004-02-11", "2004-02-11" + " " * 9), "t.txt", "gbk"))


def test_text_with_single_blanks_stops(saved):
    with pytest.raises(UserError, match="width"):
        fees_in(saved(csv([HEADER, *FEES]).replace(",", " ")))
