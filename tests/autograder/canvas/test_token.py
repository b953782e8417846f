"""The token goes to the Canvas that the TA names, and nowhere else. Every server here is the test's own."""

import logging

import pytest
from flask import redirect

from autograder.canvas.connection import read_address
from autograder.errors import StaffError
from tests.autograder.canvas.imitation import TOKEN
from tests.autograder.gradebook.sample import notebook, totals

LOOKS = """import os
def span(values):
    assert "CANVAS_TOKEN" not in os.environ
    return values.min(), np.ptp(values)"""


@pytest.mark.parametrize("direct_urls", [False, True])
def test_it_reaches_no_other_host_no_file_no_log_and_no_student(
    ta, canvas, cpsy, tmp_path, caplog, direct_urls
):
    caplog.set_level(logging.DEBUG)
    canvas.direct_urls = direct_urls
    canvas.hand_in(104, {"toy.ipynb": notebook(span=LOOKS, answers=[])})
    said = ta.pull_and_grade() + ta.push("--yes")
    assert totals(cpsy.out)["moedi_104"] == 10
    assert all(TOKEN in headers for _, _, headers, _ in canvas.seen)
    assert [method for method, *_ in canvas.store.seen] == ["GET"] * 4 + ["POST"] * 4
    assert TOKEN not in str(canvas.store.seen) and "Authorization" not in str(canvas.store.seen)
    assert "/api/v1/" in caplog.text and "Roe, Ada" not in caplog.text
    assert TOKEN[-4:] not in said + caplog.text
    assert not [
        path for path in tmp_path.rglob("*") if path.is_file() and TOKEN.encode() in path.read_bytes()
    ]


def test_a_next_page_or_a_redirect_elsewhere_is_not_followed(ta, canvas):
    canvas.links_to = canvas.store.site
    assert "the token goes only to" in ta.pull(code=1)
    canvas.before = lambda: redirect(f"{canvas.store.site}/api/v1/")
    assert "the token goes only to" in ta.pull(code=1) and not canvas.store.seen


def test_a_proxy_is_not_shown_plain_http(ta, canvas, monkeypatch):
    monkeypatch.setenv("http_proxy", canvas.store.site)
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    ta.pull()
    assert TOKEN not in str(canvas.store.seen)


@pytest.mark.parametrize(
    ("token", "cause"),
    [("", "Set CANVAS_TOKEN"), ("Wrong1", "does not accept"), ("Wrong1\n2", "Copy the token")],
)
def test_a_bad_token_is_named_but_not_shown(ta, monkeypatch, token, cause):
    monkeypatch.setenv("CANVAS_TOKEN", token)
    said = ta.pull(code=1)
    assert cause in said and "Wrong1" not in said


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (("<html>Log in</html>", 200), "not one of Canvas's"),
        (("", 404), "no such"),
        (("", 403), "not let you"),
    ],
)
def test_other_replies_name_their_cause(ta, canvas, reply, cause):
    canvas.before = lambda: reply
    assert cause in ta.pull(code=1)


def test_addresses():
    """Only read: nothing is sent."""
    plain = "https://canvas.example/courses/12/assignments/345"
    for text in (f" {plain}?module_item_id=6", f"{plain}/edit", "Canvas.Example/courses/12/assignments/345"):
        assert str(read_address(text)) == plain
    for text in (
        plain.replace("https", "http"),
        plain.replace("//", "//me@"),
        "https://canvas.example/courses/12",
    ):
        with pytest.raises(StaffError, match="https://"):
            read_address(text)
