"""What is known of a window before any customer is summed: its months' tallies, and what their codes mean."""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import cached_property

import pyarrow as pa

from etl.files import cells
from etl.khxfzl import Window
from etl.ledger.months.loading import Loading
from etl.ledger.months.lookups import Lookups
from etl.ledger.months.products import Products
from etl.ledger.months.records import Layout, Month, Tally
from etl.ledger.schema import SUMMED, TABLES
from segmentation.revenue import OTHER_KIND

WITH_MONEY = tuple(table for table in SUMMED if "bz" in TABLES[table].watched)


@dataclass
class WindowRows:
    window: Window
    loading: Loading
    lookups: Lookups
    as_of: date | None  # the source's last snapshot; None to take the list and rates that the book has
    until: date  # the run's closing, of which `window` may be an earlier month

    def __post_init__(self) -> None:
        self.shelf, self.supply = self.loading.shelf, self.loading.supply
        self.settings, self.vocabulary = self.supply.settings, self.loading.vocabulary
        self.months: dict[str, dict[str, Month]] = {t: self.shelf.months(t, self.window) for t in SUMMED}
        self.tallies: dict[str, list[Tally]] = {t: self.shelf.tallies(t, self.window) for t in SUMMED}
        self.products = Products(self.window, self.loading, self.until)

    def layouts(self, table: str) -> list[Layout]:
        return [layout for month in self.months[table].values() for layout in month.layouts]

    @property
    def balances(self) -> int:
        """The rows of both cash snapshots: a measure of the book's size."""
        return sum(tally.row_count for tally in self.tallies["khzj"])

    def commission(self, tally: Tally) -> Decimal | None:
        return tally.net if self.settings.ledger.commission == "net" else tally.amount

    @cached_property
    def summaries(self) -> dict[str, str | None]:
        """The class of each summary code. A reversal's row may lie before the window."""
        months = self.shelf.months("zjbd", self.window, self.loading.request.earliest).values()
        return {code: self.vocabulary.summary(code) for month in months for code in month.treatments}

    def codes(self, *classes: str) -> list[str]:
        return [code for code, name in self.summaries.items() if name in classes]

    @cached_property
    def order_kinds(self) -> dict[str, str | None]:
        return {code: self.vocabulary.order_kind(code) for code in {t.code for t in self.tallies["wtsbk"]}}

    @cached_property
    def converted(self) -> list[Tally]:
        """Those of all the rows that need a rate. Products may be valued from rows before the window."""
        products, codes = self.products, self.products.codes
        earlier = [
            *(
                t
                for month in products.snapshots.values()
                for t in month.tallies
                if t not in self.tallies["cpcc"]
            ),
            *(
                t
                for month in products.journal.values()
                for t in month.tallies
                if t.code in codes and not self.window.holds(t.rq)
            ),
        ]
        filled = [t._replace(amount=None) for t in self.tallies["wtsbk"] if t.direction and self.has_turnover]
        return [*(tally for table in WITH_MONEY for tally in self.tallies[table]), *earlier, *filled]

    @cached_property
    def currencies(self) -> dict[str, str]:
        """Each currency as written, and its usual name."""
        return {bz: self.vocabulary.currency(bz) for bz in sorted({tally.bz for tally in self.converted})}

    @cached_property
    def rates(self) -> dict[str, Decimal]:
        return self.lookups.rates(
            self.vocabulary, set(self.currencies.values()), self.window.closing, self.as_of
        )

    @cached_property
    def channels(self) -> dict[str, str]:
        tidy = _tidied({tally.channel for tally in self.tallies["wtsbk"]})
        return {raw: name for raw, code in tidy.items() if (name := self.vocabulary.channel(code))}

    @cached_property
    def kinds(self) -> dict[str, str]:
        """Each kind of other revenue as written, and its name."""
        tidy = _tidied({tally.code for tally in self.tallies["qtsr"]})
        return {raw: OTHER_KIND if name in ("", "commission") else name for raw, name in tidy.items()}

    @cached_property
    def has_turnover(self) -> bool:
        orders = self.layouts("wtsbk")
        return bool(orders) and all("cjje" in layout.columns for layout in orders)

    @cached_property
    def trading_days(self) -> dict[str, set[date]]:
        """As each of the three journals shows them."""
        return {
            "zjbd": {t.rq for t in self.tallies["zjbd"] if self.summaries[t.code] == "trade"},
            "khqsfy": {t.rq for t in self.tallies["khqsfy"] if self.commission(t)},
            "wtsbk": {
                t.rq for t in self.tallies["wtsbk"] if t.direction and self.order_kinds[t.code] == "trade"
            },
        }


def _tidied(codes: set[str]) -> dict[str, str]:
    """A server sends codes as they are stored."""
    written = sorted(codes)
    words = cells.as_words(pa.array(written, pa.string()))
    tidy = zip(written, cells.without_point_zero(words).to_pylist(), cells.is_nothing(words), strict=True)
    return {raw: "" if nothing else code for raw, code, nothing in tidy}
