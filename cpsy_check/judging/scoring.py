"""The one scoring rule, for the notebook, the grader and the stock exports."""

from collections.abc import Sequence

from cpsy_check.cases import Check
from cpsy_check.judging.diagnosis import Judged
from cpsy_check.verdict import Status


def case_points(check: Check, hidden: bool) -> float:
    """The cases of a tier share its points equally."""
    return (check.hidden_points if hidden else check.public_points) / len(check.tier(hidden))


def forfeit(judged: Sequence[Judged], hidden: bool) -> Judged | None:
    """The forbidden call that costs a whole tier: one in that tier, or in the public one."""
    counted = (entry for entry in judged if hidden or not entry.case.hidden)
    return next((entry for entry in counted if entry.verdict.status == Status.FORBIDDEN), None)


def score(check: Check, judged: Sequence[Judged]) -> float:
    """Of the cases that `judged` holds."""
    earning = [e for e in judged if e.verdict.passed and not forfeit(judged, e.case.hidden)]
    return round(sum(case_points(check, entry.case.hidden) for entry in earning), 4) + 0.0
