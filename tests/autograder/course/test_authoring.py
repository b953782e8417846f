import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from autograder.course.keys import answer_key
from autograder.course.model import builtin_root
from autograder.errors import StaffError
from tests.toy import cpsy, write_files

MASTER, SPAN = "toy/toy.py", "toy/checks/span.py"
BEGIN = "    ### BEGIN SOLUTION\n    lowest"


def error_of(toy):
    with pytest.raises(StaffError) as error:
        answer_key(toy.assignment)
    return str(error.value)


def examples(language):
    page = (Path(__file__).parents[3] / "docs" / "authoring.md").read_text()
    return re.findall(rf"```{language}\n(.*?)```", page, re.S)


def line_of(toy, text):
    source = (toy.root / "solutions" / MASTER).read_text()
    return source[: source.index(text)].count("\n") + 1


@pytest.mark.parametrize(
    "marker",
    [
        "### BEGIN SOLUTON",
        "### BEGN SOLUTION",
        "# BEGIN SOLUTION",
        "### begin solution",
        "###BEGIN_SOLUTION",
        "x = 1  ### BEGIN SOLUTION",
    ],
)
def test_a_misspelt_marker_is_an_error_with_its_file_and_line(toy, marker):
    line = line_of(toy, BEGIN)
    toy.edit(MASTER, BEGIN, f"    {marker}\n    lowest")
    assert f"toy.py:{line}: write exactly" in error_of(toy)


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        (MASTER, BEGIN, "    lowest", r"toy.py:\d+: this ### END SOLUTION has no ### BEGIN"),
        (
            MASTER,
            "- lowest\n    ### END SOLUTION",
            "- lowest",
            r"toy.py:\d+: this ### BEGIN SOLUTION has no ### END",
        ),
        (
            MASTER,
            "def span(",
            "def spam(",
            r"toy.py:\d+: this cell has a solution, but no file checks/spam.py",
        ),
        (MASTER, "print(scores.std(axis=0))", "x = 1  # SOLUTION NO PROMPT", r"toy.py:\d+: write exactly"),
        (
            MASTER,
            "print(scores.std(axis=0))",
            "x = max(  # SOLUTION\n1, 2)",
            r"toy.py:\d+: `# SOLUTION` blanks a",
        ),
        (
            MASTER,
            "print(scores.std(axis=0))",
            "x = 1  # SOLUTION",
            r"has a solution, but no file checks/x.py",
        ),
        (MASTER, "# ## Range", "# **SOLUTION:** one", r"toy.py:\d+: write exactly"),
        (MASTER, ' written="reading_range" points=1', "", r"toy.py:\d+: a written question starts with"),
        (
            MASTER,
            "lowest = values.min()",
            "lowest = values[99]",
            'the reference fails the case "four values". IndexError',
        ),
        (
            SPAN,
            "points=2,",
            "points=2, forbiden=[],",
            "span.py: forbiden: unknown key. Did you mean forbidden?",
        ),
        (SPAN, "rng.normal(0, 5, 40)", "rng.norml(0, 5, 40)", r"span.py:\d+: AttributeError"),
        (SPAN, "rng.normal(0, 5, 40)", "rng", "must be plain data"),
        (SPAN, '{"values.min()"', '{"values.mn()"', "edits 'values.mn\\(\\)', which `span` lacks"),
        (
            "course.toml",
            "seconds = 5",
            "secnds = 5",
            "course.toml: limits.secnds: unknown key. Did you mean seconds?",
        ),
        ("course.toml", "seed = 7", 'seed = "spring"', "course.toml: seed: Input should be a valid integer"),
        ("course.toml", "seed = 7", "seed = 7\ndue = 2026-10-18T23:59:00", "course.toml: due: .*timezone"),
        ("course.toml", "seed = 7", "seed = ", "course.toml is not valid TOML: .*line 2"),
    ],
)
def test_an_authors_slip_is_named(toy, file, old, new, message):
    toy.edit(file, old, new)
    assert re.search(message, error_of(toy))


def test_an_answer_with_no_markers_is_never_released(toy):
    toy.edit(MASTER, BEGIN, "    lowest")
    toy.edit(MASTER, "- lowest\n    ### END SOLUTION", "- lowest")
    run = cpsy("release", "toy", course=toy.root)
    assert run.returncode == 1 and "students would get the answer" in run.stderr
    assert "Traceback" not in run.stderr
    assert not toy.assignment.released.exists()


def test_the_seed_changes_the_hidden_cases_and_only_those(toy):
    before = answer_key(toy.assignment).checks["span"].cases
    toy.edit("course.toml", "seed = 7", "seed = 8")
    after = answer_key(toy.assignment).checks["span"].cases
    assert [old.expected == new.expected for old, new in zip(before, after)] == [True, False, False]


def test_an_assignment_overrides_single_limits(toy):
    (toy.assignment.folder / "assignment.toml").write_text("public_share = 0.1\n[limits]\nmemory_mb = 100\n")
    key = answer_key(toy.assignment)
    assert (key.limits.memory_mb, key.seconds["span"], key.checks["span"].public_points) == (100, 5, 0.2)


def test_the_commands_of_the_authoring_page_lead_to_a_graded_submission(tmp_path):
    commands = [shlex.split(line, comments=True) for line in examples("sh")[0].splitlines()]
    shown = ""
    for _, *arguments in commands:
        run = cpsy(*arguments, course=None, cwd=tmp_path)
        assert run.returncode == 0, run.stdout + run.stderr
        shown += run.stdout
    assert "3 of 3 exercises pass the audit" in shown and re.search(r"wavelength +4", shown)
    assert "(8 points autograded, 2 written)" in shown

    starter = tmp_path / "physics/assignments/hw2_waves/hw2_waves.ipynb"
    results = tmp_path / "physics/grades/students/hw2_waves/results.json"
    assert json.loads(results.read_text())["score"] == 0
    starter.write_text(
        starter.read_text().replace("raise NotImplementedError", "return (values**2).mean(1) ** 0.5")
    )
    cpsy(*commands[-1][1:], course=None, cwd=tmp_path)
    assert json.loads(results.read_text())["score"] == 8


def test_the_example_of_the_authoring_page_passes_the_audit(tmp_path):
    section, checks, *_ = examples("python")
    files = {
        "course.toml": "title = 'Units'\nseed = 1",
        "units/units.py": f"# %% [markdown]\n# # Units\n\n# %%\nimport numpy as np\n\n{section}",
        "units/checks/osi.py": checks,
    }
    write_files(tmp_path / "solutions", {name: text.encode() for name, text in files.items()})
    run = cpsy("audit", "--seeds", "1", course=tmp_path)
    assert "1 of 1 exercises pass" in run.stdout, run.stdout + run.stderr


def test_a_course_in_the_current_folder_is_not_passed_over_in_silence(toy):
    def notes(course, cwd):
        return cpsy("list", "no_such_assignment", course=course, cwd=cwd).stderr.count("`cpsy --course .`")

    assert notes(None, toy.root) == 1
    assert notes(".", toy.root) == notes(None, toy.root.parent) == notes(None, builtin_root()) == 0


@pytest.mark.notebook
def test_results_runs_an_unreleased_course_and_fails_on_a_false_claim(toy, tmp_path):
    (toy.assignment.folder / "findings.py").write_text(
        "from autograder.findings import Finding\n"
        "def findings(ns):\n"
        "    lowest, _ = ns['span'](ns['np'].array([2, 9]))\n"
        "    yield Finding('The lowest', 'exact', '3', str(lowest), lowest == 3)\n"
    )
    run = cpsy("results", "toy", "--out", tmp_path / "pages/results.md", course=toy.root)
    assert run.returncode == 1 and "These do not hold:\n  The lowest" in run.stdout, run.stderr
    assert "| The lowest | exact | 3 | 2 | **Fails**: equal |" in (tmp_path / "pages/results.md").read_text()


@pytest.mark.parametrize(
    "arguments",
    [
        ["exercise", "toy", "span"],
        ["assignment", "toy"],
        ["assignment", "../x"],
        ["exercise", "toy", "scores"],
    ],
)
def test_new_overwrites_nothing(toy, arguments):
    before = {path: path.read_bytes() for path in toy.root.rglob("*.py")}
    run = cpsy("new", *arguments, course=toy.root)
    assert run.returncode == 1 and run.stderr.startswith("Error: ")
    assert {path: path.read_bytes() for path in toy.root.rglob("*.py")} == before


def test_help_imports_no_scientific_library():
    command = [sys.executable, "-X", "importtime", "-m", "autograder.cli", "--help"]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = set(re.findall(r"\| +(\w+)", log))
    assert "typer" in imported
    assert not imported & {"numpy", "scipy", "torch", "pandas", "matplotlib", "sklearn"}
