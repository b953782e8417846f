"""The judge's half of a test written as code: its comparisons, made on the values that came back."""

import math
import reprlib
from typing import Any

import numpy as np

from cpsy_check.cases import FrozenCase
from cpsy_check.values.compare import same
from cpsy_check.values.plain import holds_opaque
from cpsy_check.verdict import Status, Verdict

RTOL, ATOL = 1e-4, 1e-6
LIBRARIES = {"np": np, "numpy": np, "math": math}


def judge_test(case: FrozenCase, seen: Any) -> Verdict:
    """`case.facts` has the `conditions`, and the text that the test `prints`, if that counts."""
    conditions, prints = case.facts["conditions"], case.facts["prints"]
    if not isinstance(seen, list) or len(seen) != len(conditions) + bool(prints):
        return Verdict(Status.WRONG_VALUE, "The test did not run to its end.")
    for condition, values in zip(conditions, seen):
        if not holds(condition, values):
            return Verdict(Status.WRONG_VALUE, _failure(condition, values, case.hidden))
    if prints and not _prints_alike(seen[-1], prints):
        shown = f"The test should show:\n{prints}\nIt showed: {reprlib.repr(seen[-1])[1:-1]}"
        return Verdict(Status.WRONG_VALUE, "The test shows something else." if case.hidden else shown)
    return Verdict(Status.PASSED)


def holds(condition: dict[str, Any], values: Any) -> bool:
    """The author's expression calls the values _0, _1 and so on. Without one, they must be the master's."""
    if not condition["judged"]:
        return "right" in condition and same(values, condition["right"], RTOL, ATOL)
    try:
        with np.errstate(all="ignore"):
            named = {f"_{number}": value for number, value in enumerate(values)}
            return not holds_opaque(values) and bool(eval(condition["judged"], LIBRARIES | named))
    except Exception:  # as it would have in the test
        return False


def _prints_alike(seen: Any, prints: str) -> bool:
    import doctest  # slow, and few tests print

    match seen:
        case [str(text)]:
            return doctest.OutputChecker().check_output(prints, text, doctest.NORMALIZE_WHITESPACE)
    return False


def _failure(condition: dict[str, Any], values: Any, hidden: bool) -> str:
    """A hidden test's own text would give its answer away."""
    if hidden:
        return "A value is not what this test expects."
    found = [
        f"`{part}` is {reprlib.repr(value)}."
        for part, value in zip(condition["parts"], values if isinstance(values, list) else [])
    ]
    return "\n".join([f"This should hold, and does not: `{condition['text']}`", *found])
