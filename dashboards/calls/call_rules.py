"""Who is on each list, and what is at stake."""

from functools import partial

from dashboards.wording import CUSTOMER_COLUMNS
from etl.khxfzl import RECENT_DAYS
from etl.store import Run
from segmentation.revenue import about_revenue
from segmentation.service.reasons import LISTS
from segmentation.text import Text, yuan


def list_rules(run: Run) -> dict[Text, Text]:
    """Who is on each list and what is at stake, as the month was run."""
    settings, facts = run.month.call_settings, run.month.calls
    backtest = facts.backtest if facts else None
    rules = Text(
        "佣金或资产居前 {valuable_share:.0%} 的客户，且符合其一：{when}净转出 {outflow_share:.0%} "
        "以上的资产（不含市值涨跌）；"
        "原来每年至少交易 {usual_trades} 次，现减少 {trading_drop:.0%} 以上；"
        "{beyond}亏损达本金的 {loss_rate:.0%}。",
        "In the top {valuable_share:.0%} by commission or assets, and one of: moved out {outflow_share:.0%} "
        "of their assets {when} (price changes aside); trading down {trading_drop:.0%} from at least "
        "{usual_trades} trades a year; lost {loss_rate:.0%} of their capital{beyond}.",
    )
    forecast = Text(
        "流失概率乘以年佣金居前 {forecast_share:.0%} 的客户；以及警报：佣金或资产居前 {valuable_share:.0%}，"
        "且{when}净转出 {outflow_share:.0%} 以上资产的客户。",
        "The top {forecast_share:.0%} by chance of leaving times a year's commission. Also alerts: those in "
        "the top {valuable_share:.0%} by commission or assets who moved out {outflow_share:.0%} of their "
        "assets {when}.",
    )
    upgrade = Text(
        "归属清晰度不高于 {upgrade_clarity:.0%}，且次近客群的户均佣金高于全体客户，"
        "其佣金中位数也高于本客群和客户本人。",
        "Clarity of {upgrade_clarity:.0%} or less, next to a segment of above-average commission whose "
        "median is above that of their own segment and what they pay now.",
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
            "At most {calls_per_manager:,} a month for each manager. A customer who was reached is left off "
            "the lists of the next {rest_months} months.",
        )
    recently = Text(f"最近 {RECENT_DAYS} 天", f"in the last {RECENT_DAYS} days")
    values = settings.model_dump() | {
        "least": yuan(settings.inactive_assets),
        "when": recently if run.window else Text("区间内", "in the window"),
        "beyond": Text("扣除市场涨跌后", " beyond the market") if facts else "",
    }
    valued = partial(about_revenue, has_other=run.month.own.has_revenue)
    return {valued(title): valued(words).format(**values) for title, words in terms.items()}


def stake(run: Run) -> Text:
    return about_revenue(_stake(run), run.month.own.has_revenue)


def _stake(run: Run) -> Text:
    if run.month.calls and run.month.calls.backtest:
        return Text(
            "对可能流失的客户，涉及年佣金是流失概率乘以其一年的佣金；对其他名单，是不回访时预计一年增加的佣金。",
            "For a customer who may leave, the stake is their chance of leaving times a year's commission. "
            "On the other lists, it is the growth that the forecast expects in a year with no call made.",
        )
    return Text(
        "对可能流失的客户，涉及年佣金是其目前一年的佣金；对其他名单，只是未经检验的估计，没有依据时为零。",
        "For a customer who may leave, the stake is the commission now paid in a year. On the other lists "
        "it is an untested estimate, or zero where there is nothing to go on.",
    )
