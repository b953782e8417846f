"""Students and what they handed in."""

import re
import unicodedata
from dataclasses import dataclass, field
from datetime import datetime

from autograder.intake.files import Upload
from autograder.intake.tree import Node, add_as


@dataclass
class Student:
    """All identifiers are text, so that leading zeros stay."""

    id: str  # the `student` column of grades.csv
    name: str = ""
    sid: str = ""  # the institution's student number
    email: str = ""
    login: str = ""
    canvas_id: str = ""
    section: str = ""
    group: str = ""

    def fill_in(self, other: "Student") -> None:
        for key, value in vars(other).items():
            setattr(self, key, getattr(self, key) or value)

    def answers_to(self, text: str) -> bool:
        identifiers = (
            self.id,
            self.sid,
            self.email,
            self.email.partition("@")[0],
            self.login,
            self.canvas_id,
        )
        return any(same_identifier(text, each) for each in identifiers) or same_name(text, self.name)


@dataclass
class Submission:
    students: list[Student]  # several for a group
    files: list[tuple[Node, str]]  # each file or folder, and what its student called it
    submitted: datetime | None = None
    marked_late: bool = False  # by Canvas, which does not say by how much
    flags: list[str] = field(default_factory=list)

    def read(self) -> Upload:
        """Raises Unreadable past a limit."""
        upload = Upload()
        for node, name in self.files:
            add_as(upload, node, name)
        return upload


def same_identifier(first: str, second: str) -> bool:
    """Excel drops a number's leading zeros."""
    if first.isdigit() and second.isdigit():
        return first.lstrip("0") == second.lstrip("0")
    return bool(first) and first.casefold() == second.casefold()


def squashed(name: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", name)).casefold()


def same_name(text: str, name: str) -> bool:
    """Whichever of the family name and the given name comes first."""
    first, _, last = name.partition(",") if "," in name else name.rpartition(" ")
    return bool(squashed(text)) and squashed(text) in (squashed(first + last), squashed(last + first))
