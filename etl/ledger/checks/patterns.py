"""Whom one table leads us to expect in another. shortfalls.py judges the misses."""

import zlib
from collections import Counter
from collections.abc import Iterator
from datetime import date
from decimal import Decimal

from pydantic import BaseModel

from etl.book import Page
from etl.files.problems import shown
from etl.ledger.checks.coverage import fees_are_daily
from etl.ledger.checks.shortfalls import LOOSE, STRICT, Tolerance, shortfall
from etl.ledger.months.sums import WindowSums
from etl.ledger.months.window_rows import WindowRows
from etl.ledger.schema import DATING, TABLES
from etl.ledger.sources.local import DUCKDB
from segmentation.text import Text

SHOWN = 3
# Of those who surely hold something: bonds mature, and without zqbd securities leave for other firms unseen.
SURE_HOLDERS, SURE_HOLDERS_WITHOUT_MOVES = Tolerance(0.1, 10), Tolerance(0.2, 20)
DAILY = Tolerance(
    0.5, 20
)  # the busiest customers, who have most of the days, are likeliest to pay no commission
TOO_FEW = 0.0001  # of customers' months; fewer misses are not worth a search for patterns
JOURNALS_COMPARED = ("wtsbk", "khqsfy", "zjbd")

PATTERN = Text(
    "{table} 似乎缺了一部分（{where}）：{cases:,} 例中有 {missed:,} 例{what}，如客户 {khh}。",
    "{table} seems to lack a part ({where}): in {missed:,} of {cases:,} cases {what}, as for customer {khh}.",
)
WITHOUT = {
    "khqsfy": Text("有成交却没有费用", "a customer traded and has no fee"),
    "wtsbk": Text(
        "有交易的资金或费用，却没有成交的委托", "a customer paid for a trade and has no filled order"
    ),
    "zjbd": Text("有成交却没有资金变动", "a customer traded and no cash moved"),
    "khzj": Text("应有资金余额却没有", "a customer must have a balance and has none"),
    "tgk": Text("应有持仓却没有", "a customer must hold securities and has none"),
    "khjbzl": Text("有资金账户却不在客户资料中", "a customer has a cash account and is not listed"),
}
BREAKS = Text(
    "的期初资金加流水不等于期末资金（若有不动用资金的备注行，请把其摘要归为 memo）",
    "opening cash plus the journal is not closing cash (if some rows move no cash, "
    "class their summary as memo)",
)
EMPTY = Text(
    "{name} 只有表头，没有任何行，而客户 {khh} 等应当出现在其中。",
    "{name} has a header and no rows, yet customers such as {khh} must be in it.",
)


class Checked(BaseModel):
    """The months whose journals agreed, each with a checksum of what they then held."""

    months: dict[str, int] = {}


def patterns(sums: WindowSums, broken_accounts: int) -> list[Text]:
    found = [*_journals(sums, broken_accounts), *_holdings(sums), *_between_snapshots(sums), *_list(sums)]
    if broken_accounts:
        found += _cash(sums, explained=bool(found))
    return found


def _journals(sums: WindowSums, broken_accounts: int) -> list[Text]:
    rows, book = sums.rows, sums.rows.shelf.book
    checked = book.read(Checked, "checked/all").months if "checked/all" in book.pages else {}
    now = {key: _signature(rows, key) for table in JOURNALS_COMPARED for key in rows.months[table]}
    # A month that a window enters part of the way was checked whole when it was new.
    keys = [key for key in now if checked.get(key) not in (now[key], _signature(rows, key, whole=True))]
    if not keys:
        return []
    _keep_activity(sums, keys)
    has_trades = bool(rows.trading_days["zjbd"])
    pairs = [("wtsbk", "khqsfy"), ("zjbd" if has_trades else "khqsfy", "wtsbk")]
    pairs += [("wtsbk", "zjbd")] * bool(broken_accounts and has_trades)
    found = []
    for witness, table in pairs:
        count = (
            f"SELECT COUNT_IF({witness} & ~{table} <> 0) >= GREATEST(2, {TOO_FEW} * COUNT(*)) FROM activity"
        )
        if not sums.local.query(count)[0][0].as_py():
            continue
        names = {
            "witness": witness,
            "checked": table,
            "origin": "cash_origin" if witness == "zjbd" else "order_origin",
        }
        has_fees = "khqsfy" in (witness, table)
        # Trades may be free of commission, and cash may move a day or two after its trade.
        tests = [("cases_by_month", LOOSE if has_fees else STRICT)]
        tests += [("cases_by_day", DAILY)] * (not has_fees or fees_are_daily(rows))
        for model, tolerance in tests:
            cases = sums.sql(model, None, None, **names)
            # Repo has fees and may have no orders, so fees alone cannot show that many orders are lost.
            if lines := _judged(sums, cases, table, WITHOUT[table], tolerance, in_all=witness != "khqsfy"):
                found += lines
                break
    if not found and book.writable:
        book.pages["checked/all"] = Page(
            Checked(months=checked | {k: now[k] for k in keys}).model_dump_json(), {}
        )
    return found


def _keep_activity(sums: WindowSums, keys: list[str]) -> None:
    """A month at a time, whose customers fit in memory."""

    def query(*months: str) -> str:
        entries = ("trades", "fees", "cash_flows")
        return sums.sql("activity", relations={entry: sums.entries(entry, list(months)) for entry in entries})

    sums.local.keep("activity", query())
    sums.local.side_by_side(
        sums.local.run, [f"INSERT INTO activity ({query(key)})" for key in keys], sums.rows.balances
    )


def _signature(rows: WindowRows, key: str, whole: bool = False) -> int:
    held = [
        (day, sorted(marks.values()), month.treatments)
        for table in JOURNALS_COMPARED
        if (month := rows.months[table].get(key))
        for day, marks in month.marks.items()
        if whole or rows.window.holds(day)
    ]
    return zlib.crc32(repr([(day, marks, sorted(codes.items())) for day, marks, codes in held]).encode())


def _cash(sums: WindowSums, explained: bool) -> list[Text]:
    # Where the journal is known to be at fault, so is its word on who must have a balance.
    has_memos = _one_code_explains(sums)
    tolerance = LOOSE if explained or has_memos else STRICT
    found = []
    for day, has, was_open in (
        (sums.window.opening, "has_opening_balance", "NOT is_new"),
        (sums.window.closing, "has_closing_balance", "NOT closed"),
    ):
        cases = sums.sql("cases_of_cash", a_balance=has, found=has, was_open=was_open)
        found += _of_snapshot(sums, cases, "khzj", day, tolerance)
    if found or explained or has_memos:
        return found
    cases = sums.sql("cases_of_cash", a_balance="has_account", found="adds_up", was_open="TRUE")
    return _judged(sums, cases, "zjbd / khzj", BREAKS, LOOSE)


def _one_code_explains(sums: WindowSums) -> bool:
    """Rows of one summary that together are the whole difference are memo rows, whatever their class."""
    totals: Counter[str] = Counter()
    for tally in sums.rows.tallies["zjbd"]:
        if sums.rows.summaries[tally.code] == "other":
            totals[tally.code] += tally.amount or 0  # type: ignore[assignment]
    difference: Decimal = sums.local.query("SELECT SUM(difference) FROM cash_breaks")[0][0].as_py()
    return bool(difference) and -difference in totals.values()


def _holdings(sums: WindowSums) -> Iterator[Text]:
    ends = {
        sums.window.opening: ("opening_value", "closing_value", -1),
        sums.window.closing: ("closing_value", "opening_value", 1),
    }
    sure = SURE_HOLDERS if sums.rows.tallies["zqbd"] else SURE_HOLDERS_WITHOUT_MOVES
    for day, (this_end, other_end, direction) in ends.items():
        # A steep market can explain a third of a customer's money, but seldom most of it.
        for part, tolerance in ((Decimal("0.3"), LOOSE), (Decimal("0.7"), sure)):
            values = {"direction": direction, "part": part}
            cases = sums.sql("cases_of_holdings", values, this_end=this_end, other_end=other_end)
            if lines := _of_snapshot(sums, cases, "tgk", day, tolerance):
                yield from lines
                break


def _of_snapshot(sums: WindowSums, cases: str, table: str, day: date, tolerance: Tolerance) -> list[Text]:
    missed = sums.local.query(f"SELECT khh FROM ({cases}) WHERE NOT found ORDER BY khh LIMIT 2")[
        "khh"
    ].to_pylist()
    marks = sums.rows.months[table][day.isoformat()].marks[day]
    if missed and not any(mark.rows for mark in marks.values()):
        return [EMPTY.format(name=", ".join(marks), khh=shown(missed[0]))]
    name = f"{table} {day} ({', '.join(list(marks)[:SHOWN])})"
    return _judged(sums, cases, name, WITHOUT[table], tolerance) if missed[1:] else []


def _between_snapshots(sums: WindowSums) -> Iterator[Text]:
    """Those inside the window give no figure yet, but will when their files may be gone."""
    window, loading = sums.window, sums.rows.loading
    for table in DATING:
        keys = [
            key for key in loading.shelf.keys(table) if str(window.opening) <= key <= str(window.closing)
        ][-60:]
        if any((table, key) in loading.revisions for key in keys[1:-1]):
            days = DUCKDB.rows(["place", "day"], list(enumerate(map(date.fromisoformat, keys))), ())
            entry = TABLES[table].entries
            relations = {entry: sums.entries(entry, keys), "snapshot_days": days}
            yield from _judged(
                sums, sums.sql("cases_between", None, relations, entries=entry), table, WITHOUT[table], LOOSE
            )


def _list(sums: WindowSums) -> list[Text]:
    """Those whom a list lacks would be called whatever they have asked."""
    counts = "SELECT COUNT_IF(listed) > 0 AND COUNT_IF(has_closing_balance AND NOT listed) > 2 FROM khxfzl"
    if not sums.local.query(counts)[0][0].as_py():
        return []
    return _judged(sums, sums.sql("cases_of_list"), "khjbzl", WITHOUT["khjbzl"], LOOSE)


def _judged(
    sums: WindowSums, cases: str, table: str, what: Text, tolerance: Tolerance, in_all: bool = True
) -> list[Text]:
    if not (group := shortfall(sums, cases, tolerance, in_all)):
        return []
    counts = {"cases": group.cases, "missed": group.missed}
    return [PATTERN.format(table=table, where=group.where, what=what, khh=shown(group.first_khh), **counts)]
