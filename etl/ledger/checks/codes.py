"""Codes, order kinds and currencies in use, and the settings lines for those that nothing explains."""

import json
from collections import Counter
from collections.abc import Callable, Iterable
from decimal import Decimal

from pydantic import BaseModel

from etl.files.problems import shown
from etl.ledger.staging import SURVEYED, StagedTables
from etl.ledger.survey import Tally
from etl.ledger.vocabulary import YUAN
from etl.settings import UNSETTLED
from segmentation.text import Text, same

MOST_CODES = 500  # more than this, and the column is not one of codes

SUMMARY_CLASSES = Text(
    "deposit 存入，withdrawal 取出，transfer 存或取（看正负号），trade 买卖，other 其他",
    "deposit, withdrawal, transfer (either, by its sign), trade or other",
)
ORDER_CLASSES = Text("trade 买入或卖出，other 其他（撤单、配号、回购等）", "trade (a buy or a sell) or other")
UNKNOWN_SUMMARIES = Text(
    "zjbd 中有 {count} 种摘要无法归类。请把以下各行加入设置文件（antseg init 可代为写好），"
    "并把 ? 换成：{classes}。",
    "zjbd has {count} summary codes that nothing classifies. Add these lines to the settings "
    "(antseg init writes them for you) and replace each ? with {classes}.",
)
UNKNOWN_ORDER_KINDS = Text(
    "wtsbk 中有 {count} 种委托类别无法归类。请把以下各行加入设置文件（antseg init 可代为写好），"
    "并把 ? 换成：{classes}。",
    "wtsbk has {count} order kinds that nothing classifies. Add these lines to the settings "
    "(antseg init writes them for you) and replace each ? with {classes}.",
)
NO_RATES = Text(
    "以下币种在期末 {closing} 没有汇率。请加入 hl 表，或把以下各行加入设置文件，"
    '把 ? 换成 1 单位折合的人民币元数。若某个代码就是人民币，请在 [currencies] 下写 "代码" = "RMB"。',
    "These currencies have no exchange rate at {closing}. Add them to the table hl, "
    "or add these lines to the "
    "settings and replace each ? with the yuan for one unit. If a code means yuan, "
    'put "code" = "RMB" under [currencies].',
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


class Code(BaseModel):
    """A summary code, order kind or currency, as it is used in the window."""

    code: str
    wording: str = ""  # from the table zydm
    rows: int
    amount: float  # in the rows' own currencies; for an order kind, the filled quantity
    meaning: str | None  # its class, or a currency's rate; None until the user settles it

    @property
    def note(self) -> Text:
        wording = f"{shown(self.wording)} " if self.wording else ""
        return Text(
            f"{wording}{self.rows:,} 行，合计 {self.amount:,.2f}",
            f"{wording}rows: {self.rows:,}, total: {self.amount:,.2f}",
        )


def quoted(text: str) -> str:
    """A TOML string."""
    return "".join(c if c.isprintable() else f"\\U{ord(c):08x}" for c in json.dumps(text, ensure_ascii=False))


def summaries_in_use(plan: StagedTables) -> list[Code]:
    codes = _codes(plan.tallies["zjbd"], lambda tally: tally.code, plan.summaries.get)
    for code in codes:
        code.wording = plan.reading.wordings.summary_names.find(code.code) or ""
    return codes


def order_kinds_in_use(plan: StagedTables) -> list[Code]:
    return _codes(plan.tallies["wtsbk"], lambda tally: tally.code, plan.order_kinds.get)


def currencies_in_use(plan: StagedTables) -> list[Code]:
    tallies = (tally for table in SURVEYED if table != "wtsbk" for tally in plan.tallies[table])
    rates = {name: f"{rate.normalize():f}" for name, rate in plan.rates.items()}
    return _codes(tallies, lambda tally: plan.currencies[tally.bz], rates.get)


def _codes(
    tallies: Iterable[Tally], code_of: Callable[[Tally], str], meaning_of: Callable[[str], str | None]
) -> list[Code]:
    rows: Counter[str] = Counter()
    amounts: dict[str, Decimal] = {}
    for tally in tallies:
        code = code_of(tally)
        rows[code] += tally.row_count
        amounts[code] = amounts.get(code, Decimal(0)) + (tally.amount or 0)
    return [Code(code=c, rows=rows[c], amount=float(amounts[c]), meaning=meaning_of(c)) for c in sorted(rows)]


def unsettled_codes(plan: StagedTables) -> list[Text]:
    """What only the settings can mend."""
    closing = plan.reading.window.closing if plan.reading.window else ""
    lines = []
    for section, codes, heading, classes in (
        ("summaries", summaries_in_use(plan), UNKNOWN_SUMMARIES, SUMMARY_CLASSES),
        ("order_kinds", order_kinds_in_use(plan), UNKNOWN_ORDER_KINDS, ORDER_CLASSES),
        ("rates", currencies_in_use(plan), NO_RATES, None),
    ):
        if unknown := [code for code in codes if code.meaning is None]:
            lines += [
                heading.format(count=len(unknown), classes=classes, closing=closing),
                same(f"[{section}]"),
            ]
            lines += [
                same(f"{quoted(code.code)} = {quoted(UNSETTLED)}  # ") + code.note
                for code in unknown[:MOST_CODES]
            ]
    return lines


def doubtful_columns(plan: StagedTables) -> list[Text]:
    """Columns whose every cell can be read, but which cannot be taken at their word."""
    lines = [NOT_CHANNELS.format(count=len(plan.channels))] if len(plan.channels) > MOST_CODES else []
    foreign = set(plan.currencies.values()) - {YUAN}
    for table in SURVEYED:
        by_piece: dict[int, list[Tally]] = {}
        for tally in plan.tallies[table]:
            by_piece.setdefault(tally.piece, []).append(tally)
        for number, tallies in by_piece.items():
            piece = plan.reading.piece(number)
            blank = sum(tally.row_count for tally in tallies if not tally.bz)
            names_yuan = any(tally.bz and plan.currencies[tally.bz] == YUAN for tally in tallies)
            if blank and names_yuan and foreign and "" not in plan.reading.settings.currencies:
                lines.append(
                    BLANK_CURRENCY.format(name=piece.sheet.name, column=piece.header("bz"), rows=blank)
                )
            if (
                table == "khqsfy"
                and sum(t.row_count for t in tallies) > 2
                and all((t.amount or 0) < 0 for t in tallies)
            ):
                lines.append(NEGATIVE_COMMISSION.format(name=piece.sheet.name, column=piece.header("yj")))
    return lines
