"""From a master notebook to the starter that students get, and to that starter filled in."""

import ast
import hashlib
import json
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_raw_cell

from autograder.course.master import BEGIN, END
from autograder.course.model import Assignment
from autograder.errors import StaffError
from autograder.grade.key import Question
from cpsy_core.checking.notebook import Cell
from cpsy_core.checking.program import is_stub
from cpsy_core.checking.statements import parse_cell
from cpsy_core.checking.written import PLACEHOLDER, answer_label, question_label

SET_UP = Path(__file__).with_name("templates") / "set_up.py"
CODE_STUB = "# YOUR CODE HERE\nraise NotImplementedError"
NEW_CELL = {"code": new_code_cell, "markdown": new_markdown_cell, "raw": new_raw_cell}
KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}
HOW_TO_WORK = """\
Replace each `raise NotImplementedError` with your code, and keep the names and arguments as they are. \
The cell below each exercise checks it on the public cases. After you submit, hidden cases try the same \
rules on other inputs. Until an exercise is done, the cells that need it stop with a short note."""
CLOSING = """\
## Before you submit

Save the notebook, then run the cell below. It reads your work as the grader will, and says what to upload."""


def starter(assignment: Assignment) -> NotebookNode:
    # Slow to import, and grading, which needs `starter_text`, must not load it.
    from nbgrader.preprocessors import CheckCellMetadata, ClearSolutions, ComputeChecksums, LockCells

    notebook = new_notebook(metadata={"kernelspec": KERNEL, "language_info": {"name": "python"}})
    notebook.cells = _cells(assignment)
    clear = ClearSolutions(code_stub={"python": CODE_STUB}, text_stub=PLACEHOLDER)
    for step in (LockCells(), clear, ComputeChecksums(), CheckCellMetadata()):
        notebook, _ = step.preprocess(notebook, {})
    for cell in notebook.cells:
        if cell.cell_type == "code" and cell.metadata.get("nbgrader", {}).get("solution"):
            _require_stub(assignment, cell.metadata.nbgrader.grade_id, cell.source)
    nbformat.validate(notebook)
    return notebook


def solved(assignment: Assignment) -> NotebookNode:
    """The starter as a perfect student would submit it."""
    notebook = starter(assignment)
    for cell, full in zip(notebook.cells, _cells(assignment), strict=True):
        cell.source = "\n".join(line for line in full.source.split("\n") if line.strip() not in (BEGIN, END))
    return notebook


def starter_text(assignment: Assignment) -> list[str]:
    """The starter's cells without their blanks, for `find_answers`."""
    solution = re.compile(rf"^[ \t]*{BEGIN}.*?{END}", re.M | re.S)
    return [solution.sub("", cell.source).strip() for cell in _cells(assignment) if cell.id != "set-up"]


def to_bytes(notebook: NotebookNode) -> bytes:
    return (nbformat.writes(notebook) + "\n").encode()


def _cells(assignment: Assignment) -> list[NotebookNode]:
    """Every cell of the starter, with the solutions still in."""
    master = assignment.master
    exercises = {index: name for name, index in master.stubs.items()}
    cells = []
    for index, cell in enumerate(master.notebook.cells):
        if name := exercises.get(index):
            cells.append(_for_nbgrader(new_code_cell(cell.source), name, solution=True))
            check = new_code_cell(f'grader.check("{name}")')
            cells.append(_for_nbgrader(check, f"check-{name}", locked=True))
        elif index in master.questions:
            cells += _question_cells(master.questions[index])
        elif cell.source.strip():
            tags = {"tags": list(cell.metadata.tags)} if "tags" in cell.metadata else {}
            cells.append(NEW_CELL[cell.cell_type](cell.source, metadata=tags))
    cells.insert(1, new_markdown_cell(f"{_table_of_points(assignment)}\n\n{HOW_TO_WORK}"))
    cells += [new_markdown_cell(CLOSING), new_code_cell("grader.check_submission()")]

    # An id comes from the cell itself, so that an edit to the master leaves the other ids alone.
    seen: Counter[str] = Counter()
    for cell in cells:
        identity = cell.metadata.get("nbgrader", {}).get("grade_id", cell.source)
        seen[identity] += 1
        cell.id = hashlib.sha256(f"{seen[identity]} {identity}".encode()).hexdigest()[:12]
    cells.insert(1, _set_up_cell(assignment))
    return cells


def _for_nbgrader(cell: NotebookNode, grade_id: str, **role: Any) -> NotebookNode:
    plain = {"schema_version": 3, "grade": False, "solution": False, "locked": False, "task": False}
    cell.metadata.nbgrader = nbformat.from_dict({**plain, "grade_id": grade_id, **role})
    return cell


def _set_up_cell(assignment: Assignment) -> NotebookNode:
    settings = assignment.settings
    values = [assignment.name, assignment.exercises, settings.package_url or "", settings.environment]
    arguments = "".join(f"    {json.dumps(value, ensure_ascii=False)},\n" for value in values)
    function = re.sub(r"  # noqa.*", "", SET_UP.read_text("utf-8"))
    folded = {"cellView": "form", "jupyter": {"source_hidden": True}}  # in Colab, and in JupyterLab
    return new_code_cell(f"{function}\n\ngrader = _set_up(\n{arguments})", id="set-up", metadata=folded)


def _question_cells(question: Question) -> Iterator[NotebookNode]:
    prompt = re.sub(r"\A(#+ .*\n+)+", "", question.prompt)
    if headings := question.prompt.removesuffix(prompt).strip():
        yield new_markdown_cell(headings)
    yield new_markdown_cell(f"{question_label(question.number, question.points)}\n\n{prompt}")
    answer = new_markdown_cell(f"{answer_label(question.number)}\n{BEGIN}\n{question.model_answer}\n{END}")
    yield _for_nbgrader(answer, f"written-{question.name}", grade=True, solution=True, points=question.points)


def _table_of_points(assignment: Assignment) -> str:
    rows = [(f"`{name}`", assignment.checks(name).exercise.points) for name in assignment.exercises]
    if questions := list(assignment.master.questions.values()):
        label = f"Written questions 1 to {len(questions)}" if len(questions) > 1 else "Written question 1"
        rows.append((label, sum(question.points for question in questions)))
    rows.append(("**Total**", sum(points for _, points in rows)))
    lines = [f"| {part} | {points:g} |" for part, points in rows]
    return "\n".join(["| Part | Points |", "|:--|--:|", *lines])


def _require_stub(assignment: Assignment, name: str, source: str) -> None:
    nodes = [statement.node for statement in parse_cell(Cell("cell ", source)).statements]
    match nodes:
        case [ast.FunctionDef(body=[*_, ast.Raise()])]:
            return
        case [ast.ClassDef() as node] if is_stub(node):
            return
    raise StaffError(
        f"{assignment.master.path}: without its solution, `{name}` does not end in "
        f"`raise NotImplementedError`. Put both markers inside the function, with {END} as its last line."
    )
