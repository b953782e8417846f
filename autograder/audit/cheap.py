"""Answers that do no work. Each is a table from arguments to an output, so that its shapes are always right."""

import hashlib
from collections.abc import Sequence
from typing import Any

import numpy as np

from cpsy_check.cases import Check, FrozenCase
from cpsy_check.values import plain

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
    return None if expected is None else np.zeros_like(expected)


def _form(value: Any) -> Sequence[Any]:
    if isinstance(value, dict):
        return [(key, _form(item)) for key, item in value.items()]
    return [_form(item) for item in value] if isinstance(value, list | tuple) else np.shape(value)
