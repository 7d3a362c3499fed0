"""A run's reconciliation. It names customers of the whole source."""

from dashboards import notes
from dashboards.app import parts, tables
from etl.khxfzl import Check
from etl.report import Report
from segmentation.text import Text


def show(report: Report) -> None:
    parts.paragraph(notes.coverage(report.run))
    if not report.checks:
        parts.notice(Text("这次运行没有可以对账的流水。", "This run has no journals to reconcile."))
    for check in sorted(report.checks, key=lambda check: (check.name != "months", check.status == "ok")):
        with parts.card(check.title, key=check.name):
            parts.notice(check.summary, tone="good" if check.status == "ok" else "attention")
            if check.rows:
                _evidence(check)


def _evidence(check: Check) -> None:
    def cell(value: Text | str | int | float | None) -> tables.Cell:
        if isinstance(value, Text | str):
            return tables.Cell(value)
        if value is None:
            return tables.Cell("", "figure")
        return tables.figure(value, "money" if isinstance(value, float) else "count", exact=True)

    tables.table(check.columns, ([*map(cell, row)] for row in check.rows), look="tall dense")
    if check.row_count > len(check.rows):
        shown, count = len(check.rows), check.row_count
        parts.note(
            Text(f"共 {count:,} 行，这里是前 {shown:,} 行。", f"The first {shown:,} of {count:,} rows.")
        )
