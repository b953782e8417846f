"""Write an assignment's zips, and try the Gradescope one."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from autograder.course.keys import answer_key
from autograder.course.model import Assignment
from autograder.errors import StaffError
from autograder.gradescope import rehearsal
from autograder.gradescope.bundle import gradescope_files
from autograder.release.starter import solved, starter, to_bytes
from autograder.release.student import student_files
from autograder.release.zips import write_zip


def write_bundles(assignment: Assignment, out: Path) -> tuple[Path, Path]:
    """The Gradescope zip and the student zip."""
    gradescope, student = gradescope_files(assignment), student_files(assignment)
    return (
        write_zip(out / f"{assignment.name}-gradescope.zip", gradescope),
        write_zip(out / f"{assignment.name}-student.zip", student),
    )


def has_all_scores(results: dict[str, Any]) -> bool:
    """Whether the grader finished, with no fault of its own."""
    return "tests" in results and all("score" in test for test in results["tests"] if "max_score" in test)


def verify(assignment: Assignment, bundle: Path) -> Iterator[str]:
    """Grade the reference and the blank starter through the bundle's own run_autograder."""
    points = round(sum(check.points for check in answer_key(assignment).checks.values()), 4)
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        rehearsal.unpack(bundle, root)
        for who, make, wanted in [("reference", solved, points), ("starter", starter, 0)]:
            rehearsal.submit(root, {f"{assignment.name}.ipynb": to_bytes(make(assignment))})
            results = rehearsal.run(root)
            outcome = f"{bundle.name} gives the {who} {results['score']:g} of {points:g} points."
            if results["score"] != wanted or not has_all_scores(results):
                raise StaffError(f"{outcome} {results['output']}")
            yield outcome
