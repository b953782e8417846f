"""Record what a person decides: marks, overrides, excusals and exceptions to the deadline."""

import difflib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from autograder.errors import StaffError
from autograder.formgrader.marks import current_marks
from autograder.gradebook.book import Book
from autograder.gradebook.extensions import called, parse_dates
from autograder.gradebook.final_grade import ADJUSTMENT, mark_key, marked_work, written_item
from autograder.gradebook.marker import check_points
from autograder.gradebook.records import Dates, Mark, Marks, Run
from autograder.intake.people import Student
from autograder.report import spreadsheets, terminal
from autograder.workflows.publish import forget_shown, publish


@dataclass
class _Change:
    book: Book
    run: Run
    marks: Marks
    student: Student
    group: list[Student]


def set_mark(
    out: Path, student: str, item: str, points: float | None, reason: str | None, alone: bool
) -> None:
    """Without `points` the mark is removed. Without a `reason` the earlier one stays."""
    with _changing(out, student) as change:
        key = _item(change, item)
        earlier = change.marks.marks.get(change.student.id, {}).get(key, Mark(None))
        if points is not None:
            check_points(change.run, key, points, earlier.reason if reason is None else reason)
        for member in [change.student] if alone else change.group:
            marks = change.marks.marks.setdefault(member.id, {})
            if points is None:
                marks.pop(key, None)
            else:
                work = marked_work(change.run.outline, change.book.stored(member.id))
                kept = marks.get(key, earlier)
                marks[key] = Mark(
                    points, kept.reason if reason is None else reason, work.get(key, ""), kept.items
                )


def set_dates(out: Path, student: str, due: str, days: str, submitted: str, waive: bool, reason: str) -> None:
    """What is not given stays as it was."""
    with _changing(out, student, with_dates=True) as change:
        given = (
            parse_dates(change.run.local_due, due, days, submitted) if due or days or submitted else Dates()
        )
        dates = change.marks.dates.setdefault(change.student.id, Dates())
        if due or days:
            dates.due, dates.days, dates.waived = given.due, given.days, False
        if given.submitted:
            dates.submitted, dates.work = given.submitted, change.book.stored(change.student.id).work
        dates.waived |= waive
        dates.reason = " ".join(filter(None, [dates.reason, reason]))


def clear_dates(out: Path, student: str) -> None:
    with _changing(out, student, with_dates=True) as change:
        for member in change.group:
            change.marks.dates.pop(member.id, None)


def set_excusal(out: Path, name: str, reason: str | None) -> None:
    """Without a `reason` it is removed. A name that this folder does not know is kept for `cpsy term` to find."""
    book = Book(out)
    with book.editing() as run:
        marks, people = current_marks(book), [*run.students, *run.missing]
        found = _at_most_one(name, people)
        who = found.id if found else name
        earlier = [each for each in marks.excused if each == name or (found and _means(run, each, found))]
        if reason is None and not earlier:
            listed = f" It has excused {', '.join(marks.excused)}." if marks.excused else ""
            raise StaffError(f"`cpsy excuse` has not excused {name} from {run.assignment}.{listed}")
        reasons = [marks.excused.pop(each) for each in earlier]
        if reason is not None:
            marks.excused[who] = reason or " ".join(reasons)
        book.save(marks)
    if reason is None:
        terminal.say(f"The excusal of {who} from {run.assignment} is removed. One in the LMS still counts.")
    elif found:
        terminal.say(f"{who} is excused from {run.assignment}. `cpsy term` will leave it out of their total.")
    else:
        terminal.say(
            f"{run.assignment} has nobody called {name}.{_guess(name, people)} The excusal is kept: "
            "`cpsy term` will look for them in the other assignments, and say if they are not there.",
            style="yellow",
        )


def _means(run: Run, typed: str, student: Student) -> bool:
    return called(run.merged.get(typed, typed), [*run.students, *run.missing]) == [student]


def refresh(out: Path, unmarked_as_zero: bool = False) -> bool:
    """Write the outputs again. False if a total is missing."""
    book = Book(out)
    with book.editing() as run:
        forget_shown(run)
        overview = publish(book, run, unmarked_as_zero)
    terminal.show_class(overview)
    terminal.show_files(overview, out)
    return overview.complete


@contextmanager
def _changing(out: Path, name: str, with_dates: bool = False) -> Iterator[_Change]:
    book = Book(out)
    with book.editing() as run:
        student = _student(run, name)
        group = next(entry.students for entry in run.entries if student in entry.students)
        change = _Change(book, run, current_marks(book), student, group)
        yield change
        book.save(change.marks)
        overview = publish(book, run)
    terminal.show_totals(overview, [member.id for member in group], with_dates)
    terminal.say(*spreadsheets.unequal_groups(overview, student.id), style="yellow")


def _student(run: Run, name: str) -> Student:
    found = _at_most_one(name, run.students)
    if not found and called(name, run.missing):
        raise StaffError(
            f"{name} is on the roster, but has no submission yet. Grade one first, with `cpsy grade --add`. "
            "An extension can wait for it in a file given as --extensions."
        )
    if not found:
        raise StaffError(f"Nobody called {name} has submitted.{_guess(name, run.students)}")
    return found


def _at_most_one(name: str, students: list[Student]) -> Student | None:
    if len(found := called(name, students)) > 1:
        raise StaffError(f"{name} could be {' or '.join(each.id for each in found)}. Name one of those.")
    return found[0] if found else None


def _guess(name: str, students: list[Student]) -> str:
    near = difflib.get_close_matches(name, [each.id for each in students], n=1, cutoff=0.5)
    return f" Did you mean {near[0]}?" if near else ""


def _item(change: _Change, item: str) -> str:
    """The key under which its mark is kept."""
    outline = change.run.outline
    if item in outline.exercises:
        return item
    for question in outline.questions:
        if item in (str(question.number), written_item(question), question.name, mark_key(question)):
            return mark_key(question)
    if item == ADJUSTMENT or item in change.marks.marks.get(change.student.id, {}):  # as one since taken out
        return item
    items = [*outline.exercises, *map(written_item, outline.questions), ADJUSTMENT]
    raise StaffError(f"{item} cannot be marked. Choose from {', '.join(items)}.")
