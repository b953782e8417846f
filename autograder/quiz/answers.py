"""Which values make a fair answer on paper, and how they are written."""

import math
import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from autograder.quiz.bench import Fact
from autograder.quiz.inputs import Input
from cpsy_check.values.plain import Opaque

# In the steps that `probes/tracing.py` counts. At about four seconds for each, the most takes two minutes.
MIN_EFFORT, MAX_EFFORT = 5, 28
MIN_SHAPE_EFFORT, MAX_SHAPE_EFFORT = 3, 20
MAX_ITEMS, MAX_SHAPES = 8, 4
MAX_WRITTEN = 70  # characters


def written(value: Any) -> str:
    """To two decimals, with arrays as nested lists."""
    if isinstance(value, np.ndarray):
        return written(value.tolist())
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key!r}: {written(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        items = ", ".join(map(written, value))
        return f"[{items}]" if isinstance(value, list) else f"({items}{',' * (len(value) == 1)})"
    return f"{round(value, 2) + 0.0:.10g}" if isinstance(value, float) else repr(value)


def leaves(value: Any) -> Iterator[Any]:
    if isinstance(value, np.ndarray):
        yield from value.ravel().tolist()
    elif isinstance(value, list | tuple | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from leaves(item)
    else:
        yield value


def is_workable(fact: Fact, given: Input, leeway: float = 1) -> bool:
    """Whether it can be worked out by hand and written down exactly. `leeway` multiplies the effort allowed."""
    items = list(leaves(fact.value))
    if not items or not all(map(_is_exact, items)) or len(written(fact.value)) > MAX_WRITTEN:
        return False
    if given.by_shape:
        shapes = fact.value if isinstance(fact.value, list) else [fact.value]
        is_small = len(shapes) <= MAX_SHAPES and all(type(size) is int and size > 0 for size in items)
        return is_small and fact.effort <= MAX_SHAPE_EFFORT * leeway
    return len(items) <= MAX_ITEMS and fact.effort <= MAX_EFFORT * leeway


def is_telling(fact: Fact, given: Input) -> bool:
    """Whether it takes some work, and is not what one would guess: zeros, ones, nothing, or one of the inputs."""
    shown = [text for each in given.arguments for _, text in each.shown]
    if given.by_shape:
        shapes = fact.value if isinstance(fact.value, list) else [fact.value]
        return fact.effort >= MIN_SHAPE_EFFORT and any(
            f"shape {shape}" not in " ".join(shown) for shape in shapes
        )
    parts = fact.value if isinstance(fact.value, tuple) else [fact.value]
    arrays = [_numbers_in(text.partition(", of shape")[0]) for text in shown if "[" in text]
    is_copied = any(
        len(numbers) > 1 and numbers in arrays for numbers in map(_numbers_in, map(written, parts))
    )
    is_dull = all(written(item) in ("0", "1", "True", "False", "None") for item in leaves(fact.value))
    is_dull |= "[]" in written(fact.value)
    return fact.effort >= MIN_EFFORT and not is_copied and not is_dull


def _numbers_in(text: str) -> list[float]:
    return list(map(float, re.findall(r"-?\d+(?:\.\d+)?", text)))


def _is_exact(item: Any) -> bool:
    if isinstance(item, float):
        return math.isfinite(item) and abs(item - round(item, 2)) < 1e-6 * max(abs(item), 1)
    return not isinstance(item, Opaque)
