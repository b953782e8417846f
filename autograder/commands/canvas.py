"""`cpsy canvas pull` and `cpsy canvas push`."""

import typer

app = typer.Typer()
