"""Stored results, interruptions and manual marks."""

import gc
import re
import signal
import sqlite3
import sys
import time
from contextlib import closing

import psutil
import pytest

from autograder.gradebook.book import Book
from autograder.report import pages
from tests.autograder.gradebook import sample
from tests.autograder.gradebook.sample import feedback, folder_of, grades, notebook, results, totals


@pytest.fixture
def graded(cpsy, tmp_path):
    files = {"ada.ipynb": notebook(), "ben.ipynb": notebook(**sample.GRAND_MEAN)}
    folder = folder_of(tmp_path / "class", files)
    cpsy.grade(folder)
    return folder


def test_only_changed_work_is_graded_again(cpsy, graded):
    assert "Student code ran in" in (said := cpsy.grade(graded)) and "Graded 0 submissions" in said
    (graded / "ben.ipynb").write_bytes(notebook())
    said = cpsy.grade(graded)
    assert "Graded 1 submission, and kept 1" in said and "ben, centre: 0 to 4 (new work)" in said
    assert "Graded 2 submissions" in cpsy.grade(graded, "--timeout", 9)


def test_deleted_and_half_written_outputs_come_back(cpsy, graded, monkeypatch):
    page = feedback(cpsy.out, "ada")
    (cpsy.out / "students/ada/feedback.html").unlink()
    cpsy.grade(graded)
    assert feedback(cpsy.out, "ada") == page

    with monkeypatch.context() as patch:
        patch.setattr(pages, "report", lambda _: (cpsy.out / "absent").read_bytes())
        cpsy("mark", cpsy.out, "ada", "question_1", 2, code=1)
    cpsy("mark", cpsy.out, "ada", "question_1", "--clear")
    assert feedback(cpsy.out, "ada") == page


def test_marks_reach_every_output_and_outlive_regrades(cpsy, graded):
    cpsy("mark", cpsy.out, "ben", "centre", 3, "--reason", "Right <idea>.")
    cpsy("mark", cpsy.out, "ben", "reading_spread", 1.5, "--reason", "Say why.")
    assert "ben now has 9.5 of 13" in cpsy("mark", cpsy.out, "ben", "adjustment", -1, "--reason", "No name.")
    assert "Graded 2 submissions" in cpsy.grade(graded, "--fresh")

    row, document = grades(cpsy.out)["ben"], results(cpsy.out, "ben")
    expected = {"centre": "3", "question_1": "1.5", "total": "9.5", "autograded": "6", "flags": ""}
    assert {key: row[key] for key in expected} == expected
    assert document["score"] == sum(test["score"] for test in document["tests"]) == 9.5
    assert all(text in feedback(cpsy.out, "ben") for text in ("Right &lt;idea&gt;.", "Say why.", "No name."))

    (graded / "ben.ipynb").write_bytes(notebook(answers=["Another answer."]))
    assert "ben, centre: 0 to 4 (new work; the override stands)" in cpsy.grade(graded)
    assert totals(cpsy.out)["ben"] == 9.5
    assert re.findall(r"(\w+) has changed since", grades(cpsy.out)["ben"]["flags"]) == [
        "centre",
        "question_1",
    ]
    cpsy("mark", cpsy.out, "ben", "centre", "--clear")
    assert totals(cpsy.out) == {"ada": 10, "ben": 10.5}


def test_a_bad_mark_is_refused(cpsy, graded):
    for arguments, cause in [
        (["bem", "span", 1], "Did you mean ben?"),
        (["ben", "spam", 1], "Choose from centre"),
        (["ben", "span", 1], "--reason"),
        (["ben", "question_2", 1.5], "from 0 to 1"),
        (["ben", "question_2", "nan"], "from 0 to 1"),
        (["ben", "question_2"], "either the points or --clear"),
    ]:
        assert cause in cpsy("mark", cpsy.out, *arguments, code=1)
    assert "no `due` date" in cpsy("extend", cpsy.out, "ben", "--days", 1, code=1)
    assert totals(cpsy.out) == {"ada": 10, "ben": 6}


def test_a_damaged_result_is_made_again_but_marks_are_never_overwritten(cpsy, graded):
    cpsy("mark", cpsy.out, "ada", "question_1", 2)
    Book(cpsy.out).database.rows("UPDATE results SET fields = '{' WHERE student = 'ada'")
    assert "Graded 1 submission" in cpsy.grade(graded)

    path = cpsy.out / "gradebook/gradebook.db"
    gc.collect()  # closes the connections of the commands above, which ran in this process
    with closing(sqlite3.connect(path)) as newer:
        newer.execute("PRAGMA user_version = 3")
    for data, cause in [(path.read_bytes(), "has format 3"), (b"{" * 5000, "damaged")]:
        path.write_bytes(data)
        assert cause in cpsy.grade(graded, code=1)
        gc.collect()
        assert path.read_bytes() == data


def test_marks_follow_a_student_whose_name_changes_in_canvas(cpsy, tmp_path):
    cpsy.grade(sample.zip_of(tmp_path / "old.zip", {"roeada_101_1_toy.ipynb": notebook()}))
    cpsy("mark", cpsy.out, "101", "question_1", 2)
    cpsy.grade(sample.zip_of(tmp_path / "new.zip", {"poeada_101_1_toy.ipynb": notebook()}))
    assert totals(cpsy.out) == {"roeada_101": 12}

    cpsy.grade(folder_of(tmp_path / "email", {"roeada_101.ipynb": notebook(**sample.GRAND_MEAN)}), "--add")
    cpsy("mark", cpsy.out, "101", "question_2", 0)
    uploaded = sample.rows(cpsy.out / "canvas.csv")[-1]
    assert (uploaded["ID"], uploaded["Toy statistics"]) == ("101", "8")


def wait_until(condition):
    for _ in range(12_000):
        if condition():
            return
        time.sleep(0.01)
    pytest.fail("It never happened.")


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.skipif(sys.platform != "linux", reason="Needs signals and the fork server.")
@pytest.mark.parametrize("ending", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_an_interrupted_run_leaves_nothing_behind_and_resumes(cpsy, tmp_path, monkeypatch, ending):
    folder = folder_of(tmp_path / "class", {"ada.ipynb": notebook()})
    temporary = folder_of(tmp_path / "tmp", {})
    cpsy.grade(folder, "--timeout", 600)
    cpsy("mark", cpsy.out, "ada", "question_1", 2)
    waits = "def span(v):\n    open('waiting', 'w').close()\n    __import__('time').sleep(600)"
    later = {"ben": notebook(**sample.GRAND_MEAN), "cy": notebook(span=waits), "di": notebook()}
    folder_of(folder, {f"{name}.ipynb": work for name, work in later.items()})

    monkeypatch.setenv("TMPDIR", str(temporary))
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores Ctrl-C
    run = cpsy.start("grade", "toy", folder, "--out", cpsy.out, "--jobs", 1, "--timeout", 600)
    signal.signal(signal.SIGINT, inherited)
    wait_until(lambda: run.poll() is not None or list(temporary.glob("*/*/waiting")))
    children = run.children(recursive=True)
    run.send_signal(getattr(signal, ending))
    said = run.communicate()[0]

    assert len(children) >= 2 and "Traceback" not in said
    if ending == "SIGKILL":
        wait_until(lambda: not any(map(is_alive, children)))
    else:
        assert run.returncode == 128 + getattr(signal, ending) and "Run the same command" in said
        assert not any(map(is_alive, children)) and not list(temporary.iterdir())
    assert "did not finish" in cpsy("report", cpsy.out, code=1)
    (folder / "cy.ipynb").write_bytes(notebook())
    assert "Graded 2 submissions, and kept 2" in cpsy.grade(folder, "--timeout", 600)
    assert totals(cpsy.out) == {"ada": 12, "ben": 6, "cy": 10, "di": 10}
