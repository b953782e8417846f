"""A generated class, in which no two submissions have the same code. These are not real students."""

import ast
import copy
import json
import random
from pathlib import Path
from typing import Any

from autograder.course import variants
from autograder.course.model import Assignment
from autograder.release.starter import solved, starter, to_bytes
from benchmarks.slips import unforeseen
from cpsy_check.reading.cells import cells_of
from cpsy_check.reading.plan import make_plan
from cpsy_check.reading.program import Program

# Shares of all answers.
MIX = {"right": 0.52, "alternative": 0.15, "known mistake": 0.17, "unforeseen slip": 0.1, "not started": 0.06}
UNTIDY = 5  # one student in so many leaves a statement of their own, so their failing answers are replayed
Document = dict[str, Any]


class Generator:
    """Submission number n is always the same, so a smaller class is the start of a larger one."""

    def __init__(self, assignment: Assignment) -> None:
        self.names = assignment.exercises
        self._solved = json.loads(to_bytes(solved(assignment)))
        blank = json.loads(to_bytes(starter(assignment)))
        slips = unforeseen(assignment)
        self._answers = {
            name: {
                "right": [variants.reference_source(assignment, name)],
                "alternative": list(variants.alternative_sources(assignment, name)),
                "known mistake": [
                    variants.mistake_source(assignment, name, mistake)
                    for mistake in assignment.checks(name).exercise.mistakes
                ],
                "unforeseen slip": slips[name],
                "not started": ["".join(_cell(blank, name)["source"])],
            }
            for name in self.names
        }

    def submission(self, number: int) -> Document:
        """The whole notebook, without stored outputs."""
        rng, document = random.Random(number), copy.deepcopy(self._solved)
        for name, answers in self._answers.items():
            kinds = [kind for kind in MIX if answers[kind]]
            if name == self.names[0]:  # or two who started nothing would be the same
                kinds.remove("not started")
            [kind] = rng.choices(kinds, [MIX[kind] for kind in kinds])
            source = rng.choice(answers[kind])
            _cell(document, name)["source"] = source if kind == "not started" else _personal(source, number)
        return self._untidy(document) if number % UNTIDY == UNTIDY - 1 else document

    def wrong_answers(self, name: str) -> list[str]:
        """Slips first, since they are the most work to grade."""
        answers = self._answers[name]
        return [*answers["unforeseen slip"], *answers["known mistake"], *answers["not started"]]

    def all_wrong(self) -> Document:
        document = copy.deepcopy(self._solved)
        for name in self.names:
            _cell(document, name)["source"] = self.wrong_answers(name)[0]
        return self._untidy(document)

    def _untidy(self, document: Document) -> Document:
        cell = _cell(document, self.names[0])
        cell["source"] += "\nprint('so far so good')"
        return document

    def without_experiments(self, document: Document) -> Document:
        """The best case for a grader that runs whole notebooks: only the answers and what they need."""
        cells = cells_of(document, "generated.ipynb")
        program, lean = Program(cells, self.names), copy.deepcopy(document)
        answer_cells = {cell for cell, saved in zip(cells, lean["cells"]) if _grade_id(saved) in self.names}
        needed = {s for name in self.names for s in make_plan(program, name).statements}
        needed |= {s for s in program.statements if s.cell in answer_cells}
        # A kernel evaluates annotations too.
        mentioned = {node.id for s in needed for node in ast.walk(s.node) if isinstance(node, ast.Name)}
        needed |= {
            s
            for s in program.statements
            if isinstance(s.node, ast.Import | ast.ImportFrom) and s.binds & mentioned
        }
        for cell, saved in zip(cells, lean["cells"], strict=True):
            if cell.is_code and cell not in answer_cells:
                kept = [s for s in program.statements if s.cell == cell and s in needed]
                saved["source"] = "\n".join(ast.unparse(s.node) for s in kept)
        # nbgrader stops at a notebook that lacks a cell which a person marks.
        lean["cells"] = [
            saved
            for saved in lean["cells"]
            if saved["source"] or saved["metadata"].get("nbgrader", {}).get("grade")
        ]
        return lean

    def write_class(self, folder: Path, size: int) -> None:
        for number in range(size):
            write(folder / f"{student(number)}.ipynb", self.submission(number))


def student(number: int) -> str:
    return f"generated_{number:04}"


def write(path: Path, document: Document) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(document, indent=1))


def _personal(source: str, number: int) -> str:
    """One more statement in each function, so that no cache of code or of results can serve two students."""
    tree = ast.parse(source)
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef):
            node.body.insert(bool(ast.get_docstring(node)), ast.parse(f"generated_number = {number}").body[0])
    return ast.unparse(tree)


def _grade_id(cell: Document) -> str:
    return cell["metadata"].get("nbgrader", {}).get("grade_id", "")


def _cell(document: Document, name: str) -> Document:
    return next(cell for cell in document["cells"] if _grade_id(cell) == name)
