"""Which mutants of a reference still get full marks."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from autograder.audit.mutants import Mutant
from autograder.course import variants
from autograder.course.keys import plan_of
from autograder.course.model import Assignment
from autograder.grade.grader import Grader
from autograder.grade.work import Work
from autograder.grade.worker_slot import Job, WorkerSlot
from autograder.sandbox.worker import Budget
from cpsy_check.cases import Check
from cpsy_check.judging.diagnosis import Judged, diagnose, is_alike, judge_cases
from cpsy_check.verdict import Status


@dataclass(frozen=True)
class Tally:
    total: int
    survivors: list[Mutant]
    equivalent: list[Mutant]  # survivors too, but marked with a reason
    hidden_only: list[Mutant] = field(default_factory=list)  # that pass every public case, and lose points
    stray_hints: list[tuple[str, Mutant]] = field(default_factory=list)  # by the title of the mistake

    @property
    def caught(self) -> int:
        return self.total - len(self.survivors) - len(self.equivalent)

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(*(ours + theirs for ours, theirs in zip(vars(self).values(), vars(other).values())))

    def __str__(self) -> str:
        rate, raw = self.caught / max(self.total - len(self.equivalent), 1), self.caught / max(self.total, 1)
        return (
            f"{self.caught} of {self.total} caught, {len(self.equivalent)} marked equivalent, "
            f"{len(self.survivors)} left: {rate:.1%} (raw {raw:.1%}); "
            f"{len(self.hidden_only)} caught by hidden cases only, {len(self.stray_hints)} with another mistake's hint"
        )


def tally(assignment: Assignment, grader: Grader, name: str, mutants: list[Mutant]) -> Tally:
    # Mutants are the staff's code, so they can share a worker until one spoils it.
    with WorkerSlot(grader.sandbox, grader.key.packages, grader.key.preload) as slot:
        judged = {mutant: _judged(assignment, grader, name, mutant, slot) for mutant in mutants}
    failures = {
        mutant: [e.case for e in entries if not e.verdict.passed] for mutant, entries in judged.items()
    }
    passing = [mutant for mutant in mutants if not failures[mutant]]
    passing = [mutant for mutant in passing if _gets_full_marks(assignment, grader, name, mutant)]
    marked = assignment.checks(name).exercise.equivalent_labels
    return Tally(
        len(mutants),
        [mutant for mutant in passing if mutant.label not in marked],
        [mutant for mutant in passing if mutant.label in marked],
        [mutant for mutant, cases in failures.items() if cases and all(case.hidden for case in cases)],
        [
            (title, mutant)
            for mutant in mutants
            for title in _stray_hints(assignment, grader.key.checks[name], mutant, judged[mutant])
        ],
    )


def _gets_full_marks(assignment: Assignment, grader: Grader, name: str, mutant: Mutant) -> bool:
    work = Work(variants.with_answer(assignment, name, mutant.source))
    return grader.grade(work, [name]).exercise(name).status == Status.PASSED


def _judged(
    assignment: Assignment, grader: Grader, name: str, mutant: Mutant, slot: WorkerSlot
) -> list[Judged]:
    check, plan = grader.key.checks[name], plan_of(assignment, name, mutant.source)
    outcomes = slot.attempt(Job(plan, check.calling, check.cases), Budget(grader.seconds[name])).outcomes
    try:
        return judge_cases(check, check.cases, outcomes)
    except Exception:  # `measure` broke on it; the real path says what that makes of it
        return []


def _stray_hints(assignment: Assignment, check: Check, mutant: Mutant, judged: list[Judged]) -> Iterator[str]:
    """Those that it gets, from the public cases or from all, though it changes another line and gives other values."""
    reference = set(variants.reference_source(assignment, check.name).split("\n"))
    titles = {*diagnose(check, judged), *diagnose(check, [each for each in judged if not each.case.hidden])}
    for mistake in assignment.checks(check.name).exercise.mistakes:
        if mistake.title in titles and not is_alike(check, judged, mistake.title):
            changed = reference - set(variants.mistake_source(assignment, check.name, mistake).split("\n"))
            if callable(mistake.edit) or changed <= set(mutant.source.split("\n")):
                yield mistake.title
