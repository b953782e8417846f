"""An nbgrader source course: the starter with its solutions, and a test cell below each exercise."""

import hashlib
from pathlib import Path

from nbformat import NotebookNode, from_dict
from nbformat.v4 import new_code_cell

from autograder.course.blanks import BEGIN, CODE_STUB, END, STARTER
from autograder.course.handout import HandoutCell, handout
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
    notebook, cells, full = starter(assignment), [], handout(assignment)
    solutions = {GRADE_IDS[cell.role].format(cell.name): cell for cell in full if cell.role != "given"}
    places = _places_of_tests(full, key)
    for cell in notebook.cells:
        cells.append(cell)
        if solution := solutions.get(cell.metadata.get("nbgrader", {}).get("grade_id")):
            cell.source = _with_nbgraders_blank(solution)
            cells += [_test_cell(key, name) for name, above in places.items() if above is solution]
    notebook.cells = cells
    return notebook


def _with_nbgraders_blank(cell: HandoutCell) -> str:
    """nbgrader has one kind of blank, so a cell with another kind becomes a blank as a whole."""
    rest = cell.source.replace(BEGIN, "")
    if cell.role == "check" or (BEGIN in cell.source and STARTER not in rest and "# SOLUTION" not in rest):
        return cell.source
    return f"{BEGIN}\n{cell.solved}\n{END}"


def _places_of_tests(cells: list[HandoutCell], key: AnswerKey) -> dict[str, HandoutCell]:
    """The cell that each test follows. nbgrader can put a missing test back only after a cell that students fill in."""
    places: dict[str, HandoutCell] = {}
    last_answer = None
    for cell in cells:
        if cell.role == "check" and cell.name in key.checks:
            places.setdefault(cell.name, last_answer or cell)
        elif cell.role in ("exercise", "answer"):
            last_answer = cell
            if cell.role == "exercise" and key.checks[cell.name].calling.asked == Asked.FUNCTION:
                places[cell.name] = cell
        elif cell.role == "given" and cell.kind == "code":
            last_answer = None  # it may change the value that is graded
    return places


def _test_cell(key: AnswerKey, name: str) -> NotebookNode:
    grade_id, points = f"test-{name}", key.checks[name].points
    role = {"schema_version": 3, "grade": True, "solution": False, "locked": True, "task": False}
    return new_code_cell(
        TEST_CELL.format(module=MODULE, assignment=key.assignment, name=name),
        id=hashlib.sha256(grade_id.encode()).hexdigest()[:12],
        metadata=from_dict({"nbgrader": role | {"grade_id": grade_id, "points": points}}),
    )
