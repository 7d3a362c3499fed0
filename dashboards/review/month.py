"""The month's own figures, and why they moved."""

import pandas as pd

from dashboards.review.headlines import COMMISSION, NET_NEW_MONEY, dated
from dashboards.review.tables import Entry, Figure, Table, listed
from dashboards.wording import Column
from etl.periods import period_label
from etl.report import Report
from etl.report.month_sums import PER_DAY
from segmentation.text import Text, same

ASSETS = Text("资产", "Assets")
CHANGE = Text("变动", "Change")
YEAR_TO_DATE = Text("{months}累计", "Year to date, {months}")
FIGURES = {
    "commission": Column(COMMISSION, "money"),
    "other_revenue": Column(Text("其他收入", "Other revenue"), "money"),
    "revenue": Column(Text("创收合计", "All revenue"), "money"),
    "turnover": Column(Text("成交金额", "Turnover"), "money"),
    "rate": Column(Text("佣金率", "Commission rate"), "fee"),
    "trades": Column(Text("交易次数", "Trades"), "count"),
    "net_new_money": Column(NET_NEW_MONEY, "money_change"),
    "opened": Column(Text("开户数", "Accounts opened"), "count"),
    "closed": Column(Text("销户数", "Accounts closed"), "count"),
    "trading_days": Column(Text("交易日数", "Trading days"), "count"),
}
DAILY = {
    f"{name}_per_day": Column(
        Text("日均{title}", "{title} a trading day").format(title=FIGURES[name].title),
        "number" if FIGURES[name].kind == "count" else FIGURES[name].kind,
    )
    for name in PER_DAY
}
STEPS = {
    "reassigned": Text("调入调出本范围", "Entered or left the selection"),
    "market": Text("市场盈亏", "Market, income, fees"),
    "deposits": Text("存入", "Deposits"),
    "withdrawals": Text("取出", "Withdrawals"),
    "moved": Text("证券净转入", "Securities moved"),
    "opened": Text("新开账户", "New accounts"),
    "closed": Text("销户账户", "Closed accounts"),
    "trading_days": Text("交易日数", "Trading days"),
    "turnover": Text("日均成交金额", "Turnover a day"),
    "trades": Text("日均交易次数", "Trades a day"),
    "rate": Text("平均佣金率", "Average rate"),
    "per_trade": Text("每笔佣金", "Commission a trade"),
}
NET_NEW_MONEY_IS = Text(
    "净流入是存入减取出，加净转入的证券。",
    "Net new money is deposits less withdrawals, plus securities moved in.",
)
FILTERED = Text(
    "各月均按目前在本范围内的客户计算。",
    " Every month is that of the customers who are in this selection now.",
)
WHY_ASSETS = Text("资产为何变动", "Why assets moved")
WHY_COMMISSION = Text("佣金为何变动", "Why commission moved")
ABOUT_ASSETS = Text(
    "当月新开和销户账户的资金与证券单独列示。市场盈亏含红利、利息和费用。",
    "What accounts opened or closed in the month brought or took is in their own steps.",
)
ABOUT_COMMISSION = Text(
    "平均数也随交易客户的构成而变，不一定是调了价。",
    "An average also moves with who trades, so it need not mean that prices changed.",
)


def figures(report: Report) -> list[Table]:
    review = report.review
    if review.figures is None:
        return []
    spans, known = review.spans, review.figures.dropna(how="all")
    changes = {"previous": Text("环比", "Change"), "last_year": Text("同比", "Change")}
    headers = [Text("指标", "Figure")]
    for name, span in spans.items():
        headers += [YEAR_TO_DATE.format(months=span.label) if name == "year_to_date" else span.label]
        headers += [changes[name]] if name in changes else []

    def row(figure: str, column: Column) -> list[Entry]:
        entries: list[Entry] = [column.title]
        for name in spans:
            entries.append(Figure(known.loc[figure, name], column.kind))
            if name in changes and column.kind == "money_change":  # it may be below zero, so it has no rate
                entries.append(
                    Figure(round(known.loc[figure, "month"] - known.loc[figure, name], 2), column.kind)
                )
            elif name in changes:
                entries.append(Figure(review.growth(figure, name), "rate"))
        return entries

    rows = [row(figure, column) for figure, column in (FIGURES | DAILY).items() if figure in known.index]
    about = NET_NEW_MONEY_IS + (FILTERED if report.filters.active else same(""))
    return [Table("figures", Text("当月数字", "The month's own figures"), about, headers, rows)]


def by_month(report: Report) -> list[Table]:
    review = report.review
    if review.figures is None or len(review.by_month) < 2:
        return []
    table = listed("by_month", Text("逐月数字", "Month by month"), None, review.by_month, FIGURES)
    rows = [
        [_short(review.label(key)), *row] for key, row in zip(review.by_month.index, table.rows, strict=True)
    ]
    return [Table(table.key, table.title, None, [Text("月份", "Month"), *table.headers], rows)]


def _short(label: Text) -> Text:
    """2025-12 fits under a chart's bar, and 2025年12月 does not."""
    return same(label.en) if " " not in label.en else label


def asset_steps(report: Report) -> list[tuple[Text, float]]:
    review = report.review
    if review.asset_bridge is None:
        return []
    month = review.history[report.run.period]
    return _steps(review.asset_bridge, same(str(month.opening)), same(str(month.closing)))


def commission_steps(report: Report, since: str = "previous") -> list[tuple[Text, float]]:
    review = report.review
    if (bridge := review.commission_bridge(since)) is None:
        return []
    return _steps(bridge, review.spans[since].label, review.spans["month"].label)


def _steps(bridge: pd.Series, before: Text, after: Text) -> list[tuple[Text, float]]:
    titles = STEPS | {"before": before, "after": after}
    return [(titles[step], amount) for step, amount in bridge.items()]


def bridges(report: Report) -> list[Table]:
    found = [
        ("assets", WHY_ASSETS, ABOUT_ASSETS, asset_steps(report)),
        (
            "commission",
            WHY_COMMISSION + Text("（环比）", ", on last month"),
            ABOUT_COMMISSION,
            commission_steps(report),
        ),
        (
            "yearly",
            WHY_COMMISSION + Text("（同比）", ", on last year"),
            None,
            commission_steps(report, "last_year"),
        ),
    ]
    return [
        Table(
            key,
            title,
            about,
            [Text("项目", "Step"), Text("金额", "Amount")],
            [
                [step, Figure(amount, "money" if place in (0, len(steps) - 1) else "money_change")]
                for place, (step, amount) in enumerate(steps)
            ],
            total=True,
        )
        for key, title, about, steps in found
        if steps
    ]


def segment_changes(report: Report) -> list[Table]:
    if report.previous is None:
        return []
    spans = report.review.spans
    about = Text(
        "转入者按本月数计，转出者按上期数计，含新增和退出的客户。",
        "Those who moved in count at their later amount, and those who moved out at their earlier one. "
        "They include those who joined and left.",
    )
    if report.previous.model_id != report.run.model_id:
        about += Text(
            "两个月的模型不同，部分转入转出来自重新聚类。", " Some moved because the segments were refitted."
        )
    tables = []
    for measure, split in report.review.segment_changes.items():
        if measure == "assets":
            title, ends = ASSETS, (period_label(report.previous.period), period_label(report.run.period))
        else:
            title, ends = COMMISSION, (spans["previous"].label, spans["month"].label)
        columns = {
            "before": Column(dated(title, ends[0]), "money"),
            "same": Column(Text("留在本客群的客户", "Those who stayed"), "money_change"),
            "moved_in": Column(Text("转入", "Moved in"), "money_change"),
            "moved_out": Column(Text("转出", "Moved out"), "money_change"),
            "after": Column(dated(title, ends[1]), "money"),
        }
        heading = Text("各客群{title}的变动", "{title}: each segment's change").format(title=title)
        tables.append(listed(f"split_{measure}", heading, about, split.reset_index(), columns, total=True))
    return tables
