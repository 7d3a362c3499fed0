"""Finding customers."""

from typing import Any, get_args

import streamlit as st

from dashboards.app import parts, tables
from dashboards.app.downloads import buttons
from dashboards.app.language import say, tr
from dashboards.app.state import View
from dashboards.app.views import classify, lists
from dashboards.app.views.story import show_if_asked
from dashboards.wording import CUSTOMER_COLUMNS
from etl.report.customers import Sort, find_customers
from segmentation.text import Text

COLUMNS = (*tables.WHO, "segment", "zczz2", "jycs", "jjgx", "cqcs", "cqce", "ndyk")
ORDERS = {"falling": Text("从高到低", "High to low"), "rising": Text("从低到高", "Low to high")}
SECTIONS = {
    "find": Text("查找客户", "Find customers"),
    "lists": Text("自定义名单", "Your own lists"),
    "classify": Text("新客户归类", "Classify new customers"),
}
NOBODY = Text(
    "没有找到这样的客户。请检查搜索内容和左侧的筛选。",
    "No such customer. Check the search, and the filters on the left.",
)
UNMASK_FIRST = Text(
    "姓名隐藏时只能按客户号搜索。要按姓名搜索，请打开左侧的“显示客户姓名”。",
    "While names are masked, only numbers are searched. To search by name, turn on 'Show customers' names'.",
)
NUMBERS_ONLY = Text(
    "您没有查看姓名的权限，只能按客户号搜索。", "You may not see names, so you can search by number only."
)


def show(view: View) -> None:
    parts.heading(Text("客户", "Customers"), view.scope)
    section, tab = parts.sections("customers_section", SECTIONS)
    with tab:
        {"find": _find, "lists": lists.show, "classify": classify.show}[section](view)
    show_if_asked(view)


def _find(view: View) -> None:
    report = view.report
    with st.container(border=True, key="card-customers"):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            search = st.text_input(
                tr("搜索", "Search"),
                placeholder=tr("客户号或姓名", "Customer number or name")
                if view.names
                else tr("客户号", "Customer number"),
                max_chars=64,
                icon=":material/search:",
                key="search",
            ).strip()
            titles = parts.segment_titles(report)
            segment = parts.pick(
                tr("客群", "Segment"), {0: tr("全部", "All")} | titles, "listed_segment", linked="segment"
            )
            sorts = {column: say(CUSTOMER_COLUMNS[column].title) for column in get_args(Sort)}
            sort = parts.pick(tr("排序", "Sort by"), sorts, "sort", linked="sort", width=170)
            order = parts.choose(Text("顺序", "Order"), ORDERS, "order", linked="order")
        wanted: dict[str, Any] = {
            "search": search,
            "segments": (segment,) if segment else (),
            "sort": sort,
            "descending": order == "falling",
        }
        rows = tables.current_rows("customers", (report, view.names, *wanted.values()))
        page, count = find_customers(report, rows=rows, names=view.names, **wanted)
        if not count:
            by_name = not view.names and any(character.isalpha() or character == "*" for character in search)
            why = UNMASK_FIRST if report.rights.names else NUMBERS_ONLY
            parts.notice(NOBODY, *([why] if by_name else []))
            return
        tables.customer_table(page, report, list(dict.fromkeys([*COLUMNS, sort])), "customer_list")
        tables.pager("customers", count, buttons.order("customers", view, **wanted))
    parts.note(
        Text(
            "金额单位为元。点击客户号可查看其历史、资产变动和归类原因。",
            "Amounts are in yuan. Click a customer's number for their history, asset bridge and reason.",
        )
    )
