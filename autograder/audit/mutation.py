"""Which mutants of a reference still get full marks."""

from dataclasses import dataclass

from autograder.audit.mutants import Mutant
from autograder.course import variants
from autograder.course.keys import plan_of
from autograder.course.model import Assignment
from autograder.grade.grader import Grader
from autograder.grade.work import Work
from autograder.grade.worker_slot import Job, WorkerSlot
from autograder.sandbox.worker import Budget
from cpsy_check.judging.ladder import judge
from cpsy_check.verdict import Status


@dataclass(frozen=True)
class Tally:
    total: int
    survivors: list[Mutant]
    equivalent: list[Mutant]  # survivors too, but marked with a reason

    @property
    def caught(self) -> int:
        return self.total - len(self.survivors) - len(self.equivalent)

    def __add__(self, other: "Tally") -> "Tally":
        total = self.total + other.total
        return Tally(total, self.survivors + other.survivors, self.equivalent + other.equivalent)

    def __str__(self) -> str:
        rate, raw = self.caught / max(self.total - len(self.equivalent), 1), self.caught / max(self.total, 1)
        return (
            f"{self.caught} of {self.total} caught, {len(self.equivalent)} marked equivalent, "
            f"{len(self.survivors)} left: {rate:.1%} (raw {raw:.1%})"
        )


def tally(assignment: Assignment, grader: Grader, name: str, mutants: list[Mutant]) -> Tally:
    # Mutants are the staff's code, so they can share a worker until one spoils it.
    with WorkerSlot(grader.sandbox, grader.key.packages, grader.key.preload) as slot:
        passing = [mutant for mutant in mutants if not _fails_a_case(assignment, grader, name, mutant, slot)]
    passing = [mutant for mutant in passing if _gets_full_marks(assignment, grader, name, mutant)]
    marked = assignment.checks(name).exercise.equivalent_labels
    return Tally(
        len(mutants),
        [mutant for mutant in passing if mutant.label not in marked],
        [mutant for mutant in passing if mutant.label in marked],
    )


def _gets_full_marks(assignment: Assignment, grader: Grader, name: str, mutant: Mutant) -> bool:
    work = Work(variants.with_answer(assignment, name, mutant.source))
    return grader.grade(work, [name]).exercise(name).status == Status.PASSED


def _fails_a_case(
    assignment: Assignment, grader: Grader, name: str, mutant: Mutant, slot: WorkerSlot
) -> bool:
    """A quick first pass, which stops at the first failure."""
    check, plan = grader.key.checks[name], plan_of(assignment, name, mutant.source)
    budget = Budget(grader.seconds[name])
    for case in check.cases:
        outcome = slot.attempt(Job(plan, check.calling, [case]), budget).outcomes[0]
        try:
            if not judge(check, case, outcome).passed:
                return True
        except Exception:  # `measure` broke on it; the real path says what that makes of it
            return False
    return False
