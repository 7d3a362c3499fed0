"""The entry point of every rerun: language, sign-in, the sidebar, and then the page."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import streamlit as st

from dashboards.app import link, parts, runs, signin, width
from dashboards.app.access.visitors import Visitor, mistakes
from dashboards.app.language import choose_language, say, tr
from dashboards.app.site import Site
from dashboards.app.state import View, choose_view, open_store
from dashboards.app.views import calls, customers, data, method, month, movement, overview, segments
from segmentation.text import Text, UserError

ASSETS = Path(__file__).with_name("assets")

PAGES: dict[str, tuple[Text, str, Callable[[View], None]]] = {
    "overview": (Text("总览", "Overview"), "space_dashboard", overview.show),
    "month": (month.TITLE, "calendar_month", month.show),
    "segments": (Text("客群", "Segments"), "workspaces", segments.show),
    "movement": (Text("客群迁移", "Movement"), "swap_horiz", movement.show),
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
UNMET = Text(
    "链接中的 {choices} 在这里不存在，所以显示的不是链接所指的内容。",
    "The link asks for {choices}, which is not to be had here, so this is not the view that it meant.",
)
MISTAKES = Text(
    "看板的设置有误，请转告管理员。改正之前不能运行，条目有误的用户也无法登录。",
    "The dashboard's settings have a mistake: tell the administrator. "
    "Until it is mended no run can start, and a user whose entry has it cannot get in.",
)
FAILED_RUN = Text(
    "您在 {started} 开始的运行没有完成，原因见“数据”页。",
    "The run that you started at {started} failed. The Data page says why.",
)


def main(site: Site) -> None:
    st.set_page_config("antseg", str(ASSETS / "icon.svg"), layout="wide", initial_sidebar_state=256)
    st.logo(ASSETS / "logo.svg", icon_image=ASSETS / "icon.svg", size="large")
    account, filters, footer = (st.sidebar.container() for _ in range(3))
    with footer:
        choose_language(site.lang)
    parts.apply_style(ASSETS / "style.css")
    visitor = signin.admit(site)
    if visitor is None:
        st.navigation(
            [st.Page(lambda: None, title="antseg", url_path=path) for path in PAGES], position="hidden"
        )
        return
    if visitor.email:
        with account:
            signin.account(visitor)

    store = open_store(site.home)
    view: View | None = None

    def closed(path: str) -> bool:
        return visitor.rights.branch is not None and path in WHOLE_BOOK_PAGES

    def draw(path: str) -> None:
        if closed(path):
            parts.empty_state(PAGES[path][0], CLOSED)
        elif view is None and path == "data" and visitor.is_analyst:
            data.first_run(store, visitor)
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
    width.measure()
    news, body = st.container(key="news"), st.container(key="page")
    with link.following(page.url_path) as address, body:
        try:
            if visitor.is_analyst:
                with news:
                    _tell_analyst(site, visitor, page is pages["data"])
            with filters:  # outside any page, so that the filters and their URL stay from page to page
                view = choose_view(store, visitor)
            page.run()
        except UserError as error:
            parts.notice(*error.problems, tone="error")
    if address.unmet:
        with news:
            parts.notice(UNMET.format(choices=", ".join(address.unmet)), tone="attention")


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


def _tell_analyst(site: Site, visitor: Visitor, on_data_page: bool) -> None:
    if problems := mistakes(site):
        parts.notice(MISTAKES, *problems, tone="attention")
    if not on_data_page and (failure := runs.failure(site.home, visitor.email)):
        parts.notice(FAILED_RUN.format(started=failure.started), tone="error")


def _no_runs(data_page: st.Page | None) -> None:
    title = Text("还没有客户细分结果", "No segments yet")
    if data_page is None:
        parts.empty_state(
            title, Text("分析员完成第一次运行后即可查看。", "They appear after an analyst's first run.")
        )
        return
    words = Text(
        "上传柜台系统导出的表，或选择已配置的数据源，即可得到第一个月的客群。",
        "Upload the counter system's tables, or pick a configured source, to get your first segments.",
    )
    with parts.empty_state(title, words):
        if st.button(tr("导入数据", "Bring in data"), type="primary", icon=":material/upload:", key="begin"):
            st.switch_page(data_page)
