"""The public checks of an assignment, and whether a released copy still says the same."""

import ast
from dataclasses import replace
from typing import Any

from autograder.course.keys import answer_key
from autograder.course.model import Assignment
from cpsy_check.cases import Asked, Check, FrozenCase, Outcome
from cpsy_check.judging.ladder import judge
from cpsy_check.notebook.public import PublicChecks
from cpsy_check.values.compare import same

INPUT_RTOL, INPUT_ATOL = 1e-5, 1e-7  # inputs are computed too, some in float32


def public_checks(assignment: Assignment) -> PublicChecks:
    key = answer_key(assignment)
    checks = {name: check.public_part() for name, check in key.checks.items()}
    return PublicChecks(
        key.assignment, checks, key.seconds, key.packages, key.starter_text, files=list(key.files)
    )


def differences(released: bytes, fresh: PublicChecks) -> list[str]:
    """What has changed, beyond the differences between two machines' arithmetic."""
    try:
        old = PublicChecks.from_bytes(released)
    except (ValueError, TypeError, KeyError, AttributeError):
        return ["it cannot be read"]
    if list(old.checks) != list(fresh.checks):
        return ["the exercises have changed"]
    found = [
        f"the public checks of `{name}` have changed"
        for name, check in fresh.checks.items()
        if not _same_check(old.checks[name], check)
    ]
    if replace(old, checks={}) != replace(fresh, checks={}):
        found.append("the notebook's text or the settings have changed")
    return found


def _same_check(old: Check, new: Check) -> bool:
    if _rules(old) != _rules(new) or [case.title for case in old.cases] != [case.title for case in new.cases]:
        return False
    # Both ways round, because a comparison lets a dict have extra keys.
    return all(_accepts(new, a, b) and _accepts(new, b, a) for a, b in zip(old.cases, new.cases))


def _rules(check: Check) -> Check:
    """All but the cases. Source code is compared as a tree, since each Python lays it out differently."""
    probe, measure = (ast.dump(ast.parse(source)) for source in (check.calling.probe, check.measure))
    return replace(check, cases=[], measure=measure, calling=replace(check.calling, probe=probe))


def _accepts(check: Check, case: FrozenCase, other: FrozenCase) -> bool:
    def inputs(of: FrozenCase) -> Any:
        return of.args, of.kwargs, of.facts

    return (
        same(inputs(other), inputs(case), INPUT_RTOL, INPUT_ATOL)
        and (case.raises, case.weight) == (other.raises, other.weight)
        and (check.calling.asked == Asked.TESTS or judge(check, case, other.right_outcome).passed)
        and case.mistakes.keys() == other.mistakes.keys()
        and all(_fail_alike(check, case, got, other.mistakes[title]) for title, got in case.mistakes.items())
    )


def _fail_alike(check: Check, case: FrozenCase, first: Outcome, second: Outcome) -> bool:
    a, b = judge(check, case, first), judge(check, case, second)
    if a.status != b.status:
        return False
    if first.error or second.error:  # the wording of an error belongs to a library's version
        return first.error == second.error
    return (
        same(first.value, second.value, check.rtol, check.atol)
        or (a.measured is not None and same(b.measured, a.measured, check.rtol, check.atol))
        or (bool(a.symptom) and a.symptom == b.symptom)
    )
