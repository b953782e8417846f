"""What run_autograder starts. It imports neither torch nor the authoring side, to leave the memory to workers."""

import importlib
import json
import os
import sys
import threading
import time
from datetime import datetime
from pathlib import Path
from typing import Any

from autograder.grade.grader import Grader
from autograder.grade.key import AnswerKey
from autograder.gradebook.lateness import Lateness, Policy, on_gradescope
from autograder.intake.choose import read_work
from autograder.report import results_json
from autograder.report.additions import add_lateness_and_answers
from autograder.sandbox.pool import Sandbox
from cpsy_core.checking.notebook import Unreadable
from cpsy_core.checking.written import find_answers

KEY, SETTINGS = "private/key.json", "private/settings.json"
# Shares of Gradescope's limit. At that limit it would overwrite the results with a zero.
STOP_STUDENT_CODE, STOP_ALTOGETHER = 0.85, 0.95


def grade(source: Path, root: Path) -> None:
    start = time.monotonic()
    settings = json.loads((source / SETTINGS).read_bytes())
    last_resort = threading.Timer(settings["seconds"] * STOP_ALTOGETHER, os._exit, [1])
    last_resort.daemon = True
    last_resort.start()

    key = AnswerKey.from_bytes((source / KEY).read_bytes())
    secrets = [source / "private", root / "submission", root / "results"]
    with Sandbox(key.limits, secrets, deadline=start + settings["seconds"] * STOP_STUDENT_CODE) as sandbox:
        grader = Grader(key, sandbox)
        try:
            work = read_work([root / "submission"], key)
            result, questions, answers = (
                grader.grade(work),
                key.questions,
                find_answers(work.cells, key.starter_text),
            )
        except Unreadable as problem:
            result, questions, answers = grader.unreadable(str(problem)), [], {}
    # Only now, when no student code is left running.
    document = results_json.results(result, key.hidden_visibility)
    late = _lateness(settings, root / "submission_metadata.json", result.flags)
    document = add_lateness_and_answers(document, late, questions, answers, key.hidden_visibility)
    document["execution_time"] = round(time.monotonic() - start, 1)
    document["extra_data"] = {"needs_staff": bool(result.flags)}
    unfinished = root / "results" / "results.unfinished"
    unfinished.write_bytes(results_json.to_bytes(document))
    unfinished.replace(root / "results" / "results.json")
    print(f"Confinement: {result.confinement}.", *result.flags, sep="\n")  # only staff see this


def _lateness(settings: dict[str, Any], path: Path, flags: list[str]) -> Lateness:
    due = datetime.fromisoformat(settings["due"]) if settings["due"] else None
    try:
        return on_gradescope(Policy(**settings["late"]), due, json.loads(path.read_bytes()))
    except (OSError, ValueError, TypeError, AttributeError) as error:
        if settings["late"]["per_day"]:
            flags.append(f"Lateness was not applied, because {path.name} could not be read: {error}")
        return Lateness()


def check(source: Path) -> None:
    key = AnswerKey.from_bytes((source / KEY).read_bytes())
    for package in ("IPython", *key.packages):
        importlib.import_module(package)
    with Sandbox(key.limits, [source / "private"]) as sandbox:
        print(f"Ready to grade {key.assignment}, with {sandbox.confinement}.")


if __name__ == "__main__":
    if sys.argv[1] == "--check":
        check(Path(sys.argv[2]))
    else:
        grade(Path(sys.argv[1]), Path(sys.argv[2]))
