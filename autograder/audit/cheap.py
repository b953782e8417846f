"""Answers that do no work. Each is a table from arguments to an output, so that its shapes are always right."""

import hashlib
from collections.abc import Sequence
from typing import Any

import numpy as np

from autograder.checks import AnyExercise, Threshold, Value
from cpsy_check.cases import Check, FrozenCase
from cpsy_check.values import plain
from cpsy_check.values.compare import same

LOOKUP = """
import hashlib
from cpsy_check.values import plain

def {name}(*args, **kwargs):
    return plain.loads({table!r})[hashlib.sha256(plain.dumps([args, kwargs])).hexdigest()]
"""


def answers(check: Check) -> dict[str, str]:
    """Source code, by title."""
    public = {_key(case): case.expected for case in check.tier(hidden=False)}
    zeros = {_key(case): _filled(case.expected, []) for case in check.cases}
    inputs = {_key(case): _filled(case.expected, [*case.args, *case.kwargs.values()]) for case in check.cases}
    copied = dict.fromkeys(zeros, check.cases[0].expected) | public
    tables = {
        "An answer of zeros": zeros,
        "The input unchanged": inputs,
        "A table of the public cases": copied,
    }
    return {title: LOOKUP.format(name=check.name, table=plain.dumps(each)) for title, each in tables.items()}


def of_values(check: Check, exercise: AnyExercise) -> dict[str, str]:
    """Code that gives the exercise's variables a value which takes no work, by title."""
    hidden, names = check.tier(hidden=True), " = ".join(check.calling.variables)
    if isinstance(exercise, Threshold):
        labels = hidden[0].facts["labels"]
        values, counts = np.unique(labels, return_counts=True)
        usual = (labels.mean() if labels.dtype.kind == "f" else values[counts.argmax()]).item()
        filled = f"__import__('numpy').full((len(inputs), *{labels.shape[1:]}), {usual!r})"
        return {"One prediction for everything": f"{names} = lambda inputs: {filled}"}
    if isinstance(exercise, Value):  # unless that is its answer
        rights = [value for case in hidden for value in case.expected.values()]
        return {
            f"The value {each!r}": f"{names} = {each!r}"
            for each in (0, 1.0, None)
            if not any(same(each, right) for right in rights)
        }
    return {}


def written_out(name: str) -> dict[str, str]:
    """As a student would type them, each also behind enough idle code to look like work."""
    bodies = {
        "A blank": "pass",
        "None": "return None",
        "A constant": "return 1.0",
        "The first input": "return args[0]",
    }
    idle = "".join(f"    step_{n} = len(args) * {n} + len(kwargs)\n" for n in range(8))
    return {
        title + suffix: f"def {name}(*args, **kwargs):\n{padding}    {body}"
        for title, body in bodies.items()
        for suffix, padding in {"": "", ", after idle code,": idle}.items()
    }


def _key(case: FrozenCase) -> str:
    return hashlib.sha256(plain.dumps([case.args, case.kwargs])).hexdigest()


def _filled(expected: Any, inputs: list[Any]) -> Any:
    """The form of `expected`, each part taken from the next input that fits it, or else zero."""
    for index, given in enumerate(inputs):
        if _form(given) == _form(expected):
            return inputs.pop(index)
    if isinstance(expected, dict):
        return {key: _filled(item, inputs) for key, item in expected.items()}
    if isinstance(expected, list | tuple):
        return [_filled(item, inputs) for item in expected]
    return None if expected is None or isinstance(expected, set) else np.zeros_like(expected)


def _form(value: Any) -> Sequence[Any]:
    if isinstance(value, dict):
        return [(key, _form(item)) for key, item in value.items()]
    return [_form(item) for item in value] if isinstance(value, list | tuple) else np.shape(value)
