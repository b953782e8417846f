"""Grade one submission."""

from collections.abc import Callable, Collection
from dataclasses import replace

from autograder.grade.examination import Examination
from autograder.grade.key import AnswerKey
from autograder.grade.record import ExerciseResult, Result
from autograder.grade.walking import Walker
from autograder.grade.work import Work, own_part
from autograder.sandbox.pool import Sandbox
from cpsy_check.cases import Asked, callings
from cpsy_check.reading.cells import Unreadable
from cpsy_check.verdict import Status


class Grader:
    """Serves any number of students, from any number of threads. `timeout` replaces every time limit."""

    def __init__(self, key: AnswerKey, sandbox: Sandbox, timeout: float | None = None) -> None:
        self.key, self.sandbox = key, sandbox
        self.looks_for_slips = True
        self.seconds = {name: timeout or seconds for name, seconds in key.seconds.items()}

    def grade(self, work: Work, only: Collection[str] | None = None) -> Result:
        try:
            return self.prepare(work, only)()
        except Unreadable as problem:
            return self.unreadable(str(problem))

    def prepare(self, work: Work, only: Collection[str] | None = None) -> Callable[[], Result]:
        """Do all that needs no worker, and give the rest as a function. Raises Unreadable."""
        work = own_part(work, self.key.files)
        names = [name for name in self.key.checks if only is None or name in only]
        tests = {
            name: self.seconds[name] for name in names if self.key.checks[name].calling.asked == Asked.TESTS
        }
        examination = Examination(
            self.key, self.sandbox, self.seconds, work, [n for n in names if n not in tests]
        )
        walker = Walker(self.key, self.sandbox, tests, work, callings(self.key.checks)) if tests else None

        def run() -> Result:
            results = [*examination.run(self.looks_for_slips), *(walker.run() if walker else [])]
            return self._result(work, sorted(results, key=lambda each: names.index(each.name)))

        return run

    def _result(self, work: Work, exercises: list[ExerciseResult]) -> Result:
        faults = [
            f"No score for {e.name}, through no fault of the student's. {e.fault}"
            for e in exercises
            if e.fault
        ]
        return Result(
            self.key.assignment,
            exercises,
            work.file,
            notes=list(work.notes),
            flags=[*work.flags, *faults],
            confinement=self.sandbox.protection.given,
            exposure=self.sandbox.protection.lacking,
        ).scored(self.key.rules)

    def unreadable(self, problem: str) -> Result:
        """Zero, flagged for staff."""
        exercises = [
            ExerciseResult(
                name, check.public_points, check.hidden_points, status=Status.MISSING, problem=problem
            )
            for name, check in self.key.checks.items()
        ]
        return replace(self._result(Work([], flags=[problem]), exercises), problem=problem)
