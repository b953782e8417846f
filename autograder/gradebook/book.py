"""What an output folder remembers between runs, under gradebook/."""

import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any, TypeVar

from filelock import FileLock, Timeout
from pydantic import TypeAdapter

from autograder.errors import StaffError
from autograder.formats import GRADEBOOK
from autograder.grade.key import Question
from autograder.grade.record import Result
from autograder.gradebook.lateness import Policy
from autograder.intake.people import Student
from autograder.intake.roster import Roster
from cpsy_check.formats import UnknownFormat

WAIT = 10  # seconds, for another TA's command
OUTPUTS = ("grades.csv", "report.html", "canvas.csv", "feedback.zip", "students", "formgrader")
Kind = TypeVar("Kind")


@dataclass
class Outline:
    """As much of the assignment as reports need."""

    digest: str = ""
    title: str = ""
    exercises: dict[str, float] = field(default_factory=dict)
    questions: list[Question] = field(default_factory=list)
    hidden_visibility: str = ""

    @property
    def points(self) -> float:
        return round(sum(self.exercises.values()) + sum(question.points for question in self.questions), 4)


@dataclass
class Source:
    """The paths of one `cpsy grade`, as URIs, since a path need not be UTF-8."""

    paths: list[str]
    layout: str = ""
    # By student: a digest of the work that this source replaced when it was added.
    replaced: dict[str, str] = field(default_factory=dict, compare=False)


@dataclass
class Entry:
    """A submission, without its files."""

    students: list[Student]
    submitted: datetime | None = None
    marked_late: bool = False
    flags: list[str] = field(default_factory=list)


@dataclass
class Dates:
    """One student's exception to the deadline."""

    due: datetime | None = None
    days: float | None = None  # added to the assignment's due date
    submitted: datetime | None = None
    waived: bool = False
    reason: str = ""


@dataclass
class Published:
    work: str
    scores: dict[str, float | None]
    folder: str
    shown: str = ""  # a digest of all that went into the student's files


@dataclass
class Move:
    student: str
    exercise: str
    before: float | None
    after: float | None
    cause: str


@dataclass
class Run:
    """The class as `cpsy grade` last saw it."""

    assignment: str
    finished: bool = False
    label: str = ""  # shown on every page
    outline: Outline = field(default_factory=Outline)
    due: datetime | None = None
    policy: Policy = Policy()
    sources: list[Source] = field(default_factory=list)
    own_files: list[str] = field(default_factory=list)  # URIs of the rosters and lists of extensions
    packages: list[str] = field(default_factory=list)
    roster: Roster = field(default_factory=Roster)
    extensions: dict[str, Dates] = field(default_factory=dict)  # by whatever the file calls the student
    canvas_column: str = ""
    entries: list[Entry] = field(default_factory=list)
    missing: list[Student] = field(default_factory=list)
    unknown: list[str] = field(default_factory=list)
    published: dict[str, Published] = field(default_factory=dict)
    moved: list[Move] = field(default_factory=list)

    @property
    def students(self) -> list[Student]:
        return [student for entry in self.entries for student in entry.students]


@dataclass
class Mark:
    points: float | None  # None for a comment alone
    reason: str = ""
    work: str = ""  # a digest of the answer that was marked


@dataclass
class Shown:
    """One submission, as it was last seen in Formgrader."""

    students: list[str]
    marks: dict[str, Mark]


@dataclass
class Marks:
    """All that a person decided. Grading never changes it."""

    marks: dict[str, dict[str, Mark]] = field(default_factory=dict)  # by student, then item
    dates: dict[str, Dates] = field(default_factory=dict)
    in_formgrader: dict[str, Shown] = field(default_factory=dict)


@dataclass
class Graded:
    work: str  # a digest of the files
    checks: str  # of the checks and the time limit; empty when the result must not be used again
    result: Result
    answers: dict[int, str] = field(default_factory=dict)


ADAPTERS: dict[type, TypeAdapter[Any]] = {kind: TypeAdapter(kind) for kind in (Run, Marks, Graded)}


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:24]


class Book:
    def __init__(self, out: Path) -> None:
        self.out, self.folder = out, out / "gradebook"

    def run(self) -> Run | None:
        return self._read(self.folder / "run.json", Run)

    def finished_run(self) -> Run:
        run = self.run()
        if not run:
            raise StaffError(f"{self.out} holds no grades. Name the --out folder of a `cpsy grade`.")
        if not run.finished:
            raise StaffError(f"The grading in {self.out} did not finish. Run that `cpsy grade` again first.")
        return run

    def marks(self) -> Marks:
        return self._read(self.folder / "marks.json", Marks) or Marks()

    def graded(self, student: str) -> Graded | None:
        with suppress(StaffError):  # it can be made again
            return self._read(self._result_path(student), Graded)
        return None

    def stored(self, student: str) -> Graded:
        if not (graded := self.graded(student)):
            raise StaffError(f"The stored result of {student} is gone. Run `cpsy grade` again.")
        return graded

    def save(self, record: Run | Marks) -> None:
        name = "run.json" if isinstance(record, Run) else "marks.json"
        self._write(self.folder / name, record, sync=True)

    def save_graded(self, student: str, graded: Graded) -> None:
        self._write(self._result_path(student), graded)

    @contextmanager
    def locked(self, wait: float = 0) -> Iterator[None]:
        (self.folder / "results").mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(self.folder / "lock").acquire(timeout=wait)
        except Timeout:
            raise StaffError(f"Another cpsy command is at work in {self.out}. Wait for it to end.") from None
        with lock:
            for left_by_a_kill in self.folder.glob("*.part"):
                left_by_a_kill.unlink()
            yield

    @contextmanager
    def editing(self) -> Iterator[Run]:
        """Gives the finished run, with the book locked."""
        self.finished_run()  # before the lock makes a folder
        with self.locked(WAIT):
            yield self.finished_run()

    @contextmanager
    def replacing(self, path: Path) -> Iterator[Path]:
        """Gives a file to write, which takes the place of `path` only once it is whole."""
        part = self.folder / f"{path.name}.part"
        try:
            yield part
            os.replace(part, path)
        finally:
            part.unlink(missing_ok=True)

    def write(self, path: Path, data: bytes, sync: bool = False) -> None:
        with suppress(OSError):
            if path.read_bytes() == data:
                return
        with self.replacing(path) as part, part.open("wb") as file:
            file.write(data)
            if sync:
                file.flush()
                os.fsync(file.fileno())

    def _result_path(self, student: str) -> Path:
        return self.folder / "results" / f"{digest(student)}.json"

    def _write(self, path: Path, record: Any, sync: bool = False) -> None:
        fields = ADAPTERS[type(record)].dump_python(record)
        text = json.dumps(GRADEBOOK.stamped(fields), default=datetime.isoformat)
        self.write(path, text.encode(), sync)

    def _read(self, path: Path, kind: type[Kind]) -> Kind | None:
        try:
            return ADAPTERS[kind].validate_python(GRADEBOOK.upgraded(json.loads(path.read_bytes())))
        except UnknownFormat as error:
            raise StaffError(f"{path} {error}") from None
        except (FileNotFoundError, NotADirectoryError):
            return None
        except (ValueError, KeyError, TypeError):
            raise StaffError(f"{path} is damaged. Restore a copy, or grade into a new --out.") from None
