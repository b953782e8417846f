"""Given helpers for the assignment on sequences."""

from collections.abc import Callable

import numpy as np
import torch

from cpsy_core.helpers.progress_bar import progress


def as_sequences(windows: np.ndarray, device: torch.device) -> torch.Tensor:
    """(batch, time) numbers as the (batch, time, 1) float32 tensor that a recurrent network reads."""
    return torch.tensor(np.array(windows), dtype=torch.float32, device=device)[..., None]


def recall_trials(n_trials: int, delay: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Simulated trials of delayed recall: a cue of -1 or +1, then `delay` steps of noise.

    Returns the trials, (n_trials, 1 + delay), and their cues, (n_trials,).
    """
    rng = np.random.default_rng(seed)
    cues = rng.choice([-1.0, 1.0], n_trials)
    return np.column_stack([cues, rng.normal(0, 0.3, (n_trials, delay))]), cues


def descend(
    network: torch.nn.Module,
    inputs: torch.Tensor,
    targets: np.ndarray,
    *,
    before_update: Callable[[list[torch.nn.Parameter]], float],
    lr: float,
    steps: int,
    batch_size: int = 64,
) -> tuple[np.ndarray, np.ndarray]:
    """Plain minibatch descent on the squared error, with `before_update(parameters)` after each backward pass.

    Returns each step's loss, and what `before_update` returned. Stops if the loss overflows.
    """
    wanted = torch.tensor(targets, dtype=torch.float32, device=inputs.device)
    parameters = list(network.parameters())
    plain_descent = torch.optim.SGD(parameters, lr)
    draws = torch.randint(len(inputs), (steps, batch_size), generator=torch.Generator().manual_seed(0))
    losses, reports = [], []
    for rows in progress(draws, "Descending"):
        error = (network(inputs[rows]) - wanted[rows]).square().mean()
        if not error.isfinite():
            break
        torch.autograd.backward(error)
        losses.append(error.item())
        reports.append(float(before_update(parameters)))
        plain_descent.step()
        network.zero_grad()
    return np.array(losses), np.array(reports)
