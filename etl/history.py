"""A row for each customer and month, in yuan: what the month's own figures and the forecast are made from."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import BaseModel

from etl.book import file_checksum
from segmentation.text import Text, UserError

if TYPE_CHECKING:
    import pandas as pd

MOST_MONTHS = 25  # this year, last year, and the snapshot before them
DAMAGED = Text(
    "{month} 的文件 {path} 丢失或已损坏。请从备份恢复该文件，或重新运行这个月。",
    "The file for {month}, {path}, is missing or damaged. Restore it from a backup, or run the month again.",
)


class Totals(BaseModel, frozen=True):
    """A month's flows for the whole book, kept so that a report need not read a year of files."""

    commission: float
    turnover: float
    trades: float
    deposits: float
    withdrawals: float
    moved: float
    other_revenue: float


class HistoryMonth(BaseModel, frozen=True):
    """The days after `opening` up to `closing`, which is the month's last snapshot or else its last day."""

    opening: date
    closing: date
    has_assets: bool
    has_flows: bool  # False for the first month, which gives only its snapshot
    has_turnover: bool
    trading_days: int
    totals: Totals
    file: str
    checksum: int | None


@dataclass(frozen=True)
class History:
    """Oldest first, without gaps, up to a run's own month. The files never change."""

    folder: Path
    months: dict[str, HistoryMonth]
    _verified: set[Path] = field(default_factory=set, init=False, compare=False)

    def read(self, month: str, columns: Iterable[str] | None = None) -> pd.DataFrame:
        """Sorted by khh. sql/marts/customer_month.sql says what the columns are."""
        import pyarrow.parquet

        path = self.folder / self.months[month].file
        try:
            if path in self._verified or file_checksum(path) == self.months[month].checksum:
                self._verified.add(path)
                with pyarrow.parquet.ParquetFile(path, pre_buffer=False) as file:
                    rows = file.read(None if columns is None else list(columns), use_threads=False)
                return rows.to_pandas(date_as_object=False, split_blocks=True, use_threads=False)
        except OSError:
            pass
        raise UserError(DAMAGED.format(month=month, path=path))
