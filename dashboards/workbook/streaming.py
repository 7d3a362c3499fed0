"""The rows of long lists, written as XML a column at a time: openpyxl takes 50 times as long."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from etl.files.cells import byte_view
from etl.files.writing import text_cells

CHUNK_ROWS = 20_000


class Listing(NamedTuple):
    first_row: int
    columns: list[pa.Array]  # of strings or of floats
    style_ids: list[int]
    row_height: float

    def xml(self) -> Iterator[memoryview]:
        table = pa.table(self.columns, names=list(map(str, range(len(self.columns)))))
        for batch in filter(len, table.to_batches(CHUNK_ROWS)):
            cells = map(_cells, batch.columns, self.style_ids)
            yield byte_view(
                _joined(f'<row ht="{self.row_height:g}" customHeight="1">', *cells, "</row>")
            ).data


def widest_values(column: pa.Array) -> list[Any]:
    """The values that need the most room."""
    if len(column) == column.null_count:
        return []
    if pa.types.is_string(column.type):
        lengths = pc.binary_length(column)
        return [column[pc.index(lengths, pc.max(lengths)).as_py()].as_py()]
    return list(pc.min_max(column).as_py().values())


def _cells(column: pa.Array, style: int) -> pa.Array:
    if pa.types.is_string(column.type):
        return text_cells(column.fill_null(""), style)
    return _joined(f'<c s="{style}"><v>', column.cast(pa.string()), "</v></c>").fill_null(f'<c s="{style}"/>')


def _joined(*parts: pa.Array | str) -> pa.Array:
    return pc.binary_join_element_wise(*parts, "")
