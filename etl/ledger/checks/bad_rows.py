"""Rows and columns whose every cell can be read, but which cannot be taken at their word."""

from collections.abc import Iterator, Sequence

from etl.files.problems import Problems, shown
from etl.ledger.checks.codes import MOST_CODES
from etl.ledger.glossary import YUAN
from etl.ledger.months.staging import report
from etl.ledger.months.window_rows import WITH_MONEY, WindowRows
from segmentation.text import Text

WRONG_SIGN = Text(
    "的正负号与同类存取相反，又不是对某一行的冲正。请改正符号或补上 czlsh；若这类行都是冲正，"
    "请在设置的 [ledger] 下写 unlinked_reversals = true。",
    "has the opposite sign to other transfers of its kind, yet reverses no row. "
    "Mend the sign or fill in czlsh. "
    "If all such rows are reversals, put unlinked_reversals = true under [ledger] in the settings.",
)
REPEATED_SERIAL = Text(
    "的流水号在前面已经出现，且该客户的资金对不平。请删去重复或过时的行。",
    "repeats an earlier row's serial number, and this customer's cash does not add up. "
    "Remove the repeated or outdated rows.",
)
REPEATED_BALANCE = Text(
    "是同一账户当天的第二个余额，且该客户的资金对不平。请删去重复的行。",
    "is a second balance for this account and day, and the customer's cash does not add up. Remove it.",
)
BLANK_CURRENCY = Text(
    "{name} 的 {column} 列有 {rows:,} 行是空的，而数据中有外币。请补上币种；若空白就是人民币，"
    '请在设置的 [currencies] 下写 "" = "RMB"。',
    "{name}, column {column}: {rows:,} rows are empty, and there is foreign currency about. Fill them in or, "
    'if empty means yuan, put "" = "RMB" under [currencies] in the settings.',
)
NOT_CHANNELS = Text(
    "wtsbk 的委托方式列有 {count:,} 种不同的值，不像是渠道。请在 [columns.wtsbk] 下改正 wtfs，"
    '或写 wtfs = ""。',
    "The channel column of wtsbk has {count:,} different values, too many for channels. "
    'Under [columns.wtsbk], name the right column or put wtfs = "".',
)
NEGATIVE_COMMISSION = Text(
    "{name} 的 {column} 列每天合计都是负数。佣金应写作正数，请去掉负号后重新导出。",
    "{name}, column {column}: every day's total is below zero. Export commission without its minus sign.",
)
NO_CURRENCY = Text(
    "{name} 没有给出币种（bz），而客户 {khh} 的 {currency} 余额变动了，外币金额可能被当成人民币。"
    "请带上币种列重新导出；"
    "若这份流水确实只有人民币，可在设置的 [ledger] 下写 allow_gaps = true。",
    "{name} gives no currency (bz), yet customer {khh}'s {currency} balance moved, so foreign amounts may be "
    "taken for yuan. Export it with that column. If it really holds only yuan, put allow_gaps = true under "
    "[ledger] in the settings.",
)
EMPTY_SNAPSHOT = Text(
    "{closing} 的资金快照 {name} 没有任何行。请重新导出。",
    "The cash snapshot for {closing}, {name}, has no rows. Export it again.",
)
FOREIGN_TRADES = Text(
    "{table} 没有币种列（bz），而资金流水中有 {currency} 的交易，外币金额可能被当成人民币。"
    "请带上币种列重新导出；"
    '若其中的金额都已折成人民币，请在设置的 [columns.{table}] 下写 bz = ""。',
    "{table} has no currency column (bz), yet the cash journal has trades in {currency}, "
    "so foreign amounts may "
    'be taken for yuan. Export it with that column. If all its amounts are in yuan, put bz = "" under '
    "[columns.{table}] in the settings.",
)
NO_DEBT = Text(
    "{name} 没有负债列（fz），而 {day} 的快照有负债 {debt:,.2f}。请带上这一列重新导出；确实没有负债就填 0。",
    "{name} has no debt column (fz), yet the snapshot of {day} has debts of {debt:,.2f}. Export it with that "
    "column, filled with 0 if there is no debt.",
)


def find_bad_rows(rows: WindowRows, problems: Problems) -> None:
    """All that can be told before any customer is summed, whatever the unknown codes turn out to mean."""
    if len(rows.channels) > MOST_CODES:
        problems.add(NOT_CHANNELS.format(count=len(rows.channels)))
    problems.add(*_snapshots(rows), *_parts(rows), *_foreign_trades(rows))
    classes = {name: rows.codes(name) for name in ("deposit", "withdrawal")}
    against = {"deposit": -1, "withdrawal": 1}
    for batch in [] if rows.settings.ledger.unlinked_reversals else rows.loading.batches:
        tallies = (tally for tally in batch.tallies if batch.table == "zjbd" and not tally.reversal)
        if any(against.get(rows.summaries.get(t.code) or "") == t.direction for t in tallies):
            values = {"deposits": classes["deposit"], "withdrawals": classes["withdrawal"]}
            wrong = rows.loading.stager.ask(batch, "wrong_signs", values | dict(rows.loading.request.window))
            report(problems, batch.parts, wrong, "fsje", WRONG_SIGN)


def _snapshots(rows: WindowRows) -> Iterator[Text]:
    window, months = rows.window, rows.months["khzj"]
    names = {day: ", ".join(marks) for month in months.values() for day, marks in month.marks.items()}
    debts = {day: [t.debt for t in rows.tallies["khzj"] if t.rq == day] for day in names}
    if window.closing in names and not debts[window.closing] and not rows.supply.problems():
        yield EMPTY_SNAPSHOT.format(closing=window.closing, name=names[window.closing])
    for day, other in ((window.opening, window.closing), (window.closing, window.opening)):
        owed = sum(filter(None, debts.get(other, [])))
        layouts = months[str(day)].layouts if debts.get(day) else []
        has_none = layouts and not any({"fz", "rqfz", "lxfz"} & layout.columns.keys() for layout in layouts)
        if owed and has_none and not any(table == "khzj" for table, _ in rows.supply.column_questions):
            yield NO_DEBT.format(name=names[day], day=other, debt=owed)


def _parts(rows: WindowRows) -> Iterator[Text]:
    foreign = set(rows.currencies.values()) - {YUAN}
    for batch in (batch for batch in rows.loading.batches if batch.table in WITH_MONEY):
        for part in batch.parts:
            tallies = [tally for tally in batch.tallies if tally.part == part.number]
            blank = sum(tally.row_count for tally in tallies if not tally.bz)
            names_yuan = any(bz and rows.vocabulary.currency(bz) == YUAN for bz in {t.bz for t in tallies})
            if (
                blank
                and names_yuan
                and foreign
                and "bz" in part.positions
                and "" not in rows.settings.currencies
            ):
                yield BLANK_CURRENCY.format(name=part.sheet.name, column=part.header("bz"), rows=blank)
            charged = [
                t
                for t in tallies
                if batch.table == "khqsfy" and (rows.commission(t) or not part.item.stands_in)
            ]
            if sum(t.row_count for t in charged) > 2 and all((rows.commission(t) or 0) < 0 for t in charged):
                yield NEGATIVE_COMMISSION.format(name=part.sheet.name, column=part.header("yj"))


def _foreign_trades(rows: WindowRows) -> Iterator[Text]:
    traded = {rows.currencies[t.bz] for t in rows.tallies["zjbd"] if rows.summaries[t.code] == "trade"} - {
        YUAN
    }
    for table in ("khqsfy", "tgk") if traded and "" not in rows.settings.currencies else ():
        is_asked = any(own == table for own, _ in rows.supply.column_questions)
        is_silent = rows.tallies[table] and not any(tally.bz for tally in rows.tallies[table])
        if is_silent and not is_asked and rows.settings.columns.get(table, {}).get("bz") != "":
            yield FOREIGN_TRADES.format(table=table, currency=shown(min(traded)))


def find_repeated_rows(rows: WindowRows, breaks: Sequence[dict], problems: Problems) -> None:
    """Rows that stand twice in one file are a fault only where the customer's cash does not add up."""
    values = {"customers": {row["khh"] for row in breaks}, **dict(rows.window)}
    checks = {
        "zjbd": ("repeated_serials", "fsje", REPEATED_SERIAL),
        "khzj": ("repeated_balances", "zjye", REPEATED_BALANCE),
    }
    for batch in rows.loading.batches if breaks else ():
        if batch.table in checks:
            model, column, advice = checks[batch.table]
            report(problems, batch.parts, rows.loading.stager.ask(batch, model, values), column, advice)


def unnamed_currencies(rows: WindowRows, breaks: Sequence[dict]) -> list[Text]:
    """A journal without currencies is taken for yuan, which cannot be right if foreign cash has moved."""
    foreign = next((row for row in breaks if row["currency"] != YUAN), None)
    for month in rows.months["zjbd"].values() if foreign else ():
        if foreign and not any(tally.bz for tally in month.tallies):
            name = min(month.marks[min(month.marks)])
            return [
                NO_CURRENCY.format(name=name, khh=shown(foreign["khh"]), currency=shown(foreign["currency"]))
            ]
    return []
