"""Given, optional and extra answers, other points, and assignments made of others' sections."""

import csv
import json
import zipfile

import pytest

from autograder.course.model import Course
from autograder.gradebook.records import Marks
from autograder.gradebook.rubric import rubric
from autograder.release.starter import starter
from tests.toy import saved

WRONG = "def span(values):\n    return 0.0, 0.0"


def text_of(cpsy, name="toy"):
    return "\n".join(cell.source for cell in starter(Course(cpsy.course).assignment(name)).cells)


def graded(cpsy, tmp_path, **answers):
    (tmp_path / "ada.ipynb").write_bytes(saved(**answers))
    said = cpsy.grade(tmp_path / "ada.ipynb")
    [row] = csv.DictReader((cpsy.out / "grades.csv").read_text("utf-8-sig").splitlines())
    return row, json.loads((cpsy.out / "students/ada/results.json").read_text()), said


def test_a_given_answer_is_in_the_starter_and_out_of_the_grade(cpsy, tmp_path):
    cpsy.own_course('given = ["centre", "reading_spread"]')
    text = text_of(cpsy)
    assert "return table - column_means" in text and 'check("centre")' not in text
    assert "It is one." in text and "says one" not in text and "| **Total** | 7 |" in text
    row, results, _ = graded(cpsy, tmp_path)
    assert "centre" not in row and results["score"] == 6
    cpsy("bundle", "toy", "--out", tmp_path / "dist")


def test_an_optional_answer_gets_feedback_and_no_points(cpsy, tmp_path):
    cpsy.own_course('optional = ["span", "reading_spread", "reading_range"]')
    row, results, said = graded(cpsy, tmp_path, span=WRONG)
    tests = [test for test in results["tests"] if "span" in test.get("tags", [])]
    assert float(row["total"]) == 8 and "cpsy review" not in said
    assert {test["max_score"] for test in tests} == {0} and "but should be" in tests[0]["output"]


def test_extra_credit_adds_to_the_score_and_not_to_the_maximum(cpsy, tmp_path):
    cpsy.own_course(
        'extra_credit = ["span", "reading_range"]\n[points]\nspan = 5\ncentre = 1\nreading_spread = 6'
    )
    assert "| **Total** | 11 |" in text_of(cpsy) and "| `span` (extra credit) | +5 |" in text_of(cpsy)
    _, results, _ = graded(cpsy, tmp_path)
    assert (results["score"], sum(test.get("max_score", 0) for test in results["tests"])) == (10, 5)
    cpsy("mark", cpsy.out, "ada", "question_1", 6)
    cpsy("mark", cpsy.out, "ada", "question_2", 1)
    assert '17 <span class="soft">/ 11<' in (cpsy.out / "students/ada/feedback.html").read_text()
    question = next(iter(Course(cpsy.course).assignment("toy").master.questions.values()))
    assert [item.points for item in rubric(question, Marks()).values()] == [6]


@pytest.mark.parametrize("command", ["list", "release", "audit", "bundle", "grade"])
@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ('given = ["center"]', "given: there is no exercise or question center. Did you mean centre?"),
        ('given = ["span"]\noptional = ["span"]', "span is under both `given` and `optional`"),
        ("[points]\nspan = -1", "points.span: Input should be greater than 0"),
        ("seed = 3", "seed: this key belongs in another table or file"),
        ('[[section]]\nof = "none"\nheading = "A"', "there is no assignment none"),
        ('[[section]]\nof = "other"\nheading = "A"', 'other has no section "A"'),
    ],
)
def test_every_command_refuses_the_same_settings(cpsy, tmp_path, command, settings, message):
    cpsy.own_course(settings)
    (tmp_path / "ada.ipynb").write_bytes(saved())
    more = {"bundle": ["--out", cpsy.out], "grade": [tmp_path / "ada.ipynb", "--out", cpsy.out]}
    assert message in cpsy(command, "toy", *more.get(command, []), code=1)


def test_a_section_brings_what_it_needs_as_given(cpsy, tmp_path):
    folder = cpsy.own_course().parent / "short"
    folder.mkdir()
    (folder / "assignment.toml").write_text(
        'title = "Short"\n[[section]]\nof = "toy"\nheading = "Range"\nintro = "First, the extremes."'
    )
    assert cpsy("list", "short").split()[-5:] == ["span", "2", "reading_range", "(question_1)", "1"]
    text = text_of(cpsy, "short")
    assert "First, the extremes." in text and "Divide the centred" not in text
    assert "centred = centre(table)" in text and "TINY = 1e-12" in text and "values.max()" not in text
    said = cpsy("bundle", "short", "--verify", "--solutions", "--out", tmp_path)
    assert "gives the reference 2 of 2 points" in said
    with zipfile.ZipFile(tmp_path / "short-solutions.zip") as archive:
        assert "One outlier decides it." in archive.read("short-solutions.ipynb").decode()


def test_solutions_are_run_and_hold_no_rubric(cpsy, tmp_path):
    cpsy("bundle", "toy", "--solutions", "--out", tmp_path)
    with zipfile.ZipFile(tmp_path / "toy-solutions.zip") as archive:
        text = archive.read("toy-solutions.ipynb").decode()
    assert "It is one." in text and "[1. 1. 1.]" in text and "says one" not in text and "Rubric" not in text


def test_a_deleted_exercise_that_a_cell_needs_stops_the_release(cpsy):
    folder = cpsy.own_course()
    text = (folder / "toy.py").read_text()
    (folder / "toy.py").write_text(
        text[: text.index("def standardise")] + text[text.index("measurements =") :]
    )
    (folder / "checks/standardise.py").unlink()
    assert "this cell uses `standardise`, which nothing above it defines" in cpsy("release", "toy", code=1)


def test_the_starter_states_the_deadline(cpsy):
    cpsy.own_course("due = 2026-10-18T23:59:00-04:00\n[late]\nper_day = 0.1\ncap = 0.5")
    due = "**Due** Sunday, 18 October 2026, at 23:59 (UTC-0400). Each late day that has begun costs 10%"
    assert due in text_of(cpsy) and "up to 50%." in text_of(cpsy)


WAVES = """\
# %% [markdown]
# # Waves

# %%
import math
import statistics as tools

# %% [markdown]
# ## Part 1. Sizes
# On sizes.
#
# ### Small
# ```python
# ## No heading
# ```

# %%
size, unit = 1, "mm"

# %% [markdown]
# ### Large

# %%
size = 1000

# %% [markdown]
# ## Part 2. Sums
#
# ### Mean
# The prompt.

# %%
print(tools.mean([size, math.floor(0.5)]), unit)
"""
SOUNDS = """\
# %% [markdown]
# # Sounds

# %%
import math
import string as tools

# %% [markdown]
# ## 7. Letters

# %%
unit = tools.ascii_lowercase[math.floor(0.5)]
"""


def composing(cpsy, *wanted, own=""):
    """Each of `wanted` is `of`, `heading` and perhaps `until`."""
    solutions = cpsy.own_course().parent
    for name, text in {"waves": WAVES, "sounds": SOUNDS, "mix": f"# %% [markdown]\n# # Mix\n{own}"}.items():
        (solutions / name).mkdir()
        (solutions / name / f"{name}.py").write_text(text)
    lines = [
        ["[[section]]", *(f'{key} = "{value}"' for key, value in zip(("of", "heading", "until"), each))]
        for each in wanted
    ]
    (solutions / "mix/assignment.toml").write_text("\n".join(line for each in lines for line in each))


def cells_of_mix(cpsy, kind):
    cells = Course(cpsy.course).assignment("mix").master.notebook.cells
    return [cell.source for cell in cells if cell.cell_type == kind]


def outline(cpsy):
    return [text.partition("\n")[0] for text in cells_of_mix(cpsy, "markdown") if text.startswith("##")]


def test_parts_are_numbered_afresh_and_subsections_can_be_taken_alone(cpsy):
    own = "\n# %% [markdown]\n# ## Part 9. Mine\n# Text.\n#\n# ### Last\n\n# %% [markdown]\n# ## Sources\n"
    wanted = [("waves", "Sums"), ("sounds", "Letters"), ("", "Mine", "Last"), ("waves", "Large")]
    composing(cpsy, *wanted, own=own)
    assert outline(cpsy) == [
        *("## Part 1. Sums", "### Mean", "## Part 2. Letters", "## Part 3. Mine"),
        *("### Large", "### Last", "## Sources"),
    ]


def test_a_subsection_that_comes_first_becomes_a_section_and_keeps_its_fenced_code(cpsy):
    composing(cpsy, ("waves", "Small"))
    assert cells_of_mix(cpsy, "markdown")[1:] == ["## Small\n```python\n## No heading\n```"]


def test_what_is_pulled_in_comes_between_the_heading_and_the_prompt(cpsy):
    composing(cpsy, ("waves", "Mean"))
    text = text_of(cpsy, "mix")
    places = [text.index(each) for each in ("## Mean", '"mm"', "size = 1000", "The prompt.", "print(tools")]
    assert places == sorted(places)


def test_values_are_those_of_the_sections_own_master_and_stay_so_on_going_back(cpsy, capsys):
    composing(cpsy, ("waves", "Sizes"), ("sounds", "Letters"), ("waves", "Sums"))
    code, names = cells_of_mix(cpsy, "code"), {}
    exec("\n".join(code), names)
    assert capsys.readouterr().out == "500 mm\n"  # though bringing `unit` back overwrites `size`
    assert sum("import statistics" in source for source in code) == 1
    exec(next(source for source in code if "ascii" in source), names)
    assert names["unit"] == "a"


@pytest.mark.parametrize(
    ("wanted", "message"),
    [
        ([("waves", "Sizes"), ("waves", "Large")], '"Large" of waves overlaps an earlier section'),
        ([("waves", "Large", "Small")], 'no section "Small" below "Large". It has: Sums; Mean.'),
        ([("toy", "Standardising"), ("toy", "Centring")], "needs `centre`, and would give its answer away"),
    ],
)
def test_sections_that_cannot_go_together_are_refused(cpsy, wanted, message):
    composing(cpsy, *wanted)
    assert message in cpsy("list", "mix", code=1)


def test_only_an_answer_that_is_given_counts_as_declared(cpsy, tmp_path):
    composing(cpsy, ("toy", "Standardising"))  # which gives `centre`
    cpsy("release", "mix")
    cpsy("bundle", "toy", "--out", tmp_path / "dist")
    solutions = cpsy.course / "solutions"
    (solutions / "mix/assignment.toml").write_text('[[section]]\nof = "waves"\nheading = "Small"')
    said = cpsy("bundle", "toy", "--out", tmp_path / "dist", code=1)
    assert "`centre`: mix/mix.ipynb holds a fragment of the reference" in said
