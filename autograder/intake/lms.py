"""The one table of LMSs: how each lays out a download, heads a roster, and takes grades."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from autograder.intake import canvas, named_downloads, timed_downloads
from autograder.intake.layout import Layout
from autograder.intake.named_downloads import by_names


@dataclass(frozen=True)
class GradeFile:
    """Each cell is a template. Those for a student take the fields of `Student`, and `first` and `last`."""

    before: Mapping[str, str]  # by heading
    keys: Sequence[str]  # the fields by which the LMS finds a student, the surest first
    after: Mapping[str, str] = field(default_factory=dict)
    new_column: str = "{title}"
    only_column: str = ""  # the heading, if the file holds one assignment
    points_row: str = ""  # the label of a row that gives new columns their maxima
    excused: str = ""
    above_maximum: str = ""  # a warning
    blank: str = ""  # another


@dataclass(frozen=True)
class Lms:
    title: str
    download: str  # what its users call that
    layout: Layout
    signs: Sequence[Sequence[str]] = ()  # a roster is its own if its headings match all of one of these
    headings: Mapping[str, Sequence[str]] = field(default_factory=dict)  # beside `roster.HEADINGS`
    column: str = ""  # matches the heading of an assignment, with its `title` and perhaps its `points`
    grade_files: Sequence[GradeFile] = ()  # the first that can hold the grades is written


CANVAS = Lms(
    "Canvas",
    "Canvas's download",
    Layout(canvas.fits, canvas.read, is_guess=True),
    signs=[["Student|LastName", "Section"]],
    headings={"canvas_id": ["ID"]},
    column=r"(?P<title>.+)\s\(\d+\)",
    grade_files=[
        GradeFile(
            {
                "Student": "{name}",
                "ID": "{canvas_id}",
                "SIS User ID": "{sid}",
                "SIS Login ID": "{login}",
                "Section": "{section}",
            },
            keys=["canvas_id", "sid"],
            points_row="Points Possible",
            excused="EX",
            blank="Canvas clears a grade where the file has a blank.",
        )
    ],
)
MOODLE_MAXIMUM = "Moodle does not take those: raise the maximum there."
MOODLE = Lms(
    "Moodle",
    "Moodle's download",
    by_names(named_downloads.moodle),
    signs=[["Identifier", "Grade|Full name"], ["Last downloaded from this course"]],
    headings={"lms_id": ["Identifier"], "time": ["Last modified (submission)"], "points": ["Maximum Grade"]},
    column=r"(?:\w+: )?(?P<title>.+) \(Real\)|Grade",
    grade_files=[
        GradeFile(  # the assignment's grading worksheet, which Moodle refuses without the last column
            {"Identifier": "Participant {lms_id}", "Full name": "{name}", "Email address": "{email}"},
            keys=["lms_id"],
            after={"Last modified (grade)": "-"},
            only_column="Grade",
            above_maximum=MOODLE_MAXIMUM,
        ),
        GradeFile(  # the gradebook's import
            {"Full name": "{name}", "ID number": "{sid}", "Email address": "{email}"},
            keys=["email"],
            above_maximum=MOODLE_MAXIMUM,
        ),
    ],
)
BLACKBOARD = Lms(
    "Blackboard",
    "Blackboard's download",
    by_names(named_downloads.blackboard),
    signs=[["Username", r"Availability|Last Access|.*\[Total Pts.*"]],
    column=r"(?P<title>.+?) \[Total Pts: (?:up to )?(?P<points>[\d.,]*).*\](?: ?\|\d+)?",
    grade_files=[
        GradeFile(
            {"Last Name": "{last}", "First Name": "{first}", "Username": "{login}", "Student ID": "{sid}"},
            keys=["login"],
        )
    ],
)
BRIGHTSPACE = Lms(
    "Brightspace",
    "Brightspace's download",
    by_names(named_downloads.brightspace),
    signs=[["End-of-Line Indicator|Org ?Defined ?Id"]],
    column=r"(?P<title>.+) Points Grade(?: <Numeric MaxPoints:(?P<points>[\d.,]+).*>)?",
    grade_files=[
        GradeFile(
            {"OrgDefinedId": "#{sid}", "Username": "#{login}"},
            keys=["sid", "login"],
            after={"End-of-Line Indicator": "#"},
            new_column="{title} Points Grade <Numeric MaxPoints:{maximum:g}>",
            above_maximum='Tick "Can Exceed" for that item in Brightspace.',
        )
    ],
)
GITHUB = Lms(
    "GitHub Classroom",
    "GitHub Classroom's repositories",
    Layout(named_downloads.is_github, named_downloads.from_github, is_guess=True),
    signs=[["github_username"]],
    headings={"free_text": ["identifier"]},
)

# By the name for `--as` and for the grade file. Tried in this order, so guesses come last.
TABLE = {
    "pulled": Lms("Canvas", "the folder of `cpsy canvas pull`", Layout(canvas.is_pulled, canvas.from_pull)),
    "gradescope": Lms("Gradescope", "Gradescope's export", timed_downloads.GRADESCOPE),
    "nbgrader": Lms("nbgrader", "nbgrader's tree", timed_downloads.NBGRADER),
    "moodle": MOODLE,
    "blackboard": BLACKBOARD,
    "brightspace": BRIGHTSPACE,
    "github": GITHUB,
    "canvas": CANVAS,
}
GRADE_FILES = [f"{name}.csv" for name, lms in TABLE.items() if lms.grade_files]
