"""A vendor's export, from a zip to a stored month, with nothing but the page."""

import shutil

import pytest
from playwright.sync_api import expect

from etl.monthly.preview import preview
from etl.simulation import simulate_branch
from etl.store import Store
from support.browser import PATIENCE, open_page, serving, settle
from tests import hundsun
from tests.etl.ledger.branches import MONEY

pytestmark = pytest.mark.browser


def choose(page, field, words):
    field.get_by_role("combobox").click()
    page.keyboard.type(words)
    page.get_by_role("option").filter(has_text=words).first.click()
    page.locator(".subheading").first.click()  # a list of several choices stays open


def line(page, name):
    return page.get_by_test_id("stHorizontalBlock").filter(has=page.locator(f"p.words > b:text-is('{name}')"))


def save(page, then):
    page.get_by_role("button", name="Save and check again").click()
    expect(page.get_by_text(then).first).to_be_visible(timeout=PATIENCE)
    settle(page)


def test_a_zip_under_hundsuns_names_gives_the_same_figures(browser, tmp_path):
    ours, home = tmp_path / "ours", tmp_path / "home"
    simulate_branch(str(ours), customers=300, months=3)
    packed = shutil.make_archive(tmp_path / "导出", "zip", hundsun.as_hundsun(ours, tmp_path / "theirs"))
    with serving(home) as server, open_page(browser, f"{server.url}/data") as page:
        page.locator("input[type=file]").set_input_files(packed)
        page.get_by_role("button", name="Read them").click()
        expect(page.get_by_text("Still to settle: 8")).to_be_visible(timeout=PATIENCE)
        settle(page)
        for table, name in hundsun.NAMES.items():
            choose(page, line(page, f"lists/{name}" if table in ("khjbzl", "hl") else name), f"{table} ·")
        save(page, "Summary codes")

        choose(page, page.get_by_test_id("stSelectbox").filter(has_text="hl ·"), hundsun.OWN_COLUMNS["hl"])
        for header, column in hundsun.OWN_HEADERS.items():
            choose(page, line(page, header), f"{column} ·")
        for code in page.locator("p.words > b").all_inner_texts():
            if code.isdigit():
                choose(page, line(page, code), "Deposit (" if code in hundsun.OWN_CLASSES else "Other (")
        save(page, "Every table, column and code is recognised")

        page.locator(".st-key-start button").click()
        expected = preview(ours, tmp_path / "no home").customers
        expect(page.get_by_text(f"commission ¥{expected['jjgx'].sum():,.2f}")).to_be_visible(timeout=PATIENCE)
        assert "Traceback" not in server.log()
    columns, store = [*MONEY, "jycs", "cqcs", "mdr", "closed"], Store(home)
    assert store.customers(store.runs()[0])[columns].equals(expected[columns])
