"""What students get: the released files in assignments/, and the content of their zip."""

import logging
from collections.abc import Iterator
from dataclasses import asdict, dataclass

from autograder.course.files import warn_of_strays
from autograder.course.model import Assignment
from autograder.release.names import require_defined
from autograder.release.public import differences, public_checks
from autograder.release.starter import starter, to_bytes
from autograder.release.wheel import student_wheel
from cpsy_check.notebook.public import FILE_NAME
from cpsy_check.values import plain

# Bytes of public checks per assignment. Every Colab session fetches those of the whole course.
BUDGET = 500_000
README = """\
{title}

In Colab: choose File > Upload notebook, and pick {notebook}. Run its first code cell.
If that asks for the course's package, click the folder icon on the left and upload
{wheel}.

On your own computer (Python 3.11 or newer): unzip everything into one folder, open {notebook}
in JupyterLab or VS Code, and run its first code cell. That installs what you need. If you have
neither, run these in that folder (on Windows: py for python3, and .venv\\Scripts\\ for .venv/bin/):

    python3 -m venv .venv
    .venv/bin/pip install jupyterlab ipywidgets
    .venv/bin/jupyter-lab

When you have finished, the last cell checks your work and says what to upload.
"""


@dataclass(frozen=True)
class _File:
    name: str
    content: bytes  # what it should hold: the released bytes, when they are still good
    problems: list[str]


def release(assignment: Assignment) -> None:
    """Write the starter and the public checks. A file that is up to date is left alone."""
    for file in [*_files(assignment), *_data(assignment)]:
        if file.problems:
            (assignment.released / file.name).parent.mkdir(parents=True, exist_ok=True)
            (assignment.released / file.name).write_bytes(file.content)


def stale(assignment: Assignment) -> list[str]:
    """A line for each way in which the released files are out of date."""
    folder = f"assignments/{assignment.name}"
    return [
        f"{folder}/{file.name}: {problem}."
        for file in [*_files(assignment), *_data(assignment)]
        for problem in file.problems
    ]


def student_files(assignment: Assignment) -> dict[str, bytes]:
    """The content of the student zip, whether or not the assignment has been released."""
    notebook, checks = _files(assignment)
    wheel_name, wheel = student_wheel(assignment.course, {assignment.name: checks.content}, assignment)
    readme = README.format(title=assignment.master.title, notebook=notebook.name, wheel=wheel_name)
    if data := {file.name: file.content for file in _data(assignment)}:
        readme += f"\nKeep these files beside the notebook. In Colab, upload them too: {', '.join(data)}\n"
    return {"README.txt": readme.encode(), **data, notebook.name: notebook.content, wheel_name: wheel}


def _files(assignment: Assignment) -> tuple[_File, _File]:
    require_defined(assignment.master)
    return _notebook(assignment), _checks(assignment)


def _data(assignment: Assignment) -> Iterator[_File]:
    warn_of_strays(assignment.folder, [*assignment.files.values(), *assignment.files_read])
    for name, path in assignment.files.items():
        content, copy = path.read_bytes(), assignment.released / name
        yield _File(
            name, content, [] if copy.is_file() and copy.read_bytes() == content else [f"it is not {path}"]
        )


def _notebook(assignment: Assignment) -> _File:
    path, content = assignment.released / f"{assignment.name}.ipynb", to_bytes(starter(assignment))
    if not path.is_file():
        return _File(path.name, content, ["it is missing"])
    is_current = path.read_bytes().splitlines() == content.splitlines()  # git may change the line ends
    return _File(path.name, content, [] if is_current else ["it is not the starter that the master gives"])


def _checks(assignment: Assignment) -> _File:
    path, fresh = assignment.released / FILE_NAME, public_checks(assignment)
    problems = differences(path.read_bytes(), fresh) if path.is_file() else ["it is missing"]
    content = fresh.to_bytes() if problems else path.read_bytes()
    if len(content) > BUDGET:
        largest = max(fresh.checks, key=lambda name: len(plain.dumps(asdict(fresh.checks[name]))))
        logging.getLogger(__name__).warning(
            f"{assignment.name}: the public checks take {len(content) // 1000} KB, most of all `{largest}`. "
            f"Students download them, so keep them under {BUDGET // 1000} KB with smaller public cases."
        )
    return _File(FILE_NAME, content, problems)
