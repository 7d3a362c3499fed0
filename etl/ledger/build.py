"""From a window's months to khxfzl and its reconciliation, or to the reasons why there can be none."""

from collections.abc import Collection, Sequence

from etl.files.problems import Problems, shown
from etl.khxfzl import Check, Khxfzl
from etl.ledger.checks import bad_rows, beyond_trading, coverage, reconciliation
from etl.ledger.checks.input_rows import rows_check
from etl.ledger.checks.mistakes import mistakes
from etl.ledger.checks.patterns import patterns
from etl.ledger.months.customer_list import CustomerList
from etl.ledger.months.history import history_of
from etl.ledger.months.roll import Roll
from etl.ledger.months.sums import WindowSums
from etl.ledger.months.window_rows import WindowRows
from segmentation.revenue import with_ratios
from segmentation.text import Text, UserError

FLAG_OF = {"mdr": "mdr", "xhrq": "closed", "khzt": "closed"}

LOOKALIKES = Text(
    "无法确定客户号 {short} 与 {long} 是否为同一客户（共 {count} 组{where}），前导零可能已被 Excel 去掉。"
    "请把客户号作为文本重新导出；"
    "若客户号都是 {digits} 位，可在设置的 [ledger] 下写 customer_digits = {digits}；若确是不同客户，"
    "请把两者都列入 khjbzl。",
    "Customer numbers {short} and {long} may or may not be one customer ({count} such cases{where}): Excel "
    "may have removed leading zeros. Export the column as text. If every number has {digits} digits, put "
    "customer_digits = {digits} under [ledger] in the settings. If they are two customers, list both in "
    "khjbzl.",
)
ROUNDED = Text(
    "客户号 {examples} 像是被 Excel 截成了 15 位有效数字。请重新导出，并把客户号一列设为文本。",
    "Customer numbers such as {examples} seem to have lost digits in Excel, which keeps only 15. "
    "Export the tables again with that column as text.",
)
ORPHAN = Text(
    "zjbd 中客户 {khh} 在 {rq} 的冲正（{amount:,.2f}）找不到金额相同的原记录，无法确定它冲正的是不是存取。"
    "请补上 czlsh 列；若这类行都是对存取的冲正，请在设置的 [ledger] 下写 unlinked_reversals = true。",
    "zjbd has a reversal (冲正) of {amount:,.2f} for customer {khh} on {rq}, "
    "and no earlier row of that size, so "
    "it may or may not undo a transfer. Export the column czlsh. If all such rows undo transfers, put "
    "unlinked_reversals = true under [ledger] in the settings.",
)


class LostZeros(Exception):
    """Whole parts lost their customer numbers' zeros, and must be read again with them."""

    def __init__(self, digits: int, parts: list[str]) -> None:
        self.digits, self.parts = digits, parts


class NeedsEarlierRows(Exception):
    """A reversal's row, or the purchase of a product, may be in a month before the window."""


def build_khxfzl(rows: WindowRows, listed: CustomerList, source: str, read: Collection[str]) -> Khxfzl:
    """`read` holds the months that came from the source."""
    problems, sums, request = Problems(), WindowSums(rows, Roll(rows.shelf.local)), rows.loading.request
    listed.complete_from_book(sums.entries("balances"), rows.loading.is_whole, problems)
    beyond_trading.check_kinds(rows)
    totals = sums.make()
    lengths_differ = totals["shortest_number"] != totals["longest_number"]
    if lengths_differ or totals["listed"] != totals["customers"]:
        _check_zeros(rows, listed, sums.ask("lookalike_customers"))
    if (totals["longest_number"] or 0) > 15 and (
        rounded := sums.ask("rounded_customers", {"has_list": listed.exists})
    ):
        problems.add(ROUNDED.format(examples=", ".join(row["khh"] for row in rounded[:3])))
    orphans = sums.ask("orphan_reversals")
    if orphans and not request.looks_back:
        raise NeedsEarlierRows
    if not rows.settings.ledger.unlinked_reversals:
        problems.add(*(ORPHAN.format(**row) for row in orphans[:10] if row["by_wording"]))

    broken = int(totals["broken_accounts"])
    breaks = sums.ask("largest_breaks") if broken else []
    bad_rows.find_repeated_rows(rows, breaks, problems)
    if not problems:
        problems.add(*mistakes(sums, cash_adds_up=not broken))
    gaps = coverage.gaps(rows, broken)
    missing = [*coverage.gap_problems(gaps), *bad_rows.unnamed_currencies(rows, breaks)]
    missing += [line + coverage.IF_REALLY_SO for line in beyond_trading.forgotten(rows)]
    allows_gaps = rows.settings.ledger.allow_gaps
    # A gap explains the patterns that it makes.
    found = patterns(sums, broken) if allows_gaps or not (missing or problems) else []
    if not allows_gaps:
        problems.add(*missing, *(line + coverage.IF_REALLY_SO for line in found))
    problems.stop_if_any()

    last_charged = rows.window.closing if coverage.fees_are_daily(rows) else rows.window.opening
    checks: list[Check] = [
        *reconciliation.months_check(rows, read, listed),
        rows_check(rows, totals, listed),
        reconciliation.totals_check(rows, totals),
        reconciliation.cash_check(totals, breaks),
        coverage.coverage_check(rows, gaps),
        *reconciliation.trades_check(sums.ask("unmatched_trades", {"last_charged": last_charged}), found),
        reconciliation.unlisted_check(sums.ask("unlisted_customers") if listed.exists else None),
        reconciliation.profit_check(sums.ask("unexplained_profit")),
        *beyond_trading.revenue_check(rows),
        *(products := beyond_trading.products_check(rows, totals)),
        *reconciliation.repairs_check(
            rows, [p.sheet.name for p in listed.parts if p.sheet.name in request.padded]
        ),
    ]
    customers = with_ratios(sums.customers(has_products=bool(products)).to_pandas(date_as_object=False))
    sums.forget()
    history = history_of(rows, sums.roll) if rows.shelf.book.writable else None
    flags = tuple({FLAG_OF[c] for c in part.positions if c in FLAG_OF} for part in listed.parts)
    unused = (
        h
        for p in listed.parts
        for at, h in enumerate(p.sheet.headers)
        if h and at not in p.positions.values()
    )
    return Khxfzl(
        customers,
        rows.window,
        rows.settings.ledger.commission,
        checks,
        source,
        history,
        listed_flags=flags,
        reuses_list=bool(listed.borrowed_from),
        unused=tuple(dict.fromkeys(unused)),
    )


def _check_zeros(rows: WindowRows, listed: CustomerList, lookalikes: Sequence[dict]) -> None:
    """There is one reading if whole parts lost their zeros, and the other numbers are equally long."""
    if not lookalikes:
        return
    loading, digits = rows.loading, len(lookalikes[0]["longest"])
    short = listed.short_parts(digits)
    for batch in loading.batches:
        short += loading.stager.ask(batch, "short_customers", {"digits": digits}, table=batch.table)
    name_of = {part.number: part.sheet.name for part in rows.supply.opened}
    names = list(dict.fromkeys(name_of[row["part"]] for row in short))
    is_certain = not any(row["has_zeros"] for row in short) and loading.request.digits != digits
    if is_certain and all(len(row["longest"]) == digits for row in lookalikes):
        raise LostZeros(digits, names)
    where = ", ".join(names[:5])
    raise UserError(
        LOOKALIKES.format(
            short=shown(lookalikes[0]["shortest"]),
            long=shown(lookalikes[0]["longest"]),
            count=len(lookalikes),
            where=Text(f"，见 {where}", f", in {where}") if where else "",
            digits=digits,
        )
    )
