"""Grade Gradescope's one submission. Imports neither torch nor the authoring side, to leave workers the memory."""

import json
from datetime import datetime
from pathlib import Path
from typing import Any

from autograder.grade.grader import Grader
from autograder.grade.key import AnswerKey
from autograder.gradebook.lateness import Lateness, Policy, on_gradescope
from autograder.gradescope.daily_limit import DailyLimit, daily_limit
from autograder.intake.choose import read_work
from autograder.intake.written_answers import written_answers
from autograder.report import results_json
from autograder.report.additions import add_lateness_and_answers, as_plain_text
from autograder.sandbox.pool import Sandbox
from cpsy_check.reading.cells import Unreadable


def results(key: AnswerKey, sandbox: Sandbox, root: Path, settings: dict[str, Any]) -> dict[str, Any]:
    """The content of results.json."""
    path, flags = root / "submission_metadata.json", list[str]()
    limit = _limit(settings, path, flags)
    if limit and limit.is_reached:
        print("Not graded: past the limit of submissions per day.")
        return limit.standing_results(key.hidden_visibility)
    grader = Grader(key, sandbox)
    try:
        work = read_work([root / "submission"], key)
        questions, written = key.questions, written_answers(work, key)[0]
        answers = {each.number: as_plain_text(written[each.name]) for each in questions}
        result = grader.grade(work)
        result.flags += [
            f"Question {q.number}: {notice}" for q in questions for notice in written[q.name].notices
        ]
    except Unreadable as problem:
        result, questions, answers = grader.unreadable(str(problem)), [], {}
    result.flags += flags
    late = _lateness(settings, path, result.flags)
    print(f"Confinement: {sandbox.confinement}.", *result.concerns(), sep="\n")  # only staff see this
    document = results_json.results(result, key.hidden_visibility)
    document = add_lateness_and_answers(document, late, questions, answers, key.hidden_visibility)
    document |= {"extra_data": {"needs_staff": bool(result.concerns())}}
    return limit.with_count(document) if limit else document


def _limit(settings: dict[str, Any], path: Path, flags: list[str]) -> DailyLimit | None:
    if not (allowed := settings.get("submissions_per_day")):
        return None
    try:
        return daily_limit(allowed, Policy(**settings["late"]), json.loads(path.read_bytes()))
    except (OSError, ValueError, TypeError, AttributeError, KeyError) as error:
        flags.append(f"The daily limit was not applied, because {path.name} could not be read: {error!r}")
        return None


def _lateness(settings: dict[str, Any], path: Path, flags: list[str]) -> Lateness:
    due = datetime.fromisoformat(settings["due"]) if settings["due"] else None
    try:
        return on_gradescope(Policy(**settings["late"]), due, json.loads(path.read_bytes()))
    except (OSError, ValueError, TypeError, AttributeError) as error:
        if settings["late"]["per_day"]:
            flags.append(f"Lateness was not applied, because {path.name} could not be read: {error}")
        return Lateness()
