"""Amounts in fen, thousands or lots, where nothing in the export says so."""

from collections.abc import Iterator

from etl.ledger.checks.mistakes.doubts import Doubt, Export, is_confirmed, neighbours
from etl.ledger.months.sums import WindowSums
from etl.ledger.schema import TABLES
from etl.ledger.sources.local import DUCKDB
from segmentation.text import Text

LEAST_CUSTOMERS = 20
SAMPLED_ROWS = 20_000  # of a month
OTHER_SCALE = 40  # fen and lots differ by 100, and one day from its month by about 20
COMMISSION_RATES = (0.00001, 0.02)  # the law allows 0.3%, but a small trade pays a minimum fee
FIGURES = {
    "khqsfy": ("{basis}", Text("佣金", "commission")),
    "wtsbk": ("turnover", Text("成交金额", "turnover")),
    "tgk": ("market_value", Text("持仓市值", "market value")),
    "khzj": ("debt", Text("负债", "debt")),
    "qtsr": ("earned", Text("其他收入", "other revenue")),
    "cpcc": ("worth", Text("产品市值", "product value")),
}

SCALED = Text(
    "{larger} 中的{figure}通常是同一客户在 {smaller} 中的 {times:,.0f} 倍，其中之一的单位可能不对。"
    "金额必须以元为单位，数量以股或张为单位。",
    "In {larger}, a customer's {figure} is typically {times:,.0f} times that in {smaller}, so one of them "
    "may be in another unit. Amounts must be in yuan, and quantities in shares or bonds.",
)
ZEROED = Text(
    "{earlier} 中有{figure}的 {cases:,} 位客户，在 {later} 中全都是 0。请检查这一列，并重新导出。",
    "In {later}, {figure} is 0 for all {cases:,} customers who had some in {earlier}. Check that column, "
    "and export it again.",
)
IMPOSSIBLE_RATE = Text(
    "客户的佣金（khqsfy）通常是其成交金额（wtsbk 的 cjje）的 {percent}%，其中之一的单位或所选的列可能不对。"
    "两者都必须以元为单位。",
    "A customer's commission (khqsfy) is typically {percent}% of their turnover (cjje in wtsbk), so one of "
    "them may be in another unit, or the wrong column. Both must be in yuan.",
)


def changes_of_scale(sums: WindowSums) -> Iterator[Doubt]:
    for table, (amount, figure) in FIGURES.items():
        pairs = {later.key: (earlier, later) for earlier, later in neighbours(sums.rows, table)}
        months = {own.key: own.month for pair in pairs.values() for own in pair}
        if not months:
            continue
        entry, keys = TABLES[table].entries, [(earlier.key, later.key) for earlier, later in pairs.values()]
        most = max(sum(tally.row_count for tally in month.tallies) for month in months.values())
        sql = sums.sql(
            "changes_of_scale",
            {"key_length": len(min(months)), "one_in": 1 + most // SAMPLED_ROWS},
            {entry: sums.entries(entry, list(months)), "pairs": DUCKDB.rows(["earlier", "later"], keys, ())},
            entries=entry,
            amount=amount.format(basis=sums.rows.settings.ledger.commission),
            kind="lb" if table == "qtsr" else "''",
        )
        doubted = None  # an odd month differs from both of its neighbours, and is named once
        for compared in sums.local.query(sql).to_pylist():
            earlier, later = pairs[compared["later"]]
            if earlier.key != doubted and (text := _other_scale(earlier, later, figure, compared)):
                doubted = later.key
                yield later.doubted(text)


def _other_scale(earlier: Export, later: Export, figure: Text, compared: dict) -> Text | None:
    cases, with_amounts, ratio = compared["cases"], compared["with_amounts"], compared["ratio"]
    if cases >= LEAST_CUSTOMERS and not with_amounts:
        return ZEROED.format(later=later.name, earlier=earlier.name, figure=figure, cases=cases)
    if with_amounts >= LEAST_CUSTOMERS and (times := max(ratio, 1 / ratio)) >= OTHER_SCALE:
        larger, smaller = (later, earlier) if ratio > 1 else (earlier, later)
        return SCALED.format(larger=larger.name, smaller=smaller.name, figure=figure, times=times)
    return None


def impossible_commission(sums: WindowSums) -> list[Doubt]:
    """Where every month is in the wrong unit, only another table can show it."""
    rows = sums.rows
    is_new = any(table in ("khqsfy", "wtsbk") for table, _ in rows.loading.revisions)
    months = set(rows.months["khqsfy"])
    is_known = any(is_confirmed(rows, table, month) for table in ("khqsfy", "wtsbk") for month in months)
    if is_known or not (is_new and rows.has_turnover):
        return []
    [found] = sums.ask("commission_rate")
    least, most = COMMISSION_RATES
    if found["cases"] < LEAST_CUSTOMERS or least <= found["rate"] <= most:
        return []
    percent = f"{100 * found['rate']:.{1 if found['rate'] > most else 6}f}"
    return [Doubt("khqsfy", months, IMPOSSIBLE_RATE.format(percent=percent))]
