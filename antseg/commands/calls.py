"""The command that stores the calls that were made."""

from pathlib import Path
from typing import Annotated

import typer

from antseg import api, console
from antseg.commands.options import DEFAULT_HOME, Home, Lang

app = typer.Typer()


@app.command()
def contacts(
    sheets: Annotated[list[Path], typer.Argument(help="Filled-in call sheets, or a folder or zip of them.")],
    home: Home = DEFAULT_HOME,
    period: Annotated[
        str | None,
        typer.Option(metavar="YYYY-MM", help="For sheets that name no month. Default: the latest."),
    ] = None,
    lang: Lang = None,
) -> None:
    """Store the calls written on filled-in call sheets: all of them, or none if a row is wrong.

    Example: antseg contacts returned-sheets
    """
    from etl.report.call_sheets import import_calls, imported

    console.speak(lang)
    console.say(imported(*import_calls(api.report(home, period), sheets)))
