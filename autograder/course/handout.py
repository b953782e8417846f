"""The cells that students get, in order, with the solutions still in."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from autograder.checks import Exercise
from autograder.course import blanks
from autograder.course.blanks import BEGIN, CODE_STUB, END
from autograder.course.master import check_in, prompt_cell
from autograder.course.model import Assignment
from autograder.grade.key import Question
from cpsy_check.reading.labels import PLACEHOLDER, answer_label, code_label, name_label, question_label

HOW_TO_WORK = """\
Replace each `raise NotImplementedError` with your code, and keep the names and arguments as they are. \
The cell below each exercise checks it on the public cases. After you submit, hidden cases try the same \
rules on other inputs. Until an exercise is done, the cells that need it stop with a short note."""
ABOUT_VALUES = """\
A `...` is a blank too. Where the answer is a variable, keep the check below it: \
the variable is graded as it is there."""
CLOSING = """\
## Before you submit

Save the notebook, then run the cell below. It reads your work as the grader will, and says what to upload."""
EXTRA, OPTIONAL = "extra credit", "optional, for feedback alone"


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
        return self.with_stub(CODE_STUB if self.kind == "code" else PLACEHOLDER)

    @property
    def solved(self) -> str:
        return blanks.solved(self.source) if self.kind == "code" or BEGIN in self.source else self.source

    def with_stub(self, stub: str) -> str:
        return blanks.blank(self.source, stub) if self.kind == "code" or BEGIN in self.source else self.source


def handout(assignment: Assignment) -> list[HandoutCell]:
    """All but the set-up cell."""
    master = assignment.master
    every = master.notebook.cells
    exercises = {index: name for name, index in reversed(master.stubs.items())}
    prompts = [prompt_cell(every, index) for index in master.questions]
    cells = []
    for index, cell in enumerate(every):
        if name := check_in(cell):
            cells.append(HandoutCell("code", cell.source, "check", name))
        elif index in master.questions:
            cells += _question_cells(assignment, master.questions[index], cell)
        elif name := exercises.get(index, ""):
            if status := _status(assignment, name):
                cells.append(HandoutCell("markdown", f"*`{name}` is {status}.*"))
            cells.append(
                HandoutCell("code", cell.source, "exercise", name, tags=cell.metadata.get("tags", ()))
            )
        elif cell.source.strip() and not any(cell is prompt for prompt in prompts):
            needs = ", ".join(f'"{name}"' for name in cell.metadata.get("needs", "").split())
            source = f"grader.needs({needs})\n{cell.source}" if needs else cell.source
            cells.append(HandoutCell(cell.cell_type, source, tags=cell.metadata.get("tags", ())))
    has_values = not all(isinstance(assignment.checks(name).exercise, Exercise) for name in master.stubs)
    how = " ".join([HOW_TO_WORK, *[ABOUT_VALUES] * has_values])
    cells.insert(1, HandoutCell("markdown", f"{_table_of_points(assignment)}\n\n{how}"))
    return [*cells, HandoutCell("markdown", CLOSING), HandoutCell("code", "grader.check_submission()")]


def starter_text(assignment: Assignment) -> list[str]:
    """The starter's cells without their stubs, by which a student's own text is told from what was given."""
    return [cell.with_stub("").strip() for cell in handout(assignment)]


def _status(assignment: Assignment, name: str) -> str:
    settings = assignment.settings
    return EXTRA if name in settings.extra_credit else OPTIONAL if name in settings.optional else ""


def _question_cells(assignment: Assignment, question: Question, cell: Any) -> Iterator[HandoutCell]:
    prompt = re.sub(r"\A(#+ .*\n+)+", "", question.prompt)
    if headings := question.prompt.removesuffix(prompt).strip():
        yield HandoutCell("markdown", headings)
    status = _status(assignment, question.name)
    parts = [
        question_label(question.number, question.points),
        prompt,
        status and f"*This question is {status}.*",
    ]
    yield HandoutCell("markdown", "\n\n".join([*filter(None, parts), name_label(question.name)]))
    answer = f"{answer_label(question.number)}\n{BEGIN}\n{question.model_answer}\n{END}"
    if cell.cell_type == "code":
        label, (first, _, rest) = code_label(question.number), cell.source.partition("\n")
        answer = f"{first}\n{label}\n{rest}" if first.startswith("%%") else f"{label}\n{cell.source}"
    yield HandoutCell(cell.cell_type, answer, "answer", question.name, question.points)


def _table_of_points(assignment: Assignment) -> str:
    rows = [
        (f"`{name}`", assignment.points(name), _status(assignment, name)) for name in assignment.exercises
    ]
    questions = list(assignment.master.questions.values())
    if usual := [each for each in questions if not _status(assignment, each.name)]:
        is_run = [each.number for each in usual] == list(range(1, len(usual) + 1)) and len(usual) > 1
        numbers = f"1 to {len(usual)}" if is_run else ", ".join(str(each.number) for each in usual)
        rows.append(
            (f"Written question{'s' * (len(usual) > 1)} {numbers}", sum(each.points for each in usual), "")
        )
    rows += [
        (f"Written question {each.number}", each.points, _status(assignment, each.name))
        for each in questions
        if each not in usual
    ]
    counted = [(part, points) for part, points, status in rows if not status]
    counted.append(("**Total**", round(sum(points for _, points in counted), 4)))
    lines = [f"| {part} | {points:g} |" for part, points in counted]
    lines += [
        f"| {part} ({status}) | {f'+{points:g}' if points else 0} |"
        for part, points, status in rows
        if status
    ]
    return "\n".join(["| Part | Points |", "|:--|--:|", *lines])
