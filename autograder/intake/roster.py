"""The class list, as an LMS exports it, and its match with the submissions."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from autograder.errors import StaffError
from autograder.intake.index import IDENTIFIERS, IN_DOWNLOADS, Index, keys_of
from autograder.intake.lms import TABLE, Lms
from autograder.intake.people import Student, Submission, plain_identifier, spellings, squashed
from autograder.intake.pulled import Pulled
from autograder.intake.sheets import Row, read_rows

HEADINGS = {  # in any roster
    "canvas_id": ["canvas_user_id"],
    "name": ["Student", "Name", "Full Name"],
    "sid": ["SIS User ID", "SID", "Student ID", "user_id", "OrgDefinedId", "ID number"],
    "email": ["Email", "Email Address"],
    "login": ["SIS Login ID", "login_id", "Login", "Username"],
    "lms_id": ["LMS ID"],
    "github": ["github_username"],
}
KNOWN = [
    "ID",
    *dict.fromkeys(
        heading
        for headings in (HEADINGS, *(lms.headings for lms in TABLE.values()))
        for kind in HEADINGS
        for heading in headings.get(kind, [])
    ),
]
NOBODY = ("student, test", "test student", "points possible")
EXCUSALS = ("ex", "excused", "exempt")
STAFF = re.compile(
    r"ta|taenrollment|teach.*|instructor|reader|grader|designer.*|observer.*|course admin.*", re.I
)


@dataclass
class Roster:
    people: list[Student] = field(default_factory=list)
    columns: dict[str, str] = field(default_factory=dict)  # the LMS's assignments, and their points
    excused: dict[str, list[str]] = field(default_factory=dict)  # by those columns: each one's surest ID
    staff: list[str] = field(default_factory=list)  # ids of those who hand nothing in
    lms: str = "canvas"  # where the grades go, by its name in the table
    times: dict[str, str] = field(default_factory=dict)  # of submission, by `lms_id` and by group
    pulled: Pulled | None = None

    def title_of(self, heading: str) -> str:
        """Empty if the LMS would not head an assignment so."""
        match = re.fullmatch(TABLE[self.lms].column, heading, re.I)
        return (match["title"] or "") if match else ""

    def columns_called(self, titles: Iterable[str]) -> list[str]:
        names = set(map(squashed, titles)) - {""}
        return [each for each in self.columns if names & {squashed(each), squashed(self.title_of(each))}]

    def excuses(self, student: Student, column: str) -> bool:
        own = {student.canvas_id or student.sid, student.email, student.login} - {""}
        return not set(map(plain_identifier, own)).isdisjoint(
            map(plain_identifier, self.excused.get(column, []))
        )

    def take_in(self, pulled: Pulled) -> None:
        """Canvas's own list replaces that of an earlier pull, and other rosters add to it."""
        before = {each.student.canvas_id for each in self.pulled.enrolled} if self.pulled else set()
        earlier, self.people = self.people, [replace(each.student) for each in pulled.enrolled]
        index = Index(self.people)
        for person in earlier:
            if len(known := index.find(person)) == 1:
                known[0].fill_in(replace(person, group=""))
            elif person.canvas_id not in before:
                self.people.append(person)
        self.lms, self.pulled = "canvas", pulled
        self.columns[pulled.column] = "" if pulled.points is None else f"{pulled.points:g}"
        self.excused[pulled.column] = [each.student.canvas_id for each in pulled.enrolled if each.excused]


def read_roster(paths: Sequence[Path]) -> Roster:
    """Rows that share an identifier are one person, so a list of groups can add to a gradebook's export."""
    files = [(path, rows := read_rows(path, KNOWN), _whose(rows[0])) for path in paths]
    files.sort(key=lambda file: "free_text" in TABLE[file[2]].headings if file[2] else False)
    roster = Roster(lms=next((name for _, _, name in files if name and TABLE[name].grade_files), "canvas"))
    for path, rows, name in files:
        lms = TABLE.get(name)
        earlier, listed = Index(roster.people), list[Student]()
        for row in rows:
            person = _person(row, lms)
            _note_columns(roster, row, person)
            if person.id and person.name.casefold() not in NOBODY:
                listed.append(person)
                roster.staff += [person.id] if STAFF.fullmatch(row.get("Role")) else []
                if (time := row.get(*_headings(lms, "time"))).strip("-"):
                    roster.times |= dict.fromkeys(filter(None, [person.lms_id, person.group]), time)
        for person in _without_repeats(listed):
            known = earlier.find(person)
            if not known and _headings(lms, "free_text"):
                known = earlier.find(Student(person.id)) or earlier.find(Student(person.id.partition("@")[0]))
            if len(known) == 1:
                known[0].fill_in(person)
            else:
                roster.people.append(person)
        if not listed:
            raise StaffError(f"{path} lists nobody. A roster needs a column ID, SID, SIS User ID or Email.")
    return roster


def _whose(row: Row) -> str:
    """The LMS's name in the table, or nothing for a list that could be anyone's."""
    for name, lms in TABLE.items():
        if any(all(map(row.has, sign)) for sign in lms.signs):
            return name
    return ""


def _headings(lms: Lms | None, kind: str) -> list[str]:
    return [*HEADINGS.get(kind, []), *(lms.headings.get(kind, []) if lms else [])]


def _note_columns(roster: Roster, row: Row, person: Student) -> None:
    lms = TABLE[roster.lms]
    for heading, cell in row.cells.items():
        if not (match := re.fullmatch(lms.column, heading, re.I)):
            continue
        points = match.groupdict().get("points") or row.get(*_headings(lms, "points"))
        if person.name.casefold() == "points possible":
            points = cell
        roster.columns[heading] = points or roster.columns.get(heading, "")
        if cell.casefold() in EXCUSALS:
            surest = person.canvas_id or person.sid or person.email or person.login
            roster.excused.setdefault(heading, []).append(surest)


def _without_repeats(people: Sequence[Student]) -> list[Student]:
    """Someone in two sections may have a row for each."""
    return list(
        {(person.name, *keys_of(person, IDENTIFIERS + IN_DOWNLOADS)): person for person in people}.values()
    )


def _person(row: Row, lms: Lms | None) -> Student:
    parts = [row.get("Last Name", "Surname"), row.get("First Name")]
    is_canvas = "ID" in _headings(lms, "canvas_id")
    person = Student(
        "",
        row.get(*_headings(lms, "name")) or ", ".join(filter(None, parts)),
        sid=row.identifier(*_headings(lms, "sid"), *([] if is_canvas else ["ID"])),
        email=row.get(*_headings(lms, "email")),
        login=row.identifier(*_headings(lms, "login")),
        canvas_id=row.identifier(*_headings(lms, "canvas_id")),
        section=row.get("Section", "Sections"),
        group=row.get("Group", "group_name"),
        lms_id=row.identifier(*_headings(lms, "lms_id")).rpartition(" ")[2],  # Participant 88101
        github=row.identifier(*_headings(lms, "github")),
    )
    if text := row.identifier(*_headings(lms, "free_text")):
        kind = "email" if "@" in text else "sid" if text.isdigit() else "name" if " " in text else "login"
        return replace(person, **{"id": text, kind: text})
    ids = [person.email, person.login, person.sid, person.canvas_id, person.lms_id, person.github]
    return replace(person, id=next(filter(None, ids), ""))


def match(roster: Roster, submissions: Sequence[Submission]) -> tuple[list[Student], list[str]]:
    """Fill in what the roster knows. Gives who is missing, and the submitters that it cannot place."""
    index, unknown = Index(roster.people), []
    matched: list[tuple[Student, Student, Submission]] = []
    for submission in submissions if roster.people else []:
        if members := _members(roster, submission):
            submission.students = [Student(member.id) for member in members]
            matched += [
                (student, member, submission) for student, member in zip(submission.students, members)
            ]
            continue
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
    index = Index(roster.people)
    found = [index.find(student) for each in submissions for student in each.students]
    present = {id(people[0]) for people in found if len(people) == 1}
    return [each for each in roster.people if id(each) not in present and each.id not in roster.staff]


def _members(roster: Roster, submission: Submission) -> list[Student]:
    """Of the group that a download names in place of a student. Its number may be some student's too."""
    first = submission.students[0]
    if first.canvas_id or first.sid or not (first.lms_id or first.github or first.login or first.group):
        return []
    name = squashed(first.group or first.name or first.id)
    return [person for person in roster.people if person.group and squashed(person.group) == name]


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
