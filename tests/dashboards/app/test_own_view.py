"""The firm's own view on the pages: seeing it, and setting it up without code."""

import pandas as pd
import pytest

import antseg
from dashboards.app.main import PAGES
from dashboards.app.views.month import TABS
from etl.report import Report
from etl.settings import load_settings
from tests.dashboards.app.accounts import VIEWER, allow
from tests.dashboards.app.screen import Screen

pytestmark = pytest.mark.large


def changed(screen):
    screen.wait(screen.app.session_state["changing"])
    assert not screen.notices("error")
    return screen.run()


@pytest.mark.parametrize("lang", ["zh", "en"])
def test_every_page_under_an_own_filter_shows_no_phone(firms_months, lang):
    screen = Screen(firms_months.home, lang=lang, url={"by_risk": "C3"})
    count = antseg.report(firms_months.home, risk="C3").table.loc[0, "customers"]
    assert f"{count:,}" in screen.metrics.values()
    phones = firms_months.customers(firms_months.runs()[-1], ["phone"])["phone"]
    for page in PAGES:
        screen.open(page)
        for title in TABS.values() if page == "month" else [None]:
            shown = (screen.tab(title(lang)) if title else screen).everything
            assert not screen.notices("error") and not any(phone in shown for phone in phones), page


def test_a_link_to_a_column_that_is_not_there_is_refused(firms_months):
    assert (
        "cannot be filtered by 'phone'"
        in Screen(firms_months.home, url={"by_phone": "1"}).notices("error")[0]
    )


def test_a_list_is_built_saved_downloaded_and_deleted(firms_store, tmp_path):
    rows = firms_store.customers(run := firms_store.runs()[-1])
    screen, key = (
        Screen(firms_store.home, "customers").tab("Your own lists").set(own_list=""),
        f"new_{run.id}",
    )
    screen.set(**{f"field_{key}_0": "assets"}).set(**{f"value_{key}_0_assets": "many"})
    assert "a number is needed" in screen.notices("error")[0]
    screen.set(**{f"value_{key}_0_assets": "10万", f"field_{key}_1": "risk"}).set(
        **{f"value_{key}_1_risk": ["C4", "C5"]}
    )
    wanted = rows[(rows["zczz2"] >= 100_000) & rows["risk"].isin(["C4", "C5"])]
    assert f"Customers who meet these: {len(wanted)}." in screen.text
    changed(screen.set(**{f"list_name_{key}": "=bold"}).click("save_list"))
    assert load_settings(firms_store.home).lists["=bold"].where == [
        ("assets", ">=", 1e5),
        ("risk", "in", ["C4", "C5"]),
    ]
    saved = pd.read_excel(screen.set(own_list="=bold").save("own_list_xlsx", tmp_path), dtype=str)
    assert set(saved["Customer no."]) == set(wanted["khh"]) and set(saved["phone"]) == {"1**"}
    changed(screen.set(**{f"edit_list_{run.id + 1}": True}).click("delete_list"))
    assert "=bold" not in Report(firms_store).own.lists


def test_a_viewer_sees_lists_and_changes_nothing(firms_store):
    allow(firms_store.home, VIEWER)
    screen = Screen(firms_store.home, "customers", user=VIEWER["email"]).tab("Your own lists")
    assert screen.widget("own_list").options == ["<b>idle</b>"]
    assert not {"split", "save_list"} & {
        b.key for s in (screen, screen.open("segments")) for b in s.app.button
    }


def test_tiers_and_a_column_are_declared_on_the_data_page(store):
    screen, key = Screen(store.home, "data").tab("Columns and tiers"), store.runs()[-1].id
    for place, (name, least) in enumerate([("普通", 0.0), ("金卡", 300_000.0)]):
        screen.widget(f"tier_{key}_{place}").set_value(name)
        screen.widget(f"least_{key}_{place}").set_value(least)
    changed(screen.click("save_tiers"))
    assert [row["Tier"] for row in screen.open("month").tab("Tiers").tables[0]][:2] == ["金卡", "普通"]


def test_an_unused_column_is_offered(ready, tmp_path):
    antseg.run(ready(), tmp_path / "home")
    screen = Screen(tmp_path / "home", "data").tab("Columns and tiers")
    assert screen.widget("extra_column").options == ["kind"]
    screen.widget("extra_column").set_value("kind")
    screen.click("add_extra")
    assert "retail" in antseg.run(ready(), tmp_path / "home").groups["kind"]


def test_a_segment_is_split_and_kept(firms_store):
    report = Report(firms_store)
    number = int(report.table.drop(0)["customers"].idxmax())
    screen = Screen(firms_store.home, "segments").set(segment=number).click("split")
    screen.wait(screen.app.session_state[f"split_{number}_{report.run.id}"])
    assert "no real structure" in screen.text and not Report(firms_store).own.splits
    changed(screen.click("keep_split"))
    assert f"{number}.1" in screen.widget("by_subsegment").options


def test_further_attributes_are_tried_and_adopted(firms_store):
    screen = Screen(firms_store.home, "data").tab("Try settings")
    screen.widget("weight_age").set_value(4.0)
    screen.click("try").wait(screen.app.session_state["trial"]).click("adopt")
    assert Report(firms_store).model.further == ["age"]
    assert len(screen.open("segments").set(attribute="age").charts["distribution"].data[0].x) > 2
    assert not screen.open("method").notices("error")
    screen.open("customers").tab("Classify new customers").click("classify")
    assert screen.notices("good")
