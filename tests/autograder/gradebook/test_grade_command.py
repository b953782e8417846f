"""`cpsy grade` on plain files and folders, and its output files."""

import os
import re
import sys
import zipfile

import pytest

from autograder.grade.grader import Grader
from autograder.gradebook.book import Book
from tests.autograder.gradebook import sample
from tests.autograder.gradebook.sample import feedback, folder_of, grades, notebook, results, totals

EXERCISES = ["centre", "standardise", "span"]


def test_a_mixed_folder_gets_every_output(cpsy, tmp_path):
    files = {
        "ada.ipynb": notebook(),
        "ben/work/toy (1).ipynb": notebook(**sample.GRAND_MEAN),
        "cy.ipynb": notebook(**sample.HANGS, answers=["", "Outliers."]),
        "di.pdf": "%PDF-1.7",
        "ed.ipynb": notebook(span="from tools import width\ndef span(v):\n    return v.min(), width(v)"),
        "tools.py": "def width(v):\n    return v.max() - v.min()",
        ".DS_Store": "",
    }
    sample.zip_of(
        folder_of(tmp_path / "class", files) / "flo.zip", {"toy.ipynb": notebook(**sample.ONLY_POSITIVE)}
    )
    said = cpsy.grade(tmp_path / "class", "--timeout", 0.5, "--jobs", 2)

    assert totals(cpsy.out) == {"ada": 10, "ben": 6, "cy": 8, "di": 0, "ed": 10, "flo": 8.75}
    for student, row in grades(cpsy.out).items():
        document = results(cpsy.out, student)
        assert document["score"] == float(row["total"]) == sum(float(row[name]) for name in EXERCISES)
        for name in EXERCISES:
            scores = [test["score"] for test in document["tests"] if name in test["tags"]]
            assert sum(scores) == float(row[name])
    assert [student for student, row in grades(cpsy.out).items() if row["flags"]] == ["cy", "di"]
    assert "Student code ran in" in said and "centre: one grand mean (1)" in said
    assert "Each column has a mean of its own." in feedback(cpsy.out, "ben")
    assert "table - table.mean()" in feedback(cpsy.out, "ben")
    assert "Rubric" not in feedback(cpsy.out, "ben")
    with zipfile.ZipFile(cpsy.out / "feedback.zip") as archive:
        assert archive.read("ben.html").decode() == feedback(cpsy.out, "ben")
        assert len(archive.namelist()) == 6
    report = (cpsy.out / "report.html").read_text("utf-8")
    assert re.search(r"blank written answer: 1.*?>cy</a> \(1\)", report, re.S)
    assert not (cpsy.out / "canvas.csv").exists()


@pytest.mark.skipif(sys.platform != "linux", reason="Other systems cannot hold these file names.")
def test_awkward_names_and_messages_stay_apart_and_stay_text(cpsy, tmp_path):
    rude = "def span(v):\n    print('\\x1b[2J')\n    raise ValueError('<script>\\ud800')"
    files = {
        "Ada.ipynb": notebook(),
        "ada.ipynb": notebook(**sample.GRAND_MEAN),
        "...ipynb": notebook(**sample.NEGATIVE_WIDTH),
        "=cmd.ipynb": notebook(span="def span(v):\n    return {'\\ud800': 1}"),
        "<b>[red].ipynb": notebook(span=rude, answers=["<img src=x>"]),
        os.fsdecode(b"caf\xe9.ipynb"): notebook(),
        os.fsdecode(b"caf\xe8.ipynb"): b"",
        "007.ipynb": b"",
    }
    said = cpsy.grade(folder_of(tmp_path / os.fsdecode(b"class\xff"), files))

    assert totals(cpsy.out) == {
        **{"Ada": 10, "ada": 6, "..": 8, "'=cmd": 8, "<b>[red]": 8},
        **{"caf\\xe9": 10, "caf\\xe8": 0, "007": 0},
    }
    assert len(list(cpsy.out.glob("students/*/results.json"))) == len(files)
    assert not (cpsy.out / "results.json").exists()
    assert "<b>[red]" in said and "\x1b" not in said
    assert not re.search("<b>\\[red|<script>|<img", feedback(cpsy.out, "<b>[red]"))
    assert "<b>[red]" not in (cpsy.out / "report.html").read_text("utf-8")
    with zipfile.ZipFile(cpsy.out / "feedback.zip") as archive:
        assert len({name.lower() for name in archive.namelist()}) == len(files)


def test_a_name_that_the_terminal_cannot_show_is_spelt_out(cpsy, tmp_path, monkeypatch):
    cpsy.grade(folder_of(tmp_path / "class", {"Łucja.ipynb": notebook()}))
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    run = cpsy.start("report", cpsy.out)
    assert "\\u0141ucja" in run.communicate()[0] and run.returncode == 0


def test_links_in_a_class_are_never_followed(cpsy, tmp_path):
    folder = folder_of(tmp_path / "class", {"ada/toy.ipynb": notebook(), "di/notes.txt": ""})
    (folder / "ben").symlink_to(folder / "ada")
    (folder / "cy.ipynb").symlink_to(folder / "ada/toy.ipynb")
    (folder / "di/toy.ipynb").symlink_to(folder / "ada/toy.ipynb")
    (folder / "ed").symlink_to(sys.prefix)
    for arguments in ([folder], [*folder.iterdir(), "--as", "student", "--fresh"]):
        cpsy.grade(*arguments)
        assert totals(cpsy.out) == {"ada": 10, "ben": 0, "cy": 0, "di": 0, "ed": 0}
        assert "symbolic link" in grades(cpsy.out)["ben"]["flags"]


def test_the_output_and_the_roster_may_lie_among_the_submissions(cpsy, tmp_path):
    folder = folder_of(tmp_path / "class", {"ada.ipynb": notebook(), "list.csv": "Name,Email\nAda,ada@x.edu"})
    cpsy.out = folder / "grades"
    cpsy.grade(folder, "--roster", folder / "list.csv")
    cpsy.grade(folder)
    assert totals(cpsy.out) == {"ada": 10}


@pytest.mark.parametrize(
    ("out", "cause"),
    [
        ("class", "would be read as submissions"),
        ("class/ben/grades", "would be read as submissions"),
        ("class/ben", "may be a student's folder"),
        ("class/ada.ipynb", "is a file"),
        ("mine", "already holds grades.csv"),
    ],
)
def test_an_output_folder_that_would_lose_something_is_refused(cpsy, tmp_path, out, cause):
    folder_of(
        tmp_path, {"class/ada.ipynb": notebook(), "class/ben/toy.ipynb": notebook(), "mine/grades.csv": "x"}
    )
    before, cpsy.out = set(tmp_path.rglob("*")), tmp_path / out
    assert cause in cpsy.grade(tmp_path / "class", code=1)
    assert set(tmp_path.rglob("*")) == before


def test_bad_arguments_are_named(cpsy, tmp_path):
    assert "no file or folder" in cpsy.grade(tmp_path / "absent", code=1)
    assert "no submissions" in cpsy.grade(folder_of(tmp_path / "empty", {".DS_Store": ""}), code=1)
    assert "must be above 0" in cpsy.grade(tmp_path / "empty", "--timeout", "nan", code=2)
    assert "holds no grades" in cpsy("mark", tmp_path / "empty", "ada", "span", 1, code=1)
    assert not cpsy.out.exists()


def test_a_second_run_with_other_students_or_another_assignment(cpsy, tmp_path):
    first = folder_of(tmp_path / "first", {"ada.ipynb": notebook(), "ben.ipynb": b""})
    second = folder_of(tmp_path / "second", {"ben.ipynb": notebook(**sample.GRAND_MEAN)})
    cpsy.grade(first)
    cpsy("mark", cpsy.out, "ada", "question_1", 2)
    assert "holds the grades of toy" in cpsy("grade", "other", first, "--out", cpsy.out, code=1)

    assert "not among these submissions: ada" in cpsy.grade(second)
    assert totals(cpsy.out) == {"ben": 6}
    assert os.listdir(cpsy.out / "students") == ["ben"]

    cpsy.grade(first)
    assert "ben, span: 0 to 2 (new work)" in cpsy.grade(second, "--add")
    assert totals(cpsy.out) == {"ada": 12, "ben": 6}


def test_added_work_outlives_a_regrade_and_is_never_dropped_in_silence(cpsy, tmp_path):
    files = {"ada_101_1_toy.ipynb": notebook(**sample.GRAND_MEAN)}
    download, newer = (sample.zip_of(tmp_path / name, files) for name in ("old.zip", "new.zip"))
    emailed = folder_of(tmp_path, {"ada_101.ipynb": notebook()}) / "ada_101.ipynb"
    dropped = f"until you give them again with --add: {emailed}"
    cpsy.grade(download)
    cpsy.grade(emailed, "--add")
    assert f"by the same students: {emailed}" in cpsy.grade(download, "--fresh")
    assert totals(cpsy.out) == {"ada_101": 10}

    assert dropped in cpsy.grade(newer) and totals(cpsy.out) == {"ada_101": 6}
    cpsy.grade(emailed, "--add")
    emailed.unlink()
    assert dropped in cpsy.grade(newer) and totals(cpsy.out) == {"ada_101": 6}


@pytest.mark.parametrize("again", [[], ["--add"]])
def test_added_work_does_not_hide_a_later_resubmission(cpsy, tmp_path, again):
    download = folder_of(tmp_path / "class", {"ada.ipynb": "", "ben.ipynb": notebook()})
    late = folder_of(
        tmp_path / "late", dict.fromkeys(["ada.ipynb", "cy.ipynb"], notebook(**sample.GRAND_MEAN))
    )
    cpsy.grade(download)
    for name in ("ada", "cy"):
        cpsy.grade(late / f"{name}.ipynb", "--add")

    def flagged(*arguments):
        cpsy.grade(*arguments)
        assert totals(cpsy.out) == {"ada": 6, "ben": 10, "cy": 6}
        return [name for name, row in grades(cpsy.out).items() if "has changed since" in row["flags"]]

    assert flagged(download, *again) == []
    folder_of(download, {"ada.ipynb": notebook(), "cy.ipynb": notebook()})
    assert flagged(download, *again) == flagged(download) == ["ada", "cy"]
    assert flagged(late / "ada.ipynb", "--add") == ["cy"]


def test_a_fault_in_the_checks_is_a_blank_and_is_not_kept(cpsy, tmp_path):
    checks = cpsy.own_course() / "checks/span.py"
    measure = (
        "def brittle(value, case):\n    return [value[0], value[1], 0 * (1 // int(value[1] != 99))]\n\n\n"
    )
    sample.edit(checks, "exercise = Exercise(", f"{measure}exercise = Exercise(measure=brittle,")
    files = {
        "ada_101_1_toy.ipynb": notebook(answers=[]),
        "ben_102_2_toy.ipynb": notebook(span="span = lambda v: (0, 99)", answers=[]),
    }
    folder = folder_of(tmp_path / "class", files)
    cpsy.grade(folder, code=1)

    ben = grades(cpsy.out)["ben_102"]
    assert (ben["centre"], ben["span"], ben["total"]) == ("4", "", "") and "ZeroDivisionError" in ben["flags"]
    assert [row["ID"] for row in sample.rows(cpsy.out / "canvas.csv")] == ["", "101"]
    assert "Graded 1 submission, and kept 1" in cpsy.grade(folder, code=1)
    cpsy("mark", cpsy.out, "ben", "span", 0.5, "--reason", "Read by a TA.")
    assert totals(cpsy.out) == {"ada_101": 10, "ben_102": 8.5}


@pytest.mark.parametrize("fail", [lambda: 1 / 0, lambda: lambda: 1 / 0], ids=["preparing", "running"])
def test_a_failure_of_the_grader_on_one_student_costs_nobody_else(cpsy, tmp_path, monkeypatch, fail):
    prepare = Grader.prepare
    monkeypatch.setattr(Grader, "prepare", lambda self, w: prepare(self, w) if "ada" in w.file else fail())
    cpsy.grade(folder_of(tmp_path / "class", {"ada.ipynb": notebook(), "ben.ipynb": notebook()}), code=1)
    assert totals(cpsy.out) == {"ada": 10, "ben": None}


def test_points_that_a_helper_gives_back_fit_their_line_and_do_not_show_early(cpsy, tmp_path):
    only_public = "def centre(t):\n    return t - t.mean(0) * (len(t) == 3)"
    doubling = "def standardise(t):\n    return centre(np.vstack([t, t]))[: len(t)] / (t.std(0) + 1e-12)"
    files = {
        "helper.ipynb": notebook(centre=only_public, standardise=doubling),
        "own.ipynb": notebook(standardise="def standardise(t):\n    return centre(t) * 2"),
    }
    cpsy.grade(folder_of(tmp_path / "class", files))
    helper, own = (
        [test for test in results(cpsy.out, name)["tests"] if "standardise" in test["tags"]]
        for name in ("helper", "own")
    )
    assert [(test["score"], test["max_score"]) for test in helper] == [(0, 0), (4, 4)]
    assert [(test["score"], test["max_score"]) for test in own] == [(0, 0), (0, 4)]
    about_their_code = {"output": "", "extra_data": {}}
    assert helper[0] | about_their_code == own[0] | about_their_code
    assert "come back" not in helper[0]["output"] + own[0]["output"]  # in public, both helpers are right
    assert [test["name"] for test in helper] == [
        "standardise: public cases (0 of 1 so far)",
        "standardise: hidden cases (with the 1 left from the public ones)",
    ]


def test_cases_that_are_never_to_be_shown_stay_out_of_the_feedback(cpsy, tmp_path):
    cpsy.own_course('hidden_visibility = "hidden"')
    cpsy.grade(folder_of(tmp_path / "class", {"ada.ipynb": notebook(**sample.ONLY_POSITIVE)}))
    assert "four values" in feedback(cpsy.out, "ada")
    assert "many values" not in feedback(cpsy.out, "ada")


def test_two_commands_never_write_to_one_folder(cpsy, tmp_path):
    with Book(cpsy.out).locked():
        assert "Another cpsy command" in cpsy.grade(folder_of(tmp_path / "class", {"a.ipynb": ""}), code=1)


def test_grading_with_a_cached_key_imports_no_heavy_library(cpsy, tmp_path):
    folder = folder_of(tmp_path / "class", {"ada.ipynb": notebook()})
    cpsy.grade(folder)
    run = cpsy.start("grade", "toy", folder, "--out", cpsy.out, "--fresh", python=["-X", "importtime"])
    said = run.communicate()[0]
    imported = set(re.findall(r"^import time:.*\| +(\w+)", said, re.M))
    assert "Graded 1 submission" in said and "jinja2" in imported
    assert not imported & {"torch", "jupytext", "nbformat", "nbgrader", "otter"}


def test_the_demo_grades_a_labelled_sample_class(cpsy):
    sample.edit(cpsy.own_course().parent / "course.toml", "seed = 7", 'seed = 7\ndemo = "toy"')
    said = cpsy("demo", "--out", cpsy.out)

    scores = {name.removeprefix("sample_"): total for name, total in totals(cpsy.out).items()}
    mistaken = {name: scores.pop(name) for name in list(scores) if name.startswith("mistakes")}
    assert scores == {
        **{"all_correct": 10, "other_methods": 10, "returns_nothing": 8, "endless_loop": 6},
        **{"blank_starter": 0, "cut_short": 0},
    }
    assert mistaken and all(total < 10 for total in mistaken.values())
    assert all("Known mistake" in feedback(cpsy.out, f"sample_{name}") for name in mistaken)
    for text in (
        said,
        feedback(cpsy.out, "sample_all_correct"),
        (cpsy.out / "report.html").read_text("utf-8"),
    ):
        assert "not real students" in text
    assert str(cpsy.out / "report.html") in said
