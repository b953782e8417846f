"""A sample class, generated from an assignment's references and known mistakes, and its grading."""

import copy
import random
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from autograder.course import variants
from autograder.course.model import Assignment, Course
from autograder.errors import StaffError
from autograder.gradebook.book import Book
from autograder.gradebook.rubric import model_answer
from autograder.release.starter import solved, starter, to_bytes
from autograder.report import terminal
from autograder.report.overview import Overview
from autograder.workflows.grade_class import Options, grade_class
from cpsy_check.reading.written import answer_label

LABEL = "Sample class, generated from the reference answers and known mistakes. These are not real students."
WITH_MISTAKES = 6
HANG_SECONDS = 3.0  # so that the demo does not wait out the whole limit


def run_demo(course: Course, out: Path, jobs: int) -> Overview:
    if not course.assignments:
        raise StaffError("The course has no assignment yet. Start one with `cpsy new assignment`.")
    assignment = course.assignment(course.settings.demo or next(iter(course.assignments)))
    folder, earlier = out / "sample_submissions", Book(out).run()
    if earlier and not earlier.label:
        raise StaffError(f"{out} holds real grades. Choose another --out.")
    terminal.say(f"{assignment.name}: {assignment.master.title}", style="bold")
    terminal.say(LABEL)
    folder.mkdir(parents=True, exist_ok=True)
    for name, data in sample_class(assignment):
        (folder / f"sample_{name}.ipynb").write_bytes(data)
    options = Options(jobs, seconds={assignment.exercises[0]: HANG_SECONDS}, fresh=True, label=LABEL)
    return grade_class(assignment, [folder], out, options)


def sample_class(assignment: Assignment) -> Iterator[tuple[str, bytes]]:
    blank, perfect, names = starter(assignment), solved(assignment), assignment.exercises
    for question in assignment.master.questions.values():
        without_rubric = model_answer(question)
        cell = _cell(perfect, f"written-{question.name}")
        cell.source = f"{answer_label(question.number)}\n{without_rubric}"

    def with_answers(answers: Mapping[str, str]) -> bytes:
        notebook = copy.deepcopy(perfect)
        for name, source in answers.items():
            _cell(notebook, name).source = source
        return to_bytes(notebook)

    def with_body(name: str, body: str) -> dict[str, str]:
        stub = _cell(blank, name).source
        return {name: re.sub(r"# YOUR CODE HERE\s+raise NotImplementedError", body, stub)}

    yield "all_correct", to_bytes(perfect)
    others = {name: variants.alternative_sources(assignment, name) for name in names}
    yield "other_methods", with_answers({name: sources[0] for name, sources in others.items() if sources})
    for number in range(1, WITH_MISTAKES + 1):
        yield f"mistakes_{number}", with_answers(_mistakes(assignment, number))
    yield "returns_nothing", with_answers(with_body(names[-1], "return None"))
    yield "endless_loop", with_answers(with_body(names[0], "while True: pass"))
    yield "blank_starter", to_bytes(blank)
    yield "cut_short", to_bytes(perfect)[:500]


def _mistakes(assignment: Assignment, number: int) -> dict[str, str]:
    """In up to three exercises. The first mistake listed is the likeliest, so that some are common."""
    rng, answers = random.Random(number), {}
    names = [name for name in assignment.exercises if assignment.checks(name).exercise.mistakes]
    for name in rng.sample(names, min(1 + number % 3, len(names))):
        mistakes = assignment.checks(name).exercise.mistakes
        [mistake] = rng.choices(mistakes, [4.0**-rank for rank in range(len(mistakes))])
        source = variants.mistake_source(assignment, name, mistake)
        answers[name] = re.sub(r"(?m)^ *### (BEGIN|END) SOLUTION\n?", "", source)
    return answers


def _cell(notebook: Any, grade_id: str) -> Any:
    cells = {cell.metadata.get("nbgrader", {}).get("grade_id"): cell for cell in notebook.cells}
    return cells[grade_id]
