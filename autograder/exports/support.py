"""The files that both exports need beside their tests."""

from dataclasses import asdict
from pathlib import Path

from autograder.course.model import Assignment
from autograder.exports import in_kernel
from autograder.grade.key import AnswerKey
from autograder.release.student import student_files
from cpsy_check.values import plain


def beside_notebook(assignment: Assignment) -> dict[str, bytes]:
    """The students' wheel, which the set-up cell looks for, and the marking code. Neither is secret."""
    wheel = {name: data for name, data in student_files(assignment).items() if name.endswith(".whl")}
    given = {name: path.read_bytes() for name, path in assignment.files.items()}
    return given | wheel | {f"{in_kernel.MODULE}.py": Path(in_kernel.__file__).read_bytes()}


def case_path(key: AnswerKey, name: str) -> str:
    return f"{in_kernel.CASES}/{key.assignment}/{name}.json"


def case_files(key: AnswerKey) -> dict[str, bytes]:
    """Every case, hidden ones too, with its expected value. No reference code."""
    return {case_path(key, name): plain.dumps(asdict(check)) for name, check in key.checks.items()}


def write_files(folder: Path, files: dict[str, bytes]) -> None:
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
