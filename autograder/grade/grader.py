"""Grade one submission.

Every public case runs before any hidden one, and in another worker, so nothing that a student sees
at once can depend on a hidden input. References meet student code last, in workers whose text is dropped.
"""

import functools
from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace

from autograder.errors import StaffError
from autograder.grade import case_results
from autograder.grade.key import AnswerKey
from autograder.grade.record import ExerciseResult, Result
from autograder.grade.work import Work, libraries, require_installed
from autograder.grade.worker_slot import Job, WorkerSlot
from autograder.sandbox.pool import Sandbox
from autograder.sandbox.worker import Budget
from cpsy_check.cases import Check
from cpsy_check.judging import scoring
from cpsy_check.judging.diagnosis import Judged
from cpsy_check.reading.cells import Unreadable, locate, module_cells
from cpsy_check.reading.plan import Plan, make_plan
from cpsy_check.reading.program import Program
from cpsy_check.verdict import Status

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
        grading = _Grading(self, work, [name for name in self.key.checks if only is None or name in only])
        return lambda: self._result(work, grading.run())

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
        )

    def unreadable(self, problem: str) -> Result:
        """Zero, flagged for staff."""
        exercises = [
            ExerciseResult(
                name, check.public_points, check.hidden_points, status=Status.MISSING, problem=problem
            )
            for name, check in self.key.checks.items()
        ]
        return replace(self._result(Work([], flags=[problem]), exercises), problem=problem)


@dataclass
class _Exercise:
    check: Check
    plan: Plan
    budget: Budget
    result: ExerciseResult
    judged: list[Judged] = field(default_factory=list)


class _Grading:
    """The grading of one submission."""

    def __init__(self, grader: Grader, work: Work, names: list[str]) -> None:
        key = self.key = grader.key
        self.program = Program(work.cells, list(key.checks), work.modules, key.library)
        self.modules = self.program.modules
        self.locate = functools.partial(locate, [*work.cells, *module_cells(self.modules)])
        self.exercises = {name: self._prepare(key.checks[name], grader.seconds[name]) for name in names}
        statements = {each for exercise in self.exercises.values() for each in exercise.plan.statements}
        asked = libraries(statements, self.modules, key.packages)
        self.new_slot = functools.partial(WorkerSlot, grader.sandbox, key.packages, key.preload, asked)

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
            status=plan.status or Status.NOT_RUN,
        )
        return _Exercise(check, plan, Budget(seconds), result)

    def run(self) -> list[ExerciseResult]:
        for step in (self._public, self._hidden):
            with self.new_slot() as slot:
                self._each(step, slot)
        self._each(self._follow_through)
        return [exercise.result for exercise in self.exercises.values()]

    def _each(self, step: Callable[..., None], *arguments: WorkerSlot) -> None:
        for exercise in self.exercises.values():
            result = exercise.result
            if not result.problem and not result.fault:
                try:
                    step(exercise, *arguments)
                except Exception as error:  # student code cannot raise here, so this is our own doing
                    cause = str(error) if isinstance(error, StaffError) else f"The checks raised {error!r}."
                    result.fault, result.status, result.score = cause, Status.FAULT, 0.0

    def _public(self, exercise: _Exercise, slot: WorkerSlot) -> None:
        check, result = exercise.check, exercise.result
        cases = check.tier(hidden=False)
        attempt = slot.attempt(Job(exercise.plan, check.calling, cases, self.modules), exercise.budget)
        exercise.judged = case_results.judge_all(check, cases, attempt.outcomes, self.locate)
        result.cases = case_results.case_results(exercise.judged)
        result.public_score = scoring.score(check, exercise.judged)
        result.public_hints = case_results.hints(check, exercise.judged)
        if case_results.status(exercise.judged) != Status.PASSED:
            result.notes += [*attempt.explanations(self.locate), *exercise.plan.suspicions]
            result.waits_for = [name for name in result.helpers if self._fails_in_public(name)]
            result.notes += [
                f"This answer uses `{name}`, which fails its own checks. Fix that first: it may be the cause."
                for name in result.waits_for
            ]

    def _fails_in_public(self, name: str) -> bool:
        helper = self.exercises.get(name)
        return bool(
            helper and (helper.result.problem or not all(case.passed for case in helper.result.cases))
        )

    def _hidden(self, exercise: _Exercise, slot: WorkerSlot) -> None:
        check, result = exercise.check, exercise.result
        cases, outcomes = check.tier(hidden=True), []
        if not exercise.budget.is_spent and not scoring.forfeit(exercise.judged, hidden=True):
            job = Job(exercise.plan, check.calling, cases, self.modules)
            outcomes = slot.attempt(job, exercise.budget).outcomes
        judged = case_results.judge_all(check, cases, outcomes, self.locate)
        exercise.judged += judged
        result.cases += case_results.case_results(judged)
        result.status, result.score = (
            case_results.status(exercise.judged),
            scoring.score(check, exercise.judged),
        )
        result.hints = case_results.hints(check, exercise.judged)
        result.fingerprint = case_results.fingerprint(exercise.judged)
        result.stopped = next(filter(None, (entry.outcome.stopped for entry in exercise.judged)), "")
        if result.status != Status.PASSED:
            require_installed(libraries(exercise.plan.statements, self.modules, self.key.installed))
        if case_results.status(exercise.judged[: -len(cases)]) == Status.PASSED != result.status:
            result.hidden_notes = list(exercise.plan.suspicions)

    def _follow_through(self, exercise: _Exercise) -> None:
        """A wrong helper is charged once: judge the answer again with the reference in the helper's place."""
        check, result = exercise.check, exercise.result
        wrong = [name for name in result.helpers if self._failed_as_written(name)]
        if result.status == Status.PASSED or not wrong:
            return
        plan = make_plan(self.program, check.name, provided=wrong)
        references = {name: self.key.references[name] for name in wrong}
        job = Job(plan, check.calling, check.cases, self.modules, references)
        with self.new_slot() as slot:
            outcomes = slot.attempt(job, Budget(exercise.budget.limit)).outcomes
        judged = case_results.judge_all(check, check.cases, outcomes)
        replaced = [name for name in wrong if name in plan.helpers]
        result.hints = case_results.hints(check, judged)  # which the helper's mistake no longer masks
        if (score := scoring.score(check, judged)) <= result.score:
            result.hidden_notes.append(
                f"This answer was also judged with `{'` and `'.join(replaced)}` put right, and did no better. "
                "So it has a mistake of its own."
            )
            return
        retried = case_results.case_results(judged, with_text=False)
        result.cases = [*result.tier(hidden=False), *(case for case in retried if case.hidden)]
        result.status = next((case.status for case in retried if not case.passed), Status.PASSED)
        result.score, result.put_right, result.fingerprint, result.hidden_notes = score, replaced, "", []

    def _failed_as_written(self, name: str) -> bool:
        helper = self.exercises.get(name)
        return bool(helper and (helper.result.status != Status.PASSED or helper.result.put_right))
