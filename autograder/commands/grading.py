"""Commands for a TA: grade a class, mark it, and settle lateness."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from autograder.commands.common import Jobs, cores, course_of

app = typer.Typer()
MAX_TIMEOUT = 86_400


class Layout(StrEnum):
    STUDENT = "student"
    CLASS = "class"
    CANVAS = "canvas"


@app.command()
def grade(
    context: typer.Context,
    assignment: str,
    paths: Annotated[
        list[Path],
        typer.Argument(metavar="PATH...", help="Notebooks, folders, or a zip from Canvas or Gradescope."),
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="For the grades, the report and the feedback.")],
    jobs: Jobs = None,
    timeout: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="Replaces each exercise's time limit.")
    ] = None,
    roster: Annotated[
        list[Path] | None, typer.Option(metavar="CSV", help="From Canvas or Gradescope. Can be repeated.")
    ] = None,
    extensions: Annotated[
        Path | None, typer.Option(metavar="CSV", help="Columns: student, and due or days.")
    ] = None,
    canvas_column: Annotated[
        str, typer.Option(metavar="TITLE", help="The assignment's title in Canvas.")
    ] = "",
    layout: Annotated[
        Layout | None, typer.Option("--as", help="What each PATH is. Told by its content if not given.")
    ] = None,
    add: Annotated[
        bool, typer.Option("--add", help="Add these submissions to those already in DIR.")
    ] = False,
    fresh: Annotated[bool, typer.Option("--fresh", help="Ignore stored results. Manual marks stay.")] = False,
) -> None:
    """Grade submissions. Run it again to resume or to regrade: unchanged work is not graded twice."""
    if timeout is not None and not 0 < timeout <= MAX_TIMEOUT:
        raise typer.BadParameter(f"must be above 0 and at most {MAX_TIMEOUT}.", param_hint="--timeout")
    with _interruptible("Finished results are saved. Run the same command to go on."):
        from autograder.gradebook.grading import Options, grade_class

        options = Options(
            jobs or cores(), timeout, str(layout or ""), add, fresh, roster or [], extensions, canvas_column
        )
        overview = grade_class(course_of(context).assignment(assignment), paths, out, options)
    if not overview.complete:
        raise typer.Exit(1)


@contextmanager
def _interruptible(advice: str) -> Iterator[None]:
    """Ctrl-C, SIGTERM and a closed terminal all unwind the command, and a second one cannot cut that short."""
    signals = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]
    signals = [each for each in signals if signal.getsignal(each) != signal.SIG_IGN]  # as under nohup

    def stop(number: int, _: object) -> None:
        for each in signals:
            signal.signal(each, lambda *_: None)
        raise KeyboardInterrupt(number)

    handlers = {each: signal.signal(each, stop) for each in signals}
    try:
        yield
    except KeyboardInterrupt as interrupt:
        typer.echo(f"Interrupted. {advice}", err=True)
        raise typer.Exit(128 + interrupt.args[0]) from None
    finally:
        for each, handler in handlers.items():
            signal.signal(each, handler)
