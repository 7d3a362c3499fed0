"""The dashboard's pages, timed in a browser at 10,000 and at 1,000,000 customers.

python -m benchmarks.dashboard pages --work DIR      each page and filter, at both sizes in turn
python -m benchmarks.dashboard viewers --work DIR    ten viewers at once, at the larger size
python -m benchmarks.dashboard upload --work DIR     a later month through the Data page, at 300,000

DIR is that of benchmarks.month, whose ledgers and homes are shared.
"""

import argparse
import shutil
import statistics
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from itertools import product
from pathlib import Path

import psutil
from playwright.sync_api import Browser, Page

from benchmarks.month import BEFORE, EXTRAS, LAST, Desk, antseg, timed
from benchmarks.timing import print_table
from etl.report import Report
from etl.store import Store
from support.browser import PAGES, chromium, go_to, open_page, serving, settle

OWN_VIEW = {
    "extra": EXTRAS,
    "tiers": {"basic": 0, "silver": 50_000, "gold": 500_000},
    "lists": {"older": {"where": [["age", ">=", 70], ["assets", ">=", 50_000]], "calls": True}},
}
SIZES = (10_000, 1_000_000)
VIEWERS = 10

# From the last press of the mouse to the last change of the page, charts included.
STOPWATCH = """
window.pressed = 0
addEventListener("pointerdown", () => { window.pressed = performance.now() }, true)
new MutationObserver((changes) => {
    if (changes.some((change) => change.target.closest?.('[data-testid="stMainBlockContainer"]')))
        requestAnimationFrame(() => { window.painted = performance.now() })
}).observe(document, { subtree: true, childList: true, attributes: true })
"""


def home_of(work: Path, customers: int) -> Path:
    """November and December from ledgers, with ten extra columns, tiers and a list."""
    desk = Desk(work, customers)
    home = desk.declaring("dashboard", OWN_VIEW)
    if LAST not in Store(home).months():
        timed(
            antseg(
                "run", desk.with_crm("crm", desk.ledgers()), "--home", home, "--period", f"{BEFORE}..{LAST}"
            )
        )
    return home


def choose(page: Page, key: str, option: str) -> None:
    page.locator(f".st-key-{key} input").click()
    page.locator(f".st-key-{key} input").fill(option)
    page.get_by_role("option", name=option, exact=True).click()


def seconds(page: Page, action: Callable[[], None], heading: str) -> float:
    action()
    settle(page, heading)
    page.wait_for_function("() => performance.now() - window.painted > 350")
    assert not page.locator(".notice.error").count(), page.locator(".notice.error").all_inner_texts()
    return page.evaluate("window.painted - window.pressed") / 1000


def steps(page: Page, name: str) -> Iterator[tuple[str, float]]:
    yield "open", seconds(page, partial(go_to, page, name), PAGES[name])
    if name in ("data", "method"):
        return
    page.get_by_text("More filters").click()
    for step, key, value in (
        ("98% filter", "customer_type", "个人"),
        ("extra column", "by_risk", "risk1"),
        ("one branch", "branch", "沈阳营业部"),
        ("month", "month", BEFORE),
    ):
        yield step, seconds(page, partial(choose, page, key, value), value)
        page.keyboard.press("Escape")


def pages(browser: Browser, work: Path, names: list[str], rounds: int) -> None:
    times = defaultdict(list)
    # A fresh server for each page, and one at a time: none finds another's results or shares its cores.
    for size, name in product(SIZES * rounds, names):
        start = "method" if name == "data" else "data?tab=runs"
        with (
            serving(home_of(work, size)) as server,
            open_page(browser, f"{server.url}/{start}", script=STOPWATCH) as page,
        ):
            while psutil.Process(server.process.pid).cpu_percent(0.5) > 10:  # what it prepares at its start
                pass
            for step, taken in steps(page, name):
                times[name, step, size].append(taken)
    rows = []
    for name, step in dict.fromkeys(key[:2] for key in times):
        small, large = (statistics.median(times[name, step, size]) for size in SIZES)
        rows.append([PAGES[name], step, f"{small:.2f} s", f"{large:.2f} s", f"{large / small:.1f}"])
    print_table(["Page", "Step", *(f"{size:,}" for size in SIZES), "Ratio"], rows)


def upload(browser: Browser, work: Path) -> None:
    """From choosing the files to being able to run, and from there to the stored month."""
    desk = Desk(work, 300_000)
    shutil.rmtree(desk.home, ignore_errors=True)
    shutil.copytree(desk.stored("november", desk.ledgers()), desk.home)
    with serving(desk.home) as server, open_page(browser, f"{server.url}/data") as page:
        start = time.perf_counter()
        page.locator("input[type=file]").set_input_files(sorted(desk.december().iterdir()))
        page.locator(".st-key-read_files button:enabled").click()
        page.locator(".st-key-start button:enabled").wait_for()
        ready = time.perf_counter()
        page.locator(".st-key-start button").click()
        while LAST not in Store(desk.home).months():
            page.wait_for_timeout(100)
        print_table(
            ["Upload and inspection", "Run"],
            [[f"{ready - start:.1f} s", f"{time.perf_counter() - ready:.1f} s"]],
        )


def viewers(browser: Browser, work: Path) -> None:
    """All click at once, each in a branch of their own, so that none is served from another's results."""
    home = home_of(work, SIZES[-1])
    with serving(home) as server, ExitStack() as stack:
        branches = Report(Store(home)).choices("yyb")[:VIEWERS]
        tabs = [stack.enter_context(open_page(browser, f"{server.url}/?branch={name}")) for name in branches]
        rows = []
        for name in [*list(PAGES)[1:], "overview"]:
            start = time.perf_counter()
            for page in tabs:
                go_to(page, name)
            for page in tabs:
                settle(page, PAGES[name])
            errors = sum(page.locator(".notice.error").count() for page in tabs)
            rows.append([PAGES[name], f"{time.perf_counter() - start:.1f} s", errors])
        print_table(["Page", "Until all ten have it", "Errors"], rows)
        memory = psutil.Process(server.process.pid).memory_info().rss / 1e9
        print(f"Server: {memory:.1f} GB; {server.log().count('Traceback')} tracebacks in its log")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("case", choices=["pages", "viewers", "upload"])
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--page", action="append", choices=list(PAGES), help="Default: all.")
    parser.add_argument("--rounds", type=int, default=1)
    options = parser.parse_args()
    with chromium() as browser:
        if options.case == "pages":
            pages(browser, options.work.resolve(), options.page or list(PAGES), options.rounds)
        else:
            {"viewers": viewers, "upload": upload}[options.case](browser, options.work.resolve())


if __name__ == "__main__":
    main()
