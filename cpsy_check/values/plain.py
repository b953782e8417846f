"""Plain data, and its one encoding: all that ever crosses between student code and a judge."""

import base64
import json
import math
import numbers
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from cpsy_check.values import tables

MAX_DEPTH = 24
MAX_CHARACTERS = 10_000_000  # NumPy pads every string of an array to the longest one
NUMBER_TYPES = {
    np.dtype(code).name: np.dtype(code).newbyteorder("<")
    for code in "? i1 i2 i4 i8 u1 u2 u4 u8 f2 f4 f8".split()  # noqa: SIM905
}
TYPE_NAMES = {dtype: name for name, dtype in NUMBER_TYPES.items()}  # dtype.name is slow
SCALARS = frozenset({type(None), bool, int, float, str})


class NotPlain(ValueError):
    """Bytes that are not an encoding of plain data."""


@dataclass(frozen=True)
class Opaque:
    """Stands for an object that is not plain data."""

    type_name: str


def to_plain(value: Any, depth: int = 0) -> Any:
    """A copy of `value` made of None, numbers, strings, arrays, lists, tuples, dicts, sets, tables and Opaque."""
    if type(value) in SCALARS or type(value) is Opaque:
        return value
    if depth > MAX_DEPTH // 2:
        return Opaque("deeply nested value")
    if type(value) is np.ndarray and value.dtype in TYPE_NAMES:
        return value.copy()
    if type(value) in (list, tuple):
        return type(value)([item if type(item) in SCALARS else to_plain(item, depth + 1) for item in value])
    if type(value) is dict:
        return {_to_key(key): to_plain(item, depth + 1) for key, item in value.items()}
    if isinstance(value, np.bool_):
        return bool(value)
    if isinstance(value, numbers.Real):
        return int(value) if isinstance(value, numbers.Integral) else float(value)
    if isinstance(value, str):
        return str(value)
    if isinstance(value, set | frozenset):
        return set(map(_to_key, value))
    if tables.is_table(value):
        return tables.from_parts(tables.to_parts(value, lambda item: to_plain(item, depth + 2)))
    if isinstance(value, Mapping):
        return to_plain(dict(value.items()), depth)
    if isinstance(value, list | tuple | range):
        items = [to_plain(item, depth + 1) for item in value]
        return tuple(items) if isinstance(value, tuple) else items
    if hasattr(value, "__array__") and not isinstance(value, type):
        array = np.array(value.numpy(force=True) if hasattr(value, "requires_grad") else value)
        if array.dtype.kind in "OT":
            return to_plain(array.tolist(), depth + 1)
        if array.dtype in TYPE_NAMES or array.dtype.name in NUMBER_TYPES or array.dtype.kind == "U":
            return array
        if array.dtype.kind == "f":
            return array.astype(float)
        return Opaque(f"{array.dtype.name} array")
    return Opaque(type(value).__name__)


def _to_key(key: Any) -> Any:
    plain = to_plain(key)
    if isinstance(key, tuple) and isinstance(plain, tuple):
        return tuple(map(_to_key, key))
    return plain if isinstance(plain, int | float | str | None) else repr(key)


def dumps(value: Any, indent: int | None = None) -> bytes:
    return json.dumps(_tagged(value), indent=indent).encode()


def _tagged(value: Any) -> Any:
    if type(value) in SCALARS:
        return value
    if isinstance(value, list):
        return [item if type(item) in SCALARS else _tagged(item) for item in value]
    if isinstance(value, tuple):
        return {"$": "tuple", "items": [_tagged(item) for item in value]}
    if isinstance(value, dict):
        if all(isinstance(key, str) and key != "$" for key in value):
            return {key: _tagged(item) for key, item in value.items()}
        return {"$": "dict", "items": [[_tagged(key), _tagged(item)] for key, item in value.items()]}
    if isinstance(value, set):
        return {"$": "set", "items": [_tagged(item) for item in sorted(value, key=repr)]}
    if tables.is_table(value):
        return {"$": "table", "items": _tagged(tables.to_parts(value, to_plain))}
    if isinstance(value, Opaque):
        return {"$": "opaque", "items": value.type_name}
    if isinstance(value, np.ndarray):
        if value.dtype.kind == "U":
            return {"$": "strings", "shape": list(value.shape), "items": value.ravel().tolist()}
        name = TYPE_NAMES.get(value.dtype) or value.dtype.name
        data = base64.b64encode(value.astype(NUMBER_TYPES[name], copy=False).tobytes()).decode()
        return {"$": name, "shape": list(value.shape), "items": data}
    return value


def loads(data: bytes) -> Any:
    """Decode untrusted bytes. Gives plain data or raises NotPlain; runs no code."""
    try:
        return _untagged(json.loads(data), 0)
    except (
        ValueError,
        TypeError,
        LookupError,
        AttributeError,
        ImportError,
        OverflowError,
        RecursionError,
    ) as error:
        raise NotPlain(f"not plain data ({type(error).__name__})") from None


def _untagged(value: Any, depth: int) -> Any:
    if depth > MAX_DEPTH:
        raise ValueError
    if isinstance(value, list):
        return [item if type(item) in SCALARS else _untagged(item, depth + 1) for item in value]
    if not isinstance(value, dict):
        return value
    if "$" not in value:
        return {key: _untagged(item, depth + 1) for key, item in value.items()}
    tag, items = value["$"], value["items"]
    if tag == "tuple":
        return tuple(_untagged(item, depth + 1) for item in items)
    if tag == "dict":
        return {_untagged(key, depth + 1): _untagged(item, depth + 1) for key, item in items}
    if tag == "set":
        return {_untagged(item, depth + 1) for item in items}
    if tag == "table":
        return tables.from_parts(_untagged(items, depth + 1))
    if tag == "opaque":
        return Opaque(str(items))
    shape = value["shape"]
    if len(shape) > MAX_DEPTH or not all(type(n) is int and n >= 0 for n in shape):
        raise ValueError
    if math.prod(max(n, 1) for n in shape) > MAX_CHARACTERS:
        raise ValueError
    if tag == "strings":
        if not all(isinstance(item, str) for item in items):
            raise ValueError
        if len(items) * max(map(len, items), default=0) > MAX_CHARACTERS:
            raise ValueError
        return np.array(items, dtype=str).reshape(shape)
    return np.frombuffer(base64.b64decode(items, validate=True), NUMBER_TYPES[tag]).reshape(shape).copy()


def is_identical(value: Any, original: Any) -> bool:
    """Bit for bit, and in the same containers."""
    if value is original:
        return True
    if type(value) is not type(original):
        return False
    if isinstance(original, np.ndarray):
        is_like = value.dtype == original.dtype and value.shape == original.shape
        return is_like and value.tobytes() == original.tobytes()
    if tables.is_table(original):
        return dumps(value) == dumps(original)
    if isinstance(original, dict):
        return is_identical(list(value.items()), list(original.items()))
    if isinstance(original, list | tuple):
        return len(value) == len(original) and all(map(is_identical, value, original))
    return value == original


def leaves(value: Any) -> Iterator[Any]:
    """All in it that is not a list, tuple or dict."""
    if isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from leaves(item)
    else:
        yield value


def holds_opaque(value: Any) -> bool:
    return any(isinstance(leaf, Opaque) for leaf in leaves(value))
