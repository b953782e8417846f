import shutil
from pathlib import Path

import pytest

from autograder.course.model import Course
from autograder.release.student import release

TOY = Path(__file__).parents[2] / "toy_course"


class ToyCopy:
    """A copy of the toy course that a test may edit."""

    def __init__(self, root):
        self.root = root
        shutil.copytree(TOY / "solutions", root / "solutions")

    @property
    def assignment(self):
        return Course(self.root).assignment("toy")

    def edit(self, name, old, new):
        path = self.root / "solutions" / name
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new))


@pytest.fixture(autouse=True, scope="module")
def _own_key_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CPSY_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def toy(tmp_path):
    return ToyCopy(tmp_path / "course")


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    """The toy assignment, released; the course's other assignment is not."""
    assignment = ToyCopy(tmp_path_factory.mktemp("course")).assignment
    release(assignment)
    return assignment
