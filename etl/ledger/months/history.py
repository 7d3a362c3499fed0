"""Making a run's History. A month's file is made once, and again only if what it came from has changed."""

import zlib
from collections.abc import Mapping
from dataclasses import replace
from datetime import date, timedelta
from decimal import Decimal
from itertools import pairwise

from pydantic import BaseModel

from etl.book import Page
from etl.history import MOST_MONTHS, History, HistoryMonth, Totals
from etl.khxfzl import Window
from etl.ledger.months.roll import Roll
from etl.ledger.months.shelf import Shelf
from etl.ledger.months.sums import WindowSums
from etl.ledger.months.window_rows import WindowRows
from etl.ledger.schema import DATING, SNAPSHOTS, SUMMED
from etl.ledger.sources.names import month_span

MONTHS_END = 20  # a snapshot of this day or later stands for the month's end
DAY = timedelta(1)


class MadeMonth(BaseModel):
    month: HistoryMonth
    made_from: int  # a checksum
    rates: dict[str, Decimal]


def history_of(rows: WindowRows, roll: Roll) -> History:
    """It makes sums of its own under the window's names, so it comes last."""
    book = rows.shelf.book
    assert book.folder
    snapshots = sorted(set.intersection(*(set(map(date.fromisoformat, book.keys(t))) for t in DATING)))
    ends = _month_ends(rows, snapshots)
    months = {}
    for (_, opening), (key, closing) in reversed(list(pairwise([ends[0], *ends]))[-MOST_MONTHS:]):
        stretch = replace(rows, window=Window(opening=opening, closing=closing))
        stretch.rates = rows.rates
        if closing <= rows.window.opening and not _is_usable(stretch):
            break
        months[key] = _month(
            WindowSums(stretch, roll),
            key,
            closing in snapshots,
            start=ends[0][1],
            is_own=closing == rows.window.closing,
        )
    return History(book.folder, dict(reversed(months.items())))


def _month_ends(rows: WindowRows, snapshots: list[date]) -> list[tuple[str, date]]:
    """Each month and its last day, from the earliest snapshot since which the book has every month."""
    start, closing, stored = rows.window.opening, rows.window.closing, set(rows.shelf.book.keys("zjbd"))
    for earlier in reversed([day for day in snapshots if day < start]):
        days = (earlier + DAY * count for count in range(12, (start - earlier).days + 1))
        if not {f"{day:%Y-%m}" for day in days} <= stored:
            break
        start = earlier
    last = {f"{day:%Y-%m}": day for day in snapshots if start <= day < closing and day.day >= MONTHS_END}
    begins_a_month = (
        start.day < MONTHS_END or last.get(f"{start:%Y-%m}") != start or month_span(start).holds(closing)
    )
    month = month_span(month_span(start).first - DAY if begins_a_month else start)
    ends = [(f"{month.first:%Y-%m}", start)]
    while not month.holds(closing):
        month = month_span(month.last + DAY)
        key = f"{month.first:%Y-%m}"
        ends.append((key, closing if month.holds(closing) else last.get(key, month.last)))
    return ends


def _is_usable(stretch: WindowRows) -> bool:
    """Of a month before the window, nothing has yet made sure that today's settings hold for it."""
    stale = (stretch.loading.why_stale(t, key, m) for t in SUMMED for key, m in stretch.months[t].items())
    return not any(stale) and stretch.rates.keys() >= set(stretch.currencies.values())


def _month(sums: WindowSums, key: str, has_assets: bool, start: date, is_own: bool) -> HistoryMonth:
    """Amounts are at the rates of the run that made the file. A run's own month is always at its own."""
    stretch, shelf, window, name = sums.rows, sums.rows.shelf, sums.window, f"history/{key}"
    used = [
        (table, day, sorted(marks.values()), sorted(month.treatments.items()))
        for table in SUMMED
        for month in stretch.months[table].values()
        for day, marks in month.marks.items()
        if (day == window.closing if table in SNAPSHOTS else window.holds(day))
    ]
    products = stretch.products
    if months := [*products.snapshots.values(), *products.journal.values()]:
        until = max([window.closing, *products.valued_on.values()])
        used += [
            ("products", day, sorted(marks.values()), sorted(month.treatments.items()))
            for month in months
            for day, marks in month.marks.items()
            if day <= until
        ]
    settings = (stretch.settings.ledger.commission, stretch.loading.request.digits)
    made_from = zlib.crc32(repr((window, has_assets, settings, used)).encode())
    if name in shelf.book.pages:
        made = shelf.book.read(MadeMonth, name)
        is_current = made.made_from == made_from and (not is_own or made.rates == stretch.rates)
        if is_current and shelf.is_verified({made.month.file: made.month.checksum}):
            return made.month

    # A loan may have begun long before the month.
    year = replace(
        stretch, window=Window(opening=max(start, window.closing - 365 * DAY), closing=window.closing)
    )
    year.rates = stretch.rates
    reaching = WindowSums(year, sums.roll) if year.codes("repo") else sums
    reaching.keep("reversals")
    reaching.keep("lent")
    sums.keep("products")
    sql, _ = sums.by_customer(
        "customer_month",
        {"has_assets": has_assets, "has_turnover": stretch.has_turnover},
        {entry: sums.entries(entry, [str(window.closing)]) for entry in ("balances", "holdings")},
    )
    files, checksums = shelf.write(name.replace("/", "-"), {"rows": sql})
    month = HistoryMonth(
        opening=window.opening,
        closing=window.closing,
        has_assets=has_assets,
        has_turnover=stretch.has_turnover,
        has_flows=window.opening < window.closing,
        trading_days=len(stretch.trading_days["wtsbk"]),
        totals=_totals(shelf, checksums),
        file=files["rows"],
        checksum=checksums[files["rows"]],
    )
    shelf.book.pages[name] = Page(
        MadeMonth(month=month, made_from=made_from, rates=stretch.rates).model_dump_json(), files
    )
    return month


def _totals(shelf: Shelf, files: Mapping[str, int | None]) -> Totals:
    """Whole fen add without error."""
    sums = ", ".join(f"COALESCE(SUM(ROUND({c} * 100.0)), 0) / 100 AS {c}" for c in Totals.model_fields)
    return Totals(**shelf.local.query(f"SELECT {sums} FROM ({shelf.scan(files)})").to_pylist()[0])
