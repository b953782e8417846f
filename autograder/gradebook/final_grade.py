"""One student's final grade: the stored result, with manual marks and lateness on top."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cached_property, partial

from autograder.grade.key import Question
from autograder.grade.record import number
from autograder.gradebook.book import Book
from autograder.gradebook.extensions import called
from autograder.gradebook.lateness import Lateness, lateness
from autograder.gradebook.records import Dates, Entry, Graded, Mark, Marks, Outline, Run, digest
from autograder.gradebook.rubric import Rubric, rubric, score_of
from autograder.intake.people import Student

ADJUSTMENT = "adjustment"
UNTIMED = (
    "Canvas marks this as late, but not by how much, so nothing was taken off. "
    "Give `cpsy extend` the time with `--submitted`, or `--waive`."
)
OTHER_WORK = (
    "The work has changed since its time of submission was given. That time still counts: "
    "give `cpsy extend --submitted` again."
)
NO_ZONE = (
    "The late penalty hangs on one hour, and the clocks may have changed. Set `time_zone` in course.toml."
)


def written_item(question: Question) -> str:
    return f"question_{question.number}"


def mark_key(question: Question) -> str:
    """Marks are kept under a question's name, which stays when the questions are renumbered."""
    return f"written-{question.name}"


def item_points(outline: Outline) -> dict[str, float]:
    """Of every written question and exercise, by the key of its marks."""
    return {mark_key(each): each.points for each in outline.questions} | outline.exercises


def item_name(outline: Outline, key: str) -> str:
    """As `cpsy mark` and grades.csv call it."""
    return next((written_item(each) for each in outline.questions if mark_key(each) == key), key)


def marked_work(outline: Outline, graded: Graded) -> dict[str, str]:
    """For each item that can be marked, a digest of what a marker would read."""
    texts = {each.name: each.code for each in graded.result.exercises}
    texts |= {mark_key(each): graded.answer(each).text for each in outline.questions}
    return {item: digest(text) for item, text in texts.items()} | {ADJUSTMENT: ""}


@dataclass
class FinalGrade:
    run: Run
    student: Student
    entry: Entry
    graded: Graded
    marks: dict[str, Mark]
    dates: list[Dates]  # of everyone in the group
    rubrics: dict[str, Rubric] = field(default_factory=dict)  # by the key of the question's marks
    flagged: dict[str, bool] = field(default_factory=dict)  # as in `Marks.flags`

    @cached_property
    def scores(self) -> dict[str, float | None]:
        """Of the exercises, with overrides. None where a fault left no score."""
        return {name: self.marked(name, score) for name, score in self.automatic.items()}

    @cached_property
    def automatic(self) -> dict[str, float | None]:
        return {each.name: None if each.fault else each.score for each in self.graded.result.exercises}

    @cached_property
    def written(self) -> dict[int, float | None]:
        return {each.number: self.marked(mark_key(each)) for each in self.run.outline.questions}

    def marked(self, item: str, otherwise: float | None = None) -> float | None:
        score = score_of(self.marks.get(item), self.rubrics.get(item, {}))
        return otherwise if score is None else score

    @cached_property
    def _answered(self) -> set[int]:
        return {each.number for each in self.run.outline.questions if self.graded.answer(each).text}

    @property
    def unmarked(self) -> list[int]:
        """Written answers that wait for a person."""
        counting = self._answered & {each.number for each in self.run.outline.questions if each.points}
        return [n for n, points in self.written.items() if points is None and n in counting]

    @property
    def unmarked_points(self) -> float:
        return sum(
            each.points
            for each in self.run.outline.questions
            if each.number in self.unmarked and not each.is_extra
        )

    @property
    def blank(self) -> list[int]:
        return [n for n, points in self.written.items() if points is None and n not in self._answered]

    @property
    def submitted(self) -> datetime | None:
        return next((each.submitted for each in self.dates if each.submitted), self.entry.submitted)

    @property
    def due(self) -> datetime | None:
        """Never before the class's."""
        usual = self.run.local_due
        own = [each.due or (usual and usual + timedelta(days=each.days or 0)) for each in self.dates]
        return max(filter(None, [*own, usual]), default=None)

    @property
    def waived(self) -> bool:
        return any(each.waived for each in self.dates)

    @cached_property
    def late(self) -> Lateness:
        return Lateness() if self.waived else lateness(self.run.policy, self.due, self.submitted)

    @property
    def code(self) -> float:
        return number(sum(filter(None, self.scores.values())))

    @property
    def penalty(self) -> float:
        return self.late.penalty(self.code)

    @property
    def total(self) -> float | None:
        if None in self.scores.values():
            return None
        manual = sum(filter(None, [*self.written.values(), self.marked(ADJUSTMENT)]))
        return number(max(self.code - self.penalty + manual, 0))

    @cached_property
    def work(self) -> dict[str, str]:
        return marked_work(self.run.outline, self.graded)

    @cached_property
    def flags(self) -> list[str]:
        """Why a person should look."""
        flags = [*self.entry.flags, *self.graded.result.concerns(self.marks), *self._mark_flags()]
        for question in self.run.outline.questions:
            if mark_key(question) not in self.marks:
                flags += [
                    f"Question {question.number}: {each}" for each in self.graded.answer(question).notices
                ]
        flags += self._date_flags()
        own = [
            f"A marker has flagged {item_name(self.run.outline, item) or 'this submission'}."
            for item, is_raised in self.flagged.items()
            if is_raised
        ]
        return [*own, *(each for each in dict.fromkeys(flags) if self.flag_id(each) not in self.flagged)]

    def flag_id(self, flag: str) -> str:
        """A flag that has been seen to comes back with new work."""
        return digest(self.graded.work + flag)

    def _date_flags(self) -> Iterator[str]:
        if self.waived:
            return
        if self.entry.marked_late and not (self.submitted and self.due):
            yield UNTIMED
        if any(each.submitted and each.work not in ("", self.graded.work) for each in self.dates):
            yield OTHER_WORK
        if self.submitted and self.due != self.run.due and not self.run.policy.time_zone:
            an_hour_earlier = lateness(self.run.policy, self.due, self.submitted - timedelta(hours=1))
            if an_hour_earlier.share < self.late.share:
                yield NO_ZONE

    def _mark_flags(self) -> list[str]:
        outline, flags = self.run.outline, []
        maxima = item_points(outline)
        for key, mark in self.marks.items():
            item = item_name(outline, key)
            if key not in self.work:
                flags.append(f"The mark for {item} does not count: the assignment no longer has that item.")
            elif mark.work != self.work[key]:
                flags.append(f"The answer to {item} has changed since it was marked. The mark still counts.")
            elif key in maxima and not 0 <= (self.marked(key) or 0) <= maxima[key]:
                flags.append(f"The mark for {item} is not between 0 and {maxima[key]:g}. It counts as given.")
        return flags


def final_grades(
    book: Book, run: Run, marks: Marks, notices: list[str], only: Collection[str] | None = None
) -> Iterator[FinalGrade]:
    return with_marks(partial(scored, book, run), run, marks, notices, only)


def scored(book: Book, run: Run, student: str) -> Graded:
    graded = book.stored(student)
    graded.result = graded.result.scored(run.outline.rules)
    return graded


def with_marks(
    graded: Callable[[str], Graded],
    run: Run,
    marks: Marks,
    notices: list[str],
    only: Collection[str] | None = None,
) -> Iterator[FinalGrade]:
    dates = _listed_dates(run, notices)
    for name, typed in marks.dates.items():
        listed = dates.get(name, Dates())
        deadline = typed if typed.due or typed.days is not None else listed
        time, reason = (
            typed if typed.submitted else listed,
            " ".join(filter(None, [listed.reason, typed.reason])),
        )
        dates[name] = Dates(deadline.due, deadline.days, time.submitted, typed.waived, reason, time.work)
    rubrics = {mark_key(question): rubric(question, marks) for question in run.outline.questions}
    for entry in run.entries:
        # As on Gradescope, a group has the extension of any of its members.
        shared = [dates[student.id] for student in entry.students if student.id in dates]
        for student in (each for each in entry.students if only is None or each.id in only):
            own, flagged = marks.marks.get(student.id, {}), marks.flags.get(student.id, {})
            yield FinalGrade(run, student, entry, graded(student.id), own, shared, rubrics, flagged)


def tie_listed_times(book: Book, run: Run) -> None:
    """A time of submission in the list of extensions belongs to the work that was there when it was first listed."""
    for student, dates in _listed_dates(run, []).items():
        if dates.submitted and not dates.work:
            dates.work = book.stored(student).work


def _listed_dates(run: Run, notices: list[str]) -> dict[str, Dates]:
    students, dates = run.students, {}
    for name, extension in run.extensions.items():
        if len(found := called(name, students)) == 1:
            dates[found[0].id] = extension
        elif found:
            notices.append(f"The extension for {name} was not applied: {len(found)} students fit that name.")
        elif not called(name, run.missing):
            notices.append(f"The extension for {name} was not applied: no such student has submitted.")
    return dates
