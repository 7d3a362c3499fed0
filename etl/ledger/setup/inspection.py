"""What a source holds and what its settings still lack: the findings behind `antseg init`."""

from datetime import date
from pathlib import Path

from pydantic import BaseModel

from etl.files.problems import Problems
from etl.khxfzl import Window
from etl.ledger.build import input_problems
from etl.ledger.checks import codes
from etl.ledger.checks.codes import Code
from etl.ledger.ledger import Ledger
from etl.ledger.opening import open_source
from etl.ledger.schema import COLUMNS, REQUIRED, TABLES
from etl.ledger.sources.inventory import match_columns
from etl.ledger.sources.server import NeedsParsing
from etl.ledger.staging import StagedTables
from etl.ledger.survey import OpenedTables
from etl.settings import Settings
from segmentation.text import Text


class ColumnFinding(BaseModel):
    column: str  # ours: the key under [columns.<table>]
    meaning: Text
    header: str | None  # the source's, if one matched
    needed: bool  # unmatched, and the table cannot be read without it


class TableFinding(BaseModel):
    table: str  # ours: the key under [tables]
    meaning: Text
    required: bool
    names: list[str]  # its files or tables; none if it was not found
    headers: list[str]  # to choose from
    columns: list[ColumnFinding]


class Findings(BaseModel):
    source: str  # fit to show
    ready: bool = False  # a ready khxfzl file, which needs no settings
    tables: list[TableFinding] = []
    unrecognised: list[str] = []  # files or tables that no name of ours matched
    snapshots: list[date] = []
    window: Window | None = None
    summaries: list[Code] = []  # each is a key under [summaries]
    order_kinds: list[Code] = []  # under [order_kinds]
    currencies: list[Code] = []  # under [rates]
    channels: list[str] = []  # under [channels]
    commission_bases: list[str] = []  # of gross and net, those that the fees allow
    problems: list[Text] = []  # all that would stop a run, but for the codes above that have no meaning

    @property
    def unsettled(self) -> int:
        """How many things the user has to fill in."""
        codes = [*self.summaries, *self.order_kinds, *self.currencies]
        tables = [table for table in self.tables if table.required and not table.names]
        columns = [column for table in self.tables for column in table.columns if column.needed]
        return sum(code.meaning is None for code in codes) + len(tables) + len(columns)


def inspect_source(
    source: str | Path, settings: Settings | None = None, period: str | None = None
) -> Findings:
    """Raises only if the source cannot be opened at all."""
    with open_source(source, settings) as opened:
        if not isinstance(opened, Ledger):
            opened.build()
            return Findings(source=opened.name, ready=True)
        try:
            return _inspect(opened, period)
        except NeedsParsing:
            opened.surveyor.stream()
            return _inspect(opened, period)


def _inspect(ledger: Ledger, period: str | None) -> Findings:
    problems = Problems()
    reading = ledger.reading(problems, period)
    plan = StagedTables(reading, ledger.settings.ledger.customer_digits)
    input_problems(plan, problems)
    snapshots = []
    with problems.gathering():
        snapshots = ledger.snapshots
    tables = [_table(ledger, reading, table) for table in TABLES]
    fees = {column.column for table in tables for column in table.columns if column.header}
    return Findings(
        source=ledger.name,
        tables=tables,
        unrecognised=[entry.name for entry in ledger.entries if not entry.table],
        snapshots=snapshots,
        window=reading.window,
        summaries=codes.summaries_in_use(plan)[: codes.MOST_CODES],
        order_kinds=codes.order_kinds_in_use(plan)[: codes.MOST_CODES],
        currencies=codes.currencies_in_use(plan)[: codes.MOST_CODES],
        channels=list(plan.channels)[: codes.MOST_CODES],
        commission_bases=[basis for basis, column in (("gross", "yj"), ("net", "jyj")) if column in fees],
        problems=problems.report(),
    )


def _table(ledger: Ledger, reading: OpenedTables, table: str) -> TableFinding:
    entries = [entry for entry in ledger.entries if entry.table == table]
    pieces = [piece for piece in reading.pieces if piece.table == table] or ledger.open(
        entries[-1:], Problems()
    )
    columns, headers = [], []
    if pieces:
        piece = min(pieces, key=lambda piece: piece.usable)
        headers = piece.sheet.headers
        found = match_columns(table, headers, ledger.settings)
        columns = [
            ColumnFinding(
                column=column,
                meaning=COLUMNS[column].meaning,
                header=headers[found[column]] if column in found else None,
                needed=column in piece.missing,
            )
            for column in TABLES[table].columns
        ]
    return TableFinding(
        table=table,
        meaning=TABLES[table].meaning,
        required=table in REQUIRED,
        names=[entry.name for entry in entries],
        headers=[header for header in headers if header],
        columns=columns,
    )
