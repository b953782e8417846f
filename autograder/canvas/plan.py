"""What a push would change, from the grades here and Canvas as it is now. Nothing here writes."""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from functools import cached_property

from autograder.canvas.assignment import Record, Settings
from autograder.gradebook.final_grade import FinalGrade
from autograder.gradebook.records import Dates, Run
from autograder.intake.people import Student
from autograder.intake.pulled import Enrolled
from autograder.report import pages
from autograder.report.markdown import Pictures
from autograder.report.wording import hundredths, points

PAGE_NAME = re.compile(r"feedback-(?P<version>[0-9a-f]{10})\b")


@dataclass
class Change:
    final: FinalGrade
    record: Record
    score: float | None = None  # None if Canvas has it already
    version: str = ""  # of the feedback page. Empty if none is to be sent
    notes: list[str] = field(default_factory=list)

    @property
    def page_name(self) -> str:
        return f"feedback-{self.version}.html"


@dataclass
class Plan:
    changes: dict[int, Change] = field(default_factory=dict)  # by Canvas's user id
    left: list[tuple[Student, str]] = field(default_factory=list)  # and why
    settled: set[int] = field(default_factory=set)  # Canvas has all that there is to send
    withheld: int = 0  # pages that would be seen before the last deadline
    last_deadline: datetime | None = None


@dataclass
class Planner:
    run: Run
    finals: Sequence[FinalGrade]
    pictures: Pictures
    settings: Settings
    canvas_penalises: bool
    with_feedback: bool = True
    unmarked_as_zero: bool = False
    _versions: dict[tuple[str, bool], str] = field(default_factory=dict)

    @cached_property
    def _pulled(self) -> dict[str, Enrolled]:
        pulled = self.run.roster.pulled
        return {each.student.canvas_id: each for each in pulled.enrolled} if pulled else {}

    def page(self, final: FinalGrade) -> bytes:
        return pages.feedback(final, self.pictures)

    def plan(self, records: Sequence[Record]) -> Plan:
        plan, by_id = Plan(last_deadline=self._last_deadline(records)), {str(r.user_id): r for r in records}
        counts, ready = Counter(final.student.canvas_id for final in self.finals), []
        for final in self.finals:
            record = by_id.get(final.student.canvas_id)
            if not record or counts[final.student.canvas_id] > 1:
                why = "has two submissions here" if record else "is not among your students in Canvas"
                plan.left.append((final.student, why))
            elif why := self._obstacle(final, record):
                plan.left.append((final.student, why))
            else:
                ready.append(self._penalised_once(final, record))
        unsafe = _unsafe_groups(ready, records) if self.settings.shares_grades else {}
        for change in ready:
            if why := unsafe.get(change.record.group.id, ""):
                plan.left.append((change.final.student, why))
            else:
                self._add(plan, change)
        return plan

    def _obstacle(self, final: FinalGrade, record: Record) -> str:
        pulled = self._pulled.get(final.student.canvas_id) or Enrolled(final.student)
        if record.excused:
            return "is excused"
        if record.attempt != pulled.attempt:
            return "has handed in again since the pull: pull and grade again"
        dates = (record.cached_due_date, record.is_not_late, record.handed_in or pulled.submitted)
        if dates != (pulled.due, pulled.not_late, pulled.submitted):
            return "has another due date or late status since the pull: pull and grade again"
        if final.total is None:
            return "has no total, because the grader failed"
        if final.unmarked and not self.unmarked_as_zero:
            return "has written answers that are not marked: mark them, or give --unmarked-as-zero"
        return ""

    def _penalised_once(self, final: FinalGrade, record: Record) -> Change:
        """Canvas applies its own policy to whatever it is given, so ours gives way, on the page too."""
        if not (self.canvas_penalises and record.late):
            return Change(final, record)
        instead = f", in place of our {points(final.penalty)}" if final.penalty else ""
        waived = replace(final, dates=[*final.dates, Dates(waived=True)])
        return Change(waived, record, notes=[f"Canvas takes off for lateness{instead}"])

    def _add(self, plan: Plan, change: Change) -> None:
        final, record = change.final, change.record
        if record.entered_score is None or hundredths(record.entered_score) != _total(change):
            change.score = _total(change)
        if self.with_feedback and (version := self._version(final)) != _version_in(record):
            is_seen = record.posted_at or not self.settings.post_manually
            if is_seen and plan.last_deadline and datetime.now(UTC) < plan.last_deadline:
                plan.withheld += 1
            else:
                change.version = version
        change.notes += ["flagged"] if final.flags else []
        if change.score is None and not change.version:
            plan.settled.add(record.user_id)
        else:
            plan.changes[record.user_id] = change

    def _version(self, final: FinalGrade) -> str:
        if (key := (final.student.id, final.waived)) not in self._versions:
            self._versions[key] = hashlib.sha256(self.page(final)).hexdigest()[:10]
        return self._versions[key]

    def _last_deadline(self, records: Sequence[Record]) -> datetime | None:
        usual = self.run.local_due
        listed = [
            each.due or (usual and usual + timedelta(days=each.days or 0))
            for each in self.run.extensions.values()
        ]
        in_canvas = [each.cached_due_date for each in records if not each.excused]
        return max(filter(None, [usual, *listed, *in_canvas, *(f.due for f in self.finals)]), default=None)


def _total(change: Change) -> float:
    return hundredths(change.final.total or 0)


def _version_in(record: Record) -> str:
    """Of the newest page among the comments."""
    comments = sorted(record.submission_comments, key=lambda comment: -comment.id)
    names = (PAGE_NAME.match(file.display_name) for comment in comments for file in comment.attachments)
    return next((name["version"] for name in names if name), "")


def _unsafe_groups(ready: Sequence[Change], records: Sequence[Record]) -> dict[int | None, str]:
    """Those where writing one member's grade would give another member a wrong one, and why."""
    totals = {change.record.user_id: _total(change) for change in ready}
    groups: dict[int | None, set[float | None]] = defaultdict(set)
    for record in records:
        if record.group.id and not record.excused:
            groups[record.group.id].add(totals.get(record.user_id))
    return {
        group: "is in a group that gets one grade in Canvas, and another member is left alone"
        if None in own
        else 'is in a group whose totals differ: in Canvas, tick "Assign grades to each student individually"'
        for group, own in groups.items()
        if len(own) > 1
    }
