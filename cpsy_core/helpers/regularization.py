"""Data and ready-made training runs, for the assignment on regularization."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from matplotlib.colors import hsv_to_rgb
from sklearn.datasets import load_sample_image
from torch.nn.functional import cross_entropy

from cpsy_core.data.credit import say_once
from cpsy_core.helpers.fitting import fit
from cpsy_core.helpers.networks import device
from cpsy_core.helpers.progress_bar import progress


def powers(x: np.ndarray, degree: int = 9) -> np.ndarray:
    """(n, degree): the columns x, x^2, ..., x^degree. There is no column of ones."""
    return np.vander(x, degree + 1, increasing=True)[:, 1:]


def after_steps(X: np.ndarray, y: np.ndarray, steps: float, lr: float = 0.3) -> tuple[np.ndarray, float]:
    """The weights and intercept that gradient descent on the mean squared error has reached, from zero.

    Each singular direction converges geometrically, so any number of steps costs the same.
    """
    left, singular, right = np.linalg.svd(np.c_[X, np.ones(len(X))], full_matrices=False)
    rate = 2 * lr * singular**2 / len(X)
    # For a tiny rate, 1 - rate would round to 1.
    remaining = np.where(rate < 1e-8, np.exp(-rate * steps), (1 - rate) ** steps)
    solution = right.T @ ((1 - remaining) / singular * (left.T @ y))
    return solution[:-1], float(solution[-1])


@dataclass(frozen=True)
class ReadoutRun:
    """A logistic readout's history, with one entry for each of `steps`."""

    steps: np.ndarray
    norm: np.ndarray
    train_loss: np.ndarray
    train_accuracy: np.ndarray
    test_loss: np.ndarray
    test_accuracy: np.ndarray


def train_readout(
    responses: np.ndarray, categories: np.ndarray, lam: float, n_train: int = 300, steps: int = 20_000
) -> ReadoutRun:
    """Full-batch gradient descent on mean cross-entropy + lam * |w|^2, with a free bias.

    It trains on `n_train` random rows, or half of them if that is fewer, and tests on the others.
    """
    names, labels = np.unique(categories, return_inverse=True)
    order = np.random.default_rng(0).permutation(len(labels))
    train, test = np.split(order, [min(n_train, len(labels) // 2)])
    scaled = (responses - responses[train].mean(0)) / responses[train].std(0).clip(1e-12)
    splits = [(torch.tensor(scaled[rows]).float(), torch.tensor(labels[rows])) for rows in (train, test)]
    # A step this small is faster on a CPU than on a GPU.
    readout = torch.nn.Linear(responses.shape[1], len(names))
    for parameter in readout.parameters():
        torch.nn.init.zeros_(parameter)
    groups: list[dict] = [{"params": readout.weight, "weight_decay": 2 * lam}, {"params": readout.bias}]
    descent = torch.optim.SGD(groups, lr=0.1)

    def record(step: int) -> list[float]:
        row = [step, readout.weight.norm().item()]
        for inputs, targets in splits:
            scores = readout(inputs)
            accuracy = (scores.argmax(1) == targets).float().mean()
            row += [cross_entropy(scores, targets).item(), accuracy.item()]
        return row

    history, recorded = [], log_spaced(steps)
    for step in progress(range(1, steps + 1), f"Readout with lambda = {lam:g}"):
        readout.zero_grad()
        torch.autograd.backward(cross_entropy(readout(splits[0][0]), splits[0][1]))
        descent.step()
        if step in recorded:
            history.append(record(step))
    return ReadoutRun(*np.array(history).T)


def log_spaced(last: int) -> set[int]:
    """Up to 60 whole numbers from 1 to `last`, evenly spread on a logarithmic axis."""
    return set(np.geomspace(1, last, 60).round().astype(int).tolist())


def flower() -> np.ndarray:
    """(143, 143, 3): a colour photograph, with values from 0 to 1."""
    say_once("Photograph: flickr.com/photos/vultilion, CC BY 2.0, as shipped with scikit-learn; cropped.")
    return load_sample_image("flower.jpg")[::3, 60:489:3] / 255


def inked(digits: np.ndarray, hues: np.ndarray) -> np.ndarray:
    """(n, h, w, 3): grey digits (n, h, w) in coloured ink. `hues` (n,) run from 0 to 1."""
    inks = hsv_to_rgb(np.c_[hues, np.ones((len(hues), 2))])
    # Every ink has the same mean over the channels, so that its grey says nothing about its hue.
    return digits[..., None] * (inks / inks.sum(axis=1, keepdims=True))[:, None, None]


def train_on_digits(
    images: np.ndarray, labels: np.ndarray, augment: Callable[[np.ndarray], np.ndarray], epochs: int = 150
) -> Callable[[np.ndarray, np.ndarray], float]:
    """Train a network with 128 hidden units, passing each minibatch (n, h, w, channels) through `augment`.

    Returns a function that gives its accuracy on other images and labels.
    """
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(0)
        layers = torch.nn.Linear(images[0].size, 128), torch.nn.ReLU(), torch.nn.Linear(128, 10)
    network = torch.nn.Sequential(torch.nn.Flatten(), *layers).to(device())

    def scores(batch: np.ndarray) -> torch.Tensor:
        return network(torch.from_numpy(np.array(batch, dtype=np.float32)).to(device()))

    def batch_loss(rows: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
        return cross_entropy(scores(augment(images[rows.cpu().numpy()])), targets)

    fit(network, batch_loss, [np.arange(len(labels)), labels], epochs=epochs, lr=3e-3)
    return lambda others, truth: float(np.mean(scores(others).argmax(1).cpu().numpy() == truth))
