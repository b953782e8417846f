"""The audit's rules for one exercise under one seed (docs/authoring.md). Each yields what is wrong."""

import threading
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from autograder.audit import cheap
from autograder.checks import Exercise, Threshold, Value
from autograder.course import variants
from autograder.course.model import Assignment
from autograder.grade.grader import Grader
from autograder.grade.record import ExerciseResult, Result
from autograder.grade.work import Work
from autograder.release.starter import starter
from cpsy_check.cases import Asked
from cpsy_check.judging.ladder import judge
from cpsy_check.reading.cells import Cell, cells_of, read_script
from cpsy_check.reading.program import Program
from cpsy_check.verdict import Status

MIN_MISTAKES = 3
MIN_QUOTE = 12  # characters


def advice(assignment: Assignment, name: str) -> Iterator[str]:
    """What could be better. With `strict_audit` it counts as broken."""
    exercise = assignment.checks(name).exercise
    if isinstance(exercise, Exercise):
        if not exercise.alternatives:
            yield "alternatives: There is none. Add a right answer by another method."
        if len(exercise.mistakes) < MIN_MISTAKES:
            yield f"mistakes: It has {len(exercise.mistakes)}, and {MIN_MISTAKES} are needed."
    elif isinstance(exercise, Value) and not exercise.mistakes:
        yield "mistakes: It has none, so a wrong value gets no hint."


class Examiner:
    """Grades answers whose grade is known, as the submissions that they would be."""

    def __init__(self, assignment: Assignment, grader: Grader, is_thorough: bool = True) -> None:
        self.is_thorough = is_thorough  # with the rules that do not depend on the seed
        self.assignment, self.grader = assignment, grader
        grader.looks_for_slips = False  # slow, and only an edit that makes an answer right earns anything
        self.blank = Work(cells_of(starter(assignment), "the starter"))
        self._walked, self._lock = dict[tuple[Cell, ...], Result](), threading.Lock()
        paths = sorted(assignment.folder.glob("alternatives/*.py"))
        self.solutions = {path.name: Work(read_script(path.read_bytes(), path.name)) for path in paths}

    def failures(self, name: str) -> list[str]:
        """Each starts with the name of its rule."""
        if not self.is_thorough and not isinstance(
            self.assignment.checks(name).exercise, Exercise | Threshold
        ):
            return []  # nothing in it depends on the seed
        rules = (self.reference, self.stub, self.alternatives, self.mistakes, self.cheap_answers)
        return [f"{rule.__name__.replace('_', ' ')}: {text}" for rule in rules for text in rule(name)]

    def grade(self, name: str, answer: str | Work, grader: Grader | None = None) -> ExerciseResult:
        if isinstance(answer, str):
            answer = Work(variants.with_answer(self.assignment, name, answer))
        if self.grader.key.checks[name].calling.asked == Asked.TESTS:  # one walk serves them all
            with self._lock:
                if (cells := tuple(answer.cells)) not in self._walked:
                    self._walked[cells] = self.grader.grade(answer)
            return self._walked[cells].exercise(name)
        return (grader or self.grader).grade(answer, only=[name]).exercise(name)

    def reference(self, name: str) -> Iterator[str]:
        yield from _loses_points("It", self.grade(name, variants.reference_source(self.assignment, name)))
        check = self.grader.key.checks[name]
        for case in check.cases if check.calling.asked != Asked.TESTS else []:
            if not (
                verdict := judge(check, case, replace(case.right_outcome, value=_in_float32(case.expected)))
            ).passed:
                yield f'Rounded to float32, it fails "{case.title}". {verdict.message}'

    def stub(self, name: str) -> Iterator[str]:
        result = self.grade(name, self.blank)
        is_function = isinstance(
            self.assignment.checks(name).exercise, Exercise
        )  # others may start with a guess
        if result.score or (is_function and not result.is_untouched):
            yield f"It gets {result.score:g} points as {result.status}, and should get none as not_started."

    def alternatives(self, name: str) -> Iterator[str]:
        sources = variants.alternative_sources(self.assignment, name)
        for number, source in enumerate(sources, start=1):
            yield from _loses_points(f"Alternative {number}", self.grade(name, source))
        for file, work in self.solutions.items():
            if Program(work.cells).definitions(name):
                yield from _loses_points(f"alternatives/{file}", self.grade(name, work))

    def mistakes(self, name: str) -> Iterator[str]:
        mistakes = self.assignment.checks(name).exercise.mistakes
        if len({mistake.hint for mistake in mistakes if mistake.hint.strip()}) < len(mistakes):
            yield "Each needs a hint of its own."
        for mistake in mistakes:
            result = self.grade(name, variants.mistake_source(self.assignment, name, mistake))
            if result.fault:
                yield f'"{mistake.title}": {result.fault}'
            elif result.is_right:
                yield f'"{mistake.title}" gets full marks.'
            elif list(result.hints) != [mistake.title]:
                yield f'"{mistake.title}" gets the hints of {list(result.hints)}.'
            elif set(result.public_hints) - {mistake.title}:
                yield f'On the public cases alone, "{mistake.title}" gets the hints of {list(result.public_hints)}.'
            for line in variants.solution_lines(self.assignment, name).values():
                code = _squeezed(line.partition("#")[0].split(" = ")[-1].replace("return ", ""))
                if len(code) >= MIN_QUOTE and not code.isidentifier() and code in _squeezed(mistake.hint):
                    yield f'The hint of "{mistake.title}" gives away the line `{line.strip()}`.'

    def cheap_answers(self, name: str) -> Iterator[str]:
        key = self.grader.key
        check = key.checks[name]
        if check.calling.asked != Asked.FUNCTION:
            for title, source in cheap.of_values(check, self.assignment.checks(name).exercise).items():
                result = self.grade(name, f"{variants.reference_source(self.assignment, name)}\n{source}")
                if result.fault or result.score:
                    yield f"{title} gets {result.score:g} of {result.points:g} points. {result.fault}"
            return
        # They return what the probe would, which is more than a student could arrange.
        unprobed = replace(check, calling=replace(check.calling, probe=""))
        grader = Grader(replace(key, checks=key.checks | {name: unprobed}), self.grader.sandbox)
        grader.looks_for_slips = False
        results = {title: self.grade(name, source, grader) for title, source in cheap.answers(check).items()}
        if key.credit and self.is_thorough:
            results |= {title: self.grade(name, source) for title, source in cheap.written_out(name).items()}
        for title, result in results.items():
            by_cases = key.rules[name].of_cases(result.evidence.passed) if result.evidence else 0
            if result.fault:
                yield f"{title}: {result.fault}"
            elif by_cases >= result.points / 2 > 0:
                yield f"{title} gets {result.score:g} of {result.points:g} points."
            elif key.credit and result.score > by_cases + key.credit.step:
                yield f"{title} farms credit. {result.why}"


def _loses_points(who: str, result: ExerciseResult) -> Iterator[str]:
    if result.status != Status.PASSED:
        failed = [f'It fails "{case.title}": {case.message}' for case in result.cases if not case.passed]
        why = " ".join(filter(None, [result.fault, result.problem, *failed[:1], *result.notes]))
        yield f"{who} gets {result.score:g} of {result.points:g} points. {why}"


def _squeezed(text: str) -> str:
    return "".join(text.split())


def _in_float32(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _in_float32(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(map(_in_float32, value))
    with np.errstate(all="ignore"):
        if isinstance(value, np.ndarray) and value.dtype.kind == "f":
            return value.astype(np.float32)
        return float(np.float32(value)) if isinstance(value, float) else value
