"""Catching a journal that covers only part of the window."""

from collections.abc import Collection
from datetime import timedelta
from itertools import pairwise

from pydantic import BaseModel

from etl.book import Page
from etl.khxfzl import Check
from etl.ledger.checks.shortfalls import BY_CHANCE
from etl.ledger.months.window_rows import WindowRows
from etl.ledger.sources.names import Span, month_span
from etl.periods import month_ranges
from segmentation.text import Text

CHECKED = ("zjbd", "khqsfy", "wtsbk")
LONGEST_HOLIDAY = 13  # days on which the exchanges were shut for one Spring Festival
DAY = timedelta(1)

IF_REALLY_SO = Text(
    "请补上缺少的文件；若数据确实如此，请在设置的 [ledger] 下写 allow_gaps = true。",
    " Add what is missing. If the data really is so, put allow_gaps = true under [ledger] in the settings.",
)
GAP = Text(
    "{table} 只覆盖了统计区间的一部分：{first} 至 {last} 没有任何记录{months}。",
    "{table} covers only part of the window: it has no rows from {first} to {last}{months}.",
)
MONTHS = Text("，缺少 {months}", ", so {months} is missing")


class Unsent(BaseModel):
    """The months that came without zqbd, in a book that has it for others."""

    months: list[str] = []


def months_without_moves(rows: WindowRows, read: Collection[str]) -> list[str]:
    """Those of the window. A month without rows leaves no other trace, so the book remembers them."""
    book, period = rows.shelf.book, rows.window.period
    unsent = set(book.read(Unsent, "unsent/zqbd").months if "unsent/zqbd" in book.pages else ())
    spans = [item.span for item in rows.supply.items_of("zqbd")]
    if rows.months["zqbd"] and period in read and not spans:
        unsent.add(period)
    for span in spans:
        unsent -= (
            {m for m in unsent if f"{span.first:%Y-%m}" <= m <= f"{span.last:%Y-%m}"} if span else {*read}
        )
    unsent -= {*rows.shelf.keys("zqbd")}
    if book.writable and (unsent or "unsent/zqbd" in book.pages):
        book.pages["unsent/zqbd"] = Page(Unsent(months=sorted(unsent)).model_dump_json(), {})
    return sorted(unsent & rows.months["zjbd"].keys())


def fees_are_daily(rows: WindowRows) -> bool:
    """Some firms give each customer one row of fees a month."""
    days = {tally.rq for tally in rows.tallies["khqsfy"]}
    return len(days) > len({day.replace(day=1) for day in days}) or 2 * len(days) > len(
        rows.trading_days["wtsbk"]
    )


def gaps(rows: WindowRows, broken_accounts: int) -> dict[str, list[Span]]:
    """Stretches without rows that neither a holiday nor a quiet branch explains."""
    window = rows.window
    found: dict[str, list[Span]] = {table: [] for table in CHECKED}
    for table in CHECKED:
        if table == "zjbd" and not broken_accounts:  # which proves it whole
            continue
        days = {tally.rq for tally in rows.tallies[table]}
        witnesses = {day for other in CHECKED if other != table for day in rows.trading_days[other]}
        if table == "khqsfy" and days and not fees_are_daily(rows):
            witnesses = {day for day in witnesses if not any(map(month_span(day).holds, days))}
        names = {day: set(own) for month in rows.months[table].values() for day, own in month.marks.items()}
        goes_on = any(day > window.closing for day in rows.loading.supplied[table].marks)
        for before, after in pairwise([window.opening, *sorted(days), window.closing + DAY]):
            if not (length := (after - before).days - 1):
                continue
            gap = Span(before + DAY, after - DAY)
            missed = set(filter(gap.holds, witnesses))
            # Elsewhere the journal has rows when the others show trading, and here it has none.
            follows = len(witnesses & days) >= 0.9 * len(witnesses - missed)
            # In a small branch, one customer's free trades may be all that some days have.
            usual = (len(witnesses - missed - days) + 0.5) / (len(witnesses - missed) + 1)
            is_skipped = follows and len(missed) >= 3 and usual ** len(missed) * len(witnesses) < BY_CHANCE
            expected_days = length * len(days) / max(window.days - length, 1)
            is_long = length > LONGEST_HOLIDAY
            too_quiet = is_long and (expected_days >= 12 or not days) and (table == "zjbd" or missed)
            stops_short = table == "zjbd" and gap.last == window.closing and not goes_on
            stops_short = stops_short and bool((missed and follows) or (is_long and broken_accounts > 1))
            # No one file has rows on both sides of a whole month, so that month's file may be missing.
            is_spanned = (
                names.get(before, set()) & names.get(after, set()) or len(set().union(*names.values())) < 2
            )
            # Where zjbd's month is missing too, nothing is left to show the trading.
            without_cash = {month for own in found["zjbd"] for month in _whole_months(own)}
            is_busy = missed or without_cash.intersection(_whole_months(gap))
            lacks_a_file = _whole_months(gap) and not is_spanned and (table == "zjbd" or is_busy)
            if is_skipped or too_quiet or stops_short or lacks_a_file:
                found[table].append(gap)
    return found


def _whole_months(gap: Span) -> list[str]:
    days = (gap.first + DAY * at for at in range((gap.last - gap.first).days + 1))
    # A month's first and last days may be holidays, which the files before and after it then do not reach.
    return [f"{day:%Y-%m}" for day in days if day.day == 1 and gap.holds(day.replace(day=25))]


def gap_problems(found: dict[str, list[Span]]) -> list[Text]:
    lines = []
    for table, spans in found.items():
        for gap in spans:
            months = MONTHS.format(months=month_ranges(_whole_months(gap))) if _whole_months(gap) else ""
            lines.append(
                GAP.format(table=table, first=gap.first, last=gap.last, months=months) + IF_REALLY_SO
            )
    return lines


def coverage_check(window_rows: WindowRows, found: dict[str, list[Span]]) -> Check:
    rows: list[list[Text | str | int | float | None]] = []
    for table in CHECKED:
        days = sorted({str(tally.rq) for tally in window_rows.tallies[table]})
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
