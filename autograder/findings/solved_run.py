"""Run an assignment's solved notebook top to bottom in a real kernel, and collect its findings."""

import json
import os
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError

from autograder.course.model import Assignment
from autograder.errors import StaffError
from autograder.findings import Finding
from autograder.release.public import public_checks
from autograder.release.starter import solved, to_bytes
from autograder.release.student import student_files
from autograder.release.zips import write_zip
from cpsy_check.notebook.public import FILE_NAME

REPORT = """
def _report(path):
    import dataclasses, json, os, runpy, sys
    found = runpy.run_path(path)["findings"](globals()) if os.path.exists(path) else []
    rows = [dataclasses.asdict(each) for each in found]
    if sys.platform == "win32":
        peak = __import__("psutil").Process().memory_info().peak_wset / 2**20
    else:
        import resource
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    with open("report.json", "w") as file:
        json.dump([rows, peak], file, default=bool)
_report({path!r})
"""


@dataclass(frozen=True)
class SolvedRun:
    assignment: str
    findings: list[Finding]
    seconds: float
    peak_mb: float
    notebook: nbformat.NotebookNode


def run_solved(assignment: Assignment, keep_in: Path | None = None) -> SolvedRun:
    notebook, name = solved(assignment), f"{assignment.name}.ipynb"
    with _beside(assignment, notebook) as folder:
        report = REPORT.format(path=str(assignment.folder / "findings.py"))
        notebook.cells.append(nbformat.v4.new_code_cell(report))
        start = time.monotonic()
        _execute(assignment, notebook, folder)
        seconds = time.monotonic() - start
        rows, peak_mb = json.loads(Path(folder, "report.json").read_bytes())
    notebook.cells.pop()
    if keep_in:
        keep_in.mkdir(parents=True, exist_ok=True)
        nbformat.write(notebook, keep_in / name)
    return SolvedRun(assignment.name, [Finding(**row) for row in rows], seconds, peak_mb, notebook)


def write_solutions(assignment: Assignment, out: Path) -> Path:
    """The student zip, with the notebook solved and run."""
    notebook = solved(assignment, with_rubrics=False)
    del notebook.cells[-2:]  # on how to submit
    with _beside(assignment, notebook) as folder:
        _execute(assignment, notebook, folder)
    files = {
        name: data
        for name, data in student_files(assignment).items()
        if name not in (f"{assignment.name}.ipynb", "README.txt")
    }
    return write_zip(
        out / f"{assignment.name}-solutions.zip",
        {f"{assignment.name}-solutions.ipynb": to_bytes(notebook), **files},
    )


@contextmanager
def _beside(assignment: Assignment, notebook: nbformat.NotebookNode) -> Iterator[Path]:
    """A folder with all that the notebook needs, and the notebook, whose last cell checks the saved file."""
    files = {name: path.read_bytes() for name, path in assignment.files.items()}
    # The installed package has only the built-in course's checks, as they were last released.
    files |= {f"{assignment.name}.ipynb": to_bytes(notebook), FILE_NAME: public_checks(assignment).to_bytes()}
    with tempfile.TemporaryDirectory() as folder:
        for name, data in files.items():
            Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, name).write_bytes(data)
        yield Path(folder)


def _execute(assignment: Assignment, notebook: nbformat.NotebookNode, folder: Path) -> None:
    try:
        client = NotebookClient(notebook, kernel_name="python3", record_timing=False)
        client.execute(cwd=str(folder), env=_environment(assignment))
    except CellExecutionError as error:
        raise StaffError(f"The solved notebook of {assignment.name} stopped.\n{error}") from None


def _environment(assignment: Assignment) -> dict[str, str]:
    """Figures go into the notebook, and the kernel runs in another folder."""
    environment = {name: value for name, value in os.environ.items() if name != "MPLBACKEND"}
    if library := assignment.course.library:
        environment["PYTHONPATH"] = os.pathsep.join(
            [*filter(None, [environment.get("PYTHONPATH")]), str(library.folder.parent)]
        )
    paths = [name for name in ("CPSY_DATA", "CPSY_RECORDINGS", "CPSY_CACHE") if environment.get(name)]
    return environment | {name: str(Path(environment[name]).expanduser().resolve()) for name in paths}
