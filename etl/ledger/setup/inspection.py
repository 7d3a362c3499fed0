"""What a source holds and what its settings still lack: the findings behind `antseg init`."""

from collections.abc import Sequence
from datetime import date
from pathlib import Path

from pydantic import BaseModel

from etl.book import Book
from etl.files.problems import Problems
from etl.khxfzl import Window
from etl.ledger.checks import codes
from etl.ledger.checks.codes import MOST_CODES, Code
from etl.ledger.ledger import Ledger
from etl.ledger.opening import open_source
from etl.ledger.schema import COLUMNS, TABLES
from etl.ledger.setup.series import Series, find_series, unread_names
from etl.ledger.sources.parts import lacking, match_columns
from etl.ledger.sources.questions import ColumnQuestion
from etl.periods import parse_periods
from etl.settings import Settings
from segmentation.text import Text


class ColumnFinding(BaseModel):
    column: str  # ours: the key under [columns.<table>]
    meaning: Text
    header: str | None  # the source's, if one matched
    needed: bool  # unmatched, and the table cannot be read without it or one of its other `ways`
    ways: str = ""  # as in "zxsz / zqsl + zxj", where there are several


class TableFinding(BaseModel):
    table: str  # ours: the key under [tables]
    meaning: Text
    names: list[str]  # its files or tables; none if it was not found
    stored: bool  # the book has some of it
    missing: bool  # and no run can do without it
    headers: list[str]  # to choose from
    columns: list[ColumnFinding]
    unmet_needs: int


class Findings(BaseModel):
    source: str  # fit to show
    ready: bool = False  # a ready khxfzl file, which needs no settings
    tables: list[TableFinding] = []
    series: list[Series] = []
    unread: list[tuple[Text, list[str]]] = []  # why, and the files or tables
    maybe_absent: list[str] = []  # optional tables that a series of unknown name may be
    column_questions: list[ColumnQuestion] = []
    snapshots: list[date] = []  # the book's too
    closing: date | None = None  # the source's own last snapshot
    window: Window | None = None  # all that was looked at
    summaries: list[Code] = []  # each is a key under [summaries]
    order_kinds: list[Code] = []  # under [order_kinds]
    currencies: list[Code] = []  # under [rates]
    currency_codes: dict[str, str] = {}  # under [currencies], with what each is taken for
    units: list[Code] = []  # under [units]
    channels: list[str] = []  # under [channels]
    customer_types: list[str] = []  # under [customer_types]
    commission_bases: list[str] = []  # of gross and net, those that the fees allow
    problems: list[Text] = []  # what would stop a run, but for the questions and codes above

    @property
    def open_questions(self) -> int:
        """How many things the user has to fill in. One answer may name a series and find a table."""
        used = [*self.summaries, *self.order_kinds, *self.currencies, *self.units]
        names = max(sum(t.missing for t in self.tables), sum(series.is_asked for series in self.series))
        columns = sum(table.unmet_needs for table in self.tables) + len(self.column_questions)
        return names + columns + sum(not code.meaning for code in used)


def inspect_source(
    source: str | Path,
    settings: Settings | None = None,
    period: str | None = None,
    book: Book | None = None,
    *,
    opening: date | None = None,
    closing: date | None = None,
    journals: Sequence[str] | None = None,
) -> Findings:
    """Of all that a run of `period`, a month or a range, would read. Raises only if the source won't open."""

    def inspect(ledger: Ledger) -> Findings:
        problems, months = Problems(), parse_periods(period) if period else [None]
        start = opening
        if len(months) > 1:
            with problems.gathering():
                start = ledger.window(months[0]).opening
        prepared = ledger.prepare(problems, months[-1], start, closing, journals)
        findings = _structure(ledger, problems)
        if prepared:
            rows, listed = prepared
            findings.window = rows.window
            findings.summaries = _some(codes.summaries_in_use(rows))
            findings.order_kinds = _some(codes.order_kinds_in_use(rows))
            # A rate given now would override, for good, a table of rates that only lacks a column's name.
            if not any(table.table == "hl" and table.unmet_needs for table in findings.tables):
                findings.currencies = _some(codes.currencies_in_use(rows))
            findings.currency_codes = dict(list(rows.currencies.items())[:MOST_CODES])
            findings.units = _some(codes.units_in_use(rows))
            findings.channels = list(rows.channels)[:MOST_CODES]
            findings.customer_types = list(filter(None, listed.types()))[:MOST_CODES]
        return findings

    with open_source(source, settings, book) as opened:
        if isinstance(opened, Ledger):
            return opened.persisting(lambda: inspect(opened))
        opened.build()
        return Findings(source=opened.name, ready=True)


def _some(used: list[Code]) -> list[Code]:
    """Those still to be settled first, so that none of them is cut off unseen."""
    return sorted(used, key=lambda code: code.meaning is not None)[:MOST_CODES]


def _structure(ledger: Ledger, problems: Problems) -> Findings:
    tables = [_table(ledger, table) for table in TABLES]
    matched = {column.column for table in tables for column in table.columns if column.header}
    asked = ledger.supply.file_questions
    return Findings(
        source=ledger.name,
        tables=tables,
        series=find_series(ledger.supply),
        unread=unread_names(ledger.supply),
        maybe_absent=[table for table in TABLES if any(table in question.candidates for question in asked)],
        column_questions=list(ledger.supply.column_questions.values()),
        snapshots=ledger.snapshots,
        closing=ledger.last_supplied,
        commission_bases=[basis for basis, column in (("gross", "yj"), ("net", "jyj")) if column in matched],
        problems=problems.report(),
    )


def _table(ledger: Ledger, table: str) -> TableFinding:
    items = ledger.supply.items_of(table)
    ledger.supply.parts(items[-1:])
    columns, headers, unmet = [], [], []
    if parts := [part for part in ledger.supply.opened if part.table == table]:
        part = min(parts, key=lambda part: part.usable)
        own = part.sheet.headers
        headers = [header for each in (part, *parts) for header in each.sheet.headers if header]
        found = match_columns(table, own, ledger.settings, part.by_values)
        unmet = [ways for ways in lacking(table, list(found), ledger.settings) if ways[0][0] in part.missing]
        ways_of = {column: ways for ways in unmet for way in ways for column in way if column not in found}
        columns = [
            ColumnFinding(
                column=column,
                meaning=COLUMNS[column].meaning,
                header=own[found[column]] if column in found else None,
                needed=column in ways_of,
                ways=" / ".join(map(" + ".join, ways)) if len(ways := ways_of.get(column, [])) > 1 else "",
            )
            for column in TABLES[table].columns
        ]
    return TableFinding(
        table=table,
        meaning=TABLES[table].meaning,
        names=[item.name for item in items],
        stored=bool(ledger.book.keys(table)),
        missing=table in ledger.missing_tables,
        headers=list(dict.fromkeys(headers)),
        columns=columns,
        unmet_needs=len(unmet),
    )
