"""From the counter system's tables, wherever they are kept, to a reconciled khxfzl."""

from etl.ledger.opening import Source, open_source

__all__ = ["Source", "open_source"]
