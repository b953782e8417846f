"""For probes of torch modules: give a student's module our weights, whatever its layers are called."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from torch.overrides import TorchFunctionMode

from cpsy_check import require
from cpsy_check.cases import noticed

LAYERS = {"conv1d", "conv2d", "conv_transpose2d", "linear", "layer_norm"}
MAX_LAYERS = 40


class _FirstUses(TorchFunctionMode):
    def __init__(self) -> None:
        super().__init__()
        self.seen: dict[int, torch.nn.Parameter] = {}

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        result = func(*args, **kwargs)
        # Reading a parameter's shape or device is not a use.
        if isinstance(result, torch.Tensor | tuple) and not isinstance(result, torch.Size):
            for argument in (*args, *kwargs.values()):
                for item in argument if isinstance(argument, list | tuple) else [argument]:
                    if isinstance(item, torch.nn.Parameter):
                        self.seen.setdefault(id(item), item)
        return result


class _Layers(TorchFunctionMode):
    """What goes into and comes out of each layer that has weights, in a few numbers that no reordering changes."""

    def __init__(self) -> None:
        super().__init__()
        self.seen: list[Any] = []

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        result = func(*args, **(kwargs or {}))
        if getattr(func, "__name__", "") in LAYERS and args and len(self.seen) < MAX_LAYERS:
            ends = [
                {"shape": list(each.shape), "sums": [float(each.sum()), float(each.norm())]}
                for each in (args[0], result)
            ]
            self.seen.append([func.__name__, *ends])
        return result


def load_weights(
    module: torch.nn.Module,
    weights: Sequence[np.ndarray],
    *inputs: Any,
    run: Callable[..., Any] | None = None,
) -> list[torch.nn.Parameter]:
    """Copy `weights` into the parameters in the order in which `run(*inputs)` first uses them.

    `run` is the module itself unless given. Returns the parameters in that order.
    """
    require(isinstance(module, torch.nn.Module), "The network should be a torch.nn.Module.")
    with torch.no_grad(), _FirstUses() as uses:
        (run or module)(*inputs)
    used = list(uses.seen.values())
    require(
        set(uses.seen) <= {id(parameter) for parameter in module.parameters()},
        "The network uses layers that its parameters() does not list, so they would never be trained. "
        "Create layers in __init__, and keep a list of them in nn.Sequential or nn.ModuleList.",
    )
    found, wanted = [tuple(p.shape) for p in used], [w.shape for w in weights]
    require(
        found == wanted,
        f"In the order in which they are used, your network's parameters have the shapes {found}. "
        f"The prompt describes {wanted}.",
    )
    with torch.no_grad():
        for parameter, weight in zip(used, weights):
            parameter.copy_(torch.as_tensor(weight))
        with _Layers() as layers:
            (run or module)(*inputs)
    noticed.setdefault("layers", layers.seen)
    return used
