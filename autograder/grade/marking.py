"""From what a worker returned to marks, hints and messages."""

import hashlib
import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np

from autograder.grade.record import CaseResult
from cpsy_core.checking.diagnosis import Judged, diagnose
from cpsy_core.checking.frozen import Check, FrozenCase, Outcome
from cpsy_core.checking.ladder import Locate, Verdict, judge
from cpsy_core.checking.plain import is_identical

NOT_RUN = Verdict("not_run", "Not run, because of the failure above.")


def judge_all(
    check: Check, cases: Sequence[FrozenCase], outcomes: Sequence[Outcome], locate: Locate = lambda *_: ""
) -> list[Judged]:
    """Cases that were never reached fail."""
    return [
        Judged(case, outcome or Outcome(), _verdict(check, case, outcome, locate))
        for case, outcome in itertools.zip_longest(cases, outcomes)
    ]


def _verdict(check: Check, case: FrozenCase, outcome: Outcome | None, locate: Locate) -> Verdict:
    if outcome is None:
        return NOT_RUN
    went_well = not (outcome.error or outcome.stopped or outcome.forbidden or outcome.changed)
    if went_well and is_identical(outcome.value, case.expected):
        return Verdict("passed")  # the reference passed with this very value when the key was built
    return judge(check, case, outcome, locate)


def score(check: Check, judged: Sequence[Judged]) -> float:
    """Of the tiers that `judged` holds, public first. A forbidden call costs its own tier and the next."""
    total = 0.0
    for hidden, points in ((False, check.public_points), (True, check.hidden_points)):
        verdicts = [entry.verdict for entry in judged if entry.case.hidden == hidden]
        if any(verdict.status == "forbidden" for verdict in verdicts):
            break
        total += points * sum(verdict.passed for verdict in verdicts) / max(len(verdicts), 1)
    return round(total, 4)


def status(judged: Sequence[Judged]) -> str:
    return next((entry.verdict.status for entry in judged if not entry.verdict.passed), "passed")


def hints(check: Check, judged: Sequence[Judged]) -> dict[str, str]:
    if status(judged) == "passed":
        return {}
    return {title: check.hints[title] for title in diagnose(check, judged)}


def case_results(judged: Sequence[Judged], with_text: bool = True) -> list[CaseResult]:
    """What code printed is kept only for public cases, since on hidden ones it could be their inputs."""
    return [
        CaseResult(
            entry.case.title,
            entry.case.hidden,
            entry.verdict.status if with_text or entry.verdict.passed else "wrong_value",
            entry.verdict.message if with_text else "",
            entry.outcome.printed if with_text and not (entry.case.hidden or entry.verdict.passed) else "",
        )
        for entry in judged
    ]


def fingerprint(judged: Sequence[Judged]) -> str:
    """Equal for two answers that fail the same cases with the same values, to about four digits."""
    failures = [
        (index, entry.verdict.status, entry.outcome.error, _rounded(entry.outcome.value))
        for index, entry in enumerate(judged)
        if not entry.verdict.passed
    ]
    return hashlib.sha256(ascii(failures).encode()).hexdigest()[:12] if failures else ""


def _rounded(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return [_rounded(item) for item in value.ravel()[:50].tolist()]
    if isinstance(value, dict):
        return sorted((str(key), str(_rounded(item))) for key, item in value.items())
    if isinstance(value, list | tuple):
        return [_rounded(item) for item in value[:50]]
    return f"{round(value, 8) + 0.0:.4g}" if isinstance(value, float) else str(value)[:50]
