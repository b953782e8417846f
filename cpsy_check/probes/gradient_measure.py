"""The measure for probes that use `gradient_probes.gradients`. It runs in the judge, so it needs no torch."""

from typing import Any

import numpy as np

from cpsy_check import require

ADVICE = "Use torch operations throughout: NumPy, .item(), .detach() and torch.tensor(...) cut gradients off."


def values_then_gradients(output: dict[str, Any], case: Any) -> dict[str, Any]:
    """Name a frozen parameter or a cut gradient. Everything is then compared as usual."""
    for name, frozen in output["frozen"].items():
        subject = _in_words(name)
        require(not frozen, f"{subject[0].upper()}{subject[1:]} is frozen, so training could not change it.")
    values = [key for key in output if key not in ("frozen", "reached") and "gradient" not in key]
    # A term that was left out gets no gradient either, but then the wrong values are the thing to report.
    if all(np.allclose(output[key], case.expected[key], rtol=1e-3, atol=1e-3) for key in values):
        require(any(output["reached"].values()), f"No gradient flows back from the result. {ADVICE}")
        for name, reached in output["reached"].items():
            require(reached, f"No gradient reaches {_in_words(name)}. {ADVICE}")
    return output


def _in_words(name: str) -> str:
    return f"`{name}`" if name.isidentifier() else name
