"""Where a listing is run: in a confined worker, which serves no other listing."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any, Self

from autograder.grade.key import AnswerKey
from autograder.grade.work import libraries, statements_of
from autograder.grade.worker_slot import Job, WorkerSlot
from autograder.quiz.inputs import Call, Input
from autograder.quiz.listing import Listing
from autograder.quiz.steps import counted
from autograder.sandbox.pool import Sandbox
from autograder.sandbox.worker import Budget
from cpsy_check.cases import Calling, FrozenCase
from cpsy_check.reading.plan import Plan

SECONDS = (
    20  # for one request. Runs are limited by a count of lines, so this only ends a hang inside a library
)


@dataclass(frozen=True)
class Fact:
    """A variable's value just after a line, or with no name, what the function returned."""

    name: str
    line: int
    is_in_loop: bool  # and so this is from the last time that the line ran
    value: Any  # only its shape, for an input that is given by shapes
    effort: float  # of working it out by hand


Trace = list[Fact]  # the result last. Empty when the run failed


@cache
def _probe(name: str) -> str:
    return files("autograder.quiz.probes").joinpath(f"{name}.py").read_text("utf-8")


class Bench:
    def __init__(self, key: AnswerKey, sandbox: Sandbox, listing: Listing) -> None:
        self._listing, self._check = listing, key.checks[listing.name]
        self._plan = Plan(statements_of(f"{listing.above}\n{listing.source}"))
        asked = libraries(self._plan.statements, {}, key.packages)
        self._slot = WorkerSlot(sandbox, key.packages, key.preload, asked)
        self._is_stuck = False

    def public_calls(self) -> list[Call]:
        """For the reference alone. Hidden cases never reach paper."""
        requests = [
            (self._check.calling.probe, case.args, case.kwargs) for case in self._check.tier(hidden=False)
        ]
        return [call for calls in self._ask("recording", requests) for call in calls or []]

    def traces(self, versions: Sequence[Listing], inputs: Sequence[Input]) -> list[list[Trace]]:
        """For each version of the listing, one for each input."""
        calls = [each.for_worker() for each in inputs]
        replies = self._ask("tracing", [("traces", each.name, counted(each), calls) for each in versions])
        return [
            list(
                map(
                    _trace,
                    reply if isinstance(reply, list) and len(reply) == len(calls) else [0] * len(calls),
                )
            )
            for reply in replies
        ]

    def is_only_line(self, wrong: Listing, line: int, inputs: Sequence[Input]) -> bool:
        """Whether no small edit of another line puts `wrong` right on these inputs."""
        right, calls = self._listing, [each.for_worker() for each in inputs]
        request = ("has_rival", right.name, right.above, right.source, wrong.source, line, calls)
        return self._ask("tracing", [request])[0] is False

    def _ask(self, probe: str, requests: Sequence[tuple[Any, ...]]) -> list[Any]:
        """None for each request that failed. Once the worker has been stopped, all do."""
        values = []
        if not self._is_stuck:
            cases = [FrozenCase("", False, request, {}, {}) for request in requests]
            job = Job(self._plan, Calling(self._listing.name, [], _probe(probe), []), cases)
            outcomes = self._slot.attempt(job, Budget(SECONDS)).outcomes
            self._is_stuck = any(outcome.stopped for outcome in outcomes)
            values = [outcome.value for outcome in outcomes]
        return values + [None] * (len(requests) - len(values))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._slot.close()


def _trace(reply: Any) -> Trace:
    """A worker's reply is untrusted."""
    facts = []
    for fields in reply if isinstance(reply, list) else []:
        match fields:
            case [str(name), int(line), bool(is_in_loop), value, float(effort)]:
                facts.append(Fact(name, line, is_in_loop, value, effort))
    return facts if facts and not facts[-1].name else []
