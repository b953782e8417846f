"""Commands for a TA: grade a class, mark it, and settle lateness."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from autograder.commands.common import Jobs, cores, course_of
from autograder.errors import StaffError

app = typer.Typer()
MAX_TIMEOUT = 86_400
DEMO = Path("demo-output")

Graded = Annotated[Path, typer.Argument(metavar="DIR", help="The --out folder of `cpsy grade`.")]
Who = Annotated[str, typer.Argument(help="As in grades.csv, or by name, ID or email.")]


class Layout(StrEnum):
    STUDENT = "student"
    CLASS = "class"
    CANVAS = "canvas"
    MOODLE = "moodle"
    BLACKBOARD = "blackboard"
    BRIGHTSPACE = "brightspace"
    GITHUB = "github"


@app.command()
def demo(
    context: typer.Context,
    out: Annotated[Path, typer.Option(metavar="DIR", help="For the sample class and its grades.")] = DEMO,
) -> None:
    """Generate a small sample class and grade it. Needs no download."""
    with interruptible("Run it again to start over."):
        from autograder.workflows.demo import run_demo

        overview = run_demo(course_of(context), out, cores())
    if not overview.complete:
        raise typer.Exit(1)


@app.command()
def grade(
    context: typer.Context,
    assignment: str,
    paths: Annotated[
        list[Path],
        typer.Argument(metavar="PATH", help="Notebooks, folders, or the download from an LMS or Gradescope."),
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="For the grades, the report and the feedback.")],
    jobs: Jobs = None,
    timeout: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="Replaces each exercise's time limit.")
    ] = None,
    roster: Annotated[
        list[Path] | None, typer.Option(metavar="CSV", help="The LMS's list of students. Can be repeated.")
    ] = None,
    extensions: Annotated[
        Path | None, typer.Option(metavar="CSV", help="Columns: student, and due or days.")
    ] = None,
    canvas_column: Annotated[
        str,
        typer.Option(
            "--column", "--canvas-column", metavar="TITLE", help="The assignment's title in the LMS."
        ),
    ] = "",
    layout: Annotated[
        Layout | None, typer.Option("--as", help="What each PATH is. Told by its content if not given.")
    ] = None,
    add: Annotated[bool, typer.Option("--add", help="Add these submissions to those in DIR.")] = False,
    fresh: Annotated[bool, typer.Option("--fresh", help="Ignore stored results. Manual marks stay.")] = False,
) -> None:
    """Grade submissions. Run it again to resume or to regrade: unchanged work is not graded twice."""
    if timeout is not None and not 0 < timeout <= MAX_TIMEOUT:
        raise typer.BadParameter(f"must be above 0 and at most {MAX_TIMEOUT}.", param_hint="--timeout")
    with interruptible("Finished results are saved. Run the same command to go on."):
        from autograder.workflows.grade_class import Options, grade_class

        options = Options(
            jobs or cores(), timeout, str(layout or ""), add, fresh, roster or [], extensions, canvas_column
        )
        overview = grade_class(course_of(context).assignment(assignment), paths, out, options)
    if not overview.complete:
        raise typer.Exit(1)


@app.command()
def review(
    out: Graded,
    port: Annotated[
        int | None, typer.Option(min=0, max=65535, help="8765 or the next free one. 0 picks any.")
    ] = None,
    browser: Annotated[bool, typer.Option(help="Open the page.")] = True,
    host: Annotated[str, typer.Option(metavar="ADDRESS", help="To listen on.")] = "127.0.0.1",
) -> None:
    """Mark written answers and flagged code in your browser."""
    with interruptible(f"The marks are saved. Run `cpsy report {out}` to bring the grades up to date."):
        from autograder.review.server import serve

        serve(out, host, port, browser)
    report(out)


@app.command()
def merge(
    out: Graded,
    copies: Annotated[list[Path], typer.Argument(metavar="COPY", help="Other TAs' copies of that folder.")],
) -> None:
    """Take in the marks from copies of a folder, and list where they disagree."""
    from autograder.workflows.merge import merge

    merge(out, copies)


@app.command()
def formgrader(
    out: Graded,
    port: Annotated[int, typer.Option(min=0, max=65535, help="Or the next free one.")] = 8888,
    browser: Annotated[bool, typer.Option(help="Open the page.")] = True,
) -> None:
    """Mark in nbgrader's Formgrader, in place of `cpsy review`."""
    with interruptible(f"The marks are saved. Run `cpsy report {out}` to bring the grades up to date."):
        from autograder.workflows.formgrader import open_formgrader

        open_formgrader(out, port, browser)
    report(out)


@app.command(context_settings={"ignore_unknown_options": True})  # so that -1 is a number
def mark(
    out: Graded,
    student: Who,
    item: Annotated[str, typer.Argument(help="An exercise, question_N, or adjustment.")],
    points: Annotated[float | None, typer.Argument()] = None,
    reason: Annotated[
        str | None,
        typer.Option(metavar="TEXT", help="Shown to the student. The earlier one stays if not given."),
    ] = None,
    alone: Annotated[bool, typer.Option("--alone", help="Not for the rest of their group.")] = False,
    clear: Annotated[bool, typer.Option("--clear", help="Remove the mark.")] = False,
) -> None:
    """Mark a written answer, override an exercise's score, or adjust a total."""
    if clear == (points is not None):
        raise StaffError("Give either the points or --clear.")
    from autograder.workflows.decisions import set_mark

    set_mark(out, student, item, points, reason, alone)


@app.command()
def extend(
    out: Graded,
    student: Who,
    due: Annotated[str, typer.Option(metavar="DATE", help="Their own due date, as 2026-10-20 23:59.")] = "",
    days: Annotated[str, typer.Option(metavar="N", help="Days after the assignment's due date.")] = "",
    submitted: Annotated[
        str, typer.Option(metavar="TIME", help="When they handed in, which Canvas's zip omits.")
    ] = "",
    waive: Annotated[bool, typer.Option("--waive", help="No late penalty.")] = False,
    reason: Annotated[str, typer.Option(metavar="TEXT", help="Kept for staff.")] = "",
    clear: Annotated[bool, typer.Option("--clear", help="Undo all that this command set for them.")] = False,
) -> None:
    """Give a student an extension, or settle how late they were."""
    if clear == bool(due or days or submitted or waive):
        raise StaffError("Give --due, --days, --submitted or --waive, or else --clear alone.")
    from autograder.workflows.decisions import clear_dates, set_dates

    if clear:
        clear_dates(out, student)
    else:
        set_dates(out, student, due, days, submitted, waive, reason)


@app.command()
def report(
    out: Graded,
    unmarked_as_zero: Annotated[
        bool,
        typer.Option("--unmarked-as-zero", help="Put students with unmarked answers in the LMS's file too."),
    ] = False,
) -> None:
    """Write the grades and pages again, with the latest marks. Grades nothing."""
    from autograder.workflows.decisions import refresh

    if not refresh(out, unmarked_as_zero):
        raise typer.Exit(1)


@contextmanager
def interruptible(advice: str) -> Iterator[None]:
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
