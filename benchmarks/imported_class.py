"""An nbgrader master, set up in both graders, and a class generated from it. These are not real students."""

import json
import random
import shutil
import subprocess
import sys
from pathlib import Path

from autograder.workflows.importing import import_master
from benchmarks.generated_class import Document, student, write
from benchmarks.slips import changes
from cpsy_check.reading.cells import PARSE_ERRORS
from tests.autograder.importing.masters import nbgrader_master

NAME = "imported"
MIX = {"right": 0.7, "slip": 0.2, "not started": 0.1}  # of the code answers


def main(folder: Path, size: int, sample: int, jobs: int, master: Path | None = None) -> None:
    master = master or nbgrader_master(folder / "master")
    import_master(master, folder / "course", NAME)
    course = folder / "nbgrader-0"
    source = shutil.copytree(
        master.parent, course / "source" / NAME, ignore=shutil.ignore_patterns("*.ipynb")
    )
    shutil.copy(master, source)
    (course / "nbgrader_config.py").write_text('c.CourseDirectory.course_id = "benchmark"\n')
    command = [sys.executable, "-m", "nbgrader", "generate_assignment", NAME, "--quiet"]
    subprocess.run(command, cwd=course, check=True)
    for job in range(1, jobs):
        shutil.copytree(course, folder / f"nbgrader-{job}")
    released = (course / "release" / NAME / master.name).read_bytes()
    solutions = {
        name: "".join(cell["source"]) for name, cell in _answers(json.loads(master.read_bytes())).items()
    }
    slips = {name: _slips(source) for name, source in solutions.items()}
    for number in range(size):
        document, rng = json.loads(released), random.Random(number)
        for name, cell in _answers(document).items():
            [kind] = rng.choices(list(MIX), list(MIX.values()))
            if kind != "not started":
                answer = rng.choice(slips[name]) if kind == "slip" and slips[name] else solutions[name]
                cell["source"] = f"{answer}\ngenerated_number = {number}"
        write(folder / f"class-{size}/{student(number)}.ipynb", document)
        if number < sample:
            write(
                folder / f"nbgrader-{number % jobs}/submitted/{student(number)}/{NAME}/{master.name}",
                document,
            )


def _answers(document: Document) -> dict[str, Document]:
    cells = [(cell["metadata"].get("nbgrader", {}), cell) for cell in document["cells"]]
    return {
        about["grade_id"]: cell
        for about, cell in cells
        if about.get("solution") and cell["cell_type"] == "code"
    }


def _slips(source: str) -> list[str]:
    """None for a `while` loop, which could then run until each grader's time limit."""
    try:
        return [] if "while " in source else changes(source, range(1, source.count("\n") + 2))
    except PARSE_ERRORS:  # a magic
        return []


if __name__ == "__main__":
    folder, size, sample, jobs, *master = sys.argv[1:]
    main(Path(folder), int(size), int(sample), int(jobs), *map(Path, master))
