"""One reader for files as people save them."""

import subprocess
import sys
import zipfile
from datetime import datetime

import openpyxl
import pandas as pd
import pytest

from etl.files.folder import MAX_STREAMED_BYTES, MAX_WHOLE_BYTES
from etl.files.formats import workbook
from etl.files.frames import numeric_columns, parse_numbers, read_table
from segmentation.text import UserError

SPREADSHEET = "urn:schemas-microsoft-com:office:spreadsheet"
HEADERS = ["客户号", "姓名", "金额"]
ROWS = [["000001", "张三", "1234.50"], ["000002", "李𠮷", "-7.25"], ["000003", "", "0"]]
CLEAN = "".join(",".join(row) + "\n" for row in [HEADERS, *ROWS])


def is_clean(frame):
    return list(frame) == HEADERS and frame.values.tolist() == ROWS


def wrapped(before, after, separator):
    return "".join(
        "".join(f"{before}{cell}{after}{separator}" for cell in row) + "\r\n" for row in [HEADERS, *ROWS]
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gb18030", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace("\n", "\r").rstrip(),
        CLEAN.replace(",", "|") + "\x1a",
        "sep=;\n" + CLEAN.replace(",", ";") + ";;\n;;\n",
        wrapped('="', '"', "\t"),
        wrapped(' "', '"', ","),
        wrapped("", "\t", ","),
        CLEAN.replace("\n0", "\n'0"),
        "资金流水\n制表人：甲,日期：2004-12-31\n\n" + CLEAN + "合 计,,1227.25\n共 3 条记录\n",
        CLEAN.replace("\n000002", "\n  \n" + ",".join(HEADERS) + "\n000002"),
        "<html><meta charset=gbk><table><tr><td>标题</table><table><tr><td colspan=3>流水</td></tr>"
        + "".join(
            "<tr>" + "".join(f"<td><b>{c}</b>&nbsp;</td>" for c in row) + "</tr>" for row in [HEADERS, *ROWS]
        ),
    ],
    ids=range(11),
)
def test_text_as_it_is_saved(read, text, encoding):
    assert is_clean(read(text, "table.xls", encoding))


def test_rows_are_numbered_as_the_user_sees_them(read):
    assert list(read('title\n\na,b\n1,"x\ny"\n\n2,z\n').index) == [4, 6]


def test_blocks_are_cut_between_rows(read, monkeypatch):
    monkeypatch.setattr("etl.files.folder.CHUNK_BYTES", 64)
    rows = [[str(n), ["甲", 'two\n""lines""', "a,b"][n % 3]] for n in range(200)]
    frame = read(
        "n,text\n" + "".join(f'{n},"{text}"\r\n' for n, text in rows) + '200,5" disk\n', encoding="gb18030"
    )
    assert frame.values.tolist() == [[n, text.replace('""', '"')] for n, text in rows] + [["200", '5" disk']]
    assert list(frame.index) == list(range(2, 203))


def test_chinese_that_first_appears_late(read):
    assert read("a,b\n" + "1,x\n" * 50_000 + "2,买入\n", encoding="gbk").b.iloc[-1] == "买入"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        (CLEAN + "000004,王五,1,000.00\n", "row 5.*more or fewer cells"),
        (CLEAN + "000004,王", "row 5.*more or fewer cells"),
        (CLEAN + '000004,"王五,1\n000005,赵六,2\n', "never closed"),
        ("a,a\n1,2\n", "two columns named a"),
        (CLEAN.encode() + b"000004,\xff\xff,1\n", "UTF-8"),
        (b"PK\x03\x04 cut short", "damaged"),
        (b"PAR1 cut short", "damaged"),
        (b"\xd0\xcf\x11\xe0" + bytes(600), "damaged"),
    ],
    ids=range(9),
)
def test_damage_is_explained(read, content, message):
    with pytest.raises(UserError, match=message):
        read(content)


def test_workbook_cells(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = "封面"
    sheet = book.create_sheet()
    for row in [
        ["标题"],
        [],
        ["号", "日", "额"],
        ["001", datetime(2004, 1, 2), 123456789.12],
        [600519, None, "#DIV/0!"],
    ]:
        sheet.append(row)
    book.save(tmp_path / "book.xlsx")
    frame = read_table(tmp_path / "book.xlsx")
    assert frame.values.tolist() == [["001", "2004-01-02", "123456789.12"], ["600519", "", "#N/A"]]
    with pytest.raises(UserError, match="row 5, column 额"):
        parse_numbers(frame, ["额"], "book", allow_empty=True)


def test_merged_and_skipped_cells_shift_nothing(read):
    html = "<table><tr><th>a<th>b<tr><td rowspan=2>x<td>1<tr><td>2<tr><td>y<td>3</table>"
    assert read(html).values.tolist() == [["x", "1"], ["", "2"], ["y", "3"]]
    rows = "<Row><Cell><Data>a</Data></Cell><Cell><Data>b</Data></Cell></Row>"
    rows += '<Row><Cell ss:Index="2">1</Cell></Row>'
    xml = f'<?xml version="1.0"?><Workbook xmlns:ss="{SPREADSHEET}">'
    xml += f"<Worksheet><Table>{rows}</Table></Worksheet></Workbook>"
    assert read(xml).values.tolist() == [["", "1"]]


def test_an_old_workbook(golden):
    assert is_clean(read_table(golden.parent / "files" / "excel97.xls"))


def test_decimal_commas(read):
    assert parse_numbers(read("a;b\n1.234,5;1,000\n"), ["a", "b"], "t").values.tolist() == [[1234.5, 1]]
    assert parse_numbers(read("a;b\n1,234.5;1,000\n"), ["a", "b"], "t").values.tolist() == [[1234.5, 1000]]
    with pytest.raises(UserError, match='"1,000" cannot be read as a number for certain'):
        parse_numbers(read("a;b\n1;1,000\n"), ["a", "b"], "t")


def test_numeric_columns_keep_a_stray_word_and_leave_identifiers(read):
    frame = read("id,name,amount,empty\n001,a,1,\n002,b,many,\n100,c,3,\n")
    assert numeric_columns(frame) == ["amount"]
    with pytest.raises(UserError, match=r"(?s)no column other.*row 3, column amount.*row 2, column empty"):
        parse_numbers(frame, ["amount", "empty", "other"], "t")


def oversized(folder):
    with (folder / "huge.csv").open("wb") as file:
        file.truncate(MAX_STREAMED_BYTES + 1)
    with (folder / "huge.xlsx").open("wb") as file:
        file.write(b"PK\x03\x04")
        file.truncate(MAX_WHOLE_BYTES + 1)
    (folder / "wide.csv").write_text("a," * 5_000 + "\n")
    (folder / "endless.csv").write_text("a," * 5_000_000)
    (folder / "wide.html").write_text("<table><tr>" + "<td colspan=999>" * 10_000)
    pd.DataFrame(columns=map(str, range(1001))).to_parquet(folder / "wide.parquet")
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["ALL1048576"] = "far apart"
    book.save(folder / "sparse.xlsx")
    with zipfile.ZipFile(folder / "packed.xlsx", "w") as archive:
        archive.writestr("xl/sharedStrings.xml", "x")
        archive.filelist[0].file_size = workbook.MAX_UNPACKED_BYTES + 1
    with (
        zipfile.ZipFile(folder / "sparse.xlsx") as whole,
        zipfile.ZipFile(folder / "undeclared.xlsx", "w") as archive,
    ):
        for name in whole.namelist():
            archive.writestr(
                name, whole.read(name).replace(b'<dimension ref="A1:ALL1048576"', b'<dimension ref="A1"')
            )
    return sorted(folder.iterdir())


CAPPED = """
import resource, sys
from etl.files.frames import read_table
from segmentation.text import UserError
read_table(sys.argv[1])
in_use = int(open("/proc/self/statm").read().split()[5]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_DATA, (in_use + 200 * 2**20,) * 2)
for path in sys.argv[2:]:
    try:
        read_table(path)
    except UserError as error:
        print(error)
"""


@pytest.mark.large
@pytest.mark.skipif(sys.platform != "linux", reason="caps memory and makes sparse files as Linux does")
def test_input_past_a_limit_is_refused_under_a_memory_cap(tmp_path, golden):
    files = oversized(tmp_path)
    done = subprocess.run(
        [sys.executable, "-c", CAPPED, golden / "khxfzl.csv", *files], capture_output=True, text=True
    )
    assert [line.split()[0] for line in done.stdout.splitlines() if "limit" in line] == [
        f.name for f in files
    ], done.stderr
    (tmp_path / "huge.csv").unlink()
