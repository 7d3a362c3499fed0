"""One customer, in a window over whichever list they were clicked in."""

import streamlit as st
from markupsafe import Markup

from dashboards.app import parts, tables
from dashboards.app.language import language, say, tr
from dashboards.app.state import View
from dashboards.charts import customer as charts
from dashboards.wording import CUSTOMER_COLUMNS, customer_columns
from etl.khxfzl import FILTER_COLUMNS
from etl.periods import period_label
from etl.report import Report
from etl.report.contact import STATUSES
from etl.report.customers import Story, customer_story
from segmentation.text import Text, joined, same

FIGURES = ("zczz1", "zczz2", "jycs", "jjgx", "cqcs", "cqce", "ndyk", "clarity")
UNUSUAL = Text(
    "该客户至少有一项属性远超其他客户的范围，建议单独查看。",
    "At least one of this customer's attributes lies far beyond everyone else's: look at them on their own.",
)


def show_if_asked(view: View) -> None:
    khh = st.session_state.pop("customer", None)
    if khh is not None and (story := customer_story(view.report, khh, view.names)):
        st.dialog(tr("客户详情", "Customer"), width="large")(_story)(view.report, story)


def _story(report: Report, story: Story) -> None:
    customer, lang = story.customer, language()
    details = [same(customer[column]) for column in FILTER_COLUMNS if customer[column]]
    st.html(
        Markup('<div class="card-title story"><h3>{} {} {}{}</h3><p>{}</p></div>').format(
            customer["khh"],
            customer["khxm"],
            parts.flag(STATUSES[customer["status"]]),
            parts.badge(customer["segment"], report.names[customer["segment"]]),
            say(joined([period_label(story.period), *details], same(" · "))),
        )
    )
    parts.notice(story.why, *([UNUSUAL] if customer["unusual"] else []))
    columns = {name: CUSTOMER_COLUMNS[name] for name in FIGURES}
    tables.table(
        [column.title for column in columns.values()],
        [[tables.figure(customer[name], column.kind, exact=True) for name, column in columns.items()]],
    )
    known = customer_columns(report)
    if own := [name for name in report.own.columns if name in customer]:
        cells = (
            customer[n] if known[n].kind == "text" else tables.figure(customer[n], known[n].kind, True)
            for n in own
        )
        tables.table([known[name].title for name in own], [list(cells)])
    left, right = st.columns(2)
    with left, parts.card(Text("历月资产与客群", "Assets and segment, month by month")):
        parts.chart(charts.history(story.history, report.names, lang), "history")
    with right, parts.card(Text("从期初资产到期末资产", "From opening to closing assets")):
        parts.chart(charts.bridge(story.bridge, lang), "bridge")
