"""Opening a source: a folder, a workbook, a database, Spark or a ready khxfzl file."""

import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from etl.book import Book
from etl.files.problems import NOT_FOUND, Problems
from etl.khxfzl import Khxfzl
from etl.ledger.extras import finding
from etl.ledger.schema import SUMMED
from etl.ledger.sources.inventory import SourceItem, file_items
from etl.ledger.sources.names import tables_named
from etl.ledger.sources.parts import check_names
from etl.locations import fit_to_show, kind_of
from etl.settings import Settings
from segmentation.text import Text, UserError

if TYPE_CHECKING:
    from etl.ledger.sources.server import Server

NO_SOURCE = Text(
    "请给出数据源：文件夹、工作簿或数据库地址。", "Give a source: a folder, a workbook or a database URL."
)


class Source(Protocol):
    name: str  # fit to show: never with a password

    @property
    def snapshots(self) -> list[date]:
        """The days that have both a cash and a holdings snapshot, in order."""

    @property
    def journals(self) -> list[str]:
        """The names of the journals' files or tables."""

    @property
    def customer_digits(self) -> int | None:
        """The length to which the last build padded customer numbers."""

    def extra_tables(self) -> dict[str, finding.Keyed]:
        """Where each extra column is to be read for the last build. An absent table has no sheets."""

    def build(
        self,
        period: str | None = None,
        *,
        opening: date | None = None,
        closing: date | None = None,
        journals: Sequence[str] | None = None,
    ) -> Khxfzl:
        """khxfzl for the twelve months to the period's last snapshot, or as much as the snapshots allow."""


@contextmanager
def open_source(
    source: str | Path, settings: Settings | None = None, book: Book | None = None
) -> Iterator[Source]:
    """The source is only read, and each of its tables once, however many months are built.

    Months that the `book` has already are taken from there, and it fills in those that the source lacks.
    """
    settings = settings or Settings()
    check_names(settings)
    finding.check_names(settings)
    location = settings.locate(str(source).strip())
    if not location:
        raise UserError(NO_SOURCE)
    server: Server | None
    with ExitStack() as stack:
        # Each kind imports its own libraries, and a ready file should wait for none of them.
        if (kind := kind_of(location)) == "spark":
            from etl.ledger.sources.spark import connect_to_spark

            name, items, server = stack.enter_context(connect_to_spark(location, settings))
        elif kind == "database":
            from etl.ledger.sources.in_database import open_database

            name, items, server = stack.enter_context(open_database(location, settings))
        else:
            path = Path(location).expanduser()
            if not os.path.exists(path):  # noqa: PTH110  (Path.exists raises for a name that is too long)
                raise UserError(NOT_FOUND.format(name=fit_to_show(location)))
            name, items, server = str(path), file_items(path, settings), None
            if path.is_file() and not _are_ledgers(items, settings):
                from etl.ledger.ready import ReadyFile

                yield ReadyFile(path, settings)
                return

        from etl.ledger.ledger import Ledger

        yield stack.enter_context(closing(Ledger(name, items, server, settings, book or Book())))


def _are_ledgers(items: Sequence[SourceItem], settings: Settings) -> bool:
    """Whether one file's contents are the counter's tables, and not a ready khxfzl, whole or in parts."""
    if len({item.table for item in items} - {None}) > 1:
        return True
    names = (item.stem.rpartition("/")[2] for item in items if item.table)
    if any(set(tables_named(name, settings, loosely=False)) & set(SUMMED) for name in names):
        return True  # such as one month's corrected journal
    # Under names that we do not know yet. A ready khxfzl's parts have one layout, and its notes another.
    members = {item.series: item for item in items if not item.set_aside}.values()
    layouts = set()
    for item in members if len(members) > 2 else ():
        with Problems().gathering():
            layouts |= {frozenset(sheet.headers) for sheet in item.open()[:1]}
    return len(layouts) > 2
