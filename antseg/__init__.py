"""Customer segments for a brokerage: the command line, and the same work from Python (see `api`)."""

from antseg.api import khxfzl, report, run, score, withdraw, write_workbook
from segmentation.text import UserError

__all__ = ["UserError", "khxfzl", "report", "run", "score", "withdraw", "write_workbook"]
