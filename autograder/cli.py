"""The `cpsy` command."""

import atexit
import gc
import os
import sys
import warnings
from pathlib import Path
from typing import Annotated

import typer

from autograder.commands import authoring, canvas, grading, publishing, quiz, term
from autograder.errors import StaffError, not_installed

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)

CourseFolder = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="The folder that holds solutions/. The built-in course if not given."),
]


@app.callback()
def choose_course(context: typer.Context, course: CourseFolder = None) -> None:
    """Release, grade and audit a course's assignments."""
    context.obj = course


for commands in (grading.app, term.app, quiz.app, publishing.app, authoring.app):
    app.add_typer(commands)
app.add_typer(canvas.app, name="canvas")


def main() -> None:
    # The judge only compares small arrays, and the cores are for the workers.
    for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ.setdefault(variable, "1")
    gc.set_threshold(50_000)  # imports and parsing make many objects, and little garbage
    atexit.register(gc.freeze)  # a last collection would only delay the exit
    sys.setswitchinterval(0.0005)  # a worker stands idle while its thread waits for another to compare values
    warnings.simplefilter("ignore", SyntaxWarning)  # from compiling students' files
    # An optional check of web addresses, which nbformat's jsonschema would take over a second to import.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    try:
        app()
    except StaffError as error:
        sys.exit(f"Error: {error}")
    except ModuleNotFoundError as error:
        sys.exit(f"Error: {not_installed(error.name or str(error))}")
    except OSError as error:
        sys.exit(f"Error: {error.filename}: {error.strerror}." if error.filename else f"Error: {error}")


if __name__ == "__main__":
    main()
