"""For probes of torch code: turn a case's arrays into tensors, and see which gradients come back."""

from typing import Any

import numpy as np
import torch

from cpsy_core.checking import require


def tracked(**arrays: np.ndarray) -> dict[str, torch.Tensor]:
    """Tensors that record gradients, by name."""
    return {name: torch.from_numpy(array).requires_grad_() for name, array in arrays.items()}


def gradients(output: Any, tensors: dict[str, torch.Tensor]) -> dict[str, torch.Tensor]:
    """The gradient of a fixed, uneven sum of `output` for each tensor, under keys that read well in a message."""
    require(output is not None, "The result is None. Is a `return` missing?")
    require(isinstance(output, torch.Tensor), f"The result should be a tensor, not {type(output).__name__}.")
    advice = (
        "Use torch operations throughout: NumPy, .item(), .detach() and torch.tensor(...) cut gradients off."
    )
    require(output.requires_grad, f"No gradient flows back from the result. {advice}")
    for name, tensor in tensors.items():
        require(tensor.requires_grad, f"`{name}` is frozen, so training could not change it.")
    # An even sum would hide errors: the rows of a softmax, for one, always sum to 1.
    uneven = torch.arange(output.numel()).cos().reshape(output.shape)
    found = torch.autograd.grad((output * uneven).sum(), list(tensors.values()), allow_unused=True)
    for name, gradient in zip(tensors, found):
        require(gradient is not None, f"No gradient reaches `{name}`. Does the result depend on it? {advice}")
    return {f"gradient for {name}": gradient for name, gradient in zip(tensors, found)}
