"""Reading tables as people save them, and writing tables that Excel opens."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from etl.files.atomic import check_output, replacing

if TYPE_CHECKING:
    from etl.files.frames import numeric_columns, parse_numbers, read_table
    from etl.files.writing import write_table

__all__ = ["check_output", "numeric_columns", "parse_numbers", "read_table", "replacing", "write_table"]


def __getattr__(name: str) -> Any:
    """Reading the settings needs `replacing`, and should not wait for pandas."""
    if name not in __all__:
        raise AttributeError(name)
    return getattr(import_module("etl.files.writing" if name == "write_table" else "etl.files.frames"), name)
