"""Exceptions to the deadline, as a TA types them or lists them in a CSV file."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime
from pathlib import Path

from autograder.errors import StaffError
from autograder.gradebook.records import Dates
from autograder.intake.people import Student
from autograder.intake.sheets import read_rows

MAX_DAYS = 3650
STUDENT = ("student", "email", "SID", "ID", "name")
DUE = ("due", "due date", "until")
DAYS = ("days", "extra days")
NO_DUE = "The assignment has no `due` date. Set it at the top of assignment.toml, and run `cpsy grade` again."
FORM = "a date of the form 2026-10-20 or 2026-10-20 23:59"
FROM_A_SPREADSHEET = re.compile(r"\d\d?[-/.]\w+[-/.]\d|\d{5}([.,]\d+)?$")  # or its count of days since 1900
REWRITTEN = (
    "Excel rewrites dates when it saves, and cpsy does not guess which number is the month. "
    "Give that column the custom format yyyy-mm-dd hh:mm and save again, or use the column `days`."
)


def read_extensions(path: Path, due: datetime | None) -> dict[str, Dates]:
    extensions = {}
    for row in read_rows(path, [*STUDENT, *DUE, *DAYS, "submitted"]):
        student = row.identifier(*STUDENT)
        try:
            if not student:
                raise StaffError("no student is named. The headings are student, and due or days.")
            if student in extensions:
                raise StaffError(f"{student} is listed twice.")
            cells = (row.get(*DUE), row.get(*DAYS), row.get("submitted"))
            if not any(cells):
                raise StaffError(f"{student} has nothing under due, days or submitted.")
            for cell in (cells[0], cells[2]):
                if FROM_A_SPREADSHEET.match(cell):
                    raise StaffError(f"{cell} is not {FORM}. {REWRITTEN}")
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
    if re.fullmatch(r"[\d/-]+", submitted):
        raise StaffError(f"{submitted} has no time of day. Write the submission's time as 2026-10-20 14:05.")
    return Dates(
        due=_time(due, usual) if due else None,
        days=float(days.replace(",", ".")) if days else None,
        submitted=_time(submitted, usual) if submitted else None,
        reason=reason,
    )


def _time(text: str, usual: datetime) -> datetime:
    """What is left out is taken from the assignment's due date: the offset, or the time of day too."""
    # With the year first there is one reading, so 2026/10/2 8:30 will do.
    padded = re.sub(r"(?<![\d.])\d(?!\d)", r"0\g<0>", text.replace("/", "-"))
    with suppress(ValueError):
        return datetime.combine(date.fromisoformat(padded), usual.timetz())
    try:
        time = datetime.fromisoformat(re.sub(r" (?=[-+Z][\d:]*$)", "", padded))
    except ValueError:
        raise StaffError(f"{text} is not {FORM}.") from None
    return time if time.tzinfo else time.replace(tzinfo=usual.tzinfo)


def called(text: str, students: Sequence[Student]) -> list[Student]:
    """Everyone whom a TA may mean."""
    exactly = [each for each in students if each.id == text]
    return exactly or [each for each in students if each.answers_to(text)]
