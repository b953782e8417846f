"""Toy units, and the readout that ablation experiments score."""

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import StandardScaler


def centre_surround(size: int, centre: float = 2.0, surround: float = 4.0) -> np.ndarray:
    """(size, size): a narrow round bump minus a wide one, like a retinal ganglion cell's field."""
    offsets = np.arange(size) - (size - 1) / 2
    distance = np.hypot.outer(offsets, offsets)
    narrow, wide = (np.exp(-0.5 * (distance / width) ** 2) for width in (centre, surround))
    return narrow / narrow.sum() - wide / wide.sum()


def redundant_population(copies: int = 10, others: int = 30, seed: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """Simulated responses (1000, copies + others) and two classes (1000,).

    The first `copies` units are identical and tell the classes apart. The others are noise.
    """
    rng = np.random.default_rng(seed)
    classes = np.arange(1000) % 2
    selective = 4 * classes + rng.normal(size=len(classes))
    noise = rng.normal(size=(len(classes), others))
    return np.column_stack([selective] * copies + [noise]), classes


class Readout:
    """A logistic readout of `labels` from standardised `responses` (images, units).

    It learns from the rows in `train` and is scored on a fifth of each label. `fixed` and `refitted`
    take a boolean mask of the units to keep, and return the held-out accuracy.
    """

    def __init__(self, responses: np.ndarray, labels: np.ndarray, seed: int = 0) -> None:
        self.labels = labels
        self.n_units = responses.shape[1]
        rows = np.arange(len(labels))
        self.train, self.test = train_test_split(rows, test_size=0.2, random_state=seed, stratify=labels)
        self.inputs = StandardScaler().fit(responses[self.train]).transform(responses)
        self.intact = self._fit(self.inputs)

    @property
    def chance(self) -> float:
        """The accuracy of always naming the commonest held-out label."""
        return float(np.unique(self.labels[self.test], return_counts=True)[1].max() / len(self.test))

    def fixed(self, keep: np.ndarray) -> float:
        """With the weights that were learned from all units."""
        return self._accuracy(self.intact, self._silenced(keep))

    def refitted(self, keep: np.ndarray) -> float:
        """With weights that are learned again from the kept units."""
        inputs = self._silenced(keep)
        return self._accuracy(self._fit(inputs), inputs)

    def _silenced(self, keep: np.ndarray) -> np.ndarray:
        keep = np.asarray(keep)
        if keep.dtype != bool or keep.shape != (self.n_units,):
            raise ValueError(
                f"keep must be a boolean mask of shape ({self.n_units},), not {keep.dtype} {keep.shape}."
            )
        return self.inputs * keep

    def _fit(self, inputs: np.ndarray) -> LogisticRegression:
        return LogisticRegression(C=0.1, max_iter=1000).fit(inputs[self.train], self.labels[self.train])

    def _accuracy(self, model: LogisticRegression, inputs: np.ndarray) -> float:
        return float(model.score(inputs[self.test], self.labels[self.test]))
