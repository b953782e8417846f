"""Fetch an assignment's submissions into a folder that `cpsy grade` reads."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from pydantic import TypeAdapter

from autograder.canvas.assignment import Attachment, CanvasAssignment, Record
from autograder.canvas.connection import Refused
from autograder.errors import StaffError
from autograder.intake.canvas import RESUBMITTED, read_record
from autograder.intake.people import Student
from autograder.intake.pulled import FILES, RECORD, Enrolled, Pulled
from autograder.intake.tree import OnDisk

USE_THE_ZIP = 'Grade the zip from "Download Submissions" instead.'
MAX_NAME = 200  # bytes


def pull(canvas: CanvasAssignment, out: Path) -> Pulled:
    """Files that an earlier pull has fetched are kept. The record changes last, and in one step."""
    settings, address = canvas.settings, canvas.address
    if settings.anonymize_students:
        raise StaffError(f"{settings.name} is graded anonymously, so Canvas hides who is who. {USE_THE_ZIP}")
    if "online_quiz" in settings.submission_types:
        raise StaffError(f"{settings.name} is a quiz, whose files Canvas keeps elsewhere. {USE_THE_ZIP}")
    records = canvas.records()
    _claim(out, str(address))
    column = f"{settings.name} ({address.assignment})"
    pulled = Pulled(str(address), column, settings.points_possible, settings.due_at, is_whole=True)
    problems: dict[str, str] = {}  # by folder
    for record in records:
        each = Enrolled(_student(record), attempt=record.attempt, due=record.cached_due_date)
        each.excused, each.not_late = bool(record.excused), record.is_not_late
        if source := _source(record, records, settings.shares_grades):
            each.folder, each.submitted = _folder_name(source), record.handed_in or source.handed_in
            if each.folder not in problems:
                problems[each.folder] = _fetch(canvas, source, out / FILES / each.folder)
            each.problem = problems[each.folder]
        pulled.enrolled.append(each)
    _save(out, pulled)
    return pulled


def _claim(out: Path, address: str) -> None:
    if (out / RECORD).exists():
        if (earlier := read_record(OnDisk(out / RECORD)).address) != address:
            raise StaffError(f"{out} holds the submissions of {earlier}. Choose another --out.")
    elif out.exists() and (not out.is_dir() or OnDisk(out.resolve()).children()):
        raise StaffError(f"{out} is not an empty folder. Choose another --out.")
    else:
        out.mkdir(parents=True, exist_ok=True)
        _save(out, Pulled(address))  # so that half a class is not graded as a plain folder


def _student(record: Record) -> Student:
    """Called as in Canvas's zip."""
    user, name = record.user, record.user.sortable_name or record.user.name
    return Student(
        f"{''.join(filter(str.isalnum, name.lower()))[:40]}_{record.user_id}",
        name,
        sid=user.sis_user_id or "",
        email=user.email or "",
        login=user.login_id or "",
        canvas_id=str(record.user_id),
        group=record.group.name or "",
    )


def _source(record: Record, records: Sequence[Record], shares_grades: bool) -> Record | None:
    """The record that holds this student's work: for a group, that of its first member with the same files."""
    members = [each for each in records if each.group.id == record.group.id] if record.group.id else [record]
    with_work = [each for each in members if each.submitted_at]
    if record.submitted_at:
        return next(each for each in with_work if _work(each) == _work(record))
    # Whoever joined later has nothing of their own, and gets the group's grade all the same.
    return with_work[0] if with_work and shares_grades else None


def _work(record: Record) -> tuple[object, ...]:
    return sorted(each.id for each in record.attachments), record.body, record.url


def _folder_name(source: Record) -> str:
    return f"{_student(source).id}_attempt_{source.attempt or 1}"


def _fetch(canvas: CanvasAssignment, record: Record, folder: Path) -> str:
    """Gives what kept the work from being fetched whole, if anything."""
    folder.mkdir(parents=True, exist_ok=True)
    if not record.attachments:
        _write(folder / "text.html", (record.body or record.url or "").encode(errors="replace"))
    names: set[str] = set()
    for attachment in record.attachments:
        path = folder / _file_name(attachment, names)
        names.add(path.name.casefold())
        if not path.exists():
            try:
                data = canvas.download(attachment)
            except Refused as error:
                return str(error)
            if attachment.size not in (None, len(data)):
                return f"{attachment.display_name} came with {len(data)} of its {attachment.size} bytes."
            _write(path, data)
    return ""


def _file_name(attachment: Attachment, taken: set[str]) -> str:
    """The student chose it, so it may be anything."""
    name = re.sub(r'[\x00-\x1f<>:"/\\|?*]|^\.+|[. ]$', "_", RESUBMITTED.sub("", attachment.display_name))
    name = name.encode(errors="replace")[-MAX_NAME:].decode(errors="ignore")
    return f"{attachment.id}_{name}" if not name or name.casefold() in taken else name


def _save(out: Path, pulled: Pulled) -> None:
    _write(out / RECORD, TypeAdapter(Pulled).dump_json(pulled, indent=1))


def _write(path: Path, data: bytes) -> None:
    part = path.with_name(".part")
    part.write_bytes(data)
    os.replace(part, path)
