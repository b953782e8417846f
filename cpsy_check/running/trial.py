"""One way to run an answer, with what came of it, and the choice of the best among several."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace

from cpsy_check.judging.diagnosis import Judged
from cpsy_check.reading.plan import Plan
from cpsy_check.reading.replay import Replays
from cpsy_check.running.attempt import Attempt
from cpsy_check.verdict import Status

MAX_STUCK = 3  # statements of one notebook that may each use up a time limit


@dataclass(frozen=True)
class Trial:
    plan: Plan
    attempt: Attempt
    judged: list[Judged]  # none when the plan has nothing to run

    @property
    def passed(self) -> bool:
        return bool(self.judged) and all(entry.verdict.passed for entry in self.judged)

    @property
    def rank(self) -> tuple[int, int]:
        """More cases passed, and then more of them answered at all."""
        verdicts = [entry.verdict for entry in self.judged]
        if any(verdict.status == Status.FORBIDDEN for verdict in verdicts):
            return 0, 0
        returned = [
            e
            for e in self.judged
            if not (e.outcome.error or e.outcome.stopped or e.verdict.status == Status.NOT_RUN)
        ]
        return sum(verdict.passed for verdict in verdicts), len(returned)


def best_trial(
    name: str, first: Trial, replays: Replays, run: Callable[[Plan], Trial], provided: Collection[str] = ()
) -> Trial:
    """`first`, unless it fails and the answer does better as the student saw it."""
    best, tried = first, list[Plan]()
    while not best.passed and len(replays.stuck) <= MAX_STUCK:
        plan = next((each for each in replays.of(name, first.plan, provided) if each not in tried), None)
        if plan is None:
            break
        tried.append(plan)
        trial = run(plan)
        # An error may come from what was left out, so the rest of its cell has run. It may also be the student's.
        cut_short = {each.cell: each for each, _ in reversed(trial.attempt.failed_statements)}
        if not trial.passed and any(
            s.cell in cut_short and s.first_line > cut_short[s.cell].first_line for s in plan.statements
        ):
            trial = max(trial, run(replace(plan, ends_cells=True)), key=lambda each: each.rank)
        replays.stuck |= {each for each, outcome in trial.attempt.failed_statements if outcome.stopped}
        if trial.rank > best.rank:
            best = trial
    return best
