"""One real kernel, in which each test starts a fresh copy of the toy assignment."""

import shutil
from dataclasses import dataclass

import pytest
from jupyter_client.manager import start_new_kernel

from autograder.release.starter import solved, starter, to_bytes
from autograder.release.student import release
from tests.toy import ToyCopy

# Much quicker than %reset, which collects garbage.
FORGET = "[globals().pop(name) for name in set(globals()) - set(get_ipython().user_ns_hidden)];"


@dataclass
class Shown:
    text: str = ""
    html: str = ""
    error: str = ""  # the exception that stops Run All
    traceback: str = ""


class Student:
    def __init__(self, kernel, assignment, folder):
        self.kernel, self.assignment, self.folder = kernel, assignment, folder
        self.notebook = starter(assignment)
        shutil.copy(assignment.released / "public_checks.json", folder)
        self.run(FORGET)
        self.run(f"import os; os.chdir({str(folder)!r}); os.environ.pop('JPY_SESSION_NAME', None)")
        self.run_all()

    def run(self, code):
        shown = Shown()

        def collect(message):
            content = message["content"]
            shown.text += content.get("text", "") + content.get("data", {}).get("text/plain", "")
            shown.html += content.get("data", {}).get("text/html", "")
            shown.traceback += "\n".join(content.get("traceback", []))

        reply = self.kernel.execute_interactive(code, output_hook=collect, stop_on_error=False, timeout=300)
        shown.error = reply["content"].get("ename", "")
        return shown

    def run_all(self):
        for cell in self.notebook.cells[:-1]:
            if cell.cell_type == "code":
                shown = self.run(cell.source)
                assert not shown.error, shown.traceback

    def solve(self):
        self.notebook = solved(self.assignment)
        self.run_all()

    def cell(self, start):
        return next(cell for cell in self.notebook.cells if cell.source.startswith(start))

    def edit(self, start, old, new):
        """Change a cell and run it."""
        cell = self.cell(start)
        assert old in cell.source
        cell.source = cell.source.replace(old, new)
        return self.run(cell.source) if cell.cell_type == "code" else None

    def save(self, name="toy.ipynb"):
        (self.folder / name).write_bytes(to_bytes(self.notebook))
        return self.folder / name


@pytest.fixture(scope="package")
def assignment(tmp_path_factory):
    root = tmp_path_factory.mktemp("course")
    assignment = ToyCopy(root).assignment
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CPSY_CACHE", str(root / "cache"))
        release(assignment)
    return assignment


@pytest.fixture(scope="package")
def started():
    manager, client = start_new_kernel(startup_timeout=300)
    yield manager, client
    client.stop_channels()
    manager.shutdown_kernel()


@pytest.fixture
def kernel_manager(started):
    return started[0]


@pytest.fixture
def kernel(started):
    return started[1]


@pytest.fixture
def student(kernel, assignment, tmp_path):
    """Has opened the starter and run all its cells but the last."""
    return Student(kernel, assignment, tmp_path)
