"""One student's term: slip days, weights and dropped scores (docs/term.md)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import timedelta
from fractions import Fraction
from functools import cached_property

from autograder.grade.record import number
from autograder.gradebook.final_grade import FinalGrade
from autograder.gradebook.records import Dates
from autograder.intake.people import Student


@dataclass(frozen=True)
class TermRules:
    """The `[term]` table of the settings."""

    slip_days: int = 0
    drop_lowest: int = 0
    weights: Mapping[str, float] = field(default_factory=dict)

    def weight(self, assignment: str, maximum: float) -> float:
        """Without weights, every point counts the same."""
        return self.weights[assignment] if self.weights and maximum else maximum


@dataclass(frozen=True)
class Score:
    """Of one student, in one assignment."""

    assignment: str
    maximum: float
    weight: float
    is_excused: bool = False
    is_handed_in: bool = False
    points: float | None = None  # also None after a fault of the grader
    unmarked: int = 0  # written answers
    unmarked_points: float = 0
    slip_days: int = 0
    days_charged: int = 0  # late, beyond the slip days
    penalty: float = 0
    is_untimed: bool = False  # late, by an unknown time

    @property
    def counts(self) -> bool:
        return bool(self.weight) and not self.is_excused

    @property
    def is_missing(self) -> bool:
        return self.counts and not self.is_handed_in

    @property
    def has_fault(self) -> bool:
        return self.counts and self.is_handed_in and self.points is None

    @property
    def share(self) -> Fraction:
        """Exact, so that rounding never decides what is dropped. Above 1 with extra credit."""
        return _exact(self.points or 0) / _exact(self.maximum)

    def with_work(self, final: FinalGrade, slip_days_left: int) -> "Score":
        """A slip day moves the student's own due date by a day."""
        spent = min(final.late.days, slip_days_left) if self.counts else 0
        if spent and final.due:
            later = Dates(due=final.run.policy.local(final.due) + timedelta(days=spent))
            final = replace(final, dates=[*final.dates, later])
        return replace(
            self,
            is_handed_in=True,
            points=final.total,
            unmarked=len(final.unmarked),
            unmarked_points=final.unmarked_points,
            slip_days=spent,
            days_charged=final.late.days,
            penalty=final.penalty,
            is_untimed=final.entry.marked_late and not (final.waived or (final.submitted and final.due)),
        )


@dataclass
class TermGrade:
    student: Student
    rules: TermRules
    is_enrolled: bool = True  # false if there is a roster, and they are not on it
    scores: list[Score] = field(default_factory=list)  # in order of due date

    @property
    def slip_days_used(self) -> int:
        return sum(each.slip_days for each in self.scores)

    @property
    def slip_days_left(self) -> int:
        return self.rules.slip_days - self.slip_days_used

    @property
    def counting(self) -> list[Score]:
        """Before any is dropped."""
        return [each for each in self.scores if each.counts]

    @property
    def missing(self) -> list[Score]:
        return [each for each in self.scores if each.is_missing]

    @property
    def unmarked(self) -> list[Score]:
        return [each for each in self.counting if each.unmarked]

    @property
    def has_fault(self) -> bool:
        return any(each.has_fault for each in self.scores)

    @cached_property
    def dropped(self) -> list[Score]:
        return [] if self.has_fault else _best_to_drop(self.counting, self.rules.drop_lowest)

    @property
    def kept(self) -> list[Score]:
        return [each for each in self.counting if each not in self.dropped]

    @property
    def percent(self) -> float | None:
        return number(float(100 * _mean_share(self.kept))) if self.kept and not self.has_fault else None

    @property
    def total(self) -> float | None:
        if self.rules.weights or self.percent is None:
            return self.percent
        return number(sum(each.points or 0 for each in self.kept))

    @property
    def out_of(self) -> float:
        return 100 if self.rules.weights else number(sum(each.maximum for each in self.kept))


def _best_to_drop(scores: Sequence[Score], count: int) -> list[Score]:
    """Those whose loss leaves the highest mean. With unequal weights, they need not have the lowest shares.

    Drop what pulls hardest below the present mean, and repeat with the new mean until it stops rising.
    """
    if (count := min(count, len(scores) - 1)) <= 0:
        return []
    mean = _mean_share(scores)
    while True:
        ranked = sorted(scores, key=lambda each: (_exact(each.weight) * (each.share - mean), each.weight))
        mean, before = _mean_share(ranked[count:]), mean
        if mean == before:
            return [each for each in scores if each in ranked[:count]]


def _mean_share(scores: Sequence[Score]) -> Fraction:
    weights = [_exact(each.weight) for each in scores]
    return sum((weight * each.share for weight, each in zip(weights, scores)), Fraction()) / sum(weights)


def _exact(value: float) -> Fraction:
    return Fraction(str(value))
