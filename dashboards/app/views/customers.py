"""Finding customers."""

from functools import partial

import streamlit as st

from dashboards.app import parts, tables
from dashboards.app.language import language, say, tr
from dashboards.app.state import View
from dashboards.app.views import classify
from dashboards.app.views.story import show_if_asked
from dashboards.wording import CUSTOMER_COLUMNS
from etl.report.customers import find_customers
from segmentation.text import Text

COLUMNS = ("khh", "khxm", "yyb", "khjl", "segment", "zczz2", "jycs", "jjgx", "cqcs", "cqce", "ndyk")
SORTS = ("jjgx", "zczz2", "jycs", "cqcs", "cqce", "ndyk", "clarity", "khh")
ORDERS = {"falling": Text("从高到低", "High to low"), "rising": Text("从低到高", "Low to high")}
SECTIONS = {
    "find": Text("查找客户", "Find customers"),
    "classify": Text("新客户归类", "Classify new customers"),
}


def show(view: View) -> None:
    parts.heading(Text("客户", "Customers"), view.scope)
    section, tab = parts.sections("customers_section", SECTIONS)
    with tab:
        (_find if section == "find" else classify.show)(view)
    show_if_asked(view)


def _find(view: View) -> None:
    report, lang = view.report, language()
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
            titles = {
                number: f"{number}  {say(identity.name)}" for number, identity in report.segments.items()
            }
            segment = parts.pick(tr("客群", "Segment"), {0: tr("全部", "All")} | titles, "listed_segment")
            sorts = {column: say(CUSTOMER_COLUMNS[column].title) for column in SORTS}
            sort = parts.pick(tr("排序", "Sort by"), sorts, "sort", width=170)
            order = parts.choose(Text("顺序", "Order"), ORDERS, "order")
        find = partial(
            find_customers,
            report,
            search=search,
            segments=(segment,) if segment else (),
            sort=sort,
            descending=order == "falling",
            names=view.names,
        )
        page, count = find(rows=tables.current_rows("customers", (report, *find.keywords.values())))
        if not count:
            parts.notice(
                Text(
                    "没有找到这样的客户。请检查搜索内容和左侧的筛选。",
                    "No such customer. Check the search, and the filters on the left.",
                )
            )
            return
        tables.customer_table(page, report.names, list(dict.fromkeys([*COLUMNS, sort])), "customer_list")
        stem = f"customers-{report.run.period}"
        tables.pager("customers", count, stem, lambda: tables.titled(find()[0], report.names, lang))
    parts.note(
        Text(
            "金额单位为元。点击客户号可查看其历史、资产变动和归类原因。",
            "Amounts are in yuan. Click a customer's number for their history, asset bridge and reason.",
        )
    )
