"""A part's cells as typed columns. Each cell that cannot be read is reported, and left null."""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from etl.files import cells
from etl.files.problems import EXAMPLES, row_number, shown
from etl.files.sheet import Batch, Sheet, header_key
from etl.ledger import glossary
from etl.ledger.schema import COLUMNS, LARGEST, SNAPSHOTS, TABLES
from etl.ledger.sources.parts import TablePart
from etl.ledger.vocabulary import usual_currency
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
NOT_A_STATUS = Text(
    '看不出是否已销户。请导出销户日期（xhrq）；若不需要这一列，请在设置的 [columns.khjbzl] 下写 khzt = ""。',
    "does not say whether the account is closed. Export the closing day (xhrq) or, to do without this "
    'column, put khzt = "" under [columns.khjbzl] in the settings.',
)
OTHER_CURRENCY = Text(
    "与本行币种列写的币种不同。请改正其一。", "is not in this row's currency. Mend one of them."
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


def parsed_batches(part: TablePart, settings: Settings, sheet: Sheet | None = None) -> Iterator[pa.Table]:
    """`sheet` holds some of the part's rows, if not all are wanted. So only a file's totals are checked."""
    keys = [header_key(header) for header in part.sheet.headers]
    twins = [
        (column, at)
        for column, first in part.positions.items()
        for at in range(first + 1, len(keys))
        if keys[at] == keys[first]
    ]
    wanted = [
        *part.positions.values(),
        *(at for _, at in twins),
        *(a for g in part.compared.values() for a in g),
    ]
    needed = {at: COLUMNS[column] for column, at in part.positions.items() if column not in part.spare}
    summed = [at for at, column in needed.items() if column.additive and part.item.file]
    money = [at for column, at in part.positions.items() if COLUMNS[column].money]
    for batch in (sheet or part.sheet).batches(wanted, part.problems, summed, money):
        column_at = dict(zip(wanted, batch.columns, strict=True))
        parser = BatchParser(part, batch, settings)
        for column, at in twins:
            differs = pc.not_equal(cells.as_text(parser.raw[column]), cells.as_text(column_at[at]))
            parser.complain(column, cells.mask(differs), HEADER_TWICE)
        table = parser.table()
        for name, positions in part.compared.items():
            if positions:
                table = table.append_column(name, _comparable([column_at[at] for at in positions]))
        yield table


def _comparable(columns: Sequence[pa.Array]) -> pa.Array:
    """Cells joined, without what two exports of one row spell differently: 2.50 and 2.5, 2004-01-02."""
    tidy = []
    for column in columns:
        text = pc.replace_substring_regex(cells.as_words(column), r"\.0+$|(\.\d*[1-9])0+$", r"\1")
        tidy.append(pc.if_else(pa.array(cells.is_nothing(text)), "", text))
    return pc.binary_join_element_wise(
        *(pc.replace_substring_regex(t, r"^0+|[-/:, ]", "") for t in tidy), "|"
    )


class BatchParser:
    def __init__(self, part: TablePart, batch: Batch, settings: Settings) -> None:
        self.part, self.rows, self.settings = part, batch.rows, settings
        self.raw = dict(zip(part.positions, batch.columns, strict=False))
        self.blank: dict[str, cells.Mask] = {}

    def table(self) -> pa.Table:
        columns = {column: self._column(column, raw) for column, raw in self.raw.items()}
        if self.part.table == "tgk":
            self._check_values(columns)
        if "srje" in columns:
            self.complain("srje", self.blank["srje"] & self.blank["fcje"], cells.EMPTY)
        if "bz" in TABLES[self.part.table].watched:
            self._take_written_currencies(columns)
        return pa.table({"place": pa.array(self.rows.astype(np.uint32)), **columns})

    def complain(self, column: str, bad: cells.Mask, advice: Text) -> None:
        if column in self.part.spare or not bad.any():
            return
        first = np.flatnonzero(bad)[:EXAMPLES]

        def written(name: str) -> list[str]:
            return (
                cells.as_text(self.raw[name].take(first)).to_pylist()
                if name in self.raw
                else [""] * len(first)
            )

        places = map(place_of, self.rows[first].tolist(), written("khh"), written("rq"), strict=True)
        found = list(zip(places, written(column), strict=True))
        self.part.problems.add_cells(
            self.part.sheet.name, self.part.header(column), advice, found, int(bad.sum())
        )

    def _column(self, column: str, raw: pa.Array) -> pa.Array:
        kind = COLUMNS[column].kind
        if kind in ("amount", "price"):
            return self._number(column, raw, LARGEST[kind])
        if kind == "date":
            return self._date(column, raw)
        if kind == "flag" or (kind == "status" and "销" in self.part.header(column)):
            yes, bad = cells.parse_flags(raw)
            if kind == "flag" or not bad.any():
                self.complain(column, bad, cells.NOT_A_FLAG)
                return pa.array(yes)
        if kind == "status":
            words = pc.utf8_lower(cells.as_text(raw))
            closed, still_open = (
                pc.is_in(words, pa.array(w.split())) for w in (glossary.CLOSED, glossary.OPEN)
            )
            self.complain(
                column, ~cells.mask(pc.or_(closed, still_open)) & ~cells.is_nothing(words), NOT_A_STATUS
            )
            return closed
        if kind in ("identifier", "serial"):
            return self._identifier(column, raw)

        def tidy(words: pa.Array) -> pa.Array:
            words = cells.as_words(words)
            words = pc.if_else(pa.array(cells.is_nothing(words)), "", words)
            return cells.without_point_zero(words) if kind == "code" else words

        # Nearly every customer has a name of their own.
        return tidy(raw) if column == "khxm" else cells.each_distinct(raw, tidy)

    def _number(self, column: str, raw: pa.Array, largest: int) -> pa.Array:
        numbers, bad = cells.parse_amounts(raw, self.part.sheet.decimal_mark)
        self.complain(column, bad, cells.NOT_A_NUMBER)
        missing = np.isnan(numbers)
        self.blank[column] = missing & ~bad
        if self.part.must_be_filled(column):
            self.complain(column, self.blank[column], cells.EMPTY)
        elif COLUMNS[column].filled:
            numbers, missing = np.where(self.blank[column], 0, numbers), bad
        if COLUMNS[column].unsigned:
            self.complain(column, numbers < 0, NEGATIVE)
        huge = np.abs(numbers) >= largest
        self.complain(column, huge, TOO_LARGE)
        missing = missing | huge
        return pa.array(numbers, mask=missing if missing.any() else None)

    def _date(self, column: str, raw: pa.Array) -> pa.Array:
        days, bad = cells.parse_dates(raw, self.settings.ledger.date_order)
        self.complain(column, bad, cells.NOT_A_DATE)
        if self.part.must_be_filled(column) and days.null_count:
            self.complain(column, cells.mask(days.is_null()) & ~bad, cells.EMPTY)
        if self.part.table in SNAPSHOTS and (named := self.part.item.day):
            other = pc.not_equal(days, pa.scalar(named)).fill_null(False)
            self.complain(column, cells.mask(other), OTHER_DAY.format(table=self.part.table))
        return days

    def _identifier(self, column: str, raw: pa.Array) -> pa.Array:
        text, lost = cells.parse_identifiers(raw)
        self.complain(column, lost, cells.LOST_DIGITS)
        if (nothing := cells.is_nothing(text)).any():
            text = pc.if_else(pa.array(nothing), "", text)
        if COLUMNS[column].kind == "serial":
            return pc.ascii_ltrim(text, "0")
        if column == "khh" and (nobody := cells.is_empty(pc.ascii_ltrim(text, "0"))).any():
            self.complain(column, nothing, cells.EMPTY)
            self.complain(column, nobody & ~nothing, BLANK_AS_ZEROS)
        return text

    def _take_written_currencies(self, columns: dict[str, pa.Array]) -> None:
        """USD 9.00 is in dollars, whether or not the table has a column that says so."""
        for column in [column for column in self.raw if COLUMNS[column].money]:
            if (written := cells.written_currencies(self.raw[column])) is None:
                continue
            stated = cells.as_text(columns.get("bz", written))
            named, given = (
                cells.as_text(
                    cells.each_distinct(words, lambda w: pa.array(map(usual_currency, w.to_pylist())))
                )
                for words in (cells.as_text(written), stated)
            )
            both = ~(cells.is_empty(named) | cells.is_empty(given))
            self.complain(column, both & cells.mask(pc.not_equal(named, given)), OTHER_CURRENCY)
            columns["bz"] = pc.if_else(pa.array(cells.is_empty(stated)), named, stated)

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
