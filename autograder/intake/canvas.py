"""Canvas's "Download Submissions", and the folder of `cpsy canvas pull`.

The first has flat files called <name>_[LATE_]<user id>_<attachment id>_<file name>.
"""

import re
import unicodedata
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from pydantic import TypeAdapter

from autograder.errors import StaffError
from autograder.intake.layout import Folder, Reading
from autograder.intake.people import Student, Submission
from autograder.intake.pulled import FILES, RECORD, Pulled
from autograder.intake.tree import Node, text_of

AFTER_NAME = re.compile(r"_(?P<late>LATE_)?(?P<id>\d+)_(?:(?P<attachment>\d+)_|(?=(?:text|link)\.html$))")
ANONYMOUS = re.compile(r"(?P<late>LATE_)?anon_(?P<id>[A-Za-z0-9]+)_(?:(?P<attachment>\d+)_|(?=\w+\.html$))")
QUIZ = re.compile(r"(?P<name>.*?)(?P<id>\d+)_question_\d+_(?P<attachment>\d+)_")
RESUBMITTED = re.compile(r"-(\d+|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})(?=\.py$)")
PULL_AGAIN = "Run `cpsy canvas pull` again."


@dataclass(frozen=True)
class CanvasName:
    student: str
    name: str
    canvas_id: str  # empty under anonymous grading
    attachment: str | None
    late: bool
    file: str


def readings(file: str, known_ids: Collection[str] = ()) -> list[CanvasName]:
    """Likeliest first. There are several when a name ends in a number, or a file's name starts with one."""
    if match := ANONYMOUS.match(file):
        rest = file[match.end() :]
        return [CanvasName(f"anon_{match['id']}", "", "", match["attachment"], bool(match["late"]), rest)]
    if (match := QUIZ.match(file)) and _is_name(match["name"].replace("-", "")):
        name, digits = match["name"].replace("_", ""), match["id"]
        canvas_id = next((digits[n:] for n in range(len(digits)) if digits[n:] in known_ids), digits)
        name += digits.removesuffix(canvas_id)  # a name may end in a digit
        return [
            CanvasName(
                f"{name}_{canvas_id}", name, canvas_id, match["attachment"], False, file[match.end() :]
            )
        ]
    found = []
    for start in range(len(file)):
        name, match = file[:start], AFTER_NAME.match(file, start)
        if match and _is_name(name):
            student, late, rest = f"{name}_{match['id']}", bool(match["late"]), file[match.end() :]
            found.append(CanvasName(student, name, match["id"], match["attachment"], late, rest))
    found = [each for each in found if each.canvas_id in known_ids] or found
    return [each for each in found if len(each.canvas_id) > 2] or found


def _is_name(text: str) -> bool:
    """Canvas keeps letters, digits and combining marks, in lower case."""
    return text == text.lower() and all(
        each.isalnum() or unicodedata.category(each)[0] == "M" or each in "_\u200c\u200d" for each in text
    )


def is_canvas(nodes: Sequence[Node]) -> bool:
    """Dates in file names can look alike, but Canvas shares no user's id, and an attachment's only within a group."""
    names = [found[0] for node in nodes if not node.is_folder and (found := readings(node.name))]
    attachments = [
        attachment for attachment, _ in {(name.attachment, name.file) for name in names if name.attachment}
    ]
    named = {name.student: name.canvas_id for name in names if name.canvas_id}
    distinct = len(set(attachments)) == len(attachments) and len(set(named.values())) == len(named)
    return distinct and bool(names) and 2 * len(names) >= len(nodes)


def from_canvas(nodes: Sequence[Node], known_ids: Collection[str]) -> tuple[list[Submission], list[Node]]:
    """The submissions, and whatever Canvas did not name."""
    submissions: dict[str, Submission] = {}
    others = []
    for node in nodes:
        if node.is_folder or not (found := readings(node.name, known_ids)):
            others.append(node)
            continue
        name = found[0]
        student = Student(name.student, name.name, canvas_id=name.canvas_id)
        submission = submissions.setdefault(name.student, Submission([student], []))
        # Canvas renames a resubmitted helpers.py to helpers-1.py, which the notebook could not import.
        submission.files.append((node, RESUBMITTED.sub("", name.file)))
        submission.marked_late |= name.late
        if len(found) > 1:
            submission.students[0].canvas_id = ""
            doubt = f"It is unclear which number in {node.name} is the Canvas ID. Give --roster."
            submission.flags.append(doubt)
    return list(submissions.values()), others


def fits(folder: Folder) -> bool:
    return is_canvas(folder.nodes)


def read(folder: Folder) -> Reading:
    return Reading(*from_canvas(folder.nodes, folder.canvas_ids))


def is_pulled(folder: Folder) -> bool:
    return bool(folder.child(RECORD))


def read_record(node: Node) -> Pulled:
    try:
        return TypeAdapter(Pulled).validate_json(text_of(node))
    except ValueError:
        raise StaffError(f"{RECORD} is damaged. Run `cpsy canvas pull` into a new folder.") from None


def from_pull(folder: Folder) -> Reading:
    record, files = folder.child(RECORD), folder.child(FILES)
    if not record or not (pulled := read_record(record)).is_whole:
        raise StaffError(f"The pull into {folder.name} did not finish. {PULL_AGAIN}")
    work = {node.name: node for node in files.children()} if files else {}
    submissions: dict[str, Submission] = {}
    for each in pulled.enrolled:
        if each.folder and not each.problem:
            if each.folder not in work:
                raise StaffError(f"{FILES}/{each.folder} is gone from {folder.name}. {PULL_AGAIN}")
            own = Submission([], [(work[each.folder], each.folder)], each.submitted)
            submissions.setdefault(each.folder, own).students.append(replace(each.student))
    lacking = ", ".join(each.student.id for each in pulled.enrolled if each.problem)
    note = f"Not graded, as their work could not be fetched: {lacking}. {PULL_AGAIN}" if lacking else ""
    others = [node for node in folder.nodes if node.name not in (RECORD, FILES)]
    return Reading(list(submissions.values()), others, note, pulled=pulled)
