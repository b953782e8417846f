"""Make the database, from the JSON files of format 1 if there are any. They stay until it is whole."""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from filelock import FileLock

from autograder.errors import StaffError
from autograder.formats import GRADEBOOK
from autograder.gradebook.database import Database
from autograder.gradebook.history import History, Subject
from autograder.gradebook.records import digest
from cpsy_check.formats import UnknownFormat

RUN = "run.json"  # now it only names the format, so that an older cpsy refuses the folder
OLD_FILES = ("marks.json", "results", RUN)
MARKER = "(before format 2)"


def make_current(path: Path) -> None:
    folder = path.parent
    if path.exists() and _format(folder) == GRADEBOOK.version:
        return
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "creating.lock"):
        if not path.exists():
            _create(path)
        for name in OLD_FILES if _format(folder) == 1 else ():
            (folder / "format-1").mkdir(exist_ok=True)
            with suppress(FileNotFoundError):
                os.replace(folder / name, folder / "format-1" / name)
        (folder / f"{RUN}.new").write_text(json.dumps(GRADEBOOK.stamped({})))
        os.replace(folder / f"{RUN}.new", folder / RUN)


def _format(folder: Path) -> int | None:
    return _read(folder / RUN).get("format")


def _create(path: Path) -> None:
    folder, new = path.parent, path.with_suffix(".new")
    if _format(folder) == GRADEBOOK.version:
        raise StaffError(f"{path} is gone. Restore a copy, or grade into a new --out.")
    for left_by_a_kill in folder.glob(f"{new.name}*"):
        left_by_a_kill.unlink()
    database = Database.create(new)
    try:
        if run := _read(folder / RUN):
            _fill(database, _upgraded(folder, run))
    except (KeyError, TypeError, AttributeError):
        raise StaffError(f"{folder} is damaged. Restore a copy, or grade into a new --out.") from None
    finally:
        database.close()
    os.replace(new, path)


def _upgraded(folder: Path, run: dict[str, Any]) -> dict[str, Any]:
    marks, results = _read(folder / "marks.json"), {}
    listed = [student["id"] for entry in run.get("entries", []) for student in entry["students"]]
    for student in {*listed, *run.get("published", {})}:
        with suppress(StaffError):  # it can be made again
            if result := _read(folder / "results" / f"{digest(student)}.json"):
                results[student] = result
    try:
        newest = max(run["format"], marks.get("format", 1))
        return GRADEBOOK.upgraded({"format": newest, "run": run, "marks": marks, "results": results})
    except UnknownFormat as error:
        raise StaffError(f"{folder} {error}") from None


def _fill(database: Database, book: dict[str, Any]) -> None:
    with database.transaction():
        for name in ("run", "in_formgrader"):
            database.rows("INSERT INTO records VALUES (?, ?)", name, json.dumps(book[name]))
        for student, result in book["results"].items():
            database.rows("INSERT INTO results VALUES (?, ?)", student, json.dumps(result))
        History(database).record(
            {Subject(*subject): json.dumps(value) for subject, value in book["decisions"]},
            MARKER,
            action="format-1",
        )


def _read(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes()))
    except FileNotFoundError:
        return {}
    except (ValueError, TypeError):
        raise StaffError(f"{path} is damaged. Restore a copy, or grade into a new --out.") from None
