"""What a month's review leaves out, and what would supply it."""

from math import isnan
from typing import TYPE_CHECKING

from segmentation.text import Text

if TYPE_CHECKING:
    from etl.report.review import Review

GAPS = {
    "ready_file": Text(
        "现成的客户细分资料只有全年合计，所以没有当月数字及其变动原因。用柜台的流水和快照运行即可得到。",
        "A ready khxfzl file has only a year's totals, so the month's own figures and why they moved are "
        "left out. Running the counter's journals and snapshots would supply them.",
    ),
    "format_1": Text(
        "这个月由旧版本保存，没有分月数据，所以没有当月数字及其变动原因。用柜台的表重新运行这个月即可得到。",
        "An earlier version stored this month without its monthly sums, so the month's own figures and why "
        "they moved are left out. Running the month again from the counter's tables would supply them.",
    ),
    "short_window": Text(
        "统计区间不足这一个月，所以没有当月数字。请把期初快照选在上月末或更早。",
        "The window does not hold the whole month, so the month's own figures are left out. "
        "An opening snapshot of last month's end, or earlier, would supply them.",
    ),
    "previous": Text(
        "没有上月的数字，所以没有环比和佣金变动的原因。提供上月的流水及其期初快照并运行上月即可得到。",
        "Last month's figures are left out, and with them why commission moved. "
        "Running last month, from its journals and the snapshots on both sides, would supply them.",
    ),
    "last_year": Text(
        "没有去年同月的数字。提供该月的流水及其前后两个快照，并运行上一个月和本月即可得到。",
        "The same month of last year is left out. "
        "Running last month and this one, with its journals and the snapshots on both sides, "
        "would supply it.",
    ),
    "last_years_accounts": Text(
        "没有去年同月的开户数和销户数。运行上一个月即可得到。",
        "Last year's openings and closures are left out. Running last month would supply them.",
    ),
    "year_to_date": Text(
        "本年累计不含年初的部分月份。提供自上年末起的快照和流水，并运行这些月份即可得到。",
        "The year so far lacks its first months. "
        "Running them, from the snapshots and journals since last year's end, would supply them.",
    ),
    "snapshot": Text(
        "没有上月末的资产，所以没有资产变动的原因。提供上月末的资金（khzj）和持仓（tgk）快照即可得到。",
        "Why assets moved is left out. Snapshots of cash (khzj) and holdings (tgk) at last month's end would "
        "supply it.",
    ),
    "turnover": Text(
        "没有成交金额和佣金率。在委托表（wtsbk）中提供成交金额列（cjje）即可得到。",
        "Turnover and the commission rate are left out. "
        "A column of the amount traded (cjje) in the orders (wtsbk) would supply them.",
    ),
    "opened": Text(
        "没有开户数和按开户月份的分析。在客户资料（khjbzl）中提供开户日期（khrq）即可得到。",
        "Openings and cohorts are left out. Opening days (khrq) in the customer list (khjbzl) would supply "
        "them.",
    ),
    "closed": Text(
        "没有销户数：没有任何账户带销户日期。在客户资料（khjbzl）中提供销户日期（xhrq）即可得到。",
        "Closures are left out, as no account has a closing day. "
        "Closing days (xhrq) in the customer list (khjbzl) would supply them.",
    ),
}


def gaps(review: Review) -> dict[str, Text]:
    """Those of GAPS that apply."""
    if not (spans := review.spans):
        stored = "format_1" if review.report.run.window else "ready_file"
        key = "short_window" if review.history else stored
        return {key: GAPS[key]}
    known = [event for event in ("opened", "closed") if review.knows(event)]
    applies = {
        "previous": "previous" not in spans,
        "last_year": "last_year" not in spans,
        "last_years_accounts": "last_year" in spans and any(isnan(review.of("last_year")[e]) for e in known),
        "year_to_date": "year_to_date" not in spans or not spans["year_to_date"].months[0].endswith("-01"),
        "snapshot": review.asset_bridge is None,
        "turnover": not all(review.history[key].has_turnover for s in spans.values() for key in s.months),
        "opened": "opened" not in known,
        "closed": "closed" not in known,
    }
    return {key: GAPS[key] for key, missing in applies.items() if missing}
