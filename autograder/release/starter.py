"""From a master notebook to the starter that students get, and to that starter filled in."""

import ast
import hashlib
import json
import re
from collections import Counter
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode, from_dict
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_raw_cell

from autograder.course.handout import HandoutCell, handout
from autograder.course.handout import starter_text as starter_text
from autograder.course.master import END
from autograder.course.model import Assignment
from autograder.errors import StaffError
from cpsy_check.reading.cells import Cell
from cpsy_check.reading.program import is_stub
from cpsy_check.reading.statements import parse_cell

SET_UP = Path(__file__).with_name("templates") / "set_up.py"
NEW_CELL = {"code": new_code_cell, "markdown": new_markdown_cell, "raw": new_raw_cell}
KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}
GRADE_IDS = {"exercise": "{}", "check": "check-{}", "answer": "written-{}"}


def starter(assignment: Assignment) -> NotebookNode:
    cells = handout(assignment)
    seen: Counter[str] = Counter()
    notebook = new_notebook(metadata={"kernelspec": KERNEL, "language_info": {"name": "python"}})
    for cell in cells:
        if cell.role == "exercise":
            _require_stub(assignment, cell.name, cell.blank)
        # An id comes from the cell itself, so that an edit to the master leaves the other ids alone.
        identity = cell.source if cell.role == "given" else GRADE_IDS[cell.role].format(cell.name)
        seen[identity] += 1
        cell_id = hashlib.sha256(f"{seen[identity]} {identity}".encode()).hexdigest()[:12]
        notebook.cells.append(
            NEW_CELL[cell.kind](cell.blank, id=cell_id, metadata=from_dict(_metadata(cell)))
        )
    notebook.cells.insert(1, _set_up_cell(assignment))
    nbformat.validate(notebook)
    return notebook


def solved(assignment: Assignment) -> NotebookNode:
    """The starter as a perfect student would submit it."""
    notebook = starter(assignment)
    cells = [cell for cell in notebook.cells if cell.id != "set-up"]
    for cell, full in zip(cells, handout(assignment), strict=True):
        cell.source = full.solved
    return notebook


def to_bytes(notebook: NotebookNode) -> bytes:
    return (nbformat.writes(notebook) + "\n").encode()


def _metadata(cell: HandoutCell) -> dict[str, Any]:
    """With what nbgrader would add, so that it can grade the notebook. It is far too large to install for that."""
    if cell.role == "given":
        return {"tags": list(cell.tags)} if cell.tags else {}
    grade_id, is_marked, is_locked = (
        GRADE_IDS[cell.role].format(cell.name),
        cell.role == "answer",
        cell.role == "check",
    )
    flags = {"grade": is_marked, "solution": not is_locked, "locked": is_locked}
    points = {"points": float(cell.points)} if is_marked else {}
    summed = "".join(map(str, [cell.blank, cell.kind, *flags.values(), grade_id, *points.values()]))
    checksum = hashlib.md5(summed.encode(), usedforsecurity=False).hexdigest()
    about = {
        "schema_version": 3,
        "task": False,
        "grade_id": grade_id,
        "cell_type": cell.kind,
        "checksum": checksum,
    }
    return {
        "deletable": False,
        **({"editable": False} if is_locked else {}),
        "nbgrader": about | flags | points,
    }


def _set_up_cell(assignment: Assignment) -> NotebookNode:
    settings = assignment.settings
    values = [assignment.name, assignment.exercises, settings.package_url or "", settings.environment]
    values += [settings.package.name, settings.package.home]
    arguments = "".join(f"    {json.dumps(value, ensure_ascii=False)},\n" for value in values)
    function = re.sub(r"  # noqa.*", "", SET_UP.read_text("utf-8"))
    folded = {"cellView": "form", "jupyter": {"source_hidden": True}}  # in Colab, and in JupyterLab
    return new_code_cell(f"{function}\n\ngrader = _set_up(\n{arguments})", id="set-up", metadata=folded)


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
