"""What every route needs: the gradebook, the class, and who is asking."""

import socket
import threading
from urllib.parse import unquote

from flask import abort, current_app, request

from autograder.gradebook.book import Book, take_in
from autograder.gradebook.history import this_user
from autograder.gradebook.records import Run, digest
from autograder.review.answers import Answers
from autograder.review.claims import Claims
from autograder.review.roll import Handin, Roll


class Desk:
    """It follows the gradebook, whoever writes to it. During a regrade it keeps the class as it was before."""

    def __init__(self, book: Book) -> None:
        self.book, self.claims, self.lock = book, Claims(), threading.RLock()
        # So that a page left open cannot write to another folder.
        self.id = digest(f"{socket.gethostname()} {book.out.resolve()}")[:12]
        self._version = book.version()
        self._read(book.finished_run())

    def _read(self, run: Run) -> None:
        self.roll = Roll(self.book, run)
        # In this order, so that a page never claims to have seen more than it shows.
        self.seen, self.marks = self.book.history.newest(), self.book.decided()
        self.answers = {
            name: Answers(self.roll, each, self.marks) for name, each in self.roll.questions.items()
        }

    def catch_up(self) -> None:
        """With the lock held."""
        if (version := self.book.version()) != self._version and (run := self.book.run()):
            if run.finished:
                self._read(run)
            self._version, self.roll.run.merged = version, run.merged
        for decision in self.book.history.since(self.seen):
            take_in(self.marks, decision)
            self.seen, (kind, owner, _) = decision.number, decision.subject
            if kind == "rubric" and owner in self.answers:
                self.answers[owner] = Answers(self.roll, self.roll.questions[owner], self.marks)
            for answers in self.answers.values() if owner in self.roll.of_student else ():
                answers.read_again(self.roll.of_student[owner], self.marks)


def desk() -> Desk:
    return current_app.config["DESK"]


def marker_name() -> str:
    return " ".join(unquote(request.cookies.get("cpsy-marker", "")).split())[:60] or this_user()


def tab() -> str:
    return request.headers.get("X-Tab", "")


def handin_at(roll: Roll, address: str) -> Handin:
    return roll.handins.get(address) or abort(404, "This submission is no longer among the graded ones.")
