"""One worker's place: started at first use, and again whenever an exercise has spoilt it."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Self

from autograder.errors import StaffError
from autograder.sandbox.pool import Sandbox
from autograder.sandbox.worker import Budget, Worker
from cpsy_check.cases import Calling, FrozenCase, Outcome
from cpsy_check.reading.plan import Plan
from cpsy_check.running.attempt import Attempt, attempt
from cpsy_check.running.time_limit import timed_out
from cpsy_check.slips.search import STRIDE, Path, Search

MAX_HANGS = 2
SECONDS_TO_LOOK = 5  # for a worker to say whether its libraries are unchanged


@dataclass(frozen=True)
class Job:
    plan: Plan
    calling: Calling
    cases: Sequence[FrozenCase]
    modules: dict[str, str] = field(default_factory=dict)
    provided: Mapping[str, str] = field(default_factory=dict)  # references that stand in for helpers
    imported: list[str] | None = None  # for trusted code: gets the modules that it loads as it runs
    files: Mapping[str, bytes] = field(default_factory=dict)  # other than modules


class WorkerSlot:
    """Never share one between students. A worker that has searched gives no verdict."""

    def __init__(
        self, sandbox: Sandbox, packages: Sequence[str], trusted: Sequence[str], asked: Sequence[str] = ()
    ) -> None:
        self._sandbox, self._packages, self._preload = sandbox, packages, (trusted, asked)
        self._worker: Worker | None = None
        self._knows_the_values = False

    def need(self, trusted: Sequence[str], asked: Sequence[str]) -> None:
        """From now on the worker has these modules too. It is replaced if it lacks one."""
        had_trusted, had_asked = self._preload
        if not {*had_trusted, *had_asked}.issuperset([*trusted, *asked]):
            self._preload = list(dict.fromkeys([*had_trusted, *trusted])), sorted({*had_asked, *asked})
            self.close()

    def renew(self) -> None:
        """The next job gets a new fork. A spawned worker is kept if nothing has patched its libraries."""
        if self._worker and not self._sandbox.forks:
            with suppress(StaffError), self._worker.watched(Budget(SECONDS_TO_LOOK)):
                is_as_new = self._worker.ask("is_as_new").value is True
                self._worker.spoilt |= not is_as_new
            if not self._worker.spoilt:
                return
        self.close()

    def attempt(self, job: Job, budget: Budget) -> Attempt:
        if self._knows_the_values:
            self.close()
        was_used = self._worker is not None
        worker = self._worker = self._worker or self._sandbox.start_worker(*self._preload)
        try:
            with worker.exercise(budget, self._packages, job.modules, job.files):
                self._provide(worker, job)
                result = attempt(worker, job.plan, job.calling, job.cases)
                if any(
                    each.error or each.stopped
                    for each in [*result.outcomes, *dict(result.failed_statements).values()]
                ):
                    worker.require_room()
                if job.imported is not None:
                    job.imported.extend(worker.ask("new_modules").value or [])
        finally:
            if worker.spoilt:
                self.close()
        if budget.is_spent and not worker.stopped:  # it ended between two looks at the clock
            return Attempt([Outcome(stopped=timed_out(budget.limit))], result.failed_statements)
        if was_used and worker.stopped and not budget.is_spent:
            return self.attempt(job, budget)  # an earlier exercise may be to blame
        if worker.exceeded:
            # When that is noticed varies from run to run, and the score must not.
            return Attempt([Outcome(stopped=worker.stopped)], result.failed_statements)
        return result

    def search(self, job: Job, search: Search, seconds: float) -> Path:
        """The worker is given the cases' right values, so nothing that it runs afterwards may count."""
        for _ in range(MAX_HANGS):
            self._knows_the_values = True
            worker = self._worker = self._worker or self._sandbox.start_worker(*self._preload)
            try:
                with worker.exercise(Budget(seconds), self._packages, job.modules, job.files):
                    self._provide(worker, job)
                    attempt(worker, job.plan, job.calling, [])
                    path, tries = worker.search(search)
            finally:
                if worker.spoilt:
                    self.close()
            if path is not None:
                return path
            search = replace(search, start=tries + STRIDE)  # past the edit that hung or crashed
        return []

    def _provide(self, worker: Worker, job: Job) -> None:
        for name, source in job.provided.items():
            if worker.ask("provide", name, source).stopped:
                raise StaffError(f"The reference for `{name}` could not be loaded as a helper.")

    def close(self) -> None:
        worker, self._worker, self._knows_the_values = self._worker, None, False
        if worker:
            self._sandbox.end_worker(worker)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
