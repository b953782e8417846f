"""The measures of the kinds of question that have one of their own."""

from collections.abc import Callable
from typing import Any

from cpsy_check import require
from cpsy_check.cases import FrozenCase
from cpsy_check.values.compare import same


def accepted(output: dict[str, Any], case: FrozenCase) -> None:
    [(name, given)] = output.items()
    is_right = given in [case.expected[name], *case.facts["also_right"]]
    require(
        is_right,
        f"`{name}` is {repr(sorted(given) if isinstance(given, set) else given)[:100]}, which is not right.",
    )


def drawn(output: dict[str, Any] | None, case: FrozenCase) -> None:
    panels = output["panels"] if output else []
    for index, panel in enumerate(panels):
        whose = f"Panel {index + 1}" if len(panels) > 1 else "The figure"
        for part, shown in panel.items():
            is_right = same(
                shown, case.expected["panels"][index][part], case.facts["rtol"], case.facts["atol"]
            )
            require(is_right, f"{whose} does not have the {part} that the prompt asks for.")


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
