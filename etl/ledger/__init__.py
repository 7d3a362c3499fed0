"""From the counter system's tables, wherever they are kept, to a reconciled khxfzl."""

from typing import TYPE_CHECKING, Any

from etl.ledger.opening import Source, check_apart, open_source

if TYPE_CHECKING:
    from etl.ledger.setup.inspection import Findings, inspect_source

__all__ = ["Findings", "Source", "check_apart", "inspect_source", "open_source"]


def __getattr__(name: str) -> Any:
    """A ready khxfzl file should not wait for DuckDB to be imported."""
    if name not in __all__:
        raise AttributeError(name)
    from etl.ledger.setup import inspection

    return getattr(inspection, name)
