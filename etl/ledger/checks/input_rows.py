"""Every file and row that was supplied, as used or as left out for a reason."""

from collections import Counter
from typing import Any

from etl.khxfzl import Check
from etl.ledger.checks.reconciliation import Row, confirm, repeated_rows
from etl.ledger.months.customer_list import CustomerList
from etl.ledger.months.records import Tally
from etl.ledger.months.staging import LISTED
from etl.ledger.months.window_rows import WindowRows
from etl.ledger.schema import SNAPSHOTS, SUMMED, TABLES
from etl.ledger.vocabulary import TRANSFERS
from segmentation.text import Text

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
UNKNOWN_TABLE = Text(
    "未读取：名称和列都不是已知的表", "not read: neither its name nor its columns are a known table's"
)
OTHER_PERIODS = Text(
    "未读取：其他期间或未选中的 {count} 张表", "not read: tables of other periods, or not chosen: {count}"
)
COUNTED = (USED, PRICED_AT_ZERO)


def rows_check(window_rows: WindowRows, totals: dict[str, Any], listed: CustomerList) -> Check:
    supply, window = window_rows.supply, window_rows.window
    tables = [table for table in TABLES if supply.items_of(table) or window_rows.months.get(table)]
    fates: dict[str, Counter[Text]] = {table: Counter({USED: 0}) for table in {*tables, "zjbd", "wtsbk"}}
    for table in fates.keys() & SUMMED:
        for tally in window_rows.tallies[table]:
            fates[table][_fate(window_rows, table, tally)] += tally.row_count
        is_snapshot = table in SNAPSHOTS
        fates[table][OTHER_DAY if is_snapshot else OUTSIDE] = sum(
            mark.rows
            for day, marks in window_rows.loading.supplied[table].marks.items()
            if not (day in (window.opening, window.closing) if is_snapshot else window.holds(day))
            for mark in marks.values()
        )
        fates[table][REPEATED] = repeated_rows(window_rows, table)
    confirm(Text("成交的委托行", "Filled order rows"), fates["wtsbk"][USED], totals["filled_rows"])
    for table, reason, used in (("zjbd", REVERSAL, totals["cqcs"]), ("wtsbk", SAME_ORDER, totals["jycs"])):
        fates[table][reason] += fates[table][USED] - int(used or 0)
        fates[table][USED] = int(used or 0)
    if listed.parts:
        on_list, in_window = totals["on_list"], int(totals["listed"] or 0)
        twice = max(listed.rows_read - on_list, 0)
        fates["khjbzl"].update({USED: in_window, NOT_OPEN: on_list - in_window, LISTED_TWICE: twice})
    for part, read_rows in window_rows.lookups.rows.items():
        fates[part.table][USED] += len(read_rows)
    skipped = {part.item: part.sheet.skipped for part in [*listed.parts, *window_rows.lookups.rows]}
    for item, count in (skipped | supply.skipped).items():
        fates[item.table or ""][NOT_DATA] += count

    rows: list[Row] = [
        [table, fate, count]
        for table in tables
        for fate, count in sorted(fates[table].items(), key=lambda item: (item[0] not in COUNTED, item[0].en))
        if count or fate == USED
    ]
    unread = [item for item in supply.items if item not in supply.used]
    for table, count in Counter(item.table for item in unread if item.table).items():
        rows.append([table, OTHER_PERIODS.format(count=count), None])
    others = [item for item in unread if not item.table and item.file]
    rows.extend([item.name, item.set_aside or UNKNOWN_TABLE, None] for item in others)
    read = sum(counts.total() for counts in fates.values())
    used = sum(counts[fate] for counts in fates.values() for fate in COUNTED)
    opening = Text(f"读入 {read:,} 行", f"{read:,} rows read")
    if any((t, key) not in window_rows.loading.revisions for t in SUMMED for key in window_rows.months[t]):
        opening = Text(f"连同已保存的月份共 {read:,} 行", f"{read:,} rows, with those of the stored months")
    return Check(
        name="rows",
        title=Text("输入行", "Input rows"),
        status="ok",
        summary=opening
        + Text(
            f"：{used:,} 行计入，其余 {read - used:,} 行各有不计入的原因。",
            f": {used:,} used, and {read - used:,} left out, each for a stated reason.",
        )
        + Text(
            f"另有 {len(others)} 个文件或工作表没有读取。" * bool(others),
            f" Files or sheets set aside: {len(others)}." * bool(others),
        ),
        columns=[Text("表", "Table"), Text("去向", "What became of them"), Text("行数", "Rows")],
        rows=rows[:LISTED],
        row_count=len(rows),
    )


def _fate(rows: WindowRows, table: str, tally: Tally) -> Text:
    if table == "zjbd":
        is_transfer = rows.summaries[tally.code] in TRANSFERS and tally.direction
        is_reversal = tally.reversal or rows.summaries[tally.code] == "reversal"
        return REVERSAL if is_reversal else USED if is_transfer else NOT_A_TRANSFER
    if table == "wtsbk":
        return (
            NOT_A_TRADE if rows.order_kinds[tally.code] != "trade" else USED if tally.direction else UNFILLED
        )
    return USED if tally.direction else PRICED_AT_ZERO
