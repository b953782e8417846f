"""For probes of torch code: turn a case's arrays into tensors, and see which gradients come back."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch

from cpsy_check import require
from cpsy_check.cases import noticed


def tracked(**arrays: np.ndarray) -> dict[str, torch.Tensor]:
    """float32 tensors that record gradients, by name."""
    return {name: torch.from_numpy(array).float().requires_grad_() for name, array in arrays.items()}


def call_on_copies(answer: Callable[..., Any], *tensors: torch.Tensor) -> Any:
    """Copies, so that an answer which works in place is told so, and not given autograd's error."""
    copies = [tensor.clone() for tensor in tensors]
    result = answer(*copies)
    if not all(map(torch.equal, copies, tensors)):
        noticed["changed"] = ["a tensor"]
    return result


def gradients_of_sum(output: Any, tensors: dict[str, torch.Tensor]) -> dict[str, torch.Tensor]:
    """The gradient of `output.sum()` for each tensor, to be compared as it is. Zeros where none arrives."""
    require(
        torch.is_tensor(output) and output.requires_grad,
        "Return a tensor through which gradients can flow: use torch operations throughout.",
    )
    each = torch.autograd.grad(output.sum(), list(tensors.values()), materialize_grads=True)
    return {f"gradient of {name}": gradient for name, gradient in zip(tensors, each)}


def gradients(output: Any, tensors: dict[str, torch.Tensor], as_lengths: bool = False) -> dict[str, Any]:
    """The gradient of a fixed, uneven sum of `output` for each tensor, under keys that read well in a message.

    "frozen" and "reached" hold a boolean for each tensor, for `gradient_measure.values_then_gradients`.
    """
    require(output is not None, "The result is None. Is a `return` missing?")
    require(isinstance(output, torch.Tensor), f"The result should be a tensor, not {type(output).__name__}.")
    live = {name: tensor for name, tensor in tensors.items() if tensor.requires_grad}
    found = {}
    if output.requires_grad and live:
        # An even sum would hide errors: the rows of a softmax, for one, always sum to 1.
        uneven = torch.arange(output.numel()).cos().reshape(output.shape)
        each = torch.autograd.grad((output * uneven).sum(), list(live.values()), allow_unused=True)
        found = {name: gradient for name, gradient in zip(live, each) if gradient is not None}
    report: dict[str, Any] = {}
    for name, tensor in tensors.items():
        gradient = found.get(name, torch.zeros_like(tensor))
        if as_lengths:
            report[f"length of the gradient for {name}"] = gradient.norm()
        else:
            report[f"gradient for {name}"] = gradient
    return report | {
        "frozen": {name: name not in live for name in tensors},
        "reached": {name: name in found for name in tensors},
    }
