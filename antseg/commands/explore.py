"""Commands for any table: cluster and compare."""

import typer

app = typer.Typer()
