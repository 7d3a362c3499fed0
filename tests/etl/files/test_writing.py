"""What is written opens in Excel as it should, reads back the same, and is whole or absent."""

import errno
import os
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from etl.files import writing
from etl.files.atomic import check_output, replacing
from etl.files.frames import parse_numbers, read_table
from etl.files.writing import write_table
from segmentation.text import UserError

ENDINGS = ["csv", "xlsx", "parquet"]
TEXTS = ["000001", "=1+1", "@SUM(A1)", "-x", "'1", '="2"', "#N/A", 'a,"b"\nc', "<&>_x0041_", "张三", ""]


@pytest.mark.parametrize("ending", ENDINGS)
def test_round_trip(tmp_path, ending):
    frame = pd.DataFrame({"n": range(len(TEXTS)), "=text": TEXTS, "money": -123456789.1, "share": 0.125})
    write_table(frame, tmp_path / f"表.{ending}")
    back = read_table(tmp_path / f"表.{ending}")
    assert back["=text"].tolist() == TEXTS
    assert (
        parse_numbers(back, ["n", "money", "share"], "t").values == frame.drop(columns="=text").values
    ).all()


@pytest.mark.parametrize("ending", ENDINGS)
@given(texts=st.lists(st.text("ab1=+-@'\",;\t\n &<甲", max_size=6).map(str.strip), max_size=5))
def test_any_text_reads_back(tmp_path_factory, ending, texts):
    path = tmp_path_factory.getbasetemp() / f"any.{ending}"
    write_table(pd.DataFrame({"n": range(len(texts)), "text": pd.Series(texts, dtype=str)}), path)
    assert read_table(path).text.tolist() == texts


def test_csv_for_excel(tmp_path):
    frame = pd.DataFrame({"号": ["001", "=A1"], "额": [1.5, -0.0], "率": [1 / 3, None], "是": [True, False]})
    write_table(frame, tmp_path / "t.csv")
    assert (
        tmp_path / "t.csv"
    ).read_bytes().decode() == "\ufeff号,额,率,是\n001,1.50,0.3333333333333333,1\n'=A1,0.00,,0\n"


@pytest.mark.parametrize("in_memory", [0, 100])
def test_workbook_text_is_never_a_formula(tmp_path, monkeypatch, in_memory):
    monkeypatch.setattr(writing, "ROWS_IN_MEMORY", in_memory)
    write_table(
        pd.DataFrame({"text": [*TEXTS[:7], "bell\a"], "money": 1.5, "long": 10**17 + 1}), tmp_path / "t.xlsx"
    )
    sheet = openpyxl.load_workbook(tmp_path / "t.xlsx").active
    assert [(cell.value, cell.data_type) for cell in sheet["A"][1:]] == [
        (text, "s") for text in [*TEXTS[:7], "bell_x0007_"]
    ]
    assert (sheet["B2"].value, sheet["B2"].number_format, sheet["C2"].value) == (
        1.5,
        "#,##0.00",
        str(10**17 + 1),
    )


def test_rows_run_on_to_further_sheets(tmp_path, monkeypatch):
    monkeypatch.setattr(writing, "SHEET_ROWS", 4)
    monkeypatch.setattr("etl.files.formats.grids.FULL_SHEETS", (4,))
    write_table(pd.DataFrame({"a": range(8), "b": "x"}), tmp_path / "t.xlsx")
    assert len(openpyxl.load_workbook(tmp_path / "t.xlsx").sheetnames) == 3
    assert read_table(tmp_path / "t.xlsx").a.tolist() == list("01234567")


@pytest.mark.parametrize(
    ("fault", "raised", "message"),
    [
        (OSError(errno.ENOSPC, "No space"), UserError, "disk is full"),
        (PermissionError(), UserError, "open in Excel"),
        (KeyboardInterrupt(), KeyboardInterrupt, None),
    ],
)
def test_a_failed_write_leaves_the_old_file(tmp_path, fault, raised, message):
    path = tmp_path / "t.csv"
    path.write_text("old")
    with pytest.raises(raised, match=message), replacing(path) as temporary:
        temporary.write_text("half")
        raise fault
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("t.csv", "old")]


def test_a_killed_writers_file_is_swept(tmp_path):
    leftover = tmp_path / ".t.unfinished-0.csv"
    leftover.touch()
    os.utime(leftover, (0, 0))
    check_output(tmp_path / "t.csv")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(("name", "message"), [("t.xls", "must end in"), ("no/t.csv", "does not exist")])
def test_a_bad_place_is_refused_early(tmp_path, name, message):
    with pytest.raises(UserError, match=message):
        check_output(Path(tmp_path, name))
