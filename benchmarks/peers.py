"""Time Otter or nbgrader on a sample, in one long-lived process per core.

These are the functions behind `otter run` and `nbgrader autograde`. The clock starts once they are
imported, since over a whole class that start-up would hardly count.
"""

import json
import multiprocessing
import os
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import repeat
from pathlib import Path
from typing import Any

import nbconvert.preprocessors  # noqa: F401 (Otter would import it at the first submission)

Scores = dict[str, dict[str, float]]


def with_otter(course: Path, assignment: str) -> Scores:
    from otter.api import grade_submission

    scores = {}
    for path in sorted(course.glob(f"submitted/*/{assignment}/*.ipynb")):
        results = grade_submission(str(path), str(course.parent / f"{assignment}-otter.zip"), quiet=True)
        scores[path.parents[1].name] = {name: results.get_score(name) for name in results.test_files}
    return scores


def with_nbgrader(course: Path, assignment: str) -> Scores:
    from nbgrader.api import Gradebook
    from nbgrader.apps import AutogradeApp

    os.chdir(course)
    app = AutogradeApp()
    app.initialize([assignment, "--log-level=ERROR", "--force"])
    app.start()
    with Gradebook("sqlite:///gradebook.db") as book:
        return {
            submission.student_id: {
                grade.name: grade.score
                for grade in submission.notebooks[0].grades
                if grade.cell_type == "code" and not _is_an_answer(book, grade, assignment)
            }
            for submission in book.assignment_submissions(assignment)
        }


def _is_an_answer(book: Any, grade: Any, assignment: str) -> bool:
    """A cell that is both graded and written by the student is marked by a person."""
    notebook = book.find_notebook(grade.notebook.name, assignment)
    return grade.name in {cell.name for cell in (*notebook.solution_cells, *notebook.task_cells)}


def main(peer: str, assignment: str, folder: Path) -> None:
    grade, module = {"Otter": (with_otter, "otter.api"), "nbgrader": (with_nbgrader, "nbgrader.apps")}[peer]
    __import__(module)
    courses = [path.parent for path in folder.glob("nbgrader-*/submitted")]
    cpu, start = sum(os.times()[:4]), time.monotonic()
    with ProcessPoolExecutor(len(courses), multiprocessing.get_context("fork")) as pool:
        parts = list(pool.map(grade, courses, repeat(assignment)))
    timing = {"wall": time.monotonic() - start, "cpu": sum(os.times()[:4]) - cpu}
    scores = {student: row for part in parts for student, row in part.items()}
    (folder / f"{peer}.json").write_text(json.dumps(timing | {"scores": scores}))


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], Path(sys.argv[3]))
