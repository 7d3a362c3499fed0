"""Reading and adding runs. A run becomes visible in one transaction, after its file is on disk."""

import json
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import filelock
import numpy as np
import pandas as pd
import sqlalchemy as sa
from pydantic import TypeAdapter

from etl.book import PENDING, Book, Page
from etl.history import History
from etl.khxfzl import FILTER_COLUMNS, Check
from etl.locations import HOME_MODE
from etl.store import catalogue
from etl.store.contacts import CONTACT_COLUMNS, Contact, insert_contacts
from etl.store.records import Draft, Edit, Facts, Run
from etl.store.run_files import read_cells, read_customers, write_customers
from segmentation.matching import positions
from segmentation.model import Model
from segmentation.text import Text, UserError

_CHECKS = TypeAdapter(list[Check])
_FILES = TypeAdapter(dict[str, str])
DAMAGED = Text(
    "{path} 中有一条记录已损坏。请从备份恢复该文件；其中的内容未被改动。",
    "A record in {path} is damaged. Restore the file from a backup; nothing in it was changed.",
)
BUSY = Text(
    "{home} 中已有一次运行正在进行。请等它结束后再试。",
    "Another run is in progress in {home}. Try again when it has finished.",
)
UNUSABLE = Text(
    "无法读写 {home}：{reason}。已有的运行未被改动。"
    "请检查磁盘空间和文件夹权限；如果 catalogue.db 已损坏，请从备份恢复。",
    "Cannot use {home}: {reason}. Earlier runs were not changed. Check the disk's free space and the "
    "folder's permissions; if catalogue.db is damaged, restore it from a backup.",
)


class Store:
    """The runs kept in a home folder. Reading creates nothing, and waits only for a run's commit."""

    def __init__(self, home: Path | str) -> None:
        self.home = Path(home)
        self._catalogue = self.home / "catalogue.db"
        self._files = self.home / "runs"
        self._book = self.home / "book"

    def runs(self, withdrawn: bool = False) -> list[Run]:
        """Every run, superseded ones too, oldest first. Those that were `withdrawn` only if asked for."""
        c = catalogue.runs.c
        query = sa.select(c.id, c.created, c.model_id, c.file, c.withdrawn, c.facts).order_by(c.id)
        rows = self._read(query if withdrawn else query.where(c.withdrawn.is_(None)))
        with self._parsing():
            return [_run(*row) for row in rows]

    def months(self, as_of: int | None = None) -> dict[str, Run]:
        """Each period's latest run, in order of period; with `as_of`, as they stood at that run."""
        latest = {run.period: run for run in self.runs() if as_of is None or run.id <= as_of}
        return dict(sorted(latest.items()))

    def model(self, model_id: int | None = None) -> Model | None:
        """A stored model; by default the current one, which is the newest that a run still uses."""
        c, runs = catalogue.models.c, catalogue.runs.c
        in_use = sa.select(runs.model_id).where(runs.withdrawn.is_(None))
        wanted = c.id.in_(in_use) if model_id is None else c.id == model_id
        rows = self._read(sa.select(c.model).where(wanted).order_by(c.id.desc()).limit(1))
        with self._parsing():
            return Model.model_validate_json(rows[0].model) if rows or model_id is not None else None

    def checks(self, run: Run) -> list[Check]:
        c = catalogue.runs.c
        rows = self._read(sa.select(c.checks).where(c.id == run.id))
        with self._parsing():
            return _CHECKS.validate_json(rows[0].checks)

    def history(self, run: Run) -> History | None:
        """The customers' months up to the run's own, as they stood then."""
        return History(self._book, run.history) if run.history else None

    def book(self, writable: bool = False) -> Book:
        rows = self._read(sa.select(catalogue.book))
        with self._parsing():
            pages = {row.name: Page(row.facts, _FILES.validate_json(row.files)) for row in rows}
        return Book(self._book, pages, writable)

    def customers(self, run: Run, columns: Iterable[str] | None = None) -> pd.DataFrame:
        """Every customer of a run, names unmasked. `Report` is the filtered and masked way in."""
        return read_customers(self._files / run.file, columns, run.period)

    def cells(self, run: Run, columns: tuple[str, ...] = FILTER_COLUMNS) -> pd.DataFrame:
        """customers, zczz2, jjgx and any revenue, summed for each combination of segment and `columns`."""
        amounts = ("zczz2", "jjgx", *["revenue"] * run.month.own.has_revenue)
        return read_cells(self._files / run.file, run.period, columns, amounts)

    def earlier_rows(self, before: Run, after: Run) -> np.ndarray:
        """For each customer of `after`, their row in `before`, or -1."""
        return _earlier_rows(*((self._files / run.file, run.period) for run in (before, after)))

    def edits(self, as_of: int | None = None) -> dict[int, Edit]:
        c = catalogue.edits.c
        rows = self._read(sa.select(catalogue.edits).order_by(c.id))
        with self._parsing():
            return {
                r.segment: Edit.model_validate_json(r.edit)
                for r in rows
                if as_of is None or r.after_run <= as_of
            }

    def contacts(self) -> pd.DataFrame:
        """Every entry, oldest first, as text. `Report` is the filtered way in."""
        c = catalogue.contacts.c
        rows = self._read(
            sa.select(*(sa.func.coalesce(c[name], "") for name in CONTACT_COLUMNS)).order_by(c.id)
        )
        return pd.DataFrame(rows, columns=CONTACT_COLUMNS, dtype=str)

    def add_contacts(self, made: Iterable[Contact], author: str, imported: bool) -> int:
        with self._explained(), catalogue.writer(self._engine).begin() as connection:
            return insert_contacts(connection, made, author, imported)

    def version(self) -> tuple[Any, ...]:
        """A cache key that changes whenever a run, an edit or a contact is added, or a run withdrawn."""
        newest_file = sa.select(catalogue.runs.c.file).order_by(catalogue.runs.c.id.desc()).limit(1)
        withdrawn = sa.select(sa.func.count(catalogue.runs.c.withdrawn)).scalar_subquery()
        newest_edit = sa.func.max(catalogue.edits.c.id)
        newest_contact = sa.select(sa.func.max(catalogue.contacts.c.id)).scalar_subquery()
        return tuple(
            self._read(sa.select(newest_file.scalar_subquery(), withdrawn, newest_edit, newest_contact))
        )

    def save_edit(self, segment: int, edit: Edit) -> None:
        newest_run = sa.select(sa.func.max(catalogue.runs.c.id)).scalar_subquery()
        values = {"after_run": newest_run, "segment": segment, "edit": edit.model_dump_json()}
        with self._explained(), catalogue.writer(self._engine).begin() as connection:
            connection.execute(catalogue.edits.insert().values(values))

    def create(self) -> None:
        with self._explained():
            for folder in (self.home, self._files, self._book):
                folder.mkdir(mode=HOME_MODE, parents=True, exist_ok=True)

    @contextmanager
    def changing(self) -> Iterator[Change]:
        """All that is added to the change is stored when the block ends, or nothing if it fails."""
        made = [folder for folder in (self._book, self._files, self.home) if not folder.exists()]
        self.create()
        try:
            with self._locked_change() as change:
                yield change
        except BaseException:
            with suppress(OSError):  # a first run that fails leaves nothing, not even folders
                if self._files in made and not self._catalogue.exists():
                    (self.home / "run.lock").unlink(missing_ok=True)
                    for folder in made:
                        folder.rmdir()
            raise

    @contextmanager
    def _locked_change(self) -> Iterator[Change]:
        with self._explained():
            lock = filelock.FileLock(self.home / "run.lock").acquire(timeout=0)  # freed too if we are killed
        with lock:
            named = self._named_files()
            self._sweep(named)
            change = Change(self, self.book(writable=True))
            before = dict(change.book.pages)
            try:
                yield change
            except BaseException:
                self._sweep(named)  # without asking the catalogue, which a full disk cannot open
                raise
            try:
                with self._explained(), catalogue.writer(self._engine).begin() as connection:
                    self._write_book(connection, before, change.book.pages)
                    now, runs = _now(), catalogue.runs
                    connection.execute(
                        runs.update().where(runs.c.id.in_(change.withdrawn)).values(withdrawn=now)
                    )
                    for entry in change.runs:
                        _insert(connection, *entry)
            finally:
                self._sweep(self._named_files())

    def write_run_file(self, draft: Draft) -> str:
        path = self._files / f"{draft.facts.period}-{uuid.uuid4().hex[:12]}.parquet"
        with self._explained():
            path.with_suffix(PENDING).touch()
            write_customers(draft.customers, path)
        return path.name

    def _write_book(self, connection: sa.Connection, before: dict[str, Page], after: dict[str, Page]) -> None:
        book = catalogue.book
        for name, page in before.items():
            if after.get(name) != page:
                connection.execute(book.delete().where(book.c.name == name))
                for (
                    file
                ) in page.files.values():  # to be swept, unless the commit fails or a page still has it
                    (self._book / file).with_suffix(PENDING).touch()
        for name, page in after.items():
            if before.get(name) != page:
                connection.execute(
                    book.insert().values(name=name, facts=page.facts, files=json.dumps(page.files))
                )

    def _named_files(self) -> set[str]:
        runs = self.runs(withdrawn=True)
        months = {month.file for run in runs for month in (run.history or {}).values()}
        pages = {file for page in self.book().pages.values() for file in page.files.values()}
        return {run.file for run in runs} | months | pages

    def _sweep(self, named: set[str]) -> None:
        # Only a file still marked as pending is ever deleted: were an older catalogue restored,
        # the files that it does not name would be the only copy of later runs.
        with self._explained():
            for marker in [*self._files.glob(f"*{PENDING}"), *self._book.glob(f"*{PENDING}")]:
                with suppress(PermissionError):  # on Windows a reader holds it; the next run will sweep it
                    if (path := marker.with_suffix(".parquet")).name not in named:
                        path.unlink(missing_ok=True)
                    marker.unlink()

    @cached_property
    def _engine(self) -> sa.Engine:
        return catalogue.open_catalogue(self._catalogue)

    def _read(self, query: sa.Select[Any]) -> list[sa.Row[Any]]:
        with self._explained():
            if not self._catalogue.exists():
                return []
            with self._engine.connect() as connection:
                return list(connection.execute(query))

    @contextmanager
    def _parsing(self) -> Iterator[None]:
        try:
            yield
        except ValueError, TypeError, LookupError:
            raise UserError(DAMAGED.format(path=self._catalogue)) from None

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except filelock.Timeout:
            raise UserError(BUSY.format(home=self.home)) from None
        except (OSError, sa.exc.DBAPIError) as error:
            raise UserError(UNUSABLE.format(home=self.home, reason=getattr(error, "orig", error))) from None


@dataclass
class Change:
    """What one run of a command does to a home."""

    store: Store
    book: Book  # to be changed in place
    runs: list[tuple[Facts, Model | int, list[Check], str]] = field(default_factory=list)
    withdrawn: list[int] = field(default_factory=list)

    def add(self, draft: Draft, model_id: int | None = None) -> None:
        """`model_id` says that the draft's model is a stored one, which is not to become the current one."""
        self.runs.append(
            (draft.facts, model_id or draft.model, draft.checks, self.store.write_run_file(draft))
        )


def _now() -> str:
    return datetime.now().astimezone().isoformat(timespec="seconds")


@lru_cache(maxsize=512)
def _run(id: int, created: str, model_id: int, file: str, withdrawn: str | None, facts: str) -> Run:
    """Every report lists the runs again, and a home gains one a month."""
    own = {"id": id, "created": created, "model_id": model_id, "file": file, "withdrawn": withdrawn}
    return Run.model_validate(own | json.loads(facts))


@lru_cache(maxsize=12)
def _earlier_rows(before: tuple[Path, str], after: tuple[Path, str]) -> np.ndarray:
    return positions(*(read_customers(path, ["khh"], period)["khh"] for path, period in (after, before)))


def _model_id(connection: sa.Connection, model: Model) -> int:
    """The current model's, if this is that model, and otherwise a new one."""
    models, runs, text = catalogue.models, catalogue.runs.c, model.model_dump_json()
    current = sa.select(sa.func.max(runs.model_id)).where(runs.withdrawn.is_(None)).scalar_subquery()
    newest = connection.execute(sa.select(models).where(models.c.id == current)).first()
    if newest and Model.model_validate_json(newest.model).model_dump_json() == text:
        return int(newest.id)
    return int(connection.execute(models.insert().values(model=text)).lastrowid)


def _insert(
    connection: sa.Connection, facts: Facts, model: Model | int, checks: list[Check], file: str
) -> None:
    connection.execute(
        catalogue.runs.insert().values(
            created=_now(),
            model_id=model if isinstance(model, int) else _model_id(connection, model),
            file=file,
            facts=facts.model_dump_json(),
            checks=_CHECKS.dump_json(checks).decode(),
        )
    )
