"""From a master notebook to the starter that students get, and to that starter filled in."""

import hashlib
import json
import re
from collections import Counter
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode, from_dict
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_raw_cell

from autograder.checks import Exercise
from autograder.course.handout import HandoutCell, handout
from autograder.course.handout import starter_text as starter_text
from autograder.course.master import RUBRIC
from autograder.course.model import Assignment
from autograder.course.settings import Settings
from autograder.errors import StaffError
from autograder.grade.key import RUBRIC_HEADING
from autograder.gradebook.lateness import Policy
from cpsy_check.reading.cells import Cell
from cpsy_check.reading.program import Program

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
            _require_stub(assignment, cell)
        # An id comes from the cell itself, so that an edit to the master leaves the other ids alone.
        identity = cell.source if cell.role == "given" else GRADE_IDS[cell.role].format(cell.name)
        seen[identity] += 1
        cell_id = hashlib.sha256(f"{seen[identity]} {identity}".encode()).hexdigest()[:12]
        notebook.cells.append(
            NEW_CELL[cell.kind](cell.blank, id=cell_id, metadata=from_dict(_metadata(cell)))
        )
    if deadline := _deadline(assignment.settings):
        notebook.cells.insert(1, new_markdown_cell(deadline, id="deadline"))
    notebook.cells.insert(1, _set_up_cell(assignment))
    nbformat.validate(notebook)
    return notebook


def solved(assignment: Assignment, with_rubrics: bool = True) -> NotebookNode:
    """The starter as a perfect student would submit it."""
    notebook = starter(assignment)
    cells = [cell for cell in notebook.cells if cell.id not in ("set-up", "deadline")]
    for cell, full in zip(cells, handout(assignment), strict=True):
        cell.source = full.solved
        if full.role == "answer" and not with_rubrics:
            cell.source = (
                RUBRIC.sub("", full.solved)
                if full.kind == "code"
                else RUBRIC_HEADING.split(full.solved)[0].rstrip()
            )
    return notebook


def cell_of(assignment: Assignment, notebook: NotebookNode, exercise: str) -> NotebookNode:
    """In a starter, the cell in which it is answered. It may share that with another, or with a question."""
    master = assignment.master
    index = master.stubs[exercise]
    first = next(name for name in master.stubs if master.stubs[name] == index)
    grade_id = f"written-{master.questions[index].name}" if index in master.questions else first
    ids = {cell.metadata.get("nbgrader", {}).get("grade_id"): cell for cell in notebook.cells}
    return ids.get(grade_id) or ids[f"check-{exercise}"]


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
        **({"tags": list(cell.tags)} if cell.tags else {}),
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


def _require_stub(assignment: Assignment, cell: HandoutCell) -> None:
    if not isinstance(assignment.checks(cell.name).exercise, Exercise):
        return
    program = Program([Cell("cell ", cell.blank)], starter_text=[cell.with_stub("")])
    if not any(map(program.is_stub, program.definitions(cell.name))):
        raise StaffError(
            f"{assignment.master.path}: without its solution, `{cell.name}` is no function with a blank in it. "
            "Put the markers inside the function."
        )


def _deadline(settings: Settings) -> str:
    if not settings.due:
        return ""
    due, late = Policy(**settings.late_policy).local(settings.due), settings.late
    zone = settings.time_zone.replace("_", " ") or f"UTC{due:%z}"
    text = f"**Due** {due:%A}, {due.day} {due:%B %Y}, at {due:%H:%M} ({zone})."
    if late.per_day:
        grace = f", after a grace of {late.grace_minutes:g} minutes," if late.grace_minutes else ""
        cap = f", up to {late.cap * 100:g}%" if late.cap < 1 else ""
        text += f" Each late day that has begun{grace} costs {late.per_day * 100:g}% of your points for code{cap}."
    if days := settings.term.slip_days:
        text += f" You have {days} slip day{'s' * (days > 1)} for the term, spent on late work before any penalty."
    if limit := settings.gradescope.submissions_per_day:
        text += f" Gradescope scores at most {limit} of your submissions a day."
    return text
