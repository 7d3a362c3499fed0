"""Several people at one dashboard, behind nginx with HTTPS, signing in at oidc-provider-mock."""

import shutil
from contextlib import contextmanager
from types import SimpleNamespace

import pandas as pd
import pytest
from playwright.sync_api import expect

from dashboards.app.access import activity
from etl.report import Report
from etl.store import Store
from support.browser import open_page, serving, settle
from support.servers import free_port
from support.sign_in import nginx, program, provider
from tests.dashboards.app.accounts import ANALYST, CLIENT_SECRET, COLLEAGUE, VIEWER, allow, write_secrets
from tests.dashboards.app.pointer import downloaded

pytestmark = [pytest.mark.browser, pytest.mark.server]

COLUMNS = ["khh", "zczz1", "zczz2", "jycs", "jjgx", "cqcs", "cqce", "ndyk"]
# Without the page's own look at its rights, only the server stands between a stale page and the data.
NO_TIMERS = "window.setInterval = () => 0"


@pytest.fixture(scope="module")
def running(home, tmp_path_factory, missing):
    for name in ("nginx", "oidc-provider-mock"):
        if not program(name):
            missing(f"{name} is not installed")
    home = shutil.copytree(home, tmp_path_factory.mktemp("shared") / "home")
    with provider() as issuer:
        port = free_port()
        url = f"https://127.0.0.1:{port}"
        allow(home, ANALYST)
        write_secrets(home, url, issuer)
        with serving(home) as server, nginx(port, server.port):
            yield SimpleNamespace(home=home, url=url, issuer=issuer, log=server.log)


@pytest.fixture
def site(running):
    allow(running.home, ANALYST, COLLEAGUE, VIEWER)
    write_secrets(running.home, running.url, running.issuer)
    yield running
    assert "Traceback" not in running.log()
    assert CLIENT_SECRET not in running.log()


def door(page):
    return page.get_by_role("link", name="Sign in")


def sign_in(page, user):
    door(page).click()
    page.get_by_placeholder("sub").fill(user["email"])
    page.get_by_role("button", name="Authorize", exact=True).click()
    expect(page.get_by_role("button", name="Sign out")).to_be_in_viewport(ratio=1)
    settle(page)


@contextmanager
def signed_in(browser, url, user, script=""):
    with open_page(browser, url, script=script) as page:
        sign_in(page, user)
        yield page


def refusal(page):
    page.locator(".st-key-customers_csv button").click()
    return page.locator(".st-key-customers_csv [role=alert]")


def test_sign_in_keeps_the_link_and_says_why_it_failed(browser, site):
    link = f"{site.url}/segments?month=2025-11&segment=3"
    with open_page(browser, link) as page:
        door(page).click()
        page.get_by_role("button", name="Deny").click()
        expect(page.get_by_role("alert")).to_contain_text("cancelled")
        write_secrets(site.home, site.url, f"{site.issuer}/nowhere")
        door(page).click()
        expect(page.get_by_role("alert")).to_contain_text("out of reach")
        write_secrets(site.home, site.url, site.issuer)
        sign_in(page, VIEWER)
        expect(page).to_have_url(link)
        expect(page.locator(".st-key-card-identity .segment i")).to_have_text("3")
        cookies = page.context.cookies(site.url)
        assert len(cookies) > 1
        assert all(cookie["secure"] for cookie in cookies)


def test_a_page_left_open_downloads_only_what_its_reader_may_now_see(browser, site, book):
    def listed():
        rows = pd.read_csv(downloaded(page, "customers_csv").path())
        return set(rows["Branch"]), rows["Name"].str.startswith("Zsecret").all()

    branch = book["yyb"].iloc[0]
    with signed_in(browser, f"{site.url}/customers", VIEWER, NO_TIMERS) as page:
        page.get_by_text("Show customers' names").click()
        expect(page.locator("table")).to_contain_text("Zsecret")
        settle(page)
        assert listed() == (set(book["yyb"]), True)
        allow(site.home, VIEWER | {"branch": branch, "names": False})
        assert listed() == ({branch}, False)
        allow(site.home, ANALYST)
        expect(refusal(page)).to_contain_text("not on the list")
        assert not [url for url in page.requests if "/media/" in url and "/static/" not in url]


def test_signing_out_ends_it_in_other_tabs_and_for_saved_cookies(browser, site):
    with signed_in(browser, site.url, ANALYST, NO_TIMERS) as first:
        second, saved = first.context.new_page(), first.context.cookies()
        second.goto(f"{site.url}/customers")
        settle(second, "Customers")
        first.get_by_role("button", name="Sign out").click()
        first.get_by_role("button", name="End session").click()
        expect(door(first)).to_be_visible()

        first.context.add_cookies(saved)
        expect(refusal(second)).to_contain_text("Sign in")
        second.get_by_text("Show customers' names").click()
        expect(door(second)).to_be_visible()
        assert "Zsecret" not in second.content()
        first.reload()
        expect(door(first)).to_be_visible()
    assert activity.entries(site.home, "en", 2)["Action"].tolist() == ["Signed out", "Signed in"]


def test_two_analysts_lose_nothing_to_each_other(browser, site, book):
    def prepare(page, month):
        file = {"name": "k.csv", "mimeType": "text/csv", "buffer": book[COLUMNS].to_csv(index=False).encode()}
        page.locator("input[type=file]").set_input_files(file)
        page.get_by_role("button", name="Read them").click()
        page.get_by_label("Which month is it for?").fill(month)
        expect(page.locator(".st-key-start button")).to_be_enabled()

    with (
        signed_in(browser, f"{site.url}/data", ANALYST) as one,
        signed_in(browser, f"{site.url}/data", COLLEAGUE) as other,
    ):
        editor = other.context.new_page()
        editor.goto(f"{site.url}/segments")
        editor.get_by_text("Edit name and strategy").click()
        editor.get_by_label("Strategy", exact=True).fill("Lunch each quarter")
        prepare(one, "2026-01")
        prepare(other, "2026-02")
        assert not list((site.home / "uploads").iterdir())

        one.locator(".st-key-start button").click()
        expect(one.get_by_text("2026-01 is stored")).to_be_visible()
        editor.get_by_role("button", name="Save").click()
        expect(editor.locator(".strategy-line")).to_contain_text("Lunch each quarter")
        assert Report(Store(site.home)).segments[1].strategy.en == "Lunch each quarter"

        other.locator(".st-key-start button").click()
        expect(other.get_by_text("2026-02 is stored")).to_be_visible()
        assert not list((site.home / "uploads").iterdir())

        # A new secret clears an open page, with no click.
        write_secrets(site.home, site.url, site.issuer)
        expect(door(one)).to_be_visible()
