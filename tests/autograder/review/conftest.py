import re
from urllib.parse import urlsplit

import pytest

from tests.autograder.gradebook import sample
from tests.autograder.gradebook.sample import edit, folder_of, notebook

NAMES = ["ada", "ben", "cy", "Zoë"]


@pytest.fixture
def graded(cpsy, tmp_path):
    """Four invented students. The first question has two items of 1 point, and the second has no rubric."""
    master = cpsy.own_course("due = 2026-10-01T23:59:00Z\n[late]\nper_day = 0.1\n") / "toy.py"
    edit(master, "# - 2 points: says one.", "# - 1 point: says one.\n# - 1 point: says why.")
    code = {"ben": sample.ONLY_POSITIVE, "cy": sample.ONLY_POSITIVE, "Zoë": {"span": "def span(:"}}
    files = {
        f"{name}.ipynb": notebook(
            answers=[f"It is $x_{n}$, answer {'ABCD'[n]}.", "Outliers."], **code.get(name, {})
        )
        for n, name in enumerate(NAMES)
    }
    cpsy.grade(folder := folder_of(tmp_path / "class", files))
    return folder


class Server:
    def __init__(self, cpsy, port=0):
        self.process = cpsy.start("review", cpsy.out, "--port", port, "--no-browser")
        self.address = next(
            found[0] for line in self.process.stdout if (found := re.search(r"http://\S+", line))
        )
        self.port = urlsplit(self.address).port

    def kill(self):
        self.process.kill()
        self.process.communicate()

    def stop(self):
        self.process.terminate()
        said = self.process.communicate()[0]
        assert self.process.returncode == 0, said
        return said


@pytest.fixture
def serve(cpsy):
    return lambda port=0: Server(cpsy, port)
