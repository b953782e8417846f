"""Grade one submission.

Every public case runs before any hidden one, and in another worker, so nothing that a student sees
at once can depend on a hidden input. References meet student code last, in workers whose text is dropped.
"""

import functools
from collections.abc import Callable, Collection
from dataclasses import dataclass, field

from autograder.errors import StaffError
from autograder.grade import marking
from autograder.grade.key import AnswerKey
from autograder.grade.record import ExerciseResult, Result
from autograder.grade.seat import Job, Seat
from autograder.grade.work import Work, libraries
from autograder.sandbox.pool import Sandbox
from autograder.sandbox.worker import Budget
from cpsy_core.checking.diagnosis import Judged
from cpsy_core.checking.frozen import Check
from cpsy_core.checking.notebook import Unreadable, locate, module_cells
from cpsy_core.checking.plan import Plan, make_plan
from cpsy_core.checking.program import Program

MAX_SHOWN_CODE = 10_000  # characters


class Grader:
    """Serves any number of students, from any number of threads. `timeout` replaces every time limit."""

    def __init__(self, key: AnswerKey, sandbox: Sandbox, timeout: float | None = None) -> None:
        self.key, self.sandbox = key, sandbox
        self.seconds = {name: timeout or seconds for name, seconds in key.seconds.items()}

    def grade(self, work: Work, only: Collection[str] | None = None) -> Result:
        try:
            return self.prepare(work, only)()
        except Unreadable as problem:
            return self.unreadable(str(problem))

    def prepare(self, work: Work, only: Collection[str] | None = None) -> Callable[[], Result]:
        """Do all that needs no worker, and give the rest as a function. Raises Unreadable."""
        sitting = _Sitting(self, work, [name for name in self.key.checks if only is None or name in only])
        return lambda: self._result(work, sitting.run())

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
            confinement=self.sandbox.confinement,
        )

    def unreadable(self, problem: str) -> Result:
        """Zero, flagged for staff."""
        exercises = [
            ExerciseResult(name, check.public_points, check.hidden_points, status="missing", problem=problem)
            for name, check in self.key.checks.items()
        ]
        confinement = self.sandbox.confinement
        return Result(
            self.key.assignment, exercises, problem=problem, flags=[problem], confinement=confinement
        )


@dataclass
class _Exercise:
    check: Check
    plan: Plan
    budget: Budget
    result: ExerciseResult
    judged: list[Judged] = field(default_factory=list)


class _Sitting:
    """The grading of one submission."""

    def __init__(self, grader: Grader, work: Work, names: list[str]) -> None:
        key = self.key = grader.key
        self.program = Program(work.cells, list(key.checks), work.modules)
        self.modules = self.program.modules
        self.locate = functools.partial(locate, [*work.cells, *module_cells(self.modules)])
        self.exercises = {name: self._prepare(key.checks[name], grader.seconds[name]) for name in names}
        statements = {each for exercise in self.exercises.values() for each in exercise.plan.statements}
        asked = libraries(statements, self.modules, key.packages)
        self.new_seat = functools.partial(Seat, grader.sandbox, key.packages, key.preload, asked)

    def _prepare(self, check: Check, seconds: float) -> _Exercise:
        plan = make_plan(self.program, check.name)
        order = list(self.key.checks)
        shown = plan.answer or self.program.answer(check.name)
        result = ExerciseResult(
            check.name,
            check.public_points,
            check.hidden_points,
            code=shown.source[:MAX_SHOWN_CODE] if shown else "",
            problem=plan.problem,
            notes=list(plan.notes),
            helpers=[name for name in plan.helpers if order.index(name) < order.index(check.name)],
            status=plan.status or "passed",
        )
        return _Exercise(check, plan, Budget(seconds), result)

    def run(self) -> list[ExerciseResult]:
        for step in (self._public, self._hidden):
            with self.new_seat() as seat:
                self._each(step, seat)
        self._each(self._follow_through)
        return [exercise.result for exercise in self.exercises.values()]

    def _each(self, step: Callable[..., None], *arguments: Seat) -> None:
        for exercise in self.exercises.values():
            result = exercise.result
            if not result.problem and not result.fault:
                try:
                    step(exercise, *arguments)
                except Exception as error:  # student code cannot raise here, so this is our own doing
                    cause = str(error) if isinstance(error, StaffError) else f"The checks raised {error!r}."
                    result.fault, result.status, result.score = cause, "fault", 0.0

    def _public(self, exercise: _Exercise, seat: Seat) -> None:
        check, result = exercise.check, exercise.result
        cases = check.tier(hidden=False)
        attempt = seat.attempt(Job(exercise.plan, check.calling, cases, self.modules), exercise.budget)
        exercise.judged = marking.judge_all(check, cases, attempt.outcomes, self.locate)
        result.cases = marking.case_results(exercise.judged)
        result.public_score = marking.score(check, exercise.judged)
        result.public_hints = marking.hints(check, exercise.judged)
        if marking.status(exercise.judged) != "passed":
            result.notes += [*attempt.explanations(self.locate), *exercise.plan.suspicions]
            result.waits_for = [name for name in result.helpers if self._fails_in_public(name)]
            result.notes += [
                f"This answer uses `{name}`, which fails its own checks. Mend that first: it may be the cause."
                for name in result.waits_for
            ]

    def _fails_in_public(self, name: str) -> bool:
        helper = self.exercises.get(name)
        return bool(
            helper and (helper.result.problem or not all(case.passed for case in helper.result.cases))
        )

    def _hidden(self, exercise: _Exercise, seat: Seat) -> None:
        check, result = exercise.check, exercise.result
        cases, outcomes = check.tier(hidden=True), []
        if not exercise.budget.is_spent and all(case.status != "forbidden" for case in result.cases):
            job = Job(exercise.plan, check.calling, cases, self.modules)
            outcomes = seat.attempt(job, exercise.budget).outcomes
        judged = marking.judge_all(check, cases, outcomes, self.locate)
        exercise.judged += judged
        result.cases += marking.case_results(judged)
        result.status, result.score = marking.status(exercise.judged), marking.score(check, exercise.judged)
        result.hints = marking.hints(check, exercise.judged)
        result.fingerprint = marking.fingerprint(exercise.judged)
        if marking.status(exercise.judged[: -len(cases)]) == "passed" != result.status:
            result.hidden_notes = list(exercise.plan.suspicions)

    def _follow_through(self, exercise: _Exercise) -> None:
        """A wrong helper is charged once: judge the answer again with the reference in the helper's place."""
        check, result = exercise.check, exercise.result
        wrong = [name for name in result.helpers if self._failed_as_written(name)]
        if result.status == "passed" or not wrong:
            return
        plan = make_plan(self.program, check.name, provided=wrong)
        references = {name: self.key.references[name] for name in wrong}
        job = Job(plan, check.calling, check.cases, self.modules, references)
        with self.new_seat() as seat:
            outcomes = seat.attempt(job, Budget(exercise.budget.limit)).outcomes
        judged = marking.judge_all(check, check.cases, outcomes)
        replaced = [name for name in wrong if name in plan.helpers]
        result.hints = marking.hints(check, judged)  # which the helper's mistake no longer masks
        if (score := marking.score(check, judged)) <= result.score:
            result.hidden_notes.append(
                f"This answer was also judged with `{'` and `'.join(replaced)}` put right, and did no better. "
                "So it has a mistake of its own."
            )
            return
        retried = marking.case_results(judged, with_text=False)
        result.cases = [*result.tier(hidden=False), *(case for case in retried if case.hidden)]
        result.status = next((case.status for case in retried if not case.passed), "passed")
        result.score, result.put_right, result.fingerprint, result.hidden_notes = score, replaced, "", []

    def _failed_as_written(self, name: str) -> bool:
        helper = self.exercises.get(name)
        return bool(helper and (helper.result.status != "passed" or helper.result.put_right))
