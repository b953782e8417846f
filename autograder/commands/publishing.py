"""Commands that make what is handed out."""

from pathlib import Path
from typing import Annotated

import typer

from autograder.commands.common import Assignments, course_of

app = typer.Typer()


@app.command()
def release(
    context: typer.Context,
    assignments: Assignments = None,
    check: Annotated[
        bool, typer.Option("--check", help="Write nothing, and fail if assignments/ is stale.")
    ] = False,
) -> None:
    """Write the starter notebooks and their public checks to assignments/."""
    from autograder.release import student

    problems = []
    for assignment in course_of(context).select(assignments):
        if check:
            problems += student.stale(assignment)
        else:
            student.release(assignment)
            print(f"Released {assignment.released}")
    if problems:
        print(*problems, "Run `cpsy release` and commit the result.", sep="\n")
        raise typer.Exit(1)
    if check:
        print("assignments/ is up to date.")


@app.command()
def bundle(
    context: typer.Context,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where the zips go.")],
    assignments: Assignments = None,
    verify: Annotated[
        bool,
        typer.Option("--verify", help="Grade the reference and the starter through each Gradescope zip."),
    ] = False,
    otter: Annotated[bool, typer.Option("--otter", help="Also write a stock Otter autograder zip.")] = False,
    nbgrader: Annotated[
        bool, typer.Option("--nbgrader", help="Also write an nbgrader source course, in DIR/nbgrader.")
    ] = False,
    solutions: Annotated[
        bool, typer.Option("--solutions", help="Also write the solved notebook, run, without the rubrics.")
    ] = False,
) -> None:
    """Write each assignment's student zip and Gradescope zip."""
    from autograder.audit.leaks import refuse_leaks
    from autograder.workflows import bundle as bundles

    for assignment in course_of(context).select(assignments):
        refuse_leaks(assignment)
        gradescope, student = bundles.write_bundles(assignment, out)
        print(f"Wrote {student} (for students) and {gradescope} (holds the answers)", flush=True)
        for outcome in bundles.verify(assignment, gradescope) if verify else []:
            print(outcome, flush=True)
        if solutions:
            from autograder.findings.solved_run import write_solutions

            print(f"Wrote {write_solutions(assignment, out)} (for students, after the deadline)", flush=True)
        if otter:
            from autograder.exports.for_otter import write_otter_zip

            print(f"Wrote {write_otter_zip(assignment, out)} (holds the hidden cases)", flush=True)
        if nbgrader:
            from autograder.exports.for_nbgrader import write_nbgrader_course

            source = write_nbgrader_course(assignment, out / "nbgrader")
            print(f"Wrote {source} (holds the answers)", flush=True)
