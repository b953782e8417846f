"""Grade Gradescope's one submission. Imports neither torch nor the authoring side, to leave workers the memory."""

import json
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
from cpsy_check.reading.cells import Unreadable
from cpsy_check.reading.written import find_answers


def results(key: AnswerKey, sandbox: Sandbox, root: Path, settings: dict[str, Any]) -> dict[str, Any]:
    """The content of results.json."""
    grader = Grader(key, sandbox)
    try:
        work = read_work([root / "submission"], key)
        questions, answers = key.questions, find_answers(work.cells, key.starter_text)
        result = grader.grade(work)
    except Unreadable as problem:
        result, questions, answers = grader.unreadable(str(problem)), [], {}
    late = _lateness(settings, root / "submission_metadata.json", result.flags)
    print(f"Confinement: {sandbox.confinement}.", *result.flags, sep="\n")  # only staff see this
    document = results_json.results(result, key.hidden_visibility)
    document = add_lateness_and_answers(document, late, questions, answers, key.hidden_visibility)
    return document | {"extra_data": {"needs_staff": bool(result.flags)}}


def _lateness(settings: dict[str, Any], path: Path, flags: list[str]) -> Lateness:
    due = datetime.fromisoformat(settings["due"]) if settings["due"] else None
    try:
        return on_gradescope(Policy(**settings["late"]), due, json.loads(path.read_bytes()))
    except (OSError, ValueError, TypeError, AttributeError) as error:
        if settings["late"]["per_day"]:
            flags.append(f"Lateness was not applied, because {path.name} could not be read: {error}")
        return Lateness()
