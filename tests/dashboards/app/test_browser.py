"""The real server in a real browser."""

import http.client
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from urllib.parse import parse_qs, urlsplit

import openpyxl
import pandas as pd
import pytest
from playwright.sync_api import expect
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import connect

from etl.monthly.run import run_months
from etl.store import Store
from etl.store.edits import edit_segment
from support.browser import PAGES, PATIENCE, go_to, open_page, serving, settle
from tests.dashboards.app.pointer import downloaded, metric

pytestmark = pytest.mark.browser

MARKUP = '<img src="/planted" onerror="window.planted=1"><b>bold</b>![x](/planted) **md** %{x} $x$ :red[r]'
LAX_CONFIG = """
[server]
address = "127.0.0.2"
headless = false
baseUrlPath = "elsewhere"
enableCORS = false
enableXsrfProtection = false
enableAgentApi = true
allowedHosts = ["*"]
maxUploadSize = 1
[browser]
gatherUsageStats = true
[theme]
base = "dark"
"""


def foreign(page, *urls):
    return [url for url in page.requests if not url.startswith((*urls, "blob:", "data:"))]


def test_upload_run_overview_download_in_chinese(browser, golden, tmp_path):
    expected = pd.read_csv(golden / "khxfzl.csv")
    with serving(tmp_path / "新 home") as server, open_page(browser, server.url, "zh-CN") as page:
        page.get_by_role("button", name="导入数据").click()
        page.locator("input[type=file]").set_input_files(sorted((golden / "tables").iterdir()))
        page.get_by_role("button", name="读取").click()
        expect(page.get_by_text("所有的表、列和代码都已识别")).to_be_visible()
        page.locator(".st-key-start button").click()
        expect(page.get_by_text("正在进行")).to_be_visible()

        # The run is the server's: it survives a visit to another page.
        go_to(page, "overview")
        settle(page)
        go_to(page, "data")
        page.get_by_role("button", name="查看总览").click()
        settle(page, "总览")
        expect(metric(page, 1)).to_have_text(str(len(expected) - 1))  # one account has closed
        downloaded(page, "workbook").save_as(tmp_path / "report.xlsx")
        assert not foreign(page, server.url)
        assert "Traceback" not in server.log()
    figures = {
        c for sheet in openpyxl.load_workbook(tmp_path / "report.xlsx") for row in sheet.values for c in row
    }
    assert round(expected["jjgx"].sum(), 2) in figures


@pytest.fixture(scope="module")
def server(tmp_path_factory, book):
    """Data full of markup, served by a user whose own Streamlit settings are as lax as can be."""
    folder = tmp_path_factory.mktemp("lax")
    (folder / ".streamlit").mkdir()
    (folder / ".streamlit" / "config.toml").write_text(LAX_CONFIG)
    store = Store(folder / "home")
    columns = ["khh", "zczz1", "zczz2", "jycs", "jjgx", "cqcs", "cqce", "ndyk"]
    odd = ["plain", MARKUP] * len(book)
    customers = book[columns].assign(khh=book["khh"] + "<b>", khxm=MARKUP, yyb=odd[: len(book)], khjl=MARKUP)
    for period, rows in (("2025-11", customers[5:]), ("2025-12", customers)):
        rows.to_parquet(folder / "khxfzl.parquet", index=False)
        run_months(str(folder / "khxfzl.parquet"), store, period=period)
    edit_segment(store, 1, "en", '<a href="/planted">a</a><b>b</b> %{x}', MARKUP)
    with serving(store.home, cwd=folder, env={"STREAMLIT_BROWSER_GATHER_USAGE_STATS": "true"}) as running:
        yield running


def test_data_stays_text_on_every_page_and_nothing_comes_from_elsewhere(browser, server):
    with open_page(browser, server.url) as page:
        page.get_by_text("Show customers' names").click()
        for name, title in PAGES.items():
            go_to(page, name)
            settle(page, title)
            if name == "customers":
                page.locator("td button").first.click()
                expect(page.get_by_role("dialog")).to_contain_text(MARKUP)
                page.keyboard.press("Escape")
            if name in ("overview", "segments", "movement"):
                expect(page.locator(".main-svg text", has_text='<a href="/planted">').first).to_be_attached()
            if name in ("overview", "segments", "customers", "calls"):
                expect(page.get_by_test_id("stMain")).to_contain_text(MARKUP)
            assert not page.get_by_test_id("stMain").locator("img, a, .katex, .notice.error").count()
        assert page.evaluate("window.planted") is None
        assert not foreign(page, server.url)
        assert not [url for url in page.requests if "planted" in url]


def test_filters_live_in_the_url(browser, server, book):
    with open_page(browser, f"{server.url}/?month=2025-11") as page:
        expect(metric(page, 1)).to_have_text(str(len(book) - 5))
        page.locator(".st-key-branch input").click()
        page.get_by_role("option", name="plain", exact=True).click()
        page.keyboard.press("Escape")
        settle(page, "plain")
        count = str(len(range(6, len(book), 2)))
        expect(metric(page, 1)).to_have_text(count)
        go_to(page, "customers")
        settle(page, "Customers")
        assert parse_qs(urlsplit(page.url).query) == {"month": ["2025-11"], "branch": ["plain"]}
        page.get_by_text("中文").click()
        expect(page.get_by_text(f"共 {count} 位客户")).to_be_visible()
        page.reload()
        expect(page.get_by_text(f"共 {count} 位客户")).to_be_visible()


def test_a_link_shows_the_same_view_in_either_language_or_says_why_not(browser, server):
    with open_page(browser, f"{server.url}/calls?manager=nosuch&month=2025-11") as page:
        expect(page.locator(".notice.error")).to_contain_text("'nosuch' has no customers")
        page.reload()
        expect(page.locator(".notice.error")).to_contain_text("'nosuch' has no customers")
        page.goto(f"{server.url}/calls?month=2019-01&branch=plain")
        expect(page.locator(".notice.error")).to_contain_text("no run for 2019-01")
        page.goto(f"{server.url}/segments?segment=99")
        expect(page.locator(".notice.attention").first).to_contain_text("segment=99")

        page.goto(f"{server.url}/calls")
        page.get_by_role("tab", name="What came of last month's").click()
        expect(page).to_have_url(f"{server.url}/calls?tab=outcomes")
        settle(page)
        page.locator("[class*=st-key-list]").get_by_text("Inactive with assets").click()
        expect(page).to_have_url(f"{server.url}/calls?tab=outcomes&list=inactive")
        with open_page(browser, page.url, "zh-CN") as other:
            expect(other.get_by_role("tab", name="上月名单的结果")).to_have_attribute("aria-selected", "true")
            assert downloaded(other, "outcomes_csv").suggested_filename == "outcomes-2025-12-inactive.csv"


def test_a_download_button_outlives_a_restart(browser, own_home, book):
    with ExitStack() as stack:
        with serving(own_home) as server:
            page = stack.enter_context(open_page(browser, f"{server.url}/customers"))
        with serving(own_home, server.port):
            expect(page.locator('[data-test-connection-state="CONNECTED"]')).to_be_attached()
            expect(page.get_by_role("dialog")).to_have_count(0)
            assert len(pd.read_csv(downloaded(page, "customers_csv").path())) == len(book)


def test_a_click_in_the_matrix_lists_that_flow_and_the_ants_play(browser, server):
    with open_page(browser, f"{server.url}/movement") as page:
        cell = page.locator('button[value="3>3"]')
        cell.click()
        expect(page.get_by_text(f"{cell.inner_text()} customers")).to_be_visible()
        page.set_viewport_size({"width": 390, "height": 800})
        expect(page.locator(".annotation-text", has_text="#").first).to_be_attached()  # a phone's labels
        page.set_viewport_size({"width": 1280, "height": 800})
        expect(page.locator(".annotation-text", has_text="#")).to_have_count(0)
        page.goto(f"{server.url}/method")
        settle(page, "Method")
        last = page.locator(".slider-group > text").text_content()
        page.locator(".updatemenu-button").first.click()
        expect(page.locator(".slider-group > text")).not_to_have_text(last)


def test_a_users_own_streamlit_settings_undo_nothing(browser, server):
    def get(path, **headers):
        with closing(http.client.HTTPConnection("127.0.0.1", server.port)) as connection:
            connection.request("GET", path, headers=headers)
            response = connection.getresponse()
            return response.status, response.getheader("Content-Security-Policy"), response.read()

    assert get("/")[:2] == (200, get("/_stcore/health")[1])
    assert "default-src 'self'" in get("/")[1]
    assert b"switched off" in get("/_stcore/agent/openapi.json")[2]
    assert get("/", Host="other.example.com")[0] == get("/", Origin="http://localhost:1")[0] == 403
    with open_page(browser, server.url) as page:
        assert "_streamlit_xsrf" in [cookie["name"] for cookie in page.context.cookies()]
        expect(page.get_by_test_id("stSidebar")).to_have_css("background-color", "rgb(255, 255, 255)")


def test_ten_viewers_at_once_each_get_their_own_figures_and_no_errors(server, book):
    """Ten tabs would take turns on a small machine; ten sockets really do ask at the same time."""

    def visit(month):
        sent = []
        with connect(f"ws://127.0.0.1:{server.port}/_stcore/stream", max_size=None, proxy=None) as socket:
            for name in PAGES:
                asked = BackMsg(
                    rerun_script={"page_name": name.replace("overview", ""), "query_string": f"month={month}"}
                )
                socket.send(asked.SerializeToString())
                while not (reply := ForwardMsg.FromString(socket.recv(PATIENCE / 1000))).HasField(
                    "script_finished"
                ):
                    sent.append(str(reply.delta))
        return "".join(sent)

    counts = {"2025-11": len(book) - 5, "2025-12": len(book)}
    months = [*counts] * 5
    with ThreadPoolExecutor(len(months)) as viewers:
        for month, sent in zip(months, viewers.map(visit, months), strict=True):
            assert f'"{counts[month]} customers"' in sent
            assert all(f"<h1>{title}</h1>" in sent for title in PAGES.values())
            assert "notice error" not in sent
    assert "Traceback" not in server.log()
