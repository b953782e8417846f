"""The class at a glance. It keeps a few numbers per student, and none of their results."""

import statistics
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime

from autograder.grade.record import ExerciseResult
from autograder.gradebook.final_grade import ADJUSTMENT, FinalGrade
from autograder.gradebook.records import Run
from autograder.intake.people import Student
from autograder.report.wording import level, number, points
from autograder.sandbox.limits import Protection
from cpsy_check.verdict import Status

BINS = 10


@dataclass(frozen=True)
class Row:
    student: Student
    folder: str
    scores: dict[str, float | None]
    written: dict[int, float | None]
    automatic: float | None  # before overrides, marks and lateness
    code: float
    adjustment: float | None
    submitted: datetime | None
    due: datetime | None
    waived: bool
    days_late: int
    penalty: float
    total: float | None
    unmarked: list[int]
    blank: list[int]
    overridden: list[str]
    flags: list[str]
    exceptions: list[tuple[str, str]] = field(default_factory=list)  # what staff have set, and why


@dataclass
class Cluster:
    """Students who went wrong in the same way."""

    exercise: str
    title: str
    detail: str  # the hint, or one student's code
    rows: list[Row] = field(default_factory=list)


@dataclass
class Overview:
    run: Run
    rows: list[Row] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    confinements: set[Protection] = field(default_factory=set)
    in_canvas: int = 0
    unmarked: int = 0  # written answers
    self_judged: dict[str, None] = field(default_factory=dict)  # exercises, in order
    _mistakes: dict[tuple[str, str], Cluster] = field(default_factory=dict)
    _unexplained: dict[tuple[str, str], Cluster] = field(default_factory=dict)

    def add(self, final: FinalGrade, folder: str) -> None:
        result = final.graded.result
        row = Row(
            final.student,
            folder,
            final.scores,
            final.written,
            result.score if result.complete else None,
            final.code,
            final.marked(ADJUSTMENT),
            final.submitted,
            final.due,
            final.waived,
            final.late.days,
            final.penalty,
            final.total,
            final.unmarked,
            [] if result.problem else final.blank,
            [name for name in final.scores if final.marked(name) is not None],
            final.flags,
            list(_exceptions(final)),
        )
        self.rows.append(row)
        self.unmarked += len(row.unmarked)
        self.confinements.add(Protection(result.confinement, result.exposure))
        self.self_judged |= {each.name: None for each in result.exercises if each.is_self_judged}
        for exercise in result.exercises:
            self._cluster(exercise, row)

    def _cluster(self, exercise: ExerciseResult, row: Row) -> None:
        name = exercise.name
        for title, hint in exercise.hints.items():
            self._mistakes.setdefault((name, title), Cluster(name, title, hint)).rows.append(row)
        if likeness(exercise) and not exercise.hints:
            message = next((case.message for case in exercise.cases if not case.passed), "")
            example = Cluster(name, message[:400], exercise.code[:3000])
            self._unexplained.setdefault((name, exercise.fingerprint), example).rows.append(row)

    @property
    def mistakes(self) -> list[Cluster]:
        return sorted(self._mistakes.values(), key=lambda cluster: -len(cluster.rows))

    @property
    def unexplained(self) -> list[Cluster]:
        return sorted(self._unexplained.values(), key=lambda cluster: -len(cluster.rows))

    @property
    def flagged(self) -> list[Row]:
        return [row for row in self.rows if row.flags]

    @property
    def complete(self) -> bool:
        return all(row.total is not None for row in self.rows)

    @property
    def code_points(self) -> float:
        return self.run.outline.code_points

    @property
    def out_of(self) -> float:
        """Until every written answer is marked, the class is compared on its code alone."""
        return self.code_points if self.unmarked else self.run.outline.points

    def compared(self, row: Row) -> float | None:
        """A student's points, out of `out_of`."""
        if row.total is None or not self.unmarked:
            return row.total
        return number(max(row.code - row.penalty, 0))

    @property
    def median(self) -> float | None:
        return statistics.median(totals) if (totals := self._totals()) else None

    @property
    def histogram(self) -> list[int]:
        """How many totals fall in each tenth of the points. Full marks are in the last."""
        out_of = self.out_of or 1
        counts = Counter(min(int(round(total / out_of * BINS, 6)), BINS - 1) for total in self._totals())
        return [counts[index] for index in range(BINS)]

    def _totals(self) -> list[float]:
        return [total for row in self.rows if (total := self.compared(row)) is not None]

    def outcomes(self, exercise: str) -> tuple[int, int, int]:
        """How many students have full marks, some, and none."""
        maximum = self.run.outline.exercises[exercise]
        counts = Counter(level(row.scores[exercise], maximum) for row in self.rows)
        return counts["full"], counts["part"], counts["none"]


def likeness(exercise: ExerciseResult) -> str:
    """Equal for wrong answers that behave alike. Empty for one that gave nothing to compare."""
    return (
        "" if exercise.status in (Status.STOPPED, Status.NOT_STARTED, Status.FAULT) else exercise.fingerprint
    )


def _exceptions(final: FinalGrade) -> Iterator[tuple[str, str]]:
    for dates in final.dates:
        parts = [
            f"due {final.run.policy.local(final.due):%Y-%m-%d %H:%M}"
            if final.due and (dates.due or dates.days)
            else "",
            f"submitted {final.run.policy.local(dates.submitted):%Y-%m-%d %H:%M}" if dates.submitted else "",
            "no late penalty" if dates.waived else "",
        ]
        yield ", ".join(filter(None, parts)), dates.reason
    for name, automatic in final.automatic.items():
        if (given := final.marked(name)) is not None:
            yield f"`{name}` set to {points(given)}, from {points(automatic)}", final.marks[name].reason
    if (given := final.marked(ADJUSTMENT)) is not None:
        yield f"total adjusted by {points(given)}", final.marks[ADJUSTMENT].reason
