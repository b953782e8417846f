"""Rosters as they are really saved. All students are invented."""

import pytest

from autograder.errors import StaffError
from autograder.intake.people import Student, Submission
from autograder.intake.roster import match, read_roster

CANVAS = """Student,ID,SIS User ID,SIS Login ID,Section,Toy (12)
    Points Possible,,,,,13.00
"Roe, Zoë",101,0071,zroe,A,
"Doe, Jane",102,0072,jdoe,A,
"Doe, Jane",103,0073,jdoe2,B,
"""
GRADESCOPE = "First Name,Last Name,SID,Email,Status,Total Score\nZoë,Roe,71,zroe@x.edu,Missing\n"


@pytest.fixture
def read(tmp_path):
    def read(*contents):
        for number, content in enumerate(contents):
            data = content.encode() if isinstance(content, str) else content
            (tmp_path / f"{number}.csv").write_bytes(data)
        return read_roster([tmp_path / f"{number}.csv" for number in range(len(contents))])

    return read


def matched(roster, *students):
    submissions = [Submission([student], []) for student in students]
    missing, unknown = match(roster, submissions)
    return [person.canvas_id for person in missing], unknown, [" ".join(each.flags) for each in submissions]


@pytest.mark.parametrize(
    "text",
    [
        CANVAS,
        "\ufeff" + CANVAS.replace("\n", "\r\n") + ",,,,,\r\n",
        CANVAS.replace("\n", "\r"),
        CANVAS.replace("Student,", "STUDENT,", 1).replace("Section", "section", 1),
        "sep=;\n" + CANVAS.replace(",", ";").replace("; ", ", ").replace('"', ""),
        CANVAS.replace(",", "\t").replace("\t ", ", "),
        "Student list,,,,,\n,,,,,\n" + CANVAS,
        "Name\n" + CANVAS,
        '"Toy course, autumn"\n' + CANVAS.replace(",", "\t").replace("\t ", ", "),
        CANVAS + '"Doe, Jane",103,0073,jdoe2,C,\n"Student, Test",9,,x,A,\n',
    ],
)
def test_variants_of_a_canvas_roster(read, text):
    roster = read(text)
    assert [(each.name, each.canvas_id, each.sid) for each in roster.people] == [
        ("Roe, Zoë", "101", "0071"),
        ("Doe, Jane", "102", "0072"),
        ("Doe, Jane", "103", "0073"),
    ]
    assert roster.columns == {"Toy (12)": "13.00"}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CANVAS.encode("cp1252"), "not UTF-8"),
        (CANVAS.encode("utf-16"), "not UTF-8"),
        (b"PK\x03\x04", "workbook"),
        (CANVAS.replace("0072", "1.23457E+11"), "0.csv:4: a spreadsheet program has shortened"),
        (CANVAS.replace('Jane",103', "Jane,103"), "not valid CSV"),
        ("Name,Score\nZoë Roe,3", "needs a column ID"),
        ("Course:,Toy\n" + CANVAS, "0.csv:1: this is above the headings, on line 2"),
        ("\n".join(sorted(CANVAS.splitlines())), "above the headings, on line 5"),
        ("ada@x.edu\nEmail\nzoe@x.edu", "above the headings"),
        ("Name,Email\n", "lists nobody"),
        ("", "needs a line of headings"),
    ],
)
def test_a_roster_that_cannot_be_read_names_the_cause(read, content, cause):
    with pytest.raises(StaffError, match=cause):
        read(content)


@pytest.mark.parametrize("name", ["zroe", "ZRoe", "0071", "101", "zoe_roe", "Roe Zoë"])
def test_a_file_may_be_named_by_any_identifier(read, name):
    student = Student(name)
    assert matched(read(CANVAS), student) == (["102", "103"], [], [""])
    assert (student.id, student.canvas_id) == (name, "101")


def test_namesakes_and_strangers_are_not_guessed(read):
    missing, unknown, flags = matched(read(CANVAS), Student("jane doe"), Student("x", "Zoë Roe", sid="99"))
    assert (missing, unknown) == (["101", "102", "103"], ["jane doe", "x"])
    assert flags == ["2 people on the roster fit jane doe.", "x is not on the roster."]


def test_two_submissions_by_one_person_are_flagged(read):
    flags = matched(read(CANVAS), Student("zroe"), Student("101"))[2]
    assert flags == ["Roe, Zoë has more than one submission."] * 2


def test_leading_zeros_that_excel_dropped_come_back(read):
    for student in (Student("0071"), Student("z@y.edu", sid="0071")):
        assert matched(read(GRADESCOPE), student)[1] == []
        assert student.sid == "0071"


def test_two_rosters_add_up(read):
    zoe, *others = read(CANVAS, GRADESCOPE).people
    assert (zoe.canvas_id, zoe.email, len(others)) == ("101", "zroe@x.edu", 2)


def test_a_group_with_no_list_of_members_is_flagged(read):
    missing, _, [flag] = matched(read(CANVAS), Student("team1_101", "team1", canvas_id="101"))
    assert missing == ["102", "103"] and "list of groups" in flag
