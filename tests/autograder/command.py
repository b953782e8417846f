"""The `cpsy` command, as tests run it."""

import shutil
import subprocess
import sys

import psutil
import pytest

from autograder import cli
from tests.autograder.gradebook.sample import TOY_COURSE


class Cpsy:
    """The command, on the toy course, writing to `out`."""

    def __init__(self, folder, monkeypatch, capsys):
        self.course, self.out, self._folder = TOY_COURSE, folder / "out", folder
        self._monkeypatch, self._capsys = monkeypatch, capsys
        self.started = []

    def __call__(self, *arguments, code=0):
        self._monkeypatch.setattr(sys, "argv", ["cpsy", "--course", str(self.course), *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            cli.main()
        message = ended.value.code if isinstance(ended.value.code, str) else ""
        text = "".join(self._capsys.readouterr()) + message
        assert (1 if message else ended.value.code or 0) == code, text
        return text

    def grade(self, *arguments, code=0):
        return self("grade", "toy", *arguments, "--out", self.out, code=code)

    def start(self, *arguments, python=()):
        command = [sys.executable, "-u", *python, "-m", "autograder.cli", "--course", self.course, *arguments]
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        self.started.append(psutil.Popen(list(map(str, command)), cwd=TOY_COURSE.parents[1], **streams))
        return self.started[-1]

    def own_course(self, settings=""):
        """Gives the assignment's folder in a copy of the course, which a test may change."""
        self.course = shutil.copytree(TOY_COURSE, self._folder / "course")
        (self.course / "solutions/toy/assignment.toml").write_text(settings)
        return self.course / "solutions/toy"
