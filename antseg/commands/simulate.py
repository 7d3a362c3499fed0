"""The command that writes a simulated branch."""

import typer

app = typer.Typer()
