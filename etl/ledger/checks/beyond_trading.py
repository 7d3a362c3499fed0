"""Other revenue and products: what is missing from them, and how products were valued."""

from typing import Any

from etl.khxfzl import Check
from etl.ledger.months.window_rows import WindowRows
from etl.periods import month_ranges
from segmentation.text import Text, UserError, joined

MOST_KINDS = 20

TOO_MANY_KINDS = Text(
    "qtsr 的类别列有 {count:,} 种不同的值，最多可有 {most} 种。请归并类别，"
    '或在设置的 [columns.qtsr] 下写 lb = ""。',
    "The kind column of qtsr has {count:,} different values, and can have {most}. "
    'Merge some, or put lb = "" under [columns.qtsr].',
)
NO_REVENUE = Text(
    "此前的月份有其他收入（qtsr），而 {month} 的没有提供。没有其他收入的月份，请提供只有表头的文件。",
    "Earlier months have other revenue (qtsr), and none came for {month}. "
    "For a month without any, supply a file with only the header.",
)
NO_PRODUCTS = Text(
    "{earlier} 有产品持仓（cpcc），而 {closing} 的没有提供。",
    "There are products held (cpcc) for {earlier}, and none came for {closing}.",
)
AT_COST = Text(
    "没有产品持仓表 cpcc，投入产品的资金按成本计入资产：期初 {opening:,.2f} 元，期末 {closing:,.2f} 元。"
    "产品的涨跌，以及 {since} 之前买入的产品，要到赎回时才能看到。"
    "若持仓表 tgk 已含这些产品，请在设置的 [summaries] 下把这些摘要归为 other，以免重复计算。",
    "There is no cpcc, so money in products counts in assets at cost: {opening:,.2f} at opening and "
    "{closing:,.2f} at closing. Their gains, and products bought before {since}, show only when they are "
    "redeemed. If the holdings (tgk) include these products, class their summaries as other under "
    "[summaries], or they count twice.",
)
VALUED = Text(
    "资产包括产品：期初 {opening:,.2f} 元，期末 {closing:,.2f} 元。",
    "Assets include products: {opening:,.2f} at opening and {closing:,.2f} at closing.",
)
ESTIMATED = Text(
    "{end} 没有 cpcc，按 {day} 的市值和其间申购、赎回的成本推算。",
    "There is no cpcc for {end}, so that of {day} is used, with purchases and redemptions between at cost.",
)
QUIET_MONTHS = Text(
    "qtsr 没有 {months} 的记录，这些月份的创收只有佣金。",
    "qtsr has no rows for {months}, so revenue in those months is commission alone.",
)


def check_kinds(rows: WindowRows) -> None:
    if (count := len(set(rows.kinds.values()))) > MOST_KINDS:
        raise UserError(TOO_MANY_KINDS.format(count=count, most=MOST_KINDS))


def forgotten(rows: WindowRows) -> list[Text]:
    """An optional table that earlier months had would otherwise vanish from this one's figures."""
    window, found = rows.window, []
    is_new = ("khzj", str(window.closing)) in rows.loading.revisions
    spans = [item.span for item in rows.supply.items_of("qtsr")]
    came = window.period in rows.months["qtsr"] or any(not own or own.holds(window.closing) for own in spans)
    if rows.months["qtsr"] and is_new and not came:
        found.append(NO_REVENUE.format(month=window.period))
    supplied = (day for days in rows.supply.snapshot_days["cpcc"].values() for day in days)
    others = [
        day for day in (*supplied, *rows.products.valued_on.values()) if f"{day:%Y-%m}" <= window.period
    ]
    if others and window.closing not in rows.products.valued_on.values():
        found.append(NO_PRODUCTS.format(earlier=max(others), closing=window.closing))
    return found


def revenue_check(rows: WindowRows) -> list[Check]:
    quiet = rows.months["zjbd"].keys() - rows.months["qtsr"].keys() - {f"{rows.window.opening:%Y-%m}"}
    if not (rows.months["qtsr"] and quiet):
        return []
    summary = QUIET_MONTHS.format(months=month_ranges(quiet))
    return [
        Check(name="revenue", title=Text("其他收入", "Other revenue"), status="attention", summary=summary)
    ]


def products_check(rows: WindowRows, totals: dict[str, Any]) -> list[Check]:
    amounts = {end: totals[f"{end}_products"] or 0 for end in ("opening", "closing")}
    days = rows.products.valued_on
    if not (days or any(amounts.values())):
        return []
    estimates = [ESTIMATED.format(end=end, day=day) for end, day in days.items() if end != day]
    summary = joined(
        [
            (VALUED if days else AT_COST).format(since=min(rows.products.journal, default=""), **amounts),
            *estimates,
        ],
        Text("", " "),
    )
    status: Any = "ok" if days and not estimates else "attention"
    return [Check(name="products", title=Text("产品", "Products"), status=status, summary=summary)]
