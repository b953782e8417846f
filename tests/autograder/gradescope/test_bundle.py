import json
import os
import subprocess
import sys
import zipfile

import pytest

from autograder.gradescope import rehearsal
from autograder.workflows.bundle import write_bundles
from tests.toy import ToyCopy, cpsy, saved, span_that

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Gradescope's scripts need Bash.")


@pytest.fixture(scope="module")
def bundle(tmp_path_factory):
    toy = ToyCopy(tmp_path_factory.mktemp("course"))
    toy.edit("course.toml", "[limits]", "due = 2026-10-18T23:59:00-04:00\n[late]\nper_day = 0.1\n[limits]")
    return write_bundles(toy.assignment, toy.root)[0]


@pytest.fixture
def root(bundle, tmp_path):
    rehearsal.unpack(bundle, tmp_path)
    return tmp_path


def graded(root, notebook, submitted="2026-10-01T12:00:00.000000-07:00"):
    rehearsal.submit(root, {"toy.ipynb": notebook}, {"created_at": submitted})
    return rehearsal.run(root)


def test_the_command_writes_both_zips_reproducibly_and_verifies_them(toy, tmp_path):
    run = cpsy("bundle", "toy", "--out", tmp_path / "a", "--verify", course=toy.root)
    assert "the reference 10 of 10" in run.stdout and "the starter 0 of 10" in run.stdout
    cpsy("bundle", "toy", "--out", tmp_path / "b", course=toy.root)
    for name in ("toy-gradescope.zip", "toy-student.zip"):
        assert (tmp_path / "a" / name).read_bytes() == (tmp_path / "b" / name).read_bytes()
    with zipfile.ZipFile(tmp_path / "a" / "toy-gradescope.zip") as archive:
        assert all(
            archive.getinfo(name).external_attr >> 16 & 0o100 for name in ("setup.sh", "run_autograder")
        )


def test_public_tests_show_at_once_and_hidden_ones_on_publication(root):
    results = graded(root, saved(centre="def centre(t):\n    return t - t.mean()"))
    public, hidden = (test for test in results["tests"] if test["tags"] == ["centre"])
    assert (public["visibility"], public["score"], public["max_score"]) == ("visible", 0, 1)
    assert (hidden["visibility"], hidden["score"], hidden["max_score"]) == ("after_published", 0, 3)
    assert "Each column has a mean of its own" in public["output"]
    assert results["score"] == 6 and results["output_format"] == results["test_output_format"] == "text"
    assert any("It is one." in test["output"] for test in results["tests"] if test["tags"] == ["written"])


def test_lateness_comes_from_the_time_of_submission(root):
    assert graded(root, saved(), "2026-10-19T21:30:00.000000-07:00")["score"] == 8  # a day and 31 minutes


def test_results_are_strict_json_within_the_limits_whatever_is_printed_or_returned(root):
    graded(root, saved(span=span_that("print('\\0\\ud800' * 10**6)", "return float('nan'), float('inf')")))
    text = (root / "results" / "results.json").read_text()
    results = json.loads(text, parse_constant=pytest.fail)
    assert results["score"] == 8 and "\\u0000" not in text and "\\ud800" not in text
    assert max(len(test["output"]) for test in results["tests"]) < 100_000


def test_an_unreadable_file_gets_a_result(root):
    results = graded(root, b"")
    assert results["score"] == 0 and "is empty" in results["output"] and results["extra_data"]["needs_staff"]


def test_a_broken_bundle_still_leaves_results_that_blame_the_grader(root):
    (root / "source" / "private" / "key.json").write_text("damaged")
    assert "this is not your grade" in graded(root, saved())["output"]


def test_it_stops_itself_before_gradescope_would(root):
    path = root / "source" / "private" / "settings.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"seconds": 0.001}))
    results = graded(root, saved())
    assert results["extra_data"]["needs_staff"] and "not your grade" in results["output"]


def test_the_judge_loads_none_of_the_staffs_libraries(root):
    rehearsal.submit(root, {"toy.ipynb": saved()})
    environment = os.environ | {"CPSY_PYTHON": sys.executable, "PYTHONPROFILEIMPORTTIME": "1"}
    run = subprocess.run(
        [root / "run_autograder"], env=environment, capture_output=True, text=True, check=True
    )
    imported = {line.split("|")[-1].strip() for line in run.stderr.splitlines()}
    assert "numpy" in imported and not imported & {
        "torch",
        "otter",
        "nbgrader",
        "pydantic",
        "rich",
        "nbformat",
    }
