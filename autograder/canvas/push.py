"""Write a plan to Canvas, so that a second run repeats nothing, wherever the first one stopped."""

import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from autograder.canvas import connection
from autograder.canvas.assignment import CanvasAssignment
from autograder.canvas.connection import Refused
from autograder.canvas.plan import Change, Plan, Planner
from autograder.errors import StaffError
from autograder.gradebook.book import Book

BATCH = 50  # students in one job
JOB_WAIT = 600  # seconds
UNANSWERED_WAIT = 300  # for a job that Canvas may or may not have been given
NOTE = "canvas_job"


@dataclass
class Job:
    """Noted before it is sent. Until it has run, Canvas looks as if it still needed those comments."""

    users: list[int]
    sent: float
    number: int | None = None


def unfinished_job(book: Book) -> Job | None:
    return book.recall(NOTE, Job)


def finish(canvas: CanvasAssignment, book: Book, planner: Planner, job: Job) -> None:
    if job.number is None or not _saw_the_end(canvas, job.number):
        while time.time() < job.sent + UNANSWERED_WAIT:
            if planner.plan(canvas.records()).changes.keys().isdisjoint(job.users):
                break
            time.sleep(5 * connection.PAUSE)
    book.remember(NOTE, None)


def _saw_the_end(canvas: CanvasAssignment, number: int) -> bool:
    """False if Canvas will not show the job, as to another TA."""
    start = time.monotonic()
    with suppress(Refused):
        while not canvas.has_ended(number):
            if time.monotonic() > start + JOB_WAIT:
                raise StaffError("Canvas is still writing the grades. Run the command again later.")
            time.sleep(connection.PAUSE)
        return True
    return False


def push(canvas: CanvasAssignment, book: Book, planner: Planner, agreed: Plan) -> Plan:
    """Gives what there is to do afterwards, as read back from Canvas."""
    changes = list(agreed.changes.values())
    for start in range(0, len(changes), BATCH):
        _write(canvas, book, planner, changes[start : start + BATCH])
    return planner.plan(canvas.records())


def _write(canvas: CanvasAssignment, book: Book, planner: Planner, batch: Sequence[Change]) -> None:
    files = {
        each.record.user_id: canvas.upload(each.record.user_id, each.page_name, planner.page(each.final))
        for each in batch
        if each.version
    }
    # Uploads and the question take time, in which a student can hand in again or be excused.
    current, by_user = planner.plan(canvas.records()).changes, {}
    for agreed in batch:
        if (now := current.get(user := agreed.record.user_id)) and _is_within(now, agreed):
            by_user[user] = _fields(now, files.get(user))
    if not by_user:
        return
    book.remember(NOTE, job := Job(list(by_user), time.time()))
    try:
        job.number = canvas.start_writing(by_user)
    except Refused:
        book.remember(NOTE, None)
        raise
    book.remember(NOTE, job)
    finish(canvas, book, planner, job)


def _is_within(now: Change, agreed: Change) -> bool:
    is_same_grade = (now.score, now.record.entered_score) == (agreed.score, agreed.record.entered_score)
    return (now.score is None or is_same_grade) and now.version in ("", agreed.version)


def _fields(change: Change, file: int | None) -> dict[str, Any]:
    fields: dict[str, Any] = {} if change.score is None else {"posted_grade": f"{change.score:.10g}"}
    if change.version:
        text = f"Your feedback is in {change.page_name}. Download it, and open it in a browser."
        fields |= {"text_comment": text, "file_ids": [file]}
    return fields
