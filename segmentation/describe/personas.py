"""What a segment can be called. Each name carries the test that its figures must pass.

A test takes `slack`: 1 when a name is chosen, and more when last month's name is checked, so that a
segment on a threshold is not renamed every month. Signs get no slack: a loss is never called a gain.
"""

from collections.abc import Callable
from dataclasses import dataclass

from segmentation.text import Text


@dataclass(frozen=True)
class Figures:
    """A segment's figures against the whole book."""

    wealth: float  # mean assets over the book's
    activity: float  # mean trades over the book's
    transfers: float  # mean transfers over the book's
    yearly_trades: float
    flow: float  # net deposits over capital
    gain: float  # profit over capital
    rank: int  # 1 for the segment with the highest mean assets
    twins: tuple["Figures", ...] = ()  # the other segments of its type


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
    return m.wealth >= 3 / slack


def _small(m: Figures, slack: float) -> bool:
    return m.wealth < 0.6 * slack


def _active(m: Figures, slack: float) -> bool:
    return m.activity >= 1.6 / slack and _trades(m, slack)


def _quiet(m: Figures, slack: float) -> bool:
    return m.activity < 0.65 * slack


# The first that fits is taken. The thesis's five are key, at_risk, saver, retail and inactive.
TYPES = {
    "key": Persona(
        lambda m, s: _large(m, s) and _active(m, s) and m.gain > 0,
        Text("大额活跃盈利客户", "Large, active, winning"),
        Text(
            "资产规模大，交易频繁，整体盈利，是核心客户。",
            "Large accounts that trade often and are in profit: the key customers.",
        ),
        Text(
            "指定专人定期联系，优先提供研究资讯和交易支持；主动评估费率与服务条件，不给同业留机会。",
            "Give each a named contact and regular calls, with first access to research and trading "
            "support. Review their terms before a competitor does.",
        ),
    ),
    "at_risk": Persona(
        lambda m, s: _large(m, s) and _active(m, s) and m.gain < 0,
        Text("大额活跃亏损客户", "Large, active, losing"),
        Text(
            "资产规模大，交易频繁，但整体亏损，有流失风险。",
            "Large accounts that trade often but are losing money, and may leave.",
        ),
        Text(
            "由投资顾问优先回访，一起复盘持仓集中度和交易成本，核实风险承受能力；留意资金转出。",
            "Have an adviser call first. Go through concentration and trading costs together, recheck "
            "their tolerance for risk, and watch for money moving out.",
        ),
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
        lambda m, s: m.yearly_trades < 2 * s and m.wealth >= 1 / s,
        Text("有资产少交易客户", "Holding, hardly trading"),
        Text("账户里有可观的资产，但几乎不交易。", "They keep sizeable assets here but hardly trade."),
        Text(
            "提供一次账户检视，了解资金用途，在适当性匹配的前提下介绍现金管理或长期配置产品。",
            "Offer an account review. Ask what the money is for, and present cash management or long-term "
            "products where they are suitable.",
        ),
    ),
    "inactive": Persona(
        lambda m, s: m.yearly_trades < 2 * s and m.wealth < s,
        Text("不活跃客户", "Inactive"),
        Text("几乎不交易，资产也不多。", "They hardly trade and hold little."),
        Text(
            "用短信、App 消息等低成本方式唤醒并更新联系方式；不占用人工服务，逐步降低这类客户的占比。",
            "Use cheap reminders by message or app and refresh their contact details. Spend no staff time "
            "here, and aim to shrink this share of the book.",
        ),
    ),
    "saver": Persona(
        lambda m, s: m.wealth >= 1 / s and m.activity < s and _trades(m, s) and 0 < m.flow < 0.5 * s,
        Text("稳健潜力客户", "Steady savers"),
        Text(
            "资产较多，交易不频繁，资金净流入，有望成为核心客户。",
            "Sizeable accounts that trade sparingly and add money: key customers to come.",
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
        lambda m, s: _small(m, s) and _trades(m, s),
        Text("小额散户", "Small retail"),
        Text("资产少，有交易，单个客户的贡献不大。", "Small accounts that do trade; each brings in little."),
        Text(
            "以线上自助、批量资讯和投资者教育为主，控制服务成本；发现资产增长快的客户及时转交客户经理。",
            "Serve them at scale, with self-service, general market news and investor education. Pass "
            "those who grow quickly to an account manager.",
        ),
    ),
    "large_active": Persona(
        lambda m, s: _large(m, s) and _active(m, s),
        Text("大额活跃客户", "Large, active"),
        Text("资产规模大，交易频繁。", "Large accounts that trade often."),
        Text(
            "指定专人定期联系，保障交易通道，定期评估费率。",
            "Give each a named contact, keep execution smooth and review terms regularly.",
        ),
    ),
    "large": Persona(
        lambda m, s: _large(m, s) and m.activity < 1.6 * s,
        Text("大额持有客户", "Large holders"),
        Text("资产规模大，相对资产而言交易不多。", "Large accounts that trade little for their size."),
        Text(
            "定期提供持仓检视和研究报告，以留住资产为目标，不以交易量为目标。",
            "Offer regular portfolio reviews and research. Aim to keep the assets, not to raise turnover.",
        ),
    ),
    "middle_active": Persona(
        lambda m, s: 0.6 / s <= m.wealth < 3 * s and _active(m, s),
        Text("中等资产活跃客户", "Mid-sized, active"),
        Text("资产中等，交易比一般客户频繁。", "Middling accounts that trade more than most."),
        Text(
            "提供好用的行情与交易工具，提示交易成本和风险，安排客户经理跟进其中的成长客户。",
            "Provide good quotes and trading tools, point out costs and risks, and have account managers "
            "follow those who are growing.",
        ),
    ),
    "middle": Persona(
        lambda m, s: 0.6 / s <= m.wealth < 3 * s and m.activity < 1.6 * s,
        Text("中等资产客户", "Mid-sized"),
        Text("资产中等，交易不算频繁。", "Middling accounts that do not trade especially often."),
        Text(
            "以线上服务为主，每半年回访一次，了解需求后介绍合适的产品。",
            "Serve them online, call twice a year, and present suitable products once their needs are known.",
        ),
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
    "losing": _trait(lambda m, s: m.gain < 0, "亏损", "losing", _RISK),
    "gaining": _trait(lambda m, s: m.gain > 0, "盈利", "in profit"),
    "adding": _trait(lambda m, s: m.flow > 0.02 / s, "资金净流入", "adding money"),
    "drawing": _trait(lambda m, s: m.flow < -0.02 / s, "资金净流出", "drawing money", _OUTFLOW),
    "busy": _trait(_active, "交易频繁", "trading often"),
    "quiet": _trait(_quiet, "很少交易", "trading little"),
    "transferring": _trait(lambda m, s: m.transfers >= 1.6 / s, "存取频繁", "transferring often"),
    "settled": _trait(lambda m, s: m.transfers < 0.4 * s, "很少存取", "seldom transferring"),
    "richer": _trait(_beyond_twins(lambda m, t: _more(m.wealth, t.wealth), 0.3), "资产较多", "more assets"),
    "poorer": _trait(_beyond_twins(lambda m, t: _more(t.wealth, m.wealth), 0.3), "资产较少", "fewer assets"),
    "busier": _trait(
        _beyond_twins(lambda m, t: _more(m.activity, t.activity), 0.3), "交易较多", "more trades"
    ),
    "calmer": _trait(
        _beyond_twins(lambda m, t: _more(t.activity, m.activity), 0.3), "交易较少", "fewer trades"
    ),
    "better": _trait(_beyond_twins(lambda m, t: m.gain - t.gain, 0.02), "收益率较高", "higher return"),
    "worse": _trait(_beyond_twins(lambda m, t: t.gain - m.gain, 0.02), "收益率较低", "lower return", _RISK),
    "inflow": _trait(_beyond_twins(lambda m, t: m.flow - t.flow, 0.02), "净存入较多", "higher net deposits"),
    "outflow": _trait(_beyond_twins(lambda m, t: t.flow - m.flow, 0.02), "净存入较少", "lower net deposits"),
}


def qualifier(key: str) -> Persona:
    """One of QUALIFIERS or, for a number, the last resort: the segment's place by mean assets."""
    if not key.isdigit():
        return QUALIFIERS[key]
    return _trait(lambda m, s: m.rank == int(key), f"户均资产第{key}位", f"no. {key} by mean assets")
