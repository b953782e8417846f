"""Commands for a whole term."""

from pathlib import Path
from typing import Annotated

import typer

from autograder.commands.common import course_of
from autograder.commands.grading import Graded, Who

app = typer.Typer()


@app.command()
def term(
    context: typer.Context,
    folders: Annotated[
        list[Path], typer.Argument(metavar="DIR", help="The --out folder of each assignment's `cpsy grade`.")
    ],
    out: Annotated[
        Path, typer.Option("--out", metavar="OUT", help="For the totals, the page and the upload.")
    ],
    roster: Annotated[
        list[Path] | None,
        typer.Option(metavar="CSV", help="Today's export from the LMS. The last assignment's if not given."),
    ] = None,
    same: Annotated[
        list[str] | None,
        typer.Option(metavar="OLD=NEW", help="Two names of one student whom no ID links. Can be repeated."),
    ] = None,
    column: Annotated[str, typer.Option(metavar="TITLE", help="Of the total, in the LMS.")] = "Term total",
    missing_as_zero: Annotated[
        bool, typer.Option("--missing-as-zero", help="Put students with missing work in the upload too.")
    ] = False,
    unmarked_as_zero: Annotated[
        bool, typer.Option("--unmarked-as-zero", help="Put students with unmarked answers in the upload too.")
    ] = False,
    behind: Annotated[
        float,
        typer.Option(min=0, max=100, metavar="PERCENT", help="Under this, a student is falling behind."),
    ] = 60,
) -> None:
    """Total the assignments, with the weights, dropped scores and slip days in course.toml. Grades nothing."""
    pairs = [(old.strip(), new.strip()) for old, _, new in (each.partition("=") for each in same or [])]
    if not all(map(all, pairs)):
        raise typer.BadParameter("give two names, as in ada_roe=ada_poe.", param_hint="--same")
    from autograder.workflows.term import Options, total_term

    options = Options(roster or [], pairs, column, missing_as_zero, unmarked_as_zero, behind)
    if any(each.has_fault for each in total_term(course_of(context), folders, out, options).grades):
        raise typer.Exit(1)


@app.command()
def excuse(
    out: Graded,
    student: Who,
    reason: Annotated[str, typer.Option(metavar="TEXT", help="Kept for staff.")] = "",
    clear: Annotated[bool, typer.Option("--clear", help="Undo this command for them.")] = False,
) -> None:
    """Leave an assignment out of one student's term, whether or not they handed it in."""
    from autograder.workflows.decisions import set_excusal

    set_excusal(out, student, None if clear else reason)
