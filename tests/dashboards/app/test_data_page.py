"""The month's work: uploading, mapping, running, reconciling, and trying other settings."""

import io
import os
import re
import shutil
from contextlib import suppress
from functools import partial

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as some

from dashboards.app import runs, uploads
from dashboards.app.access import activity
from dashboards.app.jobs import DIED, STOPPED, Job
from dashboards.app.views import mapping
from etl.monthly.run import run_months
from etl.report import Report
from etl.settings import LedgerSettings, load_settings, update_settings
from etl.store import Store
from segmentation.text import UserError
from tests.dashboards.app.accounts import ANALYST, COLLEAGUE, VIEWER, allow
from tests.dashboards.app.screen import Screen
from tests.etl.ledger.branches import GOLDEN, MONEY, golden_tables

pytestmark = pytest.mark.large  # the pages need stored months


class File(io.BytesIO):
    def __init__(self, name, size=1):
        super().__init__(b"x")
        self.name, self.size = name, size


def inspected(screen):
    return screen.wait(screen.app.session_state["source"][1])


def upload(screen, files):
    for name, content in files.items():
        screen.app.file_uploader[0].upload(name, content)
    return inspected(screen.run().click("read_files"))


def run(screen):
    return screen.click("start").wait(screen.app.session_state["run"])


def save(screen, answers):
    for key, value in answers.items():
        screen.widget(key).set_value(value)
    return inspected(screen.click("save_mapping"))


def as_files(tables, encoding="utf-8"):
    return {f"{name}.csv": table.to_csv(index=False).encode(encoding) for name, table in tables.items()}


def month_of(ledgers, month):
    return {path.name: path.read_bytes() for path in ledgers.glob(f"*{month}*")}


def test_the_form_settles_columns_units_codes_and_the_reading(tmp_path):
    tables = golden_tables()
    for name, table in tables.items():
        if name.startswith("tgk"):
            table = table.assign(
                shuliang=table.pop("zqsl").astype(float) / 2, jiage=table.pop("zxj"), jydw="双"
            )
        tables[name] = table.replace({"bz": {"RMB": "本"}})
    cash = tables["zjbd2004"]
    amounts = cash.pop("fsje").astype(float)
    tables["zjbd2004"] = cash.assign(jin=amounts.clip(lower=0), chu=(-amounts).clip(lower=0))
    tables["hl"] = tables["hl"].query("bz != '本'")
    screen = upload(Screen(tmp_path, "data"), as_files(tables, "gb18030"))
    assert "settings" not in screen.text
    columns = {"tgk.zqsl": "shuliang", "tgk.zxj": "jiage", "zjbd.srje": "jin", "zjbd.fcje": "chu"}
    save(screen, {f"columns.{key}": header for key, header in columns.items()})
    save(screen, {"units.双": "2", "currencies.本": "RMB"})
    assert screen.notices() == ["Every table, column and code is recognised."]

    before = load_settings(tmp_path)
    save(screen.set(whole_mapping=True), {})
    assert load_settings(tmp_path) == before
    channel, kind = tables["wtsbk2004"]["wtfs"].mode()[0], tables["khjbzl"]["khzl"][0]
    chosen = {"customer_digits": 6, "date_order": "dmy", "allow_gaps": True, "unlinked_reversals": True}
    chosen |= {"database_schema": "counter", "commission": "gross", "confirmed": "tgk 2004-12, qtsr"}
    assert chosen.keys() == LedgerSettings.model_fields.keys()
    answers = {f"ledger.{key}": str(v) if key == "customer_digits" else v for key, v in chosen.items()}
    answers |= {"encoding": "gb18030", f"channels.{channel}": "app", f"customer_types.{kind}": "VIP"}
    run(save(screen.set(whole_mapping=True), answers))
    assert (load_settings(tmp_path).ledger.model_dump(), load_settings(tmp_path).encoding) == (
        chosen,
        "gb18030",
    )
    stored = Store(tmp_path).customers(Store(tmp_path).runs()[0])
    assert stored[MONEY].to_numpy().tolist() == pd.read_csv(GOLDEN / "khxfzl.csv")[MONEY].to_numpy().tolist()
    assert {"app", "VIP"} <= {*stored["jyfs"], *stored["khzl"]}


def test_the_sheets_of_a_workbook_are_named_one_by_one(tmp_path):
    tables = dict.fromkeys(name.rstrip("0123456789") for name in golden_tables())
    names = {table: f"t{'abcdefghijk'[at]}" for at, table in enumerate(tables)}
    with pd.ExcelWriter(workbook := io.BytesIO()) as writer:
        for name, table in golden_tables().items():
            ours = name.rstrip("0123456789")
            table.replace({"bz": {"RMB": ""}}).to_excel(
                writer, sheet_name=name.replace(ours, names[ours]), index=False
            )
    screen = inspected(upload(Screen(tmp_path, "data"), {"all.xlsx": workbook.getvalue()}).click("as_tables"))
    save(screen, {f"series.{name}": [table] for table, name in names.items()})
    save(screen.set(whole_mapping=True), {"currencies.": "RMB"})
    assert load_settings(tmp_path).currencies == {"": "RMB"}
    assert screen.notices() == [mapping.RECOGNISED.en]


def test_what_is_not_read_is_never_called_recognised(tmp_path):
    tables = golden_tables()
    del tables["zqbd2004"]
    files = as_files(tables) | {"staff.csv": b"name,desk\na,1\n", "zjbd2004_bak.csv": b"a,b\n1,2\n"}
    screen = upload(Screen(tmp_path, "data"), files)
    assert "Columns: name, desk" in screen.text
    save(screen, {"no_zqbd": True})
    assert load_settings(tmp_path).tables == {"zqbd": ""}
    assert screen.notices() == [mapping.NOT_ALL_READ.format(count=2).en]
    assert {"staff.csv", "zjbd2004_bak.csv"} <= {row["Found"] for row in screen.tables[0]}
    save(screen.set(whole_mapping=True), {"no_zqbd": False, "series.staff": ["ignore"]})
    assert load_settings(tmp_path).tables == {"ignore": ["staff"]}
    assert screen.notices() == [mapping.NOT_ALL_READ.format(count=2).en]


def test_this_months_files_are_enough_and_a_correction_names_the_months_made_again(ledgers, book, tmp_path):
    store = Store(tmp_path)
    run_months(
        str(shutil.copytree(ledgers, tmp_path / "x", ignore=shutil.ignore_patterns("*202512*"))), store
    )
    screen = Screen(tmp_path, "data")
    assert "this month's files alone are enough" in screen.text
    run(upload(screen, month_of(ledgers, "202512")))
    assert "Read: 2025-12. Reused from the book: 2025-01..2025-11." in screen.notices()[1]
    assert store.customers(store.months()["2025-12"])[MONEY].equals(book[MONEY])

    files = month_of(ledgers, "202511")
    fees = pd.read_csv(io.BytesIO(files["khqsfy202511.csv"]), dtype=str)
    fees.loc[0, "yj"] = f"{float(fees.loc[0, 'yj']) + 1:.2f}"
    upload(screen.click("run_another"), files | as_files({"khqsfy202511": fees}))
    assert f"{screen.widget('closing').value:%Y-%m}" == "2025-11"
    assert "these stored months were made again: 2025-12." in run(screen).notices("attention")[0]


def test_one_corrected_journal_is_not_taken_for_a_ready_file(own_home, ledgers):
    screen = upload(Screen(own_home, "data"), {"zjbd202512.csv": (ledgers / "zjbd202512.csv").read_bytes()})
    assert "2025-12 is stored" in run(screen).notices("good")[0]


def test_a_code_of_an_earlier_month_reaches_the_form_after_the_run_stops(ledgers, tmp_path):
    source = shutil.copytree(ledgers, tmp_path / "exports")
    cash = pd.read_csv(source / "zjbd202412.csv", dtype=str)
    cash.replace({"zydm": {"101": "777"}}).to_csv(source / "zjbd202412.csv", index=False)
    update_settings(tmp_path / "home", {"sources": {"counter": str(source)}})
    screen = inspected(Screen(tmp_path / "home", "data").set(source_kind="configured").click("read_source"))
    inspected(run(screen.set(backfill="2025-11")))
    assert "Settle this in the form on this page." in screen.notices("error")[0]
    run(save(screen, {"summaries.777": "deposit"}))
    assert list(Store(tmp_path / "home").months()) == ["2025-11", "2025-12"]


def test_an_analyst_withdraws_months_until_the_home_is_empty(own_home):
    allow(own_home, ANALYST, VIEWER)
    viewer = Screen(own_home, "data", user=VIEWER["email"]).tab("Runs")
    assert "Withdraw" not in viewer.text
    screen = Screen(own_home, "data", user=ANALYST["email"])
    for left, month in enumerate(["2025-12", "2025-10", "2025-11"]):
        assert screen.tab("Runs").set(withdraw_month=month).app.button(key="withdraw").disabled
        screen.set(withdraw_sure=True).click("withdraw")
        assert screen.notices("good")[0].startswith(f"Withdrawn from {month}")
        assert len(Store(own_home).months()) == 2 - left
        assert not screen.notices("error")
    assert [row["Status"] for row in screen.tables[0]] == ["withdrawn"] * 3
    assert screen.app.file_uploader
    assert activity.entries(own_home, "en").iloc[0, 1:].tolist() == [
        ANALYST["email"],
        "Withdrew runs",
        "2025-11 (2)",
    ]
    assert "No segments yet" in screen.open("overview").text


def test_a_firms_own_names_and_codes_are_asked_for_saved_and_used(golden, tmp_path):
    files = {path.name: path.read_bytes() for path in (golden / "tables").iterdir() if path.name != "hl.csv"}
    files["fees_2004.csv"] = files.pop("khqsfy2004.csv")
    files["zjbd2004.csv"] = files["zjbd2004.csv"].replace(b"fsje", b"money")
    files["zydm.csv"] = files["zydm.csv"].replace("银行转存".encode(), b"house wording")
    screen = upload(Screen(tmp_path, "data"), files)
    assert screen.notices("attention") == ["Still to settle: 4. antseg will not guess."]
    assert "start" not in [button.key for button in screen.app.button]

    assert "It looks like khqsfy" in screen.text
    screen.widget("series.fees").set_value(["khqsfy"])
    screen.widget("columns.zjbd.fsje").set_value("money")
    screen.widget("rates.HKD").set_value("1.06")
    screen.widget("rates.USD").set_value("eight")
    assert screen.click("save_mapping").notices("error")[0].startswith("rates.USD is not valid")
    screen.widget("rates.USD").set_value("8.28")
    inspected(screen.click("save_mapping"))
    assert re.search("house wording.*885,500.00", screen.text)
    save(screen, {"summaries.101": "deposit"})
    assert load_settings(tmp_path).summaries == {"101": "deposit"}

    expected = pd.read_csv(golden / "khxfzl.csv", dtype={"khh": str})
    assert f"{len(expected) - 1} customers, 5 segments" in run(screen).notices("good")[0]  # one has closed
    assert f"{expected['jjgx'].sum():,.2f}" in screen.text
    stored = Report(Store(tmp_path)).customers(["zczz2", "cqce", "ndyk"])
    assert stored.to_numpy().tolist() == expected[["zczz2", "cqce", "ndyk"]].to_numpy().tolist()
    assert screen.tab("Runs").tables[0][0]["Source"] == "Uploaded files"
    assert not list((tmp_path / "uploads").iterdir())


def test_snapshots_and_journals_of_a_configured_source_can_be_chosen(own_home, ledgers):
    update_settings(own_home, {"sources": {"counter": str(ledgers)}})
    screen = inspected(Screen(own_home, "data").set(source_kind="configured").click("read_source"))
    days = [pd.Timestamp(day).date() for day in screen.widget("closing").options]
    screen.set(opening=days[5]).set(closing=days[3]).set(lang="zh").set(lang="en")

    run(screen.set(journals_zjbd=["zjbd202509.csv"]))  # the book has August
    window = Store(own_home).months()["2025-09"].window
    assert (window.opening, window.closing) == (days[5], days[3])
    assert screen.widget("month").value == "2025-09"


def test_earlier_months_can_be_run_together(ledgers, tmp_path):
    update_settings(tmp_path, {"sources": {"counter": str(ledgers)}})
    screen = inspected(Screen(tmp_path, "data").set(source_kind="configured").click("read_source"))
    run(screen.set(backfill="2025-11"))
    assert list(Store(tmp_path).months()) == ["2025-11", "2025-12"]


def test_a_ready_file_needs_only_its_month(own_home, book):
    columns = ["khh", "zczz1", "zczz2", "jycs", "jjgx", "cqcs", "cqce", "ndyk"]
    screen = upload(Screen(own_home, "data"), {"一月.csv": book[columns].to_csv(index=False).encode()})
    assert screen.set(period="next").app.button(key="start").disabled
    assert screen.set(period="2052-01").app.button(key="start").disabled
    assert "2052-01 is in the future" in screen.notices("error")[0]
    run(screen.set(period="2026年1月")).click("see_overview")
    assert screen.markup.findtext(".//h1") == "Overview"
    assert screen.widget("month").value == "2026-01"


def test_a_failed_run_is_shown_to_its_owner_alone_even_after_a_restart(own_home, book):
    allow(own_home, ANALYST, COLLEAGUE)
    update_settings(own_home, {"segments": {"segments": 7}})  # which contradicts the stored model
    columns = ["khh", "zczz1", "zczz2", "jycs", "jjgx", "cqcs", "cqce", "ndyk"]
    screen = Screen(own_home, "data", user=ANALYST["email"])
    upload(screen, {"k.csv": book[columns].to_csv(index=False).encode()}).set(period="2026-01").click("start")
    job = screen.app.session_state["run"]
    job.wait()
    assert not list((own_home / "uploads").iterdir())
    assert not Screen(own_home, "data", user=COLLEAGUE["email"]).notices()

    runs._latest.clear()
    later = Screen(own_home, user=ANALYST["email"])
    assert "The Data page says why" in later.notices("error")[0]
    assert job.problems[0].en in later.open("data").notices("error")[0]
    assert not later.click("dismiss").notices()
    assert activity.entries(own_home, "en")["Action"].tolist() == [
        "Run failed or was stopped",
        "Started a run",
    ]


def test_run_is_disabled_under_a_known_error(golden, tmp_path):
    files = {path.name: path.read_bytes() for path in (golden / "tables").iterdir()}
    files["wtsbk2004.csv"] = files["wtsbk2004.csv"].replace(b"2004", b"20x4", 1)
    screen = upload(Screen(tmp_path, "data"), files)
    assert screen.notices("error")
    assert screen.app.button(key="start").disabled


def test_the_reconciliation_is_shown_in_full(home, report):
    screen = Screen(home, "data").tab("Reconciliation")
    assert sorted(screen.notices()) == sorted(check.summary.en for check in report.checks)
    assert sorted(map(len, screen.tables)) == sorted(len(check.rows) for check in report.checks if check.rows)


def test_a_trial_changes_nothing_until_it_is_adopted(own_home, book):
    def attempt(**settings):
        for key, value in settings.items():
            screen.widget(key).set_value(value)
        return screen.click("try").wait(screen.app.session_state["trial"])

    store = Store(own_home)
    version, screen = store.version(), Screen(own_home, "data").tab("Try settings")
    trial, current = attempt(count=3, method="igka").tables
    assert (len(trial), len(current)) == (3 + 3, 5 + 3)  # with new accounts, closed ones and the total
    assert sum(screen.charts["trial_flows"].data[0].link.value) == (~book["closed"]).sum()
    assert re.search(r"Method: .*IGKA.*\. Segments: 3\. Weights: all 1", screen.text)
    assert not screen.click("discard").tables
    assert store.version() == version

    attempt(count=6, method="gcbp-pcbp", weight_profit=2.0).click("adopt")
    model = store.model()
    assert (len(model.numbers), model.settings.attribute_weights["profit"]) == (6, 2)
    assert len(screen.open("overview").charts["segment_bars"].data[0].x) == 6 + 2
    assert "different models" in screen.open("movement").notices()[0]


def test_a_method_for_categories_is_given_the_categories(own_home):
    screen = Screen(own_home, "data").tab("Try settings")
    screen.widget("count").set_value(3)
    screen.widget("method").set_value("cobweb")
    screen.click("try").wait(screen.app.session_state["trial"])
    assert not screen.notices("error")
    assert (
        len(screen.click("adopt").open("customers").tab("Classify new customers").widget("new_jyfs").options)
        > 1
    )
    assert screen.click("classify").notices("good")


def test_readers_see_the_stored_months_while_a_run_holds_the_store(own_home):
    with Store(own_home).changing():
        during = Screen(own_home).metrics
    assert during["Customers"] == Screen(own_home).metrics["Customers"]


def test_a_job_that_dies_or_is_stopped_says_so():
    dying, sleeping = Job(partial(os._exit, 1)), Job(partial(os.read, 0, 1))
    dying.wait()
    assert sleeping.running
    sleeping.stop()
    assert (dying.problems, sleeping.problems, sleeping.running) == ((DIED,), (STOPPED,), False)


@pytest.mark.parametrize("name", ["../../a.csv", "..\\..\\a.csv", "/tmp/a.csv", "C:\\a.csv"])
def test_an_upload_stays_in_its_own_folder(tmp_path, name):
    with uploads.saved(tmp_path, [File(name)]) as source:
        (file,) = tmp_path.rglob("*.csv")
        assert (file.parent.parent, str(file)) == (tmp_path / "uploads", source)
    assert not list((tmp_path / "uploads").iterdir())


@given(some.text(max_size=12), some.sampled_from(["", ".csv", ".db", "/..", ".csv/"]))
def test_any_name_is_saved_inside_or_refused(tmp_path_factory, stem, ending):
    home = tmp_path_factory.mktemp("names")
    with suppress(UserError), uploads.saved(home, [File(stem + ending)]) as source:
        assert [str(path) for path in home.glob("uploads/*/*")] == [source]
    assert not [path for path in home.rglob("*") if path.is_file()]


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ([File("counter.db")], "cannot be used"),
        ([File("NUL.csv")], "cannot be used"),
        ([File("a.csv"), File("A.CSV")], "Two files"),
        ([File(f"{n}.csv", 2**30) for n in range(5)], "4 GB at a time"),
        ([File(f"{n}.csv") for n in range(501)], "500 files"),
    ],
)
def test_uploads_past_a_limit_are_refused_with_nothing_written(tmp_path, files, words):
    with pytest.raises(UserError, match=words), uploads.saved(tmp_path, files):
        pass
    assert not list(tmp_path.iterdir())


def test_uploads_that_a_killed_server_left_are_swept(tmp_path):
    with uploads.saved(tmp_path, [File("in use.csv")]):
        (tmp_path / "uploads" / "tmpleft").mkdir()
        (tmp_path / "uploads" / "tmpleft" / "left.csv").touch()
        uploads.sweep(tmp_path)
        assert [path.name for path in tmp_path.rglob("*.csv")] == ["in use.csv"]
