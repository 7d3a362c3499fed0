"""Running SQL where a source's rows are: in its server, or here. The small tables always come here."""

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

import pyarrow as pa

from etl.files import cells
from etl.files.problems import Problems
from etl.files.sheet import column_of
from etl.ledger.queries import Dialect, union_all
from etl.ledger.schema import COLUMNS, DECIMALS, ORDER_KINDS, SUMMED, TABLES
from etl.ledger.sources.local import Local
from etl.ledger.sources.names import BEFORE_ANY_COUNTER, LAST_DAY, Span
from etl.ledger.sources.parts import TablePart
from etl.ledger.sources.server import Server

SAMPLED_ROWS = 5_000
PARTS_A_QUERY = 32  # a server plans for each one, and holds all the plans in memory
_MERGED = ("zymc", "srje", "fcje", "rqfz", "lxfz", *ORDER_KINDS[1:])  # into another column, by `relation`
# The columns that the SQL sees. A part that lacks one has it empty.
SEEN = {table: [column for column in spec.columns if column not in _MERGED] for table, spec in TABLES.items()}
_MARKS = """SELECT part, rq, COUNT(*) AS row_count, SUM(checksum) AS checksum
FROM ({}) AS marked GROUP BY part, rq"""
BOOKKEEPING = ("part", "place", "unreadable", "item", "rest")

Days = Sequence[Span] | None  # None for all


class Mark(NamedTuple):
    """One day's rows, in a form that is cheap to get and changes when any of them does."""

    rows: int
    checksum: int


class Engines:
    def __init__(self, local: Local, server: Server | None) -> None:
        self.local = local
        self.engine: Local | Server = server or local
        self._held: dict[TablePart, tuple[Days, str]] = {}  # the days and the extra columns that are loaded

    def stream(self) -> None:
        """The server holds cells that only our parser can read, so its rows must come here after all."""
        self.engine = self.local

    def engine_for(self, table: str) -> Local | Server:
        return self.engine if table in SUMMED else self.local

    def load(self, parts: Sequence[TablePart], days: Days = None) -> None:
        """Bring here the rows that must be here. A file is read whole, a database's table for `days`."""
        sheets = {}
        for part in parts:
            streamed = part.item.streamed
            wanted = days if streamed else None
            if self.engine_for(part.table) is not self.local or self._holds(part, wanted):
                continue
            if wanted is not None and part in self._held:
                wanted = None if (held := self._held[part][0]) is None else [*held, *wanted]
            sheets[part] = streamed.sheet(part, wanted) if streamed else part.sheet
            self._held[part] = wanted, repr(part.compared)
        self.local.load(sheets)

    def _holds(self, part: TablePart, days: Days) -> bool:
        held, compared = self._held.get(part, ([], None))
        if held is None or days is None:
            return held is None and compared == repr(part.compared)
        covered = all(any(own.holds(span.first) and own.holds(span.last) for own in held) for span in days)
        return covered and compared == repr(part.compared)

    def sample(self, part: TablePart, positions: Sequence[int]) -> tuple[list[pa.Array], bool]:
        """These columns of the first rows, as text, and whether those are all the rows."""
        if part.item.streamed:
            rows = part.item.streamed.first_rows(SAMPLED_ROWS)
            columns = [column_of([row[at] for row in rows]) for at in positions]
        elif not part.item.file and isinstance(self.engine, Server):
            everything = self.engine.first_rows(part, SAMPLED_ROWS)
            columns = [everything[at] for at in positions]
        else:
            batches = part.sheet.batches([*positions, *part.positions.values()], Problems())
            first, more = next(batches, None), next(batches, None)
            columns = (
                first.columns[: len(positions)] if first else [pa.array([], pa.string())] * len(positions)
            )
            return list(map(cells.as_words, columns)), more is None
        return list(map(cells.as_words, columns)), len(columns[0]) < SAMPLED_ROWS

    def marks(
        self, parts: Sequence[TablePart], days: Days, checksums: bool
    ) -> dict[TablePart, dict[date, Mark]]:
        """Each part's rows by day: at least those of `days`. Without `checksums` they are only counted."""
        found: dict[TablePart, dict[date | None, Mark]] = {}
        if self.engine is self.local:
            for part in parts:
                if part.item.streamed and (own := _streamed_marks(part, days, checksums)) is not None:
                    found[part] = own
        asked = {part.number: part for part in parts if part not in found}
        self.load(list(asked.values()), days)
        selects = [
            f"SELECT {has['part']} AS part, {has['rq']} AS rq, "
            f"{has['checksum'] if checksums else 0} AS checksum FROM {source}"
            for has, source in self.engine.sources(
                list(asked.values()), None if self.engine is self.local else days
            )
        ]
        queries = [
            union_all([_MARKS.format(select) for select in selects[start : start + PARTS_A_QUERY]])
            for start in range(0, len(selects), PARTS_A_QUERY)
        ]
        for result in map(self.engine.query, queries):  # of few groups, which a server shares among its cores
            for row in result.to_pylist():
                own = found.setdefault(asked[row["part"]], {})
                rows, checksum = own.get(row["rq"], (0, 0))
                own[row["rq"]] = Mark(rows + row["row_count"], checksum + int(row["checksum"]))
        marks: dict[TablePart, dict[date, Mark]] = {}
        for part in parts:
            own = found.get(part, {})
            marks[part] = {d: mark for d, mark in own.items() if d and BEFORE_ANY_COUNTER.last < d < LAST_DAY}
            if len(marks[part]) < len(own):  # some rows have no day, and reading them says why
                self.explain(part)
        return marks

    def explain(self, part: TablePart) -> None:
        if isinstance(self.engine, Server):
            self.engine.explain(part)
        else:
            self.load([part], [])

    def relation(self, table: str, parts: Sequence[TablePart], days: Days = None) -> str:
        """The SQL that shows these parts' rows as our table, with our columns and types."""
        engine = self.engine_for(table)
        self.load(parts, days)
        selects = [_select(table, has, source, engine.dialect) for has, source in engine.sources(parts, days)]
        return union_all(selects) or no_rows(table, engine.dialect)


def no_rows(table: str, dialect: Dialect) -> str:
    return _select(table, {}, "(SELECT 1 AS one) AS nothing WHERE 1 = 0", dialect)


def _select(table: str, has: dict[str, str], source: str, dialect: Dialect) -> str:
    has = has | _merged(has, dialect)
    columns = [f"{has.get(c) or _absent(c, dialect)} AS {c}" for c in [*BOOKKEEPING, *SEEN[table]]]
    return f"SELECT {', '.join(columns)} FROM {source}"


def _streamed_marks(part: TablePart, days: Days, checksums: bool) -> dict[date | None, Mark] | None:
    assert part.item.streamed
    sums = part.item.streamed.checksums(part, days) if checksums else {}
    if sums is None:
        return None
    rows: dict[date | None, int] = {}
    for stored in part.item.streamed.dates(part):
        if stored.rows and (days is None or not stored.day or any(span.holds(stored.day) for span in days)):
            rows[stored.day] = rows.get(stored.day, 0) + stored.rows
    return {day: Mark(count, sums.get(day, 0)) for day, count in rows.items()}


def _merged(has: dict[str, str], dialect: Dialect) -> dict[str, str]:
    """Figures that the source gives in several columns."""
    merged = {}
    if "srje" in has:
        merged["fsje"] = f"COALESCE({has['srje']}, 0) - COALESCE({has['fcje']}, 0)"
    if "rqfz" in has or "lxfz" in has:
        merged["fz"] = " + ".join(
            f"COALESCE({has[debt]}, 0)" for debt in ("fz", "rqfz", "lxfz") if debt in has
        )
    if further := [f"{dialect.literal(f'|{c}:')}, {has[c]}" for c in ORDER_KINDS[1:] if c in has]:
        merged["wtlb"] = f"CONCAT({has.get('wtlb', dialect.literal(''))}, {', '.join(further)})"
    return merged


def _absent(column: str, dialect: Dialect) -> str:
    if column in ("part", "place", "unreadable"):
        return "0"
    kind = COLUMNS[column].kind if column in COLUMNS else "word"
    if kind == "serial":
        return dialect.no_serial
    types = DECIMALS | {"date": "DATE", "flag": "BOOLEAN", "status": "BOOLEAN"}
    return f"CAST(NULL AS {types[kind]})" if kind in types else dialect.literal("")
