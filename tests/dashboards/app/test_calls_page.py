import pandas as pd
import pytest

from dashboards.app.views.calls import SECTIONS
from etl.report import Report
from tests.dashboards.app.accounts import VIEWER, allow
from tests.dashboards.app.screen import Screen

pytestmark = pytest.mark.large


@pytest.mark.parametrize("lang", ["zh", "en"])
def test_the_backtest_and_the_results_are_shown(quarter, lang):
    screen = Screen(quarter.home, "calls", lang).tab(SECTIONS["backtest"](lang))
    catch = Report(quarter).backtest.months[-1].catches["model"]
    assert list(screen.tables[0][0].values())[2:4] == [f"{catch.listed}", f"{catch.left:.0f}"]
    assert "holdout_share" in screen.tab(SECTIONS["results"](lang)).text


def test_a_call_is_recorded_and_its_note_stays_text(store, tmp_path):
    khh, note = Report(store).calls()["khh"].iloc[0], "=1+1 <b>soon</b> **now**"
    screen = Screen(store.home, "calls").tab("Record calls")
    for day in ("never", "2025-12-31"):
        assert store.contacts().empty
        for field, value in {"khh": khh, "note": note, "day": day}.items():
            screen.widget(f"contact_{field}_0").set_value(value)
        screen.click("save_contact")
        assert any("Call date: 'never' is not a date" in notice for notice in screen.notices()) == (
            day == "never"
        )
    assert (
        screen.tables[0][0].items() >= {"Customer no.": khh, "Recorded": "Reached", "Call note": note}.items()
    )
    assert pd.read_excel(screen.save("contacts_xlsx", tmp_path))["Call note"].item() == note
    assert screen.tab("This month's lists").tables[0][0]["Recorded"] == "Reached"


@pytest.mark.parametrize("may", [False, True])
def test_a_viewer_records_calls_only_if_allowed(store, may):
    allow(store.home, VIEWER | {"calls": may})
    screen = Screen(store.home, "calls", user=VIEWER["email"]).tab("Record calls")
    assert any(button.key == "save_contact" for button in screen.app.button) == may


def test_filled_in_sheets_are_imported_whole_or_not_at_all(store):
    first, second = Report(store).calls()["khh"].iloc[:2]
    screen = Screen(store.home, "calls").tab("Record calls")
    for result, stored in (("perhaps", 0), ("No answer", 2)):
        sheet = f"Customer no.,Call result\n{first},Reached\n{second},{result}\n"
        screen.app.file_uploader[0].set_value([("calls.csv", sheet.encode(), "text/csv")])
        screen.run().click("import_contacts")
        assert len(store.contacts()) == stored
        assert any('row 3, column Call result: "perhaps"' in notice for notice in screen.notices()) != bool(
            stored
        )
