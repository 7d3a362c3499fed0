"""What the book keeps of staged rows: the queries in sql/entries, and adding their rows up.

A column's name says what it holds and how it adds up over days, so a new query needs nothing more.
"""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date

import pyarrow as pa

from etl.ledger.queries import Dialect, statement
from etl.ledger.schema import COLUMNS, JOURNALS, SUMMED, TABLES
from etl.ledger.sources.engines import no_rows
from etl.ledger.sources.local import DUCKDB, Local
from etl.ledger.sources.parts import TablePart
from etl.ledger.vocabulary import TRANSFERS, Vocabulary

TABLE_OF = {entry: table for table in SUMMED for entry in TABLES[table].entries.split()}
ADDITIVE = [entry for entry, table in TABLE_OF.items() if table in JOURNALS and entry != "cash_events"]


def _kind(column: str) -> tuple[str, str | None]:
    """Its type, and the function that adds it up, unless it is part of the key."""
    if column == "rq" or column.startswith("last_"):
        return "DATE", "MAX"
    if column == "origin":  # the files that it came from, for a message
        return "VARCHAR", "MIN"
    if column in COLUMNS:
        return "VARCHAR", None
    if column.endswith("_days"):
        return "INTEGER", "BIT_OR"
    if column.endswith("_count"):
        return "INTEGER", "SUM"
    return "DECIMAL({}, {})".format(*_digits(column)), "SUM"


def _digits(amount: str) -> tuple[int, int]:
    """In all, and after the point."""
    return (26, 12) if amount.endswith("_value") else (18, 4)


def entry_query(
    entry: str,
    relation: str,
    dialect: Dialect,
    codes: Iterable[str],
    vocabulary: Vocabulary,
    **values: bool,
) -> str:
    table, codes = TABLE_OF[entry], sorted(set(codes))
    summaries = {code: vocabulary.summary(code) for code in codes if table == "zjbd"}
    classes = [
        (
            code,
            *map(int, (name == "trade", name in TRANSFERS, name == "reversal", name in ("repo", "product"))),
            int(vocabulary.is_memo(code)),
            {"deposit": 1, "withdrawal": -1}.get(name or "", 0),
        )
        for code, name in summaries.items()
    ]
    flags = ["is_trade", "is_transfer", "is_reversal", "is_placed", "is_memo", "usual_sign"]
    return statement(
        entry,
        dialect,
        {table: relation, "classes": dialect.rows(["zydm", *flags], classes, ("", *[0] * len(flags)))},
        {
            "nothing": "",
            "reversals": [code for code, name in summaries.items() if name == "reversal"],
            "trade_kinds": [
                code for code in codes if table == "wtsbk" and vocabulary.order_kind(code) == "trade"
            ],
            "has_reversals": False,
            "keeps_transfers": False,
            **values,
        },
        day_bit=f"(CAST(EXTRACT(DAY FROM rq) AS {dialect.integer}) - 1)",
    )


def typed(local: Local, sql: str, parts: Sequence[TablePart] = ()) -> str:
    """The query's rows with the same types from every engine."""
    series: dict[str, list[int]] = {}
    for part in parts:
        series.setdefault(part.item.series, []).append(part.number)
    cases = " ".join(
        f"WHEN origin IN {DUCKDB.literal(own)} THEN {DUCKDB.literal(s)}" for s, own in series.items()
    )
    values: Mapping[str, str] = {"origin": f"CASE {cases} END"} if cases else {}
    columns = [f"CAST({values.get(name, name)} AS {_kind(name)[0]}) AS {name}" for name in local.columns(sql)]
    return f"SELECT {', '.join(columns)} FROM ({sql}) AS summed"


def narrowed(rows: pa.Table) -> pa.Table:
    """A server's amounts with the decimals that are kept, which Arrow does far faster than DuckDB."""
    for at, field in enumerate(rows.schema):
        if pa.types.is_decimal(field.type):
            _, decimals = _digits(field.name)
            rows = rows.set_column(at, field.name, rows[at].cast(pa.decimal128(38, decimals)))
    return rows


def added_up(sql: str, columns: Sequence[str], dialect: Dialect, ends: Sequence[date] | None) -> str:
    """A journal's entries with one row for each day, or with `ends` for the stretch up to each of them."""
    functions = {name: _kind(name)[1] for name in columns}
    keys = [name for name, function in functions.items() if not function]
    cases = [f"WHEN rq <= {dialect.literal(end)} THEN {at}" for at, end in enumerate(ends or [])]
    keys += ["rq"] if ends is None else [f"CASE {' '.join(cases)} END"] if cases else []
    values = [f"{function}({name}) AS {name}" if function else name for name, function in functions.items()]
    return f"SELECT {', '.join(values)} FROM ({sql}) AS entries GROUP BY {', '.join(keys)}"


def by_month(local: Local, sql: str) -> str:
    """In the customers' order, in which they are later added up faster."""
    return typed(local, added_up(sql, local.columns(sql), DUCKDB, [])) + " ORDER BY khh"


def no_entries(local: Local, entry: str, vocabulary: Vocabulary) -> str:
    return typed(local, entry_query(entry, no_rows(TABLE_OF[entry], DUCKDB), DUCKDB, [], vocabulary))
