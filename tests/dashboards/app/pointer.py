"""What the browser tests do on a page."""

from playwright.sync_api import expect

from support.browser import PATIENCE

expect.set_options(timeout=PATIENCE / 3)


def metric(page, position):
    return page.get_by_test_id("stMetricValue").nth(position)


def downloaded(page, key):
    with page.expect_download() as download:
        page.locator(f".st-key-{key} button").click()
    return download.value
