"""Running the SQL inside a database server, so that only sums by customer travel.

A server reads typed columns and plainly written text. It marks any other row as unreadable, and our
parser then has the last word: it reports the cell, or reads it, and then the rows are streamed instead.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import timedelta
from typing import Literal

import numpy as np
import pyarrow as pa

from etl.files import cells
from etl.files.problems import Problems
from etl.files.sheet import Batch
from etl.ledger.queries import Dialect
from etl.ledger.schema import COLUMNS, DECIMALS, LARGEST, SNAPSHOTS
from etl.ledger.sources.names import BEFORE_ANY_COUNTER, LAST_DAY, Span
from etl.ledger.sources.parsing import parsed_batches
from etl.ledger.sources.parts import TablePart
from etl.settings import Settings

Stored = Literal["integer", "number", "date", "text"]
PROBED_ROWS = 1_000
PLAIN_NUMBER = "^-?[0-9]{1,12}([.][0-9]*)?$"
PLAIN_DATE = "^([12][0-9]{7}|[12][0-9]{3}[-/][0-9]{1,2}[-/][0-9]{1,2})( [0-9:.]*)?$"


class NeedsParsing(Exception):
    """The server holds cells that it cannot read."""


class Server(ABC):
    dialect: Dialect
    # How this server spells each of these, with {} for the value.
    as_text: str  # compared byte by byte
    without_padding: str  # as text, without the blanks at its end
    matches: str  # against {pattern}
    text_as_date: str
    checksum: str  # of a list of columns, as a whole number

    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    @abstractmethod
    def fetch(self, sql: str) -> pa.Table: ...

    @abstractmethod
    def describe(self, name: str) -> tuple[str, list[tuple[str, Stored]]]:
        """A table as a FROM clause, and each of its columns, quoted, with how it is stored."""

    def query(self, sql: str) -> pa.Table:
        rows = self.fetch(sql)
        if "khh" in rows.column_names and len(rows):
            written = rows["khh"].combine_chunks().cast(pa.string())
            tidy, lost = cells.parse_identifiers(written)
            # Zeros and words such as NULL are no customers, and our parser will say so.
            is_nobody = cells.matches(tidy, "^[^1-9]*$")
            if lost.any() or not tidy.equals(written) or is_nobody.any():
                raise NeedsParsing
        return rows

    def query_each(self, sqls: Sequence[str]) -> Iterator[pa.Table]:
        return map(self.query, sqls)

    def sources(
        self, parts: Sequence[TablePart], days: Sequence[Span] | None
    ) -> Iterator[tuple[dict[str, str], str]]:
        """For each part: the SQL of each column that it has, and its FROM clause.

        Rows whose day cannot be read come with any `days`, so that they are reported.
        """
        for part in parts:
            source, stored = self.describe(part.item.name)
            columns, doubts = {"part": str(part.number)}, []
            for column, position in part.positions.items():
                columns[column] = self._typed(column, *stored[position])
                if column not in part.spare:
                    doubts += self._doubts(
                        column, columns[column], *stored[position], part.must_be_filled(column)
                    )
                if COLUMNS[column].filled and not part.must_be_filled(column):
                    columns[column] = f"COALESCE({columns[column]}, 0)"
            for name, positions in part.compared.items():
                texts = [f"COALESCE({self.as_text.format(stored[at][0])}, '')" for at in positions]
                columns[name] = f"CONCAT_WS('|', {', '.join([*texts, self.dialect.literal('')])})"
            columns["checksum"] = self.checksum.format(
                ", ".join(stored[at][0] for at in part.positions.values())
            )
            if part.day:
                columns["rq"] = self.dialect.literal(part.day)
            elif part.table in SNAPSHOTS and part.item.day:
                doubts.append(f"{columns['rq']} <> {self.dialect.literal(part.item.day)}")
            elif days is not None:
                source += f" WHERE {self._on(columns['rq'], *stored[part.positions['rq']], days)}"
            if "srje" in columns:
                doubts.append(f"COALESCE({columns['srje']}, {columns['fcje']}) IS NULL")
            if part.table == "tgk":
                value, quantity, price = (columns.get(name, "NULL") for name in ("zxsz", "zqsl", "zxj"))
                doubts.append(
                    f"{value} IS NULL AND ({quantity} IS NULL OR {quantity} <> 0 AND {price} IS NULL)"
                )
            columns["unreadable"] = f"CASE WHEN {' OR '.join(doubts)} THEN 1 ELSE 0 END"
            yield columns, source

    def _on(self, typed: str, name: str, stored: Stored, days: Sequence[Span]) -> str:
        """On the column as it is stored, where that can be, so that an index or a partition can help."""
        if stored == "text":
            return f"({self.dialect.within(typed, [BEFORE_ANY_COUNTER, *days])} OR {typed} IS NULL)"
        spelt = self.dialect.literal if stored == "date" else "{:%Y%m%d}".format
        tests = [
            f"{name} >= {spelt(first)} AND {name} < {spelt(last + timedelta(1))}" for first, last in days
        ]
        tests += [
            f"{name} < {spelt(BEFORE_ANY_COUNTER.last)}",
            f"{name} >= {spelt(LAST_DAY)}",
            f"{name} IS NULL",
        ]
        return f"({' OR '.join(tests)})"

    def first_rows(self, part: TablePart, count: int, where: str = "1 = 1") -> list[pa.Array]:
        """Every column, as text."""
        source, stored = self.describe(part.item.name)
        texts = ", ".join(f"{self.as_text.format(name)} AS c{at}" for at, (name, _) in enumerate(stored))
        rows = self.fetch(f"SELECT {texts} FROM {source} WHERE {where} LIMIT {count}")
        return [column.combine_chunks() for column in rows]

    def explain(self, part: TablePart) -> None:
        """Have our parser say what is wrong with the part's unreadable rows."""
        [(columns, _)] = self.sources([part], None)

        def read(positions: Sequence[int], _: Problems) -> Iterator[Batch]:
            rows = self.first_rows(part, PROBED_ROWS, f"{columns['unreadable']} = 1")
            yield Batch(np.zeros(len(rows[0]), np.int64), [rows[at] for at in positions])

        if not part.problems:
            list(parsed_batches(part, self.settings, replace(part.sheet, read=read)))
        if not part.problems:
            raise NeedsParsing

    def _typed(self, column: str, name: str, stored: Stored) -> str:
        kind, text = COLUMNS[column].kind, self.as_text.format(name)
        # Codes are matched here, by their distinct values, so the server need not tidy them row by row.
        if kind != "code":
            text = self.without_padding.format(name) if kind in ("identifier", "serial") else f"TRIM({text})"
        if kind in DECIMALS:
            if stored in ("integer", "number"):
                return f"CAST({name} AS {DECIMALS[kind]})"
            return f"CASE WHEN {self._is(text, PLAIN_NUMBER)} THEN CAST({text} AS {DECIMALS[kind]}) END"
        if stored == "number":  # 600519.0
            text = self.as_text.format(f"CAST({name} AS DECIMAL(38, 0))")
        if kind == "date":
            if stored == "date":
                return f"CAST({name} AS DATE)"
            plain = (
                self._is(text, PLAIN_DATE) if stored == "text" else f"{name} BETWEEN 19000101 AND 29991231"
            )
            return f"CASE WHEN {plain} THEN {self.text_as_date.format(text)} END"
        if kind == "serial":
            return (
                f"CASE WHEN {text} < '1' THEN NULLIF(TRIM(LEADING '0' FROM TRIM({text})), '') ELSE {text} END"
            )
        return f"COALESCE({text}, '')"

    def _doubts(self, column: str, typed: str, name: str, stored: Stored, filled: bool) -> list[str]:
        kind, text = COLUMNS[column].kind, self.as_text.format(name)
        if column == "khh":
            return [f"{name} IS NULL", *[f"{text} > '~'"] * (stored == "text")]  # such as 合计
        if kind == "serial" and stored == "text":
            # The comparisons spare most rows the pattern, which finds words for "none".
            is_word = (
                f"({text} < '0' OR {text} > ':') AND TRIM({text}) <> '' AND NOT {self._is(text, '[0-9]')}"
            )
            return [f"POSITION('.' IN {text}) > 0", is_word]
        if kind == "date":
            first, last = map(self.dialect.literal, (BEFORE_ANY_COUNTER.last, LAST_DAY))
            return [f"{typed} IS NULL", f"{typed} NOT BETWEEN {first} AND {last}"]
        as_stored = kind in DECIMALS and stored != "text"
        doubts = [f"{name if as_stored else typed} IS NULL"] if filled else []
        if as_stored:
            doubts.append(f"{name} NOT BETWEEN -{LARGEST[kind] - 1} AND {LARGEST[kind] - 1}")
        elif kind in DECIMALS and not doubts:
            doubts.append(f"{typed} IS NULL AND TRIM({text}) <> ''")
        return doubts + [f"{typed} < 0"] * COLUMNS[column].unsigned

    def _is(self, text: str, pattern: str) -> str:
        return self.matches.format(text, pattern=f"'{pattern}'")
