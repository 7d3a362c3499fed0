"""The SQL files, put together into one statement for one engine.

A file's name is its relation's name. A query gets, as subqueries, the files and source tables that it reads,
so it needs no right but SELECT. :name is a value, and {name} is a piece of SQL that the caller gives.
"""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import cache
from pathlib import Path

_PACKAGED = Path(__file__).parents[1] / "sql"
FOLDER = _PACKAGED if _PACKAGED.is_dir() else Path(__file__).parents[2] / "sql"


@dataclass(frozen=True)
class Dialect:
    """The little that engines spell differently."""

    text: Callable[[str], str]  # a literal that no content can break out of
    no_serial: str
    integer: str = "INTEGER"  # the type's name in a CAST

    def literal(self, value: object) -> str:
        if isinstance(value, str):
            return self.text(value)
        if isinstance(value, date):
            return f"DATE '{value.isoformat()}'"
        if isinstance(value, Decimal):
            return f"CAST({value:.8f} AS DECIMAL(10, 8))"
        if isinstance(value, Collection):
            return f"({', '.join(map(self.literal, sorted(value))) or 'NULL'})"
        assert isinstance(value, int)
        return str(value).upper()

    def within(self, day: str, spans: Iterable[tuple[date, date]]) -> str:
        tests = [f"{day} BETWEEN {self.literal(first)} AND {self.literal(last)}" for first, last in spans]
        return f"({' OR '.join(tests) or '1 = 0'})"

    def rows(self, columns: Sequence[str], rows: Sequence[Sequence[object]], blank: Sequence[object]) -> str:
        """A small lookup table. `blank` gives the columns their types when there are no rows."""
        return union_all(
            [
                "SELECT " + ", ".join(f"{self.literal(v)} AS {c}" for c, v in zip(columns, row, strict=True))
                for row in rows or [blank]
            ]
        ) + ("" if rows else " LIMIT 0")


def union_all(selects: Sequence[str]) -> str:
    return "\nUNION ALL\n".join(selects)


@cache
def models() -> dict[str, str]:
    return {
        path.stem: re.sub(r"--.*", "", path.read_text(encoding="utf-8")).strip()
        for path in FOLDER.glob("*/*.sql")
    }


def statement(
    model: str,
    dialect: Dialect,
    relations: Mapping[str, str],
    values: Mapping[str, object],
    tables: Collection[str] = (),
    **names: str,
) -> str:
    """`relations` holds the SQL of source tables and lookups; `tables` names models that are kept."""

    def filled(found: re.Match[str]) -> str:
        keyword, name, value, fragment = found.groups()
        if fragment:
            return dialect.integer if fragment == "integer" else names[fragment]
        if name and name.startswith("{"):
            name = names[name[1:-1]]
        if value:
            return dialect.literal(values[value])
        if name in tables or (name not in relations and name not in models()):
            return f"{keyword} {name}"
        inner = relations.get(name) or statement(name, dialect, relations, values, tables, **names)
        return f"{keyword} (\n{inner}\n) AS {name}"

    # In one pass, so that nothing in a value or a source's name is ever taken for our own SQL.
    return re.sub(
        r"(FROM|JOIN) (\w+\b(?!\.)|\{\w+\})|(?<!:):([a-z_]+)|\{([a-z_]+)\}", filled, models()[model]
    )
