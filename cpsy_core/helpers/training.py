"""The problems that hw1_training trains on: a two-weight neuron, XOR, and categories from recordings."""

from dataclasses import dataclass

import numpy as np
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import StandardScaler

from cpsy_core.data import Recordings


@dataclass(frozen=True, eq=False)
class Neuron:
    """A linear neuron's examples. Its loss is the mean squared error of `inputs @ weights`."""

    inputs: np.ndarray  # (examples, 2)
    targets: np.ndarray  # (examples,)

    def loss(self, weights: np.ndarray) -> np.ndarray:
        """The loss on all examples, for weights of shape (2,) or (..., 2)."""
        return np.square(weights @ self.inputs.T - self.targets).mean(axis=-1)

    def excess_loss(self, weights: np.ndarray) -> np.ndarray:
        """The part of the loss that better weights could remove."""
        return np.maximum(self.loss(weights) - self.loss(self.optimum), 0)

    def gradient(self, weights: np.ndarray, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
        """(2,): the gradient of the loss on the examples `rows`, or on all of them."""
        errors = self.inputs[rows] @ weights - self.targets[rows]
        return 2 * errors @ self.inputs[rows] / len(errors)

    @property
    def optimum(self) -> np.ndarray:
        """(2,): the weights with the lowest loss."""
        return np.linalg.lstsq(self.inputs, self.targets)[0]

    @property
    def curvatures(self) -> np.ndarray:
        """(2,): the loss's second derivative in its flattest direction and in its steepest."""
        return np.linalg.eigvalsh(2 * self.inputs.T @ self.inputs / len(self.inputs))


def two_weight_neuron(x2_scale: float = 1.0, seed: int = 0) -> Neuron:
    """24 simulated examples, from the weights (1, -0.3) plus noise. `x2_scale` changes the units of x2."""
    rng = np.random.default_rng(seed)
    # Whitening first gives every seed the same curvatures, so that one learning rate suits them all.
    white = np.linalg.qr(rng.uniform(-1, 1, (24, 2)))[0] * np.sqrt(24)
    covariance = 0.43 * np.array([[1.0, 0.7], [0.7, 1.0]])
    inputs = white @ np.linalg.cholesky(covariance).T
    targets = inputs @ [1.0, -0.3] + rng.normal(0, 0.1, 24)
    return Neuron(inputs * [1.0, x2_scale], targets)


@dataclass(frozen=True, eq=False)
class Examples:
    """Labelled examples. `examples[:300]` holds the first 300, and `a + b` joins two sets."""

    inputs: np.ndarray  # (examples, features) float
    labels: np.ndarray  # (examples,) int64, from 0 to n_classes - 1
    n_classes: int

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, rows: np.ndarray | slice) -> "Examples":
        return Examples(self.inputs[rows], self.labels[rows], self.n_classes)

    def __add__(self, other: "Examples") -> "Examples":
        labels = np.concatenate([self.labels, other.labels])
        return Examples(np.vstack([self.inputs, other.inputs]), labels, self.n_classes)

    @property
    def n_features(self) -> int:
        return self.inputs.shape[1]


def xor() -> Examples:
    """The four corners of a square. The label is 1 where the two inputs differ."""
    corners = np.array([[-1.0, -1.0], [-1.0, 1.0], [1.0, -1.0], [1.0, 1.0]])
    return Examples(corners, np.array([0, 1, 1, 0], dtype=np.int64), 2)


def category_splits(recordings: Recordings, seed: int = 0) -> tuple[Examples, Examples, Examples]:
    """Shuffled training (60%), validation (20%) and test (20%) images, labelled by category.

    Each site is standardised with its mean and spread on the training images.
    """
    names, labels = np.unique(recordings.categories, return_inverse=True)
    rest, test = train_test_split(np.arange(len(labels)), test_size=0.2, random_state=seed)
    train, validation = train_test_split(rest, test_size=0.25, random_state=seed)
    inputs = StandardScaler().fit(recordings.responses[train]).transform(recordings.responses)
    examples = Examples(inputs, labels.astype(np.int64), len(names))
    return examples[train], examples[validation], examples[test]


def redraw_labels(examples: Examples, share: float, seed: int = 0) -> Examples:
    """A copy in which `share` of the labels are drawn again at random. Some stay right by luck."""
    rng = np.random.default_rng(seed)
    labels = examples.labels.copy()
    redrawn = rng.choice(len(labels), round(share * len(labels)), replace=False)
    labels[redrawn] = rng.integers(examples.n_classes, size=len(redrawn))
    return Examples(examples.inputs, labels, examples.n_classes)


def initial_params(n_inputs: int, n_hidden: int, n_classes: int, seed: int = 0) -> dict[str, np.ndarray]:
    """Small random weights `W1` and `W2`, and zero biases `b1` and `b2`."""
    rng = np.random.default_rng(seed)
    return {
        "W1": rng.normal(0, n_inputs**-0.5, (n_inputs, n_hidden)),
        "b1": np.zeros(n_hidden),
        "W2": rng.normal(0, n_hidden**-0.5, (n_hidden, n_classes)),
        "b2": np.zeros(n_classes),
    }
