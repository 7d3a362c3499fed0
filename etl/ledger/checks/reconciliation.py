"""The evidence that khxfzl is right, worded for the user."""

from collections import Counter
from collections.abc import Iterable, Sequence
from decimal import ROUND_HALF_UP, Decimal, localcontext
from typing import Any

from etl.khxfzl import Check
from etl.ledger.schema import SNAPSHOTS, TABLES
from etl.ledger.staging import LISTED, SURVEYED, TRANSFERS, StagedTables
from etl.ledger.survey import Tally
from etl.ledger.vocabulary import YUAN
from segmentation.text import Text, UserError

Row = list[Text | str | int | float | None]

USED = Text("已使用", "used")
OUTSIDE = Text("未使用：不在统计区间内", "left out: outside the window")
OTHER_DAY = Text("未使用：其他日期的快照", "left out: another day's snapshot")
REPEATED = Text("未使用：与其他文件重复", "left out: repeated in another file")
NOT_DATA = Text("未使用：空行、合计或重复的表头", "left out: empty, a total or a repeated header")
REVERSAL = Text("未使用：冲正及被冲正的存取", "left out: a reversal, or a transfer that was reversed")
NOT_A_TRANSFER = Text("只用于资金核对：不是存取", "only in the cash check: not a deposit or withdrawal")
NOT_A_TRADE = Text("未使用：不是买卖委托", "left out: not a buy or sell order")
UNFILLED = Text("未使用：没有成交", "left out: nothing was filled")
SAME_ORDER = Text("未另计：同一委托的其他成交", "not counted again: a further fill of one order")
NOT_OPEN = Text("未使用：区间内不是客户", "left out: not a customer during the window")
LISTED_TWICE = Text("未使用：重复的行", "left out: a repeated row")
PRICED_AT_ZERO = Text("已使用：价格为 0 的持仓", "used: a holding priced at 0")
UNKNOWN_TABLE = Text("未读取：不是已知的表名", "not read: not the name of a known table")
OTHER_PERIODS = Text(
    "未读取：其他期间或未选中的 {count} 张表", "not read: tables of other periods, or not chosen: {count}"
)
COUNTED = (USED, PRICED_AT_ZERO)

CUSTOMER = Text("客户号", "Customer")
OPENING_ASSETS, CLOSING_ASSETS = Text("期初资产", "Opening assets"), Text("期末资产", "Closing assets")
COMMISSION, NET_DEPOSITS = Text("佣金", "Commission"), Text("存取差额", "Net deposits")

DISAGREES = Text(
    "{figure}：源表合计 {source}，按客户汇总却是 {result}。源数据可能在读取期间被改动，请重试。",
    "{figure}: the source's total is {source}, but the customers' is {result}. "
    "The source may have changed while it was being read. Try again.",
)


def rows_check(plan: StagedTables, totals: dict[str, Any], listed_rows: int) -> Check:
    """Every input row, as used or as left out for a reason."""
    reading = plan.reading
    fates: dict[str, Counter[Text]] = {table: Counter({USED: 0}) for table in TABLES if reading.usable(table)}
    for table in fates.keys() & SURVEYED:
        inside = _count(reading.inside(table, plan.as_read[table]))
        for tally in plan.tallies[table]:
            fates[table][_fate(plan, table, tally)] += tally.row_count
        fates[table][OTHER_DAY if table in SNAPSHOTS else OUTSIDE] = _count(plan.as_read[table]) - inside
        fates[table][REPEATED] = inside - _count(plan.tallies[table])
    _confirm(Text("成交的委托行", "Filled order rows"), fates["wtsbk"][USED], totals["filled_rows"])
    for table, reason, used in (("zjbd", REVERSAL, totals["cqcs"]), ("wtsbk", SAME_ORDER, totals["jycs"])):
        fates[table][reason] += fates[table][USED] - int(used)
        fates[table][USED] = int(used)
    if "khjbzl" in fates:
        fates["khjbzl"].update(
            {
                USED: totals["listed"],
                NOT_OPEN: totals["on_list"] - totals["listed"],
                LISTED_TWICE: listed_rows - totals["on_list"],
            }
        )
    for piece in reading.pieces:
        fates[piece.table].update(
            {USED: len(reading.small_tables.get(piece, [])), NOT_DATA: piece.sheet.skipped}
        )

    rows: list[Row] = [
        [table, fate, count]
        for table in fates
        for fate, count in sorted(fates[table].items(), key=lambda item: (item[0] not in COUNTED, item[0].en))
        if count or fate == USED
    ]
    for table, count in Counter(entry.table for entry in reading.unread if entry.table).items():
        rows.append([table, OTHER_PERIODS.format(count=count), None])
    unknown = [entry.name for entry in reading.unread if not entry.table and not entry.shares_connection]
    rows.extend([name, UNKNOWN_TABLE, None] for name in unknown[:20])
    read = sum(counts.total() for counts in fates.values())
    used = sum(counts[fate] for counts in fates.values() for fate in COUNTED)
    return Check(
        name="rows",
        title=Text("输入行", "Input rows"),
        status="ok",
        summary=Text(
            f"读入 {read:,} 行：{used:,} 行计入，其余 {read - used:,} 行各有不计入的原因。",
            f"{read:,} rows read: {used:,} used, and {read - used:,} left out, each for a stated reason.",
        ),
        columns=[Text("表", "Table"), Text("去向", "What became of them"), Text("行数", "Rows")],
        rows=rows,
        row_count=len(rows),
    )


def _fate(plan: StagedTables, table: str, tally: Tally) -> Text:
    if table == "zjbd":
        is_transfer = plan.summaries[tally.code] in TRANSFERS and tally.direction
        return REVERSAL if tally.reversal else USED if is_transfer else NOT_A_TRANSFER
    if table == "wtsbk":
        return (
            NOT_A_TRADE if plan.order_kinds[tally.code] != "trade" else USED if tally.direction else UNFILLED
        )
    return USED if tally.direction else PRICED_AT_ZERO


def _count(tallies: Iterable[Tally]) -> int:
    return sum(tally.row_count for tally in tallies)


def _confirm(figure: Text, source: Decimal | int, result: Decimal | int | None) -> None:
    if source != (result or 0):
        raise UserError(DISAGREES.format(figure=figure, source=source, result=result or 0))


def totals_check(plan: StagedTables, totals: dict[str, Any]) -> Check:
    """The surveys' totals, which know nothing of customers, against the sums by customer."""
    window = plan.reading.window
    assert window

    def yuan(tallies: Iterable[Tally]) -> Decimal:
        return sum(((t.amount or 0) * plan.rates[plan.currencies[t.bz]] for t in tallies), Decimal(0))

    def total(*names: str) -> Decimal:
        return Decimal(sum(totals[name] or 0 for name in names))

    held = [*plan.tallies["khzj"], *plan.tallies["tgk"]]
    transfers = [t for t in plan.tallies["zjbd"] if plan.summaries[t.code] in TRANSFERS and not t.reversal]
    rows: list[Row] = []
    with localcontext(prec=60, rounding=ROUND_HALF_UP):
        for figure, source, summed, column in (
            (
                OPENING_ASSETS,
                yuan(t for t in held if t.rq == window.opening),
                total("opening_cash", "opening_value"),
                "zczz1",
            ),
            (
                CLOSING_ASSETS,
                yuan(t for t in held if t.rq == window.closing),
                total("closing_cash", "closing_value"),
                "zczz2",
            ),
            (COMMISSION, yuan(plan.tallies["khqsfy"]), total("commission"), "jjgx"),
            (NET_DEPOSITS, yuan(transfers) + total("reversing_amount"), total("transferred"), "cqce"),
            (
                Text("证券净转入", "Securities moved in, net"),
                yuan(plan.tallies["zqbd"]),
                total("securities"),
                "zqce",
            ),
        ):
            _confirm(figure, source, summed)
            source = source.quantize(Decimal("0.01"))
            rows.append([figure, float(source), float(total(column)), float(total(column) - source)])
    rounding = max(abs(float(row[-1])) for row in rows)  # type: ignore[arg-type]
    basis = (
        Text("净佣金", "net") if plan.reading.settings.ledger.commission == "net" else Text("毛佣金", "gross")
    )
    summary = Text(
        "资产、佣金（{basis}）和存取差额的合计与源表一致，分毫不差",
        "Assets, commission ({basis}) and net deposits equal the sources' totals to the fen",
    ).format(basis=basis)
    note = Text(
        f"；每位客户的金额四舍五入到分后，合计至多相差 {rounding:.2f} 元。",
        f", before each customer's amounts are rounded, which moves a total by {rounding:.2f} at most.",
    )
    return Check(
        name="totals",
        title=Text("合计", "Totals"),
        status="ok",
        summary=summary + (note if rounding else Text("。", ".")),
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
    accounts, broken = int(totals["accounts"]), int(totals["broken_accounts"])
    return _listing(
        "cash",
        Text("资金核对", "Cash"),
        Text(
            f"全部 {accounts:,} 个账户（分币种）的期初资金加流水都等于期末资金。",
            f"Opening cash plus the journal equals closing cash in all {accounts:,} accounts, by currency.",
        ),
        Text(
            f"{accounts:,} 个账户中有 {broken:,} 个的期初资金加流水不等于期末资金。若缺的是存取记录，"
            "这些客户的盈亏不准。",
            f"In {broken:,} of {accounts:,} accounts, opening cash plus the journal is not closing cash. "
            "If transfers are missing, these customers' profit is wrong.",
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


def repairs_check(plan: StagedTables, padded: Sequence[str]) -> list[Check]:
    """What was read otherwise than it was written, if anything."""
    zeros = Text(
        f"客户号已补回前导零（{plan.digits} 位）",
        f"customer numbers got their zeros back ({plan.digits} digits)",
    )
    repairs = [(name, zeros) for name in padded]
    for piece, codes in plan.unsigned.items():
        listed = ", ".join(sorted(codes))
        signs = Text(
            f"写作正数的 {listed} 已按付出处理", f"{listed} lacked a minus sign and was taken as money out"
        )
        repairs.append((plan.reading.piece(piece).sheet.name, signs))
    if set(plan.currencies.values()) - {YUAN} and "" not in plan.reading.settings.currencies:
        in_yuan = Text("没有注明币种，已按人民币处理", "it names no currency, and was taken to be in yuan")
        silent = [
            table for table in SURVEYED if table != "wtsbk" and any(not t.bz for t in plan.tallies[table])
        ]
        repairs += [(table, in_yuan) for table in silent]
    for table in SURVEYED:
        if repeated := _count(plan.reading.inside(table, plan.as_read[table])) - _count(plan.tallies[table]):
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
