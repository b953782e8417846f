"""Read a master notebook, and refuse one that could release an answer by accident."""

import ast
import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from autograder.errors import StaffError
from autograder.grade.key import Question
from cpsy_check.reading.cells import Cell
from cpsy_check.reading.statements import parse_cell

BEGIN, END = "### BEGIN SOLUTION", "### END SOLUTION"
LOOKS_LIKE_MARKER = re.compile(
    r"(BEGIN|END) SOLUTION|^#+\s*((?i:(begin|end|start)[\W_]*sol\w*)|[A-Z]+[ _]SOLUTIONS?|(BEGIN|END)[ _][A-Z]+)\W*$"
)
CELL_START = re.compile(r"# %%(\s|$)")


@dataclass(frozen=True)
class Master:
    path: Path
    notebook: Any  # as Jupytext reads it; copy it before changing it
    title: str
    stubs: dict[str, int]  # each exercise's cell, in the notebook's order
    questions: dict[int, Question]  # by cell

    @property
    def cells(self) -> list[Cell]:
        """As the grader would read the solved notebook."""
        return [
            Cell(f"cell {number}", cell.source, cell.cell_type == "code")
            for number, cell in enumerate(self.notebook.cells, start=1)
        ]


def read_master(path: Path, exercises: Collection[str]) -> Master:
    import jupytext  # slow, and grading with a cached key never needs it

    try:
        text = path.read_text("utf-8-sig")
    except UnicodeDecodeError:
        raise StaffError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    _check_markers(path, text)
    notebook = jupytext.reads(text, fmt="py:percent")
    first = notebook.cells[0] if notebook.cells else None
    if not first or first.cell_type != "markdown" or not first.source.startswith("# "):
        raise StaffError(f"{path}:1: the first cell must be Markdown and start with the # Title.")

    starts = [number for number, line in enumerate(text.split("\n"), start=1) if CELL_START.match(line)]
    stubs: dict[str, int] = {}
    questions: dict[int, Question] = {}
    for index, cell in enumerate(notebook.cells):
        where = f"{path}:{starts[min(index, len(starts) - 1)]}"
        if cell.cell_type != "code":
            if "written" in cell.metadata or BEGIN in cell.source:
                questions[index] = _question(cell, where, questions.values())
        elif name := _stub_name(cell.source, where, exercises):
            if name in stubs:
                raise StaffError(f"{where}: `{name}` is defined a second time.")
            stubs[name] = index
        if unknown := set(str(cell.metadata.get("needs", "")).split()) - set(stubs):
            raise StaffError(f"{where}: this cell needs `{min(unknown)}`, which is no exercise above it.")
    if missing := sorted(set(exercises) - set(stubs)):
        raise StaffError(f"{path}: no cell defines `{missing[0]}`, but there is a checks/{missing[0]}.py.")
    return Master(path, notebook, first.source.split("\n")[0][2:].strip(), stubs, questions)


def _check_markers(path: Path, text: str) -> None:
    """nbgrader leaves the answer in, without a word, when a marker is misspelt."""
    opened, in_markdown = 0, False
    for number, line in enumerate([*text.split("\n"), "# %%"], start=1):
        marker = (line.removeprefix("# ") if in_markdown else line).strip()
        if CELL_START.match(line):
            if opened:
                raise StaffError(f"{path}:{opened}: this {BEGIN} has no {END} in its cell.")
            in_markdown = "[markdown]" in line
        elif marker == BEGIN:
            if opened:
                raise StaffError(f"{path}:{number}: the {BEGIN} of line {opened} has not ended yet.")
            opened = number
        elif marker == END:
            if not opened:
                raise StaffError(f"{path}:{number}: this {END} has no {BEGIN} before it.")
            opened = 0
        elif LOOKS_LIKE_MARKER.search(marker):
            raise StaffError(f"{path}:{number}: write exactly `{BEGIN}` or `{END}`, on a line of its own.")


def _stub_name(source: str, where: str, exercises: Collection[str]) -> str:
    parsed = parse_cell(Cell("cell ", source))
    if parsed.syntax_error:
        raise StaffError(
            f"{where}: line {parsed.error_line} of this cell does not parse: {parsed.syntax_error}"
        )
    nodes = [statement.node for statement in parsed.statements]
    defined = [node.name for node in nodes if isinstance(node, ast.FunctionDef | ast.ClassDef)]
    names = [name for name in defined if name in exercises]
    if not names and BEGIN in source:
        name = defined[0] if defined else "<name>"
        raise StaffError(f"{where}: this cell has a solution, but no file checks/{name}.py.")
    if names and BEGIN not in source:
        raise StaffError(f"{where}: `{names[0]}` has no {BEGIN}, so students would get the answer.")
    if names and len(nodes) > 1:
        raise StaffError(f"{where}: `{names[0]}` must have its cell to itself.")
    return names[0] if names else ""


def _question(cell: Any, where: str, earlier: Collection[Question]) -> Question:
    name, points = cell.metadata.get("written"), cell.metadata.get("points")
    if not (isinstance(name, str) and name.isidentifier() and type(points) in (int, float) and points > 0):
        raise StaffError(
            f'{where}: a written question starts with `# %% [markdown] written="a_name" points=2`.'
        )
    if name in [question.name for question in earlier]:
        raise StaffError(f"{where}: there is already a written question called {name}.")
    if cell.source.count(BEGIN) != 1 or not cell.source.rstrip().endswith(END):
        raise StaffError(
            f"{where}: a written question ends with its model answer, between {BEGIN} and {END}."
        )
    prompt, _, answer = cell.source.rstrip().removesuffix(END).partition(BEGIN)
    return Question(name, len(earlier) + 1, float(points), prompt.strip(), answer.strip())
