"""Moodle, Blackboard, Brightspace and GitHub Classroom, from download to upload. All students are invented."""

from contextlib import ExitStack
from datetime import datetime

import pytest

from autograder.commands.grading import Layout
from autograder.errors import StaffError
from autograder.intake.lms import TABLE
from autograder.intake.roster import Roster, match, read_roster
from autograder.intake.students import Finder
from tests.autograder.gradebook.sample import GRAND_MEAN, folder_of, notebook, totals, zip_of

RIGHT, WRONG = notebook(answers=[]), notebook(answers=[], **GRAND_MEAN)  # 10 and 6 points
SETTINGS = "due = 2026-10-18T23:59:00-04:00\n[late]\nper_day = 0.1\n"

# In each, Ada hands in right work in time, after wrong work if attempts are kept, and Ben is a day late.
MOODLE = {
    "Ada Roe_88101_assignsubmission_file/toy.ipynb": RIGHT,
    "Ada Roe_88101_assignsubmission_onlinetext/onlinetext.html": "<p>Done.</p>",
    "Ben Doe_88102_assignsubmission_file_/toy.ipynb": RIGHT,
}
WORKSHEET = """\ufeffIdentifier,"Full name","Email address",Status,Grade,"Maximum Grade","Last modified (submission)"
"Participant 88101","Ada Roe",aroe@x.edu,Submitted,,13.00,"Sunday, 18 October 2026, 11:59\u202fPM"
"Participant 88102","Ben Doe",bdoe@x.edu,Submitted,,13.00,"Monday, 19 October 2026, 12:05 AM"
"Participant 88103","Cy Poe",cpoe@x.edu,"No submission",,13.00,-
"""
BLACKBOARD = {
    "HW_1_a_roe_attempt_2026-10-17-10-00-00.txt": "Name: Ada Roe (a_roe)\r\nAssignment: HW_1",
    "HW_1_a_roe_attempt_2026-10-17-10-00-00_toy.ipynb": WRONG,
    "HW_1_a_roe_attempt_2026-10-18-23-58-00.txt": "Name: Ada Roe (a_roe)",
    "HW_1_a_roe_attempt_2026-10-18-23-58-00_final.ipynb": RIGHT,
    "HW_1_a_doe_attempt_2026-10-19-00-05-00_toy.ipynb": RIGHT,
}
GRADE_CENTER = """"Last Name","First Name","Username","Student ID","Availability","HW_1 [Total Pts: 13 Score] |66"
"Roe","Ada","a_roe","007","Yes",""
"Doe","Ben","a_doe","008","Yes",""
"Poe","Cy","cpoe","009","Yes",""
"""
BRIGHTSPACE = {
    "10001-5001 - Ada Roe - Oct 9, 2026 1022 AM/toy.ipynb": WRONG,
    "10001-5001 - Ada Roe - Oct 18, 2026 1159 PM/toy.ipynb": RIGHT,
    "10002-5001 - Ben Doe - Oct 19, 2026 1205 AM - my - toy.ipynb": RIGHT,
    "index.html": "<html></html>",
}
EXPORT = """OrgDefinedId,Username,Last Name,First Name,toy Points Grade <Numeric MaxPoints:13>,End-of-Line Indicator
#007,#aroe,Roe,Ada,,#
#008,#bdoe,Doe,Ben,,#
#009,#cpoe,Poe,Cy,,#
"""
GITHUB = {
    "hw-1-submissions/hw-1-ada-roe/toy.ipynb": RIGHT,
    "hw-1-submissions/hw-1-ada-roe/.git/HEAD": "",
    "hw-1-submissions/hw-1-Bend/toy.ipynb": WRONG,
}
CLASSROOM = """"identifier","github_username","github_id","name"
"aroe@x.edu","ada-roe","1",""
"Ben Doe","bend","2","B"
"009","","",""
"""


@pytest.fixture(params=["zip", "folder", "folder in a folder"])
def download(request, tmp_path):
    if request.param == "zip":
        return lambda files: zip_of(tmp_path / "class.zip", files)
    prefix = "" if request.param == "folder" else "unpacked/"
    return lambda files: folder_of(
        tmp_path / "class", {(prefix * (files is not GITHUB)) + name: data for name, data in files.items()}
    )


@pytest.fixture
def find(tmp_path):
    def find(path, *rosters, layout=""):
        paths = [folder_of(tmp_path, {f"{n}.csv": text}) / f"{n}.csv" for n, text in enumerate(rosters)]
        roster = read_roster(paths) if paths else Roster()
        found = Finder("toy", ["centre", "span"], zips, roster=roster).find([path], layout)
        match(roster, found)
        return {student.id: submission for submission in found for student in submission.students}

    with ExitStack() as zips:
        yield find


@pytest.mark.parametrize(
    ("files", "roster", "name", "expected"),
    [
        (
            MOODLE,
            WORKSHEET,
            "moodle.csv",
            [
                "Identifier,Full name,Email address,Grade,Last modified (grade)",
                "Participant 88101,Ada Roe,aroe@x.edu,10,-",
                "Participant 88102,Ben Doe,bdoe@x.edu,9,-",
            ],
        ),
        (
            BLACKBOARD,
            GRADE_CENTER,
            "blackboard.csv",
            [
                "Last Name,First Name,Username,Student ID,HW_1 [Total Pts: 13 Score] |66",
                "Doe,Ben,a_doe,008,9",
                "Roe,Ada,a_roe,007,10",
            ],
        ),
        (
            BRIGHTSPACE,
            EXPORT,
            "brightspace.csv",
            [
                "OrgDefinedId,Username,toy Points Grade <Numeric MaxPoints:13>,End-of-Line Indicator",
                "#007,#aroe,10,#",
                "#008,#bdoe,9,#",
            ],
        ),
    ],
    ids=["moodle", "blackboard", "brightspace"],
)
def test_from_the_download_to_the_grade_file(cpsy, tmp_path, files, roster, name, expected):
    cpsy.own_course(SETTINGS)
    path = zip_of(tmp_path / "class.zip", files)
    assert "give its export as --roster" in cpsy.grade(path)
    said = cpsy.grade(path, "--roster", folder_of(tmp_path, {"roster.csv": roster}) / "roster.csv")
    assert (cpsy.out / name).read_text().splitlines() == expected
    assert {path.name for path in cpsy.out.glob("*.csv")} == {"grades.csv", name}
    assert "Poe" in said and "For a person" not in said and "kept 2 unchanged" in said
    cpsy("mark", cpsy.out, "Ada Roe", "adjustment", 5, "--reason", "Extra.")
    assert ",15" in (cpsy.out / name).read_text()


def test_github_classroom_with_the_lmss_roster_gives_its_grade_file(cpsy, tmp_path):
    folder_of(tmp_path, {"github.csv": CLASSROOM, "export.csv": EXPORT})
    rosters = ["--roster", tmp_path / "github.csv", "--roster", tmp_path / "export.csv"]
    said = cpsy.grade(zip_of(tmp_path / "class.zip", GITHUB), *rosters)
    assert totals(cpsy.out) == {"ada-roe": 10, "Bend": 6} and "no submission\n  Poe, Cy\n" in said
    assert (cpsy.out / "brightspace.csv").read_text().splitlines()[1:] == [
        "#007,#aroe,10,#",
        "#008,#bdoe,6,#",
    ]


def test_a_student_keeps_both_their_github_name_and_their_moodle_number(find, tmp_path):
    found = find(zip_of(tmp_path / "class.zip", GITHUB), WORKSHEET, CLASSROOM)
    assert {name: each.students[0].lms_id for name, each in found.items()} == {
        "ada-roe": "88101",
        "Bend": "88102",
    }


@pytest.mark.parametrize(
    ("files", "students"),
    [
        (MOODLE, {"Ada Roe_88101": ["toy.ipynb"], "Ben Doe_88102": ["toy.ipynb"]}),
        ({"Ada Roe_1_assignsubmission_file/toy.ipynb": RIGHT}, {"Ada Roe_1": ["toy.ipynb"]}),
        (
            {f"Participant_1_assignsubmission_file_{name}": RIGHT for name in ("hw_1.ipynb", "tools.py")},
            {"Participant_1": ["hw_1.ipynb", "tools.py"]},
        ),
        (BLACKBOARD, {"a_roe": ["final.ipynb"], "a_doe": ["toy.ipynb"]}),
        ({"Lab 2_aroe_attempt_2026-10-17-10-00-00_a_b.py": ""}, {"aroe": ["a_b.py"]}),
        (BRIGHTSPACE, {"Ada Roe_10001": ["toy.ipynb"], "Ben Doe_10002": ["my - toy.ipynb"]}),
        (GITHUB, {"ada-roe": ["toy.ipynb"], "Bend": ["toy.ipynb"]}),
    ],
)
def test_downloads_without_a_roster(find, download, files, students):
    found = find(download(files))
    assert {name: [file.name for file in each.read().files] for name, each in found.items()} == students


def test_folders_that_only_share_a_start_keep_their_names(find, tmp_path):
    path = folder_of(tmp_path / "class", {f"hw-1-{user}/toy.ipynb": RIGHT for user in ("ada-roe", "bend")})
    assert list(find(path)) == list(find(path, CLASSROOM, layout="class")) == ["hw-1-ada-roe", "hw-1-bend"]
    assert list(find(path, CLASSROOM)) == list(find(path, layout="github")) == ["ada-roe", "bend"]
    with pytest.raises(StaffError, match="Nothing in class is named as in Moodle's download"):
        find(path, layout="moodle")
    assert {*Layout} - {"student", "class"} <= {*TABLE}


@pytest.mark.parametrize(
    "time", ["October 18, 2026 9:05 PM", "18 October 2026 2105", "Oct. 18, 2026 9_05 p.m."]
)
def test_brightspaces_other_times(find, tmp_path, time):
    found = find(zip_of(tmp_path / "class.zip", {f"1-2 - Al Loe-Moe - {time}/toy.ipynb": RIGHT}))
    assert found["Al Loe-Moe_1"].submitted == datetime(2026, 10, 18, 21, 5)


def test_a_time_in_another_language_is_flagged(find, tmp_path):
    found = find(zip_of(tmp_path / "class.zip", {"1-2 - Al Loe - 18 oktober 2026 2105/toy.ipynb": RIGHT}))
    assert "could not be read" in found["Al Loe_1"].flags[0]


def test_a_last_attempt_without_the_notebook_is_flagged(find, tmp_path):
    files = BRIGHTSPACE | {"10001-5001 - Ada Roe - Oct 20, 2026 900 AM/figures.pdf": "%PDF"}
    assert "an earlier one has" in find(zip_of(tmp_path / "class.zip", files))["Ada Roe_10001"].flags[0]


def test_a_moodle_group_whose_number_is_also_a_students(find, tmp_path):
    sheet = "Identifier,Full name,Email address,Group,Grade,Last modified (submission)\n"
    sheet += "Participant 1,Ada Roe,aroe@x.edu,Team A,,18 October 2026 9:00\n"
    sheet += "Participant 2,Ben Doe,bdoe@x.edu,Team A,,18 October 2026 9:00\n"
    sheet += "Participant 3,Cy Poe,cpoe@x.edu,Team B,,20 October 2026 9:00\n"
    found = find(zip_of(tmp_path / "class.zip", {"Team A_3_assignsubmission_file/toy.ipynb": RIGHT}), sheet)
    assert {name: each.submitted.day for name, each in found.items()} == {"aroe@x.edu": 18, "bdoe@x.edu": 18}
    assert [student.lms_id for student in found["aroe@x.edu"].students] == ["1", "2"]


@pytest.mark.parametrize(
    ("file", "roster"),
    [
        ("HW_1_Team A_attempt_2026-10-17-10-00-00_toy.ipynb", GRADE_CENTER),
        ("7-5001 - Team A - Ben Doe - Oct 9, 2026 1022 AM/toy.ipynb", EXPORT),
        ("hw-submissions/hw-team-a/toy.ipynb", EXPORT),
    ],
)
def test_a_list_of_groups_gives_every_member_the_work(find, tmp_path, file, roster):
    found = find(zip_of(tmp_path / "class.zip", {file: RIGHT}), roster, "SID,Group\n007,Team A\n009,Team A")
    assert [[student.sid for student in each.students] for each in found.values()] == [["007", "009"]] * 2


def test_another_assignments_worksheet_matches_nobody(find, tmp_path):
    found = find(zip_of(tmp_path / "class.zip", MOODLE), WORKSHEET.replace("881", "991"))
    assert all("not on the roster" in each.flags[0] for each in found.values())


def test_namesakes_in_brightspace_wait_for_their_numbers(find, tmp_path):
    path, roster = zip_of(tmp_path / "class.zip", BRIGHTSPACE), EXPORT.replace("Poe,Cy", "Roe,Ada")
    assert "2 people on the roster fit" in find(path, roster)["Ada Roe_10001"].flags[0]
    found = find(path, roster, "Username,LMS ID\ncpoe,10001")
    assert [each.students[0].sid for each in found.values()] == ["009", "008"]


def test_a_roster_is_not_overwritten_by_the_grade_file(cpsy, tmp_path):
    cpsy.grade(path := zip_of(tmp_path / "class.zip", MOODLE))
    roster = folder_of(cpsy.out, {"moodle.csv": WORKSHEET}) / "moodle.csv"
    assert "where the grades would be written" in cpsy.grade(path, "--roster", roster, code=1)
    cpsy("report", cpsy.out)
    assert roster.read_text("utf-8") == WORKSHEET


def test_the_file_for_an_earlier_rosters_lms_does_not_stay(cpsy, tmp_path):
    path, roster = zip_of(tmp_path / "class.zip", GITHUB), tmp_path / "roster.csv"
    for text, name in [(EXPORT, "brightspace.csv"), (WORKSHEET, "moodle.csv")]:
        roster.write_text(text, "utf-8")
        cpsy.grade(path, "--roster", roster)
        assert {each.name for each in cpsy.out.glob("*.csv")} == {"grades.csv", name}
