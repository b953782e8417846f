"""What a gradebook stores."""

import hashlib
from dataclasses import dataclass, field
from datetime import datetime

from autograder.grade.key import Question
from autograder.grade.record import Result, WrittenAnswer
from autograder.gradebook.history import Subject
from autograder.gradebook.lateness import Policy
from autograder.intake.people import Student
from autograder.intake.roster import Roster
from cpsy_check.judging.scoring import Rules


@dataclass
class Outline:
    """As much of the assignment as reports need."""

    digest: str = ""
    title: str = ""
    exercises: dict[str, float] = field(default_factory=dict)
    questions: list[Question] = field(default_factory=list)
    hidden_visibility: str = ""
    rules: dict[str, Rules] = field(default_factory=dict)  # from which scores follow; format 1 kept none

    @property
    def points(self) -> float:
        """The maximum, which extra credit is no part of."""
        return round(self.code_points + sum(each.points for each in self.questions if not each.is_extra), 4)

    @property
    def code_points(self) -> float:
        extra = [name for name, rules in self.rules.items() if rules.is_extra]
        return round(sum(points for name, points in self.exercises.items() if name not in extra), 4)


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
    work: str = ""  # a digest of the files to which `submitted` belongs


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
    timeout: float | None = None
    published_to: int = 0  # the number of the newest decision that the outputs hold
    home: str = ""  # the folder's own URI, by which its paths are found again after a move
    people: list[Student] = field(default_factory=list)  # all who have ever handed in
    merged: dict[str, str] = field(default_factory=dict)  # ids that turned out to be another id's student

    @property
    def local_due(self) -> datetime | None:
        return self.due and self.policy.local(self.due)

    @property
    def students(self) -> list[Student]:
        return [student for entry in self.entries for student in entry.students]


@dataclass
class Mark:
    points: float | None  # None for a comment alone
    reason: str = ""
    work: str = ""  # a digest of the answer that was marked
    items: list[str] | None = None  # of the rubric. They give the score, unless there are `points`


@dataclass(frozen=True)
class RubricItem:
    text: str
    points: float


@dataclass
class Shown:
    """One submission, as it was last seen in Formgrader."""

    students: list[str]
    marks: dict[str, Mark]
    flagged: bool | None = None


@dataclass
class Marks:
    """All that a person decided. Grading never changes it."""

    marks: dict[str, dict[str, Mark]] = field(default_factory=dict)  # by student, then item
    dates: dict[str, Dates] = field(default_factory=dict)
    in_formgrader: dict[str, Shown] = field(default_factory=dict)
    # By question, then id: the items that markers have added or changed.
    rubric: dict[str, dict[str, RubricItem]] = field(default_factory=dict)
    # By student. True under an item that a marker has flagged; False under the id of a flag that one has seen to.
    flags: dict[str, dict[str, bool]] = field(default_factory=dict)
    as_read: dict[Subject, str] = field(default_factory=dict, compare=False, repr=False)
    excused: dict[str, str] = field(default_factory=dict)  # by student: the reason


@dataclass
class Graded:
    work: str  # a digest of the files
    checks: str  # of the checks and the time limit; empty when the result must not be used again
    result: Result
    answers: dict[str, WrittenAnswer] = field(default_factory=dict)  # by the question's name
    lacks_figures: bool = False  # as format 1 kept none

    def answer(self, question: Question) -> WrittenAnswer:
        return self.answers.get(question.name, WrittenAnswer())


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:24]
