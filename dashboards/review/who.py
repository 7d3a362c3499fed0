"""Who moved the totals, and who stands out from their like."""

from dashboards.review.headlines import COMMISSION, NET_NEW_MONEY, dated
from dashboards.review.month import ASSETS, CHANGE, FIGURES
from dashboards.review.tables import Entry, Figure, Segment, Table, listed
from dashboards.wording import SEGMENT_COLUMNS, Column
from etl.report import Report
from etl.report.spans import window_label
from segmentation.describe.peers import FAR, FEWEST_PEERS, TURNOVER_BANDS
from segmentation.text import Text, same, yuan

LEVELS = {
    "khh": Text("客户", "Customers"),
    "khjl": Text("客户经理", "Account managers"),
    "yyb": Text("营业部", "Branches"),
}
MOST_UNITS = 20  # of a longer list, as many from each end


def levels(report: Report) -> list[str]:
    """Branches and managers, where there are several to compare."""
    return [by for by in ("yyb", "khjl") if len(report.choices(by)) > 1]


def movers(report: Report, names: bool) -> list[Table]:
    review, tables = report.review, []
    if not review.spans:
        return []
    month, label = review.history[report.run.period], review.spans["month"].label
    change = Column(CHANGE, "money_change")
    figures = {
        "assets": {
            "assets_before": Column(dated(ASSETS, same(str(month.opening))), "money"),
            "assets": Column(dated(ASSETS, same(str(month.closing))), "money"),
            "change": change,
            "net_new_money": Column(Text("其中净流入", "Of which net new money"), "money_change"),
        }
    }
    if "previous" in review.spans:
        figures["commission"] = {
            "commission_before": Column(dated(COMMISSION, review.spans["previous"].label), "money"),
            "commission": Column(dated(COMMISSION, label), "money"),
            "change": change,
        }
    titles = {
        "assets": Text("资产变动最大的{level}", "{level}: the largest falls and rises in assets"),
        "commission": Text("佣金变动最大的{level}", "{level}: the largest falls and rises in commission"),
    }
    for by in ("khh", *levels(report)):
        for measure, columns in figures.items():
            rows = review.movers(measure, by, names=names)
            if rows is not None and len(rows):
                tables.append(
                    listed(f"{by}_{measure}", titles[measure].format(level=LEVELS[by]), None, rows, columns)
                )
    return tables


def against_mix(report: Report, most: int = MOST_UNITS) -> list[Table]:
    window = window_label(report.run)
    columns = {
        "customers": SEGMENT_COLUMNS["customers"],
        "commission": Column(dated(COMMISSION, window), "money"),
        "expected": Column(Text("按客群结构应有", "What its mix would give"), "money"),
        "gap": Column(Text("差额", "Gap"), "money_change"),
        "chance": Column(Text("偶然波动（±）", "Chance (±)"), "money"),
        "net_new_money": Column(dated(NET_NEW_MONEY, window), "money_change"),
        "lost": Column(dated(FIGURES["closed"].title, window), "count"),
    }
    tables = []
    for by in levels(report):
        about = Text(
            "应有佣金：每位客户都按本范围内其客群的户均佣金计。差额小于偶然波动时，不说明做得好坏。",
            "Its mix would give each customer the mean commission of their segment in this report. "
            "A gap smaller than chance says nothing of performance.",
        )
        units = report.review.against_mix(by)
        if len(units) > 2 * most:
            about += Text(
                f"共 {len(units):,} 项，这里是差额最低和最高的各 {most} 项。",
                f" Of {len(units):,}, these are the {most} at each end.",
            )
            units = units.iloc[[*range(most), *range(-most, 0)]]
        title = Text("{level}与其客群结构的对比", "{level} against their mix of segments").format(
            level=LEVELS[by]
        )
        tables.append(listed(f"mix_{by}", title, about, units, columns))
    return tables


def rates(report: Report, names: bool) -> list[Table]:
    review = report.review
    cells, unusual = review.rates, review.unusual_rates(names=names)
    if cells is None or unusual is None or cells.empty:
        return []
    label = review.spans["month"].label
    columns = {
        "customers": Column(Text("有交易的客户", "Customers who traded"), "count"),
        "turnover": FIGURES["turnover"],
        "commission": FIGURES["commission"],
        "median_rate": Column(Text("佣金率中位数", "Median rate"), "fee"),
        "pay_more": Column(Text("远高于同类", "Pay far more"), "count"),
        "pay_less": Column(Text("远低于同类", "Pay far less"), "count"),
    }
    bands = Table(
        "rates",
        dated(Text("佣金率与成交金额", "Commission rate against turnover"), label),
        Text(
            f"同类客户属于同一客群、同一成交金额档，且不少于 {FEWEST_PEERS} 位。"
            f"远高于是达到其中位数的 {FAR} 倍，远低于是不超过其 {1 / FAR:.0%}。",
            f"Peers are {FEWEST_PEERS} or more who share a segment and a band of turnover. "
            f"Far more is {FAR} times their median rate, and far less is {1 / FAR:.0%} of it.",
        ),
        [
            Text("客群", "Segment"),
            Text("当月成交金额", "A customer's turnover"),
            *(c.title for c in columns.values()),
        ],
        [
            [Segment(number), _band(band), *(Figure(row[name], c.kind) for name, c in columns.items())]
            for (number, band), row in cells.iterrows()
        ],
    )
    figures = {name: FIGURES[name] for name in ("trades", "turnover", "rate")} | {
        "peer_rate": Column(Text("同类客户", "Peers' rate"), "fee"),
        "difference": Column(Text("多付或少付", "Paid beyond it"), "money_change"),
    }
    title = dated(Text("佣金率远低于或远高于同类的客户", "Who pays far less or more than their peers"), label)
    about = Text(
        "按差额列出两端的客户。每笔最低佣金会抬高小额多笔者的佣金率。",
        "Those for whom it makes most difference. A minimum fee raises the rate of many small trades.",
    )
    return [bands, *([listed("unusual_rates", title, about, unusual, figures)] if len(unusual) else [])]


def _band(least: float) -> Text:
    above = [edge for edge in TURNOVER_BANDS if edge > least]
    if not above:
        return Text("{least}以上", "{least} or more").format(least=yuan(least))
    words = Text("{least}至{most}", "{least} to {most}") if least else Text("不足{most}", "under {most}")
    return words.format(least=yuan(least), most=yuan(above[0]))


def cohorts(report: Report) -> list[Table]:
    review = report.review
    if review.cohorts is None or not review.cohorts["opened"].any():
        return []
    columns = {
        "opened": FIGURES["opened"],
        "still_here": Column(Text("仍未销户", "Still here"), "count"),
        "funded": Column(Text("月末有资产", "Funded now"), "count"),
        "traded": Column(Text("曾经交易", "Have traded"), "count"),
        "trading": Column(dated(Text("有交易", "Trading"), review.spans["month"].label), "count"),
        "assets": SEGMENT_COLUMNS["assets"],
    }
    columns = {name: column for name, column in columns.items() if name in review.cohorts}
    named = [(review.label(key), row) for key, row in review.cohorts.iterrows()]
    rows: list[list[Entry]] = [
        [name, *(Figure(row[column], shown.kind) for column, shown in columns.items())]
        for name, row in [*named, (Text("合计", "Total"), review.cohorts.sum().round(2))]
    ]
    about = Text(
        "各月新开的账户在本月末的状况。开户越晚，入金和交易的时间越短。",
        "Where each month's new accounts stand now. The later ones have had less time to fund and to trade.",
    )
    headers = [Text("开户月份", "Opened in"), *(column.title for column in columns.values())]
    return [
        Table("cohorts", Text("按开户月份", "Cohorts by opening month"), about, headers, rows, total=True)
    ]
