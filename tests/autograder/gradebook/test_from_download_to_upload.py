"""A TA's whole job, on invented students."""

from tests.autograder.gradebook import sample
from tests.autograder.gradebook.sample import (
    feedback,
    folder_of,
    grades,
    notebook,
    results,
    rows,
    totals,
    zip_of,
)

SETTINGS = """
due = 2026-10-18T23:59:00-04:00
[late]
grace_minutes = 15
per_day = 0.1
cap = 0.3
"""
KINDS = [({}, 10), (sample.GRAND_MEAN, 6), (sample.NEGATIVE_WIDTH, 8), (sample.ONLY_POSITIVE, 8.75)]


def messy_class(tmp_path):
    """The zip, two rosters, and each Canvas ID's score. Forty students hand in, and two do not."""
    names = {1000 + n: f"Sample{n}, Pat" for n in range(42)}
    names |= {1000: "Doe, Jane", 1001: "Doe, Jane", 1002: "Núñez, Zoë"}
    files, scores = {"__MACOSX/._x": "", ".DS_Store": ""}, {}
    for number in range(1000, 1032):
        answers, scores[number] = KINDS[number % 4]
        name, late = names[number].lower().replace(", ", ""), "LATE_" * (number in (1004, 1008, 1012, 1016))
        files[f"{name}_{late}{number}_{number}1_toy{'-2' * (number % 3 == 0)}.ipynb"] = notebook(**answers)
    helped = notebook(span="import tools\ndef span(v):\n    return v.min(), tools.width(v)")
    own_zip = zip_of(tmp_path / "own.zip", {"a/toy.ipynb": notebook()})
    files |= {
        "sample32pat_1032_501_toy.pdf": "%PDF-1.7",
        "sample33pat_1033_502_toy.ipynb": notebook()[:100],
        "sample34pat_1034_text.html": "<html>See my email.",
        "sample35pat_1035_503_my_work (1).ipynb": helped,
        "sample35pat_1035_504_tools-1.py": "def width(v):\n    return v.max() - v.min()",
        "sample36pat_1036_505_2026_10_18.zip": own_zip.read_bytes(),
        "team_100_1037_506_toy.ipynb": notebook(**sample.NEGATIVE_WIDTH),
        "visitorsam_2000_507_toy.ipynb": notebook(),
    }
    scores |= {1032: 0, 1033: 0, 1034: 0, 1035: 10, 1036: 10, 1037: 8, 1038: 8, 2000: 10}
    roster = ["\ufeffStudent,ID,SIS User ID,SIS Login ID,Section,Quiz (7),Homework 1 (8),Current Score"]
    roster += [",,,,,Manual Posting,,", "    Points Possible,,,,,5.00,13.00,(read only)"]
    roster += [
        f'"{name}",{number},00{number}9,u{number},A,3,7,' for number, name in names.items() if number != 1039
    ]
    roster += ['"Student, Test",9999,,abc,A,,,']
    groups = "name,canvas_user_id,group_name\nPat Sample37,1037,Team 100\nPat Sample38,1038,Team 100\n"
    folder_of(tmp_path, {"roster.csv": "\r\n".join(roster), "groups.csv": groups})
    return zip_of(tmp_path / "submissions.zip", files), scores


def uploaded(cpsy, *options):
    cpsy("report", cpsy.out, *options)
    return {int(row["ID"]): float(row["Homework 1 (8)"]) for row in rows(cpsy.out / "canvas.csv")}


def test_a_messy_canvas_class(cpsy, tmp_path):
    assignment = cpsy.own_course(SETTINGS)
    download, expected = messy_class(tmp_path)
    rosters = ["--roster", tmp_path / "roster.csv", "--roster", tmp_path / "groups.csv"]
    said = cpsy.grade(download, *rosters, "--canvas-column", "homework 1")

    assert len(expected) == 40 and uploaded(cpsy, "--unmarked-as-zero") == expected
    assert "  Sample40, Pat; Sample41, Pat\n" in said and "visitorsam_2000 is not on the roster" in said
    assert sum("not by how much" in row["flags"] for row in grades(cpsy.out).values()) == 4

    assert "could be doejane_1000 or doejane_1001" in cpsy("mark", cpsy.out, "Jane Doe", "1", 2, code=1)
    cpsy("mark", cpsy.out, "doejane_1001", "question_1", 1.5, "--reason", "Nearly.")
    cpsy("mark", cpsy.out, "u1038", "question_2", 1)  # for the whole group
    cpsy("mark", cpsy.out, "u1038", "adjustment", -2, "--alone", "--reason", "Absent.")
    cpsy("mark", cpsy.out, "Zoë Núñez", "span", 1, "--reason", "Only the sign.")
    cpsy("extend", cpsy.out, "1004", "--submitted", "2026-10-20 09:00")  # two days have begun
    cpsy("extend", cpsy.out, "1008", "--submitted", "2026-10-20 09:00")
    said = cpsy("extend", cpsy.out, "1008", "--days", 1, "--reason", "Ill.")
    assert "Due 2026-10-19 23:59 -0400, submitted 2026-10-20 09:00." in said
    assert "No late penalty applies." in cpsy("extend", cpsy.out, "1012", "--waive")
    assert "has no submission yet" in cpsy("extend", cpsy.out, "Pat Sample40", "--days", 1, code=1)
    expected |= {1001: 7.5, 1037: 9, 1038: 7, 1002: 9, 1004: 8, 1008: 9}
    assert uploaded(cpsy, "--unmarked-as-zero") == expected

    # With positive values in both hidden cases, ONLY_POSITIVE passes them both.
    sample.edit(assignment / "checks/span.py", "rng.normal(0, 5, 40)", "rng.uniform(1, 5, 40)")
    said = cpsy.grade(download)
    assert said.count("span: 0.75 to 1.5 (regraded)") == said.count("(regraded") == 8
    assert "Scores that moved" in (cpsy.out / "report.html").read_text("utf-8")
    expected |= dict.fromkeys(range(1003, 1032, 4), 9.5)
    assert uploaded(cpsy, "--unmarked-as-zero") == expected
    unsettled = [student for student, row in grades(cpsy.out).items() if "how much" in row["flags"]]
    assert unsettled == ["sample16pat_1016"]
    lines = (cpsy.out / "canvas.csv").read_text("utf-8").splitlines()
    assert lines[:2] == [
        "Student,ID,SIS User ID,SIS Login ID,Section,Homework 1 (8)",
        '"Doe, Jane",1000,0010009,u1000,A,10',
    ]


def test_a_student_reaches_canvas_only_once_their_answers_are_marked(cpsy, tmp_path):
    files = {"ada_101_1_toy.ipynb": notebook(), "ben_102_2_toy.ipynb": notebook(answers=["", ""])}
    roster = "Student,ID,Section,Homework 1 (8)\nPoints Possible,,,13\nAda,101,A,\nBen,102,A,\n"
    download = zip_of(tmp_path / "submissions.zip", files)
    said = cpsy.grade(download, "--roster", folder_of(tmp_path, {"roster.csv": roster}) / "roster.csv")
    assert "until their written answers are marked: 1." in said and "(1 of 2 students)" in said
    assert "The roster has: Homework 1 (8)." in said
    assert [row["Student"] for row in rows(cpsy.out / "canvas.csv")] == ["Points Possible", "Ben"]

    cpsy.grade(download, "--canvas-column", "Homework 1")
    cpsy("mark", cpsy.out, "ada", "question_1", 2)
    assert uploaded(cpsy, "--unmarked-as-zero") == {101: 12, 102: 10}
    assert uploaded(cpsy) == {102: 10}
    cpsy("mark", cpsy.out, "ada", "question_2", 0)
    assert uploaded(cpsy) == {101: 12, 102: 10}


def test_lateness_in_a_gradescope_export_needs_no_regrade(cpsy, tmp_path):
    assignment = cpsy.own_course(SETTINGS)
    times = {
        "ada": "10-19 04:13:59",
        "ben": "10-19 04:14:01",
        "cy di": "10-21 05:00:00",
        "ed": "11-30 00:00:00",
    }
    files, metadata = {}, "---\n"
    for number, (names, time) in enumerate(times.items()):
        files[f"assignment_1_export/submission_{number}/toy.ipynb"] = notebook()
        people = "".join(
            f"  - :name: {name}\n    :sid:\n    :email: {name}@x.edu\n" for name in names.split()
        )
        metadata += f"submission_{number}:\n  :submitters:\n{people}  :created_at: 2026-{time}.000000000 Z\n"
    files["assignment_1_export/submission_metadata.yml"] = metadata
    export = zip_of(tmp_path / "export.zip", files)
    cpsy.grade(export)
    assert list(totals(cpsy.out).values()) == [10, 9, 7, 7, 7]
    assert results(cpsy.out, "ben@x.edu")["score"] == 9
    assert grades(cpsy.out)["ben@x.edu"]["autograded"] == "10"
    assert "1 day late, which costs 10%" in feedback(cpsy.out, "ben@x.edu")

    sample.edit(assignment / "assignment.toml", "cap = 0.3", "cap = 0.5")
    sample.edit(assignment / "assignment.toml", "23:59:00", "23:59:30")
    folder_of(tmp_path, {"extensions.csv": "student,due\ndi@x.edu,2026-10-20\nnobody,2026-10-20\n"})
    said = cpsy.grade(export, "--extensions", tmp_path / "extensions.csv")
    assert "Graded 0 submissions" in said and "The extension for nobody was not applied" in said
    assert list(totals(cpsy.out).values()) == [10, 10, 9, 9, 5]

    cpsy("extend", cpsy.out, "cy", "--waive")
    assert list(totals(cpsy.out).values()) == [10, 10, 10, 10, 5]
    cpsy("extend", cpsy.out, "cy", "--clear")
    assert list(totals(cpsy.out).values()) == [10, 10, 9, 9, 5]
