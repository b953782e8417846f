"""Commands for writing a course and testing its tests."""

from pathlib import Path
from typing import Annotated

import typer

from autograder.commands.common import Assignments, Jobs, cores, course_of

app = typer.Typer()
new = typer.Typer(no_args_is_help=True)
app.add_typer(new, name="new", help="Start a course, an assignment or an exercise that passes the audit.")


@app.command()
def audit(
    context: typer.Context,
    assignments: Assignments = None,
    exercise: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Only this one. Can be repeated.")
    ] = None,
    seeds: Annotated[int, typer.Option(min=1, metavar="N", help="The course's seed and N - 1 others.")] = 5,
    mutate: Annotated[
        bool,
        typer.Option(
            "--mutate",
            help="List changes to a reference that the public cases miss, or that get another mistake's hint.",
        ),
    ] = False,
    jobs: Jobs = None,
) -> None:
    """Test the tests: grade references, stubs, mistakes, alternatives and cheap answers, and look for leaks."""
    from autograder.audit import summary

    chosen = summary.choose(course_of(context).select(assignments), exercise)
    if mutate:
        summary.show_mutation(chosen, jobs or cores())
    elif not summary.show_audit(chosen, seeds, jobs or cores()):
        raise typer.Exit(1)


@app.command()
def results(
    context: typer.Context,
    assignments: Assignments = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the table here.")] = None,
    notebooks: Annotated[Path | None, typer.Option(metavar="DIR", help="Keep the notebooks, as run.")] = None,
) -> None:
    """Run the solved notebooks, and set their results beside the lectures'."""
    from autograder.findings import solved_run, table

    runs = [solved_run.run_solved(each, notebooks) for each in course_of(context).select(assignments)]
    if out:
        out.parent.mkdir(parents=True, exist_ok=True)
        out.write_text(table.markdown(runs), "utf-8")
    else:
        print(table.markdown(runs))
    if failed := [finding.what for run in runs for finding in run.findings if finding.holds is False]:
        print("These do not hold:", *failed, sep="\n  ")
        raise typer.Exit(1)


@app.command("import")
def import_master(
    master: Annotated[
        Path, typer.Argument(metavar="MASTER.ipynb", help="Otter Assign's or nbgrader's, with its solutions.")
    ],
    into: Annotated[Path, typer.Option(metavar="COURSE", help="The course's folder. It is made if need be.")],
    name: Annotated[str, typer.Option(metavar="ASSIGNMENT", help="What to call it.")],
) -> None:
    """Bring in an assignment from Otter or nbgrader, with its files, points and tests."""
    from autograder.audit.leaks import declare_fragments
    from autograder.workflows import importing

    assignment, report = importing.import_master(master, into, name)
    print(*report, *declare_fragments(assignment), f"Wrote {assignment.folder}", sep="\n")


@app.command("list")
def list_exercises(context: typer.Context, assignments: Assignments = None) -> None:
    """Show assignments, exercises and points."""
    for assignment in course_of(context).select(assignments):
        code = {name: assignment.points(name) for name in assignment.exercises}
        questions = assignment.master.questions.values()
        written = {f"{each.name} (question_{each.number})": each.points for each in questions}
        extra = {
            name: points
            for name, points in (code | written).items()
            if name.split()[0] in assignment.settings.extra_credit
        }
        autograded, marked = (sum(part[name] for name in part.keys() - extra) for part in (code, written))
        totals = (
            f"{autograded:g} points autograded, {marked:g} written"
            + f", {sum(extra.values()):g} extra" * bool(extra)
        )
        print(f"{assignment.name}: {assignment.master.title} ({totals})")
        for name, points in (code | written).items():
            print(f"  {name:<44}{points:>5g}{'  extra credit' * (name in extra)}")


@new.command("course")
def new_course(folder: Path) -> None:
    """A course with one assignment of one exercise."""
    from autograder.course import scaffold

    _say_written(scaffold.new_course(folder))


@new.command("assignment")
def new_assignment(context: typer.Context, name: str) -> None:
    """An assignment with one exercise."""
    from autograder.course import scaffold

    _say_written(scaffold.new_assignment(course_of(context), name))


@new.command("exercise")
def new_exercise(context: typer.Context, assignment: str, name: str) -> None:
    """A section at the end of an assignment's master, and its checks file."""
    from autograder.course import scaffold

    _say_written(scaffold.new_exercise(course_of(context).assignment(assignment), name))


def _say_written(paths: list[Path]) -> None:
    for path in dict.fromkeys(paths):
        print(f"Wrote {path.resolve()}")
