"""Monthly runs belong to whoever started them, and outlive the page on which they did."""

import threading
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from dashboards.app import database
from dashboards.app.access import activity
from dashboards.app.jobs import DIED, STOPPED, Job
from segmentation.text import Text, UserError

BUSY = Text(
    "已有一次运行正在进行。它结束后即可开始新的运行。", "A run is going on. Another can start when it ends."
)
_PROBLEMS = TypeAdapter(tuple[Text, ...])

_latest: dict[tuple[Path, str], Job] = {}  # of each analyst
_starting = threading.Lock()


@dataclass(frozen=True)
class Failure:
    started: str
    problems: tuple[Text, ...]


def going_on(home: Path) -> Job | None:
    return next((job for (place, _), job in list(_latest.items()) if place == home and job.running), None)


def latest(home: Path, who: str) -> Job | None:
    return _latest.get((home, who))


def start(home: Path, who: str, about: str, call: Callable[..., Any], files: ExitStack) -> Job:
    """`files` is closed when the run ends."""

    def ended(job: Job) -> None:
        if job.problems in ((), (STOPPED,)):
            database.execute(home, "DELETE FROM failed_runs WHERE who = ?", who)
        else:
            _note_failure(home, who, started, job.problems)
        # The problems quote the owner's rows, so the record, which all analysts read, has none of them.
        activity.record(home, who, "run_failed" if job.problems else "run_stored", about)

    started = f"{datetime.now():%Y-%m-%d %H:%M}"
    with _starting:
        if going_on(home):
            raise UserError(BUSY)
        activity.record(home, who, "run", about)
        _note_failure(home, who, started, (DIED,))  # it stands if the server itself is stopped
        job = _latest[home, who] = Job(call, files=files.pop_all(), ended=ended)
    return job


def failure(home: Path, who: str) -> Failure | None:
    """Why this analyst's last run failed, until they dismiss it."""
    if (job := latest(home, who)) and job.running:
        return None
    rows = database.read(home, "SELECT started, problems FROM failed_runs WHERE who = ?", who)
    return Failure(rows[0][0], _PROBLEMS.validate_json(rows[0][1])) if rows else None


def dismiss(home: Path, who: str) -> None:
    if (job := latest(home, who)) and job.running:
        return
    _latest.pop((home, who), None)
    if failure(home, who):
        database.execute(home, "DELETE FROM failed_runs WHERE who = ?", who)


def _note_failure(home: Path, who: str, started: str, problems: tuple[Text, ...]) -> None:
    row = who, started, _PROBLEMS.dump_json(problems).decode()
    database.execute(home, "INSERT OR REPLACE INTO failed_runs VALUES (?, ?, ?)", *row)
