"""How wrong numbers relate to the right ones. A relation counts only if it holds on every case that fails."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

CONSTANTS = {
    "2": 2,
    "100": 100,
    "180/π, as between degrees and radians": 180 / math.pi,
    "2π": 2 * math.pi,
    "π": math.pi,
    "√2": math.sqrt(2),
}
SIZES: dict[str, Callable[[int], float]] = {
    "n": lambda n: n,
    "n − 1": lambda n: n - 1,
    "n / (n − 1)": lambda n: n / (n - 1),
    "(n + 1) / n": lambda n: (n + 1) / n,
    "√n": math.sqrt,
}
MIN_EVIDENCE = 3  # different numbers, without which a relation that has a free constant could be chance


@dataclass(frozen=True)
class Pair:
    got: np.ndarray
    right: np.ndarray
    sizes: dict[str, int]  # of the case's inputs, by how to name each


def pattern(pairs: Sequence[Pair], rtol: float) -> str:
    """In words that follow the name of the value. Empty if there is none."""
    rtol = max(rtol, 1e-6)

    def close(a: np.ndarray, b: np.ndarray) -> bool:
        scale = np.abs(b[np.isfinite(b)]).max(initial=0)
        return a.shape == b.shape and bool(np.allclose(a, b, 3 * rtol, rtol * scale, equal_nan=True))

    evidence = len({value for pair in pairs for value in pair.right.ravel()[:50].tolist() if value})
    with np.errstate(all="ignore"):
        for text, needs, holds in _relations(close):
            if evidence >= needs and all(holds(pair.got, pair.right) for pair in pairs):
                return text
        if evidence < 2 or any(pair.got.shape != pair.right.shape for pair in pairs):
            return ""
        return _factor(pairs, close, evidence) or _offset(pairs, close) or _one_place(pairs, rtol)


Close = Callable[[np.ndarray, np.ndarray], bool]


def _relations(close: Close) -> Iterator[tuple[str, int, Close]]:
    def along_an_axis(test: Callable[[np.ndarray, np.ndarray], bool]) -> Close:
        return lambda got, right: (
            got.ndim == right.ndim
            and any(test(got.swapaxes(0, axis), right.swapaxes(0, axis)) for axis in range(right.ndim))
        )

    def swapped(got: np.ndarray, right: np.ndarray) -> bool:
        axes = [(a, b) for a in range(got.ndim) for b in range(a)]
        return any(close(got.swapaxes(*each), right) for each in axes)

    def shifted(got: np.ndarray, right: np.ndarray) -> bool:
        return got.shape == right.shape and (
            len(got) == 1 or close(got[1:], right[:-1]) or close(got[:-1], right[1:])
        )

    yield (
        "has the right values in another shape",
        1,
        lambda g, r: g.shape != r.shape and close(g.ravel(), r.ravel()),
    )
    yield "has the wrong sign, and is otherwise right", 1, lambda g, r: close(-g, r)
    yield "is transposed: two of its axes are swapped", 3, swapped
    yield "has the right values in reverse order", 3, along_an_axis(lambda g, r: close(g[::-1], r))
    yield (
        "is the right value rounded to a whole number",
        3,
        lambda g, r: any(close(g, cut(r)) for cut in (np.trunc, np.floor, np.round)),
    )
    yield "is the square of the right value", 2, lambda g, r: close(g, r**2)
    yield "is the square root of the right value", 2, lambda g, r: close(g**2, r)
    yield "is 1 minus the right value", 2, lambda g, r: close(1 - g, r)
    yield "is 1 divided by the right value", 2, lambda g, r: close(1 / g, r)
    yield "has the right sizes, but some of the wrong sign", 3, lambda g, r: close(np.abs(g), np.abs(r))
    yield "is right as far as it goes, but stops one short", 3, along_an_axis(lambda g, r: close(g, r[:-1]))
    yield "lacks its first entry, and is otherwise right", 3, along_an_axis(lambda g, r: close(g, r[1:]))
    yield "has one entry too many at its end", 3, along_an_axis(lambda g, r: close(g[:-1], r))
    yield "has one entry too many at its start", 3, along_an_axis(lambda g, r: close(g[1:], r))
    yield (
        "is shifted by one place",
        5,
        lambda g, r: r.size > 1 and along_an_axis(lambda a, b: len(b) > 1 and shifted(a, b))(g, r),
    )
    yield (
        "has the right values in another order",
        5,
        lambda g, r: close(np.sort(g, axis=None), np.sort(r, axis=None)),
    )


def _factor(pairs: Sequence[Pair], close: Close, evidence: int) -> str:
    factors = []
    for pair in pairs:
        finite = np.isfinite(pair.right) & np.isfinite(pair.got)
        factor = float(np.sum((pair.got * pair.right)[finite]) / np.sum(pair.right[finite] ** 2))
        if not factor or not close(pair.got, factor * pair.right):
            return ""
        factors.append(factor)

    def fit(wanted: Sequence[float]) -> str:
        for way, values in (("large", factors), ("small", [1 / each for each in factors])):
            if np.allclose(values, wanted, rtol=1e-3, atol=0):
                return f"is too {way} by a factor of "
        return ""

    for name, value in CONSTANTS.items():
        if said := fit([value] * len(pairs)):
            return said + name
    for meaning in pairs[0].sizes:
        for name, of in SIZES.items():
            sizes = [pair.sizes.get(meaning, 0) for pair in pairs]
            if min(sizes) > 1 and (said := fit(list(map(of, sizes)))):
                return f"{said}{name}, where n is {meaning}"
    if np.allclose(factors, factors[0], rtol=1e-3):
        return f"is always {factors[0]:.4g} times the right value"
    if all(len(np.unique(pair.right[pair.right != 0])) >= 2 for pair in pairs) and evidence >= MIN_EVIDENCE:
        return "is right but for its scale: within a case, every entry is off by the same factor"
    return ""


def _offset(pairs: Sequence[Pair], close: Close) -> str:
    offsets = [float(np.mean(pair.got - pair.right)) for pair in pairs]
    if not all(
        math.isfinite(each) and close(pair.got - each, pair.right) for pair, each in zip(pairs, offsets)
    ):
        return ""
    if np.allclose(offsets, offsets[0], rtol=1e-3):
        return f"is always {abs(offsets[0]):.4g} too {'high' if offsets[0] > 0 else 'low'}"
    if all(len(np.unique(pair.right)) >= MIN_EVIDENCE for pair in pairs):
        return "is right but for an offset: within a case, every entry is off by the same amount"
    return ""


def _one_place(pairs: Sequence[Pair], rtol: float) -> str:
    masks = [
        ~np.isclose(p.got, p.right, 3 * rtol, rtol * np.abs(p.right).mean(), equal_nan=True) for p in pairs
    ]
    ndim = masks[0].ndim
    if not ndim or any(mask.ndim != ndim for mask in masks):
        return ""
    names = {1: ["entry"], 2: ["row", "column"]}.get(ndim) or [
        f"place along axis {axis}" for axis in range(ndim)
    ]
    enough = any(len(np.unique(pair.right[~mask])) >= MIN_EVIDENCE for pair, mask in zip(pairs, masks))
    for axis, name in enumerate(names if enough else []):
        wrong = [
            np.flatnonzero(mask.swapaxes(0, axis).reshape(mask.shape[axis], -1).any(axis=1)).tolist()
            for mask in masks
        ]
        if all(each == [0] for each in wrong):
            return f"is wrong only in its first {name}"
        if all(each == [mask.shape[axis] - 1] for each, mask in zip(wrong, masks)):
            return f"is wrong only in its last {name}"
        if ndim == 2 and all(len(each) == 1 and mask.shape[axis] > 2 for each, mask in zip(wrong, masks)):
            return f"is wrong in one {name} only"
    inner = [mask[(..., *[slice(1, -1)] * min(ndim, 2))] for mask in masks]
    if enough and not any(each.any() for each in inner) and any(each.size >= MIN_EVIDENCE for each in inner):
        return "is wrong only at its edges"
    return ""
