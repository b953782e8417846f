"""Exceptions to the deadline, as a TA types them or lists them in a CSV file."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime
from pathlib import Path

from autograder.errors import StaffError
from autograder.gradebook.book import Dates
from autograder.intake.people import Student
from autograder.intake.sheets import read_rows

MAX_DAYS = 3650
NO_DUE = "The assignment has no `due` date. Set it in assignment.toml, and run `cpsy grade` again."


def read_extensions(path: Path, due: datetime | None) -> dict[str, Dates]:
    extensions = {}
    for row in read_rows(path):
        student = row.identifier("student", "email", "SID", "ID", "name")
        try:
            if not student:
                raise StaffError("no student is named. The headings are student, and due or days.")
            if student in extensions:
                raise StaffError(f"{student} is listed twice.")
            cells = (row.get("due", "due date", "until"), row.get("days", "extra days"), row.get("submitted"))
            if not any(cells):
                raise StaffError(f"{student} has nothing under due, days or submitted.")
            extensions[student] = parse_dates(due, *cells, row.get("reason"))
        except StaffError as error:
            raise StaffError(f"{row.place}: {error}") from None
    return extensions


def parse_dates(usual: datetime | None, due: str, days: str, submitted: str, reason: str = "") -> Dates:
    if not usual:
        raise StaffError(NO_DUE)
    if due and days:
        raise StaffError("Give a due date or a number of days, but not both.")
    if days and not (re.fullmatch(r"\d+([.,]\d+)?", days) and float(days.replace(",", ".")) <= MAX_DAYS):
        raise StaffError(f"{days} is not a number of days.")
    if re.fullmatch(r"[\d-]+", submitted):
        raise StaffError(f"{submitted} has no time of day. Write the submission's time as 2026-10-20 14:05.")
    return Dates(
        due=_time(due, usual) if due else None,
        days=float(days.replace(",", ".")) if days else None,
        submitted=_time(submitted, usual) if submitted else None,
        reason=reason,
    )


def _time(text: str, usual: datetime) -> datetime:
    """What is left out is taken from the assignment's due date: the offset, or the time of day too."""
    with suppress(ValueError):
        return datetime.combine(date.fromisoformat(text), usual.timetz())
    try:
        time = datetime.fromisoformat(re.sub(r" (?=[-+Z][\d:]*$)", "", text))
    except ValueError:
        raise StaffError(
            f"{text} is not a date of the form 2026-10-20 or 2026-10-20 23:59. Other forms can be read in two "
            "ways. If a spreadsheet program rewrites your dates, give a number of days."
        ) from None
    return time if time.tzinfo else time.replace(tzinfo=usual.tzinfo)


def called(text: str, students: Sequence[Student]) -> list[Student]:
    """Everyone whom a TA may mean."""
    return [each for each in students if each.id == text] or [
        each for each in students if each.answers_to(text)
    ]
