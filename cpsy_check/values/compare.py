"""The one comparison: is this value the expected one, and if not, where does it differ?"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from cpsy_check import Wrong
from cpsy_check.values import tables
from cpsy_check.values.plain import SCALARS, Opaque, to_plain
from cpsy_check.verdict import Status

RESULT = "the result"


class WrongForm(Wrong):
    """The value cannot be compared: `status` is wrong_type, wrong_shape or not_finite."""

    def __init__(self, status: Status, message: str) -> None:
        super().__init__(message[0].upper() + message[1:])
        self.status = status


def conform(got: Any, expected: Any, names: Sequence[str] = (), where: str = RESULT) -> Any:
    """`got` in the containers and number types of `expected`. Raises WrongForm when it has another form."""
    if _are_equal_scalars(got, expected):
        return got
    if tables.is_table(expected):
        return _conform_table(got, expected, where)
    if tables.is_table(got):
        is_lookup = isinstance(expected, dict) and got.ndim == 1 and got.index.is_unique
        got = to_plain(got.to_dict() if is_lookup else got.to_numpy())
    if isinstance(expected, set):
        if not isinstance(got, set):
            raise _wrong_type(got, "a set", where)
        return got
    if isinstance(expected, dict):
        if not isinstance(got, dict):
            raise _wrong_type(got, "a dict", where)
        if missing := [key for key in expected if key not in got]:
            raise WrongForm(Status.WRONG_SHAPE, f"{where} has no key {', '.join(map(repr, missing))}.")
        return {key: conform(got[key], item, (), part) for key, item, part in _parts(expected, (), where)}
    if isinstance(expected, list | tuple):
        wanted = f"{len(expected)} values" + (f" ({', '.join(names)})" if names else "")
        if not isinstance(got, list | tuple) and not (isinstance(got, np.ndarray) and got.ndim):
            raise _wrong_type(got, wanted, where)
        if len(got) != len(expected):
            raise WrongForm(Status.WRONG_SHAPE, f"{where} should be {wanted}, but there are {len(got)}.")
        parts = _parts(expected, names, where)
        return type(expected)(conform(got[index], item, (), part) for index, item, part in parts)
    if expected is None or isinstance(expected, Opaque):
        if not isinstance(got, type(expected)):
            raise _wrong_type(got, _describe(expected), where)
        return got
    array = _conform_array(got, np.asarray(expected), where)
    return array if isinstance(expected, np.ndarray) else array.item()


def _conform_table(got: Any, expected: Any, where: str) -> Any:
    if not tables.is_table(got) or got.ndim != expected.ndim:
        raise _wrong_type(got, tables.kind_of(expected), where)
    try:
        return tables.aligned(got, expected, where)
    except Wrong as wrong:
        raise WrongForm(Status.WRONG_SHAPE, str(wrong)) from None


def _conform_array(got: Any, expected: np.ndarray, where: str) -> np.ndarray:
    is_like = isinstance(got, np.ndarray) and (got.dtype, got.shape) == (expected.dtype, expected.shape)
    if is_like and (got.dtype.kind != "f" or np.isfinite(got).all()):
        return got  # the usual case, quickly
    is_text = expected.dtype.kind == "U"
    thing = "string" if is_text else "number"
    wanted = f"an array of shape {expected.shape}" if expected.ndim else f"one {thing}"
    if isinstance(got, list | tuple) and any(map(tables.is_table, got)):
        got = [to_plain(np.asarray(each)) for each in got]
    for leaf in _leaves(got):
        if not isinstance(leaf, int | float | str | np.ndarray | np.generic):
            raise _wrong_type(leaf, wanted, where, inside=leaf is not got)
        if np.asarray(leaf).dtype.kind not in ("U" if is_text else "biuf"):
            raise _wrong_type(leaf, f"made of {thing}s", where, inside=leaf is not got)
    try:
        array = np.asarray(got, dtype=object if is_text else None)
    except ValueError:
        raise WrongForm(
            Status.WRONG_SHAPE, f"{where} should be {wanted}, but its rows differ in length."
        ) from None
    if array.shape != expected.shape:
        found = f"has shape {array.shape}" if array.ndim else f"is one {thing}"
        raise WrongForm(Status.WRONG_SHAPE, f"{where} should be {wanted}, but it {found}.")
    if is_text:
        return array.astype(str) if max(map(len, map(str, array.flat)), default=0) < 1000 else array
    if (stray := ~np.isfinite(array) & np.isfinite(expected)).any():
        index = _first(stray)
        value = "NaN" if np.isnan(array[index]) else "infinite"
        raise WrongForm(
            Status.NOT_FINITE, f"{_at(where, index)} is {value}, where a finite number is expected."
        )
    with np.errstate(all="ignore"):
        cast = array.astype(float if expected.dtype.kind == "f" else expected.dtype)
    if expected.dtype.kind != "f" and (cast != array).any():
        kind = "True or False" if expected.dtype.kind == "b" else "a whole number"
        index = _first(cast != array)
        raise WrongForm(
            Status.WRONG_TYPE, f"{_at(where, index)} should be {kind}, but it is {array[index]:.6g}."
        )
    return cast


def difference(
    got: Any,
    expected: Any,
    rtol: float,
    atol: float,
    names: Sequence[str] = (),
    where: str = RESULT,
    tells: bool = True,
) -> str:
    """Where and by how much a conformed value differs; empty when it does not. It `tells` the right value."""

    def instead(found: Any, right: Any) -> str:
        return f"is {_show(found)}, " + (f"but should be {_show(right)}." if tells else "which is not right.")

    if _are_equal_scalars(got, expected):
        return ""
    if isinstance(expected, dict | list | tuple):
        found = (
            difference(got[k], item, rtol, atol, (), part, tells)
            for k, item, part in _parts(expected, names, where)
        )
        return next(filter(None, found), "")
    if expected is None or isinstance(expected, Opaque):
        return ""
    if tables.is_table(expected):
        first = tables.first_difference(got, expected, rtol, atol)
        return f"In {where}, {first[0]} {instead(*first[1:])}" if first else ""
    if isinstance(expected, set):
        counts = f"it lacks {len(expected - got)} of the right items, and has {len(got - expected)} that do not belong"
        return f"In {where}, {counts}." if got != expected else ""
    got, expected = np.asarray(got), np.asarray(expected)
    if not (differs := _differing(got, expected, rtol, atol)).any():
        return ""
    index = _first(differs)
    text = f"{_at(where, index)} {instead(got[index], expected[index])}"
    if expected.size > 1:
        text += f" Values that differ: {differs.sum()} of {expected.size}"
        if expected.dtype.kind == "f" and tells:
            with np.errstate(all="ignore"):
                text += f", by up to {np.abs(got[differs] - expected[differs]).max():.3g}"
        text += "."
    return text[0].upper() + text[1:]


def _differing(got: np.ndarray, expected: np.ndarray, rtol: float, atol: float) -> np.ndarray:
    differs = np.asarray(got != expected)
    if expected.dtype.kind != "f" or not differs.any():
        return differs
    with np.errstate(all="ignore"):
        return ~np.isclose(got, expected, rtol, atol, equal_nan=True)


def _are_equal_scalars(got: Any, expected: Any) -> bool:
    """Much the commonest case in a list, and it needs no arrays."""
    return type(got) is type(expected) and type(got) in SCALARS and got == expected


def same(got: Any, expected: Any, rtol: float = 0.0, atol: float = 0.0) -> bool:
    # Part by part, to stop at the first that differs.
    if isinstance(expected, dict) and isinstance(got, dict):
        return all(key in got and same(got[key], item, rtol, atol) for key, item in expected.items())
    if isinstance(expected, list | tuple) and isinstance(got, list | tuple):
        return len(got) == len(expected) and all(same(*pair, rtol, atol) for pair in zip(got, expected))
    try:
        got = conform(got, expected)
    except WrongForm:
        return False
    if isinstance(expected, np.ndarray | float):  # the usual case, without wording a message
        return not _differing(np.asarray(got), np.asarray(expected), rtol, atol).any()
    return not difference(got, expected, rtol, atol)


def _parts(expected: Any, names: Sequence[str], where: str) -> Iterator[tuple[Any, Any, str]]:
    """Each key of a container, its item, and what to call that item."""
    if isinstance(expected, dict):
        for key, item in expected.items():
            named = where == RESULT and isinstance(key, str)
            yield key, item, f"`{key}`" if named else _at(where, (repr(key),))
    else:
        for index, item in enumerate(expected):
            yield index, item, f"`{names[index]}`" if index < len(names) else _at(where, (index,))


def _leaves(value: Any) -> Iterator[Any]:
    if isinstance(value, list | tuple):
        for item in value:
            yield from _leaves(item)
    else:
        yield value


def _first(mask: np.ndarray) -> tuple[int, ...]:
    return tuple(int(i) for i in np.unravel_index(np.argmax(mask), np.shape(mask)))


def _at(where: str, index: tuple[Any, ...]) -> str:
    name = "result" if where == RESULT else where.strip("`")
    return f"`{name}[{', '.join(map(str, index))}]`" if index else where


def _show(value: Any) -> str:
    if isinstance(value, str):
        return repr(str(value)[:40])
    return f"{value:.7g}" if isinstance(value, float | np.floating) else str(value)[:60]


def _describe(value: Any) -> str:
    if isinstance(value, Opaque):
        return f"an object of type {value.type_name[:40]!r}"
    if isinstance(value, np.ndarray):
        return f"an array of {'strings' if value.dtype.kind == 'U' else 'numbers'}, of shape {value.shape}"
    if tables.is_table(value):
        return tables.kind_of(value)
    if isinstance(value, int | float | np.number):
        return "one number"
    return "None" if value is None else f"a {type(value).__name__}"


def _wrong_type(got: Any, wanted: str, where: str, inside: bool = False) -> WrongForm:
    advice = " Is a `return` missing?" if got is None and where == RESULT and not inside else ""
    verb = "holds" if inside else "is"
    return WrongForm(
        Status.WRONG_TYPE, f"{where} should be {wanted}, but it {verb} {_describe(got)}.{advice}"
    )
