import os

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook

COLAB = """
import json, sys, types
colab = sys.modules["google.colab"] = types.ModuleType("google.colab")
def request(kind, **options):
    assert kind == "get_ipynb"
    return {"ipynb": json.load(open("in_the_browser.json"))}
colab._message = types.SimpleNamespace(blocking_request=request)
"""


@pytest.fixture
def finished(student):
    student.solve()
    return student


def closing(student, argument=""):
    shown = student.run(f"grader.check_submission({argument})")
    assert not shown.error, shown.traceback
    return shown.text


def test_the_starter_lists_what_is_left(student):
    student.save()
    text = closing(student)
    assert "`span`: not started" in text and "Written answers that are blank: 1, 2" in text
    assert "Then save the notebook" in text and "ready to submit" not in text and "last ran" not in text


def test_with_several_copies_and_nobody_to_ask_it_says_that_it_cannot_tell(student):
    os.utime(student.save(), (0, 0))
    student.solve()
    (student.folder / "moved").mkdir()
    path = student.save("moved/my toy (1).ipynb")
    student.run("os.environ['JPY_SESSION_NAME'] = 'toy.ipynb'")  # stale
    text = closing(student)
    assert (
        "cannot tell which file" in text and "ready to submit" not in text and "upload this one" not in text
    )
    assert str(path) in text and str(student.folder / "toy.ipynb") in text
    assert f"upload this one file:\n        {path}" in closing(student, repr(str(path)))
    named = closing(student, "'toy.ipynb'")
    assert "`span`: not started" in named and "saved over an hour ago" in named and "cannot tell" not in named
    student.run("__vsc_ipynb_file__ = 'toy.ipynb'")
    assert closing(student) == named


def test_a_notebook_of_another_assignment_is_passed_over(finished):
    os.utime(finished.save(), (0, 0))
    nbformat.write(new_notebook(cells=[new_code_cell("def other(): pass")]), finished.folder / "newer.ipynb")
    text = closing(finished)
    assert "ready to submit" in text and "newer" not in text


def test_an_unsaved_edit_is_noticed_even_when_both_versions_pass(finished):
    finished.save()
    finished.edit("def span", "values.min()", "min(values)")
    text = closing(finished)
    assert "The saved `span` is not the one that you last ran" in text and "ready to submit" not in text
    finished.save()
    assert "ready to submit" in closing(finished)


def test_a_helper_whose_cell_was_deleted_is_noticed(finished):
    finished.run("def smallest(values): return values.min()")
    finished.edit("def span", "values.min()", "smallest(values)")
    finished.save()
    text = closing(finished)
    assert "`span`: passes 0 of 1" in text and "In the running notebook, `span` passes 1 of 1" in text
    assert "name 'smallest' is not defined" in text


def test_a_package_that_the_grader_lacks_is_named(finished):
    finished.edit("def span", "    lowest =", "    import jinja2\n    lowest =")
    finished.save()
    assert "`jinja2` is not available when grading" in closing(finished)


def test_a_cell_that_no_longer_parses_is_named(finished):
    finished.cell("def span").source += " +"
    finished.save()
    assert "The code that defines `span` does not parse" in closing(finished)


def test_experiments_are_not_run_again(finished):
    finished.notebook.cells.append(new_code_cell("open('ran', 'w').close()"))
    finished.save()
    assert "ready to submit" in closing(finished)
    assert not (finished.folder / "ran").exists()


def test_helper_files_must_go_in_the_upload(finished):
    (finished.folder / "my_tools.py").write_text("from my_basics import smallest")
    (finished.folder / "my_basics.py").write_text("smallest = min")
    finished.edit("def span", "lowest = values.min()", "import my_tools; lowest = my_tools.smallest(values)")
    finished.save()
    text = closing(finished)
    assert "`span`: passes 1 of 1" in text and "one zip that holds `my_tools.py`, `my_basics.py`" in text


def test_a_missing_or_damaged_file_gets_a_message(student):
    assert "No saved notebook for toy was found" in closing(student)
    assert "cannot be opened" in closing(student, "'absent.ipynb'")
    (student.folder / "toy.ipynb").write_text('{"cells": [')
    assert "cut short or damaged" in closing(student, "'toy.ipynb'")


def test_on_colab_the_notebook_comes_from_the_browser(finished):
    path = finished.save("in_the_browser.json")
    finished.run(COLAB)
    try:
        text = closing(finished)
        assert "ready to submit" in text and "File > Download > Download .ipynb" in text
        assert "you need none" in finished.run("grader.export()").text
        path.unlink()
        text = closing(finished)
        assert "Colab did not hand over the notebook" in text and "Download .ipynb" in text
    finally:
        finished.run("del sys.modules['google.colab']")


@pytest.mark.parametrize("changed", ["def smallest(values): return min(values)", "START = 0.0"])
def test_a_helper_that_was_changed_and_run_but_not_saved_is_noticed(finished, changed):
    helpers = "START = 0\ndef smallest(values): return values.min() + START"
    finished.notebook.cells.insert(3, new_code_cell(helpers))
    finished.run(helpers)
    finished.edit("def span", "values.min()", "smallest(values)")
    finished.save()
    text = closing(finished)
    assert "ready to submit" in text and "cannot see edits that you have neither saved nor run" in text
    finished.run(changed)
    text = closing(finished)
    assert "is not the one that you last ran" in text and "ready to submit" not in text


def test_code_above_the_raise_is_not_called_unstarted(student):
    student.edit("def span", "    # YOUR CODE HERE", "    lowest = values.min()\n    # YOUR CODE HERE")
    student.save()
    assert "`span`: not started" not in closing(student) + student.run("grader.check('span')").text
    assert "Not finished: `span`" in closing(student)


def test_the_order_of_cells_counts_as_it_does_for_the_grader(finished):
    finished.edit("def span", "def span", "exec('ZERO = 0')\ndef span")
    finished.edit("exec(", "values.min()", "values.min() + ZERO")
    finished.save()
    assert "ready to submit" in closing(finished)


def test_a_linked_picture_goes_in_the_upload_or_gets_a_warning(finished):
    finished.cell("**Answer 1").source += "\n![mine](figures/my%20plot.png)"
    finished.save()
    assert "will not see the picture `figures/my%20plot.png` in answer 1" in closing(finished)
    (finished.folder / "figures").mkdir()
    (finished.folder / "figures/my plot.png").write_bytes(b"")
    assert "one zip that holds `figures/my plot.png`" in closing(finished)
