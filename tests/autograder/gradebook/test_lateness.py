import subprocess
import sys
from datetime import datetime, timedelta

import pytest

from autograder.course.settings import course_settings
from autograder.errors import StaffError
from autograder.grade.key import Question
from autograder.gradebook.extensions import read_extensions
from autograder.gradebook.lateness import Policy, lateness, on_gradescope
from autograder.report.additions import add_lateness_and_answers

DUE = datetime.fromisoformat("2026-10-18T23:59:00-04:00")
POLICY = Policy(grace_minutes=15, per_day=0.1, cap=0.25)


@pytest.mark.parametrize(
    ("minutes", "days", "penalty"),
    [(-5000, 0, 0), (15, 0, 0), (15.01, 1, 4), (1455, 1, 4), (1456, 2, 8), (14400, 10, 10)],
)
def test_grace_rate_and_cap(minutes, days, penalty):
    late = lateness(POLICY, DUE, DUE + timedelta(minutes=minutes))
    assert (late.days, late.penalty(40)) == (days, penalty)


def metadata(*own_dates):
    return {
        "created_at": "2026-10-20T09:00:00.123456-07:00",
        "assignment": {"due_date": "2026-10-19T20:59:00.000000-07:00"},
        "users": [{"assignment": {"due_date": date}} if date else {} for date in own_dates],
    }


@pytest.mark.parametrize(
    ("due", "document", "days"),
    [
        (DUE, {}, 0),
        (DUE, metadata(None), 2),
        (None, metadata(None), 1),
        (DUE, metadata("2026-10-19T23:59:00-04:00"), 2),  # the class's date, so not an extension
        (DUE, metadata(None, "2026-10-21T00:00:00-07:00"), 0),
        (None, metadata("2026-10-10T00:00:00-07:00"), 1),  # an extension from before the class's date moved
    ],
)
def test_on_gradescope(due, document, days):
    assert on_gradescope(POLICY, due, document).days == days


def test_the_penalty_and_the_answers_join_the_results():
    questions = [
        Question(name, number, 2, "Why?", "The rubric.") for number, name in enumerate("ab", start=1)
    ]
    before = {"score": 8.0, "output": "Graded.", "tests": [{"score": 8.0}]}
    late = lateness(POLICY, DUE, DUE + timedelta(hours=30))
    document = add_lateness_and_answers(before, late, questions, {1: "Because.", 2: ""})

    _, penalty, first, second = document["tests"]
    assert (document["score"], penalty["score"]) == (6.4, -1.6)
    assert penalty["visibility"] == "after_published" and "1.6" not in document["output"]
    assert "2 days late" in document["output"] and "rubric" not in str(document)
    assert (first["output"], second["status"]) == ("Because.", "failed") and "score" not in first


def test_what_runs_on_gradescope_needs_no_staff_library():
    code = "import sys, autograder.report.additions; print({'pydantic', 'rich', 'typer'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.parametrize(
    "text",
    [
        "student,due\n007,2026-10-20 23:59\n",
        "\ufeffStudent;Due Date;Reason\r\n007; 2026-10-20 ;ill\r\n;;\r\n",
        "SID\tdue\n'007\t2026-10-21T03:59:00Z",
        'student,due\n"=""007""",2026-10-20 20:59:00 -0700',
        "Extensions for homework 4;\n\nstudent;due\n007;2026/10/20 23:59",
        "student,due\n007,2026-10-21 3:59:00.0+00:00",
        "student,due\n007,10/20/2026 23:59",
        "student,due\n007,10/20/26 11:59 PM",
        "student;due\n007;20.10.26 23:59",
        "student,due\n007,20-Oct-26",
        'student,due\n007,"Tuesday, October 20, 2026 at 11:59pm"',
        "student,due\n007,46315.99931",
        "student,due\n007,20261020",
    ],
)
def test_variants_of_the_list_of_extensions(tmp_path, text):
    (tmp_path / "list.csv").write_bytes(text.encode())
    assert read_extensions(tmp_path / "list.csv", DUE)["007"].due == DUE + timedelta(days=2)


@pytest.mark.parametrize(("other", "month"), [("10/20/2026", 11), ("20/10/2026", 12)])
def test_another_row_can_show_which_number_is_the_month(tmp_path, other, month):
    (tmp_path / "list.csv").write_text(f"student,due\nada,11/12/2026\nben,{other}")
    assert read_extensions(tmp_path / "list.csv", DUE)["ada"].due.month == month


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("student,due\nada,10/11/2026 23:59", "list.csv:2: .* could be 10 November 2026 or 11 October 2026"),
        ("student,due\na,10/20/2026\nb,20/10/2026\nc,11/2/2026", "list.csv:4: .*Excel rewrites.* yyyy-mm-dd"),
        ("student,due\nada,26/10/27", "could be 27 October 2026 or 26 October 2027"),
        ("student,due\nada,20-Oct", "20-Oct is not a date"),
        ("student,due\nada,44853.5", "44853.5 is not a date"),  # counted from 1904
        ("student,due\nada,2026-10-20 13:30 PM", "13:30 PM is not a date"),
        ("student,due\nada,2026-20-10", "2026-20-10 is not a date"),
        ("student,submitted\nada,2026/10/20", "no time of day"),
        ("ada,2\nstudent,days\nzoe,1", "list.csv:1: this is above the headings"),
        ("ada,2\nzoe,1", "needs a line of headings"),
        ("student,days\nada,two", "not a number of days"),
        ("student,days\nada,1\nada,2", "list.csv:3: ada is listed twice"),
        ("student,days,due\nada,1,2026-10-20", "not both"),
        ("student,deadline\nada,2026-10-20", "nothing under due"),
        ("who,days\nada,1", "The headings are student"),
        ("student,submitted\nada,2026-10-20", "no time of day"),
        ("student,days\nRoe, Ada,1", "more cells than headings"),
    ],
)
def test_a_bad_list_of_extensions_names_the_cause(tmp_path, text, cause):
    (tmp_path / "list.csv").write_text(text)
    with pytest.raises(StaffError, match=cause):
        read_extensions(tmp_path / "list.csv", DUE)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[late]\nper_day = 10", "late.per_day: .* less than or equal to 1"),
        ("[late]\ngrace = 10", "late.grace: unknown key"),
        ("due = 2026-10-18T23:59:00", "due: .*timezone"),
        ('due = 2026-10-18\ntime_zone = "UTC"', "due: give the time of day"),
        ('time_zone = "New York"', "time_zone: .* not the name of a time zone"),
    ],
)
def test_a_bad_late_policy_names_the_cause(tmp_path, text, cause):
    (tmp_path / "course.toml").write_text(f'title = "A"\nseed = 1\n{text}')
    with pytest.raises(StaffError, match=cause):
        course_settings(tmp_path / "course.toml")
