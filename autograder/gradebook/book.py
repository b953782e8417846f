"""What an output folder remembers between runs, under gradebook/."""

import json
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import datetime
from functools import cache, cached_property
from pathlib import Path
from typing import Any, TypeVar

from filelock import FileLock, Timeout
from pydantic import TypeAdapter

from autograder.errors import StaffError
from autograder.gradebook import format_1
from autograder.gradebook.database import Database
from autograder.gradebook.history import Decision, History, Subject, this_user
from autograder.gradebook.records import Dates, Graded, Mark, Marks, RubricItem, Run, Shown
from autograder.gradebook.records import Entry as Entry
from autograder.gradebook.records import Move as Move
from autograder.gradebook.records import Outline as Outline
from autograder.gradebook.records import Published as Published
from autograder.gradebook.records import Source as Source
from autograder.gradebook.records import digest as digest
from autograder.intake.lms import GRADE_FILES

WAIT = 10  # seconds, for another TA's command
OUTPUTS = ("grades.csv", "report.html", *GRADE_FILES, "feedback.zip", "students", "formgrader")
WITHOUT_ITEMS = ("dates", "excusal")  # the kinds of decision that are about a whole assignment
Kind = TypeVar("Kind")
_adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)


def encoded(record: Any, kind: Any = None) -> str:
    return json.dumps(_adapter(kind or type(record)).dump_python(record), default=datetime.isoformat)


def decoded(text: str, kind: type[Kind]) -> Kind:
    return _adapter(kind).validate_python(json.loads(text))


class Book:
    def __init__(self, out: Path) -> None:
        self.out, self.folder = out, out / "gradebook"
        self._path = self.folder / "gradebook.db"

    def exists(self) -> bool:
        return os.path.exists(self.folder / format_1.RUN) or os.path.exists(self._path)

    @cached_property
    def database(self) -> Database:
        format_1.make_current(self._path)
        return Database(self._path)

    @cached_property
    def history(self) -> History:
        return History(self.database)

    def run(self) -> Run | None:
        return self.recall("run", Run) if self.exists() else None

    def finished_run(self) -> Run:
        run = self.run()
        if not run:
            raise StaffError(f"{self.out} holds no grades. Name the --out folder of a `cpsy grade`.")
        if not run.finished:
            raise StaffError(f"The grading in {self.out} did not finish. Run that `cpsy grade` again first.")
        return run

    def marks(self) -> Marks:
        marks = self.decided()
        marks.in_formgrader = self.recall("in_formgrader", dict[str, Shown]) or {}
        marks.as_read = _by_subject(marks)
        return marks

    def decided(self, item: str | None = None) -> Marks:
        """The marks, only to be read: all, or those for one item."""
        marks = Marks()
        for each in self.history.current(item):
            take_in(marks, each)
        return marks

    def version(self) -> int:
        """Changes whenever the class has been graded or published."""
        return hash(tuple(self.database.rows("SELECT fields FROM records WHERE name = 'run'")))

    def graded(self, student: str) -> Graded | None:
        for (fields,) in self.database.rows("SELECT fields FROM results WHERE student = ?", student):
            with suppress(ValueError):  # it can be made again
                return decoded(fields, Graded)
        return None

    def stored(self, student: str) -> Graded:
        if not (graded := self.graded(student)):
            raise StaffError(f"The stored result of {student} is gone. Run `cpsy grade` again.")
        return graded

    def picture(self, digest: str) -> str | None:
        return next(
            (row[0] for row in self.database.rows("SELECT address FROM pictures WHERE digest = ?", digest)),
            None,
        )

    def save(self, record: Run | Marks, marker: str = "") -> None:
        """Of marks, only what has changed since they were read, so that nobody else's are undone."""
        with self.database.transaction():
            if isinstance(record, Run):
                self._put("run", encoded(record))
                return
            now = _by_subject(record)
            changed = {
                key: now.get(key) for key in now | record.as_read if now.get(key) != record.as_read.get(key)
            }
            self.history.record(changed, marker or this_user())
            self._put("in_formgrader", encoded(record.in_formgrader, dict[str, Shown]))
        record.as_read = now

    def save_graded(self, student: str, graded: Graded, pictures: Mapping[str, str] | None = None) -> None:
        fields = encoded(graded)
        with self.database.transaction(durable=False):
            self.database.rows("REPLACE INTO results VALUES (?, ?)", student, fields)
            for picture in (pictures or {}).items():
                self.database.rows("INSERT OR IGNORE INTO pictures VALUES (?, ?)", *picture)

    def recall(self, name: str, kind: type[Kind]) -> Kind | None:
        rows = self.database.rows("SELECT fields FROM records WHERE name = ?", name)
        try:
            return decoded(rows[0][0], kind) if rows else None
        except ValueError:
            raise StaffError(f"{self._path} is damaged. Restore a copy, or grade into a new --out.") from None

    def remember(self, name: str, record: Any) -> None:
        """For a command's own notes. None forgets."""
        with self.database.transaction():
            if record is None:
                self.database.rows("DELETE FROM records WHERE name = ?", name)
            else:
                self._put(name, encoded(record))

    @contextmanager
    def locked(self, wait: float = 0) -> Iterator[None]:
        """For grading and publishing. A mark can be saved without it."""
        self.folder.mkdir(parents=True, exist_ok=True)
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
        if not self.exists():
            self.finished_run()  # which says so, before the lock makes a folder
        with self.locked(WAIT):
            yield self.finished_run()

    @contextmanager
    def replacing(self, path: Path) -> Iterator[Path]:
        """Gives a file to write, which takes the place of `path` only once it is whole."""
        part = self.folder / f"{path.name}.part"
        try:
            yield part
            os.replace(part, path)
        except OSError as error:
            if error.filename not in (None, str(part), str(path)):
                raise
            advice = (
                "If it is open in Excel or another program, close it. If not, check that you may write there."
            )
            advice = (
                advice
                if isinstance(error, PermissionError)
                else "Check that place, and that the disk has room."
            )
            raise StaffError(
                f"{path} could not be written: {error.strerror}. {advice} "
                "Then run this command again. Results and marks are saved."
            ) from None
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

    def _put(self, name: str, fields: str) -> None:
        self.database.rows("REPLACE INTO records VALUES (?, ?)", name, fields)


def take_in(marks: Marks, decision: Decision) -> None:
    kind, owner, item = decision.subject
    owners, of_type = _by_kind(marks)[kind]
    place, key = (owners, owner) if kind in WITHOUT_ITEMS else (owners.setdefault(owner, {}), item)
    if decision.value is None:
        place.pop(key, None)
    else:
        place[key] = decoded(decision.value, of_type)


def _by_kind(marks: Marks) -> dict[str, tuple[dict[str, Any], type]]:
    return {
        "mark": (marks.marks, Mark),
        "dates": (marks.dates, Dates),
        "excusal": (marks.excused, str),
        "rubric": (marks.rubric, RubricItem),
        "flag": (marks.flags, bool),
    }


def _by_subject(marks: Marks) -> dict[Subject, str]:
    return {
        Subject(kind, owner, item): encoded(value)
        for kind, (owners, _) in _by_kind(marks).items()
        for owner, own in owners.items()
        for item, value in ({"": own} if kind in WITHOUT_ITEMS else own).items()
    }
