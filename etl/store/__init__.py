"""Stored runs: a SQLite catalogue, and one immutable Parquet file of customers for each run."""

from etl.store.records import Draft, Edit, Run
from etl.store.store import Store

__all__ = ["Draft", "Edit", "Run", "Store"]
