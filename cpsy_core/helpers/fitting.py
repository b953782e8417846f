"""The training loop that assignments use when training is not what they teach."""

from collections.abc import Callable, Sequence

import numpy as np
import torch

from cpsy_core.helpers.progress_bar import progress


def fit(
    model: torch.nn.Module,
    batch_loss: Callable[..., torch.Tensor],
    examples: Sequence[np.ndarray | torch.Tensor],
    *,
    epochs: int,
    lr: float = 1e-3,
    batch_size: int = 64,
    weight_decay: float = 0.0,
    seed: int = 0,
    after_epoch: Callable[[], object] | None = None,
    description: str = "Training",
) -> list[float]:
    """Train `model` with Adam on shuffled minibatches, and return each epoch's mean loss.

    `examples` are arrays with one row per example. `batch_loss` gets the same rows of each, as
    tensors on the model's device. The model is in evaluation mode for `after_epoch` and at the end.
    """
    device = next(model.parameters()).device
    tensors = [torch.as_tensor(array, device=device) for array in examples]
    tensors = [tensor.float() if tensor.is_floating_point() else tensor for tensor in tensors]
    adam = torch.optim.Adam(model.parameters(), lr=lr, weight_decay=weight_decay)
    shuffler = torch.Generator().manual_seed(seed)

    def step(rows: torch.Tensor) -> float:
        model.zero_grad()
        loss = batch_loss(*(tensor[rows] for tensor in tensors))
        torch.autograd.backward(loss)
        adam.step()
        return loss.item()

    history = []
    for _ in progress(range(epochs), description):
        model.train()
        batches = torch.randperm(len(tensors[0]), generator=shuffler).split(batch_size)
        history.append(float(np.mean([step(rows) for rows in batches])))
        model.eval()
        if after_epoch:
            after_epoch()
    return history
