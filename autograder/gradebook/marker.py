"""What a marker may decide, checked and then recorded."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from autograder.errors import StaffError
from autograder.grade.key import Question
from autograder.gradebook.book import Book, encoded
from autograder.gradebook.final_grade import ADJUSTMENT, item_points, mark_key
from autograder.gradebook.history import Seen, Subject
from autograder.gradebook.records import Dates, Mark, RubricItem, Run
from autograder.gradebook.rubric import Rubric, rubric, score_of

MAX_TEXT = 20_000  # characters


def typed_points(text: str) -> float | None:
    """With a decimal point or a comma. None if nothing is typed."""
    text = text.strip().replace(",", ".").replace("−", "-")
    if text and not re.fullmatch(r"[-+]?(\d{1,6}\.?\d*|\.\d+)", text):
        raise StaffError(f"“{text[:30]}” is not a number. Write one such as 1.5.")
    return round(float(text), 4) + 0.0 if text else None


def check_points(run: Run, key: str, points: float, reason: str) -> None:
    highest = run.outline.points if key == ADJUSTMENT else item_points(run.outline).get(key, 0)
    lowest = -highest if key == ADJUSTMENT else 0
    if math.isnan(points) or not lowest <= points <= highest:
        raise StaffError(f"The points must be from {lowest:g} to {highest:g}, and this makes {points:g}.")
    if not reason.strip() and (key == ADJUSTMENT or key in run.outline.exercises):
        raise StaffError("Say why with --reason. The student will see it.")


@dataclass(frozen=True)
class Marker:
    """One action of one person. `seen` and `action` are as for `History.record`."""

    book: Book
    run: Run
    name: str
    seen: Seen | None = None
    action: str = ""

    def mark(self, key: str, work: Mapping[str, str], mark: Mark) -> None:
        """`work` holds, by student, the digest of the answer that the marker read. An empty mark clears theirs."""
        _check_text(mark.reason)
        with self.book.database.transaction():
            items = self._rubric(key)
            if not set(mark.items or []) <= set(items):
                raise StaffError("The rubric has changed since this page was shown.")
            if (points := score_of(mark, items)) is not None:
                check_points(self.run, key, points, mark.reason)
            is_empty = mark == Mark(None)
            self._record(
                {
                    Subject("mark", self._id(student), key): None if is_empty else replace(mark, work=digest)
                    for student, digest in work.items()
                }
            )

    def set_item(self, question: Question, id_: str, item: RubricItem | None) -> None:
        """Add, change or remove an item. Refused if that would put any answer's score out of range."""
        if item and (not item.text.strip() or abs(item.points) > question.points):
            raise StaffError(
                f"An item needs a text, and points from -{question.points:g} to {question.points:g}."
            )
        _check_text(item.text if item else "")
        with self.book.database.transaction():
            key, marks = mark_key(question), self.book.decided(mark_key(question))
            given = [own[key] for own in marks.marks.values() if key in own and id_ in (own[key].items or [])]
            if given and not item:
                raise StaffError(f"This item cannot be removed while answers have it. {len(given)} do.")
            items = rubric(question, marks) | ({id_: item} if item else {})
            if outside := sum(not 0 <= (score_of(mark, items) or 0) <= question.points for mark in given):
                raise StaffError(
                    f"That would put {outside} of the answers outside 0 to {question.points:g} points. "
                    "To move points between two items, lower one before you raise the other."
                )
            self._record({Subject("rubric", question.name, id_): item})

    def set_dates(self, students: Sequence[str], dates: Dates | None) -> None:
        if dates and not dates.reason.strip():
            raise StaffError("Give a reason. Only the staff will see it.")
        _check_text(dates.reason if dates else "")
        self._record({Subject("dates", self._id(student)): dates for student in students})

    def set_flags(self, students: Sequence[str], flags: Mapping[str, bool | None]) -> None:
        """Two markers' flags do not clash."""
        values = {
            Subject("flag", self._id(who), item): flag for who in students for item, flag in flags.items()
        }
        replace(self, seen=None)._record(values)

    def restore(self, id_: str) -> None:
        """Make an earlier decision count again, or settle a disagreement for it."""
        if not (decision := self.book.history.with_id(id_)):
            raise StaffError("The gradebook has no such decision.")
        self.book.history.record({decision.subject: decision.value}, self.name, self.seen, self.action)

    def undo(self, action: str) -> None:
        self.book.history.undo(action, self.name, self.action)

    def _rubric(self, key: str) -> Rubric:
        question = next((each for each in self.run.outline.questions if mark_key(each) == key), None)
        return rubric(question, self.book.decided("")) if question else {}

    def _id(self, student: str) -> str:
        return self.run.merged.get(student, student)

    def _record(self, values: Mapping[Subject, Any]) -> None:
        texts = {subject: None if value is None else encoded(value) for subject, value in values.items()}
        self.book.history.record(texts, self.name, self.seen, self.action)


def _check_text(text: str) -> None:
    if len(text) > MAX_TEXT:
        raise StaffError(f"This text has {len(text):,} characters, and the limit is {MAX_TEXT:,}.")
