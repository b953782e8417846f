"""What the server refuses, and what a save that is sent twice does."""

import http.client
import itertools
import json
import re
import socket
from urllib.parse import urlsplit

import psutil
import pytest

from autograder.gradebook.book import Book
from tests.autograder.gradebook.sample import grades


class Client:
    def __init__(self, server):
        self.port, self.query = server.port, urlsplit(server.address).query

    def __call__(self, path, body=None, token=True, **headers):
        connection = http.client.HTTPConnection("127.0.0.1", self.port)
        if body is not None:
            headers = {
                "Origin": f"http://127.0.0.1:{self.port}",
                "Content-Type": "application/json",
            } | headers
            body = json.dumps(body)
        address = f"{path}?{self.query}" if token else path
        connection.request("POST" if body else "GET", address, body, {k: v for k, v in headers.items() if v})
        reply = connection.getresponse()
        self.headers, self.text = reply.headers, reply.read().decode()
        connection.close()
        return reply.status

    def a_save(self, **fields):
        assert self("/questions/reading_spread/next") == 302 and self(self.headers["Location"]) == 200
        book, who = (re.search(f'{name}="(.+?)"', self.text)[1] for name in ("data-book", 'name="who" value'))
        return {"book": book, "action": "first-action", "seen": 0, "fields": {"who": [who], **fields}}


MARKS = "/marks/written-reading_spread"


def test_only_this_machine_with_the_token_is_answered(cpsy, graded, serve):
    ask = Client(server := serve())
    listening = [
        each.laddr.ip for each in server.process.net_connections() if each.status == psutil.CONN_LISTEN
    ]
    assert listening == ["127.0.0.1"]
    save = ask.a_save(points=["1"])
    assert "script-src 'self'" in ask.headers["Content-Security-Policy"]
    assert "HttpOnly" in ask.headers["Set-Cookie"] and "SameSite=Strict" in ask.headers["Set-Cookie"]
    for path in ("/", "/code", "/static/page.js", "/?token=", "/?token=%C3%A9"):
        assert ask(path, token=False) == 403 and "Submission" not in ask.text
    assert ask("/", Host=f"elsewhere.example:{ask.port}") == 403 and "Set-Cookie" not in ask.headers
    assert ask("/", Host="localhost:9000") == 200  # the near end of a tunnel
    assert ask(MARKS, save, token=False) == 403
    for origin in ("http://elsewhere.example", f"http://127.0.0.1:{ask.port + 1}", "null", ""):
        assert ask(MARKS, save, Origin=origin) == 403
    assert ask(MARKS, save | {"book": "another"}) == 403 and "another folder" in ask.text
    assert not Book(cpsy.out).history.current()


def test_bad_saves_are_refused_and_a_repeated_one_counts_once(cpsy, graded, serve):
    ask = Client(serve())
    for points in ("15", "-1", "nan", "1e0", "one", "1.5.", "2.001"):
        assert ask(MARKS, ask.a_save(points=[points])) == 400, points
    assert ask(MARKS, ask.a_save(item=["unknown"])) == 400
    assert ask(MARKS, ask.a_save(reason=["x" * 30_000])) == 400 and "limit is 20,000" in ask.text
    assert ask(MARKS, ask.a_save(who=["nobody:x"])) == 404 and ask("/marks/nothing", ask.a_save()) == 404
    assert ask(MARKS, {"fields": 3}) == 400 and not Book(cpsy.out).history.current()

    save = ask.a_save(points=["1"])
    later = save | {
        "action": "second-action",
        "known": [save["action"]],
        "fields": save["fields"] | {"points": ["2"]},
    }
    assert [ask(MARKS, each) for each in (save, save, later, save)] == [200] * 4
    (latest,) = (history := Book(cpsy.out).history).current()
    first, second = history.of(latest.subject)
    assert second == latest and json.loads(latest.value)["points"] == 2 and latest.replaces == [first.id]


def test_marks_can_be_saved_while_another_command_holds_the_folder(cpsy, graded, serve):
    ask = Client(server := serve())
    with Book(cpsy.out).locked():
        assert ask(MARKS, ask.a_save(points=["2"])) == 200
    server.stop()
    assert sorted(row["question_1"] for row in grades(cpsy.out).values()) == ["", "", "", "2"]


@pytest.mark.parametrize("is_graded", [False, True])
def test_it_says_why_it_cannot_start(cpsy, request, is_graded):
    if is_graded:
        request.getfixturevalue("graded")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        said = cpsy("review", cpsy.out, "--no-browser", "--port", taken.getsockname()[1], code=1)
    assert ("Choose another with --port" if is_graded else "holds no grades") in said


def test_every_link_leads_to_a_page_before_and_after_marking(cpsy, graded, serve):
    ask = Client(serve())
    for _ in range(2):
        waiting, visited = ["/"], set()
        while waiting:
            visited.add(path := waiting.pop())
            assert ask(path) in (200, 302), path
            waiting += set(re.findall(r'href="(/[^"?#]*)', ask.text)) - visited - set(waiting)
        assert len(visited) > 15
        for student, question in itertools.product(grades(cpsy.out), ("1", "2")):
            cpsy("mark", cpsy.out, student, question, 1)
    assert ask("/") == 200 and ask.text.count(">done<") == 2
