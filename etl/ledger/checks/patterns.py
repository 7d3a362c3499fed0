"""The tables check each other. A few odd customers are only listed, but a pattern among them stops the run.

Each test is a list of cases: customers whose rows one table leads us to expect in another. Misses are a
pattern when they gather in a branch, a file, a month or a day, or are too many to be odd accounts.
"""

import math
import zlib
from collections import Counter
from collections.abc import Iterator
from datetime import date
from decimal import Decimal

from pydantic import BaseModel

from etl.book import Page
from etl.files.problems import shown
from etl.ledger.checks.coverage import fees_are_daily
from etl.ledger.months.sums import WindowSums
from etl.ledger.months.window_rows import WindowRows
from etl.ledger.schema import SNAPSHOTS, TABLES
from etl.ledger.sources.local import DUCKDB
from segmentation.text import Text, joined, same

OF_ALL = 1 / 3  # this share of all cases missed is a pattern, wherever they are
NEARLY_ALL = 0.75  # as is this share of a group
MORE_THAN_ELSEWHERE, MANY = 0.3, 20  # or this much more than in the other groups, with so many misses
BY_CHANCE = 0.01  # unless chance would do that to some group more often than this
SHOWN = 3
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
    found = [*_journals(sums, broken_accounts), *_holdings(sums), *_between_snapshots(sums)]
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
    relations = {
        entry: sums.entries(entry, [key for key in keys if key in rows.months[table]])
        for entry, table in (("trades", "wtsbk"), ("fees", "khqsfy"), ("cash_flows", "zjbd"))
    }
    sums.local.keep("activity", sums.sql("activity", relations=relations))
    has_trades = bool(rows.trading_days["zjbd"])
    pairs = [("wtsbk", "khqsfy"), ("zjbd" if has_trades else "khqsfy", "wtsbk")]
    pairs += [("wtsbk", "zjbd")] * bool(broken_accounts and has_trades)
    found = []
    for witness, table in pairs:
        odd = sums.local.query(f"SELECT COUNT(*) FROM activity WHERE {witness} & ~{table} <> 0")[0][0].as_py()
        names = {
            "witness": witness,
            "checked": table,
            "origin": "cash_origin" if witness == "zjbd" else "order_origin",
        }
        is_daily = "khqsfy" not in (witness, table) or fees_are_daily(rows)
        for model in ("cases_by_month", "cases_by_day")[: 1 + is_daily] if odd > 1 else ():
            # Repo and the like have fees and may have no orders, so fees alone cannot show that many are
            # lost.
            lines = _judged(
                sums, sums.sql(model, None, None, **names), table, WITHOUT[table], in_all=witness != "khqsfy"
            )
            found += lines
            if lines:
                break
    if not found and book.writable:
        book.pages["checked/all"] = Page(
            Checked(months=checked | {k: now[k] for k in keys}).model_dump_json(), {}
        )
    return found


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
    found = []
    for day, has in (
        (sums.window.opening, "has_opening_balance"),
        (sums.window.closing, "has_closing_balance"),
    ):
        cases = sums.sql("cases_of_cash", a_balance=has, found=has)
        found += _of_snapshot(sums, cases, "khzj", day)
    if found or explained or _one_code_explains(sums):
        return found
    return _judged(
        sums, sums.sql("cases_of_cash", a_balance="has_account", found="adds_up"), "zjbd / khzj", BREAKS
    )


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
    for day, (this_end, other_end, direction) in ends.items():
        cases = sums.sql(
            "cases_of_holdings", {"direction": direction}, this_end=this_end, other_end=other_end
        )
        yield from _of_snapshot(sums, cases, "tgk", day)


def _of_snapshot(sums: WindowSums, cases: str, table: str, day: date) -> list[Text]:
    missed = sums.local.query(f"SELECT khh FROM ({cases}) WHERE NOT found ORDER BY khh LIMIT 2")[
        "khh"
    ].to_pylist()
    marks = sums.rows.months[table][day.isoformat()].marks[day]
    if missed and not any(mark.rows for mark in marks.values()):
        return [EMPTY.format(name=", ".join(marks), khh=shown(missed[0]))]
    return (
        _judged(sums, cases, f"{table} {day} ({', '.join(list(marks)[:SHOWN])})", WITHOUT[table])
        if missed[1:]
        else []
    )


def _between_snapshots(sums: WindowSums) -> Iterator[Text]:
    """Those inside the window give no figure yet, but will when their files may be gone."""
    window, loading = sums.window, sums.rows.loading
    for table in SNAPSHOTS:
        keys = [
            key for key in loading.shelf.keys(table) if str(window.opening) <= key <= str(window.closing)
        ][-60:]
        if any((table, key) in loading.revisions for key in keys[1:-1]):
            days = DUCKDB.rows(["place", "day"], list(enumerate(map(date.fromisoformat, keys))), ())
            entry = TABLES[table].entries
            relations = {entry: sums.entries(entry, keys), "snapshot_days": days}
            yield from _judged(
                sums, sums.sql("cases_between", None, relations, entries=entry), table, WITHOUT[table]
            )


def _judged(sums: WindowSums, cases: str, table: str, what: Text, in_all: bool = True) -> list[Text]:
    groups = sums.local.query(sums.sql("shortfalls", relations={"cases": cases})).to_pylist()
    whole = next((group for group in groups if not any(_dimensions(group))), None)
    if whole is None:
        return []
    has_months, days = any(group["month"] for group in groups), [group for group in groups if group["day"]]
    # One customer's days do not miss independently, so a group's worst day stands for its customers.
    worst: dict[tuple[object, ...], int] = {}
    for group in days:
        for month in (group["month"], None):
            place = (*_dimensions(group)[:3], month, None)
            worst[place] = max(worst.get(place, 0), group["missed"])
    for group in groups:
        group["customers"] = worst.get(tuple(_dimensions(group)), group["missed"])
    # Every month has a last customer found, so those beyond it mean something only month by month.
    judged = [g for g in groups if g is not whole and not (g["beyond"] and has_months and not g["month"])]
    chosen = [group for group in [max(judged, key=lambda g: _surprise(g, whole), default=None)] if group]
    chosen = [group for group in chosen if _surprise(group, whole)]
    # What is missing on one day and extra on the next is only dated differently.
    missed = whole["missed"] - whole["unexpected"]
    enough = whole["customers"] >= (3 if missed == whole["cases"] else 5)
    if in_all and enough and missed >= OF_ALL * whole["cases"]:
        chosen = chosen or [whole]
    return [
        PATTERN.format(
            table=table, where=_where(group), what=what, khh=shown(group["first_khh"]), **_counts(group)
        )
        for group in chosen
    ]


def _counts(group: dict) -> dict[str, int]:
    return {"cases": group["cases"], "missed": group["missed"]}


def _dimensions(group: dict) -> list[object]:
    return [group[name] for name in ("branch", "origin", "beyond", "month", "day")]


def _surprise(group: dict, whole: dict) -> float:
    """How unlikely the group's misses are, given the other cases' rate. 0 unless they are a pattern."""
    cases, missed = group["cases"], group["missed"] - group["unexpected"]
    others = whole["cases"] - cases
    if missed < 2 or group["first_khh"] == group["last_khh"] or not others:
        return 0
    share, usual = missed / cases, (whole["missed"] - group["missed"] + 0.5) / (others + 1)
    stands_out = share >= usual + MORE_THAN_ELSEWHERE and (share >= NEARLY_ALL or group["customers"] >= MANY)
    if not stands_out:
        return 0
    # Chernoff's bound on the binomial tail.
    independent = cases * group["customers"] / group["missed"]
    score = independent * sum(a * math.log(a / b) for a, b in ((share, usual), (1 - share, 1 - usual)) if a)
    is_a_place = (group["branch"] or group["origin"]) and not group["month"]
    is_all_and_only = missed == cases == whole["missed"] and (is_a_place or group["customers"] >= 3)
    return score if is_all_and_only or (missed >= 3 and score > math.log(group["groups"] / BY_CHANCE)) else 0


def _where(group: dict) -> Text:
    branch, origin, beyond, month, day = _dimensions(group)
    parts = [
        branch and Text("营业部 {name}", "branch {name}").format(name=shown(branch)),
        origin and Text("{name} 中的客户", "the customers of {name}").format(name=shown(origin)),
        beyond
        and Text("客户号 {khh} 及以后", "customers from {khh} on").format(khh=shown(group["first_khh"])),
        (day or month) and same(str(day) if day else str(month)[:7]),
    ]
    return joined(
        [part for part in parts if isinstance(part, Text)] or [Text("整个区间", "the whole window")]
    )
