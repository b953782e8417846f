"""The staff package, installed outside the checkout."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import pytest

from tests.toy import TOY, saved, span_that

pytestmark = [
    pytest.mark.notebook,
    pytest.mark.skipif(sys.platform != "linux", reason="Tests confinement too."),
]
ROOT = Path(__file__).parents[2]
SHIPPED = ["autograder", "cpsy_check", "cpsy_core", "solutions", "assignments", "datasets"]


def run(*command, cwd=None):
    environment = {
        name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "CPSY_DATA")
    }
    done = subprocess.run(list(map(str, command)), cwd=cwd, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def from_wheel(folder):
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", folder, ROOT)
    return next(folder.glob("cpsy-*.whl"))


def from_git(folder):
    for name in SHIPPED:
        shutil.copytree(ROOT / name, folder / "repository" / name)
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, folder / "repository")
    git = ["git", "-C", folder / "repository", "-c", "user.name=test", "-c", "user.email=test@example.org"]
    for command in (["init"], ["add", "."], ["commit", "--message", "A copy"]):
        run(*git, *command)
    return f"git+{(folder / 'repository').as_uri()}"


@pytest.mark.parametrize("source", [from_wheel, from_git])
def test_the_commands_work_and_workers_cannot_read_the_installed_course(source, tmp_path, monkeypatch):
    monkeypatch.setenv("CPSY_CACHE", str(tmp_path / "cache"))
    venv.create(tmp_path / "venv", symlinks=True)
    (packages,) = tmp_path.glob("venv/lib/*/site-packages")
    python, cpsy = tmp_path / "venv/bin/python", tmp_path / "venv/bin/cpsy"
    run(sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", source(tmp_path))
    (packages / "libraries.pth").write_text(sysconfig.get_path("purelib"))  # rather than install torch again
    assert str(packages) in run(python, "-c", "import autograder; print(autograder.__file__)", cwd=tmp_path)

    assert "report.html" in run(cpsy, "demo", "--out", "demo", cwd=tmp_path)
    run(cpsy, "bundle", "hw4_units", "--out", "zips", cwd=tmp_path)
    with zipfile.ZipFile(tmp_path / "zips/hw4_units-student.zip") as archive:
        run(
            cpsy,
            "grade",
            "hw4_units",
            archive.extract("hw4_units.ipynb", tmp_path),
            "--out",
            "blank",
            cwd=tmp_path,
        )
    assert json.loads((tmp_path / "blank/students/hw4_units/results.json").read_text())["score"] == 0

    master = packages / "cpsy_course/solutions/hw4_units/hw4_units.py"
    assert master.is_file()
    (tmp_path / "spy.ipynb").write_bytes(saved(span=span_that(f"open({str(master)!r}).read()")))
    run(cpsy, "--course", TOY, "grade", "toy", "spy.ipynb", "--out", "toy", cwd=tmp_path)
    results = (tmp_path / "toy/students/spy/results.json").read_text()
    assert json.loads(results)["score"] == 8 and "PermissionError" in results
