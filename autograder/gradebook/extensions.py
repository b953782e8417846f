"""Exceptions to the deadline, as a TA types them or lists them in a CSV file, or as Canvas has them."""

import re
from collections.abc import Sequence
from datetime import date, datetime, timedelta
from pathlib import Path

from autograder.errors import StaffError
from autograder.gradebook.records import Dates, Run
from autograder.intake.dates import readings
from autograder.intake.people import Student
from autograder.intake.sheets import read_rows

MAX_DAYS = 3650
STUDENT = ("student", "email", "SID", "ID", "name")
DUE = ("due", "due date", "until")
DAYS = ("days", "extra days")
NO_DUE = "The assignment has no `due` date. Set it at the top of assignment.toml, and run `cpsy grade` again."
FORM = "a date of the form 2026-10-20 or 2026-10-20 23:59"
AMBIGUOUS = (
    "Excel rewrites dates when it saves, and cpsy does not guess which number is the month. "
    "Write the year first, as 2026-10-20 (in Excel, the custom format yyyy-mm-dd hh:mm), or give days instead."
)


def read_extensions(path: Path, due: datetime | None) -> dict[str, Dates]:
    extensions, rows = {}, read_rows(path, [*STUDENT, *DUE, *DAYS, "submitted"])
    order = _order([cell for row in rows for cell in (row.get(*DUE), row.get("submitted"))], due)
    for row in rows:
        student = row.identifier(*STUDENT)
        try:
            if not student:
                raise StaffError("no student is named. The headings are student, and due or days.")
            if student in extensions:
                raise StaffError(f"{student} is listed twice.")
            cells = (row.get(*DUE), row.get(*DAYS), row.get("submitted"))
            if not any(cells):
                raise StaffError(f"{student} has nothing under due, days or submitted.")
            extensions[student] = parse_dates(due, *cells, row.get("reason"), order)
        except StaffError as error:
            raise StaffError(f"{row.place}: {error}") from None
    return extensions


def _order(cells: Sequence[str], due: datetime | None) -> str:
    """A file with 10/20/2026 in it, and nothing like 20/10/2026, puts the month first."""
    year = due.year if due else None
    sure = {order for cell in cells if len(found := readings(cell, year)) == 1 for order in found}
    sure &= {"day first", "month first"}
    return sure.pop() if len(sure) == 1 else ""


def parse_dates(
    usual: datetime | None, due: str, days: str, submitted: str, reason: str = "", order: str = ""
) -> Dates:
    if not usual:
        raise StaffError(NO_DUE)
    if due and days:
        raise StaffError("Give a due date or a number of days, but not both.")
    if days and not (re.fullmatch(r"\d+([.,]\d+)?", days) and float(days.replace(",", ".")) <= MAX_DAYS):
        raise StaffError(f"{days} is not a number of days.")
    if submitted and not isinstance(_reading(submitted, usual, order), datetime):
        raise StaffError(f"{submitted} has no time of day. Write the submission's time as 2026-10-20 14:05.")
    return Dates(
        due=_time(_reading(due, usual, order), usual) if due else None,
        days=float(days.replace(",", ".")) if days else None,
        submitted=_time(_reading(submitted, usual, order), usual) if submitted else None,
        reason=reason,
    )


def _reading(text: str, usual: datetime, order: str) -> date:
    if not (found := readings(text, usual.year)):
        raise StaffError(f"{text} is not {FORM}.")
    if order not in found and len(set(found.values())) > 1:
        days = " or ".join(f"{each.day} {each:%B %Y}" for each in found.values())
        raise StaffError(f"{text} could be {days}. {AMBIGUOUS}")
    return found.get(order) or next(iter(found.values()))


def _time(given: date, usual: datetime) -> datetime:
    """What is left out is taken from the assignment's due date: the offset, or the time of day too."""
    if not isinstance(given, datetime):
        return datetime.combine(given, usual.timetz())
    return given if given.tzinfo else given.replace(tzinfo=usual.tzinfo)


def take_canvas_dates(run: Run) -> list[str]:
    """From a pull. Work that Canvas showed as in time is in time. Gives notes for staff."""
    notes, ours, theirs = [], run.due, run.roster.pulled and run.roster.pulled.due
    if theirs:
        run.due = max(ours, theirs).astimezone(ours.tzinfo) if ours else theirs
    if ours and theirs and abs(ours - theirs) > timedelta(minutes=1):
        both = [f"{run.policy.local(each.astimezone(ours.tzinfo)):%Y-%m-%d %H:%M}" for each in (theirs, ours)]
        notes.append(f"The due date is {both[0]} in Canvas and {both[1]} in the settings. The later counts.")
    run.extensions = _canvas_dates(run) | run.extensions
    return notes


def forget_canvas_dates(run: Run) -> None:
    """Leaves those that a TA has listed."""
    pulled = _canvas_dates(run)
    run.extensions = {name: dates for name, dates in run.extensions.items() if dates != pulled.get(name)}


def _canvas_dates(run: Run) -> dict[str, Dates]:
    ids, dates = {student.canvas_id: student.id for student in run.students}, {}
    for each in run.roster.pulled.enrolled if run.roster.pulled else []:
        due = max(filter(None, [each.due, each.submitted if each.not_late else None]), default=None)
        if due and each.student.canvas_id in ids and (not run.due or due > run.due):
            reason = "Their due date in Canvas." if due == each.due else "Set to not late in Canvas."
            dates[ids[each.student.canvas_id]] = Dates(due, reason=reason)
    return dates


def called(text: str, students: Sequence[Student]) -> list[Student]:
    """Everyone whom a TA may mean."""
    exactly = [each for each in students if each.id == text]
    return exactly or [each for each in students if each.answers_to(text)]
