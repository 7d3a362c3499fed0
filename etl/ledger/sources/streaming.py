"""A database's table whose rows come here to be read. Only the days that are wanted are asked for."""

import zlib
from collections.abc import Iterator, Sequence
from datetime import date, datetime, timedelta
from functools import cached_property
from itertools import chain, groupby, islice
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import sqlalchemy as sa
from sqlalchemy.dialects import mysql

from etl.connections import FETCHED_ROWS
from etl.files import cells
from etl.files.problems import Problems
from etl.files.sheet import Batch, Sheet, column_of
from etl.ledger.sources.names import Span
from etl.ledger.sources.parts import TablePart

if TYPE_CHECKING:
    from etl.ledger.sources.databases import Database

STREAMED_ROWS = 100_000


class StoredDate(NamedTuple):
    value: Any  # as the table has it
    day: date | None  # None if it cannot be read
    rows: int


class StreamedTable:
    def __init__(self, database: Database, name: str) -> None:
        self.database, self.name = database, name
        self._dates: dict[TablePart, list[StoredDate]] = {}

    @cached_property
    def _table(self) -> sa.TableClause:
        # Columns without types give the driver's own values, which nothing has rounded or refused.
        # Only MySQL's bits need theirs, or they would come as bytes.
        columns: list[Any] = [
            sa.column(name, kind if isinstance(kind, mysql.BIT) else None)
            for name, kind in self.database.columns(self.name).items()
        ]
        schema, table = self.database.places[self.name]
        return sa.table(table, *columns, schema=schema)

    def sheet(self, part: TablePart | None = None, days: Sequence[Span] | None = None) -> Sheet:
        """The whole table, or a part's rows on these days and those whose day cannot be read."""

        def read(positions: Sequence[int], _: Problems) -> Iterator[Batch]:
            query = sa.select(*(self._table.c[at] for at in positions))
            width = len(positions)
            with self.database.explained():
                rows = self._rows(query.where(self._on(part, days)) if part else query)
                while values := list(chain.from_iterable(islice(rows, STREAMED_ROWS))):
                    count = len(values) // width
                    # The database gives rows no number, so a report names their customer and day.
                    yield Batch(
                        np.zeros(count, np.int64), [column_of(values[at::width]) for at in range(width)]
                    )

        return Sheet(self.name, [column.name for column in self._table.c], read)

    def first_rows(self, count: int) -> list[Sequence[object]]:
        with self.database.explained():
            return list(self._rows(sa.select(self._table).limit(count)))

    def dates(self, part: TablePart) -> list[StoredDate]:
        """Each value of the date column, in the database's order. However dates are spelt, we read them."""
        if part not in self._dates:
            date_column = [] if part.day else [self._table.c[part.positions["rq"]]]
            query = sa.select(sa.func.count(), *date_column).select_from(self._table)
            with self.database.explained():
                found = list(self._rows(query.group_by(*date_column).order_by(*date_column)))
            values = [row[-1] for row in found]
            days = [part.day] * len(found)
            if found and not part.day:
                days = cells.parse_dates(column_of(values), self.database.settings.ledger.date_order)[
                    0
                ].to_pylist()
            self._dates[part] = list(map(StoredDate, values, days, (row[0] for row in found), strict=True))
        return self._dates[part]

    def checksums(self, part: TablePart, days: Sequence[Span] | None) -> dict[date | None, int] | None:
        """Of each day's rows, or None where only reading them can tell."""
        if self.database.backend != "sqlite":
            return None
        self.database.connection.connection.create_function("crc32", 1, zlib.crc32)
        row: Any = sa.func.printf(
            "%s|" * len(part.positions), *(self._table.c[at] for at in part.positions.values())
        )
        date_column = [] if part.day else [self._table.c[part.positions["rq"]]]
        query = sa.select(
            sa.func.crc32(sa.cast(sa.func.coalesce(sa.func.group_concat(row), ""), sa.LargeBinary)),
            *date_column,
        )
        day_of = {stored.value: stored.day for stored in self.dates(part)}
        sums: dict[date | None, int] = {}
        with self.database.explained():
            for found in self._rows(query.where(self._on(part, days)).group_by(*date_column)):
                day = part.day or day_of[found[-1]]
                sums[day] = sums.get(day, 0) + found[0]
        return sums

    def _on(self, part: TablePart, days: Sequence[Span] | None) -> sa.ColumnElement[bool]:
        if days is None or part.day:
            return sa.true()
        column = self._table.c[part.positions["rq"]]

        def is_wanted(stored: StoredDate) -> bool:
            return stored.day is None or any(span.holds(stored.day) for span in days)

        dates = [stored for stored in self.dates(part) if stored.value is not None]
        runs = [list(run) for wanted, run in groupby(dates, is_wanted) if wanted]
        return sa.or_(column.is_(None), *(between(column, run[0].value, run[-1].value) for run in runs))

    def _rows(self, query: sa.Select) -> Iterator[Any]:
        connection = self.database.connection
        if self.database.backend == "sqlite":  # its own cursor streams, at twice the speed
            compiled = query.compile(connection)
            values = [compiled.params[name] for name in compiled.positiontup or ()]
            return connection.connection.execute(str(compiled), values)
        options = {"stream_results": True, "no_parameters": False, "yield_per": FETCHED_ROWS}
        return iter(connection.execute(query, execution_options=options))


def between(column: sa.ColumnElement, first: Any, last: Any) -> sa.ColumnElement[bool]:
    if not isinstance(first, datetime) or not isinstance(last, datetime):
        return column.between(first, last)
    # Oracle's driver drops a parameter's fraction of a second and SQL Server's rounds it,
    # so the last row would be later than its own time.
    start, last_second = first.replace(microsecond=0), last.replace(microsecond=0)
    if last_second.year == datetime.max.year:  # a placeholder, after which there may be no second
        return column >= start
    return sa.and_(column >= start, column < last_second + timedelta(seconds=1))
