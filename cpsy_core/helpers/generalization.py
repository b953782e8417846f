"""Simulated data and a ready-made readout, for the assignment on generalization."""

import numpy as np
from PIL import Image
from sklearn.linear_model import LogisticRegression

NOISE_SD = 0.3


def sine(x: np.ndarray) -> np.ndarray:
    """The curve behind `noisy_sine`: sin(2 pi x)."""
    return np.sin(2 * np.pi * x)


def noisy_sine(n: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """`n` evenly spaced x from 0 to 1, and the sine at each plus Gaussian noise (Bishop 2006)."""
    x = np.linspace(0, 1, n)
    return x, sine(x) + rng.normal(0, NOISE_SD, n)


def one_useful_dimension(
    n: int, n_dimensions: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Gaussian points (n, n_dimensions), and labels (n,) that say whether the first input is positive."""
    points = rng.normal(size=(n, n_dimensions))
    return points, points[:, 0] > 0


def fit_readout(inputs: np.ndarray, labels: np.ndarray, C: float = 0.1) -> LogisticRegression:
    """Logistic regression, fitted. A larger `C` puts a weaker penalty on the weights.

    The result has `.predict(inputs)`, which gives labels, and `.score(inputs, labels)`, the accuracy.
    """
    return LogisticRegression(C=C, max_iter=2000).fit(inputs, labels)


def pixel_features(images: np.ndarray, side: int = 32) -> np.ndarray:
    """(n, side * side): each uint8 image in grey, shrunk to side x side, with values from 0 to 1."""
    small = [Image.fromarray(image).convert("L").resize((side, side)) for image in images]
    return np.array([np.asarray(image).ravel() for image in small]) / 255
