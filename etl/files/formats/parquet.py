"""Parquet, whose columns have types of their own."""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.parquet

from etl.files.folder import InputFile
from etl.files.problems import Problems
from etl.files.sheet import BATCH_ROWS, Batch, Sheet, column_of


def open_parquet(file: InputFile) -> list[Sheet]:
    def opened() -> pyarrow.parquet.ParquetFile:
        # It is read from its end, which an archive cannot jump to.
        source = pa.BufferReader(file.whole()) if file.is_packed else file.path
        return pyarrow.parquet.ParquetFile(source, pre_buffer=False)

    with opened() as parquet:
        headers = parquet.schema_arrow.names

    def read(positions: Sequence[int], _: Problems) -> Iterator[Batch]:
        row, names = 1, [headers[position] for position in positions]
        with opened() as parquet:
            for batch in parquet.iter_batches(BATCH_ROWS, columns=names):
                yield Batch(np.arange(row, row + len(batch)), [_scalar(batch[name]) for name in names])
                row += len(batch)

    return [Sheet(file.name, headers, read)] if headers and len(set(headers)) == len(headers) else []


def _scalar(column: pa.Array) -> pa.Array:
    if pa.types.is_nested(column.type):
        return column_of(column.to_pylist())
    return column if pa.types.is_primitive(column.type) else column.cast(pa.string())
