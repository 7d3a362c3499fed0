"""Summaries, order kinds, currencies and units in use, and the settings that unknown ones need."""

import json
from collections import Counter
from collections.abc import Callable, Iterable
from decimal import Decimal

from pydantic import BaseModel

from etl.files.problems import shown
from etl.ledger.glossary import LOT
from etl.ledger.months.records import Tally
from etl.ledger.months.window_rows import WindowRows
from etl.settings import UNANSWERED
from segmentation.text import Text, same

MOST_CODES = 500  # more than this, and the column is not one of codes

SUMMARY_CLASSES = Text(
    "deposit 存入，withdrawal 取出，transfer 存或取（看正负号），reversal 冲正，trade 买卖，"
    "repo 逆回购及其购回，"
    "product 申购赎回产品，memo 不动用资金的备注行，other 其他",
    "deposit, withdrawal, transfer (either, by its sign), reversal, trade, repo (cash lent, and its return), "
    "product (bought or redeemed), memo (moves no cash) or other",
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
    "These currencies have no exchange rate at {closing}. Add them to the table hl, or add these lines to "
    "the settings and replace each ? with the yuan for one unit. If a code means yuan, "
    'put "code" = "RMB" under [currencies].',
)
UNKNOWN_UNITS = Text(
    "tgk 中有 {count} 种数量单位无法确定。请把以下各行加入设置文件，把 ? 换成 1 单位是多少股或多少张。",
    "tgk has {count} units of quantity that antseg does not know. Add these lines to the settings and "
    "replace each ? with the number of shares or bonds in one.",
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


def summaries_in_use(rows: WindowRows) -> list[Code]:
    codes = _codes(((t.code, t) for t in rows.tallies["zjbd"]), rows.summaries.get)
    for code in codes:
        code.wording = wording if (wording := rows.vocabulary.wording(code.code)) != code.code else ""
    return codes


def order_kinds_in_use(rows: WindowRows) -> list[Code]:
    """A word is asked about only where it decides, and a statement's summaries only once."""
    words = {code: rows.vocabulary.order_meanings(code) for code in rows.order_kinds}
    used = [
        (word, tally)
        for tally in rows.tallies["wtsbk"]
        for word, meaning in words[tally.code].items()
        if meaning
        or not (rows.order_kinds[tally.code] or word.removeprefix("ywmc:") in rows.summaries.keys() - {word})
    ]
    return _codes(used, {word: meaning for own in words.values() for word, meaning in own.items()}.get)


def currencies_in_use(rows: WindowRows) -> list[Code]:
    used = ((rows.currencies[t.bz], t) for t in rows.converted)
    return _codes(used, {name: f"{rate.normalize():f}" for name, rate in rows.rates.items()}.get)


def units_in_use(rows: WindowRows) -> list[Code]:
    def size(code: str) -> str | None:
        return {None: None, LOT: "10 / 100"}.get(unit := rows.vocabulary.unit(code), str(unit))

    return _codes(((t.code, t) for t in rows.tallies["tgk"] if t.code), size)


def _codes(used: Iterable[tuple[str, Tally]], meaning_of: Callable[[str], str | None]) -> list[Code]:
    rows: Counter[str] = Counter()
    amounts: dict[str, Decimal] = {}
    for code, tally in used:
        rows[code] += tally.row_count
        amounts[code] = amounts.get(code, Decimal(0)) + (tally.amount or 0)
    return [Code(code=c, rows=rows[c], amount=float(amounts[c]), meaning=meaning_of(c)) for c in sorted(rows)]


def unknown_codes(rows: WindowRows) -> list[Text]:
    """What only the settings can mend."""
    lines = []
    for section, codes, heading, classes in (
        ("summaries", summaries_in_use(rows), UNKNOWN_SUMMARIES, SUMMARY_CLASSES),
        ("order_kinds", order_kinds_in_use(rows), UNKNOWN_ORDER_KINDS, ORDER_CLASSES),
        ("rates", currencies_in_use(rows), NO_RATES, None),
        ("units", units_in_use(rows), UNKNOWN_UNITS, None),
    ):
        if unknown := [code for code in codes if code.meaning is None]:
            lines += [
                heading.format(count=len(unknown), classes=classes, closing=rows.window.closing),
                same(f"[{section}]"),
            ]
            lines += [
                same(f"{quoted(code.code)} = {quoted(UNANSWERED)}  # ") + code.note
                for code in unknown[:MOST_CODES]
            ]
    return lines
