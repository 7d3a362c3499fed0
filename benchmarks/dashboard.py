"""The dashboard's pages, timed in a browser at 10,000 and at 1,000,000 customers over twelve months.

python -m benchmarks.dashboard --data DIR build      stores the simulated months in DIR, once
python -m benchmarks.dashboard --data DIR pages      each page and filter, at both sizes in turn
python -m benchmarks.dashboard --data DIR viewers    ten viewers at once, at the larger size
"""

import argparse
import statistics
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
from playwright.sync_api import Browser, Page

from benchmarks.timing import print_table
from support.browser import PAGES, chromium, go_to, open_page, serving, settle

MONTHS = [f"2025-{month:02}" for month in range(1, 13)]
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


def simulated_months(count: int) -> Iterator[pd.DataFrame]:
    """khxfzl for each of MONTHS: long-tailed, with customers who drift, join and leave.

    There is a branch for every 5,000 customers and an account manager for every 500.
    """
    random = np.random.default_rng(0)
    everyone = round(count * 1.06)
    manager = random.integers(count // 500, size=everyone)
    fixed = pd.DataFrame(
        {
            "khh": pd.Series(np.arange(everyone) + 1).astype(str).str.zfill(10),
            "khxm": random.choice([f"客户{n}" for n in range(5000)], everyone),
            "yyb": np.array([f"B{n:03}" for n in range(count // 5000)])[manager // 10],
            "khjl": np.array([f"M{n:04}" for n in range(count // 500)])[manager],
            "khzl": random.choice(["个人", "机构"], everyone, p=[0.98, 0.02]),
            "jyfs": random.choice(["手机", "网上", "电话", "柜台"], everyone, p=[0.6, 0.3, 0.07, 0.03]),
        }
    )
    wealth, keenness, flow, luck = random.standard_normal((4, everyone))
    turn = random.integers(-100, 100, everyone)  # in this month a customer joins, or with a minus leaves
    for month in range(len(MONTHS)):
        for trait in (wealth, keenness, flow, luck):
            trait += 0.1 * random.standard_normal(everyone)
        opening = np.exp(9.5 + 1.8 * wealth).round(2)
        trades = np.floor(np.exp(2.5 + 1.6 * keenness + 0.5 * wealth)).astype(int)
        deposits, profit = ((opening * 0.4 * np.tanh(trait / 2)).round(2) for trait in (flow, luck))
        figures = {
            "zczz1": opening,
            "zczz2": (opening + deposits + profit).round(2),
            "jycs": trades,
            "jjgx": (trades * (5 + opening * 2e-5)).round(2),
            "cqcs": np.ceil(np.sqrt(trades) * np.abs(flow)).astype(int) + 1,
            "cqce": deposits,
            "ndyk": profit,
        }
        here = (np.abs(turn) >= len(MONTHS)) | np.where(turn >= 0, month >= turn, month < -turn)
        yield fixed.assign(**figures)[here]


def build(data: Path) -> None:
    from etl.monthly.run import run_months
    from etl.store import Store

    for size in SIZES:
        store = Store(data / str(size))
        with tempfile.TemporaryDirectory() as folder:
            for month, customers in zip(MONTHS, simulated_months(size), strict=True):
                if month not in store.months():
                    customers.to_parquet(file := Path(folder, "khxfzl.parquet"), index=False)
                    run_months(str(file), store, period=month)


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


def steps(page: Page, name: str, month: str) -> Iterator[tuple[str, float]]:
    """No step repeats an earlier one, so only what the server prepares at its start is at hand."""
    choose(page, "month", month)
    settle(page, month)
    yield "open", seconds(page, partial(go_to, page, name), PAGES[name])
    if name not in ("data", "method"):
        for step, key, value in (("98% filter", "customer_type", "个人"), ("one branch", "branch", "B001")):
            yield step, seconds(page, partial(choose, page, key, value), value)
            page.keyboard.press("Escape")
        for key in ("customer_type", "branch"):
            page.locator(f".st-key-{key}").get_by_role("button", name="Clear").click()
            page.keyboard.press("Escape")
        earlier = MONTHS[MONTHS.index(month) - 5]
        yield "month", seconds(page, partial(choose, page, "month", earlier), earlier)


def pages(browser: Browser, data: Path, names: list[str], rounds: int) -> None:
    times = defaultdict(list)
    # A fresh server each time, and one at a time: none finds another's results or shares its cores.
    for size in SIZES * rounds:
        with serving(data / str(size)) as server, open_page(browser, server.url, script=STOPWATCH) as page:
            times["overview", "first visit", size].append(seconds(page, lambda: None, ""))
            for name in names:
                go_to(page, "method" if name == "data" else "data")
                settle(page, "whole book")
                for step, taken in steps(page, name, MONTHS[-1 - list(PAGES).index(name) % 5]):
                    times[name, step, size].append(taken)
    rows = []
    for name, step in dict.fromkeys(key[:2] for key in times):
        small, large = (statistics.median(times[name, step, size]) for size in SIZES)
        rows.append([PAGES[name], step, f"{small:.2f} s", f"{large:.2f} s", f"{large / small:.1f}"])
    print_table(["Page", "Step", *(f"{size:,}" for size in SIZES), "Ratio"], rows)


def viewers(browser: Browser, data: Path) -> None:
    """All click at once, each in a branch of their own, so that none is served from another's results."""
    with serving(data / str(SIZES[-1])) as server, ExitStack() as stack:
        tabs = [
            stack.enter_context(open_page(browser, f"{server.url}/?branch=B{n:03}")) for n in range(VIEWERS)
        ]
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
    parser.add_argument("case", choices=["build", "pages", "viewers"])
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--page", action="append", choices=list(PAGES), help="Default: all.")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    if options.case == "build":
        build(options.data)
        return
    with chromium() as browser:
        if options.case == "pages":
            pages(browser, options.data, options.page or list(PAGES), options.rounds)
        else:
            viewers(browser, options.data)


if __name__ == "__main__":
    main()
