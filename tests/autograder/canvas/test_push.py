"""`cpsy canvas push`, against the imitation."""

import io
import threading

import pytest
from flask import request

from autograder.canvas import push
from tests.autograder.canvas.conftest import RIGHT
from tests.autograder.gradebook.sample import feedback, notebook

USUAL = {101: 10, 102: 6, 103: 9}


def comments(canvas):
    return {user: len(person.comments) for user, person in canvas.people.items() if person.comments}


@pytest.mark.parametrize("redirects", [True, False])
def test_it_asks_first_and_repeats_nothing(ta, canvas, cpsy, monkeypatch, redirects):
    canvas.redirects_uploads, canvas.people[102].score = redirects, 5.5
    ta.pull_and_grade()
    monkeypatch.setattr("sys.stdin", io.StringIO("n\n"))
    said = ta.push()
    assert "Roe, Ada (roeada_101): no grade to 10, feedback page" in said and "5.5 to 6" in said
    assert "give --yes" in ta.push(code=1)  # with nobody there to answer
    assert not canvas.writes()

    monkeypatch.setattr("sys.stdin", io.StringIO("y\n"))
    canvas.throttles = [429, 403]
    said = ta.push()
    assert "Written and read back: 3 of 3." in said and "Post grades" in said and "automatic" not in said
    assert canvas.scores() == USUAL and canvas.pages(102) == [feedback(cpsy.out, "doeben_102")]

    writes = canvas.writes()
    ta.pull_and_grade("--fresh")
    assert "nothing to write" in ta.push("--yes") and canvas.writes() == writes


def test_a_new_mark_sends_that_student_alone_and_so_does_undoing_it(ta, canvas, cpsy):
    ta.pull_and_grade()
    ta.push("--yes")
    cpsy("mark", cpsy.out, "102", "centre", 4, "--reason", "Fair enough.")
    ta.push("--yes")
    assert canvas.scores() == USUAL | {102: 10} and "Fair enough." in canvas.pages(102)[1]
    cpsy("mark", cpsy.out, "102", "centre", "--clear")
    ta.push("--yes")
    assert canvas.scores() == USUAL and comments(canvas) == {101: 1, 102: 3, 103: 1}


def test_who_is_left_alone(ta, canvas):
    canvas.hand_in(104, {"toy.ipynb": notebook()})
    canvas.enrol(105, "Poe, Cy")
    canvas.hand_in(105, {"toy.ipynb": RIGHT})
    ta.pull_and_grade()
    canvas.people[101].excused, canvas.people[103].due = True, "2020-10-25T00:00:00Z"
    canvas.hand_in(102, {"toy.ipynb": RIGHT})
    del canvas.people[105]
    said = ta.push("--yes")
    for reason in ["101) is excused", "102) has handed in again", "103) has another due date"]:
        assert reason in said
    assert "104) has written answers" in said and "105) is not among your students" in said
    assert not canvas.writes()
    ta.push("--yes", "--unmarked-as-zero", "--no-feedback")
    assert canvas.scores() == {104: 10} and not comments(canvas)


def test_what_changes_in_canvas_after_the_question_is_not_overwritten(ta, canvas):
    def meanwhile():
        if request.path.endswith("103/comments/files"):
            canvas.people[101].excused, canvas.people[102].score = True, 12
            canvas.hand_in(103, {"toy.ipynb": RIGHT})

    ta.pull_and_grade()
    canvas.before = meanwhile
    said = ta.push("--yes", code=1)
    assert "0 of 3" in said and "still needs: 12 to 6" in said
    assert canvas.scores() == {102: 12} and canvas.people[101].excused and not comments(canvas)


def test_lateness_is_penalised_once(ta, canvas):
    canvas.late_policy = 10
    ta.pull_and_grade()
    assert "Canvas takes off for lateness, in place of our 1" in ta.push("--yes")
    assert canvas.scores() == USUAL | {103: 10} and "day late" not in canvas.pages(103)[0]
    assert "nothing to write" in ta.push("--yes")  # though Canvas now shows 8.7
    canvas.late_policy = 0
    ta.push("--yes")
    assert canvas.scores() == USUAL and "1 day late" in canvas.pages(103)[1]


def test_a_group_that_shares_a_grade_gets_no_wrong_one(ta, canvas, cpsy, monkeypatch):
    monkeypatch.setattr(push, "BATCH", 1)
    canvas.settings["group_category_id"] = 5
    for user in (105, 106, 107):
        canvas.enrol(user, "Poe, Cy", group=1, excused=user == 107)
    canvas.hand_in(105, {"toy.ipynb": RIGHT})
    ta.pull_and_grade()
    ta.push("--yes")
    assert canvas.scores() == USUAL | {105: 10, 106: 10} and set(comments(canvas).values()) == {1}
    cpsy("mark", cpsy.out, "106", "adjustment", -2, "--alone", "--reason", "Absent.")
    assert "whose totals differ" in ta.push("--yes") and canvas.scores()[106] == 10
    canvas.settings["grade_group_students_individually"] = True
    ta.push("--yes")
    assert canvas.scores() == USUAL | {105: 10, 106: 8} and canvas.people[107].excused


def test_no_page_is_shown_before_the_last_deadline(ta, canvas):
    canvas.settings["post_manually"], canvas.people[104].due = False, "2999-01-01T00:00:00Z"
    ta.pull_and_grade()
    said = ta.push("--yes")
    assert "Posting is automatic" in said and "held back: 3" in said
    assert canvas.scores() == USUAL and not comments(canvas)
    canvas.settings["post_manually"], canvas.people[101].posted = True, False
    assert "held back: 2" in ta.push("--yes") and comments(canvas) == {101: 1}
    canvas.people[104].due = None
    assert "see the change at once: 2" in ta.push("--yes") and comments(canvas) == dict.fromkeys(USUAL, 1)


def test_what_canvas_skips_in_silence_is_found_by_reading_back(ta, canvas):
    ta.pull_and_grade()
    canvas.ungradable, canvas.unattachable = {101}, {102}
    said = ta.push("--yes", code=1)
    assert (
        "1 of 3" in said
        and "101) still needs: no grade to 10" in said
        and "102) still needs: feedback" in said
    )
    canvas.ungradable = canvas.unattachable = set()
    assert "2 of 2" in ta.push("--yes")
    assert canvas.scores() == USUAL and all(
        len(list(filter(None, canvas.pages(user)))) == 1 for user in USUAL
    )


@pytest.mark.parametrize("path", ["102/comments/files", "update_grades", "progress"])
def test_a_push_that_is_killed_goes_on_without_repeats(ta, canvas, cpsy, path):
    """The job is still waiting in Canvas when the second push begins."""
    reached, released = threading.Event(), threading.Event()

    def stall():
        if path in request.path and not reached.is_set():
            reached.set()
            released.wait(60)

    def run_later():
        if [method for method, *_ in canvas.seen[since:]] == ["GET"] * 10:  # only for a client that waits
            canvas.run_jobs()

    ta.pull_and_grade()
    setattr(canvas, "after_accepting" if path == "update_grades" else "before", stall)
    first = cpsy.start("canvas", "push", canvas.address, cpsy.out, "--yes")
    assert reached.wait(60)
    first.kill()
    first.communicate()
    released.set()
    assert not canvas.scores()
    since, canvas.before = len(canvas.seen), run_later
    ta.push("--yes")
    canvas.run_jobs()
    assert canvas.scores() == USUAL and comments(canvas) == dict.fromkeys(USUAL, 1) and len(canvas.jobs) == 1


def test_a_write_that_failed_is_not_sent_again_until_it_cannot_be_on_its_way(ta, canvas, monkeypatch):
    ta.pull_and_grade()
    canvas.before = lambda: ("", 502) if request.path.endswith("update_grades") else None
    assert "Canvas has a fault" in ta.push("--yes", code=1)
    assert sum("update_grades" in url for url in canvas.writes()) == 1
    canvas.before = lambda: None
    monkeypatch.setattr(push, "UNANSWERED_WAIT", 0)
    assert "was cut short" in ta.push("--yes") and canvas.scores() == USUAL


def test_a_job_that_never_ends_is_not_sent_twice(ta, canvas, monkeypatch):
    ta.pull_and_grade()
    monkeypatch.setattr(push, "JOB_WAIT", 0)
    canvas.is_paused = True
    assert all("still writing" in ta.push("--yes", code=1) for _ in range(2)) and len(canvas.jobs) == 1


def test_an_assignment_that_does_not_fit_is_named(ta, canvas, cpsy):
    ta.pull_and_grade()
    assert "are for" in cpsy("canvas", "push", f"{canvas.address}6", cpsy.out, "--yes", code=1)
    canvas.settings |= {"published": False}
    assert "is not published" in ta.push("--yes", code=1)
    canvas.settings |= {"published": True, "grading_type": "pass_fail"}
    assert "takes no points" in ta.push("--yes", code=1) and not canvas.writes()
    canvas.settings |= {"grading_type": "points", "points_possible": 100}
    assert "Canvas has 100 points for Homework 1, and the totals are out of 13" in ta.push("--yes")
