"""Inputs for paper, made from the calls of an exercise's public cases: the same kinds, with few and small numbers.

Nothing here knows what an argument means, so many of these inputs are no use. Running them sorts that out.
"""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from autograder.quiz.listing import Unsuited

MAX_VALUES = 22  # in all the arguments of one call
MAX_TEXT = 16  # characters of a string
TINY = 1e-6  # a default below this, such as an epsilon, is left alone
Call = Sequence[tuple[str, Any, bool]]  # as `probes/recording.py` gives it


@dataclass(frozen=True)
class Argument:
    keyword: str  # empty when it is passed by position
    code: str
    shown: tuple[tuple[str, str], ...]  # what follows its name, and its value. A dict has one for each key


@dataclass(frozen=True)
class Input:
    arguments: tuple[Argument, ...]
    by_shape: bool  # its arrays are given by their shapes alone, so only shapes can be asked for
    flatness: int = field(
        compare=False
    )  # how many sizes became 1 and values 0. A mean of one number asks little

    def for_worker(self) -> tuple[list[tuple[str, str]], bool]:
        return [(each.keyword, each.code) for each in self.arguments], self.by_shape


def small_inputs(calls: Sequence[Call], by_shape: bool, tries: int, rng: random.Random) -> Iterator[Input]:
    """All different. Raises Unsuited if every call has an argument that cannot be written down."""
    seen, problems = set[Input](), []
    for _ in range(tries):
        shrinker = _Shrinker(rng, by_shape)
        try:
            arguments = tuple(
                shrinker.argument(keyword, value)
                for keyword, value, is_default in rng.choice(calls)
                if not is_default or _is_worth_varying(*value)
            )
        except Unsuited as problem:
            problems.append(problem)
            continue
        new = Input(arguments, by_shape, shrinker.flatness)
        if shrinker.values <= MAX_VALUES and shrinker.is_open == by_shape and new not in seen:
            seen.add(new)
            yield new
    if len(problems) == tries:
        raise problems[0]


def _is_worth_varying(kind: str, value: Any) -> bool:
    return kind == "scalar" and type(value) in (int, float) and not 0 < abs(value) < TINY


class _Shrinker:
    """For one call. Sizes that were equal stay equal, and so the arguments still fit each other."""

    def __init__(self, rng: random.Random, by_shape: bool) -> None:
        self.rng, self.by_shape = rng, by_shape
        self.sizes = {0: 0, 1: 1}
        self.keeps_sizes = by_shape and rng.random() < 0.25  # one may have to be a multiple of another
        self.values = self.flatness = 0
        self.is_open = False  # whether some values are not shown

    def argument(self, keyword: str, described: Any) -> Argument:
        kind, held = described
        if kind == "dict" and any(item[0] in ("array", "tensor") for _, item in held):
            entries = self._entries(held)
            code = "{" + ", ".join(f"{key}: {code}" for key, code, _ in entries) + "}"
            return Argument(keyword, code, tuple((f"[{key}]", shown) for key, _, shown in entries))
        code, shown = self.written(described)
        return Argument(keyword, code, (("", shown),))

    def _entries(self, pairs: Any) -> list[tuple[str, str, str]]:
        if any(key[0] != "scalar" for key, _ in pairs):
            raise Unsuited("takes a dict whose keys are not numbers or strings")
        pairs = pairs if len(pairs) <= 4 else self.rng.sample(pairs, 3)
        return [(repr(key[1]), *self.written(item)) for key, item in pairs]

    def written(self, described: Any) -> tuple[str, str]:
        """As code, and as it is shown."""
        kind, held = described
        if kind == "other":
            raise Unsuited(f"takes an argument that cannot be written on paper (a `{held}`)")
        if kind == "generator":
            self.is_open = True
            return "np.random.default_rng(seed)", "a random generator"
        if kind in ("array", "tensor"):
            return self._array(held, kind)
        if kind == "scalar":
            self.values += 1
            return (text := _literal(self._scalar(held))), text
        if kind == "dict":
            items = [[f"{key}: {code}", f"{key}: {shown}"] for key, code, shown in self._entries(held)]
        elif len(held) > (2 if kind == "tuple" else 0) and all(each[0] == "scalar" for each in held):
            items = [[_literal(value)] * 2 for value in self._row([each[1] for each in held])]
        else:
            is_record = kind == "tuple" and len(held) <= 4
            kept = range(len(held)) if is_record else self._some(len(held))
            items = [list(self.written(held[index])) for index in kept]
        opening, closing = {"dict": "{}", "list": "[]", "tuple": ("(", ",)" if len(items) == 1 else ")")}[
            kind
        ]
        code, shown = (opening + ", ".join(item[side] for item in items) + closing for side in (0, 1))
        return code, shown

    def _size(self, size: int) -> int:
        if size not in self.sizes:
            choices = [2, 3, 4, 5, 6, 8] if self.by_shape else [1, 2, 2, 2, 2, 3, 3, 3, 4, 4, 4, 5, 6]
            is_kept = size <= 16 if self.keeps_sizes else size <= 8 and self.rng.random() < 0.3
            new = size if is_kept else self.rng.choice(choices)
            self.flatness += new in self.sizes.values() if self.by_shape else new == 1
            self.sizes[size] = new
        return self.sizes[size]

    def _some(self, length: int) -> list[int]:
        return sorted(self.rng.sample(range(length), min(length, self._size(length))))

    def _scalar(self, value: Any) -> Any:
        rng = self.rng
        if isinstance(value, str):
            return value if len(value) <= MAX_TEXT else value[:MAX_TEXT].rsplit(" ", 1)[0]
        if type(value) not in (int, float):
            return value
        sign = -1 if value < 0 else 1
        if isinstance(value, int):
            if value > 1 and value in self.sizes and rng.random() < 0.5:
                return self.sizes[value]
            if abs(value) <= 9 and rng.random() < 0.4:
                return value
            return sign * rng.randint(1, min(abs(value) + 2, 9))
        if rng.random() < (0.05 if value else 0.7):
            self.flatness += bool(value)
            return 0.0
        return sign * rng.choice([0.5, 0.5, 0.5, 0.25, 0.75] if abs(value) < 1 else [1.0, 2.0, 2.0, 3.0, 4.0])

    def _row(self, values: list[Any]) -> list[Any]:
        if len(set(map(type, values))) == 1 and values[0] is not None:
            return self._like(np.array(values), (self._size(len(values)),)).tolist()
        self.values += len(values)
        return list(map(self._scalar, values))

    def _array(self, array: np.ndarray, kind: str) -> tuple[str, str]:
        shape = tuple(map(self._size, array.shape))
        if self.by_shape and array.dtype.kind == "f" and shape:
            self.flatness += shape.count(1)
            self.is_open, code = True, f"any_array{shape}"
            if kind == "tensor":
                return f"torch.tensor({code}).float()", f"a tensor of shape {shape}"
            return code, f"an array of shape {shape}"
        code = f"{'np.array' if kind == 'array' else 'torch.tensor'}({self._like(array, shape).tolist()})"
        return code, code + (f", of shape {shape}" if len(shape) > 2 else "")

    def _like(self, array: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
        """New values that keep what an exercise is likely to rely on: signs, order, being a mask or an index."""
        rng, count, old = self.rng, int(np.prod(shape)), array.ravel().tolist()
        self.values += count
        self.flatness += array.size == 1 or not any(old)
        if not old or self.values > MAX_VALUES:
            return np.zeros(0)
        distinct = sorted(set(old))
        if array.ndim == 2 and set(old) == {0, 1} and all(new <= was for new, was in zip(shape, array.shape)):
            return array[: shape[0], : shape[1]]  # which keeps a graph's symmetry
        if array.dtype.kind in "Ub" or distinct in ([0], [0, 1]):
            choices = list(map(self._scalar, distinct[:3])) if array.dtype.kind == "U" else distinct
        elif array.dtype.kind in "iu":
            top = count - 1 if distinct == list(range(len(old))) else min(max(distinct[-1], 1), 9)
            choices = list(range(-3 if distinct[0] < 0 else min(distinct[0], 1, top), top + 1))
        elif rng.random() < 0.12:
            choices = [0.0]  # of which an exponential or an angle is easy
            self.flatness += 1
        elif distinct[0] >= 0 and distinct[-1] <= 1 and rng.random() < 0.6:
            choices = [0.0, 0.25, 0.5, 0.75, 1.0]
        else:
            choices = list(map(float, range(-3, 5) if distinct[0] < 0 else range(int(distinct[0] > 0), 9)))
        has_repeats = array.dtype.kind != "f" and len(distinct) < len(old)
        new = (
            rng.choices(choices, k=count)
            if has_repeats or count > len(choices)
            else rng.sample(choices, count)
        )
        return np.reshape(sorted(new) if len(old) > 2 and old == sorted(old) else new, shape)


def _literal(value: Any) -> str:
    return repr(value + 0.0 if isinstance(value, float) else value)  # never -0.0
