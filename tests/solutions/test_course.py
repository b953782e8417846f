"""The built-in course as a whole: its audit, its released files, its notebooks and its bundles."""

import functools
import json
import shutil
import zipfile
from pathlib import Path

import nbclient
import nbformat
import pytest

from autograder.audit.run import audit
from autograder.course import variants
from autograder.course.handout import starter_text
from autograder.findings.solved_run import run_solved
from autograder.gradescope import rehearsal
from autograder.release.starter import cell_of, solved, to_bytes
from autograder.release.student import stale
from autograder.workflows.bundle import verify, write_bundles
from cpsy_check.reading.cells import read_notebook
from cpsy_check.reading.written import find_answers
from tests.references import course

ASSIGNMENTS = course().assignments
RELEASED_STARTERS = zipfile.ZipFile(Path(__file__).parents[1] / "released/7270922/starters.zip")


def on_one_worker(name, *values):
    return pytest.param(name, *values, marks=pytest.mark.xdist_group(name))


@functools.cache
def audited(name):
    return audit(ASSIGNMENTS[name], ASSIGNMENTS[name].exercises)


@pytest.mark.audit
@pytest.mark.parametrize(
    ("name", "exercise"),
    [on_one_worker(name, exercise) for name, each in ASSIGNMENTS.items() for exercise in each.exercises],
)
def test_exercise_passes_the_audit(name, exercise):
    assert audited(name)[exercise] == []


@pytest.mark.audit
@pytest.mark.parametrize("name", list(map(on_one_worker, ASSIGNMENTS)))
def test_released_files_are_up_to_date(name):
    assert stale(ASSIGNMENTS[name]) == []


@pytest.mark.parametrize("name", ASSIGNMENTS)
def test_there_are_80_checked_points_and_20_written_beside_any_extra_credit(name):
    assignment = ASSIGNMENTS[name]
    counted = set(assignment.exercises) - set(assignment.settings.extra_credit)
    assert sum(map(assignment.points, counted)) == 80
    assert sum(each.points for each in assignment.master.questions.values() if not each.is_extra) == 20


@pytest.mark.parametrize("starter", RELEASED_STARTERS.namelist())
def test_no_text_of_a_released_starter_is_taken_for_an_answer(starter):
    """It would be if a question, or the cell after its answer, were reworded beyond recognition."""
    cells = read_notebook(RELEASED_STARTERS.read(starter), starter)
    answers = find_answers(cells, starter_text(ASSIGNMENTS[Path(starter).stem]))
    assert set(answers.values()) == {""}


@pytest.mark.audit
@pytest.mark.parametrize("name", list(map(on_one_worker, ASSIGNMENTS)))
def test_the_bundle_grades_the_reference_the_starter_and_mistakes(name, tmp_path):
    assignment = ASSIGNMENTS[name]
    bundle, _ = write_bundles(assignment, tmp_path)
    assert len(list(verify(assignment, bundle))) == 2

    notebook = solved(assignment)
    mistakes = {e: each for e in assignment.exercises for each in assignment.checks(e).exercise.mistakes[:1]}
    for exercise, mistake in mistakes.items():
        cell_of(assignment, notebook, exercise).source = variants.mistake_source(
            assignment, exercise, mistake
        )
    rehearsal.unpack(bundle, tmp_path)
    rehearsal.submit(tmp_path, {"mistakes.ipynb": to_bytes(notebook)})
    results = rehearsal.run(tmp_path)
    for exercise, mistake in mistakes.items():
        tests = [test for test in results["tests"] if exercise in test["tags"]]
        assert sum(test["score"] for test in tests) < assignment.points(exercise)
        assert mistake.hint in tests[-1]["output"], json.dumps(tests, indent=1)


@pytest.mark.notebook
@pytest.mark.real_data
@pytest.mark.parametrize("name", ASSIGNMENTS)
def test_the_solved_notebook_runs_and_its_findings_hold(name):
    run = run_solved(ASSIGNMENTS[name])
    assert [finding for finding in run.findings if finding.holds is False] == []
    assert any(finding.holds for finding in run.findings)
    outputs = [output for cell in run.notebook.cells for output in cell.get("outputs", [])]
    assert sum("image/png" in output.get("data", {}) for output in outputs) >= 5
    assert "ready to submit" in outputs[-1].data["text/plain"]


@pytest.mark.notebook
@pytest.mark.parametrize("name", ASSIGNMENTS)
def test_run_all_on_the_starter_reaches_the_end_with_no_data(name, tmp_path, empty_cache, monkeypatch):
    monkeypatch.setenv("CPSY_SIMULATED", "1")
    saved = shutil.copy(ASSIGNMENTS[name].released / f"{name}.ipynb", tmp_path)
    notebook = nbclient.execute(nbformat.read(saved, 4), cwd=str(tmp_path))  # raises at the first error
    assert "look at these before" in notebook.cells[-1].outputs[-1].data["text/plain"]
