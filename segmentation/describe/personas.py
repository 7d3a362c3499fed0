"""What a segment can be called. Each name carries the test that its figures must pass.

A test takes `slack`: 1 when a name is chosen, and more when last month's name is checked, so that a
segment on a threshold is not renamed every month. Its words must be true at either. Signs get no slack:
a loss is never called a gain.
"""

from collections.abc import Callable
from dataclasses import dataclass

from segmentation.text import Text


@dataclass(frozen=True)
class Figures:
    """A segment's figures against the whole book."""

    wealth: float  # mean assets over the book's
    activity: float  # mean trades over the book's
    pace: float  # the same, for the time that accounts were open
    transfers: float  # mean transfers over the book's
    commission: float  # mean commission over the book's
    richer_than_most: bool  # by the medians, so that a few giants cannot speak for the rest
    busier_than_most: bool
    yearly_trades: float  # for the time that accounts were open
    yearly_transfers: float
    net_deposits: float  # the mean
    return_rate: float  # NaN where there is none
    # The next three are 0 where the median has the other sign.
    flow: float  # net deposits over opening assets and what was added to them
    profit: float  # the mean
    excess: float  # the mean profit beyond the market
    rank: int  # 1 for the segment with the highest mean assets
    twins: tuple[Figures, ...] = ()  # the other segments of its type


Test = Callable[[Figures, float], bool]


@dataclass(frozen=True)
class Persona:
    fits: Test
    name: Text
    behaviour: Text
    strategy: Text


def _trades(m: Figures, slack: float) -> bool:
    return m.yearly_trades >= 2 / slack


def _large(m: Figures, slack: float) -> bool:
    return m.wealth >= 3 / slack and m.richer_than_most


def _small(m: Figures, slack: float) -> bool:
    return m.wealth < 0.5 * slack


def _middling(m: Figures, slack: float) -> bool:
    return 0.5 / slack <= m.wealth < 3 * slack


def _active(m: Figures, slack: float) -> bool:
    least, most = sorted((m.activity, m.pace))
    return least > 1 and most >= 1.6 / slack and m.busier_than_most and _trades(m, slack)


def _often(m: Figures, slack: float) -> bool:
    return _active(m, slack) and m.yearly_trades >= 12 / slack


def _large_active(m: Figures, slack: float) -> bool:
    return _large(m, slack) and _often(m, slack)


def _trades_under(m: Figures, share: float) -> bool:
    return max(m.activity, m.pace) < share


def _quiet(m: Figures, slack: float) -> bool:
    return _trades_under(m, 0.65 * slack) and m.yearly_trades < 24 * slack


_KEEP = Text(
    "指定专人定期联系，优先提供研究资讯和交易支持；主动评估费率与服务条件，不给同业留机会。",
    "Give each a named contact and regular calls, with first access to research and trading "
    "support. Review their terms before a competitor does.",
)
_ADVISE = Text(
    "由投资顾问优先回访，一起复盘持仓集中度和交易成本，核实风险承受能力；留意资金转出。",
    "Have an adviser call first. Go through concentration and trading costs together, recheck "
    "their tolerance for risk, and watch for money moving out.",
)
_ROUTINE = Text(
    "以线上服务为主，每半年回访一次，了解需求后介绍合适的产品。",
    "Serve them online, call twice a year, and present suitable products once their needs are known.",
)
PLAIN = "plain"

# The first that fits is taken. The thesis's five are key, at_risk, saver, retail and inactive.
TYPES = {
    "key": Persona(
        lambda m, s: _large_active(m, s) and m.profit > 0 and m.excess >= 0 and m.commission > 1,
        Text("大额活跃盈利客户", "Large, active, winning"),
        Text(
            "资产规模大，交易频繁，整体盈利，是核心客户。",
            "Large accounts that trade often and are in profit: the key customers.",
        ),
        _KEEP,
    ),
    "at_risk": Persona(
        lambda m, s: _large_active(m, s) and m.profit < 0 and m.excess <= 0,
        Text("大额活跃亏损客户", "Large, active, losing"),
        Text("资产规模大，交易频繁，但整体亏损。", "Large accounts that trade often but are losing money."),
        _ADVISE,
    ),
    # The same two, when the market has turned the sign of their profit.
    "ahead": Persona(
        lambda m, s: _large_active(m, s) and m.excess > 0,
        Text("大额活跃跑赢市场客户", "Large, active, ahead of the market"),
        Text(
            "资产规模大，交易频繁，收益好于市场。",
            "Large accounts that trade often and do better than the market.",
        ),
        _KEEP,
    ),
    "behind": Persona(
        lambda m, s: _large_active(m, s) and m.excess < 0,
        Text("大额活跃跑输市场客户", "Large, active, behind the market"),
        Text(
            "资产规模大，交易频繁，但收益不及市场。",
            "Large accounts that trade often but do worse than the market.",
        ),
        _ADVISE,
    ),
    "withdrawing": Persona(
        lambda m, s: m.flow < -0.5 / s,
        Text("资金流出客户", "Moving money out"),
        Text("已转出期初资金的很大一部分。", "They have withdrawn a large part of what they started with."),
        Text(
            "从原有资产最多的客户开始回访，弄清是用款、费率还是服务原因，能解决的及时解决。",
            "Call the formerly largest first. Learn whether the cause is a need for cash, fees or service, "
            "and mend what can be mended.",
        ),
    ),
    "idle": Persona(
        lambda m, s: m.yearly_trades < 2 * s and m.wealth >= 0.5 / s,
        Text("有资产少交易客户", "Holding, hardly trading"),
        Text("账户里留有资产，但几乎不交易。", "They keep assets here but hardly trade."),
        Text(
            "提供一次账户检视，了解资金用途，在适当性匹配的前提下介绍现金管理或长期配置产品。",
            "Offer an account review. Ask what the money is for, and present cash management or long-term "
            "products where they are suitable.",
        ),
    ),
    "inactive": Persona(
        lambda m, s: m.yearly_trades < 2 * s and _small(m, s),
        Text("不活跃客户", "Inactive"),
        Text("几乎不交易，资产也不多。", "They hardly trade and hold little."),
        Text(
            "用短信、App 消息等低成本方式唤醒并更新联系方式；除回访名单上的以外不占用人工服务，"
            "逐步降低这类客户的占比。",
            "Use cheap reminders by message or app and refresh their contact details. Spend staff time "
            "only on those on a call list, and aim to shrink this share of the book.",
        ),
    ),
    "saver": Persona(
        lambda m, s: (
            m.wealth >= 1.25 / s
            and m.richer_than_most
            and _trades_under(m, 0.8 * s)
            and _trades(m, s)
            and 0 < m.flow < 0.5 * s
        ),
        Text("稳健潜力客户", "Steady savers"),
        Text(
            "资产较多，交易少于平均水平，资金净流入。",
            "Sizeable accounts that trade less than the average and add money.",
        ),
        Text(
            "安排投资顾问定期沟通，提供资产配置建议和与其风险等级相匹配的产品，争取更多资产转入。",
            "Arrange regular talks with an adviser, offer allocation advice and products that suit their "
            "risk rating, and ask for more of their assets.",
        ),
    ),
    "arriving": Persona(
        lambda m, s: m.flow > 0.5 / s,
        Text("新增资金客户", "Bringing money in"),
        Text("资金有很大一部分是本期新转入的。", "A large part of their money arrived during the period."),
        Text(
            "尽早做欢迎回访，了解投资目标，带客户熟悉交易工具和服务，把新资金留下来。",
            "Make an early welcome call, learn their aims and show them the tools and services, so that "
            "the new money stays.",
        ),
    ),
    "retail": Persona(
        lambda m, s: _small(m, s) and _trades(m, s) and m.commission < 1,
        Text("小额散户", "Small retail"),
        Text(
            "资产少，有交易，户均佣金低于平均水平。",
            "Small accounts that do trade, and pay less commission than the average.",
        ),
        Text(
            "以线上自助、批量资讯和投资者教育为主，控制服务成本；发现资产增长快的客户及时转交客户经理。",
            "Serve them at scale, with self-service, general market news and investor education. Pass "
            "those who grow quickly to an account manager.",
        ),
    ),
    "small_paying": Persona(
        lambda m, s: _small(m, s) and _trades(m, s) and m.commission >= 1,
        Text("小额高佣客户", "Small, high commission"),
        Text(
            "资产少，但户均佣金不低于平均水平。", "Small accounts that pay at least the average commission."
        ),
        Text(
            "提示交易成本和风险，检查费率是否合理，争取更多资产转入。",
            "Point out costs and risks, check that their rate is fair, and ask for more of their assets.",
        ),
    ),
    "large_active": Persona(
        _large_active,
        Text("大额活跃客户", "Large, active"),
        Text("资产规模大，交易频繁。", "Large accounts that trade often."),
        Text(
            "指定专人定期联系，保障交易通道，定期评估费率。",
            "Give each a named contact, keep execution smooth and review terms regularly.",
        ),
    ),
    "large": Persona(
        lambda m, s: _large(m, s) and _trades_under(m, 1.6 * s),
        Text("大额持有客户", "Large holders"),
        Text("资产规模大，相对资产而言交易不多。", "Large accounts that trade little for their size."),
        Text(
            "定期提供持仓检视和研究报告，以留住资产为目标，不以交易量为目标。",
            "Offer regular portfolio reviews and research. Aim to keep the assets, not to raise turnover.",
        ),
    ),
    "middle_active": Persona(
        lambda m, s: _middling(m, s) and _active(m, s),
        Text("中等资产活跃客户", "Mid-sized, active"),
        Text("资产中等，交易多于平均水平。", "Middling accounts that trade more than the average."),
        Text(
            "提供好用的行情与交易工具，提示交易成本和风险，安排客户经理跟进其中的成长客户。",
            "Provide good quotes and trading tools, point out costs and risks, and have account managers "
            "follow those who are growing.",
        ),
    ),
    "middle": Persona(
        lambda m, s: _middling(m, s) and _trades_under(m, 1.6 * s),
        Text("中等资产客户", "Mid-sized"),
        Text("资产中等，交易不算频繁。", "Middling accounts that do not trade especially often."),
        _ROUTINE,
    ),
    PLAIN: Persona(
        lambda m, s: True,
        Text("其他客户", "Other customers"),
        Text(
            "不属于任何一种常见类型，请看各项数字。",
            "None of the usual descriptions fits: see their figures.",
        ),
        _ROUTINE,
    ),
}

_NOTHING = Text("", "")
_RISK = Text("侧重风险提示。", " Lead with guidance on risk.")
_OUTFLOW = Text("了解资金转出的原因。", " Find out why money is leaving.")


def _trait(fits: Test, zh: str, en: str, advice: Text = _NOTHING) -> Persona:
    return Persona(fits, Text(zh, en), _NOTHING, advice)


def _beyond_twins(lead: Callable[[Figures, Figures], float], margin: float) -> Test:
    return lambda m, s: bool(m.twins) and all(lead(m, twin) > margin / s for twin in m.twins)


def _more(own: float, other: float) -> float:
    """The difference as a share of the larger."""
    return (own - other) / (max(abs(own), abs(other)) or 1)


# Added to a type's name when two segments are of that type: facts first, then comparisons between them.
QUALIFIERS = {
    "losing": _trait(lambda m, s: m.profit < 0, "亏损", "losing", _RISK),
    "gaining": _trait(lambda m, s: m.profit > 0, "盈利", "in profit"),
    "adding": _trait(lambda m, s: m.flow > 0.02 / s, "资金净流入", "adding money"),
    "drawing": _trait(lambda m, s: m.flow < -0.02 / s, "资金净流出", "drawing money", _OUTFLOW),
    "busy": _trait(_often, "交易频繁", "trading often"),
    "quiet": _trait(_quiet, "很少交易", "trading little"),
    "transferring": _trait(
        lambda m, s: m.transfers >= 1.6 / s and m.yearly_transfers >= 6 / s, "存取频繁", "transferring often"
    ),
    "settled": _trait(
        lambda m, s: m.transfers < 0.4 * s and m.yearly_transfers < 4 * s, "很少存取", "seldom transferring"
    ),
    "richer": _trait(_beyond_twins(lambda m, t: _more(m.wealth, t.wealth), 0.3), "资产较多", "more assets"),
    "poorer": _trait(_beyond_twins(lambda m, t: _more(t.wealth, m.wealth), 0.3), "资产较少", "fewer assets"),
    "busier": _trait(
        _beyond_twins(lambda m, t: _more(m.activity, t.activity), 0.3), "交易较多", "more trades"
    ),
    "calmer": _trait(
        _beyond_twins(lambda m, t: _more(t.activity, m.activity), 0.3), "交易较少", "fewer trades"
    ),
    "better": _trait(
        _beyond_twins(lambda m, t: m.return_rate - t.return_rate, 0.02), "收益率较高", "higher return"
    ),
    "worse": _trait(
        _beyond_twins(lambda m, t: t.return_rate - m.return_rate, 0.02), "收益率较低", "lower return", _RISK
    ),
    "inflow": _trait(
        _beyond_twins(lambda m, t: _more(m.net_deposits, t.net_deposits), 0.3),
        "净存入较多",
        "higher net deposits",
    ),
    "outflow": _trait(
        _beyond_twins(lambda m, t: _more(t.net_deposits, m.net_deposits), 0.3),
        "净存入较少",
        "lower net deposits",
    ),
}


def qualifier(key: str) -> Persona:
    """One of QUALIFIERS or, for a number, the last resort: the segment's place by mean assets."""
    if not key.isdigit():
        return QUALIFIERS[key]
    return _trait(lambda m, s: m.rank == int(key), f"户均资产第{key}位", f"no. {key} by mean assets")
