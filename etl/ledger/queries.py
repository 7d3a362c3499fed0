"""The SQL files, put together into one statement for one engine.

A file's name is its relation's name. A query gets, as CTEs, the files and source tables that it reads,
so it needs no right but SELECT. :name is a value, and {name} is one of our own table or column names.
"""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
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
    inline: str = ""  # keeps a CTE that is read twice from being copied whole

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


def filled(model: str, dialect: Dialect, values: Mapping[str, object], **names: str) -> str:
    text = re.sub(r"\{([a-z_]+)\}", lambda found: names[found[1]], models()[model])
    return re.sub(r":([a-z_]+)", lambda found: dialect.literal(values[found[1]]), text)


def statement(
    model: str,
    dialect: Dialect,
    relations: Mapping[str, str | None],
    values: Mapping[str, object],
    **names: str,
) -> str:
    """`relations` holds the SQL of source tables and lookups, or None for what is a table already."""
    ctes: dict[str, str] = {}

    def gather(name: str) -> None:
        for read in re.findall(r"(?:FROM|JOIN) \{?(\w+)", models()[name]):
            read = names.get(read, read)
            if read in relations:
                if sql := relations[read]:
                    ctes.setdefault(read, sql)
            elif read in models() and read not in ctes:
                gather(read)
                ctes[read] = filled(read, dialect, values)

    gather(model)
    query = filled(model, dialect, values, **names)
    if not ctes:
        return query
    prelude = "WITH " + ",\n".join(f"{name} AS {dialect.inline}(\n{sql}\n)" for name, sql in ctes.items())
    return f"{prelude},\n{query[5:]}" if query.startswith("WITH ") else f"{prelude}\n{query}"
