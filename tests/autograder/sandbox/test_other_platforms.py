"""What macOS and Windows do, as far as Linux can imitate it. No Mac has compiled the sandbox's profile."""

import ctypes
import re
import shutil
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from autograder.grade.grader import Grader
from autograder.grade.work import Work
from autograder.sandbox import seatbelt
from autograder.sandbox.pool import Sandbox
from cpsy_check.reading.cells import cells_of
from tests.toy import cpsy, notebook, span_that

CRASHES_FORKS = "import os\nos.register_at_fork(after_in_child=lambda: os._exit(6))\n"
STRINGS = ctypes.POINTER(ctypes.c_char_p)
SANDBOX_INIT = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_char_p, ctypes.c_uint64, STRINGS, STRINGS)


@pytest.fixture
def as_on_macos(monkeypatch, tmp_path, toy_key):
    """A sandbox whose course has a library with this code."""
    monkeypatch.setenv("CPSY_SANDBOX_WITHOUT", "linux")
    (library := tmp_path / "course_library").mkdir()
    (secret := tmp_path / "secret").write_text("hidden cases")

    def start(code="", part=""):
        (library / "__init__.py").write_text(code)
        (library / "part.py").write_text(part)
        return Sandbox(toy_key.limits, [secret], is_batch=True, library=library)

    return start


def graded(key, sandbox, **changes):
    result = Grader(key, sandbox, timeout=2).grade(Work(cells_of(notebook(**changes), "toy.ipynb")))
    return [exercise.score for exercise in result.exercises], result.confinement


def test_the_fork_server_grades_without_linuxs_own_calls(toy_key, as_on_macos):
    hoards = span_that("hoard = [np.ones(2**22) for _ in range(25)]; import time; time.sleep(9)")
    with as_on_macos() as sandbox:
        assert graded(toy_key, sandbox) == ([4, 4, 2], "forked workers, confined by resource limits")
        assert graded(toy_key, sandbox, span=hoards)[0] == [4, 4, 0]
        assert "NOT protected" in sandbox.confinement  # the system sandbox was tried, and is not here


@pytest.mark.parametrize("code", [CRASHES_FORKS, "import os\nos._exit(6)"])
def test_workers_are_spawned_if_forks_crash_or_the_server_does(toy_key, as_on_macos, code):
    in_the_server = f"import sys\nif 'autograder.sandbox.server' in sys.modules:\n    exec({code!r})"
    with as_on_macos(in_the_server) as sandbox:
        scores, confinement = graded(toy_key, sandbox)
    assert scores == [4, 4, 2] and confinement.startswith("spawned workers")


def test_forks_are_tried_again_after_each_new_import(toy_key, as_on_macos):
    with as_on_macos(part=CRASHES_FORKS) as sandbox:
        assert sandbox.confinement.startswith("forked workers")
        sandbox.preload(["course_library.part"])
        scores, confinement = graded(toy_key, sandbox)
    assert scores == [4, 4, 2] and confinement.startswith("spawned workers")


def with_system_call(monkeypatch, status):
    """A C function of the signature that Apple's header gives, which notes what it is passed."""
    calls = []

    def note(text, flags, parameters, _):
        words = list(iter(iter(parameters).__next__, None))
        calls.append(
            (
                text.decode(),
                flags,
                {name.decode(): Path(path.decode()) for name, path in zip(words[::2], words[1::2])},
            )
        )
        return status

    def call(text, flags, parameters, error):
        return SANDBOX_INIT(note)(text, flags, parameters, error)

    monkeypatch.setattr(seatbelt, "libc", SimpleNamespace(sandbox_init_with_parameters=call))
    return calls


def test_the_profile_allows_libraries_and_scratch_and_no_secret(monkeypatch, tmp_path):
    calls, package = with_system_call(monkeypatch, 0), Path(np.__file__).resolve().parent
    scratch = tmp_path / 'a "quoted" (folder)'
    seatbelt.seatbelt([package / "tests", tmp_path / "solutions"])(str(scratch))
    [(text, flags, paths)] = calls
    assert flags == 0 and text.startswith("(version 1)\n(deny default)\n") and "network" not in text
    assert text.count("(") == text.count(")") and set(re.findall(r'\(param "(\w+)"\)', text)) == set(paths)
    rules = re.findall(r'\((allow|deny) file-read\* (?:file-write\* )?\(subpath \(param "(\w+)"', text)

    def may_read(path):
        return ["deny", *(verb for verb, name in rules if path.is_relative_to(paths[name]))][-1] == "allow"

    assert may_read(package / "__init__.py") and may_read(scratch / "own")
    assert not any(map(may_read, [package / "tests/a.py", tmp_path / "solutions/a.py", Path.home() / "a"]))


def test_a_refused_profile_is_an_error_and_not_an_unconfined_worker(monkeypatch, tmp_path):
    with_system_call(monkeypatch, -1)
    with pytest.raises(OSError, match="refused"):
        seatbelt.seatbelt([])(str(tmp_path))


def test_a_bundle_is_verified_without_bash(toy, tmp_path, monkeypatch):
    (tools := tmp_path / "tools").mkdir()
    for tool in ("chmod", "rm"):  # for scratch folders, which Windows removes without them
        (tools / tool).symlink_to(shutil.which(tool))
    monkeypatch.setenv("PATH", str(tools))
    monkeypatch.setenv("CPSY_SANDBOX_WITHOUT", "fork")
    run = cpsy("bundle", "toy", "--out", tmp_path / "out", "--verify", course=toy.root)
    assert "the reference 10 of 10" in run.stdout and "the starter 0 of 10" in run.stdout
