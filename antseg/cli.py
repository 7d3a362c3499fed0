"""The `antseg` command."""

import sys

import typer

from antseg import console
from antseg.commands import explore, simulate, sources
from segmentation.text import UserError

app = typer.Typer(
    help="Customer segments for a brokerage, from the counter system's tables.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # its tracebacks can show local values, passwords among them
)
for commands in (sources, explore, simulate):
    app.add_typer(commands.app)


def main() -> None:
    try:
        app()
    except UserError as error:
        console.err.print(error.message(console.language()), style="red", soft_wrap=True)
        sys.exit(1)
