"""Opening a source: a folder, a workbook, a database, Spark or a ready khxfzl file."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from etl.files.formats import NOT_FOUND, UNREADABLE
from etl.khxfzl import Khxfzl
from etl.ledger.sources.inventory import SourceItem, check_column_keys, file_entries, table_named
from etl.settings import Settings
from segmentation.text import Text, UserError

if TYPE_CHECKING:
    from etl.ledger.sources.server import Server

SQLITE_ENDINGS = (".db", ".sqlite", ".sqlite3")
NO_SOURCE = Text(
    "请给出数据源：文件夹、工作簿或数据库地址。", "Give a source: a folder, a workbook or a database URL."
)
OVER_THE_SOURCE = Text(
    "{out} 会覆盖数据源，或被当作其中的一张表。请换一个文件名。",
    "{out} would replace the source, or be taken for one of its tables. Choose another name.",
)


class Source(Protocol):
    name: str  # fit to show: never with a password

    @property
    def snapshots(self) -> list[date]:
        """The days that have both a cash and a holdings snapshot, in order."""

    @property
    def journals(self) -> list[str]:
        """The names of the journals' files or tables."""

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
def open_source(source: str | Path, settings: Settings | None = None) -> Iterator[Source]:
    """The source is only read, and each of its tables once, however many months are built."""
    settings = settings or Settings()
    check_column_keys(settings)
    location = settings.locate(str(source).strip())
    if not location:
        raise UserError(NO_SOURCE)
    server: Server | None
    with ExitStack() as stack:
        if location.startswith(("spark://", "sc://")):
            from etl.ledger.sources.spark import connect_to_spark

            name, entries, server = stack.enter_context(connect_to_spark(location, settings))
        elif "://" in location or location.lower().endswith(SQLITE_ENDINGS):
            from etl.ledger.sources.in_database import open_database

            name, entries, server = stack.enter_context(open_database(location, settings))
        else:
            path = Path(location).expanduser()
            name, entries, server = str(path), _entries_at(path, settings), None
            if path.is_file() and len({entry.table for entry in entries} - {None}) < 2:
                from etl.ledger.ready import ReadyFile

                yield ReadyFile(path, settings)
                return

        from etl.ledger.ledger import Ledger

        yield stack.enter_context(closing(Ledger(name, entries, server, settings)))


def check_apart(source: str | Path, out: Path, settings: Settings) -> None:
    """Refuse an output that would replace the source, or pass for one of its tables."""
    path, target = Path(settings.sources.get(str(source), source)).expanduser().resolve(), out.resolve()
    if target == path or (target.parent == path and table_named(out.stem, settings, loosely=True)):
        raise UserError(OVER_THE_SOURCE.format(out=out))


def _entries_at(path: Path, settings: Settings) -> list[SourceItem]:
    try:
        if path.exists():
            return file_entries(path, settings)
    except OSError as error:
        raise UserError(UNREADABLE.format(name=path, reason=error.strerror)) from None
    # A mistyped URL is not a path, and may hold a password.
    raise UserError(NOT_FOUND.format(name=str(path).rpartition("@")[2]))
