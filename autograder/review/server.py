"""Serve the marking page on a graded folder."""

import logging
import socket
import webbrowser
from pathlib import Path

from flask import Flask, Response, jsonify, request
from pydantic import ValidationError
from waitress.server import create_server
from werkzeug.exceptions import HTTPException

from autograder.errors import StaffError
from autograder.formgrader.marks import current_marks
from autograder.gradebook.book import Book
from autograder.gradebook.database import Unusable
from autograder.report import terminal
from autograder.review.access import LOOPBACK, Access
from autograder.review.desk import Desk
from autograder.review.saves import saves
from autograder.review.views import problem_page, views
from autograder.workflows.downloads import add_figures

PORTS = range(8765, 8785)  # the first that is free, so that a page left open finds a restarted server
MAX_REQUEST = 2**20  # bytes


def application(book: Book, host: str = LOOPBACK[0]) -> tuple[Flask, Access]:
    desk = Desk(book)
    app, access = Flask(__name__), Access(host, f"cpsy-review-{desk.id}")
    app.config |= {"DESK": desk, "MAX_CONTENT_LENGTH": MAX_REQUEST}
    app.before_request(access.check)
    app.after_request(access.finish)
    app.register_blueprint(views)
    app.register_blueprint(saves)
    app.register_error_handler(HTTPException, lambda error: _refusal(error.description, error.code))
    app.register_error_handler(StaffError, lambda error: _refusal(str(error), 400))
    app.register_error_handler(Unusable, lambda error: _refusal(str(error), 503))
    app.register_error_handler(
        ValidationError, lambda _: _refusal("This is not a save from the marking page.", 400)
    )
    return app, access


def serve(out: Path, host: str, port: int | None, browser: bool) -> None:
    """Returns when it is interrupted."""
    book = Book(out.resolve())
    add_figures(book, book.finished_run())
    current_marks(book)
    app, access = application(book, host)
    listening = _listen(host, PORTS if port is None else [port])
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    server = create_server(app, sockets=[listening], max_request_body_size=2 * MAX_REQUEST)
    name = socket.gethostname() if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    address = f"http://{name}:{listening.getsockname()[1]}/?token={access.token}"
    print(f"The marking page is at {address}", flush=True)
    if host not in LOOPBACK:
        terminal.say(
            "Other machines can reach it, and nothing is encrypted. An SSH tunnel is safer.", style="yellow"
        )
    terminal.say("Press Ctrl-C here when you are done. That writes the grades and the feedback.")
    if browser:
        webbrowser.open(address)
    server.run()


def _listen(host: str, ports: range | list[int]) -> socket.socket:
    for port in ports:
        try:
            return socket.create_server(
                (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
            )
        except OSError as error:
            cause = error.strerror
    raise StaffError(f"Port {port} of {host} cannot be used: {cause}. Choose another with --port.")


def _refusal(message: str, status: int) -> Response:
    response = jsonify(error=message) if request.method == "POST" else Response(problem_page(message))
    response.status_code = status
    return response
