"""Reading and adding runs. A run becomes visible in one transaction, after its file is on disk."""

import json
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import filelock
import numpy as np
import pandas as pd
import sqlalchemy as sa
from pydantic import TypeAdapter

from etl.khxfzl import Check
from etl.store import catalogue
from etl.store.records import Draft, Edit, Facts, Run
from etl.store.run_files import read_cells, read_customers, write_customers
from segmentation.describe.movement import positions
from segmentation.model import Model
from segmentation.text import Text, UserError

_CHECKS = TypeAdapter(list[Check])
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
    """The runs kept in a home folder. Reading creates nothing, and never waits for a run."""

    def __init__(self, home: Path | str) -> None:
        self.home = Path(home)
        self._catalogue = self.home / "catalogue.db"
        self._files = self.home / "runs"

    def runs(self) -> list[Run]:
        """Every run, superseded ones too, oldest first."""
        c = catalogue.runs.c
        rows = self._read(sa.select(c.id, c.created, c.model_id, c.file, c.facts).order_by(c.id))
        return [Run.model_validate(row._asdict() | json.loads(row.facts)) for row in rows]

    def months(self, as_of: int | None = None) -> dict[str, Run]:
        """Each period's latest run, in order of period; with `as_of`, as they stood at that run."""
        latest = {run.period: run for run in self.runs() if as_of is None or run.id <= as_of}
        return dict(sorted(latest.items()))

    def model(self, model_id: int | None = None) -> Model | None:
        """A stored model; by default the current one, which is the newest."""
        c = catalogue.models.c
        wanted = sa.true() if model_id is None else c.id == model_id
        rows = self._read(sa.select(c.model).where(wanted).order_by(c.id.desc()).limit(1))
        return Model.model_validate_json(rows[0].model) if rows else None

    def checks(self, run: Run) -> list[Check]:
        c = catalogue.runs.c
        return _CHECKS.validate_json(self._read(sa.select(c.checks).where(c.id == run.id))[0].checks)

    def customers(self, run: Run, columns: Iterable[str] | None = None) -> pd.DataFrame:
        """Every customer of a run, names unmasked. `Report` is the filtered and masked way in."""
        return read_customers(self._files / run.file, columns, run.period)

    def cells(self, run: Run) -> pd.DataFrame:
        """customers, zczz2 and jjgx, summed for each combination of segment and the filters' columns."""
        return read_cells(self._files / run.file, run.period)

    def earlier_rows(self, before: Run, after: Run) -> np.ndarray:
        """For each customer of `after`, their row in `before`, or -1."""
        return _earlier_rows(*((self._files / run.file, run.period) for run in (before, after)))

    def edits(self, as_of: int | None = None) -> dict[int, Edit]:
        c = catalogue.edits.c
        rows = self._read(sa.select(catalogue.edits).order_by(c.id))
        return {
            r.segment: Edit.model_validate_json(r.edit) for r in rows if as_of is None or r.after_run <= as_of
        }

    def version(self) -> tuple[Any, ...]:
        """A cache key that changes whenever a run or an edit is added."""
        newest_file = sa.select(catalogue.runs.c.file).order_by(catalogue.runs.c.id.desc()).limit(1)
        return tuple(self._read(sa.select(newest_file.scalar_subquery(), sa.func.max(catalogue.edits.c.id))))

    def save_edit(self, segment: int, edit: Edit) -> None:
        newest_run = sa.select(sa.func.max(catalogue.runs.c.id)).scalar_subquery()
        values = {"after_run": newest_run, "segment": segment, "edit": edit.model_dump_json()}
        with self._explained(), catalogue.writer(self._engine).begin() as connection:
            connection.execute(catalogue.edits.insert().values(values))

    def create(self) -> None:
        """Make the folders, for their owner alone: they hold customers' names and money."""
        with self._explained():
            for folder in (self.home, self._files):
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)

    @contextmanager
    def adding(self) -> Iterator[Callable[[Draft], None]]:
        """Yield a function that takes drafts. All are stored when the block ends, or none if it fails."""
        staged: list[tuple[Facts, Model, list[Check], str]] = []

        def add(draft: Draft) -> None:
            path = self._files / f"{draft.facts.period}-{uuid.uuid4().hex[:12]}.parquet"
            with self._explained():
                path.with_suffix(".pending").touch()
                write_customers(draft.customers, path)
            staged.append((draft.facts, draft.model, draft.checks, path.name))

        self.create()
        with self._explained():
            lock = filelock.FileLock(self.home / "run.lock").acquire(timeout=0)  # freed too if we are killed
        with lock:
            stored = {run.file for run in self.runs()}
            self._sweep(stored)
            try:
                yield add
            except BaseException:
                self._sweep(stored)  # without asking the catalogue, which a full disk cannot open
                raise
            try:
                with self._explained(), catalogue.writer(self._engine).begin() as connection:
                    for entry in staged:
                        _insert(connection, *entry)
            finally:
                self._sweep({run.file for run in self.runs()})

    def _sweep(self, stored: set[str]) -> None:
        # Only a file still marked as pending is ever deleted: were an older catalogue restored,
        # the files that it does not name would be the only copy of later runs.
        with self._explained():
            for marker in self._files.glob("*.pending"):
                if (path := marker.with_suffix(".parquet")).name not in stored:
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
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except filelock.Timeout:
            raise UserError(BUSY.format(home=self.home)) from None
        except (OSError, sa.exc.DBAPIError) as error:
            raise UserError(UNUSABLE.format(home=self.home, reason=getattr(error, "orig", error))) from None


@lru_cache(maxsize=12)
def _earlier_rows(before: tuple[Path, str], after: tuple[Path, str]) -> np.ndarray:
    return positions(*(read_customers(path, ["khh"], period)["khh"] for path, period in (after, before)))


def _insert(connection: sa.Connection, facts: Facts, model: Model, checks: list[Check], file: str) -> None:
    models, text = catalogue.models, model.model_dump_json()
    current = connection.execute(sa.select(models).order_by(models.c.id.desc()).limit(1)).first()
    if current and Model.model_validate_json(current.model).model_dump_json() == text:
        model_id = current.id
    else:
        model_id = connection.execute(models.insert().values(model=text)).lastrowid
    connection.execute(
        catalogue.runs.insert().values(
            created=datetime.now().astimezone().isoformat(timespec="seconds"),
            model_id=model_id,
            file=file,
            facts=facts.model_dump_json(),
            checks=_CHECKS.dump_json(checks).decode(),
        )
    )
