"""What every route needs: the gradebook, the class, and who is asking."""

from dataclasses import dataclass, field
from urllib.parse import unquote

from flask import abort, current_app, request

from autograder.gradebook.book import Book
from autograder.gradebook.history import this_user
from autograder.review.claims import Claims
from autograder.review.roll import Handin, Roll, Rolls


@dataclass
class Desk:
    book: Book
    rolls: Rolls
    id: str  # of the folder, so that a page left open cannot write to another
    claims: Claims = field(default_factory=Claims)


def desk() -> Desk:
    return current_app.config["DESK"]


def marker_name() -> str:
    return " ".join(unquote(request.cookies.get("cpsy-marker", "")).split())[:60] or this_user()


def tab() -> str:
    return request.headers.get("X-Tab", "")


def handin_at(roll: Roll, address: str) -> Handin:
    return roll.handins.get(address) or abort(404, "This submission is no longer among the graded ones.")
