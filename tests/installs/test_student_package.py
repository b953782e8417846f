"""A student's first minutes on any platform: a clean environment, the unpacked zip, and the starter's code."""

import os
import subprocess
import venv

import pytest

from autograder.release.starter import solved
from autograder.release.student import student_files
from tests.toy import ToyCopy, write_files


@pytest.mark.notebook
def test_the_first_cell_installs_all_that_the_checks_need_and_no_engine(tmp_path, monkeypatch):
    monkeypatch.setenv("CPSY_CACHE", str(tmp_path / "cache"))
    assignment = ToyCopy(tmp_path / "course").assignment
    folder = write_files(tmp_path / "work", student_files(assignment))
    venv.create(tmp_path / "venv", with_pip=True)
    python = tmp_path / "venv" / ("Scripts" if os.name == "nt" else "bin") / "python"
    environment = os.environ | {"PYTHONPATH": "", "PYTHONUTF8": "1"}

    cells = [cell.source for cell in solved(assignment).cells if cell.cell_type == "code"]
    report = 'print(grader.check("span"))\nfrom importlib.util import find_spec as has\n'
    report += 'print(has("nbgrader"), has("autograder"))'
    script = "\n".join([*cells[:-1], report])
    done = subprocess.run(
        [python, "-"], input=script, cwd=folder, env=environment, capture_output=True, encoding="utf-8"
    )
    assert done.returncode == 0, done.stderr
    assert (
        "Ready for toy." in done.stdout
        and "Hidden cases decide" in done.stdout
        and done.stdout.endswith("None None\n")
    )
