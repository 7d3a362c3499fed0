"""Customer segments for a brokerage: the command line, and the same work from Python (see `api`)."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from antseg.api import UserError, khxfzl, report, run, score, write_workbook

__all__ = ["UserError", "khxfzl", "report", "run", "score", "write_workbook"]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that `antseg --help` does not wait for pandas.
    if name not in __all__:
        raise AttributeError(f"module 'antseg' has no attribute '{name}'")
    from antseg import api

    return getattr(api, name)
