"""A sample class, generated from an assignment's references and known mistakes, and its grading."""

import copy
import random
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from autograder.checks import Exercise
from autograder.course import blanks, variants
from autograder.course.master import RUBRIC
from autograder.course.model import Assignment, Course
from autograder.errors import StaffError
from autograder.gradebook.book import Book
from autograder.release.starter import cell_of, solved, starter, to_bytes
from autograder.report import terminal
from autograder.report.overview import Overview
from autograder.workflows.grade_class import Options, grade_class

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
    options = Options(
        jobs, seconds=dict.fromkeys(_functions(assignment)[:1], HANG_SECONDS), fresh=True, label=LABEL
    )
    return grade_class(assignment, [folder], out, options)


def sample_class(assignment: Assignment) -> Iterator[tuple[str, bytes]]:
    blank, perfect, names = starter(assignment), solved(assignment, with_rubrics=False), assignment.exercises
    functions = _functions(assignment)

    def with_answers(answers: Mapping[str, str]) -> bytes:
        notebook = copy.deepcopy(perfect)
        for name, source in answers.items():
            cell_of(assignment, notebook, name).source = blanks.solved(RUBRIC.sub("", source))
        return to_bytes(notebook)

    def with_body(name: str, body: str) -> dict[str, str]:
        stub = cell_of(assignment, blank, name).source
        return {name: re.sub(r"# YOUR CODE HERE\s+raise NotImplementedError", body, stub)}

    yield "all_correct", to_bytes(perfect)
    others = {name: variants.alternative_sources(assignment, name) for name in names}
    yield "other_methods", with_answers({name: sources[0] for name, sources in others.items() if sources})
    for number in range(1, WITH_MISTAKES + 1):
        yield f"mistakes_{number}", with_answers(_mistakes(assignment, number))
    if functions:
        yield "returns_nothing", with_answers(with_body(functions[-1], "return None"))
        yield "endless_loop", with_answers(with_body(functions[0], "while True: pass"))
    yield "blank_starter", to_bytes(blank)
    yield "cut_short", to_bytes(perfect)[:500]


def _functions(assignment: Assignment) -> list[str]:
    return [name for name in assignment.exercises if isinstance(assignment.checks(name).exercise, Exercise)]


def _mistakes(assignment: Assignment, number: int) -> dict[str, str]:
    """In up to three exercises. The first mistake listed is the likeliest, so that some are common."""
    rng, answers = random.Random(number), {}
    names = [name for name in assignment.exercises if assignment.checks(name).exercise.mistakes]
    for name in rng.sample(names, min(1 + number % 3, len(names))):
        mistakes = assignment.checks(name).exercise.mistakes
        [mistake] = rng.choices(mistakes, [4.0**-rank for rank in range(len(mistakes))])
        answers[name] = variants.mistake_source(assignment, name, mistake)
    return answers
