"""Every figure about a stored month, filtered and masked once for all who show it."""

from etl.report.report import Filters, Report

__all__ = ["Filters", "Report"]
