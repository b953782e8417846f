"""Diagnoses and credit, from the submission to what the student reads."""

from tests.autograder.gradebook import sample
from tests.autograder.gradebook.sample import edit, feedback, folder_of, grades, notebook, results

SLIP = "def centre(table):\n    means = table.sum(axis=0) / len(table)\n    return table + means"
ANSWERS = {
    "known": sample.GRAND_MEAN,
    "slip": {"centre": SLIP},
    "overwrites": {"centre": "def centre(table):\n    table -= table.mean(axis=0)\n    return table"},
    "scaled": {"centre": "def centre(table):\n    return table / 0.137 - table.mean(axis=0) * (1000 / 137)"},
    "one_part": {
        "span": "def span(values):\n    return values.min(), np.cos(values).std() + np.sin(values).sum()"
    },
    "input": {"centre": "def centre(table):\n    return table"},
    "constant": {"centre": "def centre(table):\n    return np.zeros(table.shape)"},
}


def kinds(cpsy, student):
    tests = results(cpsy.out, student)["tests"]
    return {each["kind"] for test in tests for each in test.get("extra_data", {}).get("diagnoses", [])}


def test_credit_is_a_setting_and_diagnoses_are_not(cpsy, tmp_path):
    folder = folder_of(
        tmp_path / "class", {f"{name}.ipynb": notebook(**own) for name, own in ANSWERS.items()}
    )
    assignment = cpsy.own_course()

    def scores():
        return {name: float(grades(cpsy.out)[name][next(iter(own))]) for name, own in ANSWERS.items()}

    cpsy.grade(folder)
    assert scores() == dict.fromkeys(ANSWERS, 0)
    assert (
        kinds(cpsy, "known") == {"mistake"}
        and "line" in kinds(cpsy, "slip")
        and "pattern" in kinds(cpsy, "scaled")
    )
    assert "`lowest` is right" in str(results(cpsy.out, "one_part")) and not kinds(cpsy, "constant")
    shown = feedback(cpsy.out, "slip")
    assert "line 3" in shown and "table - means" not in shown

    (assignment / "assignment.toml").write_text("[credit]\n")
    assert "Graded 0 submissions" in cpsy.grade(folder)
    assert scores() == {
        "known": 2.5,
        "slip": 3,
        "overwrites": 3,
        "scaled": 2.5,
        "one_part": 1,
        "input": 0,
        "constant": 0,
    }
    assert "3 of 4 points: one small change makes it right" in feedback(cpsy.out, "slip")

    edit(
        assignment / "checks/centre.py",
        "exercise = Exercise(",
        "import functools\nMistake = functools.partial(Mistake, share=0.25)\nexercise = Exercise(",
    )
    assert "Graded 0 submissions" in cpsy.grade(folder) and scores()["known"] == 1


def test_code_that_cannot_load_is_flagged_whatever_it_earns(cpsy, tmp_path):
    right = "    return table - table.mean(axis=0)"
    answers = {
        "newer": f"from itertools import later\ndef centre(table):\n    later(table)\n{right}",
        "unnamed": f"def centre(table):\n    mine(table)\n{right}",
        "slip": SLIP,
    }
    (cpsy.own_course() / "assignment.toml").write_text("[credit]\n")
    cpsy.grade(
        folder_of(tmp_path / "class", {f"{name}.ipynb": notebook(own) for name, own in answers.items()})
    )
    rows = grades(cpsy.out)
    assert all(0 < float(row["centre"]) < 4 for row in rows.values())
    assert "itertools.later" in rows["newer"]["flags"] and "on Python 3." in rows["newer"]["flags"]
    assert "lacks `mine`" in rows["unnamed"]["flags"] and not rows["slip"]["flags"]
    assert not any("standardise" in row["flags"] for row in rows.values())  # right, once `centre` is
