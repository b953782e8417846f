"""From what a worker returned to the parts of a result record."""

import hashlib
from collections.abc import Sequence
from typing import Any

import numpy as np

from autograder.grade.record import CaseResult
from cpsy_check.cases import Check
from cpsy_check.judging.diagnosis import Judged, diagnose
from cpsy_check.values.tables import is_table
from cpsy_check.verdict import Status


def status(judged: Sequence[Judged]) -> Status:
    return next((entry.verdict.status for entry in judged if not entry.verdict.passed), Status.PASSED)


def hints(check: Check, judged: Sequence[Judged]) -> dict[str, str]:
    if status(judged) == Status.PASSED:
        return {}
    return {title: check.hints[title] for title in diagnose(check, judged)}


def case_results(judged: Sequence[Judged], with_text: bool = True) -> list[CaseResult]:
    """What code printed is kept only for public cases, since on hidden ones it could be their inputs."""
    return [
        CaseResult(
            entry.case.title,
            entry.case.hidden,
            entry.verdict.status if with_text or entry.verdict.passed else Status.WRONG_VALUE,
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
    if is_table(value):
        return [_rounded(value.index.to_numpy()), _rounded(value.to_numpy())]
    if isinstance(value, set):
        return sorted(map(str, value))[:50]
    if isinstance(value, np.ndarray):
        return [_rounded(item) for item in value.ravel()[:50].tolist()]
    if isinstance(value, dict):
        return sorted((str(key), str(_rounded(item))) for key, item in value.items())
    if isinstance(value, list | tuple):
        return [_rounded(item) for item in value[:50]]
    return f"{round(value, 8) + 0.0:.4g}" if isinstance(value, float) else str(value)[:50]
