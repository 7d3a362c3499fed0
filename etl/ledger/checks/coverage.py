"""Catching a journal that covers only part of the window."""

from datetime import date, timedelta
from itertools import pairwise

from etl.khxfzl import Check
from etl.ledger.staging import StagedTables
from segmentation.text import Text

CHECKED = ("zjbd", "khqsfy", "wtsbk")
LONGEST_HOLIDAY = 13  # days on which the exchanges were shut for one Spring Festival

GAP = Text(
    "{table} 只覆盖了统计区间的一部分：{first} 至 {last} 没有任何记录。请补上这段时间的文件，或改选区间；"
    "若确实没有记录，请在设置的 [ledger] 下写 allow_gaps = true。",
    "{table} covers only part of the window: it has no rows from {first} to {last}. Add the missing files or "
    "choose another window. If there really were none, put allow_gaps = true under [ledger] in the settings.",
)


def gaps(plan: StagedTables, cash_agrees: bool) -> dict[str, list[tuple[date, date]]]:
    """Stretches without rows that neither a holiday nor a quiet branch explains."""
    window = plan.reading.window
    assert window
    trading = {
        "zjbd": {t.rq for t in plan.tallies["zjbd"] if plan.summaries[t.code] == "trade"},
        "khqsfy": {t.rq for t in plan.tallies["khqsfy"] if t.amount},
        "wtsbk": {t.rq for t in plan.tallies["wtsbk"] if t.direction and plan.order_kinds[t.code] == "trade"},
    }
    found: dict[str, list[tuple[date, date]]] = {table: [] for table in CHECKED}
    for table in CHECKED:
        if table == "zjbd" and cash_agrees:  # which proves it whole
            continue
        days = {tally.rq for tally in plan.tallies[table] if tally.rq}
        witnesses = {day for other in CHECKED if other != table for day in trading[other] if day}
        for before, after in pairwise([window.opening, *sorted(days), window.closing + timedelta(1)]):
            length = (after - before).days - 1
            if not length:
                continue
            missed = {day for day in witnesses if before < day < after}
            # Elsewhere the journal has rows when the others show trading, and here it has none.
            follows_the_others = len(witnesses & days) >= 0.9 * len(witnesses - missed)
            expected_days = length * len(days) / max(window.days - length, 1)
            too_quiet = length > LONGEST_HOLIDAY and (expected_days >= 12 or not days)
            if (len(missed) >= 3 and follows_the_others) or (too_quiet and (table == "zjbd" or missed)):
                found[table].append((before + timedelta(1), after - timedelta(1)))
    return found


def gap_problems(found: dict[str, list[tuple[date, date]]]) -> list[Text]:
    return [
        GAP.format(table=table, first=first, last=last) for table in found for first, last in found[table]
    ]


def coverage_check(plan: StagedTables, found: dict[str, list[tuple[date, date]]]) -> Check:
    rows: list[list[Text | str | int | float | None]] = []
    for table in CHECKED:
        days = sorted({str(tally.rq) for tally in plan.tallies[table]})
        missing = ", ".join(f"{first} – {last}" for first, last in found[table])
        rows.append([table, min(days, default=None), max(days, default=None), len(days), missing])
    short = ", ".join(table for table in CHECKED if found[table])
    return Check(
        name="coverage",
        title=Text("流水覆盖", "Coverage"),
        status="attention" if short else "ok",
        summary=Text(f"{short} 只覆盖了统计区间的一部分。", f"{short}: only part of the window is covered.")
        if short
        else Text("各流水表未见缺漏的时段。", "No stretch of the window is missing from the journals."),
        columns=[
            Text("表", "Table"),
            Text("最早", "First day"),
            Text("最晚", "Last day"),
            Text("有记录的天数", "Days with rows"),
            Text("缺漏", "Gaps"),
        ],
        rows=rows,
        row_count=len(rows),
    )
