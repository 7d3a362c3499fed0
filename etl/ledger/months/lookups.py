"""The two small tables, summary codes and exchange rates: from the source, or as the book last had them."""

from datetime import date
from decimal import Decimal
from functools import cached_property
from typing import NamedTuple

from pydantic import BaseModel

from etl.book import Page
from etl.files.problems import Problems, shown
from etl.ledger.glossary import YUAN
from etl.ledger.months.supply import Supply
from etl.ledger.sources.parsing import parsed_batches, place_of
from etl.ledger.sources.parts import TablePart
from etl.ledger.vocabulary import Vocabulary
from etl.settings import MOST_YUAN_A_UNIT
from segmentation.text import Text

TWO_MEANINGS = Text(
    "摘要代码表把 {code} 既写作“{first}”，又写作“{second}”。请删去其一，或在设置的 [summaries] 下指定。",
    'The summary codes give {code} as both "{first}" and "{second}". Remove one, '
    "or class it under [summaries].",
)
NOT_A_RATE = Text(
    "不是 1 单位外币折合的人民币元数。请改正；按 100 外币报的牌价要除以 100。",
    "is not the yuan for one unit of the currency. Mend it: a rate quoted per 100 must be divided by 100.",
)
RIVAL_RATE = Text(
    "与同一币种、同一天的另一个汇率不同。请只保留一个。",
    "differs from another rate for this currency and day. Keep one of them.",
)


class SummaryNames(BaseModel):
    names: dict[str, str] = {}


class Quote(NamedTuple):
    currency: str
    day: date  # of an undated rate, the last snapshot that it came with
    is_dated: bool
    rate: Decimal


class Quotes(BaseModel):
    quotes: list[Quote] = []


class Lookups:
    def __init__(self, supply: Supply) -> None:
        self.supply, self.book = supply, supply.book
        self.borrowed: dict[str, date] = {}  # currencies whose rate is an earlier month's, and its day

    @cached_property
    def rows(self) -> dict[TablePart, list[dict]]:
        found: dict[TablePart, list[dict]] = {}
        for part in self.supply.parts([*self.supply.items_of("zydm"), *self.supply.items_of("hl")]):
            found[part] = []
            with part.problems.gathering():
                for batch in parsed_batches(part, self.supply.settings):
                    found[part] += batch.to_pylist()
        return found

    def summary_names(self, problems: Problems) -> dict[str, str]:
        names: dict[str, str] = {}
        plain = Vocabulary(self.supply.settings, {})
        for row in (row for part, rows in self.rows.items() if part.table == "zydm" for row in rows):
            code, name = row["zydm"], row["zymc"]
            first = names.setdefault(code, name)
            if plain.summary(first) != plain.summary(name) and not plain.summary(code):
                problems.add(TWO_MEANINGS.format(code=shown(code), first=shown(first), second=shown(name)))
        if "zydm/all" in self.book.pages:
            names = self.book.read(SummaryNames, "zydm/all").names | names
        if names and self.book.writable:
            self.book.pages["zydm/all"] = Page(SummaryNames(names=names).model_dump_json(), {})
        return names

    def rates(
        self, vocabulary: Vocabulary, wanted: set[str], closing: date, as_of: date | None
    ) -> dict[str, Decimal]:
        """One rate for each currency: the latest at closing, unless the settings give one.

        The source's undated rates are those of the day `as_of`. Without it, the book's come first.
        A currency without a rate is left out, and a bad rate goes into its table's problems.
        """
        chosen = self.supply.settings.rates.items()
        rates = {vocabulary.currency(code): rate for code, rate in chosen} | {YUAN: Decimal(1)}
        stored = self.book.read(Quotes, "hl/all").quotes if "hl/all" in self.book.pages else []
        fresh = self._quotes(vocabulary, wanted - rates.keys(), closing, as_of or closing)
        self.borrowed = {}
        for name in wanted - rates.keys():
            own = [q for q in fresh if q.currency == name and (q.day <= closing or not q.is_dated)]
            new = max(own, key=lambda quote: (quote.is_dated, quote.day), default=None)
            known = [q for q in stored if q.currency == name and (q.day <= closing or not q.is_dated)]
            # An undated rate also served the earlier months that were run with it.
            old = min(
                known, key=lambda q: (q.day < closing or q.is_dated, abs(q.day - closing)), default=None
            )
            if old and (not new or not as_of or new.day < old.day <= closing):
                rates[name] = old.rate
                self.borrowed |= {name: old.day} if old.day < closing.replace(day=1) else {}
            elif new:
                rates[name] = new.rate
        if as_of and self.book.writable and fresh:
            quotes = {quote[:3]: quote for quote in [*stored, *fresh]}
            self.book.pages["hl/all"] = Page(Quotes(quotes=list(quotes.values())).model_dump_json(), {})
        return rates

    def _quotes(self, vocabulary: Vocabulary, needed: set[str], closing: date, as_of: date) -> list[Quote]:
        """The source's sound rates. Only those that the window would use are complained of."""
        rows = [
            (vocabulary.currency(row["bz"]), row.get("rq") or part.day, part, row)
            for part, rows in self.rows.items()
            for row in rows
            if part.table == "hl" and row["hl"] is not None
        ]
        latest: dict[str, date] = {}
        for name, day, _, _ in rows:
            if (day or date.min) <= closing:
                latest[name] = max(day or date.min, latest.get(name, date.min))
        quotes: dict[tuple[str, date | None], Decimal] = {}
        for name, day, part, row in rows:
            rate = Decimal(f"{row['hl']:.8f}")
            advice = NOT_A_RATE if not 0 < rate < MOST_YUAN_A_UNIT else None
            if not advice and quotes.setdefault((name, day), rate) != rate:
                advice = RIVAL_RATE
            if advice and name in needed and latest.get(name) == (day or date.min):
                quotes.setdefault((name, day), Decimal(1))  # so that it is not also reported as missing
                part.problems.add_cells(
                    part.sheet.name, part.header("hl"), advice, [(place_of(row["place"], None), row["hl"])], 1
                )
        return [Quote(name, day or as_of, bool(day), rate) for (name, day), rate in quotes.items()]
