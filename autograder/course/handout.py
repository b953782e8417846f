"""The cells that students get, in order, with the solutions still in."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from autograder.course.master import BEGIN, END
from autograder.course.model import Assignment
from autograder.grade.key import Question
from cpsy_check.reading.written import PLACEHOLDER, answer_label, name_label, question_label

SOLUTION = re.compile(rf"^([ \t]*){BEGIN}.*?{END}[ \t]*$", re.M | re.S)
CODE_STUB = "# YOUR CODE HERE\nraise NotImplementedError"
HOW_TO_WORK = """\
Replace each `raise NotImplementedError` with your code, and keep the names and arguments as they are. \
The cell below each exercise checks it on the public cases. After you submit, hidden cases try the same \
rules on other inputs. Until an exercise is done, the cells that need it stop with a short note."""
CLOSING = """\
## Before you submit

Save the notebook, then run the cell below. It reads your work as the grader will, and says what to upload."""


@dataclass(frozen=True)
class HandoutCell:
    kind: str  # as in a notebook: code, markdown or raw
    source: str
    role: Literal["given", "exercise", "check", "answer"] = "given"
    name: str = ""  # of its exercise or question
    points: float = 0
    tags: Sequence[str] = ()

    @property
    def blank(self) -> str:
        stub = CODE_STUB if self.kind == "code" else PLACEHOLDER
        return SOLUTION.sub(lambda found: textwrap.indent(stub, found[1]), self.source)

    @property
    def solved(self) -> str:
        return "\n".join(line for line in self.source.split("\n") if line.strip() not in (BEGIN, END))


def handout(assignment: Assignment) -> list[HandoutCell]:
    """All but the set-up cell."""
    master = assignment.master
    exercises = {index: name for name, index in master.stubs.items()}
    cells = []
    for index, cell in enumerate(master.notebook.cells):
        if name := exercises.get(index):
            cells.append(HandoutCell("code", cell.source, "exercise", name))
            cells.append(HandoutCell("code", f'grader.check("{name}")', "check", name))
        elif index in master.questions:
            cells += _question_cells(master.questions[index])
        elif cell.source.strip():
            needs = ", ".join(f'"{name}"' for name in cell.metadata.get("needs", "").split())
            source = f"grader.needs({needs})\n{cell.source}" if needs else cell.source
            cells.append(HandoutCell(cell.cell_type, source, tags=cell.metadata.get("tags", ())))
    cells.insert(1, HandoutCell("markdown", f"{_table_of_points(assignment)}\n\n{HOW_TO_WORK}"))
    return [*cells, HandoutCell("markdown", CLOSING), HandoutCell("code", "grader.check_submission()")]


def starter_text(assignment: Assignment) -> list[str]:
    """The starter's cells without their blanks, for `find_answers`."""
    return [SOLUTION.sub("", cell.source).strip() for cell in handout(assignment)]


def _question_cells(question: Question) -> Iterator[HandoutCell]:
    prompt = re.sub(r"\A(#+ .*\n+)+", "", question.prompt)
    if headings := question.prompt.removesuffix(prompt).strip():
        yield HandoutCell("markdown", headings)
    yield HandoutCell(
        "markdown",
        f"{question_label(question.number, question.points)}\n\n{prompt}\n\n{name_label(question.name)}",
    )
    answer = f"{answer_label(question.number)}\n{BEGIN}\n{question.model_answer}\n{END}"
    yield HandoutCell("markdown", answer, "answer", question.name, question.points)


def _table_of_points(assignment: Assignment) -> str:
    rows = [(f"`{name}`", assignment.checks(name).exercise.points) for name in assignment.exercises]
    if questions := list(assignment.master.questions.values()):
        label = f"Written questions 1 to {len(questions)}" if len(questions) > 1 else "Written question 1"
        rows.append((label, sum(question.points for question in questions)))
    rows.append(("**Total**", sum(points for _, points in rows)))
    lines = [f"| {part} | {points:g} |" for part, points in rows]
    return "\n".join(["| Part | Points |", "|:--|--:|", *lines])
