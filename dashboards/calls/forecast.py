"""What the warnings rest on, and the forecast's record."""

from dashboards.calls.sections import Figure, Section
from etl.periods import period_label
from etl.report import Report
from etl.store import Run
from segmentation.service.backtest import LEAST_CASES, LEAST_MONTHS, Backtest
from segmentation.text import Text, yuan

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
        "{month}, {left:,.0f} left within three months; of as many equally valuable ones picked by chance, "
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
    return [part(backtest).reworded(report.valued) for part in (_lists, _ranking, _calibration, _revenue)]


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
        "the more a chance can be taken at its word.",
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
        "{month}之后的三个月，这些客户实际贡献了 {paid} 佣金。总额主要取决于行情，"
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
