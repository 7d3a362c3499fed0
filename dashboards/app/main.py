"""The entry point of every rerun: language, sign-in, the sidebar, and then the page."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import streamlit as st
from markupsafe import Markup

from dashboards.app import parts
from dashboards.app.language import choose_language, say, tr
from dashboards.app.signin import Visitor, admit, sign_out_button
from dashboards.app.site import Site
from dashboards.app.state import View, choose_view, open_store
from dashboards.app.views import calls, customers, data, method, movement, overview, segments
from segmentation.text import Text, UserError

ASSETS = Path(__file__).with_name("assets")

PAGES: dict[str, tuple[Text, str, Callable[[View], None]]] = {
    "overview": (Text("总览", "Overview"), "space_dashboard", overview.show),
    "segments": (Text("客群", "Segments"), "workspaces", segments.show),
    "movement": (Text("流动", "Movement"), "swap_horiz", movement.show),
    "customers": (Text("客户", "Customers"), "person_search", customers.show),
    "calls": (Text("回访名单", "Call lists"), "call", calls.show),
    "data": (Text("数据", "Data"), "database", data.show),
    "method": (Text("方法", "Method"), "science", method.show),
}
WHOLE_BOOK_PAGES = ("data", "method")  # no filter applies to these, so they are closed to a branch's viewer
CLOSED = Text(
    "这一页针对全部客户，而您的权限限于一个营业部。",
    "This page is about the whole book, and your access is limited to one branch.",
)


def main(site: Site) -> None:
    st.set_page_config("antseg", str(ASSETS / "icon.svg"), layout="wide", initial_sidebar_state=256)
    st.logo(ASSETS / "logo.svg", icon_image=ASSETS / "icon.svg", size="large")
    filters, footer = st.sidebar.container(), st.sidebar.container()
    with footer:
        choose_language(site.lang)
    parts.apply_style(ASSETS / "style.css")
    visitor = admit(site)
    if visitor is None:
        st.navigation(
            [st.Page(lambda: None, title="antseg", url_path=path) for path in PAGES], position="hidden"
        )
        return
    if visitor.email:
        with footer:
            _account(visitor)

    store = open_store(site.home)
    view: View | None = None

    def closed(path: str) -> bool:
        return visitor.rights.branch is not None and path in WHOLE_BOOK_PAGES

    def draw(path: str) -> None:
        if closed(path):
            parts.empty_state(PAGES[path][0], CLOSED)
        elif view is None and path == "data" and visitor.is_analyst:
            data.first_run(store)
        elif view is None:
            _no_runs(pages["data"] if visitor.is_analyst else None)
        elif view.is_empty and path not in WHOLE_BOOK_PAGES:
            parts.heading(PAGES[path][0], view.scope)
            parts.nobody_here()
        else:
            PAGES[path][2](view)

    pages = {
        path: st.Page(
            partial(draw, path),
            title=say(title),
            icon=f":material/{icon}:",
            url_path=path,
            visibility="hidden" if closed(path) else "visible",
        )
        for path, (title, icon, _) in PAGES.items()
    }
    st.session_state["pages"] = pages  # for links from one page to another
    page = st.navigation(list(pages.values()), expanded=True)
    st.set_page_config(f"{page.title} · antseg")
    try:
        with filters:  # outside any page, so that the filters and their URL stay from page to page
            view = choose_view(store, visitor)
        page.run()
    except UserError as error:
        parts.notice(*error.problems, tone="error")


def unexpected(error: Exception) -> bool:
    """Shown instead of a traceback, which goes to the server's log."""
    parts.notice(
        Text(
            "这个页面出了意外的错误，已保存的数据不受影响。请刷新重试；详情见启动看板的窗口。",
            "This page met an unexpected error; stored data is unharmed. Reload to try again. "
            "The window that started the dashboard has the details.",
        ),
        tone="error",
    )
    return True


def _account(visitor: Visitor) -> None:
    role = tr("分析员", "Analyst") if visitor.is_analyst else tr("只读", "Viewer")
    scope = f" · {visitor.rights.branch}" if visitor.rights.branch else ""
    st.html(Markup('<p class="note">{}<br>{}{}</p>').format(visitor.email, role, scope))
    sign_out_button()


def _no_runs(data_page: st.Page | None) -> None:
    title = Text("还没有客户细分结果", "No segments yet")
    if data_page is None:
        parts.empty_state(
            title, Text("分析员完成第一次运行后即可查看。", "They appear after an analyst's first run.")
        )
        return
    words = Text(
        "上传柜台系统导出的表，或选择已配置的数据源，即可得到第一个月的客群。"
        "想先看看效果，可在命令行执行 antseg demo。",
        "Upload the counter system's tables, or pick a configured source, to get your first segments. "
        "To look around first, run antseg demo in a terminal.",
    )
    with parts.empty_state(title, words):
        if st.button(tr("导入数据", "Bring in data"), type="primary", icon=":material/upload:", key="begin"):
            st.switch_page(data_page)
