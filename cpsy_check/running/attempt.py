"""Run one answer's statements and then its cases, in a workspace here or in a worker."""

import marshal
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol

from cpsy_check.cases import Calling, FrozenCase, Outcome
from cpsy_check.judging.ladder import Locate, describe_error
from cpsy_check.reading.plan import Plan
from cpsy_check.reading.statements import Statement
from cpsy_check.running.calling import Arguments


class Runner(Protocol):
    """Both give one outcome for each item, and end early after one that was stopped."""

    def run_each(self, statements: Sequence[bytes]) -> Iterator[Outcome]: ...

    def call_each(self, how: Calling, arguments: Sequence[Arguments]) -> Iterator[Outcome]: ...


@dataclass(frozen=True)
class Attempt:
    outcomes: list[Outcome]  # fewer than the cases when the worker was stopped
    failed_statements: list[tuple[Statement, Outcome]] = field(default_factory=list)

    def explanations(self, locate: Locate) -> list[str]:
        """Why something that the answer needs is not there. Only for attempts at public cases."""
        notes = []
        for statement, outcome in self.failed_statements[:3]:
            names = ", ".join(f"`{name}`" for name in sorted(statement.binds | statement.fills)[:5]) or "it"
            where = locate(outcome.place, outcome.line) or locate(statement.cell.label, statement.node.lineno)
            subject = (
                f"Your answer needs {names} from the statement"
                if names != "it"
                else "Your answer comes after the statement"
            )
            why = f"It {outcome.stopped}." if outcome.stopped else describe_error(outcome, where)
            notes.append(f"{subject} at {statement.where}, which failed. {why}")
        return notes


def attempt(runner: Runner, plan: Plan, calling: Calling, cases: Sequence[FrozenCase]) -> Attempt:
    failed = _prepare(runner, plan)
    for statement, outcome in failed:
        if outcome.stopped or statement is plan.answer:
            # The answer itself was never reached, so this is what happened to every case.
            outcomes = [replace(outcome, value=None)] * (1 if outcome.stopped else len(cases))
            return Attempt(outcomes, [entry for entry in failed if entry[0] is not plan.answer])
    return Attempt(list(runner.call_each(calling, [(case.args, case.kwargs) for case in cases])), failed)


def packed(statement: Statement, exactly: bool = False, reseeds: bool = True) -> bytes:
    return marshal.dumps(
        (statement.exact_code if exactly else statement.code, statement.first_line, statement.source, reseeds)
    )


def _run(
    runner: Runner, statements: Sequence[Statement], exactly: bool, plan: Plan
) -> Iterator[tuple[Statement, Outcome]]:
    broken = set()
    for batch in [[each] for each in statements] if plan.ends_cells else [statements]:
        if batch[0].cell not in broken:
            outcomes = list(
                runner.run_each([packed(statement, exactly, not plan.is_in_place) for statement in batch])
            )
            broken |= {batch[0].cell for outcome in outcomes if outcome.error}
            yield from zip(batch, outcomes)


def _prepare(runner: Runner, plan: Plan) -> list[tuple[Statement, Outcome]]:
    """As in a notebook, an error does not stop what follows, and what ran too early is run again."""
    failed: dict[Statement, Outcome] = {}
    statements = plan.statements
    exactly = plan.is_replay and not any("__future__.annotations" in each.imports for each in statements)
    while statements:
        for statement, outcome in _run(runner, statements, exactly, plan):
            failed.pop(statement, None)
            if outcome.stopped:
                return [(statement, outcome)]
            if outcome.error:
                failed[statement] = outcome
        too_early = [statement for statement, outcome in failed.items() if outcome.error == "NameError"]
        statements = too_early if len(too_early) < len(statements) and not plan.is_replay else []
    return list(failed.items())
