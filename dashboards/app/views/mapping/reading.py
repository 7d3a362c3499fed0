"""The form's fields for the encoding and for [ledger]."""

import streamlit as st

from dashboards.app.language import say, tr
from dashboards.app.views.mapping.fields import Form, section
from segmentation.text import Text

LABELS = {
    "commission": Text("佣金口径", "Commission"),
    "encoding": Text("文件编码", "Encoding"),
    "date_order": Text("日期的顺序", "Order of dates"),
    "customer_digits": Text("客户号补零到几位", "Digits in a customer number"),
    "database_schema": Text("数据库模式", "Database schema"),
    "confirmed": Text("确认无误的表和月份", "Tables and months confirmed as right"),
    "allow_gaps": Text("数据有缺漏时也继续", "Go on when part of a table is missing"),
    "unlinked_reversals": Text(
        "正负号相反的存取都算冲正", "Take any transfer with the wrong sign for a reversal"
    ),
}
BASES = {"gross": Text("毛佣金（yj）", "Gross (yj)"), "net": Text("净佣金（jyj）", "Net (jyj)")}
DATE_ORDERS = {
    "ymd": Text("年月日", "Year, month, day"),
    "dmy": Text("日月年", "Day, month, year"),
    "mdy": Text("月日年", "Month, day, year"),
}
ENCODINGS = {"utf-8": "UTF-8", "gb18030": "GB18030 (GBK)", "big5": "Big5", "utf-16": "UTF-16"}


def ask(form: Form) -> None:
    section("ledger", len(LABELS))
    with st.grid(4, min_column_width=170):
        _basis(form)
        form.select(("encoding",), ENCODINGS, tr("按内容识别", "by the content"), say(LABELS["encoding"]))
        form.select(("ledger", "date_order"), DATE_ORDERS, label=say(LABELS["date_order"]), has_default=True)
        form.write(("ledger", "customer_digits"), label=say(LABELS["customer_digits"]), is_number=True)
        form.write(("ledger", "database_schema"), label=say(LABELS["database_schema"]))
    form.write(("ledger", "confirmed"), label=say(LABELS["confirmed"]))
    for key in ("allow_gaps", "unlinked_reversals"):
        own = form.own(("ledger", key))
        form.set(("ledger", key), st.checkbox(say(LABELS[key]), own, key=f"ledger.{key}~{own}"))


def ask_basis(form: Form) -> None:
    section("ledger", 1)
    with st.grid(4, min_column_width=170):
        _basis(form)


def _basis(form: Form) -> None:
    form.select(("ledger", "commission"), BASES, label=say(LABELS["commission"]), has_default=True)
