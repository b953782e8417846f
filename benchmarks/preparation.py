"""Write what the measurements read. None of this is timed.

It runs in a process of its own, because checks files import torch, and a process that stayed
alive would take a share of the libraries' memory off the trees that are measured.
"""

import functools
import json
import shutil
import subprocess
import sys
from pathlib import Path

from autograder.course import variants
from autograder.course.keys import answer_key
from autograder.course.model import Assignment, Course
from autograder.exports.for_nbgrader import write_nbgrader_course
from autograder.exports.for_otter import write_otter_zip
from autograder.gradescope import rehearsal
from autograder.gradescope.bundle import gradescope_files
from autograder.release.public import public_checks
from autograder.release.starter import solved, to_bytes
from autograder.workflows.bundle import write_zip
from benchmarks.generated_class import Generator, student, write

generator_of = functools.cache(Generator)


def classes(assignment: Assignment, folder: Path, *sizes: int) -> None:
    generator = generator_of(assignment)
    for size in sizes:
        generator.write_class(folder / f"class-{size}", size)


def peers(assignment: Assignment, folder: Path, sample: int, jobs: int) -> None:
    """Each of nbgrader's processes gets a course of its own, so that none waits for the gradebook."""
    (folder / "key.json").write_bytes(answer_key(assignment).to_bytes())
    write_otter_zip(assignment, folder)
    course = folder / "nbgrader-0"
    write_nbgrader_course(assignment, course)
    command = [sys.executable, "-m", "nbgrader", "generate_assignment", assignment.name, "--quiet"]
    subprocess.run(command, cwd=course, check=True)
    for job in range(1, jobs):
        shutil.copytree(course, folder / f"nbgrader-{job}")
    generator = generator_of(assignment)
    for number in range(sample):
        lean, name = generator.without_experiments(generator.submission(number)), assignment.name
        write(folder / f"nbgrader-{number % jobs}/submitted/{student(number)}/{name}/{name}.ipynb", lean)


def bundle(assignment: Assignment, folder: Path) -> None:
    """The Gradescope zip, unpacked, with a submission in which every answer is wrong."""
    root = folder / "gradescope"
    rehearsal.unpack(write_zip(folder / "gradescope.zip", gradescope_files(assignment)), root)
    rehearsal.submit(
        root, {f"{assignment.name}.ipynb": json.dumps(generator_of(assignment).all_wrong()).encode()}
    )


def answers(assignment: Assignment, folder: Path) -> None:
    """For the notebook's own check."""
    generator, names = generator_of(assignment), assignment.exercises
    lean = generator.without_experiments(json.loads(to_bytes(solved(assignment))))
    work = {
        "cells": ["".join(cell["source"]) for cell in lean["cells"] if cell["cell_type"] == "code"],
        "right": {name: variants.reference_source(assignment, name) for name in names},
        "wrong": {name: generator.wrong_answers(name) for name in names},
    }
    write(folder / "answers.json", work)
    (folder / "public_checks.json").write_bytes(public_checks(assignment).to_bytes())


if __name__ == "__main__":
    root, name, folder, steps = sys.argv[1:]
    chosen = Course(Path(root)).assignment(name)
    for step, numbers in json.loads(steps).items():
        {"classes": classes, "peers": peers, "bundle": bundle, "answers": answers}[step](
            chosen, Path(folder), *numbers
        )
