"""Arguments that several commands take."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from autograder.course.model import Course

Assignments = Annotated[list[str] | None, typer.Argument(metavar="ASSIGNMENT", help="All, if none is named.")]
Jobs = Annotated[
    int | None, typer.Option(min=1, metavar="N", help="How many to grade at once. One per core.")
]


def course_of(context: typer.Context) -> "Course":
    from autograder.course.model import Course

    course = Course(context.obj)
    if not context.obj and Path("solutions/course.toml").is_file() and not course.root.samefile("."):
        note = f"Note: using the built-in course, in {course.root}. For this folder's, give `cpsy --course .`"
        typer.echo(note, err=True)
    return course


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
