import shutil
import sqlite3
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pandas as pd
import pytest

from dashboards.calls import call_sheet, forecast
from etl.files.writing import write_table
from etl.monthly.run import run_months
from etl.report import Filters, Report, Rights
from etl.report.call_sheets import import_calls, record_call
from etl.report.call_words import worded
from etl.settings import update_settings
from etl.store import Store
from etl.store.edits import edit_segment
from segmentation.settings import SegmentSettings
from segmentation.text import UserError

pytestmark = pytest.mark.large


def listed(store, period=None):
    return Report(store, period).calls()["khh"].tolist()


def sheet(report, lang="en", **filled):
    """As it is downloaded, with the first rows filled in."""
    rows = call_sheet.call_sheet(report.calls(), report, lang).reset_index(drop=True)
    for column, values in filled.items():
        rows.loc[: len(values) - 1, column] = values
    return rows.rename(columns=lambda name: call_sheet.columns(report)[name].title(lang))


def test_the_lists_rest_on_a_forecast_and_fit_each_manager(quarter):
    report = Report(quarter)
    calls = report.calls()
    leaving = calls[calls["list"] == "leaving"]
    assert len(leaving) > 20 and leaving["leave_risk"].between(0, 1).all()
    assert leaving["call_reason_2"].ne("").all() and leaving["call_stake"].is_monotonic_decreasing
    assert calls.value_counts(["yyb", "khjl"]).max() <= 30
    assert not report.customers(["mdr", "closed"]).loc[calls.index].any(axis=None)
    assert "would have listed in 2025-09" in forecast.basis(report.run)[0].en


def test_a_month_alone_gives_the_forecast_that_it_has_in_a_range(branch, quarter, tmp_path):
    alone = run_months(str(branch), Store(tmp_path), period="2025-10")[0]
    within, columns = quarter.months()["2025-10"], ["khh", "leave_risk", "next_revenue"]
    assert alone.month.calls == within.month.calls
    pd.testing.assert_frame_equal(
        Store(tmp_path).customers(alone, columns), quarter.customers(within, columns)
    )


def test_a_ready_file_uses_the_rules_and_says_so(ready, tmp_path):
    run = run_months(str(ready()), Store(tmp_path / "home"), period="2025-12", out=tmp_path / "out.csv")[0]
    assert pd.read_csv(tmp_path / "out.csv")[["leave_risk", "next_revenue"]].isna().all(axis=None)
    assert "no monthly history" in forecast.basis(run)[0].en


def test_an_action_follows_the_users_own_strategy_and_an_upgrade_names_its_segment(store):
    first = Report(store).calls().iloc[:1]
    edit_segment(store, int(first["segment"].item()), "en", strategy="Visit in person")
    report = Report(store)
    assert worded(first, report, "en")["action"].item().endswith(". Visit in person")
    upgrade = first.assign(call_reason="near_better")
    assert report.names[first["runner_up"].item()].zh in worded(upgrade, report, "zh")["reason"].item()


def test_a_filtered_report_has_none_of_the_whole_books_amounts(quarter):
    report = Report(quarter, rights=Rights(Report(quarter).choices("yyb")[0]))
    assert report.backtest is None and not any(section.rows for section in forecast.record(report))


def test_who_was_reached_rests_and_who_did_not_answer_does_not(branch, store):
    reached, unanswered, mistaken = [khh for khh in listed(store) if khh in listed(store, "2025-11")][:3]
    before, november = listed(store, "2025-11"), Report(store, "2025-11")
    for khh, result in [(reached, "reached"), (reached, "no_answer"), (unanswered, "no_answer")]:
        record_call(november, khh, result)
    for result in ("do_not_contact", "not_called"):
        record_call(november, mistaken, result)
    for _ in range(2):  # as it was stored, and run again
        assert {reached, unanswered, mistaken} - set(listed(store)) == {reached}
        assert listed(store, "2025-11") == before
        run_months(str(branch), store, period="2025-11..2025-12")
    assert Report(store, "2025-11").calls().set_index("khh")["contact"][reached] == "reached"
    assert Report(store).call_follow_up().query("group == 'reached'")["customers"].tolist() == [1]


def test_who_asks_not_to_be_called_leaves_every_list(store):
    khh = next(khh for khh in listed(store) if khh in listed(store, "2025-11"))
    record_call(Report(store), khh, "do_not_contact")
    assert khh not in [*listed(store), *listed(store, "2025-11"), *Report(store).call_outcomes()["khh"]]


def test_a_refit_keeps_the_contacts_and_alone_moves_nobody(ready, tmp_path):
    store = Store(tmp_path / "home")
    update_settings(
        store.home, {"calls": {"inactive_assets": 1, "inactive_trades": 30, "calls_per_manager": 999}}
    )
    run_months(str(ready()), store, period="2025-11")
    record_call(Report(store), listed(store)[0], "reached")
    update_settings(store.home, {"calls": {"inactive_assets": 1e12}})
    run_months(str(ready()), store, period="2025-12", refit=True, options=SegmentSettings(segments=2))
    outcomes = Report(store).call_outcomes()
    assert (outcomes["segment"] != outcomes["segment_now"]).any()
    assert not outcomes["outcome"].isin(["moved_up", "moved_down"]).any()
    assert outcomes["contact"].eq("reached").sum() == 1


@pytest.mark.parametrize(("lang", "name"), [("en", "calls.xlsx"), ("zh", "calls.csv")])
def test_a_filled_in_sheet_is_stored_once_for_its_own_month(store, antseg, tmp_path, lang, name):
    november, notes = Report(store, "2025-11"), ["=SUM(A1) <b>", "", "';--"]
    filled = {"result": [" reached", "未接通", "Do not call again"], "day": ["2025/12/3", "", "20251204"]}
    write_table(sheet(november, lang, note=notes, **filled), tmp_path / name)
    expected = listed(store, "2025-11")[:3]
    assert "stored: 3. Known already: 0" in antseg("contacts", tmp_path / name, "--home", store.home).out
    made = Report(store, "2025-11").contacts()[::-1]
    assert made["khh"].tolist() == expected and made["note"].tolist() == notes
    assert made["contact"].tolist() == ["reached", "no_answer", "do_not_contact"]
    assert made["day"].tolist() == ["2025-12-03", "", "2025-12-04"]
    record_call(november, expected[2], "not_called")
    assert import_calls(Report(store), [tmp_path / name]) == (0, 3)
    assert expected[2] in listed(store, "2025-11")


def test_sheets_come_back_in_a_folder_or_a_zip_and_without_leading_zeros(store, tmp_path):
    rows, folder = sheet(Report(store), result=["Reached"] * 4), tmp_path / "back"
    folder.mkdir()
    rows[:2].astype({"Customer no.": int}).assign(**{"List month": ["Dec-25", "2025/12/1"]}).to_csv(
        folder / "one.csv", index=False, encoding="gb18030"
    )
    write_table(rows[2:], folder / "two.xlsx")
    with zipfile.ZipFile(tmp_path / "back.zip", "w") as archive:
        for file in folder.iterdir():
            archive.write(file, file.name)
    assert import_calls(Report(store), [folder]) == (4, 0)
    assert import_calls(Report(store), [tmp_path / "back.zip"]) == (0, 4)
    assert set(store.contacts()["khh"]) == set(listed(store)[:4])


def test_the_workbooks_own_list_can_be_filled_in(store, antseg, tmp_path):
    from openpyxl import load_workbook

    antseg("report", "--home", store.home, "--out", tmp_path / "report.xlsx")
    book = load_workbook(tmp_path / "report.xlsx")
    header = next(
        cell for row in book["Call lists"] for cell in row if str(cell.value).startswith("Call result")
    )
    header.offset(1).value = "Staying"
    book.save(tmp_path / "report.xlsx")
    assert import_calls(Report(store), [tmp_path / "report.xlsx"]) == (1, 0)


def test_a_bad_import_names_its_rows_and_stores_nothing(store, antseg, tmp_path):
    rows = sheet(
        Report(store),
        result=["Reached", "fine", "Reached", "Reached", "", "Reached", "Reached"],
        day=["", "", "soon", "2099-01-01", "2025-12-31"],
    )
    rows.loc[5, "Customer no."], rows.loc[6, "List month"] = "nobody", "201001"
    write_table(rows, tmp_path / "bad.xlsx")
    write_table(sheet(Report(store), result=["Reached"]), tmp_path / "good.xlsx")
    result = antseg("contacts", tmp_path / "good.xlsx", tmp_path / "bad.xlsx", "--home", store.home)
    assert result.code == 1 and store.contacts().empty
    for row, value in enumerate(["fine", "soon", "2099-01-01", "", "nobody", "201001"], 3):
        assert any(
            f"bad.xlsx, row {row}," in line and f'"{value}"' in line for line in result.err.splitlines()
        )


def test_contacts_keep_to_a_branch_and_to_those_who_may_record(store):
    whole = Report(store)
    (own, khh), (_, other) = whole.calls().drop_duplicates("yyb")[["yyb", "khh"]].to_numpy()[:2]
    record_call(whole, other, "reached")
    manager, reader = (Report(store, rights=Rights(own, names=False, contacts=may)) for may in (True, False))
    record_call(manager, khh, "reached", note="A name")
    with pytest.raises(UserError, match="not one of your customers"):
        record_call(manager, other, "leaving")
    with pytest.raises(UserError, match="cannot record"):
        record_call(reader, khh, "leaving")
    assert manager.contacts()[["khh", "note"]].to_numpy().tolist() == [[khh, "A name"]]
    assert reader.contacts()["note"].tolist() == [""]
    assert Report(store, filters=Filters(branch=(own,))).contacts()["khh"].tolist() == [khh]


def test_calls_recorded_at_once_are_all_kept_and_go_with_the_home(store, tmp_path):
    numbers = listed(store)[:12]
    with ThreadPoolExecutor(6) as people:
        list(people.map(lambda khh: record_call(Report(Store(store.home)), khh, "reached"), numbers * 2))
    copy = Store(shutil.copytree(store.home, tmp_path / "backup"))
    assert sorted(copy.contacts()["khh"]) == sorted(numbers)


def test_only_a_holdout_gives_an_effect_and_each_customer_counts_once(branch, store):
    assert Report(store).call_effects() is None
    update_settings(store.home, {"calls": {"holdout_share": 0.5}})
    runs = run_months(str(branch), store, period="2025-09..2025-12")
    lists = pd.concat(store.customers(run).query("call_reason != ''") for run in runs[:-1])
    assert not set(lists.query("held_out")["khh"]) & set(listed(store, "2025-11"))
    first = lists.drop_duplicates("khh").query("call_reason not in ('idle_assets', 'near_better')")
    effects = Report(store).call_effects().query("list == 'leaving'").set_index("months")
    assert effects.index.tolist() == [1, 3]
    assert effects.loc[1, ["held_out", "given"]].tolist() == [
        first["held_out"].sum(),
        (~first["held_out"]).sum(),
    ]
    assert (effects["left_low"] < 0).all() and (effects["left_high"] > 0).all()  # nobody was called


def test_the_calls_are_published_as_tasks(branch, store, antseg, tmp_path):
    command = ["run", branch, "--home", store.home, "--lang", "en", "--publish", tmp_path / "crm.db"]
    for _ in range(2):
        assert antseg(*command, "--publish-calls", "tasks").code == 0
    with closing(sqlite3.connect(tmp_path / "crm.db")) as crm:
        tasks, customers = (
            pd.read_sql(f"SELECT * FROM {name}", crm) for name in ("tasks", "antseg_segments")
        )
    calls = worded(Report(store).calls(), Report(store), "en")
    assert tasks[["khh", "branch", "manager", "reason"]].to_numpy().tolist() == (
        calls[["khh", "yyb", "khjl", "reason"]].to_numpy().tolist()
    )
    assert customers["leave_risk"].isna().equals(customers["status"] == "closed")
    assert "cannot be one table" in antseg(*command, "--publish-calls", "antseg_segments").err
    assert "needs --publish" in antseg(*command[:-2], "--publish-calls", "tasks").err
