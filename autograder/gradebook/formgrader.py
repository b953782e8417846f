"""Lay out an nbgrader course with our scores in its gradebook, and serve Formgrader on it."""

import json
import os
import re
import secrets
import shutil
import sysconfig
import unicodedata
import warnings
from contextlib import ExitStack, chdir
from pathlib import Path

from filelock import FileLock, Timeout
from jupyter_server.serverapp import ServerApp
from nbgrader.api import Gradebook
from traitlets.config import Config

from autograder.errors import StaffError
from autograder.gradebook.book import Book, Mark, Run, Shown, digest
from autograder.gradebook.from_formgrader import current_marks, database
from autograder.gradebook.grading import found_submissions
from autograder.gradebook.marking_notebook import marking_notebook
from autograder.gradebook.publish import standings
from autograder.gradebook.standing import Standing, mark_key
from autograder.intake.people import Submission
from autograder.report import terminal

COURSE = "cpsy"
CONFIG = f'c = get_config()\nc.CourseDirectory.course_id = "{COURSE}"\nc.Exchange.root = "exchange"\n'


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
            lay_out(book, run)
        _serve(database(book).parent, run.assignment, port, browser)


def lay_out(book: Book, run: Run) -> None:
    """Made anew each time, once the marks of the last time are safe."""
    marks, root = current_marks(book), database(book).parent
    marks.in_formgrader = {}
    book.save(marks)
    if root.exists():
        shutil.rmtree(root)
    (root / "source" / run.assignment).mkdir(parents=True)
    (root / "exchange").mkdir()  # unused, but Formgrader complains without one
    (root / "nbgrader_config.py").write_text(CONFIG)
    # A relative address, since a path may hold characters that mean something in one.
    with chdir(root), Gradebook("sqlite:///gradebook.db", COURSE) as gradebook:
        _add_assignment(gradebook, run)
        with ExitStack() as zips:
            files = _files(book, run, zips)
            for standing in standings(book, run, marks, []):
                if standing.student is standing.entry.students[0]:  # a group is marked once
                    name = _safe(standing.student.id)
                    marks.in_formgrader[name] = _add_submission(gradebook, name, standing)
                    notebook = json.dumps(marking_notebook(standing, files.get(standing.student.id)))
                    for step in ("submitted", "autograded"):
                        (root / step / name / run.assignment).mkdir(parents=True)
                    folder = root / "autograded" / name / run.assignment
                    (folder / f"{run.assignment}.ipynb").write_text(notebook)
    book.save(marks)


def _files(book: Book, run: Run, zips: ExitStack) -> dict[str, Submission]:
    try:
        found = zips.enter_context(found_submissions(book, run, run.outline.exercises))
        return {each.students[0].id: each for each in found}
    except StaffError as error:
        terminal.say(f"Figures cannot be shown without the submissions. {error}", style="yellow")
        return {}


def _safe(student: str) -> str:
    """nbgrader puts an id in paths, patterns and pages as it is."""
    unaccented = unicodedata.normalize("NFKD", student).encode("ascii", "ignore").decode()
    safe = re.sub(r"[^a-z0-9_@.-]|^\.|^$", "_", unaccented.lower())[:100]
    return safe if safe == student else f"{safe}-{digest(student)[:8]}"


def _items(run: Run) -> dict[str, float]:
    return {mark_key(each): each.points for each in run.outline.questions} | run.outline.exercises


def _add_assignment(gradebook: Gradebook, run: Run) -> None:
    name = run.assignment
    gradebook.add_assignment(name)
    gradebook.add_notebook(name, name)
    for item, points in _items(run).items():
        kind = "code" if item in run.outline.exercises else "markdown"
        gradebook.add_grade_cell(item, name, name, max_score=points, cell_type=kind)
        gradebook.add_solution_cell(item, name, name)


def _add_submission(gradebook: Gradebook, name: str, standing: Standing) -> Shown:
    run = standing.run
    gradebook.add_student(name)
    notebook = gradebook.add_submission(run.assignment, name).notebooks[0]
    blank = [mark_key(each) for each in run.outline.questions if not standing.graded.answers.get(each.number)]
    automatic = dict.fromkeys(blank, 0.0) | standing.automatic
    shown = {}
    for item in _items(run):
        mark = standing.marks.get(item, Mark(None))
        shown[item] = Mark(mark.points, mark.reason, standing.work[item])
    for grade in notebook.grades:
        grade.auto_score, grade.manual_score = automatic.get(grade.name), shown[grade.name].points
        grade.needs_manual_grade = grade.auto_score is None and grade.manual_score is None
    for comment in notebook.comments:
        comment.manual_comment = shown[comment.name].reason or None
    notebook.flagged = bool(standing.flags)
    gradebook.db.commit()
    return Shown([student.id for student in standing.entry.students], shown)


def _serve(root: Path, assignment: str, port: int, browser: bool) -> None:
    """In this process, so that nothing is left running however it ends."""
    page, token = f"/formgrader/gradebook/{assignment}/{assignment}", secrets.token_hex(24)
    # Formgrader's pages would otherwise set the login cookie for their own path alone.
    login = Config(IdentityProvider={"token": token, "cookie_options": {"path": "/"}})
    with chdir(root):
        server = ServerApp.instance(
            config=login,
            jpserver_extensions={"nbgrader.server_extensions.formgrader": True},
            ip="127.0.0.1",
            port=port,
            root_dir=str(root),
            default_url=page,
            open_browser=browser,
            allow_root=True,
            answer_yes=True,
            log_level="ERROR",
        )
        server.initialize([], find_extensions=False)
        terminal.say(
            f"Formgrader is at http://127.0.0.1:{server.port}{page}?token={server.identity_provider.token}",
            "Marks are saved as you go. Press Ctrl-C here when you are done.",
        )
        server.start()
