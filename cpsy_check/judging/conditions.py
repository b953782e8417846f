"""What the cases that fail have in common, and those that pass do not."""

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from cpsy_check.cases import Check
from cpsy_check.judging.diagnosis import Judged

MAX_CHANCE = 0.15  # that some condition or other would part the cases so, with no cause


def condition(check: Check, judged: Sequence[Judged]) -> str:
    """In words that follow "fails just when". Empty if none is beyond chance."""
    fails = [not entry.verdict.passed for entry in judged]
    facts = [dict(_facts(dict(zip(check.calling.parameters, e.case.args)) | e.case.kwargs)) for e in judged]
    columns = {text: [each.get(text, False) for each in facts] for each in facts for text in each}
    rivals = {tuple(column) for column in columns.values() if sum(column) == sum(fails)}
    fitting = [text for text, column in columns.items() if column == fails]
    is_telling = 0 < sum(fails) < len(fails) and len(rivals) <= MAX_CHANCE * math.comb(len(fails), sum(fails))
    return ", and ".join(fitting) if is_telling and len(fitting) <= 2 else ""


def _facts(arguments: dict[str, Any]) -> Iterator[tuple[str, bool]]:
    numbers = {name: value for name, value in arguments.items() if type(value) in (int, float)}
    for name, value in numbers.items():
        yield from {
            f"`{name}` is negative": value < 0,
            f"`{name}` is 0": value == 0,
            f"`{name}` is not 0": value != 0,
        }.items()
        yield from {f"`{name}` is 1": value == 1, f"`{name}` is above 1": value > 1}.items()
    for (a, first), (b, second) in itertools.combinations(numbers.items(), 2):
        if type(first) is type(second) is int:
            yield f"`{a}` and `{b}` differ", first != second
    for name, value in arguments.items():
        if isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim):
            yield from {
                f"`{name}` is empty": len(value) == 0,
                f"`{name}` has length 1": len(value) == 1,
            }.items()
            yield f"`{name}` is longer than 1", len(value) > 1
        if isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
            yield f"`{name}` holds a negative number", bool((value < 0).any())
            yield (
                f"`{name}` holds fractions",
                bool((value % 1 != 0).any()) if value.dtype.kind == "f" else False,
            )
            yield f"`{name}` is not an array of floats", value.dtype.kind != "f"
            yield f"`{name}` is not square", value.ndim > 1 and value.shape[-1] != value.shape[-2]
