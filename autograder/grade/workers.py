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
        self._verdicts = WorkerSlot(sandbox, key.packages, *self._needs(self._started))
        self._replays, self._searches = (WorkerSlot(sandbox, key.packages, []) for _ in range(2))

    def renew(self) -> None:
        """What has run so far must not change what follows."""
        self._verdicts.renew()

    @contextmanager
    def for_verdict(self, name: str, plan: Plan) -> Iterator[WorkerSlot]:
        if not plan.is_replay:
            if plan is not self._started.get(name):
                self._verdicts.need(*self._needs({name: plan}))
            yield self._verdicts
            return
        # A replay can change anything, so it never shares a worker with other answers.
        self._replays.need(*self._needs({**self._started, name: plan}))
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
        self._searches.need(*self._needs({**failing, name: plan}, is_for_search=True))
        try:
            yield self._searches
        finally:
            self._searches.renew()

    def _needs(self, plans: Mapping[str, Plan], is_for_search: bool = False) -> tuple[list[str], list[str]]:
        """The modules to load for these answers: those that the staff's code uses, and those that they name."""
        key, statements = self._key, {each for plan in plans.values() for each in plan.statements}
        asked = libraries(statements, self._modules, key.packages)
        if self._sandbox.forks:
            return key.preload, asked
        staff = [text for name in plans for text in (key.references[name], key.checks[name].calling.probe)]
        named = libraries([each for text in staff for each in statements_of(text)], {}, key.packages)
        packages = _packages([*named, *asked])
        if key.library in packages:  # whose functions may import anything
            return key.preload, asked
        if is_for_search and not any("optim" in text for text in [*staff, *(s.source for s in statements)]):
            packages -= {"torch"}  # its optimisers load as much again as torch itself
        return [*named, *(name for name in key.preload if _packages([name]) <= packages)], asked

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._verdicts, self._replays, self._searches:
            pass


def _packages(modules: Iterable[str]) -> set[str]:
    return {name.partition(".")[0] for name in modules}
