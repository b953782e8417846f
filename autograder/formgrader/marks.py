"""Bring Formgrader's marks into the gradebook.

This reads nbgrader's database directly, because it runs before every publication and importing
nbgrader takes seconds. So a mark survives however Formgrader was ended.
"""

import sqlite3
from contextlib import closing
from pathlib import Path

from autograder.errors import StaffError
from autograder.gradebook.book import Book
from autograder.gradebook.history import this_user
from autograder.gradebook.records import Mark, Marks

QUERY = """
    SELECT submitted_assignment.student_id, graded.name, auto_score, manual_score, extra_credit, manual_comment
    FROM grade
    JOIN base_cell AS graded ON graded.id = grade.cell_id
    JOIN submitted_notebook ON submitted_notebook.id = grade.notebook_id
    JOIN submitted_assignment ON submitted_assignment.id = submitted_notebook.assignment_id
    JOIN comment ON comment.notebook_id = grade.notebook_id
    JOIN base_cell AS commented ON commented.id = comment.cell_id AND commented.name = graded.name
"""
FLAGS = """
    SELECT student_id, flagged FROM submitted_notebook
    JOIN submitted_assignment ON submitted_assignment.id = submitted_notebook.assignment_id
"""


def database(book: Book) -> Path:
    return book.out / "formgrader" / "gradebook.db"


def current_marks(book: Book) -> Marks:
    """Only what changed in Formgrader since the last look is taken, so it never undoes a `cpsy mark`."""
    marks = book.marks()
    if not database(book).exists():
        return marks
    try:
        with closing(sqlite3.connect(database(book))) as connection:
            rows, flags = connection.execute(QUERY).fetchall(), connection.execute(FLAGS).fetchall()
    except sqlite3.Error as error:
        raise StaffError(f"The marks in {database(book)} could not be read: {error}.") from None
    for name, item, automatic, manual, extra, comment in rows:
        if not (shown := marks.in_formgrader.get(name)) or item not in shown.marks:
            continue
        points = ((automatic or 0) if manual is None else manual) + extra if extra else manual
        seen = shown.marks[item]
        now = shown.marks[item] = Mark(points, comment or "", seen.work)
        for student in shown.students if now != seen else []:
            own = marks.marks.setdefault(student, {})
            mark = own.get(item, seen)
            own[item] = Mark(
                mark.points if now.points == seen.points else now.points,
                mark.reason if now.reason == seen.reason else now.reason,
                now.work,
                mark.items,
            )
            if own[item] == Mark(None, "", now.work):
                del own[item]
    for name, flagged in flags:
        if (shown := marks.in_formgrader.get(name)) and shown.flagged not in (None, bool(flagged)):
            shown.flagged = bool(flagged)
            for student in shown.students:
                others = {item: flag for item, flag in marks.flags.get(student, {}).items() if item}
                marks.flags[student] = others | ({"": True} if flagged else {})
    book.save(marks, f"{this_user()}, in Formgrader")
    return marks
