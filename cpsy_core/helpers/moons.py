"""Small networks that overfit two simulated moons with some wrong labels."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
import torch
from sklearn.datasets import make_moons
from torch.nn.functional import binary_cross_entropy_with_logits

from cpsy_core.helpers.progress_bar import progress
from cpsy_core.helpers.regularization import log_spaced

NOISE_SD = 0.15
FLIPPED_SHARE = 0.15
WIDTHS = (2, 32, 32, 1)


class MoonNetworks:
    """Trains `repeats` networks side by side, each on its own sample of points.

    Training is full-batch descent with learning rate 0.03 and momentum 0.9. `decay` times each weight
    is added to its gradient. `dropout(activations, training=...)` is applied to both hidden layers.
    The networks see each point times `input_scale`. One `seed` gives the same samples in every condition.
    """

    def __init__(
        self,
        n_points: int = 30,
        decay: float = 0.0,
        dropout: Callable[..., np.ndarray] | None = None,
        epochs: int = 5000,
        repeats: int = 8,
        seed: int = 0,
        input_scale: float = 1.0,
    ) -> None:
        rng = np.random.default_rng(seed)
        self.dropout, self.input_scale = dropout, input_scale
        # Networks this small are faster on a CPU than on a GPU.
        drawn = [rng.normal(0, np.sqrt(2 / n_in), (repeats, n_in, n_out)) for n_in, n_out in pairwise(WIDTHS)]
        self.weights = [torch.tensor(start).float().requires_grad_() for start in drawn]
        self.biases = [torch.zeros(repeats, 1, units, requires_grad=True) for units in WIDTHS[1:]]
        self.test_points, self.test_labels = _samples(repeats, 400, rng)
        self.points, true_labels = _samples(repeats, n_points, rng)
        self.flipped = np.arange(n_points) < FLIPPED_SHARE * n_points  # the points come shuffled
        self.labels = np.where(self.flipped, 1 - true_labels, true_labels)
        self.epochs = np.array(sorted(log_spaced(epochs)))
        self.held_out_loss, self.weight_norm = self._train(decay)  # each (len(self.epochs), repeats)

    def probability(self, points: np.ndarray) -> np.ndarray:
        """(repeats, n): each network's probability of the second moon, at points (n, 2)."""
        with torch.no_grad():
            return self._scores(np.tile(points, (len(self.points), 1, 1)), training=False).sigmoid().numpy()

    def held_out(self, training: bool = False) -> tuple[np.ndarray, np.ndarray]:
        """Each network's loss and accuracy on new points with true labels. `training` leaves dropout on."""
        with torch.no_grad():
            scores = self._scores(self.test_points, training)
        accuracy = ((scores.numpy() > 0) == self.test_labels).mean(axis=1)
        return _losses(scores, self.test_labels).numpy(), accuracy

    def _scores(self, points: np.ndarray, training: bool) -> torch.Tensor:
        activations = torch.from_numpy(points * self.input_scale).float()
        for weight, bias in zip(self.weights[:-1], self.biases):
            activations = torch.baddbmm(bias, activations, weight).relu()
            if self.dropout:
                # NumPy code is invisible to autograd, so ask it what it does to ones and multiply by that.
                gain = self.dropout(np.ones(activations.shape), training=training)
                activations = activations * torch.from_numpy(np.asarray(gain, dtype=np.float32))
        return torch.baddbmm(self.biases[-1], activations, self.weights[-1])[..., 0]

    def _train(self, decay: float) -> np.ndarray:
        groups: list[dict] = [{"params": self.weights, "weight_decay": decay}, {"params": self.biases}]
        descent = torch.optim.SGD(groups, lr=0.03, momentum=0.9)
        history = []
        for epoch in progress(range(1, self.epochs[-1] + 1), "Two moons"):
            _losses(self._scores(self.points, training=True), self.labels).sum().backward()
            descent.step()
            descent.zero_grad()
            if epoch in self.epochs:
                all_weights = torch.cat([weight.detach().flatten(1) for weight in self.weights], dim=1)
                history.append([self.held_out()[0], all_weights.norm(dim=1).numpy()])
        return np.stack(history, axis=1)


def _samples(repeats: int, n: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Points (repeats, n, 2) and their true labels (repeats, n)."""
    seeds = rng.integers(2**31, size=repeats)
    points, labels = zip(*(make_moons(n, noise=NOISE_SD, random_state=seed) for seed in seeds))
    return np.array(points), np.array(labels)


def _losses(scores: torch.Tensor, labels: np.ndarray) -> torch.Tensor:
    targets = torch.from_numpy(labels).float()
    return binary_cross_entropy_with_logits(scores, targets, reduction="none").mean(dim=1)
