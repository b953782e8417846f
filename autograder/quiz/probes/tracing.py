"""Run printed code on printed inputs, and note what it computes and how much of a person's work that is."""

import ast
import importlib
import itertools
import math
import sys
import warnings
from collections.abc import Iterator
from types import CodeType
from typing import Any

import numpy as np

from cpsy_check.slips.edits import edits
from cpsy_check.values.compare import same
from cpsy_check.values.plain import Opaque, to_plain

MAX_EVENTS = 3000  # lines, calls and returns in one run, since many edits would loop for ever
MAX_RIVALS = 2000
MAX_NUMBERS = 64  # in a value that is sent back
RUNS, RUNS_WITH_CHANCE = 5, 40  # in all of which a shape must be the same
LARGEST = 1000  # of the numbers that are worked with by hand
ROUNDING = 3e-7  # allows for float32, and for an epsilon in a divisor
FAILURES = (Exception, SystemExit)


def probe(_: Any, task: str, *args: Any) -> Any:
    with warnings.catch_warnings(action="ignore"):
        return traces(*args) if task == "traces" else has_rival(*args)


def traces(name: str, script: str, calls: list[Any]) -> list[Any]:
    """For each call its facts, the result last, or None if it failed. `script` comes from `steps.counted`."""
    code, found = compile(script, "quiz", "exec"), list[Any]()
    for arguments, by_shape in calls:
        count = 1 if not by_shape else RUNS_WITH_CHANCE if "rand" in f"{script}{arguments}" else RUNS
        runs = (Trace(by_shape).of(code, name, arguments, seed) for seed in range(count))
        try:
            first = next(runs)
            found.append(first if all(run == first for run in runs) else None)
        except FAILURES:
            found.append(None)
    return found


def has_rival(name: str, above: str, right: str, wrong: str, line: int, calls: list[Any]) -> bool:
    """Whether a small edit of another line than `line` also makes `wrong` return what `right` does."""

    def results(tree: ast.Module) -> Iterator[Any]:
        code = compile(ast.Module([*before, *tree.body], []), "quiz", "exec")
        return (to_plain(_call(code, name, arguments, 0, {})) for arguments, _ in calls)

    before, tree = ast.parse(above).body, ast.parse(wrong)
    expected = list(results(ast.parse(right)))
    for edit in itertools.islice((each for each in edits(tree.body) if each.lines != [line]), MAX_RIVALS):
        with edit.made():
            edit.locate()
            try:
                if all(same(*pair, 1e-5, 1e-5) for pair in zip(results(tree), expected)):
                    return True
            except FAILURES:  # most edits do not run
                continue
    return False


def _call(code: CodeType, name: str, arguments: list[Any], seed: int, hooks: dict[str, Any]) -> Any:
    def count(frame: Any, *_: Any) -> Any:
        if frame.f_code.co_filename != "quiz":
            return None
        if next(events) > MAX_EVENTS:
            raise TimeoutError
        return count

    values = [(keyword, eval(text, _names_in(text, seed, n))) for n, (keyword, text) in enumerate(arguments)]
    # The workspace's builtins, which hold the course's rules on imports.
    namespace = {
        "__builtins__": vars(sys.modules["__main__"])["__builtins__"],
        "__name__": "__main__",
        **hooks,
    }
    events, before = itertools.count(), sys.gettrace()
    sys.settrace(count)
    try:
        exec(code, namespace)
        return namespace[name](*(v for key, v in values if not key), **{key: v for key, v in values if key})
    finally:
        sys.settrace(before)


def _names_in(text: str, seed: int, place: int) -> dict[str, Any]:
    def any_array(*shape: int) -> np.ndarray:
        """With ties and zeros for some seeds, to find out a shape that depends on the values."""
        numbers = np.random.default_rng([seed, place]).normal(size=shape)
        return numbers * 10 ** (seed % 6) if seed % 2 == 0 else numbers.round()

    torch = {"torch": importlib.import_module("torch")} if "torch." in text else {}
    return {"np": np, "seed": seed, "any_array": any_array, **torch}


class Trace:
    """Effort is counted in steps of mental arithmetic, and is infinite once a step cannot be done by hand.

    When only shapes are asked for, each operation is one step.
    """

    def __init__(self, by_shape: bool) -> None:
        self.by_shape, self.effort, self.is_exact = by_shape, 0.0, True
        self.facts: dict[tuple[int, str], list[Any]] = {}

    def of(self, code: CodeType, name: str, arguments: list[Any], seed: int) -> list[Any]:
        hooks = {"__step__": self.step, "__assigned__": self.assigned}
        with np.errstate(all="ignore"):
            self.assigned(0, "", _call(code, name, arguments, seed, hooks))
        return list(self.facts.values())

    def step(self, value: Any, weight: float, kind: str) -> Any:
        """`weight` is the effort for each number in `value`. The kinds are those of `steps.py`."""
        if self.by_shape:
            self.effort += 1
        elif self.effort < math.inf:
            self.effort += self._effort(value, weight, kind)
        return value

    def _effort(self, value: Any, weight: float, kind: str) -> float:
        # Python's 0.3 // 0.1 is 2, and a person's is 3. The order of a set is anybody's guess.
        if kind == "beyond" or (kind == "abrupt" and not self.is_exact) or isinstance(value, set):
            return math.inf
        plain, effort = value if isinstance(value, np.ndarray) else to_plain(value), 0.0
        numbers = [each for each in _leaves(plain) if isinstance(each, int | float | complex)]
        if kind == "ranked" and len(set(numbers)) < len(numbers):  # the library may put ties in any order
            return math.inf
        if kind == "gentle" and any(abs(number) > 7 for number in numbers):  # tanh(9) is 1 only by rounding
            return math.inf
        for number in numbers:
            units = [0.25] if kind == "curved" else [0.01, math.pi / 2]
            if isinstance(number, complex) or not any(_is_multiple(number, unit) for unit in units):
                return math.inf
            self.is_exact &= number * 4 == round(number * 4)
            is_easy = abs(number) <= 20 and _is_multiple(number, 1)
            effort += 0.3 if not number else 1 if is_easy else 1.5 if abs(number) <= 100 else 3
        return max(weight * effort, 0.5)

    def assigned(self, line: int, name: str, value: Any, is_in_loop: bool = False) -> None:
        value = _shapes(to_plain(value)) if self.by_shape else to_plain(value)
        if len(list(_leaves(value))) > MAX_NUMBERS:
            value = Opaque("large value")
        self.facts.pop((line, name), None)  # so that they stay in the order in which they were last set
        self.facts[line, name] = [name, line, is_in_loop, value, self.effort]


def _is_multiple(number: float, unit: float) -> bool:
    return abs(number) <= LARGEST and abs(math.remainder(number, unit)) < ROUNDING * max(abs(number), 1)


def _leaves(value: Any) -> Iterator[Any]:
    if isinstance(value, np.ndarray):
        yield from value.ravel()[: MAX_NUMBERS + 1].tolist()
    elif isinstance(value, list | tuple | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _leaves(item)
    else:
        yield value


def _shapes(value: Any) -> Any:
    """An array's as a tuple, or those of several arrays as a list."""
    if isinstance(value, np.ndarray):
        return value.shape
    if isinstance(value, list | tuple) and all(isinstance(item, np.ndarray) for item in value):
        return [item.shape for item in value]
    return None
