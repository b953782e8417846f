"""The benchmark's command stays alive, and measures what it says. No time is asserted from above."""

import ast
import json
import re
import subprocess
import sys
from dataclasses import replace

import pytest

from autograder.course.keys import answer_key, sandbox_for
from autograder.course.model import Course
from autograder.grade.grader import Grader
from autograder.grade.record import ExerciseResult, Result
from autograder.grade.work import Work
from benchmarks.bench import CHECKOUT, Bench
from benchmarks.generated_class import Generator
from benchmarks.grading import PARTS
from benchmarks.parts import compare_scores, percentile
from cpsy_check.judging.scoring import Credit, Evidence, Rules
from cpsy_check.reading.cells import cells_of
from tests.toy import TOY, saved, span_that, write_files


@pytest.fixture(scope="module")
def generator():
    return Generator(Course(TOY).assignment("toy"))


def code_of(document):
    return "\n".join("".join(cell["source"]) for cell in document["cells"] if cell["cell_type"] == "code")


def test_every_submission_has_other_code_and_the_class_is_mixed(generator):
    codes = [code_of(generator.submission(number)) for number in range(60)]
    assert len({ast.dump(ast.parse(code)) for code in codes}) == 60
    assert codes[7] == code_of(generator.submission(7))
    for sign in ("values.max() - lowest", "by_sorting", "values[0]", "raise NotImplementedError"):
        assert 0 < sum(sign in code for code in codes) < 60


def test_the_all_wrong_submission_has_slips_that_no_hint_foresees(generator):
    assignment = Course(TOY).assignment("toy")
    with sandbox_for(assignment) as sandbox:
        result = Grader(answer_key(assignment), sandbox).grade(
            Work(cells_of(generator.all_wrong(), "a.ipynb"))
        )
    assert all(0 <= each.score < each.public_points + each.hidden_points for each in result.exercises)
    assert not any(each.hints or each.problem for each in result.exercises)


def test_a_percentile_is_one_of_the_values():
    assert [percentile(range(count, 0, -1), 95) for count in (1, 20, 21, 100)] == [1, 19, 20, 95]


def test_the_peers_get_the_same_answers_and_no_experiment(generator):
    whole = generator.submission(0)
    lean = generator.without_experiments(whole)
    namespace = {}
    exec(code_of(lean), namespace)
    assert {"centre", "standardise", "span", "np"} <= set(namespace)
    assert not {"measurements", "scores", "grader"} & set(namespace)
    answers = [cell for cell in whole["cells"] if cell["metadata"].get("nbgrader", {}).get("solution")]
    assert len(answers) == 5 and all(cell in lean["cells"] for cell in answers)


def test_only_follow_through_excuses_a_lower_score():
    plain = ExerciseResult("f", 1, 3, score=4)
    ours = {"a": Result("toy", [plain, replace(plain, name="g", put_right=["f"])])}
    assert compare_scores(ours, {"a": {"f": 4, "g": 0}}) == (1, 1, [])
    for theirs in ({"f": 3, "g": 4}, {"f": 4, "g": 5}, {"g": 4}):
        equal, lower, others = compare_scores(ours, {"a": theirs})
        assert (equal, lower, len(others)) == (1, 0, 1)


def test_credit_is_left_out_of_the_comparison():
    rules, evidence = Rules(1, 3, Credit()), Evidence(passed=(0, 1 / 3), edits=1)
    slip = ExerciseResult("f", 1, 3, evidence=evidence).scored(rules)
    assert slip.score == 3
    ours = {"a": Result("toy", [slip])}
    assert compare_scores(ours, {"a": {"f": 1}}) == (1, 0, [])
    assert compare_scores(ours, {"a": {"f": 3}}) == (0, 0, ["a, f: 3, where the cases give 1.0"])


def test_the_cpu_time_of_workers_is_counted(tmp_path):
    """The judge and the fork server alone would need less than this answer burns."""
    burn = span_that("import time", "while time.process_time() < 2: pass")  # once in each of two workers
    bench = Bench(TOY, "toy", tmp_path / "bench")
    write_files(bench.folder, {"class-1/a.ipynb": saved(span=burn)})
    run = bench.grade(1, 1)
    assert run.scores == {"a": {"centre": 4, "standardise": 4, "span": 2}}
    assert run.usage.cpu >= 4


@pytest.mark.notebook
def test_the_command_measures_every_target_at_a_tiny_size(tmp_path):
    command = [sys.executable, "-m", "benchmarks.grading", "--course", TOY, "--assignments", "toy"]
    command += ["--size", 6, "--sample", 1, "--jobs", 1, "--large", 12, "--regrade", 6, "--spawned", 3]
    command += ["--parts", *PARTS]
    command += ["--repeats", 1, "--keep", tmp_path / "kept"]
    done = subprocess.run(list(map(str, command)), cwd=CHECKOUT, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    targets = re.findall(r"^\| (.*?) \|.*\| (?:yes|\*\*no\*\*) \|$", done.stdout, re.M)
    assert len(targets) == 16
    counts = re.findall(r"(\w+): (\d+) equal, (\d+) without follow-through, 0 differ", done.stdout)
    compared = {grader: int(equal) + int(lower) for grader, equal, lower in counts}
    assert compared == {"Otter": 3, "nbgrader": 3, "Floor": 18}
    assert "not real students" in done.stdout and "Confinement: " in done.stdout
    assert json.loads((tmp_path / "kept/toy/Otter.json").read_bytes())["cpu"] > 0
