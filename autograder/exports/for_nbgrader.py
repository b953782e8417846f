"""An nbgrader source course: the starter with its solutions, and a test cell below each exercise."""

import hashlib
from pathlib import Path

from nbformat import NotebookNode, from_dict
from nbformat.v4 import new_code_cell

from autograder.course.blanks import BEGIN, CODE_STUB, END, STARTER
from autograder.course.handout import handout
from autograder.course.keys import answer_key
from autograder.course.model import Assignment
from autograder.exports.in_kernel import MODULE
from autograder.exports.support import beside_notebook, case_files, write_files
from autograder.grade.key import AnswerKey
from autograder.release.starter import GRADE_IDS, starter, to_bytes
from cpsy_check.cases import Asked
from cpsy_check.reading.labels import PLACEHOLDER

CONFIG = f"""\
c = get_config()

# Notebooks begun from a cpsy starter have no test cells. Without this they would score nothing.
c.OverwriteCells.add_missing_cells = True

# Seconds per cell. One test cell runs all the cases of an exercise.
c.Execute.timeout = 120

# The same blanks as in cpsy's starters.
c.ClearSolutions.code_stub = {{"python": {CODE_STUB!r}}}
c.ClearSolutions.text_stub = {PLACEHOLDER!r}
"""
# nbgrader takes a test cell's last value as its score.
TEST_CELL = """\
# After you submit, `{name}` is graded here. Leave this cell as it is.
### BEGIN HIDDEN TESTS
import {module}

{module}.nbgrader_score({assignment!r}, {name!r}, globals())
### END HIDDEN TESTS"""


def write_nbgrader_course(assignment: Assignment, course: Path) -> Path:
    """Adds the assignment to the folder `course`, and keeps a configuration that is there already."""
    key = answer_key(assignment)
    source = beside_notebook(assignment) | {f"{assignment.name}.ipynb": to_bytes(_source(assignment, key))}
    write_files(course / "source" / assignment.name, source)
    write_files(course, case_files(key))
    if not (config := course / "nbgrader_config.py").exists():
        config.write_text(CONFIG, "utf-8")
    return course / "source" / assignment.name


def _source(assignment: Assignment, key: AnswerKey) -> NotebookNode:
    notebook, cells, waiting = starter(assignment), [], list(key.checks)
    solutions = {
        GRADE_IDS[cell.role].format(cell.name): cell for cell in handout(assignment) if cell.role != "given"
    }
    for cell in notebook.cells:
        cells.append(cell)
        if not (full := solutions.get(cell.metadata.get("nbgrader", {}).get("grade_id"))):
            continue
        if (
            BEGIN in full.source
            and STARTER not in full.source
            and "# SOLUTION" not in full.source.replace(BEGIN, "")
        ):
            cell.source = full.source
        elif full.role != "check":  # nbgrader has one kind of blank
            cell.source = f"{BEGIN}\n{full.solved}\n{END}"
        # nbgrader can put a missing test back only straight after a cell with an id.
        is_function = full.role == "exercise" and key.checks[full.name].calling.asked == Asked.FUNCTION
        if full.name in waiting and (is_function or full.role == "check"):
            waiting.remove(full.name)
            cells.append(_test_cell(key, full.name))
    notebook.cells = cells
    return notebook


def _test_cell(key: AnswerKey, name: str) -> NotebookNode:
    grade_id, points = f"test-{name}", key.checks[name].points
    role = {"schema_version": 3, "grade": True, "solution": False, "locked": True, "task": False}
    return new_code_cell(
        TEST_CELL.format(module=MODULE, assignment=key.assignment, name=name),
        id=hashlib.sha256(grade_id.encode()).hexdigest()[:12],
        metadata=from_dict({"nbgrader": role | {"grade_id": grade_id, "points": points}}),
    )
