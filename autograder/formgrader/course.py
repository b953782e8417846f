"""Lay out an nbgrader course with our scores in its gradebook, and serve Formgrader on it."""

import json
import re
import secrets
import shutil
import sqlite3
import unicodedata
from contextlib import chdir, closing
from pathlib import Path

from jupyter_server.serverapp import ServerApp
from nbgrader.api import Gradebook
from traitlets.config import Config

from autograder.formgrader.marks import current_marks, database
from autograder.formgrader.notebook import marking_notebook
from autograder.gradebook.book import Book
from autograder.gradebook.final_grade import FinalGrade, final_grades, item_points, mark_key
from autograder.gradebook.records import Mark, Run, Shown, digest
from autograder.report import terminal

COURSE = "cpsy"
CONFIG = f'c = get_config()\nc.CourseDirectory.course_id = "{COURSE}"\nc.Exchange.root = "exchange"\n'
OWNER = """(
    SELECT name || '/' || student_id || '/' FROM submitted_notebook
    JOIN submitted_assignment ON submitted_assignment.id = submitted_notebook.assignment_id
    JOIN assignment ON assignment.id = submitted_assignment.assignment_id WHERE submitted_notebook.id = {}
)"""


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
        for final in final_grades(book, run, marks, []):
            if final.student is final.entry.students[0]:  # a group is marked once
                name = _safe(final.student.id)
                marks.in_formgrader[name] = _add_submission(gradebook, name, final)
                notebook = json.dumps(marking_notebook(final, book.picture))
                for step in ("submitted", "autograded"):
                    (root / step / name / run.assignment).mkdir(parents=True)
                folder = root / "autograded" / name / run.assignment
                (folder / f"{run.assignment}.ipynb").write_text(notebook)
    _fix_ids(database(book))
    book.save(marks)


def _fix_ids(path: Path) -> None:
    """nbgrader draws them at random. The same at every start, they keep a tab that was left open working."""
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.create_function("digest", 1, digest)
        for table in ("grade", "comment"):
            cell = f"(SELECT name FROM base_cell WHERE id = {table}.cell_id)"
            owner = OWNER.format(f"{table}.notebook_id")
            connection.execute(
                f"UPDATE {table} SET id = digest({owner} || {cell}), notebook_id = digest({owner})"
            )
        connection.execute(f"UPDATE submitted_notebook AS own SET id = digest({OWNER.format('own.id')})")


def _safe(student: str) -> str:
    """nbgrader puts an id in paths, patterns and pages as it is."""
    unaccented = unicodedata.normalize("NFKD", student).encode("ascii", "ignore").decode()
    safe = re.sub(r"[^a-z0-9_@.-]|^\.|^$", "_", unaccented.lower())[:100]
    return safe if safe == student else f"{safe}-{digest(student)[:8]}"


def _add_assignment(gradebook: Gradebook, run: Run) -> None:
    name = run.assignment
    gradebook.add_assignment(name)
    gradebook.add_notebook(name, name)
    for item, points in item_points(run.outline).items():
        kind = "code" if item in run.outline.exercises else "markdown"
        gradebook.add_grade_cell(item, name, name, max_score=points, cell_type=kind)
        gradebook.add_solution_cell(item, name, name)


def _add_submission(gradebook: Gradebook, name: str, final: FinalGrade) -> Shown:
    run = final.run
    gradebook.add_student(name)
    notebook = gradebook.add_submission(run.assignment, name).notebooks[0]
    blank = [mark_key(each) for each in run.outline.questions if not final.graded.answer(each).text]
    automatic = dict.fromkeys(blank, 0.0) | final.automatic
    shown = {}
    for item in item_points(run.outline):
        mark = final.marks.get(item, Mark(None))
        shown[item] = Mark(final.marked(item), mark.reason, final.work[item])
    for grade in notebook.grades:
        grade.auto_score, grade.manual_score = automatic.get(grade.name), shown[grade.name].points
        grade.needs_manual_grade = grade.auto_score is None and grade.manual_score is None
    for comment in notebook.comments:
        comment.manual_comment = shown[comment.name].reason or None
    notebook.flagged = bool(final.flags)
    gradebook.db.commit()
    return Shown([student.id for student in final.entry.students], shown, bool(final.flags))


def serve(root: Path, assignment: str, port: int, browser: bool) -> None:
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
        # Jupyter opens the port in its loop's first callback. An address given sooner may be refused.
        server.io_loop.add_callback(
            terminal.say,
            f"Formgrader is at http://127.0.0.1:{server.port}{page}?token={server.identity_provider.token}",
            "A box is saved when you leave it. Press Ctrl-C here when you are done.",
        )
        server.start()
