"""Running the SQL inside a database server, so that only sums by customer travel.

A server reads typed columns and plainly written text. It marks any other row as unreadable, and our
parser then has the last word: it reports the cell, or reads it, and then the rows are streamed instead.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from etl.files import cells
from etl.files.problems import Problems
from etl.files.sheet import Batch
from etl.ledger.queries import Dialect
from etl.ledger.schema import COLUMNS, DECIMALS, LARGEST, NEVER_EMPTY, SNAPSHOTS
from etl.ledger.sources.inventory import TablePart
from etl.ledger.sources.parsing import parsed_batches
from etl.ledger.vocabulary import Vocabulary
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
            if lost.any() or not tidy.equals(written) or cells.is_empty(pc.ascii_ltrim(tidy, "0")).any():
                raise NeedsParsing
        return rows

    def query_each(self, sqls: Sequence[str]) -> list[pa.Table]:
        return list(map(self.query, sqls))

    def sources(self, pieces: Sequence[TablePart]) -> Iterator[tuple[dict[str, str], str]]:
        """For each piece: the SQL of each column that it has, and its FROM clause."""
        for piece in pieces:
            source, stored = self.describe(piece.entry.name)
            columns, doubts = {"piece": str(piece.number)}, []
            for column, position in piece.positions.items():
                columns[column] = self._typed(column, *stored[position])
                doubts += self._doubts(column, columns[column], *stored[position])
            if piece.day:
                columns["rq"] = self.dialect.literal(piece.day)
            elif piece.table in SNAPSHOTS and piece.entry.day:
                doubts.append(f"{columns['rq']} <> {self.dialect.literal(piece.entry.day)}")
            if "srje" in columns:
                doubts.append(f"COALESCE({columns['srje']}, {columns['fcje']}) IS NULL")
            if piece.table == "tgk":
                value, quantity, price = (columns.get(name, "NULL") for name in ("zxsz", "zqsl", "zxj"))
                doubts.append(
                    f"{value} IS NULL AND ({quantity} IS NULL OR {quantity} <> 0 AND {price} IS NULL)"
                )
            columns["unreadable"] = f"CASE WHEN {' OR '.join(doubts)} THEN 1 ELSE 0 END"
            yield columns, source

    def explain(self, piece: TablePart, wordings: Vocabulary) -> None:
        """Have our parser say what is wrong with the piece's unreadable rows."""
        [(columns, source)] = self.sources([piece])
        _, stored = self.describe(piece.entry.name)

        def read(positions: Sequence[int], _: Problems) -> Iterator[Batch]:
            texts = ", ".join(f"{self.as_text.format(stored[at][0])} AS c{at}" for at in positions)
            rows = self.fetch(
                f"SELECT {texts} FROM {source} WHERE {columns['unreadable']} = 1 LIMIT {PROBED_ROWS}"
            )
            yield Batch(np.zeros(len(rows), np.int64), [column.combine_chunks() for column in rows])

        if not piece.problems:
            list(
                parsed_batches(replace(piece, sheet=replace(piece.sheet, read=read)), self.settings, wordings)
            )
        if not piece.problems:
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

    def _doubts(self, column: str, typed: str, name: str, stored: Stored) -> list[str]:
        kind, text = COLUMNS[column].kind, self.as_text.format(name)
        if column == "khh":
            return [f"{name} IS NULL"]
        if kind == "serial" and stored == "text":
            return [f"POSITION('.' IN {text}) > 0"]
        as_stored = kind in DECIMALS and stored != "text"
        doubts = [f"{name if as_stored else typed} IS NULL"] if column in NEVER_EMPTY else []
        if kind in DECIMALS:
            if as_stored:
                doubts.append(f"{name} NOT BETWEEN -{LARGEST[kind] - 1} AND {LARGEST[kind] - 1}")
            elif not doubts:
                doubts.append(f"{typed} IS NULL AND TRIM({text}) <> ''")
        return doubts + [f"{typed} < 0"] * (column in ("fz", "zxj"))

    def _is(self, text: str, pattern: str) -> str:
        return self.matches.format(text, pattern=f"'{pattern}'")
