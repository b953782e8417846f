"""`cpsy quiz`."""

import typer

app = typer.Typer()
