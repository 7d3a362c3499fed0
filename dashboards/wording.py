"""What each figure is called and how it is written, for the terminal, the workbook and the dashboard."""

from dataclasses import dataclass
from typing import Any, Literal

import pandas as pd

from etl.report import Report
from etl.report.contact import STATUSES
from etl.report.filters import COLUMN_OF, OWN_TITLES, TITLES
from segmentation.attributes import attribute, plain_number
from segmentation.service.outcomes import OUTCOMES
from segmentation.service.reasons import LISTS
from segmentation.text import Language, Text, same, signed_yuan, yuan

# A rate and a change have a sign. A plain number has as many decimals as it needs.
# A fee is commission over turnover.
Kind = Literal["text", "count", "number", "plain", "money", "money_change", "share", "rate", "fee"]


@dataclass(frozen=True)
class Column:
    title: Text
    kind: Kind


def _columns(**columns: tuple[str, str, Kind]) -> dict[str, Column]:
    return {name: Column(Text(zh, en), kind) for name, (zh, en, kind) in columns.items()}


WHOLE_BOOK_NAME = Text("全部客户", "All customers")
JOINED = Text("新增", "Joined")
LEFT = Text("退出", "Left")
UNKNOWN = Text("（未填）", "(not given)")

# The segment table, in the order in which it is shown.
SEGMENT_COLUMNS = _columns(
    customers=("客户数", "Customers", "count"),
    customers_share=("客户占比", "Share of customers", "share"),
    commission=("佣金", "Commission", "money"),
    commission_share=("佣金占比", "Share of commission", "share"),
    commission_mean=("户均佣金", "Mean commission", "money"),
    revenue=("创收", "Revenue", "money"),
    revenue_share=("创收占比", "Share of revenue", "share"),
    revenue_mean=("户均创收", "Mean revenue", "money"),
    assets=("期末资产", "Closing assets", "money"),
    assets_share=("资产占比", "Share of assets", "share"),
    assets_min=("最低资产", "Lowest assets", "money"),
    assets_median=("资产中位数", "Median assets", "money"),
    assets_mean=("户均资产", "Mean assets", "money"),
    assets_max=("最高资产", "Highest assets", "money"),
    trades_mean=("户均交易次数", "Mean trades", "number"),
    transfers_mean=("户均存取次数", "Mean transfers", "number"),
    net_deposits_mean=("户均净存入", "Mean net deposits", "money"),
    profit_mean=("户均盈亏", "Mean profit", "money"),
    return_rate=("收益率", "Return", "rate"),
    unusual=("异常值客户", "Unusual customers", "count"),
)

# Listings of customers, calls and their outcomes.
CUSTOMER_COLUMNS = _columns(
    khh=("客户号", "Customer no.", "text"),
    khxm=("姓名", "Name", "text"),
    status=("账户状态", "Status", "text"),
    **{COLUMN_OF[field]: (title.zh, title.en, "text") for field, title in TITLES.items()},
    zczz1=("期初资产", "Opening assets", "money"),
    zczz2=("期末资产", "Closing assets", "money"),
    jycs=("交易次数", "Trades", "count"),
    jjgx=("佣金", "Commission", "money"),
    revenue=("创收", "Revenue", "money"),
    cqcs=("存取次数", "Transfers", "count"),
    cqce=("净存入", "Net deposits", "money"),
    ndyk=("盈亏", "Profit", "money"),
    zqce=("证券净转入", "Securities moved in", "money"),
    segment=("客群", "Segment", "text"),
    **{name: (title.zh, title.en, "text") for name, title in OWN_TITLES.items()},
    runner_up=("次近客群", "Next nearest", "text"),
    clarity=("归属清晰度", "Clarity", "share"),
    unusual=("异常值", "Unusual", "text"),
    list=("名单", "List", "text"),
    reason=("原因", "Reason", "text"),
    leave_risk=("三个月内流失概率", "Chance of leaving", "share"),
    call_stake=("涉及年佣金", "Yearly commission at stake", "money"),
    action=("下一步", "Next action", "text"),
    day=("回访日期", "Call date", "text"),
    contact=("已记录", "Recorded", "text"),
    note=("回访备注", "Call note", "text"),
    author=("记录人", "Recorded by", "text"),
    segment_now=("本月客群", "Segment now", "text"),
    assets_now=("本月资产", "Assets now", "money"),
    outcome=("结果", "Outcome", "text"),
)


def written(value: float, kind: Kind) -> Text:
    """A figure to read at a glance. One that does not exist is a dash, never zero."""
    if pd.isna(value):
        return same("-")
    if kind == "money":
        return yuan(value)
    if kind == "money_change":
        return signed_yuan(value)
    if kind == "plain":
        return same(plain_number(value, ","))
    formats = {"count": ",.0f", "number": ",.1f", "share": ".1%", "rate": "+.2%", "fee": ".4%"}
    return same(format(value, formats[kind]))


def column_named(name: str) -> Column:
    """A customer's column, by the name that a filter or a list's condition has for it."""
    if name == "next_revenue":
        return Column(Text("预计下季度创收", "Next quarter's revenue"), "money")
    return CUSTOMER_COLUMNS.get(COLUMN_OF.get(name, name)) or Column(attribute(name).title, "plain")


def customer_columns(report: Report) -> dict[str, Column]:
    """CUSTOMER_COLUMNS, and then the month's extra columns."""
    stake, extras = CUSTOMER_COLUMNS["call_stake"], report.own.extras.items()
    return CUSTOMER_COLUMNS | {
        "call_stake": Column(report.valued(stake.title), stake.kind),
        **{
            name: Column(
                same(name), "plain" if extra.kind == "number" and name not in report.personal else "text"
            )
            for name, extra in extras
        },
    }


def titled(listing: pd.DataFrame, report: Report, lang: Language) -> pd.DataFrame:
    """A listing as a file has it."""
    columns = customer_columns(report)
    return in_words(listing, report, lang).rename(columns=lambda name: columns[name].title(lang))


def in_words(listing: pd.DataFrame, report: Report, lang: Language) -> pd.DataFrame:
    """A listing with its codes put into words. A call's reasons need `call_words.worded` first.

    Figures stay numbers, and only `customer_columns` are kept, in that order.
    """
    segments = report.names | {0: LEFT}
    codes: dict[str, dict[Any, Text]] = {
        **dict.fromkeys(("segment", "runner_up", "segment_now"), segments),
        "status": STATUSES,
        "list": LISTS,
        "outcome": OUTCOMES,
        "unusual": {True: Text("是", "Yes"), False: same("")},
    }
    words: dict[str, Any] = {
        column: listing[column].map({code: text(lang) for code, text in texts.items()})
        for column, texts in codes.items()
        if column in listing
    }
    worded = listing.assign(**words)
    return worded[[column for column in customer_columns(report) if column in worded]]
