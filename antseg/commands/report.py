"""The command that writes the workbook."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from antseg import console
from antseg.commands.options import DEFAULT_HOME, Home, Lang, Period
from segmentation.text import Text, UserError, joined, same

if TYPE_CHECKING:
    from etl.report import Report

app = typer.Typer()

SUGGESTIONS = 10
NOT_FOUND = Text(
    "{column}“{value}”在本月没有客户。可选的有：{choices}。",
    "{column} '{value}' has no customers in this month. Choose from: {choices}.",
)


@app.command()
def report(
    out: Annotated[Path, typer.Option(help="The .xlsx file to write.")],
    home: Home = DEFAULT_HOME,
    period: Period = None,
    lang: Lang = None,
    run: Annotated[
        int | None, typer.Option(metavar="ID", help="A past run, as it stood; see `antseg runs`.")
    ] = None,
    branch: Annotated[list[str] | None, typer.Option(help="Only this branch. May be repeated.")] = None,
    manager: Annotated[
        list[str] | None, typer.Option(help="Only this account manager. May be repeated.")
    ] = None,
    customers: Annotated[
        bool, typer.Option("--customers", help="List every customer and every call.")
    ] = False,
    names: Annotated[bool, typer.Option("--names", help="Show customers' names unmasked.")] = False,
) -> None:
    """Write a month's Excel workbook: summary, segments, strategies, movement and call lists.

    Example: antseg report --period 2025-12 --lang zh --out report.xlsx
    """
    from etl.files import check_output

    console.speak(lang)
    check_output(out, endings=[".xlsx"])

    from dashboards.workbook import write_workbook
    from etl.report import Filters, Report
    from etl.store import Store

    filters = Filters(branch=tuple(branch or ()), manager=tuple(manager or ()))
    month = Report(Store(home), period, run=run, filters=filters)
    _refuse_unknown(month)
    write_workbook(month, out, console.language(), customers, names)
    console.say(Text(f"已写入 {out}。", f"Wrote {out}."))


def _refuse_unknown(month: "Report") -> None:
    """A misspelt branch or manager would otherwise give a report that silently lacks their customers."""
    from dataclasses import replace
    from difflib import get_close_matches

    from dashboards.wording import CUSTOMER_COLUMNS
    from etl.report import Filters, Report

    # Managers are looked for within the branches that were asked for.
    wider = {"yyb": Filters(), "khjl": replace(month.filters, manager=())}
    for column, values in month.filters.active.items():
        known = Report(month.store, run=month.run.id, filters=wider[column]).choices(column)
        for value in values:
            if value not in known:
                nearest = get_close_matches(value, filter(None, known), SUGGESTIONS, cutoff=0) or ["-"]
                choices = joined(map(same, nearest)) + same(" ..." if len(known) > SUGGESTIONS else "")
                raise UserError(
                    NOT_FOUND.format(column=CUSTOMER_COLUMNS[column].title, value=value, choices=choices)
                )
