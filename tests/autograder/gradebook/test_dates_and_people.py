"""Extensions, changes of the clocks, one row for one person, and commands that meet or fail."""

import os
import shutil
from types import SimpleNamespace

import pytest

from tests.autograder.gradebook import sample
from tests.autograder.gradebook.sample import (
    edit,
    feedback,
    folder_of,
    grades,
    notebook,
    rows,
    totals,
    zip_of,
)

LATE = "\n[late]\nper_day = 0.1\n"
ROSTER = "Student,ID,SIS User ID,SIS Login ID,Section,Toy\u00a0(8),Quiz (9)\nPoints Possible,,,,,13,5\n"
ROSTER += '"Roe, Ada",101,001,aroe,A,,EX\n"Doe, Ben",102,002,bdoe,A,EX,\n'
UNANSWERED = notebook(answers=[])


def export(tmp_path, **times):
    files = {f"{name}/toy.ipynb": UNANSWERED for name in times}
    listed = [
        f"{name}:\n  :submitters:\n  - :email: {name}\n  :created_at: {time}\n"
        for name, time in times.items()
    ]
    return folder_of(tmp_path / "export", files | {"submission_metadata.yml": "".join(listed)})


def test_an_extension_never_ends_before_the_classs_date(cpsy, tmp_path):
    settings = cpsy.own_course(f"due = 2026-10-18T23:59:00-04:00{LATE}") / "assignment.toml"
    folder = export(tmp_path, ada="2026-10-22 12:00:00 Z", ben="2026-10-22 12:00:00 Z")
    cpsy.grade(folder)
    cpsy("extend", cpsy.out, "ada", "--due", "2026-10-20", "--reason", "Away <ill>.")
    assert totals(cpsy.out) == {"ada": 8, "ben": 6}
    report = (cpsy.out / "report.html").read_text()
    assert "due 2026-10-20 23:59" in report and "Away &lt;ill&gt;." in report
    edit(settings, "10-18", "10-25")
    cpsy.grade(folder)
    assert totals(cpsy.out) == {"ada": 10, "ben": 10}


@pytest.mark.parametrize("extension", [["--due", "2026-11-02 23:59"], ["--due", "2026-11-02"], ["--days", 3]])
def test_a_change_of_the_clocks_makes_nobody_late(cpsy, tmp_path, extension):
    course = cpsy.own_course(f"due = 2026-10-30T23:59:00-04:00{LATE}").parent / "course.toml"
    folder = export(tmp_path, ada="2026-11-03 04:30:00 Z", ben="2026-11-02 04:30:00 Z")  # 23:30 in New York
    cpsy.grade(folder)
    assert "Set `time_zone`" in cpsy("extend", cpsy.out, "ada", *extension)
    cpsy("extend", cpsy.out, "ada", "--clear")
    edit(course, "seed = 7", 'seed = 7\ntime_zone = "America/New_York"')
    cpsy.grade(folder)
    cpsy("extend", cpsy.out, "ada", *extension)
    assert totals(cpsy.out) == {
        "ada": 10,
        "ben": 8,
    }  # two days by the clock on the wall, though 49 hours have begun


def test_a_given_time_belongs_to_that_work(cpsy, tmp_path):
    cpsy.own_course(f"due = 2026-10-18T23:59:00-04:00{LATE}")
    folder = folder_of(tmp_path / "class", {"ada.ipynb": notebook()})
    cpsy.grade(folder)
    cpsy("extend", cpsy.out, "ada", "--submitted", "2026-10-18 20:00")
    cpsy.grade(folder_of(folder, {"ada.ipynb": notebook(**sample.GRAND_MEAN)}))
    assert "changed since its time of submission" in grades(cpsy.out)["ada"]["flags"]
    cpsy("extend", cpsy.out, "ada", "--submitted", "2026-10-19 20:00")
    assert not grades(cpsy.out)["ada"]["flags"]


@pytest.mark.parametrize(
    ("file", "has_roster"), [("aroe", True), ("001", True), ("Ada Roe", False), ("roeada", False)]
)
def test_marks_on_an_emailed_file_follow_the_student_into_canvas(cpsy, tmp_path, file, has_roster):
    roster = ["--roster", folder_of(tmp_path, {"roster.csv": ROSTER}) / "roster.csv"] * has_roster
    files = {"doeben_102_1_toy.ipynb": notebook()}
    cpsy.grade(zip_of(tmp_path / "first.zip", files), *roster)
    cpsy.grade(folder_of(tmp_path / "mail", {f"{file}.ipynb": notebook()}) / f"{file}.ipynb", "--add")
    cpsy("mark", cpsy.out, file, "question_1", 2)
    cpsy.grade(zip_of(tmp_path / "second.zip", files | {"roeada_101_2_toy.ipynb": notebook()}))
    assert totals(cpsy.out) == {file: 12, "doeben_102": 10}


def test_a_roster_that_comes_later_joins_two_rows_and_their_marks(cpsy, tmp_path):
    download = zip_of(tmp_path / "class.zip", {"roeada_101_2_toy.ipynb": notebook()})
    cpsy.grade(download)
    cpsy.grade(folder_of(tmp_path / "mail", {"aroe.ipynb": notebook()}) / "aroe.ipynb", "--add")
    cpsy("mark", cpsy.out, "aroe", "question_1", 2)
    cpsy("mark", cpsy.out, "roeada_101", "question_2", 1)
    cpsy.grade(download, "--roster", folder_of(tmp_path, {"roster.csv": ROSTER}) / "roster.csv")
    assert totals(cpsy.out) == {"roeada_101": 13}


def test_namesakes_are_not_taken_for_each_other(cpsy, tmp_path):
    cpsy.grade(zip_of(tmp_path / "class.zip", {f"roeada_10{n}_{n}_toy.ipynb": notebook() for n in (1, 2)}))
    cpsy.grade(folder_of(tmp_path / "mail", {"Ada Roe.ipynb": notebook()}), "--add")
    assert len(totals(cpsy.out)) == 3


def test_an_excused_student_is_left_out_and_named(cpsy, tmp_path):
    download = zip_of(
        tmp_path / "class.zip", {"roeada_101_1_toy.ipynb": UNANSWERED, "doeben_102_2_toy.ipynb": UNANSWERED}
    )
    roster = folder_of(tmp_path, {"roster.csv": ROSTER}) / "roster.csv"
    said = cpsy.grade(download, "--roster", roster, "--canvas-column", "Toy")
    assert "Doe, Ben (doeben_102) is excused" in said
    assert [(row["ID"], row["Toy\u00a0(8)"]) for row in rows(cpsy.out / "canvas.csv")] == [("101", "10")]


@pytest.mark.parametrize(
    "names",
    [
        ["roe_ada101_question_5501_77000_toy.ipynb", "doe_ben102_question_5501_77001_toy.ipynb"],
        ["nu\u0301n\u0303ezzoe\u0308_101_1_toy.ipynb", "शर्माअनिल_102_2_toy.ipynb"],
        ["roeada_101_77000_toy.ipynb", "doeben_102_77000_toy.ipynb"],  # a group, graded individually
    ],
)
def test_canvass_other_names_give_each_student_their_own_id(cpsy, tmp_path, names):
    cpsy.grade(zip_of(tmp_path / "class.zip", dict.fromkeys(names, UNANSWERED)))
    assert sorted(row["ID"] for row in rows(cpsy.out / "canvas.csv")) == ["", "101", "102"]


def test_unequal_totals_in_a_group_get_a_warning_and_staff_are_not_missing(cpsy, tmp_path):
    people = "name,canvas_user_id,group_name,Role\nAda Roe,101,One,\nBen Doe,102,One,\n"
    people += "Cy Poe,103,,TA\nDi Moe,104,,Student\n"
    roster = folder_of(tmp_path, {"roster.csv": people}) / "roster.csv"
    said = cpsy.grade(zip_of(tmp_path / "class.zip", {"one_101_1_toy.ipynb": UNANSWERED}), "--roster", roster)
    assert "Di Moe" in said and "Cy Poe" not in said and "differ" not in said
    assert "totals in one group differ" in cpsy(
        "mark", cpsy.out, "102", "adjustment", -1, "--reason", "Absent.", "--alone"
    )


def test_two_additions_at_once_both_count_and_keep_the_time_limit(cpsy, tmp_path):
    cpsy.grade(folder_of(tmp_path / "class", {"ada.ipynb": notebook()}), "--timeout", 1.5)
    mail = folder_of(tmp_path / "mail", {"ben.ipynb": notebook(**sample.HANGS), "cy.ipynb": notebook()})
    runs = [cpsy.start("grade", "toy", path, "--add", "--out", cpsy.out) for path in mail.iterdir()]
    assert all("Graded 1 submission" in run.communicate()[0] for run in runs)
    assert totals(cpsy.out) == {"ada": 10, "ben": 8, "cy": 10} and "after 1.5 s" in feedback(cpsy.out, "ben")


def test_a_new_score_keeps_the_comment(cpsy, tmp_path):
    cpsy.grade(folder_of(tmp_path / "class", {"ada.ipynb": notebook()}))
    for item in ("question_1", "centre"):
        cpsy("mark", cpsy.out, "ada", item, 1, "--reason", f"About {item}.")
        cpsy("mark", cpsy.out, "ada", item, 2)
        assert f"About {item}." in feedback(cpsy.out, "ada")
    cpsy("mark", cpsy.out, "ada", "question_1", 2, "--reason", "")
    assert "About question_1." not in feedback(cpsy.out, "ada")


def test_a_folder_that_is_moved_with_its_download_keeps_working(cpsy, tmp_path):
    cpsy.out = tmp_path / "old/out"
    cpsy.grade(folder_of(tmp_path / "old/class", {"ada.ipynb": notebook()}))
    cpsy.grade(folder_of(tmp_path / "old/mail", {"ben.ipynb": notebook()}), "--add")
    shutil.move(tmp_path / "old", tmp_path / "new")
    cpsy.out = tmp_path / "new/out"
    cpsy.grade(folder_of(tmp_path / "new/later", {"cy.ipynb": notebook()}), "--add")
    assert "kept 3 unchanged" in cpsy.grade(tmp_path / "new/class")


def test_a_file_that_excel_holds_is_named(cpsy, tmp_path, monkeypatch):
    cpsy.grade(folder_of(tmp_path / "class", {"ada.ipynb": notebook()}))
    replace = os.replace

    def as_on_windows(source, target):
        if target.name == "grades.csv":
            raise PermissionError(13, "Access is denied", str(source), None, str(target))
        replace(source, target)

    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", as_on_windows)
        said = cpsy("mark", cpsy.out, "ada", "question_1", 2, code=1)
    assert (
        f"{cpsy.out / 'grades.csv'} could not be written" in said and "Excel" in said and ".part" not in said
    )
    cpsy("report", cpsy.out)
    assert totals(cpsy.out) == {"ada": 12}


def test_a_full_disk_gives_no_score_and_is_not_remembered(cpsy, tmp_path, monkeypatch):
    writes = "def span(values):\n    raise OSError(28, 'No space left on device')"
    folder = folder_of(tmp_path / "class", {"ada.ipynb": notebook(span=writes)})
    with monkeypatch.context() as patch:
        patch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=0))
        assert "is full" in cpsy.grade(folder, code=1)
    assert totals(cpsy.out) == {"ada": None}
    assert "Graded 1 submission" in cpsy.grade(folder) and totals(cpsy.out) == {
        "ada": 8
    }  # only a claim, after all
