"""One pass over each table, which counts its rows by piece, day, currency and code."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from etl.khxfzl import Window
from etl.ledger.queries import Dialect, statement, union_all
from etl.ledger.schema import COLUMNS, DECIMALS, SEEN, SNAPSHOTS
from etl.ledger.sources.inventory import SourceItem, TablePart
from etl.ledger.sources.local import Local
from etl.ledger.sources.server import NeedsParsing, Server
from etl.ledger.vocabulary import Vocabulary
from etl.settings import Settings


class Tally(NamedTuple):
    """Rows that are alike in all that decides how they are treated."""

    piece: int
    rq: date | None
    row_count: int
    amount: Decimal | None  # None only beside a reported problem
    unreadable: int
    bz: str = ""
    code: str = ""
    channel: str = ""
    direction: int = 1  # the amount's sign; 0 for an unfilled order or a holding priced at zero
    reversal: int = 0


class Surveyor:
    """Runs SQL where the rows are: in the server, or here. The customer list always comes here."""

    def __init__(self, local: Local, server: Server | None) -> None:
        self.local = local
        self.engine: Local | Server = server or local
        self._tallies: dict[str, list[Tally]] = {}

    def stream(self) -> None:
        """The server holds cells that only our parser can read, so its rows must come here after all."""
        self.engine = self.local

    def engine_for(self, table: str) -> Local | Server:
        return self.local if table == "khjbzl" else self.engine

    def load(self, pieces: Sequence[TablePart], wordings: Vocabulary) -> None:
        self.local.load([piece for piece in pieces if self.engine_for(piece.table) is self.local], wordings)

    def relation(self, table: str, pieces: Sequence[TablePart], without: Sequence[str] = ()) -> str:
        """The SQL that shows these pieces as our table, with our columns and types."""
        engine = self.engine_for(table)
        selects = []
        for has, source in list(engine.sources(pieces)) or [({}, "(SELECT 1 AS one) AS nothing WHERE 1 = 0")]:
            if "srje" in has:
                has["fsje"] = f"COALESCE({has['srje']}, 0) - COALESCE({has['fcje']}, 0)"
            columns = [
                f"{has[c] if c in has and c not in without else _absent(c, engine.dialect)} AS {c}"
                for c in ["piece", "place", "unreadable", *SEEN[table]]
            ]
            selects.append(f"SELECT {', '.join(columns)} FROM {source}")
        return union_all(selects)

    def survey(
        self, table: str, relation: str, pieces: Sequence[TablePart], wordings: Vocabulary
    ) -> list[Tally]:
        if not pieces:
            return []
        sql = statement(f"survey_{table}", self.engine.dialect, {table: relation}, {})
        if sql not in self._tallies:
            found = self.engine.query(sql)
            columns = [
                found[name].to_pylist()
                if name in found.column_names
                else [Tally._field_defaults[name]] * len(found)
                for name in Tally._fields
            ]
            tallies = list(map(Tally._make, zip(*columns, strict=True)))
            doubtful = {tally.piece for tally in tallies if tally.unreadable}
            if isinstance(self.engine, Server):
                for piece in pieces:
                    if piece.number in doubtful:
                        self.engine.explain(piece, wordings)
            self._tallies[sql] = tallies
        return self._tallies[sql]

    def days_of(self, table: str, pieces: Sequence[TablePart], wordings: Vocabulary) -> set[date]:
        self.load(pieces, wordings)
        try:
            tallies = self.survey(table, self.relation(table, pieces), pieces, wordings)
        except NeedsParsing:
            self.stream()
            return self.days_of(table, pieces, wordings)
        return {tally.rq for tally in tallies if tally.rq}


def _absent(column: str, dialect: Dialect) -> str:
    if column not in COLUMNS:
        return "0"
    kind = COLUMNS[column].kind
    if kind == "serial":
        return dialect.no_serial
    types = DECIMALS | {"date": "DATE", "flag": "BOOLEAN"}
    return f"CAST(NULL AS {types[kind]})" if kind in types else dialect.literal("")


@dataclass
class OpenedTables:
    """The tables that one window needs, opened."""

    source: str
    settings: Settings
    window: Window | None  # None only beside a reported problem
    pieces: list[TablePart]
    small_tables: Mapping[TablePart, list[dict]]  # the rows of zydm and hl
    unread: list[SourceItem]
    wordings: Vocabulary
    surveyor: Surveyor

    def usable(self, table: str) -> list[TablePart]:
        return [piece for piece in self.pieces if piece.table == table and piece.usable]

    def piece(self, number: int) -> TablePart:
        return next(piece for piece in self.pieces if piece.number == number)

    def inside(self, table: str, tallies: Sequence[Tally]) -> list[Tally]:
        """Those that belong to the window."""
        if not self.window:
            return [tally for tally in tallies if tally.rq]
        opening, closing = self.window.opening, self.window.closing
        if table in SNAPSHOTS:
            return [tally for tally in tallies if tally.rq in (opening, closing)]
        return [tally for tally in tallies if tally.rq and opening < tally.rq <= closing]
