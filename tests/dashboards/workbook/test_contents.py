"""The workbook shows the Report's figures, to the fen."""

import re

import pandas as pd
import pytest
from openpyxl.utils.cell import range_to_tuple

from dashboards.theme import prefix
from dashboards.wording import SEGMENT_COLUMNS
from dashboards.workbook import listings
from etl.monthly.run import run_months
from etl.report import Rights
from etl.report.gaps import GAPS
from etl.report.report import MEASURES, Report
from etl.store import Store
from tests import books
from tests.dashboards.workbook.reading import table_under, texts

pytestmark = pytest.mark.large

SHEETS = [
    *("Summary", "This month", "Largest moves", "Against the mix", "Rates", "Cohorts"),
    *("Segments", "Strategies", "Movement", "Trend"),
    *("By branch", "By account manager", "By customer type", "By channel"),
    *(
        "Call overview",
        "Call lists",
        "Backtest",
        "Results of calls",
        "Earlier calls",
        "Reconciliation",
        "Definitions",
    ),
]


def test_the_sheets_and_their_order(book):
    assert book.sheetnames == SHEETS


def test_the_summary_has_the_totals_and_their_change(book, report):
    table = table_under(book["Summary"], "Segment")
    assert table["Closing assets"].tolist() == report.table["assets"].tolist()
    assert table["Commission\nlast 12 months"].tolist() == report.table["commission"].tolist()
    assert table["On\n2025-11"].iloc[:, 0].tolist() == report.change["customers"].tolist()


def test_the_summary_compares_the_month_with_last_month_and_not_two_windows(book, report, branch):
    before, after = (pd.read_csv(branch / f"khqsfy{m}.csv")["yj"].sum() for m in (202511, 202512))
    whole = table_under(book["Summary"], "Segment").iloc[-1]
    assert whole["Commission\n2025-12"] == pytest.approx(after, rel=0.01)  # a few fees are not in yuan
    assert whole["On\n2025-11"].iloc[2] == pytest.approx(after / before - 1, abs=0.01)
    words = texts(book["Summary"])
    assert f"{whole.iloc[5]:+.2%} on 2025-11" in words
    assert all(any(finding.text.en in line for line in words) for finding in report.review.findings())
    assert not [line for line in texts(*book) if line == "Commission, %"]


def test_each_bridge_adds_up_in_its_cells(book, report):
    bridges = [table_under(book["This month"], "Step", n)["Amount"] for n in range(3)]
    assert bridges[0]["2025-12-31"] == report.table.loc[0, "assets"]
    assert [bridge.index[0] for bridge in bridges] == ["2025-11-30", "2025-11", "2024-12"]
    for bridge in bridges:
        assert round(bridge[:-1].sum(), 2) == bridge.iloc[-1]


def test_a_ready_file_gives_its_window_without_a_change_and_says_what_is_missing(written, ready, tmp_path):
    for period in ("2025-01", "2025-02"):
        run_months(str(ready()), Store(tmp_path / "home"), period=period)
    summary = written(Report(Store(tmp_path / "home")))["Summary"]
    assert table_under(summary, "Segment").columns[4:6].tolist() == ["Commission\nlast 12 months", "Share"]
    assert GAPS["ready_file"].en in texts(summary)


def test_the_segment_table_has_every_column(book, report):
    table = table_under(book["Segments"], "Segment")
    for name, column in ((name, own) for name, own in SEGMENT_COLUMNS.items() if "revenue" not in name):
        assert table.loc[[column.title.en]].iloc[0].tolist() == pytest.approx(
            report.table[name].tolist(), rel=1e-14, nan_ok=True
        )


def test_each_segment_has_its_strategy_and_rule(book, report):
    table = table_under(book["Strategies"], "Segment")
    for number, identity in report.segments.items():
        row = table.loc[prefix(number) + identity.name.en]
        assert row["Service strategy"] == identity.strategy.en
        assert number not in report.model.numbers or report.run.month.rules[number].text.en in row.iloc[-1]


def test_movement_adds_up_to_both_months(book, report):
    before, after = report.previous.month.table, report.table
    for measure, earlier, later in (("customers", 0, 0), ("assets", 1, 2), ("commission", 3, 4)):
        rows, columns = (table_under(book["Movement"], "2025-11 → 2025-12", n) for n in (earlier, later))
        assert rows["Total"].tolist()[:5] == before[measure].tolist()[:5]
        assert columns.loc["Total"].tolist()[:5] == after[measure].tolist()[:5]


def test_the_trend_has_every_month(book, store):
    commission = table_under(book["Trend"], "Month", MEASURES.index("commission"))
    expected = {period: run.month.table.loc[0, "commission"] for period, run in store.months().items()}
    assert commission["All customers"].to_dict() == expected


@pytest.mark.parametrize("title", ["Branch", "Account manager", "Customer type", "Channel"])
def test_each_cut_adds_up_to_the_total_below_it(book, report, title):
    sheet = book[f"By {title.lower()}"]
    cut, total = table_under(sheet, title), list(sheet.values)[-1]
    sums = cut.drop(columns="Branch", errors="ignore").sum().tolist()
    assert sums == pytest.approx(total[-len(sums) :], abs=0.001)
    assert total[-len(report.segments) - 1] == report.table.loc[0, "commission"]


def test_managers_of_one_name_in_two_branches_have_a_row_each(written, ready, tmp_path):
    run_months(str(ready(books.book().assign(khjl="王伟"))), Store(tmp_path))
    cut = table_under(written(Report(Store(tmp_path)))["By account manager"], "Account manager")
    assert sorted(zip(cut.index, cut["Branch"], cut["Customers"], strict=True)) == [
        ("王伟", "东区", 1000),
        ("王伟", "西区", 1000),
    ]


def test_calls_are_grouped_by_manager_with_reason_stake_and_action(book, report):
    calls = table_under(book["Call lists"], "Customer no.")
    assert (
        calls["Yearly commission at stake"].to_dict()
        == report.calls().set_index("khh")["call_stake"].to_dict()
    )
    assert calls["Reason"].str.len().min() > 10 and calls["Next action"].str.len().min() > 10
    managers = calls["Account manager"]
    assert (managers != managers.shift()).sum() == managers.nunique()
    earlier = table_under(book["Earlier calls"], "Customer no.")
    counts = table_under(book["Call overview"], "Outcome")["Total"].drop("Total")
    assert earlier["Outcome"].value_counts().to_dict() == counts[counts > 0].to_dict()


def test_a_long_call_list_is_cut_to_the_highest_stakes_and_says_so(written, report, monkeypatch):
    monkeypatch.setattr("dashboards.workbook.calls.MOST_LISTED", 5)
    book, calls = written(report), report.calls()
    assert set(table_under(book["Call lists"], "Customer no.").index) == set(calls["khh"][:5])
    assert any(f"Of {len(calls)} customers" in text for text in texts(book["Call lists"]))
    assert table_under(book["Call overview"], "List").loc["Total", "Customers"] == len(calls)


def test_the_customer_list_goes_on_to_further_sheets(written, report, monkeypatch):
    monkeypatch.setattr(listings, "SHEET_ROWS", 900)
    monkeypatch.setattr("dashboards.workbook.calls.MOST_LISTED", 5)
    book = written(report, customers=True)
    assert book.sheetnames[-3:] == ["Customers", "Customers 2", "Customers 3"]
    parts = [table_under(sheet, "Customer no.")["Closing assets"] for sheet in book.worksheets[-3:]]
    expected = report.customers(["khh", "zczz2"]).to_numpy().tolist()
    assert [list(pair) for part in parts for pair in part.items()] == expected
    assert len(table_under(book["Call lists"], "Customer no.")) == len(report.calls())


def test_every_check_of_the_reconciliation_appears(book, report):
    assert report.checks
    assert {check.summary.en for check in report.checks} <= set(texts(book["Reconciliation"]))


def test_charts_are_native_and_draw_on_the_right_cells(book, report):
    def cells(reference):
        name, (left, top, right, bottom) = range_to_tuple(reference)
        return [v for row in book[name].iter_rows(top, bottom, left, right, values_only=True) for v in row]

    months, shares = book["Summary"]._charts
    [columns] = months.series
    assert cells(columns.val.numRef.f) == report.review.by_month["commission"].tolist()
    for number, bars in zip(report.segments, shares.series, strict=True):
        assert cells(bars.tx.strRef.f) == [prefix(number) + report.segments[number].name.en]
        expected = [report.table.loc[number, f"{measure}_share"] for measure in MEASURES]
        assert cells(bars.val.numRef.f) == pytest.approx(expected)
        for series in (bars, columns):  # previews and PowerPoint draw from the cached values
            assert [float(point.v) for point in series.val.numRef.numCache.pt] == pytest.approx(
                cells(series.val.numRef.f)
            )
            assert [point.v for point in series.tx.strRef.strCache.pt] == cells(series.tx.strRef.f)
    assert len(book["Trend"]._charts) == 2


def test_a_workbook_too_long_for_memory_has_the_same_cells_and_charts(book, written, report, monkeypatch):
    monkeypatch.setattr("etl.files.writing.ROWS_IN_MEMORY", 0)
    for sheet, streamed in zip(book, written(report), strict=True):
        assert list(sheet.values) == list(streamed.values)
        assert sheet.merged_cells == streamed.merged_cells
        assert [chart.series for chart in sheet._charts] == [chart.series for chart in streamed._charts]


def test_figures_have_formats_and_lists_are_ready_to_read_and_print(book):
    for sheet in book:
        numbers = [cell for row in sheet.rows for cell in row if isinstance(cell.value, int | float)]
        assert all(cell.number_format not in ("General", "@") for cell in numbers)
        for cell in (cell for cell in numbers if cell.number_format == "#,##0.00_)"):
            [width] = [c.width for c in sheet.column_dimensions.values() if c.min <= cell.column <= c.max]
            assert width > len(f"{cell.value:,.2f}") + 2
        assert sheet.sheet_properties.pageSetUpPr.fitToPage and sheet.page_setup.fitToWidth in (1, None)
    for name in ("Segments", "Strategies", "By account manager", "Call lists"):
        assert book[name].freeze_panes and book[name].print_title_rows
    assert book["Summary"].page_setup.fitToHeight in (1, None)  # the default is 1


def test_the_chinese_workbook_has_no_english_sentence(written, report):
    book = written(report, "zh")
    assert book.sheetnames[0] == "摘要" and len(book.sheetnames) == len(SHEETS)
    assert [text for text in texts(*book) if re.search(r"[A-Za-z]{2,} [a-z]{2,}", text)] == []


def test_a_first_month_shows_shares_and_says_why_nobody_moved(written, store):
    book = written(Report(store, "2025-10"))
    assert "Share" in table_under(book["Summary"], "Segment")
    assert any("no earlier month" in text for text in texts(book["Movement"]))
    assert not {"Trend", "Earlier calls"} & set(book.sheetnames)


def test_a_filter_that_leaves_nobody_still_gives_a_workbook(written, store):
    book = written(Report(store, rights=Rights("nowhere")), customers=True)
    assert table_under(book["Summary"], "Segment")["Customers"].sum() == 0
    assert "Nobody is listed." in texts(book["Call lists"])
