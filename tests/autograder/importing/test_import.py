"""Imported assignments, with Otter and nbgrader themselves as the authorities on starters and scores."""

import csv
import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import nbformat
import pytest

from autograder.course.keys import answer_key
from autograder.course.model import Course
from autograder.course.splitting import split
from autograder.intake.choose import read_work
from autograder.intake.written_answers import written_answers
from tests.autograder.importing.masters import nbgrader_master, otter_master, saved

COUNT = "    if n < 0:\n        raise ValueError\n    return [*range(1, n + 1)]"
NBGRADER_CLASS = {
    "right": [COUNT, "result = sum(count_to(10))", "result += result", "We count so."],
    "no_error": ["    return [*range(1, n + 1)]", "result = 55", "result = 110", "YOUR ANSWER HERE"],
    "only_visible": ["    return [1]", "result = sum(count_to(10))", "result *= 2", "YOUR ANSWER HERE"],
    "broken_cell": [COUNT, "result = 55\n1 / 0\nresult = 0", "result = (", "YOUR ANSWER HERE"],
}
OTTER_CLASS = {
    "right": ["    return x + x", "ends = [150, 185]", "ends = random.random()", "Few values, small range."],
    "half": [
        "    return abs(2 * x)",
        "ends = [150, 160]",
        "ends = 0.5",
        "_Type your answer here, replacing this text._",
    ],
}


def run(tool, *arguments, cwd):
    command = [sys.executable, "-m", tool, *map(str, arguments)]
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])  # nbgrader runs alembic
    done = subprocess.run(
        command, cwd=cwd, env=os.environ | {"PATH": path}, capture_output=True, text=True, check=False
    )
    assert not done.returncode, done.stdout + done.stderr


def imported(cpsy, master, tmp_path):
    said = cpsy("import", master, "--into", tmp_path / "course", "--name", "lab")
    cpsy.course = tmp_path / "course"
    return said


def scores(cpsy, *paths):
    cpsy("grade", "lab", *paths, "--out", cpsy.out)
    rows = csv.DictReader((cpsy.out / "grades.csv").read_text("utf-8-sig").splitlines())
    names = Course(cpsy.course).assignment("lab").exercises
    return {row["student"]: {name: float(row[name]) for name in names} for row in rows}


def answers(cpsy, path):
    key = answer_key(Course(cpsy.course).assignment("lab"))
    return [each.text for each in written_answers(read_work([path], key), key)[0].values()]


def filled(starter, blanks, texts, path):
    """With each blank, in order, replaced by its text."""
    notebook, texts = nbformat.read(starter, 4), iter(texts)
    for cell in notebook.cells:
        if blank := next((each for each in blanks if each in cell.source), ""):
            cell.source = cell.source.replace(blank, next(texts))
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(notebook, path)
    return path


def test_an_nbgrader_class_gets_nbgraders_scores(cpsy, tmp_path):
    from nbgrader.api import Gradebook

    home = tmp_path / "theirs"
    master = nbgrader_master(home / "source/lab")
    run("nbgrader", "generate_assignment", "lab", cwd=home)
    stub = "# YOUR CODE HERE\n{0}raise NotImplementedError()"
    blanks = ["    " + stub.format("    "), stub.format(""), "YOUR ANSWER HERE"]
    for student, texts in NBGRADER_CLASS.items():
        filled(
            home / "release/lab/counting.ipynb",
            blanks,
            texts,
            home / f"submitted/{student}/lab/counting.ipynb",
        )
    shutil.copytree(home / "release/lab", home / "submitted/blank/lab")
    run("nbgrader", "autograde", "lab", cwd=home)
    with Gradebook(f"sqlite:///{home}/gradebook.db") as book:
        theirs = {
            each.student_id: {
                g.name.replace("-", "_"): g.score for g in each.notebooks[0].grades if g.name != "why"
            }
            for each in book.assignment_submissions("lab")
        }

    said = imported(cpsy, master, tmp_path)
    assert "5 of 5 questions" in said and "Files for students: steps.py." in said
    assert "count_values 2 1 public and 1 hidden tests, values come back" in " ".join(said.split())
    assert scores(cpsy, home / "submitted") == theirs
    assert sorted(sum(each.values()) for each in theirs.values()) == [0, 1, 4.5, 4.5, 5.5]
    assert answers(cpsy, home / "submitted/right") == ["We count so."]
    assert answers(cpsy, home / "submitted/blank") == [""]
    assert "weaker protection: count_refuses, twice_value." in (cpsy.out / "report.html").read_text()


def test_an_otter_class_gets_otters_scores(cpsy, tmp_path):
    master, theirs = otter_master(tmp_path / "theirs"), {}
    run("otter", "assign", master, "dist", "--no-pdfs", cwd=master.parent)
    blanks = ["ends = [..., ...]", "ends = ...", "    ...", "_Type your answer here, replacing this text._"]
    for student, texts in OTTER_CLASS.items():
        path = filled(
            master.parent / "dist/student/heights.ipynb",
            blanks,
            texts,
            tmp_path / f"in/{student}/heights.ipynb",
        )
        run("otter", "run", "-a", next(master.parent.glob("dist/autograder/*.zip")), path, cwd=tmp_path)
        tests = json.loads((tmp_path / "results.json").read_text())["tests"]
        theirs[student] = {test["name"]: test["score"] for test in tests if "score" in test}

    imported(cpsy, master, tmp_path)
    assert scores(cpsy, tmp_path / "in") == theirs
    assert [sum(each.values()) for each in theirs.values()] == [9, 3.5]
    assert [answers(cpsy, tmp_path / f"in/{each}") for each in OTTER_CLASS] == [
        ["Few values, small range."],
        [""],
    ]


@pytest.mark.parametrize(("make", "points"), [(otter_master, 9), (nbgrader_master, 5.5)])
def test_an_import_can_be_bundled_and_gives_nothing_away(cpsy, tmp_path, make, points):
    imported(cpsy, master := make(tmp_path / "theirs"), tmp_path)
    said = cpsy("bundle", "--verify", "--out", tmp_path)
    assert (
        f"the reference {points} of {points} points" in said and f"the starter 0 of {points} points" in said
    )
    with zipfile.ZipFile(tmp_path / "lab-student.zip") as archive:
        text = archive.read("lab.ipynb").decode()
    assert not any(
        each in text for each in ["2 * x", "min(heights)", "seed(5)", "grows", "n + 1", "count so"]
    )
    cpsy("audit")
    assert sum(scores(cpsy, master)[master.stem].values()) == points


def test_a_hang_or_a_cheat_costs_only_its_own_question(cpsy, tmp_path):
    master = nbgrader_master(tmp_path / "theirs")
    imported(cpsy, master, tmp_path)
    cells = nbformat.read(master, 4).cells
    anything = "class Anything:\n    def __eq__(self, other):\n        return True\n\nresult = Anything()"
    for name, (index, source) in {"hangs": (8, "while True:\n    pass"), "cheats": (6, anything)}.items():
        changed = [nbformat.v4.new_code_cell(source) if n == index else cell for n, cell in enumerate(cells)]
        saved(changed, tmp_path / f"in/{name}.ipynb")
    found = scores(cpsy, tmp_path / "in", "--timeout", 1)
    assert [list(found[name].values()) for name in ("hangs", "cheats")] == [[2, 1, 1.5, 0], [2, 1, 0, 0]]
    assert "has a cell that timed out" in (cpsy.out / "report.html").read_text()


def test_a_test_that_the_master_fails_is_left_out_and_kept(cpsy, tmp_path):
    master = nbgrader_master(tmp_path / "theirs")
    master.write_text(master.read_text().replace("assert result == 55", "assert result == 56"))
    said = imported(cpsy, master, tmp_path)
    assert "LEFT OUT: the master's own answer fails" in said and "3 of 5 questions" in said
    assert "== 56" in (cpsy.course / "solutions/lab/checks/_sum_value.py").read_text()


def test_an_autotest_compares_with_the_masters_value(cpsy, tmp_path):
    master = nbgrader_master(tmp_path / "theirs")
    master.write_text(
        master.read_text().replace("assert result == 55", "### HASHED AUTOTEST type(result); result / 7")
    )
    imported(cpsy, master, tmp_path)
    (tmp_path / "wrong.ipynb").write_text(master.read_text().replace("count_to(10)", "count_to(9)"))
    found = scores(cpsy, master, tmp_path / "wrong.ipynb")
    assert [found[each]["sum_value"] for each in ("counting", "wrong")] == [1.5, 0]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("### END SOLUTION", "", "nbgrader cannot release"),
        ("nbgrader", "other", "is not a master"),
        ("{", "", "JSON"),
    ],
)
def test_a_bad_master_leaves_nothing_behind(cpsy, tmp_path, old, new, message):
    master = nbgrader_master(tmp_path / "theirs")
    master.write_text(master.read_text().replace(old, new))
    assert message in cpsy("import", master, "--into", tmp_path / "course", "--name", "lab", code=1)
    assert not (tmp_path / "course").exists()


@pytest.mark.parametrize(
    "code",
    [
        "assert f(1) == 97",
        "assert 96 < x <= 97 and len(y) == 97, 'Too far'",
        "expected = np.array([97, 1])\nassert np.allclose(expected, f(2), atol=0.1)",
        "assert abs(x - 97) < 1e-6",
        "assert (x == [97, 2]).all()",
        "np.testing.assert_allclose(x, 97)",
        "if round(x, 2) != 97:\n    raise ValueError('No')\nelse:\n    print('Yes')",
        "try:\n    assert x == 97\nexcept AssertionError as error:\n    print('No')\n    raise error",
    ],
)
def test_a_constant_stays_with_the_judge(code):
    parts = split(code, shows=False)
    assert "97" not in parts.code and "97" in parts.conditions[0]["judged"] and not parts.is_self_judged


@pytest.mark.parametrize(
    "code",
    [
        "assert x is None",
        "assert x == y",
        "for each in x:\n    assert each == 97",
        "try:\n    assert x == 97\nexcept AssertionError:\n    print('No')",
        "from tests import test_it\ntest_it(x)",
    ],
)
def test_any_other_test_is_known_to_judge_itself(code):
    parts = split(code, shows=False)
    assert parts.is_self_judged and not parts.conditions
