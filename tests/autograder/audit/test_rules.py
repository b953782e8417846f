"""Each rule of the audit fails on an exercise that deserves it."""

import json
import re

import pytest

from autograder.audit.run import audit, mutate
from autograder.course.keys import answer_key
from autograder.grade.examination import Examination
from autograder.release.student import release
from tests.toy import cpsy

SPAN, MASTER = "toy/checks/span.py", "toy/toy.py"
FRAGMENT = "m = data.sum(axis=0, keepdims=True) / data.shape[0]\nreturn data - m"


def problems(toy, name="span", seeds=1):
    return "\n".join(audit(toy.assignment, [name], seeds)[name])


def test_the_toy_course_passes(toy):
    run = cpsy("audit", course=toy.root)
    assert run.returncode == 0 and "4 of 4 exercises pass the audit, over 5 seeds" in run.stdout


def test_the_command_fails_with_its_reason(toy):
    toy.edit(SPAN, "alternatives=[by_sorting]", "alternatives=[]")
    run = cpsy("audit", "--exercise", "span", "--seeds", 1, course=toy.root)
    assert run.returncode == 1 and "FAIL  span" in run.stdout and "alternatives: There is none" in run.stdout


@pytest.mark.parametrize(
    ("file", "old", "new", "complaint"),
    [
        (SPAN, "points=2,", "points=2, rtol=1e-12, atol=0,", "reference: Rounded to float32"),
        (
            MASTER,
            "lowest = values.min()",
            "import time; lowest = values.min() + time.time() % 1",
            "reference: It gets",
        ),
        (SPAN, "sorted(values)", "sorted(abs(values))", "alternatives: Alternative 1 gets 0.75 of 2"),
        (
            SPAN,
            '{" - lowest": ""}',
            '{" - lowest": " - lowest + 0"}',
            'mistakes: "largest for width" gets full marks',
        ),
        (
            SPAN,
            '{"values.min()": "values[0]"}',
            '{" - lowest": " - 0"}',
            'mistakes: "first for lowest" gets the hints of',
        ),
        (SPAN, 'Mistake("first for lowest"', '# Mistake("first for lowest"', "mistakes: It has 2"),
        (SPAN, "The values are in no order.", "Start from `values.min()`.", "gives away the line"),
        (SPAN, "points=2,", "points=2, atol=100,", "cheap answers: An answer of zeros gets"),
        (SPAN, "hidden=hidden", "hidden=public", "cheap answers: A table of the public cases gets 2 of 2"),
        (SPAN, "hidden=hidden", "hidden=public", "leaks: a public case holds the input"),
    ],
)
def test_a_bad_exercise_is_caught(toy, file, old, new, complaint):
    toy.edit(file, old, new)
    assert complaint in problems(toy)


def test_cases_that_are_centred_already_let_the_unchanged_input_pass(toy):
    toy.edit("toy/checks/centre.py", "rng.normal(3, 2, (9, 4))", "np.array([[1.0], [-1.0]]) * rng.random(3)")
    toy.edit("toy/checks/centre.py", "rng.normal(3, 2, (5, 5))", "np.array([[2.0], [-2.0]]) * rng.random(2)")
    assert "cheap answers: The input unchanged gets 3 of 4" in problems(toy, "centre")


def test_a_case_that_is_unfair_under_another_seed_is_found(toy):
    first = answer_key(toy.assignment).checks["span"].cases[1].args[0][0]
    toy.edit(
        SPAN, "    first, *_", f"    assert len(values) != 40 or values[0] == {float(first)!r}\n    first, *_"
    )
    assert problems(toy, seeds=1) == ""
    assert "(seed 8)" in problems(toy, seeds=2)


def test_a_whole_solution_by_someone_else_counts_as_an_alternative(toy):
    (toy.assignment.folder / "alternatives").mkdir()
    (toy.assignment.folder / "alternatives" / "theirs.py").write_text("def span(v):\n    return 0, 0\n")
    assert "alternatives/theirs.py gets 0 of 2" in problems(toy)


def test_a_fragment_under_other_names_is_a_leak_until_it_is_declared(toy):
    toy.edit(
        "other/other.py",
        "# Return the cube",
        "".join(f"# {line}\n" for line in FRAGMENT.split("\n")) + "# Return",
    )
    release(toy.assignment.course.assignment("other"))
    assert "leaks: other/other.ipynb holds a fragment" in problems(toy, "centre")
    declared = '[[reuse]]\nexercise = "centre"\nplace = "{}"\nreason = "Needed there."\n'
    places = ("other.ipynb", "other/public_checks.json")
    (toy.root / "solutions/other/assignment.toml").write_text("".join(map(declared.format, places)))
    assert problems(toy, "centre") == ""


def test_a_fragment_in_a_public_measure_is_found_inside_the_wheel(toy):
    measure = "def measure(data, case):\n" + "".join(f"    {line}\n" for line in FRAGMENT.split("\n"))
    toy.edit(
        "toy/checks/standardise.py",
        "exercise = Exercise(",
        f"{measure}\nexercise = Exercise(measure=measure,",
    )
    assert "leaks: cpsy_core/_assignments/toy/public_checks.json holds a fragment" in problems(toy, "centre")


@pytest.mark.parametrize("form", ["printed", "saved"])
def test_a_hidden_input_in_a_released_file_is_a_leak(toy, form):
    release(toy.assignment)
    values = answer_key(toy.assignment).checks["span"].cases[1].args[0]
    stored = json.dumps({"cells": [{"outputs": [{"text": [repr(values)]}]}]}).encode()
    (toy.assignment.released / "extra").write_bytes(stored if form == "printed" else values.tobytes())
    assert 'leaks: toy/extra holds the input of the hidden case "many values"' in problems(toy)


def test_mutation_lists_what_weak_cases_miss_and_honours_marks(toy):
    ((_, strong),) = mutate(toy.assignment, ["span"])
    assert strong.caught == strong.total > 10

    toy.edit(SPAN, "[3.0, -1.0, 7.0, 2.0]", "[3.0, 0.0, 7.0]")
    toy.edit(SPAN, 'yield Case("many values", rng.normal(0, 5, 40))', "")
    toy.edit(SPAN, "rng.uniform(2, 9, 12)", "np.r_[0, rng.random(3)]")
    shown = cpsy("audit", "--mutate", "--exercise", "span", course=toy.root).stdout
    assert re.search(
        r"-    return lowest, values.max\(\) - lowest\n +\+    return lowest, values.max\(\) \+ lowest", shown
    )

    toy.edit(SPAN, "points=2,", 'points=2, equivalent={"Why.": ["return lowest, values.max() + lowest"]},')
    ((_, marked),) = mutate(toy.assignment, ["span"])
    assert (len(marked.survivors), len(marked.equivalent)) == (0, 1) and "100.0% (raw 9" in str(marked)


def test_mutation_lists_what_only_hidden_cases_catch_and_hints_that_stray(toy):
    toy.edit(SPAN, "[3.0, -1.0, 7.0, 2.0]", "[3.0, 0.0, 7.0]")
    measure = 'def measure(output, case):\n    require(output[1] > 0, "The width is not positive.")\n'
    measure += "    return output\n"
    toy.edit(
        SPAN,
        "exercise = Exercise(",
        f"from autograder.checks import require\n{measure}\nexercise = Exercise(measure=measure,",
    )
    toy.edit(
        "toy/toy.py",
        "    return lowest, values.max() - lowest",
        "    sign = +1\n    return lowest, sign * (values.max() - lowest)",
    )
    shown = cpsy("audit", "--mutate", "--exercise", "span", course=toy.root).stdout
    assert "Only hidden cases catch: return lowest, sign * (values.max() + lowest)" in shown
    assert 'Gets the hint of "negative width": sign = + 0' in shown


def test_a_cheap_answer_that_farms_credit_is_found(toy, monkeypatch):
    toy.edit("course.toml", "[limits]", "[credit]\n[limits]")
    toy.edit(
        "toy/checks/centre.py",
        "    mistakes=[",
        '    mistakes=[Mistake("not centred", "Take something off.", {" - column_means": ""}),',
    )
    assert problems(toy, "centre") == ""
    monkeypatch.setattr(Examination, "_is_an_attempt", lambda *_: True)
    assert "The first input farms credit" in problems(toy, "centre")
