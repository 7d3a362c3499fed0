"""One table in a file or database: which of its rows are data, and what it says about itself."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from etl.files import cells, remarks
from etl.files.encoding import decodes
from etl.files.problems import EXAMPLES, Problems, row_number, shown
from etl.files.remarks import Remark
from etl.files.totals import Tally
from segmentation.text import Text

BATCH_ROWS = 122_880
FULL_SHEETS = (65_536, 1_048_576)  # the last rows of xls and xlsx
NO_VALUE = "\uffff"  # opens a cell whose formula has no stored value. No workbook can hold this character

RAGGED = Text(
    "的单元格数与表头不符。请检查未加引号的分隔符（如 1,000）、没有列名的列，以及文件是否被截断。",
    "has more or fewer cells than the header. Look for a separator without quotes (1,000), "
    "a column without a name, or a file cut short.",
)
NOT_CALCULATED = Text(
    "是没有保存计算结果的公式。请用 Excel 打开文件，再保存一次。",
    "is a formula with no stored value. Open the file in Excel and save it again.",
)
CUT_SHORT = Text(
    "{name} 恰好结束于 Excel 工作表的最后一行（65,536 或 1,048,576），很可能被截断了。"
    "请直接导出为 CSV，不要经过 Excel。如果它确实完整，请在末尾写一行“共 {count} 条”"
    "（满表写在下一张工作表里）。",
    "{name} ends at the very last row that a sheet can hold (65,536 or 1,048,576), so it was probably cut "
    'short. Export it as CSV, without Excel in between. If it is whole, end it with a row that says "{count} '
    'rows", on the next sheet if need be.',
)
NOT_YUAN = Text(
    "{name} 的金额以{unit}为单位（“{note}”）。金额必须以元为单位，请重新导出。",
    '{name} gives amounts in {unit} ("{note}"). They must be in yuan: export it again.',
)
WRONG_TOTAL = Text(
    "{name} 第 {row} 行的合计中，{column} 是 {stated}，而各行相加是 {found:,.2f}。"
    "可能有行丢失或被改动，请重新导出。如果这一行不是各行之和，请删去它。",
    "{name}, row {row}, gives a total of {stated} for {column}, but the rows add up to {found:,.2f}. "
    "Rows may be lost or changed: export it again. If that row is not their sum, remove it.",
)
WRONG_COUNT = Text(
    "{name} 写着“{note}”，而实际有 {found:,.0f} 行。可能有行丢失，请重新导出。",
    '{name} says "{note}", but it has {found:,.0f} rows. Rows may be lost: export it again.',
)


class Batch(NamedTuple):
    rows: NDArray[np.int64]  # as the user sees them
    columns: list[pa.Array]  # typed, text, or dictionary-encoded text


@dataclass
class Sheet:
    name: str
    headers: list[str]
    # Given column positions, yields those columns, a batch at a time.
    read: Callable[[Sequence[int], Problems], Iterator[Batch]]
    tab: str = ""  # its name within a workbook
    titles: list[str] = field(default_factory=list)  # the text around the table
    decimal_mark: cells.DecimalMark = "point"
    skipped: int = 0  # empty rows, totals, notes and repeated headers, in the last reading
    has_totals: bool = False  # or a count of its rows, in the last reading
    spare: int = 0  # columns to the right of the header, which `read` gives too and data must leave empty
    full_at: tuple[int, ...] = ()  # the rows at which a spreadsheet would have cut it short
    has_bare_formulas: bool = False
    # The workbook's sheets with these headers, this one among them. A total may cover several.
    family: list[Sheet] = field(default_factory=list, repr=False, compare=False)

    def batches(
        self,
        positions: Sequence[int],
        problems: Problems,
        summed: Sequence[int] = (),
        money: Sequence[int] = (),
    ) -> Iterator[Batch]:
        """The data rows of these columns, the first of which should be one that every row fills.

        The `summed` columns must agree with the table's own totals, and the `money` columns be in yuan.
        """
        self.skipped = count = last_row = 0
        notes = dict.fromkeys([*self.titles, *(self.headers[at] for at in money), self.tab, self.name])
        self.has_totals = False
        for rows, column_at, found, skipped in self._sifted([*positions, *summed], problems):
            self.skipped += skipped
            count += len(rows)
            last_row = max(last_row, *rows[-1:], *(remark.row for remark in found), 0)
            notes |= dict.fromkeys(remark.text for remark in found if remarks.large_unit(remark.text))
            self.has_totals |= any(r.is_total or remarks.stated_count(r.text) is not None for r in found)
            if self.has_bare_formulas:
                self._report_formulas(rows, {at: column_at[at] for at in positions}, problems)
            if len(rows):
                yield Batch(rows, [column_at[position] for position in positions])

        if money and (note := next(filter(remarks.large_unit, notes), None)):
            problems.add(NOT_YUAN.format(name=self.name, unit=remarks.large_unit(note), note=shown(note)))
        if self.has_totals:
            problems.add(*filter(None, self.own_totals(positions, summed).values()))
        stated = [(n, title) for title in self.titles if (n := remarks.stated_count(title)) is not None]
        if stated and not self._has_count({*(n for n, _ in stated), sum(n for n, _ in stated)}, count):
            problems.add(WRONG_COUNT.format(name=self.name, note=shown(stated[-1][1]), found=count))
        if last_row in self.full_at and not (self.has_totals or stated):
            problems.add(CUT_SHORT.format(name=self.name, count=count))

    def own_totals(self, positions: Sequence[int], summed: Sequence[int]) -> dict[int | None, Text | None]:
        """For each summed column that has a total, and None for a count: what is wrong with it, if anything.

        The rows are read once more, so that a table without totals pays nothing.
        """
        for sheets in ([self], self.family):
            tally = Tally(summed, self.decimal_mark)
            for sheet in sheets:
                for rows, column_at, found, _ in sheet._sifted([*positions, *summed], Problems()):
                    tally.add(rows, [column_at[at] for at in summed], found, judged=sheet is self)
                tally.end_sheet()
            verdicts = dict(tally.verdicts())
            if not any(verdicts.values()) or len(self.family) < 2:
                break
        return {at: self._disagreement(at, *wrong) if wrong else None for at, wrong in verdicts.items()}

    def _disagreement(self, position: int | None, remark: Remark, found: float) -> Text:
        if position is None:
            return WRONG_COUNT.format(name=self.name, note=shown(remark.text), found=found)
        column, stated = shown(self.headers[position]), shown(remark.cells[position])
        return WRONG_TOTAL.format(name=self.name, row=remark.row, column=column, stated=stated, found=found)

    def _has_count(self, stated: set[int], count: int) -> bool:
        """A title may count the rows of the whole workbook."""
        everything = range(len(self.headers))
        parts = (part for sheet in self.family for part in sheet._sifted(everything, Problems()))
        return count in stated or (len(self.family) > 1 and sum(len(part[0]) for part in parts) in stated)

    def _sifted(
        self, positions: Sequence[int], problems: Problems
    ) -> Iterator[tuple[NDArray[np.int64], dict[int, pa.Array], list[Remark], int]]:
        """Each batch's data rows and their columns, its remarks, and how many of its rows are not data."""
        spare = range(len(self.headers), len(self.headers) + self.spare)
        wanted = list(dict.fromkeys([*positions, 0, *spare]))  # a remark usually opens in the first column
        for rows, columns in self.read(wanted, problems):
            column_at = dict(zip(wanted, columns, strict=True))
            skip, found = self._not_data(rows, column_at)
            if skipped := int(skip.sum()):
                keep = pa.array(~skip)
                rows, column_at = rows[~skip], {at: column.filter(keep) for at, column in column_at.items()}
            for at in spare:
                self._report(rows, column_at[at], ~cells.is_empty(column_at[at]), "*", RAGGED, problems)
            yield rows, column_at, found, skipped

    def _not_data(
        self, rows: NDArray[np.int64], column_at: dict[int, pa.Array]
    ) -> tuple[cells.Mask, list[Remark]]:
        key_at, key = next(iter(column_at.items()))
        suspect = cells.is_empty_or(key, self.headers[key_at])
        for at, column in column_at.items():
            if at in (0, key_at):
                suspect |= remarks.may_open_a_remark(column, self.titles)
            else:
                suspect |= remarks.holds(column, remarks.PLAIN_TOTAL.pattern)
        skip, suspects = np.zeros(len(rows), bool), np.flatnonzero(suspect)
        if not suspects.size:
            return skip, []

        texts = {at: cells.as_text(column.take(suspects)) for at, column in column_at.items()}
        headers = [*self.headers, *[""] * self.spare]
        empty = np.all([cells.mask(pc.is_in(text, pa.array(["", "-"]))) for text in texts.values()], axis=0)
        repeated = np.all([cells.mask(pc.equal(text, headers[at])) for at, text in texts.items()], axis=0)
        skip[suspects] = empty | (repeated & (len(texts) > 1))
        rest, found = ~skip[suspects], []
        for index, *row in zip(
            suspects[rest], *(t.filter(rest).to_pylist() for t in texts.values()), strict=True
        ):
            remark = remarks.remark_in(
                int(rows[index]), dict(zip(texts, row, strict=True)), key_at, self.titles
            )
            if remark and (figures := self._totals_in_words(remark.text)):
                remark = Remark(remark.row, remark.cells | figures, True, remark.text)
            if remark and (remark.is_total or len(self.headers) > 1):
                skip[index] = True
                found.append(remark)
        return skip, found

    def _totals_in_words(self, text: str) -> dict[int, str]:
        figures = (remarks.stated_total(text, header) if header else "" for header in self.headers)
        return {at: figure for at, figure in enumerate(figures) if figure}

    def _report_formulas(
        self, rows: NDArray[np.int64], column_at: dict[int, pa.Array], problems: Problems
    ) -> None:
        for at, column in column_at.items():
            bare = cells.mask(pc.starts_with(column, NO_VALUE))
            self._report(
                rows, pc.utf8_ltrim(column, NO_VALUE), bare, self.headers[at], NOT_CALCULATED, problems
            )

    def _report(
        self,
        rows: NDArray[np.int64],
        column: pa.Array,
        bad: cells.Mask,
        header: str,
        advice: Text,
        problems: Problems,
    ) -> None:
        if bad.any():
            first = np.flatnonzero(bad)[:EXAMPLES]
            found = list(zip(map(row_number, rows[first]), column.take(first).to_pylist(), strict=True))
            problems.add_cells(self.name, header, advice, found, int(bad.sum()))


@lru_cache(maxsize=4096)
def header_key(header: str) -> str:
    """A header or name without what varies from export to export: case, blanks, 帐 for 账, (元), (万元)."""
    text = unicodedata.normalize("NFKC", header).casefold().replace("帐", "账")
    text = re.sub(r"\((单位:)?(元|股|人民币元|yuan)\)|/元$", "", re.sub(r"\s+", "", text))
    return remarks.UNIT_IN_HEADER.sub("", text) or text


def column_of(values: Sequence[object]) -> pa.Array:
    """Python values as a column: typed if they are of one type, and otherwise text."""
    try:
        column = pa.array(values)
        if pa.types.is_primitive(column.type) or pa.types.is_string(column.type):
            return column
    except pa.ArrowException, OverflowError, TypeError:
        pass
    return pa.array([None if value is None else _written(value) for value in values], pa.string())


def _written(value: object) -> str:
    """Bytes that are not UTF-8 are shown as Python writes them, which no parser takes for a value."""
    if not isinstance(value, bytes):
        return str(value)
    return value.decode() if decodes(value, "utf-8") else repr(value)
