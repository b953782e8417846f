"""`cpsy canvas pull`, and grading what it leaves, against the imitation."""

import pytest

from autograder.gradebook.book import Book
from autograder.gradebook.excusals import is_excused
from tests.autograder.canvas.conftest import A_DAY_LATE, RIGHT, WRONG
from tests.autograder.gradebook.sample import edit, folder_of, grades, notebook, rows, totals, zip_of

USUAL = {"roeada_101": 10, "doeben_102": 6, "núñezzoë_103": 9}


def test_times_due_dates_groups_and_excusals_reach_the_grades(ta, canvas, cpsy):
    facts = {
        105: {"due": "2020-10-20T03:59:00Z"},
        106: {"status": "none"},
        107: {"status": "late", "typed_seconds": 3 * 86_400},
        108: {"excused": True},
        109: {"group": 1},
        110: {"group": 1},
    }
    canvas.settings["group_category_id"] = 5
    for user, own in facts.items():
        canvas.enrol(user, "Poe, Cy", **own)
    for user in range(105, 110):
        canvas.hand_in(user, {"toy.ipynb": RIGHT}, A_DAY_LATE)
    canvas.enrol(111, "Poe, Cy", group=1)  # who joined afterwards
    canvas.enrol(112, "Loe, Al", excused=True)
    canvas.enrol(999, "Student, Test")
    canvas.hand_in(999, {"toy.ipynb": RIGHT})
    canvas.people[104].score = 0  # graded, with nothing handed in

    said = ta.pull_and_grade()
    expected = {105: 10, 106: 10, 107: 7, 108: 9, 109: 9, 110: 9, 111: 9}
    assert totals(cpsy.out) == USUAL | {f"poecy_{user}": total for user, total in expected.items()}
    assert "Graded 8 submissions" in said and "Moe, Di" in said
    assert grades(cpsy.out)["roeada_101"]["submitted"] == "2020-10-18T12:00:00+00:00"
    uploaded = {int(row["ID"]) for row in rows(cpsy.out / "canvas.csv") if row["Homework 1 (345)"]}
    assert uploaded == {101, 102, 103, *expected} - {108}
    run = Book(cpsy.out).run()
    assert [each.canvas_id for each in [*run.students, *run.missing] if is_excused(run, each)] == [
        "108",
        "112",
    ]


def test_a_second_pull_fetches_only_what_is_new_and_undoes_what_canvas_has_undone(ta, canvas, cpsy):
    canvas.people[103].due, canvas.people[101].excused = "2020-10-25T00:00:00Z", True
    ta.pull_and_grade()
    cpsy("mark", cpsy.out, "Ada Roe", "adjustment", 1, "--reason", "Neat.")
    assert totals(cpsy.out)["núñezzoë_103"] == 10
    canvas.people[103].due, canvas.people[101].excused = None, False
    canvas.people[101].name = "Smith, Ada"
    canvas.hand_in(102, {"again.ipynb": RIGHT})
    canvas.store.seen.clear()
    assert "Graded 1 submission, and kept 2" in ta.pull_and_grade()
    assert totals(cpsy.out) == {"roeada_101": 11, "doeben_102": 10, "núñezzoë_103": 9}
    assert [row["Homework 1 (345)"] for row in rows(cpsy.out / "canvas.csv")] == ["10", "9", "11"]
    assert len(canvas.store.seen) == 2  # Ben's new file, and Ada's into a folder with her new name


def test_a_tas_own_extensions_stand_beside_canvass(ta, canvas, cpsy, tmp_path):
    canvas.people[102].due = "2020-10-25T00:00:00Z"
    canvas.hand_in(102, {"toy.ipynb": WRONG}, A_DAY_LATE)
    listed = folder_of(tmp_path, {"list.csv": "student,days\nu103,1"}) / "list.csv"
    for options in (["--extensions", listed], []):
        ta.pull_and_grade(*options)
        assert totals(cpsy.out) == USUAL | {"núñezzoë_103": 10}


def test_the_later_of_the_two_due_dates_counts(ta, canvas, cpsy):
    edit(ta.settings, "10-18", "10-10")
    assert "2020-10-18 23:59 in Canvas and 2020-10-10 23:59 in the settings" in ta.pull_and_grade()
    assert totals(cpsy.out) == USUAL
    ta.settings.write_text("[late]\nper_day = 0.1")
    cpsy.grade(ta.folder)
    assert totals(cpsy.out) == USUAL


def test_marks_made_on_the_zip_stay(ta, cpsy, tmp_path):
    cpsy.grade(zip_of(tmp_path / "submissions.zip", {"oldname_101_1_toy.ipynb": RIGHT}))
    cpsy("mark", cpsy.out, "101", "adjustment", 1, "--reason", "Neat.")
    assert "was not graded from `cpsy canvas pull`" in ta.push("--yes", code=1)
    ta.pull_and_grade()
    assert totals(cpsy.out)["oldname_101"] == 11


def test_odd_file_names_stay_in_the_folder_and_text_is_flagged(ta, canvas, cpsy, tmp_path):
    helper = b"import numpy as np\ndef width(v): return np.ptp(v)"
    span = "from tools import width\ndef span(values):\n    return values.min(), width(values)"
    files = {"../../../up.ipynb": notebook(span=span, answers=[]), "tools-2.py": helper, "é" * 200: b"x"}
    canvas.hand_in(101, files)
    canvas.hand_in(104, {})
    canvas.people[104].body = "<p>See my email.</p>"
    ta.pull_and_grade()
    assert totals(cpsy.out) == USUAL | {"moedi_104": 0} and grades(cpsy.out)["moedi_104"]["flags"]
    assert [path.parent.parent for path in tmp_path.rglob("*up.ipynb")] == [ta.folder / "files"]


def test_work_that_cannot_be_fetched_gets_no_zero(ta, canvas, cpsy):
    canvas.files[canvas.people[102].files[0]] = ("toy.ipynb", b"")
    assert "Doe, Ben (doeben_102): Could not fetch toy.ipynb" in ta.pull(code=1)
    assert "could not be fetched: doeben_102" in cpsy.grade(ta.folder)
    assert "doeben_102" not in totals(cpsy.out)


def test_half_a_pull_is_not_graded(ta, canvas, cpsy):
    canvas.before = lambda: ("", 503) if len(canvas.store.seen) == 2 else None
    assert "Canvas has a fault" in ta.pull(code=1)
    assert "did not finish" in cpsy.grade(ta.folder, code=1)
    canvas.before = lambda: None
    ta.pull()
    assert len(canvas.store.seen) == 3


def test_both_kinds_of_throttling_are_waited_out(ta, canvas):
    canvas.throttles = [429, 403, 429]
    assert "With a submission: 3." in ta.pull()
    canvas.throttles = [429] * 20
    assert "too many requests" in ta.pull(code=1)


def test_a_folder_with_other_things_in_it_is_refused(ta):
    folder_of(ta.folder, {"notes.txt": "Mine."})
    assert "not an empty folder" in ta.pull(code=1)
    folder_of(ta.folder, {"canvas_submissions.json": '{"address": "another assignment"}'})
    assert "holds the submissions of another assignment" in ta.pull(code=1)


@pytest.mark.parametrize("settings", [{"anonymize_students": True}, {"submission_types": ["online_quiz"]}])
def test_what_needs_the_zip_says_so(ta, canvas, settings):
    canvas.settings |= settings
    assert "Download Submissions" in ta.pull(code=1) and not ta.folder.exists()
