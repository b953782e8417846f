"""`cpsy quiz`."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from autograder.commands.common import cores, course_of
from autograder.errors import StaffError

app = typer.Typer()


@app.command()
def quiz(
    context: typer.Context,
    graded: Annotated[Path, typer.Argument(metavar="DIR", help="The --out folder of a `cpsy grade`.")],
    out: Annotated[Path, typer.Option("--out", metavar="OUT", help="Where quiz.html and key.html go.")],
    seed: Annotated[
        int | None,
        typer.Option(metavar="N", help="Another seed gives other pages. The course's, if not given."),
    ] = None,
    jobs: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="How many pages to make at once. One per core.")
    ] = None,
) -> None:
    """Write a paper quiz for each student on their own code, and a key. For use after the deadline."""
    from autograder.gradebook.book import Book
    from autograder.quiz.run import write_quiz
    from autograder.workflows.graded_work import graded_work

    book, course = Book(graded), course_of(context)
    name = book.finished_run().assignment
    if name not in course.assignments:
        raise StaffError(
            f"{graded} holds the grades of {name}, which the course in {course.root} does not have. "
            "Name the course that it was graded with: `cpsy --course COURSE quiz ...`."
        )
    assignment = course.assignment(name)
    seed = assignment.settings.seed if seed is None else seed
    write_quiz(assignment, book, partial(graded_work, book), out, seed, jobs or cores())
