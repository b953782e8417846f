"""Gradescope's "Export Submissions" and nbgrader's submitted/ tree, which both record the time."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from autograder.errors import StaffError
from autograder.intake.layout import NO_TIME, Folder, Layout, Reading
from autograder.intake.people import Student, Submission
from autograder.intake.tree import Node, child, text_of

METADATA = "submission_metadata.yml"
TIMESTAMP = "timestamp.txt"


def from_gradescope(nodes: Sequence[Node], metadata: Node) -> list[Submission]:
    import yaml

    # Some exports have an end-of-document marker between two submissions.
    text = re.sub(r"^\.\.\.\s*$", "", text_of(metadata), flags=re.M)
    try:
        # This loader builds only strings, so student numbers keep their leading zeros.
        records = dict(yaml.load(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader)))
    except (yaml.YAMLError, TypeError, ValueError):
        raise StaffError(f"{METADATA} is damaged. Export the submissions from Gradescope again.") from None
    folders = {node.name: node for node in nodes if node.is_folder}
    submissions = []
    for name in sorted({*records, *folders}):
        record = records[name] if isinstance(records.get(name), dict) else {}
        students = [_submitter(each, name) for each in record.get(":submitters") or []]
        files = [(folders[name], name)] if name in folders else []
        submission = Submission(students or [Student(name)], files, _time(record.get(":created_at", "")))
        if not students:
            submission.flags.append(f"{METADATA} does not say whose submission this is.")
        elif not submission.submitted:
            submission.flags.append(NO_TIME)
        submissions.append(submission)
    return submissions


def _submitter(record: dict[str, str], folder: str) -> Student:
    name, sid, email = (re.sub(r"^(~|null)$", "", record.get(key, "")) for key in (":name", ":sid", ":email"))
    return Student(email or sid or f"{name}_{folder}", name, sid, email)


def is_nbgrader(folder: Node, assignment: str) -> bool:
    """Whether this holds <student>/<assignment>/ as `nbgrader collect` writes it."""
    return _is_tree(folder.name, folder.children(), assignment)


def _is_tree(name: str, students: Sequence[Node], assignment: str) -> bool:
    inside = [student.children() for student in students]
    stamped = sum(any(child(each, TIMESTAMP) for each in nodes) for nodes in inside)
    named = any(each.name == assignment for nodes in inside for each in nodes)
    only_folders = all(each.is_folder for nodes in (students, *inside) for each in nodes)
    return 2 * stamped > len(students) or (name == "submitted" and named and only_folders)


def from_nbgrader(students: Sequence[Node], assignment: str) -> tuple[list[Submission], list[Node]]:
    """The submissions, and the students' folders that lack this assignment."""
    names = sorted({each.name for student in students for each in student.children() if each.is_folder})
    if assignment not in names and len(names) > 1:
        raise StaffError(f"This nbgrader tree has {', '.join(names)}, but no assignment called {assignment}.")
    submissions, others = [], []
    for student in students:
        if not (folder := child(student, assignment if assignment in names else names[0])):
            others.append(student)
            continue
        stamp = child(folder, TIMESTAMP)
        time = _time(text_of(stamp)) if stamp else None
        flags = [NO_TIME] if stamp and not time else []
        submissions.append(Submission([Student(student.name)], [(folder, folder.name)], time, flags=flags))
    return submissions, others


def _time(text: str) -> datetime | None:
    """Both write a space before the zone, which is Z, an offset or a name. Without one it is UTC."""
    with suppress(ValueError, KeyError, OSError):
        stamp, zone = re.sub(r" (?=[-+Z][\d:]*$)", "", text.strip()), ""
        if stamp.count(" ") == 2:
            stamp, zone = stamp.rsplit(" ", 1)
        time = datetime.fromisoformat(stamp)
        return time if time.tzinfo else time.replace(tzinfo=UTC if zone in ("", "UTC") else ZoneInfo(zone))
    return None


def _read_export(folder: Folder) -> Reading:
    metadata = folder.child(METADATA)
    return Reading(from_gradescope(folder.nodes, metadata) if metadata else [])


def _students_in(folder: Folder) -> Sequence[Node]:
    """Of nbgrader's submitted/, or of the course that holds it. Empty for any other folder."""
    if (inner := folder.child("submitted")) and is_nbgrader(inner, folder.assignment):
        return inner.children()
    return folder.nodes if _is_tree(folder.name, folder.nodes, folder.assignment) else []


def _read_tree(folder: Folder) -> Reading:
    submissions, others = from_nbgrader(_students_in(folder), folder.assignment)
    names = ", ".join(node.name for node in others)
    return Reading(submissions, note=f"Without this assignment: {names}." if others else "")


GRADESCOPE = Layout(lambda folder: bool(folder.child(METADATA)), _read_export)
NBGRADER = Layout(lambda folder: bool(_students_in(folder)), _read_tree)
