"""For probes and measures of answers that must take all their randomness from the generator they are given."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from cpsy_check import require


def three_calls(answer: Callable[..., Any], *args: Any, seed: int) -> dict[str, Any]:
    """`answer(*args, rng)` twice with one generator, then with a new one from the same seed."""
    rng = np.random.default_rng(seed)
    return {
        "result": answer(*args, rng),
        "second call": answer(*args, rng),
        "same seed": answer(*args, np.random.default_rng(seed)),
    }


def require_seeded(results: Sequence[ArrayLike], seeds: Sequence[int], things: str) -> None:
    """Equal seeds gave equal results, and other seeds other ones. `things` names them, in the plural."""
    for seed, result in zip(seeds, results):
        require(np.array_equal(result, results[seeds.index(seed)]), f"The same seed gave different {things}.")
    all_alike = all(np.array_equal(result, results[0]) for result in results)
    require(len(set(seeds)) == 1 or not all_alike, f"Different seeds gave the same {things}.")
