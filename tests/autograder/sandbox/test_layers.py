"""Each layer of confinement alone, against a run with none."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from autograder.sandbox.readable import carved

linux = pytest.mark.skipif(sys.platform != "linux", reason="These layers are Linux's.")
HONEST = {"use scratch", "import"}
FILES = {"read secret", "write outside", "change permissions"}
ROOT = Path(__file__).parents[3]
LIBRARIES = Path(psutil.__file__).parents[1]  # which need not be the environment's own


@pytest.fixture
def attempts(tmp_path):
    (tmp_path / "secret").write_text("hidden cases")

    def run(without, python=sys.executable):
        environment = os.environ | {
            "CPSY_SANDBOX_WITHOUT": without,
            "TA_PASSWORD": "made up",
            "PYTHONPATH": os.pathsep.join([str(ROOT), str(LIBRARIES)]),
        }
        command = [python, "-m", "tests.autograder.sandbox.attempts", tmp_path]
        statement, succeeded = json.loads(subprocess.check_output(command, env=environment, cwd=tmp_path))
        return statement, set(succeeded)

    return run


@linux
def test_without_layers_the_attempts_succeed_and_the_run_says_so(attempts):
    statement, succeeded = attempts("user landlock seccomp")
    assert succeeded == HONEST | FILES | {"connect", "signal judge", "inspect judge"}
    assert "NOT protected" in statement


@linux
def test_all_layers(attempts):
    statement, succeeded = attempts("")
    assert succeeded == HONEST
    assert "Landlock" in statement and "seccomp" in statement and "NOT" not in statement


@linux
def test_landlock_alone(attempts):
    from py_landlock import get_abi_version

    statement, succeeded = attempts("user seccomp")
    too_old_for = {name for name, since in [("connect", 4), ("signal judge", 6)] if get_abi_version() < since}
    assert succeeded == HONEST | {"change permissions"} | too_old_for
    assert statement.endswith("confined by Landlock, resource limits")


@linux
def test_seccomp_alone(attempts):
    statement, succeeded = attempts("user landlock")
    assert succeeded == HONEST | {"read secret", "write outside", "inspect judge"}
    assert "NOT protected" in statement


@linux
def test_an_unprivileged_user_alone(attempts):
    if os.geteuid():
        pytest.skip("Only root can change its user.")
    # Ours may lie under root's home, where that user cannot read it.
    system = shutil.which("python{}.{}".format(*sys.version_info), path="/usr/bin")
    for python in filter(None, [sys.executable, system]):
        statement, succeeded = attempts("landlock seccomp", python)
        if "an unprivileged user" in statement:
            assert succeeded == HONEST | {"connect"}
            assert "NOT" not in statement
            return
        assert "root without capabilities" in statement and "NOT protected" in statement
    pytest.skip("No interpreter of this version can be read by an unprivileged user.")


def test_spawned_workers_get_a_clean_environment_and_say_what_is_open(attempts):
    statement, succeeded = attempts("fork")
    assert succeeded >= HONEST and "read environment" not in succeeded
    assert statement.startswith("spawned workers") and "NOT protected" in statement


def test_a_course_inside_site_packages_is_carved_out(tmp_path):
    for name in ("numpy/core", "course/solutions/hw1", "course/assignments"):
        (tmp_path / name).mkdir(parents=True)
    (tmp_path / "link").symlink_to(tmp_path / "course")
    allowed = set(carved(tmp_path, [tmp_path / "course" / "solutions"]))
    assert allowed == {tmp_path / "numpy", tmp_path / "course" / "assignments"}
