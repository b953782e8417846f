import subprocess
import sys

import nbformat
import pytest
from nbgrader import utils
from nbgrader.nbgraderformat import MetadataValidator

from autograder.errors import StaffError
from autograder.release.starter import solved, starter, starter_text, to_bytes
from cpsy_check.reading.cells import read_notebook
from cpsy_check.reading.plan import make_plan
from cpsy_check.reading.program import Program
from cpsy_check.reading.written import find_answers

EXERCISES = ["centre", "standardise", "span"]


def cells(notebook):
    return read_notebook(to_bytes(notebook), "toy.ipynb")


def test_no_answer_is_left(toy):
    text = to_bytes(starter(toy.assignment)).decode() + str(starter_text(toy.assignment))
    for secret in (
        "column_means",
        "centred**2",
        "values.max()",
        "It is one",
        "Rubric",
        "outlier",
        "SOLUTION",
    ):
        assert secret not in text


def test_each_stub_has_its_own_cell_and_then_its_check(toy):
    sources = [cell.source for cell in starter(toy.assignment).cells]
    for name in EXERCISES:
        stub = sources[sources.index(f'grader.check("{name}")') - 1]
        assert stub.startswith(f"def {name}(") and stub.endswith("\n    raise NotImplementedError")


def test_the_grader_sees_stubs_in_the_starter_and_answers_in_the_solved_notebook(toy):
    blank, full = (Program(cells(make(toy.assignment)), EXERCISES) for make in (starter, solved))
    assert {make_plan(blank, name).status for name in EXERCISES} == {"not_started"}
    for name in EXERCISES:
        plan = make_plan(full, name)
        assert not plan.status
        assert all("_set_up" not in statement.cell.source for statement in plan.statements)
    set_up = [statement for statement in full.statements if "_set_up" in statement.cell.source]
    assert {name for statement in set_up for name in statement.binds} == {"_set_up", "grader"}


def test_written_answers_are_blank_in_the_starter_and_found_when_solved(toy):
    given = starter_text(toy.assignment)
    assert find_answers(cells(starter(toy.assignment)), given) == {1: "", 2: ""}
    models = {question.number: question.model_answer for question in toy.assignment.master.questions.values()}
    assert find_answers(cells(solved(toy.assignment)), given) == models


def test_nbgrader_accepts_the_metadata(toy):
    notebook = nbformat.reads(to_bytes(starter(toy.assignment)).decode(), 4)
    MetadataValidator().validate_nb(notebook)
    marked = {cell.metadata.nbgrader.grade_id: cell for cell in notebook.cells if "nbgrader" in cell.metadata}
    assert all(cell.metadata.nbgrader.checksum == utils.compute_checksum(cell) for cell in marked.values())
    assert all(utils.is_solution(marked[name]) and not utils.is_grade(marked[name]) for name in EXERCISES)
    manual = {name: cell.metadata.nbgrader.points for name, cell in marked.items() if utils.is_grade(cell)}
    assert manual == {"written-reading_spread": 2, "written-reading_range": 1}
    assert marked["written-reading_range"].source.startswith("**Answer 2.**")


def test_the_table_adds_up_the_points(toy):
    table = starter(toy.assignment).cells[2].source
    assert "| `span` | 2 |\n| Written questions 1 to 2 | 3 |\n| **Total** | 13 |" in table


def test_the_same_master_gives_the_same_bytes_and_an_edit_keeps_the_other_ids(toy):
    before = starter(toy.assignment)
    assert to_bytes(before) == to_bytes(starter(toy.assignment))
    twice = "# %%\nprint('again')\n\n" * 2
    toy.edit("toy/toy.py", "# %% [markdown]\n# ## Centring", f"{twice}# %% [markdown]\n# ## Centring")
    after = [cell.id for cell in starter(toy.assignment).cells]
    assert {cell.id for cell in before.cells} < set(after)
    assert len(set(after)) == len(before.cells) + 2


def test_a_heading_stays_above_its_question(toy):
    toy.edit("toy/toy.py", "# Why is the range", "# ## Reflection\n#\n# Why is the range")
    sources = [cell.source for cell in starter(toy.assignment).cells]
    assert sources[sources.index("## Reflection") + 1].startswith("**Question 2** (1 point)\n\nWhy is")


def test_a_function_with_its_markers_outside_it_is_refused(toy):
    begin, end = (
        "    ### BEGIN SOLUTION\n    column_means",
        "    return table - column_means\n    ### END SOLUTION\n",
    )
    toy.edit("toy/toy.py", begin, "    column_means")
    toy.edit("toy/toy.py", "def centre(", "### BEGIN SOLUTION\ndef centre(")
    toy.edit("toy/toy.py", end, end.replace("    ###", "###"))
    with pytest.raises(StaffError, match="`centre` is no function with a blank in it"):
        starter(toy.assignment)


def test_what_grading_needs_loads_neither_nbgrader_nor_otter(toy):
    script = (
        "import sys, pathlib; from autograder.course.model import Course; "
        "from autograder.release.starter import starter_text; "
        "starter_text(Course(pathlib.Path(sys.argv[1])).assignment('toy')); "
        "assert not {'nbgrader', 'otter'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, toy.root], check=True)
