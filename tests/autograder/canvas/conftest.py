import pytest

from autograder.canvas import connection
from tests.autograder.canvas.imitation import TOKEN, Canvas
from tests.autograder.gradebook.sample import GRAND_MEAN, notebook

SETTINGS = "due = 2020-10-18T23:59:00-04:00\n[late]\nper_day = 0.1\n"
RIGHT, WRONG = notebook(answers=[]), notebook(answers=[], **GRAND_MEAN)  # 10 and 6 points
A_DAY_LATE = "2020-10-19T12:00:00Z"


@pytest.fixture
def canvas(monkeypatch):
    """Four invented students: right, wrong, a day late, and absent."""
    monkeypatch.setenv("CANVAS_TOKEN", TOKEN)
    monkeypatch.setattr(connection, "PAUSE", 0.001)
    canvas = Canvas()
    for user, name in enumerate(["Roe, Ada", "Doe, Ben", "Núñez, Zoë", "Moe, Di"], start=101):
        canvas.enrol(user, name)
    canvas.hand_in(101, {"toy.ipynb": RIGHT})
    canvas.hand_in(102, {"toy.ipynb": WRONG})
    canvas.hand_in(103, {"toy.ipynb": RIGHT}, A_DAY_LATE)
    yield canvas
    canvas.close()


class Ta:
    def __init__(self, cpsy, canvas, folder):
        self._cpsy, self._canvas, self.folder = cpsy, canvas, folder
        self.settings = cpsy.own_course(SETTINGS) / "assignment.toml"

    def pull(self, code=0):
        return self._cpsy("canvas", "pull", self._canvas.address, "--out", self.folder, code=code)

    def pull_and_grade(self, *options):
        return self.pull() + self._cpsy.grade(self.folder, *options)

    def push(self, *options, code=0):
        return self._cpsy("canvas", "push", self._canvas.address, self._cpsy.out, *options, code=code)


@pytest.fixture
def ta(cpsy, canvas, tmp_path):
    return Ta(cpsy, canvas, tmp_path / "pulled")
