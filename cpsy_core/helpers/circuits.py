"""Simulated wiring diagrams, for the open task of the attention assignment."""

import numpy as np

N_TYPES, CELLS_PER_TYPE = 5, 60
UNKNOWN = -1


def simulated_circuit(seed: int, known_per_type: int = 12) -> tuple[dict[str, np.ndarray], np.ndarray]:
    """A circuit of 300 cells with a wiring rule of its own, and the (cells,) true types.

    The circuit holds "links", (cells, cells), and "types", (cells,), which is -1 where it is not known.
    """
    rng = np.random.default_rng(seed)
    places = rng.permutation(N_TYPES * CELLS_PER_TYPE)
    true_types = places % N_TYPES
    loop = rng.permutation(N_TYPES)
    chances = np.full((N_TYPES, N_TYPES), 0.03)
    chances[loop, np.roll(loop, 1)] = 0.25
    links = rng.random((len(places), len(places))) < chances[np.ix_(true_types, true_types)]
    np.fill_diagonal(links, False)
    types = np.where(places < N_TYPES * known_per_type, true_types, UNKNOWN)
    return {"links": links.astype(np.float32), "types": types}, true_types
