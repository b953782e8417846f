"""The term at a glance, and its sentences."""

import statistics
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from autograder.gradebook.records import Run
from autograder.gradebook.term import Score, TermGrade, TermRules
from autograder.intake.roster import Roster
from autograder.report.wording import counted, points

RECENT = 2  # assignments, in which missing work is a warning
FALL = 25  # percentage points below the student's own earlier work


@dataclass
class Part:
    """One assignment of the term."""

    run: Run
    weight: float
    column: str  # its heading in the roster, if it has one
    has_unequal_groups: bool = False


@dataclass
class TermOverview:
    title: str
    rules: TermRules
    roster: Roster
    behind_below: float  # percent
    label: str = ""
    parts: list[Part] = field(default_factory=list)
    grades: list[TermGrade] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)

    @property
    def median(self) -> float | None:
        percents = [each.percent for each in self.grades if each.percent is not None]
        return statistics.median(percents) if percents else None

    @property
    def rules_in_words(self) -> str:
        rules = self.rules
        parts = [
            "The total is a weighted percentage" if rules.weights else "The total is the sum of the points",
            f"{counted(rules.drop_lowest, 'score')} dropped" if rules.drop_lowest else "nothing dropped",
            f"{counted(rules.slip_days, 'slip day')} each" if rules.slip_days else "no slip days",
        ]
        return f"{parts[0]}, with {parts[1]} and {parts[2]}."

    @property
    def behind(self) -> list[tuple[TermGrade, list[str]]]:
        """With the reasons, the lowest first."""
        found = [(each, list(_warnings(each, self.behind_below))) for each in self.grades]
        return sorted((pair for pair in found if pair[1]), key=lambda pair: pair[0].percent or 0)

    @property
    def open_work(self) -> list[tuple[str, list[TermGrade]]]:
        """What keeps totals from being final, and whose."""
        found: dict[str, list[TermGrade]] = {}
        for index in range(len(self.parts)):
            for grade in self.grades:
                for note in _open(grade.scores[index]):
                    found.setdefault(note, []).append(grade)
        return list(found.items())


def notes(grade: TermGrade) -> list[str]:
    found = [note for score in grade.scores for note in _open(score)]
    found += [] if grade.counting else ["No assignment counts, so there is no total."]
    return found + ([] if grade.is_enrolled else ["Not on the roster."])


def names(scores: Sequence[Score]) -> str:
    return ", ".join(each.assignment for each in scores)


def _open(score: Score) -> Iterator[str]:
    name = score.assignment
    if score.is_missing:
        yield f"{name} is missing, and stands as 0."
    if score.has_fault:
        yield f"{name} has no score, because the grader failed. The total is blank until it is graded again."
    if score.counts and score.unmarked:
        yield f"{name} has unmarked answers, which stand as 0."
    if score.counts and score.is_untimed:
        yield f"{name} is late by an unknown time, so it has cost nothing. Give `cpsy extend --submitted`."


def _warnings(grade: TermGrade, below: float) -> Iterator[str]:
    """Nothing is dropped here, and unmarked answers are left out, so that slow marking puts nobody behind."""
    if missing := [each for each in grade.counting[-RECENT:] if each.is_missing]:
        yield f"Has not handed in {names(missing)}."
    known = [each for each in grade.counting if not each.has_fault and each.maximum > each.unmarked_points]
    if known and (so_far := _marked_percent(known)) < below:
        yield f"Has {points(round(so_far, 1))}% so far, with nothing dropped."
    if len(known) > 1 and known[-1].is_handed_in:
        before, last = _marked_percent(known[:-1]), _marked_percent(known[-1:])
        if before - last >= FALL:
            yield f"Fell from {before:.0f}% to {last:.0f}% in {known[-1].assignment}."
    late = [each for each in grade.counting[-RECENT:] if each.days_charged]
    if late and grade.rules.slip_days:
        yield f"Ran out of slip days, and was late with {names(late)}."


def _marked_percent(scores: Sequence[Score]) -> float:
    shares = [(each.points or 0) / (each.maximum - each.unmarked_points) for each in scores]
    return round(100 * statistics.fmean(shares, [each.weight for each in scores]), 6)
