"""What users stored with a released version opens whole today."""

import ast
import json
import shutil
import zipfile
from pathlib import Path

import nbclient
import nbformat
import pytest

from autograder.course import variants
from tests.autograder.gradebook.sample import feedback, grades, rows
from tests.references import course
from tests.toy import cpsy

RELEASED = Path(__file__).parent / "7270922"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("CPSY_CACHE", str(tmp_path / "cache"))
    folder = shutil.copytree(RELEASED / "class", tmp_path / "ta")
    shutil.copytree(RELEASED / "course", folder / "course")
    shutil.unpack_archive(folder / "formgrader.zip", folder / "grades")
    run = folder / "grades/gradebook/run.json"
    run.write_text(run.read_text().replace("file:///tmp/ta", folder.as_uri()))
    return folder


def run(folder, *arguments, course="course"):
    done = cpsy(*arguments, course=course, cwd=folder)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def assert_whole(folder):
    for name in ("grades.csv", "canvas.csv"):
        expected, found = rows(folder / "expected" / name), rows(folder / "grades" / name)
        assert list(found[0])[: len(expected[0])] == list(expected[0])  # new columns come last
        for old, new in zip(expected, found, strict=True):
            assert bool(old.pop("flags", "")) == bool(new.get("flags"))
            assert old.items() <= new.items()
    for student, comment in {
        "roeada_101": "Say which value moves.",
        "doeben_102": "One axis short of right.",
        "teamone_103": "Typed in Formgrader.",
        "teamone_104": "Missed the meeting.",
        "ghoe": "Too brief.",
    }.items():
        assert comment in feedback(folder / "grades", student)
    assert "An outlier decides it." in feedback(folder / "grades", "roeada_101")


def test_the_gradebook_opens_with_its_marks_dates_and_group(folder):
    run(folder, "report", "grades")
    assert_whole(folder)
    run(folder, "mark", "grades", "ghoe", "question_2", 1)
    assert grades(folder / "grades")["ghoe"]["total"] == "12"


def test_the_old_files_stay_until_the_migration_succeeds_and_can_be_put_back(folder):
    book, kept = folder / "grades/gradebook", folder / "grades/gradebook/format-1"

    def files(root):
        return {path.relative_to(root): path.read_bytes() for path in root.rglob("*.json")}

    before = files(book)
    (book / "marks.json").write_text('{"marks": {"ghoe": 3}}')
    damaged = files(book)
    done = cpsy("report", "grades", course="course", cwd=folder)
    assert done.returncode == 1 and "is damaged" in done.stderr
    assert files(book) == damaged and not (book / "gradebook.db").exists()

    (book / "marks.json").write_bytes(before[Path("marks.json")])
    run(folder, "mark", "grades", "ghoe", "question_2", 1)
    assert files(kept) == before and json.loads((book / "run.json").read_bytes()) == {"format": 2}

    (book / "gradebook.db").unlink()
    for path in kept.iterdir():
        path.replace(book / path.name)
    run(folder, "report", "grades")
    assert_whole(folder)


def test_a_regrade_with_the_released_course_moves_nothing(folder):
    assert "moved" not in run(folder, "grade", "toy", "download.zip", "--out", "grades", "--fresh")
    assert_whole(folder)


def test_the_course_bundles_with_a_probe_from_a_released_path(folder):
    said = run(folder, "bundle", "--verify", "--out", "dist")
    assert "the reference 2 of 2 points" in said and "the reference 10 of 10 points" in said


def test_a_begun_starter_is_graded(folder):
    run(folder, "grade", "toy", RELEASED / "begun.ipynb", "--out", "begun")
    assert grades(folder / "begun")["begun"]["total"] == "8"
    assert "It is one." in feedback(folder / "begun", "begun")


def test_a_begun_starter_runs_on_the_public_checks_of_a_released_wheel(tmp_path):
    with zipfile.ZipFile(tmp_path / "cpsy_student-0.1.0-py3-none-any.whl", "w") as wheel:
        checks = RELEASED / "course/assignments/toy/public_checks.json"
        wheel.write(checks, "cpsy_core/_assignments/toy/public_checks.json")
    saved = shutil.copy(RELEASED / "begun.ipynb", tmp_path)
    notebook = nbclient.execute(nbformat.read(saved, 4), cwd=str(tmp_path))
    closing = notebook.cells[-1].outputs[-1].data["text/plain"]
    for phrase in ("`standardise`: passes 1 of 1", "`span`: not started", "blank: 2"):
        assert phrase in closing


@pytest.mark.audit
@pytest.mark.parametrize(
    "name", [Path(n).stem for n in zipfile.ZipFile(RELEASED / "starters.zip").namelist()]
)
def test_a_solved_starter_of_this_course_keeps_its_points_and_its_written_answers(name, tmp_path):
    assignment, labels = course().assignment(name), []
    notebook = json.loads(zipfile.ZipFile(RELEASED / "starters.zip").read(f"{name}.ipynb"))
    for cell in notebook["cells"]:
        role = cell["metadata"].pop("nbgrader", {})  # Colab may drop it
        if role.get("solution") and cell["cell_type"] == "code":
            cell["source"] = ast.unparse(ast.parse(variants.reference_source(assignment, role["grade_id"])))
        elif role.get("solution"):
            labels.append(role["grade_id"].removeprefix("written-"))
            cell["source"] = f"{cell['source'][0]}My answer to {labels[-1]}."
    (tmp_path / "ada.ipynb").write_text(json.dumps(notebook))
    run(tmp_path, "grade", name, "ada.ipynb", "--out", "grades", course=None)
    assert grades(tmp_path / "grades")["ada"]["total"] == "80"
    questions = {each.name: each.number for each in assignment.master.questions.values()}
    sections = feedback(tmp_path / "grades", "ada").split("<h2>Question ")
    for label in labels:
        assert any(s.startswith(f"{questions[label]} ") and f"My answer to {label}." in s for s in sections)
