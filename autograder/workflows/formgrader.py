"""`cpsy formgrader`: lay the class out for Formgrader, and serve it."""

import os
import sysconfig
import warnings
from pathlib import Path

from filelock import FileLock, Timeout

from autograder.errors import StaffError
from autograder.formgrader.course import lay_out, serve
from autograder.formgrader.marks import database
from autograder.gradebook.book import Book
from autograder.workflows.downloads import add_figures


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
        with book.editing() as run:
            add_figures(book, run)
            lay_out(book, run)
        serve(database(book).parent, run.assignment, port, browser)
