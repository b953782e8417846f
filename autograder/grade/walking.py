"""Grade the exercises that are `Tests`: one walk through the notebook for the public ones, and one for the hidden."""

import functools
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager

from autograder.errors import StaffError
from autograder.grade import case_results
from autograder.grade.key import AnswerKey, decoded
from autograder.grade.record import MAX_SHOWN_CODE, ExerciseResult
from autograder.grade.work import Work, libraries, require_installed, statements_of
from autograder.sandbox.pool import Sandbox
from autograder.sandbox.worker import Budget, Worker
from cpsy_check.cases import Calling
from cpsy_check.judging import scoring
from cpsy_check.judging.diagnosis import judge_cases
from cpsy_check.judging.scoring import Evidence
from cpsy_check.reading.cells import locate
from cpsy_check.reading.plan import make_plan
from cpsy_check.reading.program import Program
from cpsy_check.running.trial import Trial
from cpsy_check.running.walk import Walk
from cpsy_check.verdict import Status


class Walker:
    def __init__(
        self,
        key: AnswerKey,
        sandbox: Sandbox,
        seconds: Mapping[str, float],
        work: Work,
        callings: Mapping[str, Calling],
        imported: list[str] | None = None,
    ) -> None:
        """For the master, `imported` gets the modules that it loads as it runs."""
        self.key, self.sandbox, self.work, self.imported, self._seconds = (
            key,
            sandbox,
            work,
            imported,
            seconds,
        )
        self._program = Program(work.cells, callings, work.modules, key.library, key.starter_text)
        self._plan = functools.cache(functools.partial(make_plan, self._program))
        self.locate = functools.partial(locate, work.cells)
        tests = [
            each
            for name in seconds
            for case in key.checks[name].cases
            for each in statements_of(case.args[0])
        ]
        self.asked = libraries([*self._program.statements, *tests], self._program.modules, key.packages)

    def trials(self, names: Sequence[str], hidden: bool) -> Iterator[tuple[str, Trial]]:
        """In the hidden walk, an exercise with no hidden test runs its public ones, for what they leave behind."""
        started = sorted(
            (name for name in names if not self._plan(name).status),
            key=lambda name: len(self._plan(name).statements),
        )
        while started and hidden and not self.key.checks[started[-1]].tier(hidden):
            started.pop()
        files = {
            **self.work.files,
            **self.key.given_files,
            **decoded(self.key.files_of_tests if hidden else {}),
        }
        with closing(_InAWorker(self, files)) as kernel:
            walk = Walk(kernel)
            for name in started:
                check, plan = self.key.checks[name], self._plan(name)
                cases = check.tier(hidden) or check.tier(hidden=False)
                attempt = walk.attempt(plan.statements, check.calling, cases, self._seconds[name])
                if check.tier(hidden) or not hidden:
                    yield (
                        name,
                        Trial(
                            plan,
                            attempt,
                            judge_cases(check, cases, attempt.outcomes[: len(cases)], self.locate),
                        ),
                    )

    def run(self) -> list[ExerciseResult]:
        names = list(self._seconds)
        results = {name: self._begun(name) for name in names}
        try:
            public, hidden = dict(self.trials(names, hidden=False)), dict(self.trials(names, hidden=True))
            for name, trial in public.items():
                self._note(results[name], trial, hidden.get(name))
        except Exception as error:  # student code cannot raise here, so this is our own doing
            cause = str(error) if isinstance(error, StaffError) else f"The checks raised {error!r}."
            for result in (each for each in results.values() if not each.problem):
                result.fault, result.status = cause, Status.FAULT
        return list(results.values())

    def _begun(self, name: str) -> ExerciseResult:
        check, plan = self.key.checks[name], self._plan(name)
        result = ExerciseResult(
            name, check.public_points, check.hidden_points, plan.code[:MAX_SHOWN_CODE], plan.problem
        )
        result.status, result.is_untouched = plan.status or Status.NOT_RUN, plan.is_untouched
        result.is_self_judged = check.is_self_judged
        return result

    def _note(self, result: ExerciseResult, public: Trial, hidden: Trial | None) -> None:
        check, judged = self.key.checks[result.name], [*public.judged, *(hidden.judged if hidden else [])]
        passed = scoring.passed(check, judged)
        result.cases, result.status = case_results.case_results(judged), case_results.status(judged)
        result.evidence, result.fingerprint = (
            Evidence(passed, passed[0], passed),
            case_results.fingerprint(judged),
        )
        result.stopped = next(filter(None, (entry.outcome.stopped for entry in judged)), "")
        if result.status == Status.PASSED:
            return
        notes = [*public.attempt.explanations(self.locate), *public.plan.suspicions]
        if public.passed or not public.judged:  # that there are notes would tell of a hidden failure
            result.hidden_notes = notes
        else:
            result.notes = notes
        require_installed(each for each in self.asked if each.partition(".")[0] != self.key.library)
        for _, outcome in public.attempt.failed_statements:
            if outcome.stopped:
                result.not_loaded = f"has a cell that {outcome.stopped}"
            elif outcome.lacks and outcome.error != "NameError":
                result.not_loaded = f"lacks `{outcome.lacks}`"
        if public.plan.suspicions:
            result.not_loaded = "has a cell that does not parse"


class _InAWorker:
    def __init__(self, walker: Walker, files: Mapping[str, bytes]) -> None:
        self._walker, self._files = walker, files
        self._worker: Worker | None = None

    @contextmanager
    def timed(self, seconds: float) -> Iterator[Worker]:
        walker, is_new = self._walker, self._worker is None
        worker = self._worker = self._worker or walker.sandbox.start_worker(walker.key.preload, walker.asked)
        if is_new:
            worker.begin(walker.key.packages, walker.work.modules, self._files)
            worker.require_room()
        with worker.watched(Budget(seconds)):
            yield worker

    def restart(self) -> None:
        worker, self._worker = self._worker, None
        if worker:
            self._walker.sandbox.end_worker(worker)

    def close(self) -> None:
        if self._worker and self._walker.imported is not None:
            self._walker.imported.extend(self._worker.ask("new_modules").value or [])
        self.restart()
