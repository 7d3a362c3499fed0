"""Nothing leaks, text stays text, and a failed write loses nothing."""

import io
import re
import zipfile
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from openpyxl.utils.escape import unescape

from dashboards.workbook import write_workbook
from dashboards.workbook.book import Book
from dashboards.workbook.sheet import TableCell
from etl.monthly.run import run_months
from etl.report import Filters, Report
from etl.store import Store
from etl.store.edits import edit_segment
from segmentation.text import same
from tests.dashboards.workbook.reading import table_under, texts

pytestmark = pytest.mark.large


def raw(report, **options):
    """Every part of the file, not only what a cell shows."""
    file = io.BytesIO()
    write_workbook(report, file, "en", **options)
    with zipfile.ZipFile(file) as archive:
        return "".join(archive.read(name).decode() for name in archive.namelist())


def test_a_branch_finds_nothing_of_the_others(store, report):
    everyone = pd.concat(report.customers(["khh", "yyb", "khjl"], run) for run in report.history).astype(str)
    own = everyone["yyb"] == everyone["yyb"].iloc[0]
    xml = raw(Report(store, filters=Filters(branch=(everyone["yyb"].iloc[0],))), customers=True, names=True)
    numbers = set(re.findall(r">(\d{6})</t>", xml))
    assert len(numbers) > 100 and numbers <= set(everyone["khh"][own])
    assert not [name for name in {*everyone["yyb"][~own], *everyone["khjl"][~own]} if name in xml]
    assert f"{report.table.loc[0, 'assets']:.0f}"[:-1] not in xml
    assert report.run.source not in xml


def test_names_are_masked_unless_asked_for(report):
    assert not re.search(r"客户\d", raw(report, customers=True))
    assert f"客户{report.calls()['khh'].iloc[0]}" in raw(report, names=True)


def test_do_not_contact_customers_are_on_no_call_sheet(book, report):
    flags = report.customers(["khh", "mdr"])
    assert flags["mdr"].any()
    assert not set(flags["khh"][flags["mdr"]]) & set(texts(book["Call lists"], book["Earlier calls"]))


@given(st.text(min_size=1).filter(lambda text: text.isprintable() and text == text.strip()))
@example("=1+1")
@example("#N/A")
@example("000001")
@example("a_x000D_b")
@example('</t></is></c><row r="4">&amp;')
def test_any_text_comes_back_as_the_same_text(text):
    book, file = Book(same("Title"), same(text), "en"), io.BytesIO()
    sheet = book.sheet(same("List"))
    sheet.listing(pd.DataFrame({"words": [text]}), {"words": TableCell(text)})
    sheet.add_row([text], "total")
    book.save(file)
    cells = [row[0] for row in openpyxl.load_workbook(file).active.iter_rows(min_row=2)]
    assert [(cell.value, cell.data_type) for cell in cells] == [(text, "s")] * 4


def test_formulas_and_control_characters_in_a_source_stay_text(written, report, tmp_path):
    columns = ["khh", "zczz1", "zczz2", "jycs", "jjgx", "cqcs", "cqce", "ndyk"]
    ready = report.customers(columns).assign(yyb="=SUM(A1)", khjl="bell\x07rings")
    ready.to_parquet(tmp_path / "khxfzl.parquet")
    store = Store(tmp_path / "home")
    run_months(str(tmp_path / "khxfzl.parquet"), store)
    edit_segment(store, 1, "en", name="#N/A<\x01", strategy="=1+1\x00")
    book = written(Report(store, filters=Filters(branch=("=SUM(A1)",))), customers=True)
    assert {cell.data_type for sheet in book for row in sheet.rows for cell in row}.isdisjoint("fe")
    assert {"=SUM(A1)", "=1+1\x00", "bell\x07rings"} <= set(map(unescape, texts(*book)))
    assert "By channel" not in book.sheetnames


def test_the_command_writes_one_managers_month(antseg, store, report, tmp_path):
    manager, out = report.choices("khjl")[0], tmp_path / "报表.xlsx"
    result = antseg("report", "--home", store.home, "--period", "2025-11", "--manager", manager, "--out", out)
    assert result.code == 0 and str(out) in result.out
    book = openpyxl.load_workbook(out)
    assert book["Summary"]["A2"].value.startswith(f"2025-11  |  Account manager: {manager}")
    assert list(table_under(book["By account manager"], "Account manager").index) == [manager]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--out", "report.csv"], "must end in .xlsx"),
        (["--out", "r.xlsx", "--branch", "沈阳"], "Choose from: 沈阳营业部"),
        (["--out", "r.xlsx", "--branch", "阜新营业部", "--manager", "经理01"], "'经理01' has no customers"),
        (["--out", "r.xlsx", "--period", "2020-01"], "no run for 2020-01"),
        (["--out", "r.xlsx", "--run", "99"], "no run 99"),
    ],
)
def test_a_mistake_gets_a_message_and_no_file(antseg, store, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    result = antseg("report", "--home", store.home, *arguments)
    assert result.code == 1 and message in result.err
    assert not list(tmp_path.iterdir())


def test_a_file_open_in_excel_gets_a_message_and_is_kept(antseg, store, tmp_path, monkeypatch):
    def locked(self, target):
        raise PermissionError  # as Windows does

    out = tmp_path / "report.xlsx"
    out.write_bytes(b"last month")
    monkeypatch.setattr(Path, "replace", locked)
    result = antseg("report", "--home", store.home, "--out", out)
    assert result.code == 1 and "open in Excel" in result.err
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"last month"]
