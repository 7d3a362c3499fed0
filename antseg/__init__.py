"""Customer segments for a brokerage: the command line, and the same work from Python (see `api`)."""

from antseg.api import khxfzl, own_list, report, run, score, split, withdraw, write_workbook
from segmentation.text import UserError

__all__ = ["UserError", "khxfzl", "own_list", "report", "run", "score", "split", "withdraw", "write_workbook"]
