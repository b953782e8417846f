"""The exports, through the real `otter run` and `nbgrader autograde`, against `cpsy grade`."""

import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import nbformat
import pytest
from nbgrader.api import Gradebook

from autograder.course.model import Course
from autograder.exports.for_nbgrader import write_nbgrader_course
from autograder.exports.for_otter import write_otter_zip
from autograder.gradebook.book import Book
from autograder.release.starter import solved, starter, to_bytes
from tests.autograder.course.test_kinds import EXAMPLE
from tests.toy import TOY, cpsy, notebook, saved, write_files

pytestmark = pytest.mark.notebook

EXERCISES = ("centre", "standardise", "span")
ANSWERS = {
    "reference": {},
    "starter": {"blank": True},
    "mistakes": {
        "centre": "def centre(table):\n    return table - table.mean()",
        # It fails one hidden case, with a warning, which nbgrader would take for an error.
        "standardise": "def standardise(table):\n    return (table - table.mean(0)) / table.std(0)",
        "span": "def span(values):\n    return values[0], values.max() - values[0]",
    },
}
SCORES = {"reference": (4, 4, 2), "starter": (0, 0, 0), "mistakes": (0, 2.5, 0)}


def run(tool, *arguments, cwd):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"  # nbgrader calls `alembic`
    command, environment = list(map(str, [tool, *arguments])), os.environ | {"PATH": path}
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.fixture(scope="module")
def out(tmp_path_factory, _own_key_cache):
    folder = tmp_path_factory.mktemp("exports")
    done = cpsy("bundle", "toy", "--otter", "--nbgrader", "--out", folder)
    assert done.returncode == 0, done.stderr
    write_files(folder / "class", {f"{who}.ipynb": saved(**answers) for who, answers in ANSWERS.items()})
    return folder


@pytest.fixture(scope="module")
def ours(out):
    assert cpsy("grade", "toy", out / "class", "--out", out / "graded").returncode == 0
    results = {who: Book(out / "graded").graded(who).result for who in ANSWERS}
    return {who: tuple(exercise.score for exercise in result.exercises) for who, result in results.items()}


@pytest.fixture(scope="module")
def course(out):
    """After `generate_assignment`."""
    run("nbgrader", "generate_assignment", "toy", cwd=out / "nbgrader")
    return out / "nbgrader"


@pytest.mark.parametrize("who", ANSWERS)
def test_otter_run_gives_our_scores(out, ours, who, tmp_path):
    run("otter", "run", "-a", out / "toy-otter.zip", out / "class" / f"{who}.ipynb", cwd=tmp_path)
    tests = {test["name"]: test for test in json.loads((tmp_path / "results.json").read_bytes())["tests"]}
    assert tuple(tests[name]["score"] for name in EXERCISES) == ours[who] == SCORES[who]
    assert tuple(tests[name]["max_score"] for name in EXERCISES) == SCORES["reference"]
    assert {tests[name]["visibility"] for name in EXERCISES} == {"after_published"}
    if who == "mistakes":
        seen_at_once = tests["Public Tests"]["output"]
        assert "Each column has a mean of its own." in seen_at_once
        assert "never varies" in tests["standardise"]["output"]
        assert "never varies" not in seen_at_once and "a constant column" not in seen_at_once


def test_nbgrader_autograde_gives_our_scores_from_either_starter(out, ours, course):
    notebooks = {who: (out / "class" / f"{who}.ipynb").read_bytes() for who in ANSWERS}
    released = json.loads((course / "release/toy/toy.ipynb").read_bytes())
    # The reference is begun from nbgrader's release, and the others from the ordinary starter.
    solutions = {cell["id"]: cell["source"] for cell in notebook()["cells"]}
    for cell in released["cells"]:
        cell["source"] = solutions.get(cell["id"], cell["source"])
    notebooks["reference"] = saved(released)
    write_files(course / "submitted", {f"{who}/toy/toy.ipynb": data for who, data in notebooks.items()})

    run("nbgrader", "autograde", "toy", cwd=course)

    with Gradebook(f"sqlite:///{course / 'gradebook.db'}") as book:
        scores = {
            who: tuple(book.find_grade(f"test-{name}", "toy", "toy", who).score for name in EXERCISES)
            for who in notebooks
        }
        to_mark = {who: book.find_submission("toy", who).needs_manual_grade for who in notebooks}
    assert scores == ours == SCORES
    assert to_mark["reference"] and not to_mark["starter"]
    assert "Each column has a mean of its own." in (course / "autograded/mistakes/toy/toy.ipynb").read_text()


def test_nbgrader_grades_values_in_a_notebook_begun_from_the_ordinary_starter(tmp_path):
    assignment = Course(EXAMPLE).assignment("reaction_times")
    name = assignment.name
    write_nbgrader_course(assignment, tmp_path)
    run("nbgrader", "generate_assignment", name, cwd=tmp_path)
    write_files(tmp_path, {f"submitted/right/{name}/{name}.ipynb": to_bytes(solved(assignment))})

    run("nbgrader", "autograde", name, cwd=tmp_path)

    with Gradebook(f"sqlite:///{tmp_path / 'gradebook.db'}") as book:
        scores = {
            each: book.find_grade(f"test-{each}", name, name, "right").score for each in assignment.exercises
        }
    assert scores == {each: assignment.points(each) for each in assignment.exercises}


def test_nbgrader_releases_the_starter_and_nothing_secret(course, toy_key):
    folder = course / "release/toy"
    cells = nbformat.read(folder / "toy.ipynb", 4).cells
    added = [
        cell for cell in cells if cell.metadata.get("nbgrader", {}).get("grade_id", "").startswith("test-")
    ]
    assert [cell.source for cell in cells if cell not in added] == [
        cell.source for cell in starter(Course(TOY).assignment("toy")).cells
    ]
    assert [cell.source.count("\n") for cell in added] == [0, 0, 0]

    contents = b"".join(path.read_bytes() for path in folder.rglob("*"))
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
        contents += b"".join(map(wheel.read, wheel.namelist()))
    kept = b"".join(path.read_bytes() for path in (course / "cpsy_cases/toy").iterdir())
    for check in toy_key.checks.values():
        for case in check.tier(hidden=True):
            title = json.dumps(case.title).encode()
            assert title in kept and title not in contents
    assert b"column_means" not in contents and b"One outlier decides it" not in contents


def test_bundling_again_keeps_the_courses_configuration_and_gives_the_same_zip(out, tmp_path):
    toy = Course(TOY).assignment("toy")
    write_nbgrader_course(toy, write_files(tmp_path, {"nbgrader_config.py": b"# ours"}))
    assert (tmp_path / "nbgrader_config.py").read_text() == "# ours"
    assert write_otter_zip(toy, tmp_path).read_bytes() == (out / "toy-otter.zip").read_bytes()
