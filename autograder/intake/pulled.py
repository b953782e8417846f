"""What `cpsy canvas pull` records beside the files. It holds no token."""

from dataclasses import dataclass, field
from datetime import datetime

from autograder.intake.people import Student

RECORD = "canvas_submissions.json"
FILES = "files"


@dataclass
class Enrolled:
    """One student's record for the assignment."""

    student: Student
    folder: str = ""  # under FILES, and the same for a group. Empty if nothing was handed in
    attempt: int | None = None
    submitted: datetime | None = None
    due: datetime | None = None
    excused: bool = False
    not_late: bool = False  # as staff have set it in Canvas
    problem: str = ""  # why the work could not be fetched


@dataclass
class Pulled:
    address: str  # of the assignment's page
    column: str = ""  # as the gradebook's export heads it
    points: float | None = None
    due: datetime | None = None
    enrolled: list[Enrolled] = field(default_factory=list)
    is_whole: bool = False
