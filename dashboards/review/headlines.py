"""What the Overview and the workbook begin with."""

from dataclasses import dataclass

import numpy as np

from dashboards.wording import SEGMENT_COLUMNS, Kind, written
from etl.periods import period_label
from etl.report import Report
from etl.report.spans import window_label
from segmentation.describe.profiles import WHOLE_BOOK
from segmentation.text import Text, yuan

COMMISSION = SEGMENT_COLUMNS["commission"].title
NET_NEW_MONEY = Text("净流入", "Net new money")
FINDINGS = Text("本月要点", "What changed, and why")
_ON = Text("较{month}", "on {month}")


@dataclass(frozen=True)
class Headline:
    title: Text
    value: float
    kind: Kind
    change: Text | None = None
    since: Text | None = None


def dated(title: Text, period: Text) -> Text:
    return Text("{title}（{period}）", "{title}, {period}").format(title=title, period=period)


def headlines(report: Report) -> list[Headline]:
    """Two runs' windows share all but a month, so a window's commission is never given with a change."""
    review, whole, value = report.review, report.table.loc[WHOLE_BOOK], report.value
    title = SEGMENT_COLUMNS[value].title
    levels = [_level(report, "customers"), _level(report, "assets")]
    if not review.spans:
        window = window_label(report.run)
        returns = Headline(dated(SEGMENT_COLUMNS["return_rate"].title, window), whole["return_rate"], "rate")
        return [Headline(dated(title, window), whole[value], "money"), *levels, returns]
    month, label = review.of("month"), review.spans["month"].label
    paid = dated(title, label), month[value]
    brought = dated(NET_NEW_MONEY, label), month["net_new_money"]
    if "previous" not in review.spans:
        return [Headline(*paid, "money"), *levels, Headline(*brought, "money_change")]
    since, growth = _ON.format(month=review.spans["previous"].label), review.growth(value)
    more = round(month["net_new_money"] - review.of("previous")["net_new_money"], 2)
    return [
        Headline(*paid, "money", None if np.isnan(growth) else written(growth, "rate"), since),
        *levels,
        Headline(*brought, "money_change", written(more, "money_change"), since),
    ]


def main_gaps(report: Report) -> list[Text]:
    """What a first page would have said, had the source allowed."""
    review = report.review
    return [text for key, text in review.gaps.items() if key in ("previous", "snapshot") or not review.spans]


def calls_to_make(report: Report) -> list[Text]:
    totals = report.call_totals()
    listed = Text(
        "{title}：{count:,} 位客户，涉及年佣金 {stake}。",
        "{title}: {count:,} to call, with {stake} of yearly commission at stake.",
    )
    chosen = Text("{title}：{count:,} 位客户。", "{title}: {count:,} to call.")
    return [
        (report.valued(listed) if totals.loc[key, "call_stake"] else chosen).format(
            title=title, count=totals.loc[key, "customers"], stake=yuan(totals.loc[key, "call_stake"])
        )
        for key, title in report.lists.items()
        if totals.loc[key, "customers"]
    ]


def _level(report: Report, measure: str) -> Headline:
    column, value = SEGMENT_COLUMNS[measure], report.table.loc[WHOLE_BOOK, measure]
    if report.previous is None or report.change is None:
        return Headline(column.title, value, column.kind)
    change = written(report.change.loc[WHOLE_BOOK, f"{measure}_rate"], "rate")
    since = _ON.format(month=period_label(report.previous.period))
    return Headline(column.title, value, column.kind, change, since)
