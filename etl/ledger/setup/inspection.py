"""What a source holds and what its settings still lack: the findings behind `antseg init`."""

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
from etl.ledger.schema import COLUMNS, REQUIRED, TABLES
from etl.ledger.sources.inventory import IGNORED
from etl.ledger.sources.parts import match_columns
from etl.ledger.sources.questions import ColumnQuestion, FileQuestion
from etl.settings import IGNORE, Settings
from segmentation.text import Text


class ColumnFinding(BaseModel):
    column: str  # ours: the key under [columns.<table>]
    meaning: Text
    header: str | None  # the source's, if one matched
    needed: bool  # unmatched, and the table cannot be read without it


class TableFinding(BaseModel):
    table: str  # ours: the key under [tables]
    meaning: Text
    required: bool  # and the book has none of it
    names: list[str]  # its files or tables; none if it was not found
    headers: list[str]  # to choose from
    columns: list[ColumnFinding]


class Findings(BaseModel):
    source: str  # fit to show
    ready: bool = False  # a ready khxfzl file, which needs no settings
    tables: list[TableFinding] = []
    unrecognised: list[str] = []  # files or tables that no name of ours matched
    series: dict[str, list[str]] = {}  # every name without its dates, and the tables that it is taken for
    file_questions: list[FileQuestion] = []
    column_questions: list[ColumnQuestion] = []
    snapshots: list[date] = []  # the book's too
    window: Window | None = None
    summaries: list[Code] = []  # each is a key under [summaries]
    order_kinds: list[Code] = []  # under [order_kinds]
    currencies: list[Code] = []  # under [rates]
    units: list[Code] = []  # under [units]
    channels: list[str] = []  # under [channels]
    customer_types: list[str] = []  # under [customer_types]
    commission_bases: list[str] = []  # of gross and net, those that the fees allow
    problems: list[Text] = []  # all that would stop a run, but for the questions and codes above

    @property
    def open_questions(self) -> int:
        """How many things the user has to fill in."""
        unknown = [
            c for c in [*self.summaries, *self.order_kinds, *self.currencies, *self.units] if not c.meaning
        ]
        tables = [table for table in self.tables if table.required and not table.names]
        columns = [column for table in self.tables for column in table.columns if column.needed]
        return len([*unknown, *tables, *columns, *self.file_questions, *self.column_questions])


def inspect_source(
    source: str | Path, settings: Settings | None = None, period: str | None = None, book: Book | None = None
) -> Findings:
    """Raises only if the source cannot be opened at all."""
    with open_source(source, settings, book) as opened:
        if isinstance(opened, Ledger):
            return opened.persisting(lambda: _inspect(opened, period))
        opened.build()
        return Findings(source=opened.name, ready=True)


def _inspect(ledger: Ledger, period: str | None) -> Findings:
    problems = Problems()
    prepared = ledger.prepare(problems, period)
    tables = [_table(ledger, table) for table in TABLES]
    fees = {column.column for table in tables for column in table.columns if column.header}
    series: dict[str, list[str]] = {}
    for item in ledger.supply.items:
        if item.set_aside in (None, IGNORED):
            own = series.setdefault(item.series or item.stem, [])
            own += [name for name in [IGNORE if item.set_aside else item.table] if name and name not in own]
    findings = Findings(
        source=ledger.name,
        tables=tables,
        unrecognised=[item.name for item in ledger.supply.items_of(None)],
        series=series,
        file_questions=[] if ledger.missing_tables else ledger.supply.file_questions,
        column_questions=list(ledger.supply.column_questions.values()),
        snapshots=ledger.snapshots,
        commission_bases=[basis for basis, column in (("gross", "yj"), ("net", "jyj")) if column in fees],
        problems=problems.report(),
    )
    if prepared:
        rows, listed = prepared
        findings.window = rows.window
        findings.summaries = codes.summaries_in_use(rows)[:MOST_CODES]
        findings.order_kinds = codes.order_kinds_in_use(rows)[:MOST_CODES]
        findings.currencies = codes.currencies_in_use(rows)[:MOST_CODES]
        findings.units = codes.units_in_use(rows)[:MOST_CODES]
        findings.channels = list(rows.channels)[:MOST_CODES]
        findings.customer_types = list(filter(None, listed.types()))[:MOST_CODES]
    return findings


def _table(ledger: Ledger, table: str) -> TableFinding:
    items = ledger.supply.items_of(table)
    ledger.supply.parts(items[-1:])
    columns, headers = [], []
    if parts := [part for part in ledger.supply.opened if part.table == table]:
        part = min(parts, key=lambda part: part.usable)
        headers = part.sheet.headers
        found = match_columns(table, headers, ledger.settings, part.by_values)
        columns = [
            ColumnFinding(
                column=column,
                meaning=COLUMNS[column].meaning,
                header=headers[found[column]] if column in found else None,
                needed=column in part.missing,
            )
            for column in TABLES[table].columns
        ]
    return TableFinding(
        table=table,
        meaning=TABLES[table].meaning,
        required=table in REQUIRED and not ledger.book.keys(table),
        names=[item.name for item in items],
        headers=[header for header in headers if header],
        columns=columns,
    )
