"""The customer list for a window: from the source, or as the book last had it."""

from dataclasses import dataclass, field
from datetime import date

from pydantic import BaseModel

from etl.book import Page
from etl.files.problems import Problems
from etl.ledger.months.shelf import Shelf
from etl.ledger.months.staging import LISTED, padded, report, with_zeros
from etl.ledger.months.supply import Supply
from etl.ledger.queries import statement
from etl.ledger.sources.inventory import SourceItem
from etl.ledger.sources.local import DUCKDB
from etl.ledger.sources.parts import TablePart
from segmentation.text import Text

RIVAL_CUSTOMER = Text(
    "在客户资料中有几行，内容不同。请只保留一行。",
    "is listed more than once, with other details. Keep one row.",
)
DAMAGED = Text(
    "已保存的客户资料丢失或损坏。请重新提供 khjbzl。",
    "The stored customer list is missing or damaged. Supply khjbzl again.",
)


class StoredList(BaseModel):
    rows: int
    content: int
    checksums: dict[str, int | None]


@dataclass
class CustomerList:
    """It makes the table customer_list."""

    supply: Supply
    shelf: Shelf
    closing: date
    digits: int | None
    parts: list[TablePart] = field(default_factory=list)
    rows_read: int = 0
    borrowed_from: str | None = None  # the month of a stored list that was used

    @property
    def exists(self) -> bool:
        return bool(self.parts or self.borrowed_from)

    def read(self, as_of: date | None, problems: Problems) -> None:
        """The source's lists are of the day `as_of`. The book may have one that is nearer the closing."""
        month, keys = f"{self.closing:%Y-%m}", self.shelf.book.keys("khjbzl")
        is_outdated = bool(keys) and (not as_of or any(f"{as_of:%Y-%m}" < key <= month for key in keys))
        best, *others = [[]] if is_outdated else self._by_preference()
        self.parts = self.supply.parts(best)
        self.shelf.local.keep("customer_list", self._sql("customer_list", self.parts))
        self.rows_read = self._count(self._relation(self.parts))
        if self._count("SELECT khh FROM customer_list GROUP BY khh HAVING COUNT(*) > 1"):
            rivals = self.shelf.local.query(self._sql("rival_customers", self.parts, "customer_list"))
            report(problems, self.parts, rivals.to_pylist(), "khh", RIVAL_CUSTOMER)
        versions: set[str] = set()  # series that have shown themselves to be one list on many days
        for group in others:
            items = [item for item in group if item.series not in versions]
            parts = self.supply.parts(items)
            if parts and self._complete_with(self._sql("customer_list", parts)):
                self.parts += parts
                self.rows_read += self._count(self._relation(parts))
            else:
                versions |= {item.series for item in items}
                self.supply.used -= set(items)
        self._add_later_refusals(others)

    def _by_preference(self) -> list[list[SourceItem]]:
        """Grouped by day: the first on or after the closing, or else the latest, and then the others."""
        items = self.supply.items_of("khjbzl")
        days = {item: item.span.last for item in items if item.span}
        order = sorted(set(days.values()), key=lambda day: (day < self.closing, abs(day - self.closing)))
        groups = [[item for item in days if days[item] == day] for day in order] or [[]]
        groups[0] += [item for item in items if not item.span]
        return groups

    def _add_later_refusals(self, groups: list[list[SourceItem]]) -> None:
        """Whoever has since asked not to be called is not called about an earlier month either."""
        later = [item for group in groups for item in group if item.span and item.span.last > self.closing]
        if parts := self.supply.parts({item.series: item for item in later}.values()):
            refusing = f"SELECT khh FROM ({self._relation(parts)}) WHERE mdr"
            self.shelf.local.run(f"UPDATE customer_list SET mdr = TRUE WHERE khh IN ({refusing})")

    def _complete_with(self, other: str) -> bool:
        """Add its other customers, unless most are listed already: then it is another version of the list."""
        new = f"SELECT DISTINCT ON (khh) * FROM ({other}) ANTI JOIN customer_list USING (khh) ORDER BY ALL"
        if 2 * self._count(new) <= self._count(other):
            return False
        self.shelf.local.run(f"INSERT INTO customer_list {new}")
        return True

    def complete_from_book(self, cash_accounts: str, is_whole: bool, problems: Problems) -> None:
        """With the stored list, if the source has none, or only one of a few new accounts."""
        keys, month = self.shelf.book.keys("khjbzl"), f"{self.closing:%Y-%m}"
        key = next((key for key in keys if key >= month), keys[-1] if keys else None)
        if not key or (is_whole and self.parts) or self.supply.settings.tables.get("khjbzl") in ("", []):
            return
        stored = self.shelf.book.read(StoredList, f"khjbzl/{key}")
        if 2 * self.rows_read >= stored.rows:
            return
        if not self.shelf.seems_intact(stored.checksums):
            problems.add(DAMAGED)
            return
        rows = self.shelf.scan(stored.checksums)
        rows = f"SELECT * REPLACE ({with_zeros(self.digits)} AS khh) FROM ({rows})" if self.digits else rows
        strangers = f"SELECT khh FROM ({cash_accounts}) ANTI JOIN ({rows}) USING (khh)"
        is_this_books = not is_whole or 2 * self._count(strangers) <= self._count(cash_accounts)
        if is_this_books and self._complete_with(rows):
            self.borrowed_from = key

    def store(self) -> None:
        if not (self.parts and self.shelf.book.writable):
            return
        [found] = self.shelf.local.query(
            "SELECT COUNT(*) AS rows, CAST(BIT_XOR(HASH(customer_list)) >> 1 AS BIGINT) AS content FROM "
            "customer_list"
        ).to_pylist()
        found["content"] = found["content"] or 0
        book, name = self.shelf.book, f"khjbzl/{self.closing:%Y-%m}"
        for key in book.keys("khjbzl")[-2:]:  # an unchanged list shares its file
            stored = book.read(StoredList, f"khjbzl/{key}")
            if (stored.rows, stored.content) == tuple(found.values()) and self.shelf.is_verified(
                stored.checksums
            ):
                book.pages[name] = book.pages[f"khjbzl/{key}"]
                return
        files, checksums = self.shelf.write(name.replace("/", "-"), {"customer_list": "FROM customer_list"})
        book.pages[name] = Page(StoredList(checksums=checksums, **found).model_dump_json(), files)

    def _relation(self, parts: list[TablePart]) -> str:
        return padded("khjbzl", self.supply.engines.relation("khjbzl", parts), self.digits)

    def _sql(self, model: str, parts: list[TablePart], *kept: str, **values: object) -> str:
        return statement(
            model, DUCKDB, {"khjbzl": self._relation(parts)}, {"most": LISTED, **values}, kept, table="khjbzl"
        )

    def types(self) -> list[str]:
        return sorted(self.shelf.local.query("SELECT DISTINCT khzl FROM customer_list")["khzl"].to_pylist())

    def short_parts(self, digits: int) -> list[dict]:
        return self.shelf.local.query(self._sql("short_customers", self.parts, digits=digits)).to_pylist()

    def _count(self, sql: str) -> int:
        return int(self.shelf.local.query(f"SELECT COUNT(*) FROM ({sql})")[0][0].as_py())
