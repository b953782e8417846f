"""One file with several columns, as a term needs it. All students are invented."""

import pytest

from autograder.gradebook.excusals import is_excused, may_be_excused
from autograder.gradebook.records import Run
from autograder.intake.people import Student
from autograder.intake.roster import Roster, read_roster
from autograder.report.grade_file import EXCUSED, Column, grade_file

CANVAS = """Student,ID,SIS User ID,SIS Login ID,Section,HW4 (9),Quiz (10)
Points Possible,,,,,13.00,5
"Roe, Ada",101,007,aroe,A,,
"Doe, Ben",102,008,bdoe,A,,EX
"""
MOODLE = """Identifier,Full name,Email address,Grade,Maximum Grade
Participant 1,Ada Roe,aroe@x.edu,,13.00
Participant 2,Ben Doe,bdoe@x.edu,,13.00
"""
BLACKBOARD = """Last Name,First Name,Username,Student ID,HW4 [Total Pts: 13 Score] |66
Roe,Ada,aroe,007,
Doe,Ben,bdoe,008,
"""
BRIGHTSPACE = """Username,HW4 Points Grade <Numeric MaxPoints:13 Weight:5>,End-of-Line Indicator
#aroe,,#
#bdoe,,#
"""


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "roster.csv").write_text(text)
        return read_roster([tmp_path / "roster.csv"])

    return read


@pytest.mark.parametrize(
    ("text", "name", "expected", "warns"),
    [
        (
            CANVAS,
            "canvas.csv",
            "Student,ID,SIS User ID,SIS Login ID,Section,HW4 (9),Total\nPoints Possible,,,,,13.00,100\n"
            '"Roe, Ada",101,007,aroe,A,14.5,97.26\n"Doe, Ben",102,008,bdoe,A,EX,0\n',
            False,
        ),
        (
            MOODLE,
            "moodle.csv",
            "Full name,ID number,Email address,HW4,Total\n"
            "Ada Roe,,aroe@x.edu,14.5,97.26\nBen Doe,,bdoe@x.edu,,0\n",
            True,
        ),
        (
            BLACKBOARD,
            "blackboard.csv",
            "Last Name,First Name,Username,Student ID,HW4 [Total Pts: 13 Score] |66,Total\n"
            "Roe,Ada,aroe,007,14.5,97.26\nDoe,Ben,bdoe,008,,0\n",
            False,
        ),
        (
            BRIGHTSPACE,
            "brightspace.csv",
            "Username,HW4 Points Grade <Numeric MaxPoints:13 Weight:5>,"
            "Total Points Grade <Numeric MaxPoints:100>,End-of-Line Indicator\n"
            "#aroe,14.5,97.26,#\n#bdoe,,0,#\n",
            True,
        ),
    ],
)
def test_each_lms_gets_its_own_form(read, text, name, expected, warns):
    roster = read(text)
    ada, ben = (person.id for person in roster.people)
    columns = [
        Column("HW4", 13, {ada: 14.5, ben: EXCUSED}),
        Column("Total", 100, {ada: 97.255, ben: 0, "stranger": 50}),
    ]
    sheet = grade_file(roster, [*roster.people, Student("stranger"), Student("absent")], columns)
    assert (sheet.name, sheet.text.replace("\r\n", "\n")) == (name, expected)
    assert [each.id for each in sheet.unplaced] == ["stranger"]
    assert any("above the maximum" in each for each in sheet.notices) == warns


def test_an_excusal_in_the_roster_is_kept_and_a_blank_is_named(read):
    roster = read(CANVAS)
    sheet = grade_file(
        roster, roster.people, [Column("HW4", 13, {"aroe": 1}), Column("Quiz", 5, {"bdoe": 4})]
    )
    assert sheet.text.splitlines()[1:] == ['"Roe, Ada",101,007,aroe,A,1,', '"Doe, Ben",102,008,bdoe,A,,EX']
    assert "Blank scores in canvas.csv: 2" in sheet.notices[0]


def test_there_is_no_file_without_ids():
    assert grade_file(Roster(), [Student("ada")], [Column("Total", 1, {"ada": 1})]) is None


@pytest.mark.parametrize(("name", "sure", "perhaps"), [("quiz", 1, 1), ("hw4", 0, 0), ("other", 0, 1)])
def test_an_excusal_belongs_to_its_column(read, name, sure, perhaps):
    run = Run(name, roster=read(CANVAS))
    ada, ben = run.roster.people
    assert (is_excused(run, ben), may_be_excused(run, ben), may_be_excused(run, ada)) == (
        sure,
        perhaps,
        False,
    )
