"""What the book says about one table's month, or one snapshot. This is part of the store's format."""

from collections.abc import Iterable
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from pydantic import BaseModel

from etl.ledger.schema import SNAPSHOTS
from etl.ledger.sources.engines import Mark
from etl.ledger.sources.parts import TablePart, columns_read
from etl.ledger.vocabulary import Vocabulary
from etl.settings import Settings
from segmentation.text import Text

Marks = dict[date, dict[str, Mark]]  # by day, and by the name of the file or table


def key_of(table: str, day: date) -> str:
    return day.isoformat() if table in SNAPSHOTS else day.isoformat()[:7]


class Tally(NamedTuple):
    """Rows that are alike in all that decides how they are treated."""

    rq: date
    row_count: int
    amount: Decimal | None  # None if a row lacks it
    bz: str = ""
    code: str = ""  # a summary, an order's kind, or a unit of quantity
    channel: str = ""
    direction: int = 1  # the amount's sign; 0 for an unfilled order or a holding priced at zero
    reversal: int = 0
    net: Decimal | None = None  # of fees, whose `amount` is gross
    debt: Decimal | None = None
    part: int = 0  # 0 once it is in the book


def merged(tallies: Iterable[Tally]) -> list[Tally]:
    """Without regard to their parts, of which a firm may have hundreds a month."""

    def both(one: Decimal | None, other: Decimal | None) -> Decimal | None:
        return None if one is None or other is None else one + other

    found: dict[tuple[object, ...], Tally] = {}
    for tally in tallies:
        key = (tally.rq, tally.bz, tally.code, tally.channel, tally.direction, tally.reversal)
        if earlier := found.get(key):
            debts = [debt for debt in (earlier.debt, tally.debt) if debt is not None]
            tally = tally._replace(
                row_count=earlier.row_count + tally.row_count,
                amount=both(earlier.amount, tally.amount),
                net=both(earlier.net, tally.net),
                debt=sum(debts, Decimal(0)) if debts else None,
            )
        found[key] = tally._replace(part=0)
    return [found[key] for key in sorted(found)]


class Layout(BaseModel, frozen=True):
    """A part's headers, and how they were understood."""

    headers: list[str]
    columns: dict[str, str]  # ours -> its header
    by_values: dict[str, str]
    stands_in: bool

    @classmethod
    def of(cls, part: TablePart) -> Layout:
        return cls(
            headers=part.sheet.headers,
            columns={column: part.header(column) for column in part.positions},
            by_values=part.by_values,
            stands_in=part.item.stands_in,
        )


class Mapping(BaseModel, frozen=True):
    """The settings that decide how rows are read, as they were when a month was."""

    columns: dict[str, dict[str, str]]
    headers: dict[str, dict[str, str]]
    codes_known: bool  # so a summary is told by its code, and not by its wording
    date_order: str
    customer_digits: int | None

    @classmethod
    def of(cls, settings: Settings, codes_known: bool) -> Mapping:
        ledger = settings.ledger.model_dump(include={"date_order", "customer_digits"})
        return cls(columns=settings.columns, headers=settings.headers, codes_known=codes_known, **ledger)

    def reads_alike(self, now: Mapping, table: str, layouts: list[Layout]) -> bool:
        """A setting for a header that the month lacks changes nothing, and nor does a first date_order."""

        def positions(mapping: Mapping) -> list[dict[str, int]]:
            settings = Settings(columns=mapping.columns, headers=mapping.headers)
            return [
                columns_read(
                    table, layout.headers, settings, mapping.codes_known, layout.stands_in, layout.by_values
                )
                for layout in layouts
            ]

        return self == now or (
            self.date_order in ("ymd", now.date_order)
            and self.customer_digits in (None, now.customer_digits)
            and positions(self) == positions(now)
        )


class Month(BaseModel):
    marks: Marks
    series: dict[str, str] = {}  # each of those names without its dates
    fringes: list[str]  # files that have only a few stray rows here
    tallies: list[Tally]  # as they are summed: signs mended, and repeats left out
    layouts: list[Layout]
    mapping: Mapping
    treatments: dict[str, str]  # of each code
    unsigned: list[str] = []  # codes that were given a minus
    repairs: list[tuple[str, Text]] = []  # a file or table, and what was done to it
    checksums: dict[str, int | None] = {}  # of its own files


def treatment(table: str, code: str, vocabulary: Vocabulary) -> str:
    """All of a code's meaning that goes into a month's sums."""
    if table == "zjbd":
        name = "memo" if vocabulary.is_memo(code) else vocabulary.summary(code)
        return name or "other"
    if table == "wtsbk":
        return vocabulary.order_kind(code) or "other"
    return str(vocabulary.unit(code)) if table == "tgk" else ""
