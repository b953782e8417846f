"""What an answer is really called with. A check's own probe may have made tensors, or a generator from a seed."""

import inspect
from collections.abc import Callable
from typing import Any

import numpy as np

from cpsy_check.cases import staff_function


def probe(answer: Callable[..., Any], own_probe: str, args: Any, kwargs: Any) -> list[Any]:
    """The first call and the last, each as its arguments' keywords, descriptions, and whether they are defaults."""
    calls = []

    def recorded(*args: Any, **kwargs: Any) -> Any:
        call = [("", described(value), False) for value in args]
        call += [(name, described(value), False) for name, value in kwargs.items()]
        for name, parameter in list(inspect.signature(answer).parameters.items())[len(args) :]:
            if name not in kwargs and parameter.default is not parameter.empty:
                call.append((name, described(parameter.default), True))
        calls.append(call)
        return answer(*args, **kwargs)

    if own_probe:
        staff_function(own_probe, "probe")(recorded, *args, **kwargs)
    else:
        recorded(*args, **kwargs)
    return calls[:1] + calls[1:][-1:]


def described(value: Any) -> list[Any]:
    """A kind, and what it holds."""
    if isinstance(value, np.generic):
        value = value.item()
    if value is None or isinstance(value, bool | int | float | str):
        return ["scalar", value]
    if isinstance(value, np.ndarray) and value.dtype.kind in "biufU":
        return ["array", value.copy()]
    if type(value).__name__ == "Tensor" and not (value.is_leaf and value.grad is not None):
        return ["tensor", value.numpy(force=True).copy()]
    if isinstance(value, np.random.Generator):
        return ["generator", None]
    if type(value) in (list, tuple):
        return [type(value).__name__, [described(item) for item in value]]
    if type(value) is dict:
        return ["dict", [[described(key), described(item)] for key, item in value.items()]]
    return ["other", type(value).__name__]
