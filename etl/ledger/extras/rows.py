"""A table of extra columns as text, with one row for each customer."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from etl.files import cells
from etl.files.problems import EXAMPLES, Problems, shown
from etl.ledger.extras.finding import Keyed, not_found, place_in
from etl.ledger.sources.parsing import place_of
from etl.settings import Settings
from segmentation.matching import positions
from segmentation.text import Text, UserError

TWO_ROWS = Text(
    "出现了不止一次。附加列的表中，每位客户只能有一行。",
    "stands more than once. A table of extra columns must have one row for each customer.",
)
STRANGERS = Text(
    "{table} 中的客户号没有一个是本月的客户，如 {khh}。请检查它是不是客户号。",
    "None of the customer numbers in {table}, such as {khh}, is a customer of this month. Check that column.",
)


class Rows:
    """A table's customer numbers and wanted columns, as text."""

    def __init__(
        self, table: Keyed, wanted: Sequence[str], settings: Settings, digits: int | None, problems: Problems
    ) -> None:
        self.table, self.problems = table, problems
        pieces: list[list[pa.Array]] = [[pa.array([], pa.string())] for _ in range(len(wanted) + 1)]
        rows, sheets = [np.empty(0, np.int64)], [np.empty(0, np.int64)]
        for number, (sheet, khh) in enumerate(table.sheets):
            places = {name: place_in(sheet, name, settings) for name in wanted}
            if lacking := [name for name, at in places.items() if at is None]:
                raise UserError(*(not_found(name, settings, sheet) for name in lacking))
            for batch in sheet.batches([khh, *(at or 0 for at in places.values())], problems):
                rows.append(batch.rows)
                sheets.append(np.full(len(batch.rows), number))
                for own, column in zip(pieces, batch.columns, strict=True):
                    own.append(cells.as_words(column))
        self._rows, self._sheets = np.concatenate(rows), np.concatenate(sheets)
        written, *texts = map(pa.concat_arrays, pieces)
        self.texts = dict(zip(wanted, texts, strict=True))
        self.numbers, lost = cells.parse_identifiers(written)
        header = table.sheets[0][0].headers[table.sheets[0][1]]
        self.complain(header, written, lost, cells.LOST_DIGITS)
        self.complain(header, written, cells.is_empty(self.numbers), cells.EMPTY)
        if digits:
            padded = pc.ascii_lpad(self.numbers, digits, "0")
            self.numbers = pc.if_else(pc.ascii_is_decimal(self.numbers), padded, self.numbers)
        self.kept = np.arange(len(written))
        if pc.count_distinct(self.numbers).as_py() < len(written):
            self._keep_one_row_each(header)

    def _keep_one_row_each(self, header: str) -> None:
        """The list may repeat a row, and a later list may repeat a customer. The first counts."""
        frame = pa.table({"khh": self.numbers, "(sheet)": self._sheets, **self.texts}).to_pandas()
        twice = frame.duplicated("khh", keep=False)
        if self.table.is_list:
            twice = (
                frame.drop_duplicates()
                .duplicated(["khh", "(sheet)"], keep=False)
                .reindex(frame.index, fill_value=False)
            )
        self.complain(header, self.numbers, twice.to_numpy(), TWO_ROWS)
        self.kept = np.flatnonzero(~frame.duplicated("khh"))

    def complain(self, header: str, written: pa.Array, bad: cells.Mask, advice: Text) -> None:
        for number in np.unique(self._sheets[bad]):
            own = np.flatnonzero(bad & (self._sheets == number))
            first = own[:EXAMPLES]
            places = map(
                place_of, self._rows[first].tolist(), self.numbers.take(first).to_pylist(), strict=True
            )
            found = list(zip(places, written.take(first).to_pylist(), strict=True))
            self.problems.add_cells(self.table.sheets[number][0].name, header, advice, found, len(own))

    def of(self, customers: pd.Series) -> pa.Array:
        """Each customer's row, or null. Numbers that lost their zeros match where only one can be meant."""
        numbers = self.numbers.take(self.kept).to_pandas()
        at = positions(customers, numbers).copy()
        if (at < 0).any() and (at >= 0).sum() < len(numbers):
            unclaimed = np.ones(len(numbers), bool)
            unclaimed[at[at >= 0]] = False
            ours, theirs = customers[at < 0].str.lstrip("0"), numbers[unclaimed].str.lstrip("0")
            ours, theirs = ours.drop_duplicates(keep=False), theirs.drop_duplicates(keep=False)
            at[customers.index.get_indexer(ours.index)] = np.append(theirs.index, -1)[positions(ours, theirs)]
        if len(numbers) and (at < 0).all():
            self.problems.add(STRANGERS.format(table=self.table.name, khh=shown(numbers.iloc[0])))
        return pa.array(np.append(self.kept, 0)[at], mask=at < 0)
