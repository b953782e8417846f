"""What a checks file is written with (docs/authoring.md)."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, InstanceOf, NonNegativeFloat, PositiveFloat

from cpsy_check import require

__all__ = ["Case", "Exercise", "Mistake", "require"]


class Case:
    """One call of the answer, with a title that students see."""

    def __init__(self, title: str, /, *args: Any, **kwargs: Any) -> None:
        self.title, self.args, self.kwargs = title, args, kwargs
        self.facts: dict[str, Any] = {}

    def knowing(self, **facts: Any) -> Self:
        """Attach facts for `measure`, which the answer never sees."""
        self.facts = facts
        return self


@dataclass(frozen=True)
class Mistake:
    """A wrong answer that students give: replacements in the reference's text, or a whole stand-in."""

    title: str
    hint: str
    edit: dict[str, str] | Callable[..., Any]
    share: float | None = None  # of the points, under `[credit]`

    def __post_init__(self) -> None:
        if self.share is not None and not 0 <= self.share < 1:
            raise ValueError(f'the share of "{self.title}" must be at least 0 and below 1')


class Exercise(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    points: PositiveFloat
    public: Callable[[np.random.Generator], Iterable[Case]]
    hidden: Callable[[np.random.Generator], Iterable[Case]]
    mistakes: list[InstanceOf[Mistake]] = []
    alternatives: list[Callable[..., Any]] = []
    returns: tuple[str, ...] = ()
    rtol: NonNegativeFloat = 1e-4
    atol: NonNegativeFloat = 1e-6
    forbidden: list[str] = []
    may_change_inputs: bool = False
    seconds: PositiveFloat | None = None
    probe: Callable[..., Any] | None = None
    measure: Callable[..., Any] | None = None
    hidden_measure: Callable[..., Any] | None = None
    equivalent: dict[str, list[str]] = {}

    @property
    def equivalent_labels(self) -> set[str]:
        return {label for labels in self.equivalent.values() for label in labels}
