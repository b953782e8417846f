"""The cases that look at a notebook's variables, where others call a function."""

import io
from contextlib import nullcontext, redirect_stdout
from typing import Any

from cpsy_check import require
from cpsy_check.cases import Calling
from cpsy_check.probes import looks
from cpsy_check.values.plain import holds_opaque, to_plain

MAX_PRINTED = 100_000


def look(calling: Calling, namespace: dict[str, Any], expression: str, /, **given: Any) -> Any:
    code = compile(expression, "the check", "eval")
    found = {}
    for name in (each for each in calling.variables if each in code.co_names):
        require(name in namespace, f"`{name}` is not defined. Run the cell that sets it.")
        require(namespace[name] is not ..., f"`{name}` is still `...`. Put your answer in its place.")
        found[name] = namespace[name]
    return eval(code, {"_looks": looks, **given, **found})


def run_test(calling: Calling, namespace: dict[str, Any], code: str, shares_names: bool, prints: bool) -> Any:
    """What the test handed to `__saw__`, for the judge to compare, and last what it printed if that counts."""
    seen: list[Any] = []
    names, printed = namespace if shares_names else dict(namespace), io.StringIO()
    names["__saw__"] = lambda *values: seen.append(list(map(to_plain, values)))
    names["__plainly__"] = _plainly
    names["__shown__"] = lambda value: value is None or print(repr(value))
    exec(calling.before_each_cell, names)
    with redirect_stdout(printed) if prints else nullcontext():
        exec(compile(code, "the test", "exec", dont_inherit=True), names)
    return [*seen, [printed.getvalue()[:MAX_PRINTED]]] if prints else seen


def _plainly(value: Any) -> Any:
    """A type is known by its name, and any other object that is not plain data by its type's."""
    if isinstance(value, type):
        return value.__name__
    return f"an object of type {type(value).__name__}" if holds_opaque(to_plain(value)) else value
