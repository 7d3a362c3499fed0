"""What each figure is called and how it is written, for the terminal, the workbook and the dashboard."""

from dataclasses import dataclass
from typing import Any, Literal

import pandas as pd

from etl.report.contact import STATUSES
from etl.report.filters import COLUMN_OF, TITLES
from segmentation.service.outcomes import OUTCOMES
from segmentation.service.reasons import LISTS
from segmentation.text import Language, Text, same, signed_yuan, yuan

# A rate and a change have a sign. A fee is commission over turnover.
Kind = Literal["text", "count", "number", "money", "money_change", "share", "rate", "fee"]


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
    cqcs=("存取次数", "Transfers", "count"),
    cqce=("净存入", "Net deposits", "money"),
    ndyk=("盈亏", "Profit", "money"),
    zqce=("证券净转入", "Securities moved in", "money"),
    segment=("客群", "Segment", "text"),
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
    formats = {"count": ",.0f", "number": ",.1f", "share": ".1%", "rate": "+.2%", "fee": ".4%"}
    return same(format(value, formats[kind]))


def in_words(listing: pd.DataFrame, names: dict[int, Text], lang: Language) -> pd.DataFrame:
    """A listing with its codes put into words. A call's reasons need `call_words.worded` first.

    `names` is `Report.names`. Figures stay numbers, and only CUSTOMER_COLUMNS are kept, in that order.
    """
    segments = names | {0: LEFT}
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
    return worded[[column for column in CUSTOMER_COLUMNS if column in worded]]
