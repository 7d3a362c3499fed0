"""The lists, why a customer is on one, and what to do about it."""

from dataclasses import dataclass

import pandas as pd

from segmentation.revenue import about_revenue
from segmentation.text import Text, yuan

LISTS = {
    "leaving": Text("流失预警", "May be leaving"),
    "inactive": Text("有资产未交易", "Inactive with assets"),
    "upgrade": Text("升级潜力", "Close to a more valuable segment"),
    "own": Text("自定义名单", "Your own lists"),
}

_A_SEGMENT = Text("另一客群", "a segment")


@dataclass(frozen=True)
class Reason:
    list: str
    wording: Text  # {share}, {amount} and {count} all stand for the reason's figure
    action: Text

    def explain(self, figure: float, segment: Text = _A_SEGMENT, has_revenue: bool = False) -> Text:
        """`segment` is the one that an upgrade is towards, or the name of an own list."""
        figures = {"share": f"{figure:.0%}", "amount": yuan(figure), "count": f"{figure:,.0f}"}
        return about_revenue(self.wording, has_revenue).format(segment=segment, **figures)


_ASK_WHY = Text(
    "询问交易减少的原因，排查软件、费率和服务问题",
    "Ask why they trade less; check software, fees and service",
)
_ASK_PLANS = Text(
    "了解其资金安排和对服务的意见", "Ask about their plans for the money, and how service has been"
)
_REVIEW = Text(
    "安排投资顾问检视持仓，核实风险承受能力",
    "Book a review with an adviser, and recheck their tolerance for risk",
)
_KEEP_IN_TOUCH = Text("例行回访，了解需求和对服务的意见", "Make a routine call: ask what they need from us")

# Runs store these keys, so none may be dropped. Those from "silent" on are the forecast's signs.
REASONS = {
    "securities_out": Reason(
        "leaving",
        Text("净转出 {share} 的资产，以证券为主", "Moved out {share} of their assets, mostly as securities"),
        Text(
            "当天联系，了解是否转往其他券商，商谈费率与服务",
            "Call today: ask if they are changing broker, and discuss terms",
        ),
    ),
    "money_out": Reason(
        "leaving",
        Text("净转出 {share} 的资产，以资金为主", "Moved out {share} of their assets, mostly as cash"),
        Text(
            "本周联系，了解资金去向和对服务的意见",
            "Call this week: ask where the money went and how service has been",
        ),
    ),
    "drying_up": Reason(
        "leaving",
        Text("交易比此前减少 {share}", "Trading is down {share} on their earlier pace"),
        _ASK_WHY,
    ),
    "heavy_loss": Reason(
        "leaving",
        Text("亏损达本金的 {share}", "Lost {share} of their capital"),
        _REVIEW,
    ),
    "idle_assets": Reason(
        "inactive",
        Text("持有 {amount}，很少或没有交易", "Holds {amount} with few or no trades"),
        Text("提供账户检视，介绍适合的产品", "Offer an account review and suitable products"),
    ),
    "near_better": Reason(
        "upgrade",
        Text(
            "接近{segment}，其佣金中位数为 {amount}",
            "Close to {segment}, whose median commission is {amount}",
        ),
        Text(
            "了解需求，邀请体验该客群的服务", "Learn their needs and offer a trial of that segment's service"
        ),
    ),
    "own_list": Reason("own", Text("在名单{segment}上", "On the list {segment}"), _KEEP_IN_TOUCH),
    "behind_market": Reason(
        "leaving",
        Text("扣除市场涨跌后亏损达本金的 {share}", "Lost {share} of their capital beyond the market"),
        _REVIEW,
    ),
    "silent": Reason("leaving", Text("已有 {count} 天没有交易", "No trade for {count} days"), _ASK_WHY),
    "slow_month": Reason(
        "leaving",
        Text("本月佣金比平时少 {share}", "This month's commission is {share} below their usual"),
        _ASK_WHY,
    ),
    "slow_quarter": Reason(
        "leaving",
        Text(
            "近三个月佣金比平时少 {share}", "The last three months' commission is {share} below their usual"
        ),
        _ASK_WHY,
    ),
    "irregular": Reason(
        "leaving", Text("只在 {share} 的月份有交易", "Trades in only {share} of months"), _KEEP_IN_TOUCH
    ),
    "one_burst": Reason(
        "leaving",
        Text("{share} 的佣金集中在一个月", "{share} of their commission came in one month"),
        _KEEP_IN_TOUCH,
    ),
    "newcomer": Reason(
        "leaving", Text("这是开户后的第 {count} 个月", "In month {count} as a customer"), _KEEP_IN_TOUCH
    ),
    "withdrawing": Reason(
        "leaving",
        Text("近三个月净转出 {share} 的资产", "Moved out {share} of their assets in three months"),
        _ASK_PLANS,
    ),
    "fresh_money": Reason(
        "leaving",
        Text("{share} 的资产是近三个月才转入的", "{share} of their assets arrived in the last three months"),
        _ASK_PLANS,
    ),
    "restless": Reason(
        "leaving",
        Text(
            "平均每月转入或转出相当于资产 {share} 的资金",
            "Moves {share} of their assets in or out in an average month",
        ),
        _ASK_PLANS,
    ),
    "trailing": Reason(
        "leaving", Text("扣除市场涨跌后亏损 {amount}", "Lost {amount} beyond the market"), _REVIEW
    ),
    "pays": Reason("leaving", Text("年佣金 {amount}", "Pays {amount} a year"), _KEEP_IN_TOUCH),
    "no_sign": Reason(
        "leaving",
        Text(
            "没有明显的流失迹象，因佣金较高而列入",
            "No warning sign stands out: listed for the size of their commission",
        ),
        _KEEP_IN_TOUCH,
    ),
}
ALERTS = ("securities_out", "money_out")  # what has happened, not what may

# What each type of segment's strategy means for one call.
_NAMED_CONTACT = Text("由专属联系人亲自致电", "Their named contact should make the call")
_KEEP_ASSETS = Text("以留住资产为目标，不推动交易", "Aim to keep the assets, not to raise turnover")
APPROACHES = {
    "key": _NAMED_CONTACT,
    "large_active": _NAMED_CONTACT,
    "at_risk": Text(
        "请投资顾问参加，不鼓励增加交易", "Bring in an adviser, and do not encourage more trading"
    ),
    "withdrawing": Text(
        "先弄清是用钱、费率还是服务的原因", "Learn first whether it is cash, fees or service"
    ),
    "large": _KEEP_ASSETS,
    "idle": _KEEP_ASSETS,
    "saver": Text("可提供资产配置建议", "Offer advice on allocation"),
    "arriving": Text("介绍可用的工具和服务", "Show them the tools and services"),
    "middle_active": Text("提示交易成本和风险", "Point out the costs and risks of trading"),
    "retail": Text("简短沟通，介绍自助服务", "Keep it short, and point to self-service"),
    "inactive": Text("先发消息，并核对联系方式", "Send a message first, and check their contact details"),
}


def call_list(reasons: pd.Series) -> pd.Series:
    return reasons.astype(str).map({key: reason.list for key, reason in REASONS.items()}).astype(str)
