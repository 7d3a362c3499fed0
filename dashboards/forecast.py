"""The forecast's record and the results of calling, as sentences and tables for the page and the workbook."""

from dataclasses import dataclass, field

import pandas as pd

from dashboards.wording import CUSTOMER_COLUMNS, SEGMENT_COLUMNS, Kind
from etl.khxfzl import RECENT_DAYS
from etl.periods import period_label
from etl.report import Report
from etl.report.calls import GROUPS
from etl.store import Run
from segmentation.service.backtest import LEAST_CASES, LEAST_MONTHS, Backtest
from segmentation.service.outcomes import LEAST_COMPARED
from segmentation.service.reasons import LISTS
from segmentation.text import Text, same, yuan

Figure = tuple[float, Kind]


@dataclass(frozen=True)
class Section:
    title: Text
    sentences: list[Text]
    headers: list[Text] = field(default_factory=list)
    rows: list[list[Text | Figure]] = field(default_factory=list)


METHODS = {
    "model": Text("从本公司历史学到的模型", "The model learnt from your history"),
    "recency": Text("只看多久没有交易", "Time since the last trade alone"),
    "rules": Text("四条固定规则", "The four fixed rules"),
    "shortened": Text("模型，只取与规则同样多的客户", "The model, cut to the rules' length"),
    "last_quarter": Text("照搬上一季度", "Last quarter again"),
    "usual_quarter": Text("过去一年的季度平均", "The past year's average quarter"),
}
IN_USE = Text("（采用）", " (in use)")
LEAVING = Text(
    "“流失”指销户、转出一半资产（不含市值涨跌），或佣金不到平时的四分之一；行情清淡时标准相应放宽。",
    "To leave is to close the account, move out half of the assets (prices aside), or pay under a quarter of "
    "the usual commission. A slump lowers that bar.",
)
NO_ADVICE = Text(
    "预测只用于安排服务，不是投资建议。", "The forecast is for planning service. It is no investment advice."
)
_UNTESTED = Text(
    "流失名单来自四条固定规则，其效果未经检验。",
    " Who may be leaving comes from four fixed rules, which are untested.",
)


def basis(run: Run) -> list[Text]:
    """What the month's warnings rest on."""
    facts = run.month.calls
    if facts is None:
        return [
            Text("这个月运行时还没有预测。", "This month was run before there were forecasts.") + _UNTESTED
        ]
    if not facts.history:
        why = Text(
            "客户细分资料文件没有逐月历史，所以没有预测。",
            "A ready file has no monthly history, so there is no forecast.",
        )
    elif facts.history < LEAST_MONTHS:
        why = Text(
            f"预测需要 {LEAST_MONTHS} 个月的历史，目前只有 {facts.history} 个月。",
            f"A forecast needs {LEAST_MONTHS} months of history, and there are {facts.history}.",
        )
    elif facts.backtest is None:
        why = Text(
            f"检验预测需要流失和留下的客户各 {LEAST_CASES} 例，更早的月份还要有例可学；目前的历史不够。",
            f"To test a forecast takes {LEAST_CASES} customers who left and as many who stayed, with earlier "
            "ones to learn from. The history has too few.",
        )
    else:
        return [_headline(facts.backtest)]
    return [why + _UNTESTED]


def _headline(backtest: Backtest) -> Text:
    month, method = backtest.months[-1], backtest.risk_method
    ours, chance = month.catches[method], month.by_chance[method]
    return Text(
        "流失名单依据：{method}。{scope}若在{month}这样列名单，会列出 {listed:,} 位客户，"
        "其中 {left:,.0f} 位在三个月内流失；"
        "随机抽取价值相当的客户，则是 {chance:,.0f} 位。",
        "Who may be leaving: {method}. {scope}of the {listed:,} customers that it would have listed in "
        "{month}, "
        "{left:,.0f} left within three months; of as many equally valuable ones picked by chance, "
        "{chance:,.0f}.",
    ).format(
        method=Text(METHODS[method].zh, METHODS[method].en.lower()),
        scope=Text(
            f"在全公司 {month.customers:,} 位客户的样本中，",
            f"In a sample of {month.customers:,} from the whole book, ",
        )
        if backtest.sampled
        else Text("就全部客户而言，", "In the whole book, "),
        month=period_label(month.period),
        listed=ours.listed,
        left=ours.left,
        chance=chance.left,
    )


def record(report: Report) -> list[Section]:
    """The backtest. Its amounts are the whole book's, which a filtered report must not give."""
    backtest = report.backtest
    if backtest is None:
        withheld = Text(
            "回测明细针对全部客户，经过筛选时不显示。",
            "The backtest's details are the whole book's, so a filter hides them.",
        )
        has_one = report.run.month.calls and report.run.month.calls.backtest
        return [
            Section(
                Text("名单的依据", "What the lists rest on"), basis(report.run) + [withheld] * bool(has_one)
            )
        ]
    return [_lists(backtest), _ranking(backtest), _calibration(backtest), _revenue(backtest)]


def _lists(backtest: Backtest) -> Section:
    rows: list[list[Text | Figure]] = []
    for month in reversed(backtest.months):
        catches = {_method(key, backtest.risk_method): catch for key, catch in month.catches.items()}
        catches[Text("随机抽取价值相当的客户", "By chance, equally valuable")] = month.by_chance[
            backtest.risk_method
        ]
        rows += [
            [
                *(period_label(month.period), title, (catch.listed, "count"), (round(catch.left), "count")),
                (catch.revenue, "money"),
                (catch.revenue / month.leaving_revenue if month.leaving_revenue else float("nan"), "share"),
            ]
            for title, catch in catches.items()
        ]
    how = Text(
        "每份名单只用当时已知的数据，再看其后三个月实际发生了什么。",
        "Each list uses only what was known at the time, and is checked against the next three months.",
    )
    headers = [
        *(
            Text("月份", "Month"),
            Text("方法", "Method"),
            Text("列出", "Listed"),
            Text("其中流失", "Of whom left"),
        ),
        Text("他们平时一季的佣金", "Their usual quarter's commission"),
        Text("占全部流失佣金", "Share of all that left"),
    ]
    return Section(
        Text("过去的名单会有多准", "How past lists would have done"), [how, LEAVING], headers, rows
    )


def _ranking(backtest: Backtest) -> Section:
    how = Text(
        "从高价值客户中任取一位流失的和一位留下的，各方法有多大比例把流失的排在前面；瞎猜是 50%。"
        "简单方法若得分更高，且同样长的名单找到的流失佣金不少于模型，就改用简单方法。",
        "Take two valuable customers, of whom one left. How often does each method put that one first? "
        "Guessing scores 50%. A simple method is used if it scores higher and, "
        "with a list of the same length, catches as much commission as the model.",
    )
    rows: list[list[Text | Figure]] = [
        [_method(key, backtest.risk_method), (score, "share")] for key, score in backtest.ranking.items()
    ]
    return Section(
        Text("哪种方法胜出", "Which method won"),
        [how],
        [Text("方法", "Method"), Text("排对的比例", "Ranked right")],
        rows,
    )


def _calibration(backtest: Backtest) -> Section:
    how = Text(
        "把这些月份的客户按模型给出的流失概率分成五等份。两列越接近，概率越可信。",
        "Those months' customers, in fifths by the model's chance of leaving. The closer the two columns, "
        "the "
        "more a chance can be taken at its word.",
    )
    names = [
        Text("最低", "Lowest"),
        Text("较低", "Low"),
        Text("中等", "Middle"),
        Text("较高", "High"),
        Text("最高", "Highest"),
    ]
    rows: list[list[Text | Figure]] = [
        [name, (fifth.customers, "count"), (fifth.predicted, "share"), (fifth.actual, "share")]
        for name, fifth in zip(names, backtest.fifths, strict=True)
    ]
    headers = [
        Text("风险", "Risk"),
        Text("例数", "Cases"),
        Text("预计流失", "Expected to leave"),
        Text("实际流失", "Left"),
    ]
    return Section(Text("概率是否可信", "Whether the chances hold"), [how], headers, rows)


def _revenue(backtest: Backtest) -> Section:
    month = backtest.months[-1]
    how = Text(
        "{month}之后的三个月，这些客户实际付了 {paid} 佣金。总额主要取决于行情，"
        "而行情无法预测：请用它比较客户，不要用来做预算。",
        "In the three months after {month}, these customers paid {paid}. The total is mostly the market's "
        "doing, which is not forecast: use the figure to compare customers, not to set a budget.",
    ).format(month=period_label(month.period), paid=yuan(month.revenue))
    rows: list[list[Text | Figure]] = [
        [_method(key, backtest.revenue_method), (error, "money"), (month.predicted[key], "money")]
        for key, error in backtest.errors.items()
    ]
    headers = [
        Text("方法", "Method"),
        Text("户均误差", "Mean error a customer"),
        Text("预计总额", "Total expected"),
    ]
    return Section(Text("下一季度的佣金", "Next quarter's commission"), [how, NO_ADVICE], headers, rows)


def _method(key: str, winner: str) -> Text:
    return METHODS[key] + IN_USE if key == winner else METHODS[key]


def results(report: Report) -> list[Section]:
    """What became of the lists of one, three and six months ago, and the effect of calling."""
    return [_follow_up(report.call_follow_up()), _effects(report.call_effects())]


def _after(months: int) -> Text:
    return Text(f"{months} 个月后", f"{months} month{'s' * (months > 1)}")


def _follow_up(table: pd.DataFrame) -> Section:
    title = Text("一、三、六个月之后", "After one, three and six months")
    if table.empty:
        return Section(
            title,
            [Text("一、三、六个月之前都没有名单。", "There is no list from one, three or six months ago.")],
        )
    rows: list[list[Text | Figure]] = [
        [
            *(_after(row.months), period_label(row.period), LISTS[row.list], GROUPS[row.group]),
            *(
                (row.customers, "count"),
                (row.left, "count"),
                (row.left / row.customers, "share"),
                (row.change, "money"),
            ),
        ]
        for row in table.itertuples()
    ]
    headers = [
        *(
            Text("时间", "After"),
            Text("名单月份", "Listed in"),
            CUSTOMER_COLUMNS["list"].title,
            Text("回访情况", "Call"),
        ),
        *(SEGMENT_COLUMNS["customers"].title, Text("流失", "Left"), Text("流失比例", "Share who left")),
        Text("佣金比平时增减", "Commission against their usual"),
    ]
    quiet = Text("一个月后只计前两种情况。", " After one month, only the first two count.")
    coarse = Text(
        "没有逐月历史时，只有销户或资产减半才算流失。",
        "Without monthly history, only a closing or a halving of assets counts.",
    )
    return Section(title, [coarse if table["change"].isna().all() else LEAVING + quiet], headers, rows)


def _effects(table: pd.DataFrame | None) -> Section:
    title = Text("回访的效果", "The effect of calling")
    if table is None:
        unknown = Text(
            "未知。联系得上的客户本来就与联系不上的不同，许多预警不打电话也会消失。"
            "要测量效果，请在 settings.toml 的 [calls] 中设置 holdout_share，随机留出一部分客户不回访。",
            "Not known. Customers who can be reached differ from those who cannot, "
            "and many warnings pass with "
            "no call. To measure it, set holdout_share under [calls] in settings.toml, which leaves a random "
            "part of each list uncalled.",
        )
        return Section(title, [unknown])
    if table.empty:
        early = Text(
            f"还不能判断：交给经理的和对照组各需至少 {LEAST_COMPARED} 位客户，且名单已过去一个月。",
            f"Too early to say. It takes {LEAST_COMPARED} customers given to managers and as many held out, "
            "a "
            "month after their list.",
        )
        return Section(title, [early])
    how = Text(
        "交给经理的客户（无论是否联系上）减去随机留出的对照组；括号内是 95% 置信区间。区间包含零时，"
        "还看不出效果。",
        "Those given to managers, reached or not, less those held out at random. In brackets is the 95% "
        "interval: while it includes zero, no effect has been shown.",
    )
    points, amounts = "{:+.1f} [{:+.1f}; {:+.1f}]", "{:+,.0f} [{:+,.0f}; {:+,.0f}]"
    rows: list[list[Text | Figure]] = [
        [
            *(LISTS[row.list], _after(row.months), (row.given, "count"), (row.held_out, "count")),
            same(points.format(100 * row.left, 100 * row.left_low, 100 * row.left_high)),
            same("-" if pd.isna(row.change) else amounts.format(row.change, row.change_low, row.change_high)),
            _verdict(row.left_low, row.left_high),
        ]
        for row in table.itertuples()
    ]
    headers = [
        *(
            CUSTOMER_COLUMNS["list"].title,
            Text("时间", "After"),
            Text("交给经理", "Given"),
            GROUPS["held_out"],
        ),
        *(
            Text("流失比例之差（百分点）", "Leaving, in points"),
            Text("户均佣金之差（元）", "Commission, yuan a customer"),
        ),
        Text("对流失的结论", "Verdict on leaving"),
    ]
    return Section(title, [how], headers, rows)


def _verdict(low: float, high: float) -> Text:
    if high < 0:
        return Text("流失更少", "Fewer left")
    return Text("流失更多", "More left") if low > 0 else Text("看不出差别", "No difference shown")


def list_rules(run: Run) -> dict[Text, Text]:
    """Who is on each list and what is at stake, as the month was run."""
    settings, facts = run.month.call_settings, run.month.calls
    backtest = facts.backtest if facts else None
    rules = Text(
        "佣金或资产居前 {valuable_share:.0%} 的客户，且符合其一：{when}净转出 {outflow_share:.0%} "
        "以上的资产（不含市值涨跌）；"
        "原来每年至少交易 {usual_trades} 次，现减少 {trading_drop:.0%} 以上；"
        "{beyond}亏损达本金的 {loss_rate:.0%}。",
        "In the top {valuable_share:.0%} by commission or assets, and one of: "
        "moved out {outflow_share:.0%} of their "
        "assets {when} (price changes aside); trading down {trading_drop:.0%} from at least {usual_trades} "
        "trades "
        "a year; lost {loss_rate:.0%} of their capital{beyond}.",
    )
    forecast = Text(
        "流失概率乘以年佣金居前 {forecast_share:.0%} 的客户；以及警报：佣金或资产居前 {valuable_share:.0%}，"
        "且{when}净转出 {outflow_share:.0%} 以上资产的客户。",
        "The top {forecast_share:.0%} by chance of leaving times a year's commission. Also alerts: "
        "those in the top "
        "{valuable_share:.0%} by commission or assets who moved out {outflow_share:.0%} of their assets "
        "{when}.",
    )
    upgrade = Text(
        "归属清晰度不高于 {upgrade_clarity:.0%}，且次近客群的户均佣金高于全体客户，"
        "其佣金中位数也高于本客群和客户本人。",
        "Clarity of {upgrade_clarity:.0%} or less, next to a segment of above-average commission whose "
        "median is "
        "above that of their own segment and what they pay now.",
    )
    if facts:
        upgrade += Text(
            "该客群须资产更多，且没有跑输市场。",
            " That segment must hold more assets, and must not lose to the market.",
        )
    terms = {
        LISTS["leaving"]: forecast if backtest and backtest.risk_method != "rules" else rules,
        LISTS["inactive"]: Text(
            "期末资产不低于 {least}，区间内交易不超过 {inactive_trades} 次。",
            "Closing assets of {least} or more, and at most {inactive_trades} trades in the window.",
        ),
        LISTS["upgrade"]: upgrade,
        CUSTOMER_COLUMNS["call_stake"].title: stake(run),
    }
    if facts:
        terms[Text("回访数量", "Number of calls")] = Text(
            "每位客户经理每月最多 {calls_per_manager:,} 个；联系上的客户在其后 {rest_months} "
            "个月内不再列入。",
            "At most {calls_per_manager:,} a month for each manager. A customer who was reached is left "
            "off the "
            "lists of the next {rest_months} months.",
        )
    recently = Text(f"最近 {RECENT_DAYS} 天", f"in the last {RECENT_DAYS} days")
    values = settings.model_dump() | {
        "least": yuan(settings.inactive_assets),
        "when": recently if run.window else Text("区间内", "in the window"),
        "beyond": Text("扣除市场涨跌后", " beyond the market") if facts else "",
    }
    return {title: words.format(**values) for title, words in terms.items()}


def stake(run: Run) -> Text:
    if run.month.calls and run.month.calls.backtest:
        return Text(
            "对可能流失的客户，涉及年佣金是流失概率乘以其一年的佣金；对其他名单，是不回访时预计一年增加的佣金。",
            "For a customer who may leave, the stake is their chance of leaving times a year's commission. "
            "On the "
            "other lists, it is the growth that the forecast expects in a year with no call made.",
        )
    return Text(
        "对可能流失的客户，涉及年佣金是其目前一年的佣金；对其他名单，只是未经检验的估计，没有依据时为零。",
        "For a customer who may leave, the stake is the commission now paid in a year. "
        "On the other lists it is "
        "an untested estimate, or zero where there is nothing to go on.",
    )
