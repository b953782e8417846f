"""`cpsy canvas pull` and `cpsy canvas push`."""

import shlex
from collections.abc import Callable, Iterator
from pathlib import Path

from autograder.canvas.assignment import CanvasAssignment, Settings
from autograder.canvas.connection import Address, read_address
from autograder.canvas.plan import Change, Plan, Planner
from autograder.canvas.pull import pull
from autograder.canvas.push import finish, push, unfinished_job
from autograder.errors import StaffError
from autograder.formgrader.marks import current_marks
from autograder.gradebook.book import Book
from autograder.gradebook.final_grade import final_grades
from autograder.gradebook.records import Run
from autograder.intake.people import Student
from autograder.report.terminal import say
from autograder.report.wording import points

AUTOMATIC = (
    "Posting is automatic, so students see each grade and comment at once. To look them over first, "
    'set the assignment\'s "Grade Posting Policy" to "Manually" in Canvas\'s gradebook.'
)


def pull_class(page: str, out: Path) -> bool:
    """False if some work could not be fetched."""
    canvas = CanvasAssignment(read_address(page))
    say(f"Fetching {canvas.settings.name}.")
    pulled = pull(canvas, out)
    everyone = pulled.enrolled
    counts = {
        "Students": len(everyone),
        "With a submission": sum(bool(each.folder) for each in everyone),
        "With their own due date": sum(each.due != pulled.due for each in everyone),
        "Excused": sum(each.excused for each in everyone),
    }
    say(" ".join(f"{label}: {count}." for label, count in counts.items()))
    if lacking := [each for each in everyone if each.problem]:
        say("Not fetched, and so not graded until you pull again", style="red")
        say(*(f"  {_called(each.student)}: {each.problem}" for each in lacking))
    say(f"To grade them, run `cpsy grade ASSIGNMENT {shlex.quote(str(out))} --out DIR`.")
    return not lacking


def push_grades(
    page: str, out: Path, confirm: Callable[[], bool], with_feedback: bool, unmarked_as_zero: bool
) -> bool:
    """False if something that was agreed to is not in Canvas afterwards."""
    address, book = read_address(page), Book(out)
    with book.editing() as run:
        _require_pull(run, address, out)
        canvas = CanvasAssignment(address)
        _require_gradable(canvas.settings)
        current_marks(book)
        finals, penalises = list(final_grades(book, run, book.decided(), [])), canvas.takes_off_for_lateness()
        planner = Planner(
            run, finals, book.picture, canvas.settings, penalises, with_feedback, unmarked_as_zero
        )
        if job := unfinished_job(book):
            say("The last push was cut short. Waiting up to a few minutes for Canvas to finish it.")
            finish(canvas, book, planner, job)
        plan = planner.plan(canvas.records())
        _show(plan, run, canvas.settings)
        if not plan.changes:
            say("There is nothing to write.")
            return True
        if not confirm():
            say("Nothing was written.")
            return True
        return _show_outcome(plan, push(canvas, book, planner, plan), canvas.settings)


def _require_pull(run: Run, address: Address, out: Path) -> None:
    if not run.roster.pulled:
        raise StaffError(
            f"{out} was not graded from `cpsy canvas pull`, so nothing says which attempts were graded. "
            "Pull, and grade that folder with the same --out. The marks stay."
        )
    if run.roster.pulled.address != str(address):
        raise StaffError(f"The grades in {out} are for {run.roster.pulled.address}, not {address}.")


def _require_gradable(settings: Settings) -> None:
    if not settings.published:
        raise StaffError(f"{settings.name} is not published, and Canvas takes no grades until it is.")
    if settings.grading_type in ("pass_fail", "not_graded"):
        raise StaffError(f'{settings.name} takes no points. In Canvas, set "Display Grade as" to "Points".')
    if settings.moderated_grading or settings.anonymize_students:
        raise StaffError(f"{settings.name} is moderated or anonymous. Enter its grades in Canvas.")


def _show(plan: Plan, run: Run, settings: Settings) -> None:
    if plan.changes:
        say(f"To write to {settings.name}: {len(plan.changes)}", style="bold")
        say(*(f"  {_called(each.final.student)}: {_described(each)}" for each in plan.changes.values()))
    if plan.left:
        say(f"Left alone: {len(plan.left)}", style="bold")
        say(*(f"  {_called(student)} {why}." for student, why in plan.left))
    if run.missing:
        say(f"With no submission, and so given no grade: {len(run.missing)}.")
    if plan.settled:
        say(f"Already in Canvas: {len(plan.settled)}.")
    say(*_warnings(plan, run, settings), style="yellow")


def _warnings(plan: Plan, run: Run, settings: Settings) -> Iterator[str]:
    if plan.withheld and plan.last_deadline:
        yield (
            f"Feedback pages held back: {plan.withheld}. They name the hidden cases, and would be seen before the "
            f"last deadline, {run.policy.local(plan.last_deadline):%Y-%m-%d %H:%M %z}. Push again after that."
        )
    if not plan.changes:
        return
    if settings.points_possible != run.outline.points:
        yield (
            f"Canvas has {points(settings.points_possible or 0)} points for {settings.name}, "
            f"and the totals are out of {points(run.outline.points)}. They are not scaled."
        )
    if not settings.post_manually:
        yield AUTOMATIC
    elif posted := sum(bool(each.record.posted_at) for each in plan.changes.values()):
        yield f"Students whose grades are already posted, and who will see the change at once: {posted}."


def _show_outcome(agreed: Plan, after: Plan, settings: Settings) -> bool:
    undone = [change for user, change in agreed.changes.items() if user not in after.settled]
    say(f"Written and read back: {len(agreed.changes) - len(undone)} of {len(agreed.changes)}.")
    reasons = {student.id: why for student, why in after.left}
    for change in undone:
        student, still = change.final.student, after.changes.get(change.record.user_id)
        why = f"still needs: {_described(still)}" if still else reasons[student.id]
        say(f"  {_called(student)} {why}.", style="red")
    if undone:
        say("Run the same command again. It sends only what is missing.")
    elif settings.post_manually and not all(each.record.posted_at for each in agreed.changes.values()):
        say('Students see new grades once you choose "Post grades" in Canvas\'s gradebook.')
    return not undone


def _described(change: Change) -> str:
    before = "no grade" if change.record.entered_score is None else points(change.record.entered_score)
    parts = [
        "" if change.score is None else f"{before} to {points(change.score)}",
        "feedback page" if change.version else "",
    ]
    notes = f" ({'; '.join(change.notes)})" if change.notes else ""
    return ", ".join(filter(None, parts)) + notes


def _called(student: Student) -> str:
    return f"{student.name} ({student.id})" if student.name else student.id
