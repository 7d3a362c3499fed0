"""The history's months, read for a run's customers. Files never change, so what is read is kept."""

from dataclasses import dataclass
from datetime import timedelta
from functools import lru_cache
from pathlib import Path

import numpy as np
import pandas as pd

from etl.history import History, HistoryMonth, Totals
from etl.store import Run, Store
from etl.store.run_files import cells_of
from segmentation.describe.profiles import totals
from segmentation.matching import positions

SUMMED = tuple(Totals.model_fields)
EVENTS = {"opened": "khrq", "closed": "xhrq"}


@dataclass(frozen=True)
class Accounts:
    """The rows of a run, as a key under which to keep what is read for them."""

    store: Store
    run: Run

    def __hash__(self) -> int:
        return hash(self._file)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Accounts) and self._file == other._file

    @property
    def _file(self) -> tuple[Path, str]:
        return self.store.home, self.run.file

    def read(self, *columns: str) -> pd.DataFrame:
        return self.store.customers(self.run, columns)

    def cover(self, month: HistoryMonth) -> bool:
        """A run lacks the accounts that closed before its window."""
        window = self.run.window
        is_within = window and window.opening <= month.opening and month.closing <= window.closing
        return bool(self.run.history and is_within)


def within(days: pd.Series, month: HistoryMonth) -> np.ndarray:
    first, end = (np.datetime64(day + timedelta(1)) for day in (month.opening, month.closing))
    return (days.to_numpy() >= first) & (days.to_numpy() < end)


@lru_cache(maxsize=48)
def event_days(accounts: Accounts, event: str) -> pd.Series:
    """The days of one of EVENTS, by row, without those before the window."""
    assert accounts.run.window
    days = accounts.read(EVENTS[event])[EVENTS[event]]
    return days[days > pd.Timestamp(accounts.run.window.opening)]


@lru_cache(maxsize=48)
def knows(accounts: Accounts, event: str) -> bool:
    """A source that dates no such event may lack the column, so its count is unknown rather than 0."""
    return bool(accounts.run.history and accounts.read(EVENTS[event])[EVENTS[event]].notna().any())


@lru_cache(maxsize=100)
def cell_sums(accounts: Accounts, folder: Path, month: HistoryMonth, keys: tuple[str, ...]) -> pd.DataFrame:
    """SUMMED for each combination of `keys`: a few thousand rows that serve every filter."""
    cell, cells = groups(accounts, keys)
    is_own = accounts.run.period == f"{month.closing:%Y-%m}"  # whose rows are wanted again
    rows = (amounts if is_own else _aligned)(accounts, folder, month, SUMMED)
    return cells.assign(**{column: totals(cell, rows[column], len(cells)) for column in SUMMED})


@lru_cache(maxsize=4)
def amounts(accounts: Accounts, folder: Path, month: HistoryMonth, columns: tuple[str, ...]) -> pd.DataFrame:
    """A month's `columns` for each row of the run."""
    return _aligned(accounts, folder, month, columns)


@lru_cache(maxsize=8)
def groups(accounts: Accounts, columns: tuple[str, ...]) -> tuple[np.ndarray, pd.DataFrame]:
    """Each account's row among the combinations of `columns` that occur, and those."""
    cell, cells = cells_of(accounts.read(*columns))
    return cell, cells.astype(str)


def _aligned(accounts: Accounts, folder: Path, month: HistoryMonth, columns: tuple[str, ...]) -> pd.DataFrame:
    key = f"{month.closing:%Y-%m}"
    rows = History(folder, {key: month}).read(key, ("khh", *columns))
    row = positions(accounts.read("khh")["khh"], rows["khh"])
    # The last place is for -1, an account with nothing in that month.
    return pd.DataFrame({column: np.append(rows[column], 0.0)[row] for column in columns}, copy=False)
