"""Go through a notebook once, cell by cell, and run each exercise's tests at its place, as Otter and nbgrader do."""

import itertools
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from typing import Protocol

from cpsy_check.cases import Calling, FrozenCase, Outcome
from cpsy_check.reading.cells import Cell
from cpsy_check.reading.statements import Statement, parse_cell
from cpsy_check.running.attempt import Attempt, Runner, packed

MAX_STUCK = 5
# A notebook shows a cell's figures when it ends, and the next cell starts with none.
CLOSE_FIGURES = "getattr(__import__('sys').modules.get('matplotlib.pyplot'), 'close', len)('all')"


class Kernel(Protocol):
    def timed(self, seconds: float) -> AbstractContextManager[Runner]:
        """With the names that it had the last time, unless it has been restarted."""

    def restart(self) -> None: ...


class Walk:
    """A cell that has to be stopped is skipped from there on, as if the student had interrupted it."""

    def __init__(self, kernel: Kernel) -> None:
        self._kernel, self._done = kernel, 0
        self._failed: dict[Statement, Outcome] = {}
        self._stuck: list[Statement] = []
        self._reported = 0

    def attempt(
        self, statements: Sequence[Statement], calling: Calling, cases: Sequence[FrozenCase], seconds: float
    ) -> Attempt:
        """`statements` begin with those of the last call. The failures are of those that are new."""
        while len(self._stuck) <= MAX_STUCK and not self._catch_up(statements, calling, seconds):
            self._restart()
        failed = [(each, self._failed[each]) for each in statements[self._reported :] if each in self._failed]
        self._reported = len(statements)
        if len(self._stuck) > MAX_STUCK:
            return Attempt(
                [Outcome(stopped=f"was not reached: over {MAX_STUCK} cells above it had to be stopped")],
                failed,
            )
        outcomes = []
        for index, case in enumerate(cases):
            with self._kernel.timed(seconds) as runner:
                outcomes += list(runner.call_each(calling, [(case.args, case.kwargs)]))
            if outcomes[-1].stopped:
                self._restart()
                if sum(bool(each.stopped) for each in outcomes) > 1 or index == len(cases) - 1:
                    break
                self._catch_up(statements, calling, seconds)
        return Attempt(outcomes, failed)

    def _restart(self) -> None:
        self._kernel.restart()
        self._done = 0

    def _catch_up(self, statements: Sequence[Statement], calling: Calling, seconds: float) -> bool:
        before = parse_cell(Cell("the seed", f"{CLOSE_FIGURES}\n{calling.before_each_cell}")).statements
        for _, group in itertools.groupby(statements[self._done :], lambda each: each.cell):
            with self._kernel.timed(seconds) as runner:
                for statement, outcome in self._run_cell(runner, [*before, *group]):
                    self._failed[statement] = outcome
                    if outcome.stopped:
                        self._stuck.append(statement)
                        return False
        self._done = len(statements)
        return True

    def _run_cell(
        self, runner: Runner, statements: Sequence[Statement]
    ) -> Iterator[tuple[Statement, Outcome]]:
        for statement in itertools.takewhile(lambda each: each not in self._stuck, statements):
            [outcome] = runner.run_each([packed(statement, exactly=True, reseeds=False)])
            if outcome.error or outcome.stopped:
                yield statement, outcome
                return
