"""Which of one student's workers runs what.

A fork is cheap, so each stage and each replay gets a new one. A spawned worker costs an import, so a student
has at most three at a time: one for verdicts, and only if need be one for replays and one for searches.
"""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Self

from autograder.grade.key import AnswerKey
from autograder.grade.work import libraries, statements_of
from autograder.grade.worker_slot import WorkerSlot
from autograder.sandbox.pool import Sandbox
from cpsy_check.reading.plan import Plan


class Workers:
    """`plans` are those of the student's answers, by exercise."""

    def __init__(
        self, key: AnswerKey, sandbox: Sandbox, plans: Mapping[str, Plan], modules: dict[str, str]
    ) -> None:
        self._key, self._sandbox, self._modules = key, sandbox, modules
        self._started = {name: plan for name, plan in plans.items() if not plan.problem}
        self._verdicts = WorkerSlot(sandbox, key.packages, *self._needs(self._started, is_whole=True))
        self._replays, self._searches = (WorkerSlot(sandbox, key.packages, []) for _ in range(2))

    def renew(self) -> None:
        """What has run so far must not change what follows."""
        self._verdicts.renew()

    @contextmanager
    def for_verdict(self, name: str, plan: Plan) -> Iterator[WorkerSlot]:
        if not plan.is_replay:
            if plan is not self._started.get(name):
                self._verdicts.need(*self._needs({name: plan}, is_whole=True))
            yield self._verdicts
            return
        # A replay can change anything, so it never shares a worker with other answers.
        self._replays.need(*self._needs({name: plan}))
        try:
            yield self._replays
        finally:
            self._replays.renew()

    @contextmanager
    def for_search(self, name: str, plan: Plan, failing: Mapping[str, Plan]) -> Iterator[WorkerSlot]:
        """`failing` are the answers that may be searched later."""
        if self._sandbox.forks:  # the slot replaces this worker before its next verdict
            with self.for_verdict(name, plan) as slot:
                yield slot
            return
        self._searches.need(*self._needs({**failing, name: plan}))
        try:
            yield self._searches
        finally:
            self._searches.renew()

    def _needs(self, plans: Mapping[str, Plan], is_whole: bool = False) -> tuple[list[str], list[str]]:
        """The modules to load: those that the staff's code uses, and those that the answers name.

        Unless `is_whole`, what torch loads for an optimiser is left out if these answers use none.
        """
        key = self._key
        if self._sandbox.forks:
            return key.preload, self._named_in(plans.values())
        # For all the started answers, so that the next one does not need another worker.
        asked = self._named_in([*self._started.values(), *plans.values()])
        staff = [
            each for text in self._staff_code({**self._started, **plans}) for each in statements_of(text)
        ]
        named = libraries(staff, {}, key.packages)
        packages = {name.partition(".")[0] for name in (*named, *asked)}
        if key.library in packages:  # whose functions may import anything
            return key.preload, asked
        texts = [
            *self._staff_code(plans),
            *(each.source for plan in plans.values() for each in plan.statements),
        ]
        if not is_whole and not any("optim" in text for text in texts):
            packages -= {"torch"}
        return [*named, *(name for name in key.preload if name.partition(".")[0] in packages)], asked

    def _named_in(self, plans: Iterable[Plan]) -> list[str]:
        return libraries(
            {each for plan in plans for each in plan.statements}, self._modules, self._key.packages
        )

    def _staff_code(self, names: Iterable[str]) -> list[str]:
        key = self._key
        return [text for name in names for text in (key.references[name], key.checks[name].calling.probe)]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._verdicts, self._replays, self._searches:
            pass
