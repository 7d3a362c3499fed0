"""Commands that read a source: init and etl."""

import typer

app = typer.Typer()
