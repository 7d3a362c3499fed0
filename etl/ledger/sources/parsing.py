"""A piece's cells as typed columns. Each cell that cannot be read is reported, and left null."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from etl.files import cells
from etl.files.problems import EXAMPLES, row_number, shown
from etl.files.sheet import Batch, header_key
from etl.ledger.schema import COLUMNS, LARGEST, NEVER_EMPTY, SNAPSHOTS
from etl.ledger.sources.inventory import TablePart
from etl.ledger.vocabulary import Vocabulary
from etl.settings import Settings
from segmentation.text import Text

TOO_LARGE = Text(
    "大得不可能是真的。请检查这一列是否错位。",
    "is too large to be real. Check that the columns are not shifted.",
)
BLANK_AS_ZEROS = Text(
    "是被补成零的空客户号。请补上客户号，或删去这一行。",
    "is an empty customer number padded with zeros. Fill it in, or remove the row.",
)
NO_VALUE = Text(
    "缺少价格或数量，无法计算市值。请补上；确实没有价值的请写 0。",
    "leaves the holding without a market value. Fill in the price and quantity, or 0 if it is worthless.",
)
NEGATIVE = Text("不能小于零。请去掉负号。", "cannot be below zero. Remove the sign.")
HEADER_TWICE = Text(
    "与另一个同名列不一致。请删去或改名其中一列。",
    "differs from the other column with this header. Remove or rename one of them.",
)
OTHER_DAY = Text(
    '与表名中的日期不符。请改正表名；若这一列不是快照日期，请在设置的 [columns.{table}] 下写 rq = ""。',
    "is not the day in the table's name. Mend the name or, if this column is not the snapshot's day, "
    'put rq = "" under [columns.{table}] in the settings.',
)


def place_of(row: int | None, customer: str | None, day: object = None) -> Text:
    """Where a row is. A database's rows have no number, so the customer and day stand for one."""
    if row:
        return row_number(row) + (
            Text(f"（客户 {shown(customer)}）", f" (customer {shown(customer)})")
            if customer
            else Text("", "")
        )
    where = " ".join(shown(part) for part in (customer, day) if part)
    return Text(f"客户 {where}", f"customer {where}")


def parsed_batches(piece: TablePart, settings: Settings, wordings: Vocabulary) -> Iterator[pa.Table]:
    keys = [header_key(header) for header in piece.sheet.headers]
    twins = [
        (c, at)
        for c, first in piece.positions.items()
        for at in range(first + 1, len(keys))
        if keys[at] == keys[first]
    ]
    for batch in piece.sheet.batches([*piece.positions.values(), *(at for _, at in twins)], piece.problems):
        parser = BatchParser(piece, batch, settings, wordings)
        for (column, _), twin in zip(twins, batch.columns[len(piece.positions) :], strict=True):
            differs = pc.not_equal(cells.as_text(parser.raw[column]), cells.as_text(twin))
            parser.complain(column, cells.mask(differs), HEADER_TWICE)
        yield parser.table()


class BatchParser:
    def __init__(self, piece: TablePart, batch: Batch, settings: Settings, wordings: Vocabulary) -> None:
        self.piece, self.rows, self.settings, self.wordings = piece, batch.rows, settings, wordings
        self.raw = dict(zip(piece.positions, batch.columns, strict=False))
        self.blank: dict[str, cells.Mask] = {}

    def table(self) -> pa.Table:
        columns = {column: self._column(column, raw) for column, raw in self.raw.items()}
        if self.piece.table == "tgk":
            self._check_values(columns)
        if "srje" in columns:
            self.complain("srje", self.blank["srje"] & self.blank["fcje"], cells.EMPTY)
        return pa.table({"place": pa.array(self.rows.astype(np.uint32)), **columns})

    def complain(self, column: str, bad: cells.Mask, advice: Text) -> None:
        if not bad.any():
            return
        first = np.flatnonzero(bad)[:EXAMPLES]

        def written(name: str) -> list[str]:
            return (
                cells.as_text(self.raw[name].take(first)).to_pylist()
                if name in self.raw
                else [""] * len(first)
            )

        places = map(place_of, self.rows[first].tolist(), written("khh"), written("rq"))
        found = list(zip(places, written(column), strict=True))
        self.piece.problems.add_cells(
            self.piece.sheet.name, self.piece.header(column), advice, found, int(bad.sum())
        )

    def _column(self, column: str, raw: pa.Array) -> pa.Array:
        kind = COLUMNS[column].kind
        if kind in ("amount", "price"):
            return self._number(column, raw, LARGEST[kind])
        if kind == "date":
            return self._date(column, raw)
        if kind == "flag":
            yes, bad = cells.parse_flags(raw)
            self.complain(column, bad, cells.NOT_A_FLAG)
            return pa.array(yes)
        if kind in ("identifier", "serial"):
            return self._identifier(column, raw)
        rename = {"bz": self._currency, "khzl": self.wordings.customer_type}.get(column)

        def tidy(words: pa.Array) -> pa.Array:
            words = cells.as_words(words)
            words = cells.without_point_zero(words) if kind == "code" else words
            return pa.array(map(rename, words.to_pylist()), pa.string()) if rename else words

        return cells.each_distinct(raw, tidy)

    def _currency(self, code: str) -> str:
        """One spelling, so that a row is the same row in two exports."""
        usual = self.wordings.currency(code)
        return usual if code and self.wordings.currency(usual) == usual else code

    def _number(self, column: str, raw: pa.Array, largest: int) -> pa.Array:
        numbers, bad = cells.parse_amounts(raw, self.piece.sheet.decimal_mark)
        self.complain(column, bad, cells.NOT_A_NUMBER)
        missing = np.isnan(numbers)
        self.blank[column] = missing & ~bad
        if column in NEVER_EMPTY:
            self.complain(column, self.blank[column], cells.EMPTY)
        if column in ("fz", "zxj"):
            self.complain(column, numbers < 0, NEGATIVE)
        huge = np.abs(numbers) >= largest
        self.complain(column, huge, TOO_LARGE)
        missing |= huge
        return pa.array(numbers, mask=missing if missing.any() else None)

    def _date(self, column: str, raw: pa.Array) -> pa.Array:
        days, bad = cells.parse_dates(raw, self.settings.ledger.date_order)
        self.complain(column, bad, cells.NOT_A_DATE)
        if column in NEVER_EMPTY and days.null_count and self.piece.table != "hl":
            self.complain(column, cells.mask(days.is_null()) & ~bad, cells.EMPTY)
        if self.piece.table in SNAPSHOTS and (named := self.piece.entry.day):
            other = pc.not_equal(days, pa.scalar(named)).fill_null(False)
            self.complain(column, cells.mask(other), OTHER_DAY.format(table=self.piece.table))
        return days

    def _identifier(self, column: str, raw: pa.Array) -> pa.Array:
        text, lost = cells.parse_identifiers(raw)
        self.complain(column, lost, cells.LOST_DIGITS)
        if COLUMNS[column].kind == "serial":
            return pc.ascii_ltrim(text, "0")
        if column == "khh" and (nobody := cells.is_empty(pc.ascii_ltrim(text, "0"))).any():
            self.complain(column, cells.is_empty(text), cells.EMPTY)
            self.complain(column, nobody & ~cells.is_empty(text), BLANK_AS_ZEROS)
        return text

    def _check_values(self, columns: dict[str, pa.Array]) -> None:
        nothing = np.ones(len(self.rows), bool)
        quantity, price = (
            columns[name].to_numpy(zero_copy_only=False) if name in columns else nothing * np.nan
            for name in ("zqsl", "zxj")
        )
        unvalued = self.blank.get("zxsz", nothing) & (quantity != 0)
        for column in ("zxj", "zqsl"):
            blank = unvalued & self.blank.get(column, nothing)
            self.complain(column if column in columns else "zxsz", blank, NO_VALUE)
            unvalued &= ~blank
        huge = np.abs(quantity * price) >= LARGEST["amount"]
        self.complain("zqsl", huge, TOO_LARGE)
        if huge.any():
            columns["zqsl"] = pa.array(quantity, mask=huge | np.isnan(quantity))
