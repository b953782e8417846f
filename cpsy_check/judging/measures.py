"""The measures of the kinds of question that have one of their own."""

from collections.abc import Callable
from typing import Any

from cpsy_check import require
from cpsy_check.cases import FrozenCase


def accepted(output: dict[str, Any], case: FrozenCase) -> None:
    [(name, given)] = output.items()
    is_right = given in [case.expected[name], *case.facts["also_right"]]
    require(
        is_right,
        f"`{name}` is {repr(sorted(given) if isinstance(given, set) else given)[:100]}, which is not right.",
    )


def reaching(score: Callable[[Any, Any], float]) -> Callable[[Any, FrozenCase], None]:
    def measure(predictions: Any, case: FrozenCase) -> None:
        level, is_floor = case.facts["level"], case.facts["is_floor"]
        reached, bound = (
            float(score(predictions, case.facts["labels"])),
            "at least" if is_floor else "at most",
        )
        text = f"On the held-out data it scores {reached:.4g}, and needs {bound} {level:g}."
        require(reached >= level if is_floor else reached <= level, text)

    return measure
