"""The code that a class was graded on, read again from the download."""

import copy
from contextlib import suppress

from autograder.errors import StaffError
from autograder.grade.key import AnswerKey
from autograder.grade.work import Work
from autograder.gradebook.book import Book
from autograder.intake.choose import choose_work
from autograder.report import terminal
from autograder.workflows.downloads import follow_the_folder, found_submissions
from cpsy_check.reading.cells import Unreadable

STORED = (
    "The gradebook's copy of each answer is used instead, which lacks the student's own helpers and imports."
)


def graded_work(book: Book, key: AnswerKey) -> dict[str, Work]:
    """By student. Whoever's files are gone, unreadable or changed since they were graded is left out."""
    run, works, changed = copy.deepcopy(book.finished_run()), {}, []
    follow_the_folder(run, book.out.resolve())
    try:
        with found_submissions(book, run, run.outline.exercises) as submissions:
            for submission, student in ((each, student) for each in submissions for student in each.students):
                with suppress(Unreadable):
                    upload, graded = submission.read(), book.graded(student.id)
                    if graded and graded.work == upload.digest():
                        work = choose_work(upload, key)
                        works[student.id] = Work(work.cells, work.modules)
                    elif graded:
                        changed.append(student.id)
    except StaffError as error:
        terminal.say(f"The submissions could not be read again. {error} {STORED}", style="yellow")
    if changed:
        terminal.say(
            f"Changed since they were graded: the files of {', '.join(changed)}. {STORED}", style="yellow"
        )
    return works
