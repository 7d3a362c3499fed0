"""A run's Parquet file: one row for each customer, sorted by khh, never changed once written."""

import os
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache, partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from etl.khxfzl import FILTER_COLUMNS
from segmentation.describe.profiles import totals
from segmentation.text import Text, UserError

DAMAGED = Text(
    "运行文件 {path} 丢失或已损坏。请从备份恢复该文件，或重新运行 {period}；其他运行不受影响。",
    "The run file {path} is missing or damaged. Restore it from a backup, or run {period} again; "
    "other runs are unaffected.",
)


def write_customers(customers: pd.DataFrame, path: Path) -> None:
    table = pa.Table.from_pandas(
        customers.astype(dict.fromkeys(FILTER_COLUMNS, "category")), preserve_index=False
    )
    with path.open("wb") as file:
        pq.write_table(
            table.replace_schema_metadata(),  # pandas's own notes would tie the file to its version
            file,
            use_dictionary=list(customers.select_dtypes("category").columns.union(FILTER_COLUMNS)),
            compression="lz4",
            write_statistics=False,
            write_page_checksum=True,
        )
        file.flush()
        os.fsync(file.fileno())  # on disk before the catalogue names it


def read_customers(path: Path, columns: Iterable[str] | None, period: str) -> pd.DataFrame:
    try:
        changed = path.stat().st_mtime_ns
        names = pq.read_schema(path).names if columns is None else list(columns)
        with ThreadPoolExecutor(4) as readers:  # worth its start only for many columns
            read = (readers.map if len(names) > 4 else map)(partial(_column, path, changed), names)
            return pd.DataFrame(dict(zip(names, read, strict=True)), copy=False)
    except OSError, pa.ArrowException, KeyError:
        raise UserError(DAMAGED.format(path=path, period=period)) from None


# A few thousand rows stand in for a million, so a filtered trend need not read twelve months again.
@lru_cache(maxsize=240)
def read_cells(path: Path, period: str, columns: tuple[str, ...], amounts: tuple[str, ...]) -> pd.DataFrame:
    customers = read_customers(path, [*columns, "segment", *amounts], period)
    cell, cells = cells_of(customers[[*columns, "segment"]])
    sums = {column: totals(cell, customers[column], len(cells)) for column in amounts}
    return cells.assign(customers=np.bincount(cell, minlength=len(cells)), **sums)


def cells_of(keys: pd.DataFrame) -> tuple[np.ndarray, pd.DataFrame]:
    """Each row's place among the combinations of its columns that occur, and those, in order."""
    cell = np.zeros(len(keys), np.int64)
    for _, column in keys.items():
        codes = column.array.codes if column.dtype == "category" else column.to_numpy()
        cell = cell * (int(codes.max(initial=0)) + 1) + codes
        if cell.max(initial=0) > 2**40:  # one more column might overflow
            cell = pd.factorize(cell, sort=True)[0]
    cell, distinct = pd.factorize(cell, sort=True)
    first = np.empty(len(distinct), np.intp)
    first[cell] = np.arange(len(cell))
    return cell, keys.take(first).reset_index(drop=True)


# The dashboard asks for the same few columns again at every change of a filter.
@lru_cache(maxsize=200)
def _column(path: Path, changed: int, name: str) -> pd.Series:
    with pq.ParquetFile(path, page_checksum_verification=True) as file:
        return file.read([name]).column(name).to_pandas()
