import pytest

from autograder.release.student import release
from tests.toy import ToyCopy


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    """The toy assignment, released; the course's other assignment is not."""
    assignment = ToyCopy(tmp_path_factory.mktemp("course")).assignment
    release(assignment)
    return assignment
