"""`cpsy formgrader`: lay the class out for Formgrader, and serve it."""

import os
import sysconfig
import warnings
from contextlib import ExitStack
from pathlib import Path

from filelock import FileLock, Timeout

from autograder.errors import StaffError
from autograder.formgrader.course import lay_out, serve
from autograder.formgrader.marks import database
from autograder.gradebook.book import Book, Run
from autograder.intake.people import Submission
from autograder.report import terminal
from autograder.workflows.grade_class import found_submissions


def open_formgrader(out: Path, port: int, browser: bool) -> None:
    """Returns when the TA stops the server."""
    warnings.filterwarnings("ignore", module="nbgrader")  # about its own use of SQLAlchemy
    # nbgrader runs `alembic` by name, and our environment may not have been activated.
    os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
    book = Book(out.resolve())
    book.finished_run()
    try:
        lock = FileLock(book.folder / "formgrader.lock").acquire(timeout=0)
    except Timeout:
        raise StaffError(f"Formgrader is already open on {out}.") from None
    with lock:
        with book.editing() as run, ExitStack() as zips:
            lay_out(book, run, _files(book, run, zips))
        serve(database(book).parent, run.assignment, port, browser)


def _files(book: Book, run: Run, zips: ExitStack) -> dict[str, Submission]:
    try:
        found = zips.enter_context(found_submissions(book, run, run.outline.exercises))
        return {each.students[0].id: each for each in found}
    except StaffError as error:
        terminal.say(f"Figures cannot be shown without the submissions. {error}", style="yellow")
        return {}
