"""The pages."""

import functools
import secrets
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode

from flask import Blueprint, Response, abort, g, redirect, request

from autograder.gradebook.history import Subject, this_user
from autograder.gradebook.records import Dates, Marks
from autograder.gradebook.rubric import guidance, rubric
from autograder.intake.people import squashed
from autograder.report import decisions
from autograder.report.markdown import render
from autograder.report.pages import templates
from autograder.review.answers import Answers, Filter, State
from autograder.review.desk import desk, handin_at, marker_name, tab
from autograder.review.groups import groups
from autograder.review.roll import Handin, Roll

views = Blueprint("views", __name__)
TEMPLATES = Path(__file__).with_name("templates")


@views.before_request
def sit_down() -> None:
    """One page at a time, so that each is of one moment and two markers cannot claim one answer."""
    g.has_lock = desk().lock.acquire()
    desk().catch_up()


@views.teardown_request
def stand_up(_: BaseException | None) -> None:
    if g.pop("has_lock", False):
        desk().lock.release()


@views.get("/style.css")
def style() -> Response:
    return Response(templates(TEMPLATES).get_template("review.css").render(), mimetype="text/css")


@views.get("/")
def home() -> bytes:
    roll, marks = desk().roll, desk().marks
    return _page(
        "home.html",
        questions=list(desk().answers.values()),
        flagged=_flagged(roll, marks),
        groups=[each for each in groups(roll, marks) if not each.example.hints and not each.is_marked],
        disagreements=desk().book.history.disagreements(),
        is_published=desk().seen <= roll.run.published_to,
    )


@views.get("/questions/<name>")
def answers(name: str) -> bytes:
    found = _answers(name)
    later = [each for each in desk().answers.values() if each.question.number > found.question.number]
    elsewhere = len(set(found.waiting_after("")) & set(desk().claims.of_others(tab(), name)))
    return _page(
        "answers.html",
        elsewhere=elsewhere,
        later=next((each.question for each in later if each.waiting), None),
        answers=found,
        shown=found.chosen(_filter()),
        filter=_filter(),
    )


@views.get("/questions/<name>/next")
def next_answer(name: str) -> Any:
    taken, waiting = (
        desk().claims.of_others(tab(), name),
        _answers(name).waiting_after(request.args.get("after", "")),
    )
    if address := next((each for each in waiting if each not in taken), None):
        desk().claims.hold(tab(), marker_name(), name, address)
    return redirect(f"/questions/{quote(name)}/{address}" if address else f"/questions/{quote(name)}")


@views.get("/questions/<name>/<address>")
def answer(name: str, address: str) -> bytes:
    found = _answers(name)
    history = desk().book.history.of(Subject("mark", handin_at(desk().roll, address).ids[0], found.key))
    chosen = [each.handin.address for each in found.chosen(_filter())]
    return _page(
        "answer.html",
        claim=(name, address),
        answers=found,
        answer=found.all[address],
        guidance=guidance(found.question),
        history=history,
        previous=max((each for each in chosen if each < address), default=None),
        following=min((each for each in chosen if each > address), default=None),
        also_open=desk().claims.of_others(tab(), name).get(address),
        listed=rubric(found.question, Marks()),
        new_item=secrets.token_hex(4),
    )


@views.get("/code")
def code() -> bytes:
    roll, marks = desk().roll, desk().marks
    return _page("code.html", flagged=_flagged(roll, marks), groups=groups(roll, marks))


@views.get("/code/<exercise>/<id_>")
def group(exercise: str, id_: str) -> bytes:
    roll, marks = desk().roll, desk().marks
    found = next((each for each in groups(roll, marks) if (each.exercise, each.id) == (exercise, id_)), None)
    if not found:
        abort(404, "No answers behave like this since the last regrade.")
    return _page("group.html", group=found)


@views.get("/submissions")
def submissions() -> bytes:
    roll, marks, search = desk().roll, desk().marks, _filter().search
    finals = {roll.of_student[final.student.id].address: final for final in roll.finals(marks)}
    shown = [(handin, finals[address]) for address, handin in roll.handins.items() if handin.fits(search)]
    if _shows_names():
        shown.sort(key=lambda row: squashed(row[0].called(with_names=True)))
    return _page("submissions.html", shown=shown, search=search)


@views.get("/submissions/<address>")
def submission(address: str) -> bytes:
    roll = desk().roll
    handin = handin_at(roll, address)
    history, marks = desk().book.history.of_students(handin.ids), desk().marks
    waiting = [each for each in _flagged(roll, marks) if each != address]
    return _page(
        "submission.html",
        handin=handin,
        final=next(roll.finals(marks, handin)),
        flags=_flags(roll, marks, handin),
        dates=next((marks.dates[each] for each in handin.ids if each in marks.dates), Dates()),
        history=history,
        following=next((each for each in waiting if each > address), next(iter(waiting), None)),
    )


def problem_page(message: str) -> bytes:
    return templates(TEMPLATES).get_template("problem.html").render(message=message).encode()


def _shows_names() -> bool:
    return request.cookies.get("cpsy-names") == "shown"


def _filter() -> Filter:
    return Filter(*(request.args.get(name, "").strip() for name in ("search", "item", "only")))


def _answers(name: str) -> Answers:
    return desk().answers.get(name) or abort(404, "The assignment no longer has this question.")


def _flags(roll: Roll, marks: Marks, handin: Handin) -> list[str]:
    return list(dict.fromkeys(flag for final in roll.finals(marks, handin) for flag in final.flags))


def _flagged(roll: Roll, marks: Marks) -> dict[str, list[str]]:
    found = {
        roll.of_student[each.student.id].address: each.flags for each in roll.finals(marks) if each.flags
    }
    return dict(sorted(found.items()))


def _page(template: str, claim: tuple[str, str] | None = None, **values: Any) -> bytes:
    roll, marks = desk().roll, desk().marks
    if claim and tab():
        desk().claims.hold(tab(), marker_name(), *claim)
    else:
        desk().claims.release(tab())
    kept = urlencode({name: value for name, value in vars(_filter()).items() if value})
    shared = {
        "roll": roll,
        "run": roll.run,
        "book": desk().id,
        "seen": desk().seen,
        "user": this_user(),
        "names": _shows_names(),
        "query": f"?{kept}" if kept else "",
        "State": State,
        "markdown": functools.partial(render, pictures=desk().book.picture),
        "about": functools.partial(decisions.about, run=roll.run),
        "said": functools.partial(decisions.said, run=roll.run, marks=marks),
    }
    return templates(TEMPLATES).get_template(template).render(shared | values).encode(errors="replace")
