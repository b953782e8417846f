"""Simulated studies whose truth is known, on which the open tasks of hw1 to hw4 are tried and graded."""

from collections.abc import Callable

import numpy as np

Arrays = dict[str, np.ndarray]


def training_runs(seed: int) -> tuple[Arrays, np.ndarray]:
    """Simulated curves of 12 runs of 40 epochs, and each checkpoint's accuracy on endless new images.

    The curves are the "training", "validation" and "test" "_loss" and "_accuracy", each (12, 40).
    Runs learn and then overfit, each at its own pace, and a third of them learn next to nothing.
    """
    rng = np.random.default_rng(seed)
    progress = np.arange(1, 41) / rng.uniform(7, 14, (12, 1))
    reach = rng.permutation([0.1] * 4 + [0.6] * 8)[:, None]
    truth = 0.125 + reach * (progress * np.exp(1 - progress)) ** 0.7
    curves = {"training_accuracy": 0.125 + 1.45 * reach * (1 - np.exp(-progress))}
    curves["training_loss"] = -np.log(curves["training_accuracy"])
    for part in ("validation", "test"):
        luck = rng.normal(0, 0.03, (12, 1)) + rng.normal(0, 0.015, truth.shape)
        curves[f"{part}_accuracy"] = np.clip(truth + luck, 0.02, 1).round(2)
        curves[f"{part}_loss"] = -np.log(curves[f"{part}_accuracy"]) + rng.normal(0, 0.01, truth.shape)
    return curves, truth


def object_population(codes_category: bool, seed: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Simulated responses (400, 50), and the object and the category of each image, in random order.

    There are 4 categories of 10 objects, each in 10 views. Every object has a pattern of its own.
    Only with `codes_category` do the objects of a category have anything in common.
    """
    rng = np.random.default_rng(seed)
    objects = rng.permutation(np.arange(40).repeat(10))
    categories = rng.permutation(np.arange(40) % 4)[objects]
    responses = 0.7 * rng.normal(size=(40, 50))[objects] + rng.normal(size=(400, 50))
    responses += 0.8 * codes_category * rng.normal(size=(4, 50))[categories]
    return responses, np.char.add("object ", objects.astype(str)), np.array(list("ABCD"))[categories]


def visual_sites(seed: int) -> tuple[Arrays, np.ndarray]:
    """A simulated study of 12 sites, and their responses (300, 12) to its new images.

    The study has 500 "images" (16 x 16), the "units" (20) and "responses" (12) for each,
    and 300 "new_images" with their "new_units". Noise leaves the sites a ceiling of 0.75.
    """
    rng = np.random.default_rng(seed)
    brightness, contrast = rng.uniform(0.3, 0.7, (800, 4, 4)), rng.uniform(0, 0.15, (800, 4, 4))
    patch = np.ones((4, 4))
    images = np.kron(brightness, patch) + np.kron(contrast, patch) * rng.normal(size=(800, 16, 16))
    units = np.abs(rng.normal(size=(800, 20)))
    places = rng.integers(16, size=12)
    parts = [
        units @ rng.normal(size=(20, 12)),
        brightness.reshape(800, 16)[:, places],
        contrast.reshape(800, 16)[:, places],
        rng.normal(size=(800, 12)),
    ]
    responses = sum((part - part.mean(axis=0)) / part.std(axis=0) for part in parts) / 2
    seen = {"images": images.clip(0, 1).astype(np.float32), "units": units}
    study = {name: each[:500] for name, each in seen.items()} | {"responses": np.asarray(responses)[:500]}
    return study | {f"new_{name}": each[500:] for name, each in seen.items()}, np.asarray(responses)[500:]


def confounded_units(selectivity_matters: bool, seed: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The selectivity, the strength and the worth of 200 simulated units, each (200,).

    The most selective tend to be strong. A unit's worth is the accuracy that is lost without it.
    That follows from its strength alone, unless `selectivity_matters`.
    """
    rng = np.random.default_rng(seed)
    strength = rng.permutation(np.linspace(0.05, 1, 200))
    # Only the most selective tenth are unusual, so that the runners-up make no control for strength.
    top = rng.choice(200, 20, replace=False, p=strength**3 / np.sum(strength**3))
    rank = np.argsort(np.argsort(rng.random(200) + np.isin(np.arange(200), top)))
    selectivity = 0.6 * ((rank + 1) / 200) ** 4
    worth = strength + 12 * selectivity_matters * selectivity
    return selectivity, strength, 0.75 * worth / worth.sum()


def score_from(worth: np.ndarray) -> Callable[[np.ndarray], float]:
    """`score(keep)` for simulated units: chance, plus the worth of those in the boolean mask `keep`."""

    def score(keep: np.ndarray) -> float:
        keep = np.asarray(keep)
        if keep.dtype != bool or keep.shape != worth.shape:
            raise ValueError(f"keep must be a boolean mask of shape {worth.shape}.")
        return 0.125 + float(worth[keep].sum())

    return score
