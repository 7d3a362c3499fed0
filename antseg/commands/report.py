"""The command that writes the workbook."""

from pathlib import Path
from typing import Annotated

import typer

from antseg import api, console
from antseg.commands.options import DEFAULT_HOME, Home, Lang, Period

app = typer.Typer()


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
    console.speak(lang)
    month = api.report(home, period, run=run, branch=branch or (), manager=manager or ())
    api.write_workbook(month, out, console.language(), customers=customers, names=names)
    console.say(console.WROTE.format(path=out))
