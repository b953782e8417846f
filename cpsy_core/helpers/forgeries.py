"""Simulated generators with known flaws, for the open task of the generative assignment."""

import numpy as np

N_KINDS, N_PIXELS, N_STYLES, N_ROWS = 6, 16, 3, 150
GENERATORS = ("faithful", "blurred", "scrambled", "narrow", "copying")


class SimulatedWorld:
    """Images of 16 pixels, in six kinds. `train` and `held_out` are real ones, (150, 16) each."""

    def __init__(self, seed: int) -> None:
        self._rng = rng = np.random.default_rng(seed)
        self._kinds = rng.uniform(0.2, 0.8, (N_KINDS, N_PIXELS))
        self._styles = 0.12 * np.linalg.qr(rng.normal(size=(N_PIXELS, N_STYLES))).Q.T
        self.train, self.held_out = self._real(), self._real()

    def _real(self, n_kinds: int = N_KINDS) -> np.ndarray:
        rng = self._rng
        # Equally many of each kind, so that a flaw stands well clear of chance.
        kinds = rng.permutation(self._kinds)[rng.permutation(N_ROWS) % n_kinds]
        return rng.normal(kinds + rng.normal(size=(N_ROWS, N_STYLES)) @ self._styles, 0.02)

    def samples(self, generator: str) -> np.ndarray:
        """(150, 16): new samples at each call, from one of the `GENERATORS`."""
        match generator:
            case "faithful":
                return self._real()
            case "blurred":
                return np.mean([self._real() for _ in range(3)], axis=0)
            case "scrambled":
                return self._rng.permuted(self._real(), axis=0)
            case "narrow":
                return self._real(n_kinds=2)
            case "copying":
                return self._rng.normal(self._rng.permutation(self.train), 0.005)
        raise ValueError(f"There is no generator {generator!r}. Choose from {GENERATORS}.")
