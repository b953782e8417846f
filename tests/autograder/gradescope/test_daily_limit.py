"""Against an imitation of Gradescope's submission_metadata.json, as its documentation describes that."""

import sys
from datetime import datetime, timedelta

import pytest

from autograder.gradescope import rehearsal
from autograder.workflows.bundle import write_bundles
from tests.toy import ToyCopy, saved

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Gradescope's scripts need Bash.")
START = datetime.fromisoformat("2026-10-18T09:00:10.000001-07:00")
SIX_POINTS = {"centre": "def centre(t):\n    return t - t.mean()"}
SETTINGS = """time_zone = "America/New_York"
due = 2026-10-18T23:59:00
late.per_day = 0.1
gradescope.submissions_per_day = 2
[limits]"""


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    toy = ToyCopy(tmp_path_factory.mktemp("course"))
    toy.edit("course.toml", "[limits]", SETTINGS)
    rehearsal.unpack(write_bundles(toy.assignment, toy.root)[0], toy.root / "autograder")
    return toy.root / "autograder"


def at(hours):
    return (START + timedelta(hours=hours)).isoformat()


def entry(hours, score=0.0, **more):
    return {"submission_time": at(hours), "score": score, "autograder_error": False} | more


def submit(root, hours, previous, **answers):
    metadata = {"created_at": at(hours), "previous_submissions": previous}
    rehearsal.submit(root, {"toy.ipynb": saved(**answers)}, metadata)
    return rehearsal.run(root)


def test_past_the_limit_the_last_graded_results_stand_until_a_day_has_gone(root):
    history = []

    def hand_in(hours, **answers):
        results = submit(root, hours, history, **answers)
        for each in history:
            each.pop("results", None)  # only the latest has them
        history.insert(0, entry(hours, results["score"], results=results))
        return results

    assert "submission 1 of the 2" in hand_in(0)["output"]
    last = hand_in(1, **SIX_POINTS)
    assert last["score"] == 6 and "The next one is graded from 2026-10-19 12:01 -0400" in last["output"]
    for hours in (2, 23.9):  # the second is late, which costs the earlier work nothing
        refused = hand_in(hours)
        assert (refused["score"], refused["tests"]) == (6, last["tests"])
        assert refused["output"].count("NOT graded") == 1 and "Graded toy.ipynb" in refused["output"]
        assert "again from 2026-10-19 12:01" in refused["output"] and "2 of the 2" not in refused["output"]
    assert hand_in(24)["score"] == 9  # the refused ones used nothing up
    assert "again from 2026-10-19 13:01" in hand_in(24.5, **SIX_POINTS)["output"]


def test_failures_of_the_grader_and_later_submissions_use_nothing_up(root):
    crashed = {"score": 0, "extra_data": {"needs_staff": True}}
    previous = [entry(0), entry(1, autograder_error=True), entry(2, results=crashed), entry(4), entry(5)]
    results = submit(root, 3, previous)
    assert results["score"] == 10 and "submission 2 of the 2" in results["output"]


def test_a_score_that_stands_without_its_results_stays_hidden(root):
    results = submit(root, 4, [entry(0, 3), entry(1, "7.5"), entry(2), entry(3, autograder_error=True)])
    assert results["score"] == 7.5 and "7.5" not in results["output"]
    assert [test["visibility"] for test in results["tests"]] == ["after_published"]


def test_metadata_that_cannot_be_read_costs_the_student_nothing(root):
    results = submit(root, 2, [entry(0), entry(1), {"time": "renamed"}])
    assert results["score"] == 10 and results["extra_data"]["needs_staff"]
