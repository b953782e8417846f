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
    lms_id: str = ""  # Moodle's participant number, or Brightspace's user number
    github: str = ""

    def fill_in(self, other: "Student") -> None:
        for key, value in vars(other).items():
            setattr(self, key, getattr(self, key) or value)

    def aliases(self) -> set[str]:
        """Every identifier from the LMS, in the form of `plain_identifier`."""
        identifiers = (self.canvas_id, self.sid, self.email, self.email.partition("@")[0], self.login)
        return {plain_identifier(each) for each in (*identifiers, self.lms_id, self.github) if each}

    def answers_to(self, text: str) -> bool:
        identifiers = {plain_identifier(self.id), *self.aliases()}
        return plain_identifier(text) in identifiers or squashed(text) in spellings(self.name)

    def search_terms(self) -> list[str]:
        """Squashed, so that a search minds neither accents nor punctuation."""
        return sorted(
            {*map(squashed, [self.id, self.sid, self.canvas_id, *self.aliases()]), *spellings(self.name)}
            - {""}
        )

    def is_found_by(self, search: str) -> bool:
        return any(plain_identifier(squashed(search)) in term for term in self.search_terms())


@dataclass
class Submission:
    students: list[Student]  # several for a group
    files: list[tuple[Node, str]]  # each file or folder, and what its student called it
    submitted: datetime | None = None
    marked_late: bool = False  # by Canvas, which does not say by how much
    flags: list[str] = field(default_factory=list)
    packages: list[str] = field(default_factory=list)  # folders among `files` that lay beside the notebook

    def read(self) -> Upload:
        """Raises Unreadable past a limit."""
        upload = Upload()
        for node, name in self.files:
            add_as(upload, node, name, f"{name}/" if name in self.packages else "")
        return upload


def plain_identifier(identifier: str) -> str:
    """Excel drops a number's leading zeros."""
    return (identifier.lstrip("0") or "0") if identifier.isdigit() else identifier.casefold()


def squashed(name: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", name)).casefold()


def spellings(name: str) -> set[str]:
    """Squashed, with the family name first and with it last."""
    first, _, last = name.partition(",") if "," in name else name.rpartition(" ")
    return {squashed(first + last), squashed(last + first)} - {""}
