"""What the pages send. Each save is a form's whole state, and may be sent any number of times."""

from typing import Any

from flask import Blueprint, abort, request
from pydantic import BaseModel, Field

from autograder.gradebook.extensions import parse_dates
from autograder.gradebook.history import Clash, Seen
from autograder.gradebook.marker import Marker, typed_points
from autograder.gradebook.records import Dates, Mark, RubricItem
from autograder.report.decisions import said
from autograder.review.desk import desk, handin_at, marker_name, tab
from autograder.review.roll import Roll
from autograder.workflows.publish import publish

saves = Blueprint("saves", __name__)
Reply = dict[str, Any]
SAVED: Reply = {"saved": True}


class Save(BaseModel):
    book: str
    action: str = Field(min_length=8, max_length=64)
    seen: int
    known: list[str] = []  # later actions: the page's own, and those that the marker chose to replace
    fields: dict[str, list[str]] = {}

    def text(self, name: str) -> str:
        return "".join(self.fields.get(name, [])).strip().encode(errors="replace").decode()


def _received() -> tuple[Save, Roll, Marker]:
    with desk().lock:
        desk().catch_up()
    save, roll = Save.model_validate(request.get_json()), desk().roll
    if save.book != desk().id:
        abort(
            403,
            "This page belongs to another folder than the one that is being served. Start that one again.",
        )
    return save, roll, Marker(desk().book, roll.run, marker_name(), Seen(save.seen, save.known), save.action)


@saves.errorhandler(Clash)
def clash(error: Clash) -> tuple[Reply, int]:
    theirs = said(error.theirs, desk().roll.run, desk().book.decided(""))
    return {"error": f"{error} Theirs: {theirs}.", "theirs": error.theirs.action}, 409


@saves.post("/marks/<key>")
def mark(key: str) -> Reply:
    """Each `who` is an address, and the digest of the answer that was shown."""
    save, roll, marker = _received()
    shown = [each.partition(":") for each in save.fields.get("who", [])] or abort(
        400, "No submission is chosen."
    )
    work = {student: digest for address, _, digest in shown for student in handin_at(roll, address).ids}
    if key not in handin_at(roll, shown[0][0]).work:
        abort(404, "The assignment no longer has this question.")
    items = [each for each in save.fields["item"] if each] if "item" in save.fields else None
    given = (
        Mark(None)
        if save.text("clear")
        else Mark(typed_points(save.text("points")), save.text("reason"), items=items)
    )
    marker.mark(key, work, given)
    return SAVED


@saves.post("/questions/<name>/items/<id_>")
def item(name: str, id_: str) -> Reply:
    save, roll, marker = _received()
    question = roll.questions.get(name) or abort(404, "The assignment no longer has this question.")
    given = (
        None
        if save.text("clear")
        else RubricItem(save.text("text"), typed_points(save.text("points")) or 0.0)
    )
    marker.set_item(question, id_, given)
    return SAVED


@saves.post("/submissions/<address>/dates")
def dates(address: str) -> Reply:
    save, roll, marker = _received()
    handin, typed = handin_at(roll, address), [save.text(name) for name in ("due", "days", "submitted")]
    given = parse_dates(roll.run.local_due, *typed) if any(typed) else Dates()
    given.waived, given.reason = bool(save.text("waived")), save.text("reason")
    given.work = handin.graded.work if given.submitted else ""
    marker.set_dates(handin.ids, given if (any(typed) or given.waived) and not save.text("clear") else None)
    return SAVED


@saves.post("/submissions/<address>/flags")
def flags(address: str) -> Reply:
    save, roll, marker = _received()
    changes: dict[str, bool | None] = dict.fromkeys(save.fields.get("lowered", []))
    changes |= dict.fromkeys(save.fields.get("raised", []), True) | dict.fromkeys(
        save.fields.get("seen_to", []), False
    )
    marker.set_flags(handin_at(roll, address).ids, changes)
    return SAVED


@saves.post("/restore")
def restore() -> Reply:
    save, _, marker = _received()
    marker.restore(save.text("decision"))
    return SAVED


@saves.post("/undo")
def undo() -> Reply:
    save, _, marker = _received()
    marker.undo(save.text("undone"))
    return SAVED


@saves.post("/publish")
def publish_now() -> Reply:
    _received()
    with desk().book.editing() as run:
        publish(desk().book, run)
    return SAVED


@saves.post("/leave")
def leave() -> Reply:
    desk().claims.release(tab())
    return {}
