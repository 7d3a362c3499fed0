"""What became of earlier lists, and the effect of calling."""

import pandas as pd

from dashboards.calls.forecast import LEAVING
from dashboards.calls.sections import Figure, Section
from dashboards.wording import CUSTOMER_COLUMNS, SEGMENT_COLUMNS
from etl.periods import period_label
from etl.report import Report
from etl.report.calls import GROUPS
from segmentation.service.outcomes import LEAST_COMPARED
from segmentation.service.reasons import LISTS
from segmentation.text import Text, same


def results(report: Report) -> list[Section]:
    """What became of the lists of one, three and six months ago, and the effect of calling."""
    sections = _follow_up(report.call_follow_up()), _effects(report.call_effects())
    return [section.reworded(report.valued) for section in sections]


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
            "Not known. Customers who can be reached differ from those who cannot, and many warnings pass "
            "with no call. To measure it, set holdout_share under [calls] in settings.toml, which leaves a "
            "random part of each list uncalled.",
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
