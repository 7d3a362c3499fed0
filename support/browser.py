"""A real dashboard on loopback, and Chromium to look at it. The benchmark uses these too."""

import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from playwright.sync_api import sync_playwright

from support.servers import free_port

PAGES = {
    "overview": "Overview",
    "month": "This month",
    "segments": "Segments",
    "movement": "Movement",
    "customers": "Customers",
    "calls": "Call lists",
    "data": "Data",
    "method": "Method",
}
PATIENCE = 180_000  # milliseconds: a first run compiles the kernels
# A sign-in provider's own pages may ask for styles from the internet.
LOOPBACK_ONLY = [
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
]

SETTLED = """(words) => {
    const all = (selector) => [...document.querySelectorAll(selector)]
    return all(".heading, .empty, .notice.error").some((heading) => heading.textContent.includes(words))
        && all('[data-test-script-state="notRunning"]').length
        && !all('[data-testid="stSkeleton"], [data-stale="true"]').length
        && all('[data-testid="stPlotlyChart"]').every((chart) => chart.querySelector(".main-svg"))
}"""


@dataclass
class Server:
    url: str
    port: int
    process: subprocess.Popen
    errors: Path

    def log(self):
        return self.errors.read_text(encoding="utf-8", errors="replace")


@contextmanager
def serving(home, port=None, cwd=None, env=None):
    port = port or free_port()
    command = [sys.executable, "-c", "from antseg.cli import main; main()", "dashboard", "--no-browser"]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        errors = Path(folder, "log")
        with (
            errors.open("wb") as log,
            subprocess.Popen(
                [*command, "--home", str(home), "--port", str(port)],
                stdout=subprocess.PIPE,
                stderr=log,
                cwd=cwd,
                env=os.environ | (env or {}),
            ) as process,
        ):
            server = Server(f"http://127.0.0.1:{port}", port, process, errors)
            try:
                assert b"http" in process.stdout.readline(), server.log()
                yield server
            finally:
                process.kill()


def chromium_path():
    return next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium_path(), args=LOOPBACK_ONLY)


@contextmanager
def open_page(browser, url, locale="en-US", script=""):
    """A tab in a browser profile of its own, with `requests` listing every address that it asks for."""
    viewport = {"width": 1280, "height": 800}
    # The tests' certificates are their own.
    with browser.new_context(locale=locale, viewport=viewport, ignore_https_errors=True) as context:
        context.set_default_timeout(PATIENCE)
        context.add_init_script(script)
        page = context.new_page()
        page.requests = []
        page.on("request", lambda request: page.requests.append(request.url))
        page.goto(url)
        settle(page)
        yield page


def settle(page, heading=""):
    page.wait_for_function(SETTLED, arg=heading, polling=50)


def go_to(page, name):
    page.get_by_test_id("stSidebarNavLink").nth(list(PAGES).index(name)).click()
