"""The class list, from Canvas or Gradescope, and its match with the submissions."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from autograder.errors import StaffError
from autograder.intake.people import Student, Submission, plain_identifier, spellings, squashed
from autograder.intake.sheets import Row, read_rows

IDENTIFIERS = ("canvas_id", "sid", "email", "login")  # the surest first
NAME = ("Student", "Name", "Full Name")
SID = ("SIS User ID", "SID", "Student ID", "user_id")
EMAIL = ("Email", "Email Address")
LOGIN = ("SIS Login ID", "login_id", "Login", "Username")
HEADINGS = ("ID", "canvas_user_id", *NAME, *SID, *EMAIL, *LOGIN)
CANVAS_COLUMN = re.compile(r"(.+)\s\(\d+\)")
STAFF = re.compile(
    r"ta|taenrollment|teach.*|instructor|reader|grader|designer.*|observer.*|course admin.*", re.I
)


@dataclass
class Roster:
    people: list[Student] = field(default_factory=list)
    columns: dict[str, str] = field(default_factory=dict)  # Canvas's assignments, and their points
    excused: dict[str, list[str]] = field(default_factory=dict)  # by those columns: Canvas IDs, or else SIDs
    staff: list[str] = field(default_factory=list)  # ids of those who hand nothing in


def read_roster(paths: Sequence[Path]) -> Roster:
    """Rows that share an identifier are one person, so Canvas's list of groups can add to its gradebook."""
    roster = Roster()
    for path in paths:
        earlier, listed = _Index(roster.people), list[Student]()
        for row in read_rows(path, HEADINGS):
            person = _person(row)
            if person.name.casefold() == "points possible":
                titles = filter(CANVAS_COLUMN.fullmatch, row.cells)
                roster.columns |= {title: row.cells[title] for title in titles}
            elif person.id and person.name not in ("Student, Test", "Test Student"):
                listed.append(person)
                roster.staff += [person.id] if STAFF.fullmatch(row.get("Role")) else []
                for title in filter(CANVAS_COLUMN.fullmatch, row.cells):
                    roster.columns.setdefault(title, "")
                    if row.cells[title].upper() == "EX":
                        roster.excused.setdefault(title, []).append(person.canvas_id or person.sid)
        for person in _without_repeats(listed):
            if len(known := earlier.find(person)) == 1:
                known[0].fill_in(person)
            else:
                roster.people.append(person)
        if not listed:
            raise StaffError(f"{path} lists nobody. A roster needs a column ID, SID, SIS User ID or Email.")
    return roster


def _without_repeats(people: Sequence[Student]) -> list[Student]:
    """Someone in two sections may have a row for each."""
    return list({(person.name, *_keys(person)): person for person in people}.values())


def _person(row: Row) -> Student:
    parts = [row.get("Last Name"), row.get("First Name")]
    name = row.get(*NAME) or ", ".join(filter(None, parts))
    headings = {heading.casefold() for heading in row.cells}
    is_canvas = "section" in headings and bool({"student", "lastname"} & headings)
    person = Student(
        "",
        name,
        sid=row.identifier(*SID, *([] if is_canvas else ["ID"])),
        email=row.get(*EMAIL),
        login=row.identifier(*LOGIN),
        canvas_id=row.identifier("canvas_user_id", *(["ID"] if is_canvas else [])),
        section=row.get("Section", "Sections"),
        group=row.get("Group", "group_name"),
    )
    return replace(person, id=person.email or person.login or person.sid or person.canvas_id)


class _Index:
    def __init__(self, people: Sequence[Student]) -> None:
        self._people: dict[tuple[str, str], list[Student]] = defaultdict(list)
        for person in people:
            keys = {*_keys(person), *(("any", alias) for alias in person.aliases())}
            for key in keys | {("name", name) for name in spellings(person.name)}:
                self._people[key].append(person)
        self._kinds = {kind for kind, _ in self._people}

    def find(self, student: Student) -> list[Student]:
        """By the identifiers that both sides have. A bare file name may be any of them, or a name."""
        if shared := [key for key in _keys(student) if key[0] in self._kinds]:
            return min(filter(None, map(self._people.get, shared)), key=len, default=[])
        by_name = self._people.get(("name", squashed(student.name or student.id)), [])
        return self._people.get(("any", plain_identifier(student.id)), by_name)


def _keys(student: Student) -> list[tuple[str, str]]:
    values = {kind: plain_identifier(getattr(student, kind)) for kind in IDENTIFIERS}
    # Canvas's login is often the address that Gradescope knows.
    return [("login" if kind == "email" else kind, value) for kind, value in values.items() if value]


def match(roster: Roster, submissions: Sequence[Submission]) -> tuple[list[Student], list[str]]:
    """Fill in what the roster knows. Gives who is missing, and the submitters that it cannot place."""
    index, unknown = _Index(roster.people), []
    matched: list[tuple[Student, Student, Submission]] = []
    for submission in submissions if roster.people else []:
        for student in list(submission.students):
            if len(found := index.find(student)) == 1:
                matched += [(student, found[0], submission), *_group(roster, student, found[0], submission)]
            else:
                unknown.append(student.id)
                several = f"{len(found)} people on the roster fit {student.id}."
                submission.flags.append(several if found else f"{student.id} is not on the roster.")
    counts = Counter(id(person) for _, person, _ in matched)
    for student, person, submission in matched:
        # The submission's own number is kept, since the roster's may have been through Excel.
        if student.id.isdigit() and plain_identifier(student.id) == plain_identifier(person.sid):
            student.sid = student.id
        student.name = person.name or student.name
        student.fill_in(person)
        if counts[id(person)] > 1:
            submission.flags.append(f"{person.name or person.id} has more than one submission.")
    return [
        person for person in roster.people if id(person) not in counts and person.id not in roster.staff
    ], unknown


def without_work(roster: Roster, submissions: Sequence[Submission]) -> list[Student]:
    """The students on the roster who are in none of these submissions, which `match` has seen."""
    index = _Index(roster.people)
    found = [index.find(student) for each in submissions for student in each.students]
    present = {id(people[0]) for people in found if len(people) == 1}
    return [each for each in roster.people if id(each) not in present and each.id not in roster.staff]


def _group(
    roster: Roster, student: Student, person: Student, submission: Submission
) -> list[tuple[Student, Student, Submission]]:
    """Canvas files a group's work under the group's name and one member's ID. This adds the other members."""
    if (
        not student.name
        or not student.canvas_id
        or not person.name
        or squashed(student.name) in spellings(person.name)
    ):
        return []
    if not person.group or squashed(person.group) != squashed(student.name):
        submission.flags.append(
            f"Canvas calls this submission {student.name}, but its ID is that of {person.name}. "
            "If it is a group's, also give Canvas's list of groups as a --roster."
        )
        return []
    others = [other for other in roster.people if other.group == person.group and other is not person]
    members = [Student(f"{student.name}_{other.canvas_id or other.id}") for other in others]
    submission.students += members
    return [(member, other, submission) for member, other in zip(members, others)]
