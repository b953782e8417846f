import pytest

from autograder.course.keys import answer_key, sandbox_for
from autograder.course.model import Course
from autograder.grade.grader import Grader
from tests.autograder.command import Cpsy
from tests.toy import TOY, ToyCopy


@pytest.fixture(autouse=True, scope="module")
def _own_key_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CPSY_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def toy(tmp_path):
    return ToyCopy(tmp_path / "course")


@pytest.fixture(scope="module")
def toy_key(_own_key_cache):
    return answer_key(Course(TOY).assignment("toy"))


@pytest.fixture(scope="module")
def toy_grader(toy_key):
    with sandbox_for(Course(TOY).assignment("toy")) as sandbox:
        yield Grader(toy_key, sandbox)


@pytest.fixture(scope="session")
def key_cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture
def cpsy(tmp_path, key_cache, monkeypatch, capsys):
    monkeypatch.setenv("CPSY_CACHE", str(key_cache))
    monkeypatch.delenv("FORCE_COLOR", raising=False)
    command = Cpsy(tmp_path, monkeypatch, capsys)
    yield command
    for process in command.started:
        if process.poll() is None:
            process.kill()
            process.communicate()
