"""Every figure about a stored month, filtered and masked once for all who show it."""

from etl.report.filters import Filters, Rights
from etl.report.report import Report

__all__ = ["Filters", "Report", "Rights"]
