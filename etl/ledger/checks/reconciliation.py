"""The evidence that khxfzl is right, worded for the user."""

from collections.abc import Collection, Iterable, Sequence
from decimal import ROUND_HALF_UP, Decimal, localcontext
from typing import Any

from etl.khxfzl import Check
from etl.ledger.checks.coverage import months_without_moves
from etl.ledger.glossary import YUAN
from etl.ledger.months.customer_list import CustomerList
from etl.ledger.months.loading import PADDED
from etl.ledger.months.records import Tally
from etl.ledger.months.staging import LISTED
from etl.ledger.months.window_rows import WITH_MONEY, WindowRows
from etl.ledger.schema import JOURNALS
from etl.ledger.vocabulary import TRANSFERS
from etl.periods import month_ranges
from segmentation.text import Text, UserError, joined, same

Row = list[Text | str | int | float | None]

CUSTOMER = Text("客户号", "Customer")
OPENING_ASSETS, CLOSING_ASSETS = Text("期初资产", "Opening assets"), Text("期末资产", "Closing assets")
COMMISSION, NET_DEPOSITS = Text("佣金", "Commission"), Text("净存入", "Net deposits")

NO_MOVES = Text(
    "{months} 没有 zqbd，按没有证券转入转出处理；确实没有的，请提供只有表头的文件。",
    " No zqbd came for {months}, so no securities count as moved. If none did, supply a file with only the "
    "header.",
)
DISAGREES = Text(
    "{figure}：源表合计 {source}，按客户汇总却是 {result}。源数据可能在读取期间被改动，请重试。",
    "{figure}: the source's total is {source}, but the customers' is {result}. "
    "The source may have changed while it was being read. Try again.",
)


def repeated_rows(rows: WindowRows, table: str) -> int:
    days = ((day, marks) for month in rows.months[table].values() for day, marks in month.marks.items())
    written = sum(
        m.rows
        for day, marks in days
        if table not in JOURNALS or rows.window.holds(day)
        for m in marks.values()
    )
    return written - sum(tally.row_count for tally in rows.tallies[table])


def confirm(figure: Text, source: Decimal | int, result: Decimal | int | None) -> None:
    if source != (result or 0):
        raise UserError(DISAGREES.format(figure=figure, source=source, result=result or 0))


def totals_check(window_rows: WindowRows, totals: dict[str, Any]) -> Check:
    """The surveys' totals, which know nothing of customers, against the sums by customer."""
    window, tallies_of = window_rows.window, window_rows.tallies

    def yuan(tallies: Iterable[Tally]) -> Decimal:
        rates = {bz: window_rows.rates[name] for bz, name in window_rows.currencies.items()}
        return sum(((tally.amount or 0) * rates[tally.bz] for tally in tallies), Decimal(0))

    def total(*names: str) -> Decimal:
        return Decimal(sum(totals[name] or 0 for name in names))

    fees = [tally._replace(amount=window_rows.commission(tally)) for tally in tallies_of["khqsfy"]]
    held = [*tallies_of["khzj"], *tallies_of["tgk"]]
    transfers = [
        t for t in tallies_of["zjbd"] if window_rows.summaries[t.code] in TRANSFERS and not t.reversal
    ]
    products = [tally for tally in tallies_of["cpcc"] if tally.rq == window.closing]
    optional = [
        (Text("其他收入", "Other revenue"), tallies_of["qtsr"], "other_revenue", "rounded_revenue"),
        (Text("期末产品市值", "Products at closing"), products, "listed_products", "closing_products"),
    ]
    rows: list[Row] = []
    with localcontext(prec=60, rounding=ROUND_HALF_UP):
        for figure, source, summed, column in (
            (
                OPENING_ASSETS,
                yuan(t for t in held if t.rq == window.opening) + total("opening_lent", "opening_products"),
                total("opening_assets", "opening_lent", "opening_products"),
                "zczz1",
            ),
            (
                CLOSING_ASSETS,
                yuan(t for t in held if t.rq == window.closing) + total("closing_lent", "closing_products"),
                total("closing_assets", "closing_lent", "closing_products"),
                "zczz2",
            ),
            (COMMISSION, yuan(fees), total("commission"), "jjgx"),
            (NET_DEPOSITS, yuan(transfers) + total("reversing_amount"), total("transferred"), "cqce"),
            (
                Text("证券净转入", "Securities moved in, net"),
                yuan(tallies_of["zqbd"]),
                total("moved"),
                "zqce",
            ),
            *((title, yuan(own), total(exact), rounded) for title, own, exact, rounded in optional if own),
        ):
            confirm(figure, source, summed)
            source = source.quantize(Decimal("0.01"))
            rows.append([figure, float(source), float(total(column)), float(total(column) - source)])
    rounding = max(abs(float(row[-1])) for row in rows)  # type: ignore[arg-type]
    basis = (
        Text("净佣金", "net") if window_rows.settings.ledger.commission == "net" else Text("毛佣金", "gross")
    )
    summary = Text(
        "资产、佣金（{basis}）和净存入的合计与源表一致，分毫不差",
        "Assets, commission ({basis}) and net deposits equal the sources' totals to the fen",
    ).format(basis=basis)
    note = Text(
        f"；每位客户的金额四舍五入到分后，合计至多相差 {rounding:.2f} 元。",
        f", before each customer's amounts are rounded, which moves a total by {rounding:.2f} at most.",
    )
    lent = [total("opening_lent"), total("closing_lent")]
    repo = Text(
        "资产包括快照之外、以逆回购借出的资金：期初 {lent[0]:,.2f} 元，期末 {lent[1]:,.2f} 元。",
        " Assets include cash lent by repo, which the snapshots lack: {lent[0]:,.2f} at opening and "
        "{lent[1]:,.2f} at closing.",
    ).format(lent=lent)
    return Check(
        name="totals",
        title=Text("合计", "Totals"),
        status="ok",
        summary=summary + (note if rounding else Text("。", ".")) + (repo if any(lent) else same("")),
        columns=[
            Text("项目", "Figure"),
            Text("源表", "Source"),
            Text("khxfzl", "khxfzl"),
            Text("舍入差", "Rounding"),
        ],
        rows=rows,
        row_count=len(rows),
    )


def cash_check(totals: dict[str, Any], breaks: list[dict]) -> Check:
    accounts, broken = int(totals["with_accounts"]), int(totals["broken_accounts"])
    return _listing(
        "cash",
        Text("资金核对", "Cash"),
        Text(
            f"全部 {accounts:,} 位客户的每个账户（分币种），期初资金加流水都等于期末资金。",
            f"Opening cash plus the journal equals closing cash in every account of {accounts:,} customers.",
        ),
        Text(
            f"{accounts:,} 位客户中，有 {broken:,} 个账户的期初资金加流水不等于期末资金。若缺的是存取记录，"
            "这些客户的盈亏不准。",
            f"In {broken:,} accounts of {accounts:,} customers, opening cash plus the journal is not closing "
            "cash. If transfers are missing, these customers' profit is wrong.",
        ),
        [
            CUSTOMER,
            Text("资金账号", "Account"),
            Text("币种", "Currency"),
            Text("期初资金", "Opening cash"),
            Text("流水合计", "Journal"),
            Text("期末资金", "Closing cash"),
            Text("差额", "Difference"),
        ],
        breaks,
        broken,
    )


def unlisted_check(unlisted: list[dict] | None) -> Check:
    count = unlisted[0]["row_count"] if unlisted else 0
    return _listing(
        "unlisted",
        Text("客户名单", "Customer list"),
        Text(
            "没有客户资料表 khjbzl，因此未核对客户名单。",
            "There is no customer list (khjbzl) to check against.",
        )
        if unlisted is None
        else Text("每位客户都在客户资料中。", "Every customer is in the customer list."),
        Text(
            f"{count:,} 位客户有资金或记录，却不在客户资料中，已照常计入。",
            f"Customers with money or rows but missing from the customer list, and kept: {count:,}.",
        ),
        [CUSTOMER, OPENING_ASSETS, CLOSING_ASSETS, COMMISSION],
        unlisted or [],
        count,
    )


def profit_check(suspects: list[dict]) -> Check:
    count = suspects[0]["row_count"] if suspects else 0
    return _listing(
        "profit",
        Text("异常盈亏", "Unexplained profit"),
        Text(
            "没有像是漏记了证券转入转出的盈亏。", "No profit looks like an unrecorded transfer of securities."
        ),
        Text(
            f"{count:,} 位客户的盈亏像是漏记了证券转入或转出。若确有转托管，请记入 zqbd 表。",
            f"Customers whose profit looks like an unrecorded transfer of securities: {count:,}. "
            "Real transfers belong in the table zqbd.",
        ),
        [
            CUSTOMER,
            OPENING_ASSETS,
            CLOSING_ASSETS,
            NET_DEPOSITS,
            Text("交易次数", "Trades"),
            Text("盈亏", "Profit"),
        ],
        suspects,
        count,
    )


def trades_check(unmatched: list[dict], patterns: Sequence[Text]) -> list[Check]:
    """`patterns` would have stopped the run, but for allow_gaps."""
    count = unmatched[0]["row_count"] if unmatched else 0
    check = _listing(
        "trades",
        Text("成交与费用", "Trades and fees"),
        Text("委托、费用和资金流水相互印证。", "Orders, fees and the cash journal bear each other out."),
        Text(
            f"{count:,} 位客户最后的成交没有费用记录，或有交易的资金却没有委托。免佣交易会是这样。",
            f"Customers whose last trade has no fee, or who paid for trades and have no order: {count:,}. "
            "Commission-free trades look so.",
        ),
        [
            CUSTOMER,
            Text("交易次数", "Trades"),
            COMMISSION,
            Text("最后成交", "Last trade"),
            Text("最后费用", "Last fee"),
        ],
        unmatched,
        count,
    )
    title = Text("不完整的表", "Incomplete tables")
    summary = joined(patterns, Text("", " "))
    return [
        check,
        *[Check(name="patterns", title=title, status="attention", summary=summary)] * bool(patterns),
    ]


def months_check(rows: WindowRows, read: Collection[str], listed: CustomerList) -> list[Check]:
    """Which months came from the source, and what came from the book."""
    months = {key for table in JOURNALS for key in rows.months[table]}
    reused = months - set(read)
    if not (rows.shelf.book.writable or reused):
        return []
    lines = [
        Text("本次读取：{months}。", "Read: {months}. ").format(
            months=month_ranges(read) or Text("无", "no month")
        ),
        Text("沿用已保存的：{months}。", "Reused from the book: {months}.").format(
            months=month_ranges(reused) or Text("无", "no month")
        ),
    ]
    notes = [
        Text(f"{name} 的汇率沿用 {day} 的。", f" The rate for {name} is that of {day}.")
        for name, day in sorted(rows.lookups.borrowed.items())
    ]
    if (earlier := listed.borrowed_from) and earlier < rows.window.period:
        notes.append(
            Text(
                f"客户资料沿用 {earlier} 的，此后的销户和免打扰不在其中。",
                f" The customer list is that of {earlier}, without later closures and do-not-contact marks.",
            )
        )
    if unsent := months_without_moves(rows, read):
        notes.append(NO_MOVES.format(months=month_ranges(unsent)))
    summary = joined([*lines, *notes], same(""))
    return [
        Check(
            name="months",
            title=Text("月份", "Months"),
            status="attention" if notes else "ok",
            summary=summary,
        )
    ]


def repairs_check(rows: WindowRows, padded_lists: Sequence[str]) -> list[Check]:
    """What was read otherwise than it was written, if anything."""
    zeros = PADDED.format(digits=rows.loading.request.digits)
    months = [month for table in rows.months.values() for month in table.values()]
    repairs = [(name, zeros) for name in padded_lists]
    repairs += dict.fromkeys(repair for month in months for repair in month.repairs)
    if set(rows.currencies.values()) - {YUAN} and "" not in rows.settings.currencies:
        in_yuan = Text("没有注明币种，已按人民币处理", "it names no currency, and was taken to be in yuan")
        repairs += [(table, in_yuan) for table in WITH_MONEY if any(not t.bz for t in rows.tallies[table])]
    for table in rows.months:
        if repeated := repeated_rows(rows, table):
            once = Text(
                f"{repeated:,} 行在几个文件中重复，只计一次",
                f"{repeated:,} rows that files repeat were counted once",
            )
            repairs.append((table, once))
    if not repairs:
        return []
    first = [Text(f"{name}：", f"{name}: ") + what for name, what in repairs[:3]]
    return [
        Check(
            name="repairs",
            title=Text("已自动更正", "Mended on reading"),
            status="attention",
            summary=Text("；".join(t.zh for t in first), "; ".join(t.en for t in first))
            + (Text("……", "…") if len(repairs) > 3 else Text("。", ".")),
            columns=[Text("表", "Table"), Text("更正", "What was done")],
            rows=[list(repair) for repair in repairs[:LISTED]],
            row_count=len(repairs),
        )
    ]


def _listing(
    name: str, title: Text, fine: Text, found: Text, columns: list[Text], rows: list[dict], count: int
) -> Check:
    cells = [list(row.values())[: len(columns)] for row in rows]
    return Check(
        name=name,
        title=title,
        status="attention" if count else "ok",
        summary=found if count else fine,
        columns=columns if count else [],
        rows=[[float(cell) if isinstance(cell, Decimal) else cell for cell in row] for row in cells],
        row_count=count,
    )
