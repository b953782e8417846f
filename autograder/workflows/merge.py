"""`cpsy merge`: take in the marks from other copies of a graded folder."""

from collections.abc import Sequence
from pathlib import Path

from autograder.errors import StaffError
from autograder.formgrader.marks import current_marks
from autograder.gradebook.book import Book
from autograder.gradebook.records import Run
from autograder.report import terminal
from autograder.report.decisions import about, said
from autograder.workflows.publish import publish


def merge(out: Path, copies: Sequence[Path]) -> None:
    book, others = Book(out), [Book(copy) for copy in copies]
    with book.editing() as run:
        for other in others:
            if (theirs := other.finished_run().assignment) != run.assignment:
                raise StaffError(
                    f"{other.out} holds the grades of {theirs}, and {out} those of {run.assignment}."
                )
        for each in (book, *others):
            current_marks(each)  # so that Formgrader's are among them
        for other in others:
            terminal.say(
                f"Marks and other decisions taken from {other.out}: {book.history.merge(other.history)}."
            )
        overview = publish(book, run)
    if strangers := sorted(
        {student for student, own in book.decided().marks.items() if own}
        - {student.id for student in run.students}
        - set(run.merged)
    ):
        terminal.say(
            f"These have marks, which count once their work is graded here: {', '.join(strangers)}.",
            style="yellow",
        )
    _show_disagreements(book, run)
    terminal.show_files(overview, out)


def _show_disagreements(book: Book, run: Run) -> None:
    found, marks = book.history.disagreements(), book.decided()
    terminal.say(f"Disagreements: {len(found)}.", style="bold")
    for ours, theirs in found:
        student = "" if ours.subject.kind == "rubric" else f"{ours.subject.owner}, "
        terminal.say(
            f"  {student}{about(ours.subject, run)}",
            f"    counts now: {said(ours, run, marks)}, by {ours.marker}",
            f"    the other:  {said(theirs, run, marks)}, by {theirs.marker}",
        )
    if found:
        terminal.say(f"Settle them on the first page of `cpsy review {book.out}`.", style="yellow")
