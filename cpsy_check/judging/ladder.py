"""From what happened on a case to a verdict, with the most basic problem first."""

import ast
import builtins
import functools
import textwrap
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from cpsy_check import Wrong
from cpsy_check.cases import Asked, Check, FrozenCase, Outcome, staff_function
from cpsy_check.judging.assertions import judge_test
from cpsy_check.values import tables
from cpsy_check.values.compare import WrongForm, conform, difference
from cpsy_check.values.plain import to_plain
from cpsy_check.verdict import Status, Verdict

# Turns a cell's label and a line number into words and the line's code.
Locate = Callable[[str, int], str]

EXPLANATIONS = {
    "MemoryError": "Your code ran out of memory",
    "RecursionError": "Your code called itself without end (RecursionError)",
    "TooLarge": "Your code returned far more data than the exercise asks for",
    "SystemExit": "Your code called exit()",
    "EOFError": "Your code waited for input(), which nobody can type while it is graded",
}


def judge(check: Check, case: FrozenCase, outcome: Outcome, locate: Locate = lambda *_: "") -> Verdict:
    """An exception from here is a fault in the checks, never the student's."""
    where = locate(outcome.place, outcome.line)
    if outcome.forbidden in check.calling.forbidden:
        text = f"`{outcome.forbidden}` is not allowed in this exercise: write that part yourself"
        return Verdict(Status.FORBIDDEN, _placed(text, where), outcome.forbidden)
    if outcome.stopped:
        return Verdict(Status.STOPPED, _placed(f"`{check.name}` {outcome.stopped}", where))
    if case.raises:
        return _expected_error(check, case, outcome, where)
    if outcome.error:
        return _raised(check, case, outcome, where)
    if check.calling.asked == Asked.TESTS:
        return judge_test(case, outcome.value)
    try:
        value = conform(outcome.value, case.expected, check.returns)
    except WrongForm as wrong:
        return Verdict(wrong.status, str(wrong), str(wrong))
    verdict = _compare(check, case, value)
    if (
        verdict.passed
        and check.ordered
        and (what := tables.out_of_order(outcome.value, case.expected, check.rtol, check.atol))
    ):
        text = f"The values are right, but the {what} are not in the order that the prompt asks for."
        verdict = Verdict(Status.WRONG_VALUE, text, text)
    if outcome.changed and not check.may_change_inputs:
        named = [
            f"its input `{name}`"
            for name in (*check.calling.parameters, *case.kwargs)
            if name in outcome.changed
        ]
        text = (
            f"Your code changed {[*named, 'one of its inputs'][0]}, which the caller still needs. "
            "Operations such as `+=` and `x[i] = ...` overwrite an array: make a new one instead."
        )
        return Verdict(Status.CHANGED_INPUT, text, "changed its input", otherwise=verdict)
    return verdict


def _expected_error(check: Check, case: FrozenCase, outcome: Outcome, where: str) -> Verdict:
    wanted = f"This case should raise {case.raises}"
    if not outcome.error:
        return Verdict(Status.WRONG_VALUE, f"{wanted}, but your code raised no error.", "raised no error")
    verdict = _raised(check, case, outcome, where)
    if verdict.status != Status.RAISED:
        return verdict
    if case.raises in (outcome.error, *outcome.error_bases):
        return Verdict(Status.PASSED)
    return replace(verdict, message=f"{wanted}. {verdict.message}")


def _compare(check: Check, case: FrozenCase, value: Any) -> Verdict:
    expected, names, measured = case.expected, check.returns, None
    if source := (check.hidden_measure if case.hidden else "") or check.measure:
        measure = staff_function(source, "measure")
        with np.errstate(all="ignore"):
            if source not in case.remembered:
                case.remembered[source] = _measure(measure, expected, case)
            expected, names = case.remembered[source], ()
            try:
                measured = _measure(measure, value, case)
                value = conform(measured, expected)
            except Wrong as wrong:
                return Verdict(Status.WRONG_VALUE, str(wrong), str(wrong))
    tells = check.calling.asked == Asked.FUNCTION  # a variable's right value is the whole answer
    if text := difference(value, expected, check.rtol, check.atol, names, tells=tells):
        return Verdict(Status.WRONG_VALUE, text, measured=measured, compared=(value, expected, names))
    return Verdict(Status.PASSED)


def _measure(measure: Callable[..., Any], value: Any, case: FrozenCase) -> Any:
    # Copies, because one case serves every student and a measure may sort in place.
    args, kwargs, facts, expected, value = to_plain(
        (case.args, case.kwargs, case.facts, case.expected, value)
    )
    return to_plain(measure(value, replace(case, args=args, kwargs=kwargs, facts=facts, expected=expected)))


def _raised(check: Check, case: FrozenCase, outcome: Outcome, where: str) -> Verdict:
    symptom = f"{outcome.error}: {outcome.text}"
    # torch raises NotImplementedError too, but with a text.
    if outcome.error == "NotImplementedError" and where and not outcome.text:
        text = "Not finished: your code reaches `raise NotImplementedError`"
        return Verdict(Status.NOT_STARTED, _placed(text, where), symptom)
    if outcome.error == "Wrong" and (not case.hidden or outcome.text in _literals(check.calling.probe)):
        return Verdict(Status.WRONG_VALUE, outcome.text, symptom)
    if outcome.error == "Wrong":
        return Verdict(
            Status.WRONG_VALUE, "Your answer does not have the form that the prompt asks for.", symptom
        )
    if check.calling.asked == Asked.TESTS and not where:
        said = "" if case.hidden else textwrap.shorten(outcome.text, 500)
        if outcome.error == "AssertionError":
            return Verdict(Status.WRONG_VALUE, f"The test failed. {said}".strip(), symptom)
        name = outcome.error[:60] if not case.hidden or hasattr(builtins, outcome.error) else "an error"
        return Verdict(Status.RAISED, f"The test ended in {name}. {said}".strip(), symptom)
    text = describe_error(outcome, where, trusted=not case.hidden)
    if not where and check.calling.asked == Asked.FUNCTION and outcome.error not in EXPLANATIONS:
        text += "\nThis came from calling your answer or using its result: compare both with the stub's docstring."
    return Verdict(Status.RAISED, text, symptom)


def describe_error(outcome: Outcome, where: str, trusted: bool = True) -> str:
    """Code that has seen hidden inputs could put them in an error's text, so that is only shown when `trusted`."""
    name = outcome.error[:60] if trusted or hasattr(builtins, outcome.error) else "an error"
    text = _placed(EXPLANATIONS.get(name, f"Your code raised {name}"), where)
    if trusted and outcome.text and name not in EXPLANATIONS:
        text += f"\n{name}: {textwrap.shorten(outcome.text, 500)}"
    return text


def _placed(text: str, where: str) -> str:
    return f"{text}, at {where}" if where else f"{text}."


@functools.cache
def _literals(probe: str) -> set[str]:
    """The fixed texts of a probe and of the helpers for probes, which are read since the judge has no torch."""
    helpers = [path.read_text("utf-8") for path in Path(__file__).parents[1].glob("probes/*.py")]
    nodes = [node for source in [probe, *helpers] for node in ast.walk(ast.parse(source))]
    return {node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)}
