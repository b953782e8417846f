"""What the loaders return."""

from dataclasses import dataclass, fields, replace

import numpy as np
import pandas as pd


class RecordingsError(ValueError):
    """The file named by CPSY_RECORDINGS does not have the documented layout."""


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class DataSet:
    citation: str
    simulated: bool = False

    def __repr__(self) -> str:
        """Shapes in place of thousands of numbers."""
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        del values["citation"]
        shown = [f"{name}={getattr(value, 'shape', value)!r}" for name, value in values.items()]
        return f"{type(self).__name__}({', '.join(shown)})"


@dataclass(frozen=True, eq=False, repr=False)
class Recordings(DataSet):
    """Neural responses to images. Every array has one row per image."""

    name: str
    responses: np.ndarray  # (images, sites) float
    objects: np.ndarray  # (images,) str
    categories: np.ndarray  # (images,) str
    images: np.ndarray | None = None  # (images, height, width, 3) uint8
    stated_animate: np.ndarray | None = None  # from a course's own file; read `animate` instead
    noise_variance: np.ndarray | None = None  # (sites,): what trial-to-trial noise leaves in a mean response

    @property
    def animate(self) -> np.ndarray:
        """(images,) bool: True for animals and faces."""
        if self.stated_animate is not None:
            return self.stated_animate
        return animate_from_names(self.categories)

    def with_sites(self, n: int = 100, seed: int = 0) -> "Recordings":
        """The same recordings from `n` sites drawn at random, or from all if there are fewer."""
        n_sites = self.responses.shape[1]
        if n_sites < n:
            return self
        sites = np.random.default_rng(seed).choice(n_sites, n, replace=False)
        noise = None if self.noise_variance is None else self.noise_variance[sites]
        return replace(self, responses=self.responses[:, sites], noise_variance=noise)


ANIMATE = {"animal", "animate", "bird", "bodies", "body", "face", "human", "people", "person"}
INANIMATE = {
    *("boat", "building", "car", "chair", "food", "fruit", "furniture", "house", "inanimate"),
    *("manmade", "object", "place", "plane", "scene", "table", "tool", "vegetable", "vehicle"),
}


def animate_from_names(categories: np.ndarray) -> np.ndarray:
    """Every name must be known: a guess that "dogs" are inanimate would spoil an analysis unseen."""
    names = np.unique(categories).tolist()

    def among(words: set[str]) -> set[str]:
        plain = {name: "".join(filter(str.isalpha, name.lower())) for name in names}
        return {name for name in names if {plain[name], plain[name].removesuffix("s")} & words}

    if unknown := sorted(set(names) - among(ANIMATE | INANIMATE)):
        raise RecordingsError(
            f"Cannot tell from their names whether the categories {unknown} are animate. Add the field "
            "'animate' to the CPSY_RECORDINGS file: one value per image, 1 for animals and faces, else 0."
        )
    return np.isin(categories, list(among(ANIMATE)))


@dataclass(frozen=True, eq=False, repr=False)
class SimpleCells(DataSet):
    """Receptive-field sizes in periods of the preferred grating, one value per cell."""

    nx: np.ndarray  # across the stripes
    ny: np.ndarray  # along the stripes


@dataclass(frozen=True, eq=False, repr=False)
class Filters(DataSet):
    name: str
    weights: np.ndarray  # (filters, 3, 11, 11)
    bias: np.ndarray  # (filters,)


@dataclass(frozen=True, eq=False, repr=False)
class Trials(DataSet):
    table: pd.DataFrame  # observer, subject, shape, texture, response


@dataclass(frozen=True, eq=False, repr=False)
class Picture(DataSet):
    image: np.ndarray  # (height, width, 3) uint8


@dataclass(frozen=True, eq=False, repr=False)
class Digits(DataSet):
    """Shuffled digits. The first four fifths are for training and the rest are held out."""

    images: np.ndarray  # (n, 16, 16) float32 in [0, 1]
    labels: np.ndarray  # (n,) int64
    train_images: np.ndarray
    train_labels: np.ndarray
    test_images: np.ndarray
    test_labels: np.ndarray
    four: np.ndarray  # (16, 16): a clear 4 from the held-out digits


@dataclass(frozen=True, eq=False, repr=False)
class Temperatures(DataSet):
    place: str
    dates: np.ndarray  # (days,) datetime64[D], consecutive
    celsius: np.ndarray  # (days,) daily mean


@dataclass(frozen=True, eq=False, repr=False)
class Graph(DataSet):
    adjacency: np.ndarray  # (nodes, nodes) float, 0 or 1, symmetric, with a zero diagonal
    labels: np.ndarray  # (nodes,) int64
