"""Find a master's exercises and written questions, and refuse one that could release an answer by accident."""

import ast
import re
import textwrap
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from autograder.course import blanks
from autograder.course.blanks import BEGIN, END
from autograder.course.master_file import read_cells
from autograder.errors import StaffError
from autograder.grade.key import Question
from cpsy_check.reading.cells import Cell
from cpsy_check.reading.places import checked_by
from cpsy_check.reading.statements import Statement, parse_cell

PRACTICE, FAILS = (
    "practice",
    "raises-exception",
)  # tags: a blank that nothing grades; an error shown on purpose
ADDED = "added"  # of a check that the author did not write
RUBRIC = re.compile(r"^[ \t]*# *Rubric\b.*(\n[ \t]*#(?!## ).*)*\n?", re.M)


@dataclass(frozen=True)
class Master:
    path: Path
    notebook: Any  # with a `grader.check` for every exercise; copy it before changing it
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
    return master_of(path, read_cells(path), exercises)


def only_a_title(path: Path, title: str) -> Master:
    from nbformat.v4 import new_markdown_cell

    return master_of(path, [new_markdown_cell(f"# {title}", metadata={"where": str(path)})], [])


def master_of(path: Path, cells: Sequence[Any], exercises: Collection[str]) -> Master:
    from nbformat.v4 import new_notebook

    if not cells or cells[0].cell_type != "markdown" or not cells[0].source.startswith("# "):
        raise StaffError(f"{path}:1: the first cell must be Markdown and start with the # Title.")
    cells = _with_checks(cells, exercises)
    stubs = _stubs(cells, exercises)
    if missing := sorted(set(exercises) - set(stubs)):
        raise StaffError(
            f"{path}: no cell defines `{missing[0]}`, but there is a checks/{missing[0]}.py. If the answer has other "
            f'names, put a cell `grader.check("{missing[0]}")` below it.'
        )
    questions: dict[int, Question] = {}
    for index, cell in enumerate(cells):
        if "written" in cell.metadata or (
            cell.cell_type != "code" and BEGIN in cell.source and not _has(cell, PRACTICE)
        ):
            questions[index] = _question(cell, prompt_cell(cells, index), questions.values())
        if unknown := set(str(cell.metadata.get("needs", "")).split()) - {
            n for n in stubs if stubs[n] <= index
        }:
            raise StaffError(
                f"{cell.metadata['where']}: this cell needs `{min(unknown)}`, which is no exercise above it."
            )
    notebook = new_notebook()
    notebook.cells = cells
    return Master(path, notebook, cells[0].source.split("\n")[0][2:].strip(), stubs, questions)


def statements_in(cell: Any) -> list[Statement]:
    parsed = parse_cell(Cell("cell ", cell.source if cell.cell_type == "code" else ""))
    if parsed.syntax_error and not _has(cell, FAILS):
        raise StaffError(
            f"{cell.metadata['where']}: line {parsed.error_line} of this cell does not parse: {parsed.syntax_error}"
        )
    return parsed.statements


def check_in(cell: Any) -> str:
    """The exercise, if this cell is a `grader.check` and no more."""
    statements = statements_in(cell)
    return checked_by(statements[0]) if len(statements) == 1 and "grader" in statements[0].reads_now else ""


def prompt_cell(cells: Sequence[Any], index: int) -> Any:
    """A question in a code cell is asked by the text just above it."""
    above = cells[index - 1]
    is_free = index > 1 and above.cell_type == "markdown" and BEGIN not in above.source
    return above if cells[index].cell_type == "code" and is_free else None


def _has(cell: Any, tag: str) -> bool:
    return tag in cell.metadata.get("tags", ())


def _answers_in(cell: Any, exercises: Collection[str], unchecked: Collection[str] = ()) -> list[str]:
    """The exercises that are named after a function, class or variable which this cell has a blank in."""
    secret, found = blanks.secret_lines(cell.source), []
    for statement in statements_in(cell):
        end = statement.node.end_lineno or 0
        is_secret = any(statement.first_line <= line <= end for line in secret)
        for name in sorted(statement.binds.intersection(exercises)):
            if isinstance(statement.node, ast.FunctionDef | ast.ClassDef):
                if not is_secret and f" {BEGIN}" not in statement.source and name in unchecked:
                    raise StaffError(
                        f"{cell.metadata['where']}: `{name}` has no {BEGIN}, so students would get the answer."
                    )
                found.append(name)
            elif secret:
                found.append(name)
    return list(dict.fromkeys(found))


def _with_checks(cells: Sequence[Any], exercises: Collection[str]) -> list[Any]:
    from nbformat.v4 import new_code_cell

    checked, whole = set(map(check_in, cells)), []
    unchecked = set(exercises) - checked
    for cell in cells:
        whole.append(cell)
        for name in (each for each in _answers_in(cell, exercises, unchecked) if each not in checked):
            checked.add(name)
            whole.append(
                new_code_cell(
                    f'grader.check("{name}")', metadata={"where": cell.metadata["where"], ADDED: True}
                )
            )
    return whole


def _stubs(cells: Sequence[Any], exercises: Collection[str]) -> dict[str, int]:
    """An exercise's cell is the last above its check that has a blank in it, or else any blank."""
    stubs: dict[str, int] = {}
    named: dict[str, int] = {}
    added = {check_in(cell) for cell in cells if ADDED in cell.metadata}
    last, unclaimed = 0, list[Any]()
    for index, cell in enumerate(cells):
        where = cell.metadata["where"]
        if name := check_in(cell):
            if name not in exercises or name in stubs:
                raise StaffError(
                    f"{where}: `{name}` {'is checked twice' if name in stubs else f'has no checks/{name}.py'}."
                )
            stubs[name] = named.get(name) or last or index
            unclaimed = [each for each in unclaimed if ADDED in cell.metadata]
        elif cell.cell_type == "code" and blanks.has_solution(cell.source):
            last, names = index, _answers_in(cell, exercises)
            defined = {getattr(each.node, "name", "") for each in statements_in(cell)}
            if again := defined.intersection(names, named, added):
                raise StaffError(f"{where}: `{min(again)}` is defined a second time.")
            named |= dict.fromkeys(names, index)
            if not (names or "written" in cell.metadata or _has(cell, PRACTICE)):
                unclaimed.append(cell)
    for cell in unclaimed:
        blanked = (each for each in statements_in(cell) if blanks.has_solution(each.source))
        name = next((min(each.binds) for each in [*blanked, *statements_in(cell)] if each.binds), "<name>")
        raise StaffError(
            f"{cell.metadata['where']}: this cell has a solution, but no file checks/{name}.py. "
            f"If nothing is to grade it, give it the tag `{PRACTICE}`."
        )
    return stubs


def _question(cell: Any, prompt_above: Any, earlier: Collection[Question]) -> Question:
    name, points, where = (cell.metadata.get(key) for key in ("written", "points", "where"))
    if not (isinstance(name, str) and name.isidentifier() and type(points) in (int, float) and points >= 0):
        raise StaffError(
            f'{where}: a written question starts with `# %% [markdown] written="a_name" points=2`, '
            'or in a notebook with `<!-- written="a_name" points=2 -->`.'
        )
    if name in [question.name for question in earlier]:
        raise StaffError(f"{where}: there is already a written question called {name}.")
    if cell.cell_type == "code":
        prompt, answer = prompt_above.source if prompt_above else "", _code_as_answer(cell.source, where)
    elif cell.source.count(BEGIN) != 1 or not cell.source.rstrip().endswith(END):
        raise StaffError(
            f"{where}: a written question ends with its model answer, between {BEGIN} and {END}."
        )
    else:
        prompt, _, answer = cell.source.rstrip().removesuffix(END).partition(BEGIN)
    return Question(name, len(earlier) + 1, float(points), prompt.strip(), answer.strip())


def _code_as_answer(source: str, where: str) -> str:
    """The solved cell in a fence, and below it the rubric that its comments hold."""
    if RUBRIC.search(blanks.blank(source)) or not blanks.has_solution(source):
        raise StaffError(f"{where}: put this question's answer, and its rubric, between {BEGIN} and {END}.")
    rubric = found[0] if (found := RUBRIC.search(source)) else ""
    code = blanks.solved(RUBRIC.sub("", source)).strip("\n")
    return f"````python\n{code}\n````\n\n" + re.sub(r"(?m)^# ?", "", textwrap.dedent(rubric))
