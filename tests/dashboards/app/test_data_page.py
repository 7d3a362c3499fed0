"""The month's work: uploading, mapping, running, reconciling, and trying other settings."""

import io
import os
import re
from contextlib import suppress
from functools import partial

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as some

from dashboards.app import runs, uploads
from dashboards.app.access import activity
from dashboards.app.jobs import DIED, STOPPED, Job
from dashboards.app.views.mapping import without_date
from etl.report import Report
from etl.settings import load_settings, update_settings
from etl.store import Store
from segmentation.text import UserError
from tests.dashboards.app.accounts import ANALYST, COLLEAGUE, allow
from tests.dashboards.app.screen import Screen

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


def test_a_firms_own_names_and_codes_are_asked_for_saved_and_used(golden, tmp_path):
    files = {path.name: path.read_bytes() for path in (golden / "tables").iterdir() if path.name != "hl.csv"}
    files["fees_2004.csv"] = files.pop("khqsfy2004.csv")
    files["zjbd2004.csv"] = files["zjbd2004.csv"].replace(b"fsje", b"money")
    files["zydm.csv"] = files["zydm.csv"].replace("银行转存".encode(), b"house wording")
    screen = upload(Screen(tmp_path, "data"), files)
    assert screen.notices("attention") == ["Still to settle: 4. antseg will not guess."]
    assert "start" not in [button.key for button in screen.app.button]

    screen.widget("table_khqsfy_None").set_value("fees")
    screen.widget("column_zjbd_fsje_None").set_value("money")
    screen.widget("rate_HKD_None").set_value("1.06")
    screen.widget("rate_USD_None").set_value("eight")
    assert "rates.USD" in screen.click("save_mapping").notices("error")[0]
    screen.widget("rate_USD_None").set_value("8.28")
    inspected(screen.click("save_mapping"))
    assert re.search("house wording.*885,500.00", screen.text)
    screen.widget("code_Summary codes_101_None").set_value("deposit")
    inspected(screen.click("save_mapping"))
    assert load_settings(tmp_path).summaries == {"101": "deposit"}

    expected = pd.read_csv(golden / "khxfzl.csv", dtype={"khh": str})
    assert f"{len(expected)} customers" in run(screen).notices("good")[0]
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
    assert (len(trial), len(current)) == (3 + 1, 5 + 1)
    assert sum(screen.charts["trial_flows"].data[0].link.value) == len(book)
    assert re.search(r"Method: .*IGKA.*\. Segments: 3\. Weights: all 1", screen.text)
    assert not screen.click("discard").tables
    assert store.version() == version

    attempt(count=6, method="gcbp-pcbp", weight_profit=2.0).click("adopt")
    model = store.model()
    assert (len(model.numbers), model.settings.attribute_weights["profit"]) == (6, 2)
    assert len(screen.open("overview").charts["segment_bars"].data[0].x) == 6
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


def test_readers_see_the_stored_months_while_a_run_holds_the_store(own_home, book):
    with Store(own_home).changing():
        assert Screen(own_home).metrics["Customers"] == f"{len(book):,}"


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


@pytest.mark.parametrize(
    ("name", "stem"),
    [
        ("fund_log_2025-03.csv", "fund_log"),
        ("2025/流水2025年3月.xls", "流水"),
        ("book.xlsx [fees 2025]", "fees"),
        ("T_FEE202503", "T_FEE"),
    ],
)
def test_a_tables_name_loses_its_date(name, stem):
    assert without_date(name) == stem
