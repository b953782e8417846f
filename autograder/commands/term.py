"""`cpsy term`."""

import typer

app = typer.Typer()
